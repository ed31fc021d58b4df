package cells

import (
	"bytes"
	"time"

	"github.com/gsql/gsql/internal/civil"
	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

// moment is a date with perhaps a time, read with the day first and with the month first.
type moment struct {
	fits                 reading
	seen                 feature
	dayFirst, monthFirst int32
	micros, offset       int64
}

// ISOType is DATE, TIME or one of the timestamps if a cell is that in ISO 8601, and else VARCHAR.
func ISOType(cell []byte) types.Type {
	if len(cell) < len("00:00:00") || !isDigit(cell[0]) || cell[4] != '-' && cell[5] != ':' {
		return types.Varchar
	}
	var options Options
	var e Evidence
	e.Add(&options, cell)
	if t, _ := e.Resolve(&options, Custom{}); e.Plain() && !t.IsNumeric() {
		return t
	}
	return types.Varchar
}

func (o *Options) parseMoment(cell []byte) moment {
	for _, each := range o.layouts {
		if parsed, err := time.Parse(each.spelled, string(cell)); err == nil {
			_, offset := parsed.Zone()
			days, micros := civil.SplitTimestamp(parsed.UnixMicro() + int64(offset)*civil.Second)
			return moment{asMoment, each.shows | hasLocalForm, int32(days), int32(days), micros, int64(offset) * civil.Second}
		}
	}
	m, rest := cutDate(cell)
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
	return m
}

// datePart is a number of so many digits, or a month's name, which has none.
type datePart struct {
	number int64
	digits int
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
	year := c.number
	if c.digits == 2 {
		year = 1969 + (year+31)%100
	}
	switch {
	case a.digits == 4 && c.digits <= 2:
		m.read(asMoment, a.number, b.number, c.number)
	case a.digits == 4 || c.digits == 1:
	case a.digits == 0:
		m.read(asMoment, year, a.number, b.number)
	case b.digits == 0, separator == '.' && (c.digits == 4 || a.digits+b.digits == 4): // not a version such as 1.2.10
		m.read(asMoment, year, b.number, a.number)
	case c.digits == 4 || separator == '/':
		m.read(asDayFirst, year, b.number, a.number)
		m.read(asMonthFirst, year, a.number, b.number)
	}
	return m, rest
}

func (m *moment) read(order reading, year, month, day int64) {
	days, ok := civil.Date(year, month, day)
	if !ok {
		return
	}
	if m.fits |= order; order&asDayFirst != 0 {
		m.dayFirst = days
	}
	if order&asMonthFirst != 0 {
		m.monthFirst = days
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
	switch rest := trim(cell[end:]); {
	case len(rest) == 0:
		return micros, 0, hasClock, ok
	case isWord(rest, "am", "pm"):
		ok = ok && micros < 13*civil.Hour
		if micros %= 12 * civil.Hour; rest[0]|0x20 == 'p' {
			micros += 12 * civil.Hour
		}
		return micros, 0, hasClock | hasLocalForm, ok
	default:
		var buffer [32]byte
		shifted, zoned := text.ParseTimestampTZ(append(append(buffer[:0], "1970-01-01 00:00:00"...), rest...))
		return micros, -shifted, hasClock | hasZone, ok && zoned
	}
}
