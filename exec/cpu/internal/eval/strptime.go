package eval

import (
	"bytes"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/zone"
)

// strptime fails on a wrong format, even when it only tries. It applies an offset or a zone, and so gives UTC.
func strptime(try bool) kernel {
	var format timeFormat
	return func(c *call) {
		operand, formats, out := c.textArg(0), c.textArg(1), c.outInts()
		for _, row := range c.live() {
			if !format.use(c, formats.at(row), row) {
				continue
			}
			var ok bool
			if out[row], ok = parseTimestamp(operand.at(row), format.steps, c.out.Type.IsNanos()); !ok && try {
				c.setNull(int(row))
			} else if !ok {
				c.fail(int(row), "string does not match the format")
			}
		}
	}
}

// reading is what the directives have found. What they leave out is that of 1900-01-01 00:00:00.
type reading struct {
	year, month, day, hour, minute, second, nanos int64

	offset    int64
	zone      *zone.Zone // unless there is an offset too
	hasOffset bool
	meridiem  byte // 'A', 'P' or 0
	hasDay    bool
	dayOfYear int64
	weekKind  byte // the directive that gave week, or 0
	week      int64
	weekday   int64 // from Sunday as 0, or -1

	hasMonth            bool
	hasYear, hasISOYear bool
	isoYear             int64
	twoWeekKinds        bool
}

const spaces = " \t\n\v\f\r"

// parseTimestamp lets a space in the format match one or more, and allows spaces at both ends.
func parseTimestamp(s []byte, steps []step, inNanos bool) (int64, bool) {
	r := reading{year: 1900, month: 1, day: 1, weekday: -1}
	s = bytes.TrimLeft(s, spaces)
	afterSpace := true
	for i, each := range steps {
		space := each.directive == 0 && strings.IndexByte(spaces, each.literal) >= 0
		var ok bool
		switch {
		case space:
			rest := bytes.TrimLeft(s, spaces)
			s, ok = rest, afterSpace || len(rest) < len(s)
		case each.directive == 0:
			s, ok = bytes.CutPrefix(s, []byte{each.literal})
		case each.directive == 'Z':
			s, ok = r.readZone(s, i+1 < len(steps) && steps[i+1].directive == 'z')
		case widths[each.directive] > 0:
			s, ok = r.readNumber(s, each.directive)
		default:
			s, ok = r.readWord(s, each.directive)
		}
		if afterSpace = space; !ok {
			return 0, false
		}
	}
	timestamp, ok := r.timestamp()
	if ok = ok && len(bytes.TrimLeft(s, spaces)) == 0; !ok || !inNanos {
		return timestamp + (r.nanos+500)/1000, ok
	}
	return civil.Nanos(timestamp+r.nanos/1000, r.nanos%1000)
}

func cutDigits(s []byte, limit int) (v int64, digits int, rest []byte) {
	for ; digits < min(limit, len(s)) && s[digits]-'0' < 10; digits++ {
		v = v*10 + int64(s[digits]-'0')
	}
	return v, digits, s[digits:]
}

func (r *reading) readNumber(s []byte, directive byte) (rest []byte, ok bool) {
	v, digits, rest := cutDigits(s, widths[directive])
	ok = true
	switch directive {
	case 'Y':
		r.year, r.hasYear = v, true
	case 'G':
		r.isoYear, r.hasISOYear = v, true
	case 'y':
		r.year, r.hasYear = 1900+v+100*int64(flag(v < 69)), true
	case 'm':
		r.month, r.hasMonth = v, true
	case 'd':
		r.day, r.hasDay = v, true
	case 'H':
		r.hour, ok = v, v < 24
	case 'I':
		r.hour, ok = v, v >= 1 && v <= 12
	case 'M':
		r.minute, ok = v, v < 60
	case 'S':
		r.second, ok = v, v < 60
	case 'f', 'g', 'n':
		r.nanos = v * int128.Pow10(9-digits).Int64()
	case 'j':
		r.dayOfYear, ok = v, v >= 1 && v <= 366
	case 'w':
		r.weekday, ok = v, v < 7
	case 'u':
		r.weekday, ok = v%7, v >= 1 && v <= 7
	default:
		r.twoWeekKinds = r.twoWeekKinds || r.weekKind != 0 && r.weekKind != directive
		r.weekKind, r.week, ok = directive, v, v <= 53 && (v > 0 || directive != 'V')
	}
	return rest, ok && digits > 0
}

// cutWord ignores case.
func cutWord(s []byte, word string) (rest []byte, ok bool) {
	if len(s) >= len(word) && strings.EqualFold(string(s[:len(word)]), word) {
		return s[len(word):], true
	}
	return s, false
}

func (r *reading) readWord(s []byte, directive byte) (rest []byte, ok bool) {
	spell := func(name string) string {
		if directive >= 'a' {
			return name[:3]
		}
		return name
	}
	switch directive {
	case 'a', 'A':
		for weekday := time.Sunday; weekday <= time.Saturday && !ok; weekday++ {
			rest, ok = cutWord(s, spell(weekday.String()))
			r.weekday = int64(weekday)
		}
	case 'b', 'h', 'B':
		for month := time.January; month <= time.December && !ok; month++ {
			rest, ok = cutWord(s, spell(month.String()))
			r.month, r.hasMonth = int64(month), true
		}
	case 'p':
		r.meridiem = 'A'
		if rest, ok = cutWord(s, "AM"); !ok {
			r.meridiem = 'P'
			rest, ok = cutWord(s, "PM")
		}
	default:
		r.hasOffset = true
		return r.readOffset(s)
	}
	return rest, ok
}

// readZone takes the longest name that there is, since a literal such as - may follow it.
func (r *reading) readZone(s []byte, beforeOffset bool) (rest []byte, ok bool) {
	const longestName = 40
	name := s[:min(len(s), longestName)]
	if end := bytes.IndexAny(name, spaces); end >= 0 {
		name = name[:end]
	}
	if end := bytes.LastIndexAny(name, "+-"); end >= 0 && beforeOffset {
		name = name[:end]
	}
	for ; len(name) > 0; name = name[:len(name)-1] {
		if r.zone, ok = zone.Find(name); ok {
			break
		}
	}
	return s[len(name):], ok
}

// readOffset reads Z or ±HH[[:]MM[[:]SS]].
func (r *reading) readOffset(s []byte) (rest []byte, ok bool) {
	if len(s) == 0 || s[0] != '+' && s[0] != '-' {
		return bytes.CutPrefix(s, []byte("Z"))
	}
	hours, digits, rest := cutDigits(s[1:], 2)
	r.offset = hours * civil.Hour
	for _, unit := range [...]int64{civil.Minute, civil.Second} {
		if count, digits, after := cutDigits(bytes.TrimPrefix(rest, []byte(":")), 2); digits == 2 {
			r.offset, rest = r.offset+count*unit, after
		}
	}
	if s[0] == '-' {
		r.offset = -r.offset
	}
	return rest, digits == 2
}

// conflicts reports a week beside another way to find the day, or beside a year that counts weeks differently.
func (r *reading) conflicts() bool {
	switch {
	case r.hasDay || r.weekKind == 0:
		return false
	case r.twoWeekKinds || r.dayOfYear > 0:
		return true
	case r.weekKind == 'V':
		return r.hasYear && !r.hasISOYear
	}
	return r.hasISOYear && !r.hasYear
}

// timestamp leaves out the fraction of a second.
func (r *reading) timestamp() (int64, bool) {
	if r.conflicts() {
		return 0, false
	}
	if r.hasISOYear && !r.hasYear && !r.hasMonth && r.weekKind == 0 {
		r.weekKind, r.week = 'V', 1
	}
	if r.hasISOYear && (!r.hasYear || r.weekKind == 'V' && !r.hasDay) {
		r.year = r.isoYear
	}
	date, ok := civil.Date(r.year, r.month, r.day)
	days, newYear := int64(date), civil.Days(r.year, 1, 1)
	switch {
	case r.hasDay:
	case r.dayOfYear > 0:
		days = newYear + r.dayOfYear - 1
	case r.weekKind != 0:
		// Week 1 starts on the year's first Sunday or Monday, or for ISO on the Monday up to 4 January.
		firstDay, latest := int64(flag(r.weekKind != 'U')), newYear+6
		if r.weekKind == 'V' {
			latest = newYear + 3
		}
		days = latest - civil.DayOfWeek(latest-firstDay) + 7*(r.week-1)
		if r.weekday >= 0 {
			days += (r.weekday - firstDay + 7) % 7
		}
	}
	if r.hasMonth && !r.hasDay {
		_, month, _ := civil.Split(days)
		ok = ok && month == r.month
	}
	if r.meridiem != 0 {
		ok = ok && r.hour <= 12
		r.hour = r.hour%12 + 12*int64(flag(r.meridiem == 'P'))
	}
	wall := days*civil.Day + r.hour*civil.Hour + r.minute*civil.Minute + r.second*civil.Second
	if !r.hasOffset {
		r.offset = r.zone.WallOffset(wall)
	}
	return wall - r.offset, ok
}
