package cells

import (
	"bytes"
	"cmp"
	"time"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/zone"
)

// moment is a parsed date, with an optional time. It holds the date under each order of day, month and year that fits.
type moment struct {
	fits                            reading
	seen                            feature
	dayFirst, monthFirst, yearFirst int32
	micros, offset                  int64
	nanos                           int64 // beyond the microseconds
	separator                       byte  // between the date's parts
	customary                       bool  // the day is first only by convention; the digits do not show it
}

// day returns the date under the given orders. It fails if none of them fits, or if they give different dates.
func (m *moment) day(some reading) (days int32, ok bool) {
	open := m.fits & some
	switch {
	case open&asDayFirst != 0:
		days = m.dayFirst
	case open&asMonthFirst != 0:
		days = m.monthFirst
	case open&asYearFirst != 0:
		return m.yearFirst, true
	default:
		return 0, false
	}
	return days, (open&asMonthFirst == 0 || days == m.monthFirst) && (open&asYearFirst == 0 || days == m.yearFirst)
}

func (o *Options) parseMoment(cell []byte) moment {
	for _, each := range o.layouts {
		if parsed, err := time.Parse(each.spelled, string(cell)); err == nil {
			_, offset := parsed.Zone()
			days, micros := civil.SplitTimestamp(parsed.UnixMicro() + int64(offset)*civil.Second)
			m := moment{seen: each.shows | hasLocalForm, micros: micros, offset: int64(offset) * civil.Second}
			if m.nanos = int64(parsed.Nanosecond() % 1000); m.nanos != 0 {
				m.seen |= hasNanos
			}
			m.set(cmp.Or(each.order, asMoment), int32(days))
			return m
		}
	}
	m, rest := cutDate(cell)
	for _, each := range o.layouts {
		if each.separator == m.separator { // the cell looks like the user's format, so it must have that format's order
			if m.fits &= each.order; m.customary {
				m.fits &= asDayFirst
			}
		}
	}
	if len(rest) == 0 || m.fits == 0 {
		return m
	}
	rest = bytes.TrimPrefix(rest, []byte{','})
	if len(rest) == 0 || rest[0] != ' ' && rest[0] != 'T' {
		return moment{}
	}
	micros, offset, seen, ok := parseClock(trim(rest[1:]))
	if !ok {
		return moment{}
	}
	m.micros, m.offset, m.seen = micros, offset, m.seen|seen
	if seen&hasNanos != 0 {
		m.nanos, _ = text.SubMicros(rest)
	}
	return m
}

// fitsNanos reports whether TIMESTAMP_NS holds the moment and all the digits of its cell.
func (m *moment) fitsNanos(cell []byte) bool {
	_, finer := text.SubMicros(cell)
	days, _ := m.day(m.fits & -m.fits)
	_, fits := civil.Nanos(int64(days)*civil.Day+m.micros-m.offset, m.nanos)
	return fits && !finer
}

// datePart is a number with its count of digits, or a month's name, whose count is 0.
type datePart struct {
	number int64
	digits int
}

func (p datePart) year() int64 {
	if p.digits == 2 {
		return 1969 + (p.number+31)%100
	}
	return p.number
}

var months = [...]string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}

func cutPart(cell []byte) (part datePart, rest []byte, ok bool) {
	if part.digits = countDigits(cell); part.digits > 0 {
		for _, c := range cell[:part.digits] {
			part.number = 10*part.number + int64(c-'0')
		}
		return part, cell[part.digits:], part.digits <= 2 || part.digits == 4
	}
	letters := 0
	for letters < len(cell) && cell[letters]|0x20-'a' < 26 {
		letters++
	}
	for i, name := range months {
		if isWord(cell[:letters], name, name[:3]) || i == 8 && isWord(cell[:letters], "sept") {
			return datePart{number: int64(i + 1)}, cell[letters:], true
		}
	}
	return part, nil, false
}

// cutDate reads three parts: 2024-01-31, 31/01/2024, 1/31/24, 31.01.2024, 31 Jan 2024, Jan 31, 2024.
func cutDate(cell []byte) (m moment, rest []byte) {
	a, rest, ok := cutPart(cell)
	if !ok || len(rest) == 0 || rest[0] != '-' && rest[0] != '/' && rest[0] != '.' && rest[0] != ' ' {
		return m, nil
	}
	separator := rest[0]
	b, rest, ok := cutPart(rest[1:])
	if separator == ' ' {
		rest = bytes.TrimPrefix(rest, []byte{','})
	}
	if !ok || len(rest) == 0 || rest[0] != separator || b.digits > 2 {
		return m, nil
	}
	c, rest, ok := cutPart(rest[1:])
	named := a.digits == 0 || b.digits == 0
	if !ok || c.digits == 0 || separator == ' ' && !named || a.digits+b.digits == 0 {
		return m, nil
	}
	if named || a.digits != 4 || separator == '.' {
		m.seen = hasLocalForm
	}
	if separator == '.' && !named && c.digits != 4 && a.digits+b.digits+c.digits != len("20240131") {
		m.seen |= hasVersion
	}
	m.separator = separator
	year := c.year()
	switch {
	case a.digits == 4 && c.digits <= 2:
		m.read(asMoment, a.number, b.number, c.number)
	case a.digits == 4 || c.digits == 1:
	case a.digits == 0:
		m.read(asMoment, year, a.number, b.number)
	case b.digits == 0, separator == '.' && (c.digits == 4 || a.digits+b.digits == 4): // not a version such as 1.2.10
		m.read(asMoment, year, b.number, a.number)
		m.customary = b.digits > 0
	case c.digits == 4 || separator == '/':
		m.read(asDayFirst, year, b.number, a.number)
		m.read(asMonthFirst, year, a.number, b.number)
		if a.digits == 2 && c.digits == 2 {
			m.read(asYearFirst, a.year(), b.number, c.number)
		}
	}
	return m, rest
}

func (m *moment) read(some reading, year, month, day int64) {
	if days, ok := civil.Date(year, month, day); ok {
		m.set(some, days)
	}
}

func (m *moment) set(some reading, days int32) {
	m.fits |= some
	if some&asDayFirst != 0 {
		m.dayFirst = days
	}
	if some&asMonthFirst != 0 {
		m.monthFirst = days
	}
	if some&asYearFirst != 0 {
		m.yearFirst = days
	}
}

// parseClock reads H:MM[:SS[.fraction]], and then AM, PM or a zone.
func parseClock(cell []byte) (micros, offset int64, seen feature, ok bool) {
	hour, end := countDigits(cell), 0
	for end < len(cell) && (isDigit(cell[end]) || cell[end] == ':' || cell[end] == '.') {
		end++
	}
	if hour == 0 || hour > 2 || end < hour+3 || cell[hour] != ':' || countDigits(cell[hour+1:]) != 2 {
		return 0, 0, 0, false
	}
	micros, ok = text.ParseTime(cell[:end])
	if seen = hasClock; end > len("0:00:00.000000") {
		if nanos, finer := text.SubMicros(cell[:end]); nanos != 0 || finer {
			seen |= hasNanos
		}
	}
	switch rest := trim(cell[end:]); {
	case len(rest) == 0:
		return micros, 0, seen, ok
	case isWord(rest, "am", "pm"):
		ok = ok && micros < 13*civil.Hour
		if micros %= 12 * civil.Hour; rest[0]|0x20 == 'p' {
			micros += 12 * civil.Hour
		}
		return micros, 0, seen | hasLocalForm, ok
	default:
		offset, zoned := zone.ParseOffset(rest)
		return micros, offset, seen | hasZone, ok && zoned
	}
}
