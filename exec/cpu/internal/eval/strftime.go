package eval

import (
	"strings"
	"time"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/zone"
)

// The directives of strftime and strptime are DuckDB's. After "%-" a number has no padding.
const (
	directives         = "aAwudbhBmyYGVHIpMSfgnzZjUW"
	unpaddedDirectives = "dmyHIMSj"
)

var shorthands = map[byte]string{'c': "%Y-%m-%d %H:%M:%S", 'x': "%Y-%m-%d", 'X': "%H:%M:%S", 'T': "%H:%M:%S"}

// widths are the digits of the numeric directives.
var widths = [128]int{
	'w': 1, 'u': 1, 'd': 2, 'm': 2, 'y': 2, 'Y': 4, 'G': 4, 'V': 2, 'H': 2, 'I': 2, 'M': 2, 'S': 2,
	'f': 6, 'g': 3, 'n': 9, 'j': 3, 'U': 2, 'W': 2,
}

// step is one directive of a format, or one literal byte.
type step struct {
	directive, literal byte
	unpadded           bool
}

// timeFormat is the last format that a call parsed.
type timeFormat struct {
	spelled string
	steps   []step
	valid   bool
}

// read switches to a format, and reports whether it is right.
func (f *timeFormat) read(spelled []byte) bool {
	if !f.valid || f.spelled != string(spelled) {
		f.spelled, f.steps = string(spelled), f.steps[:0]
		f.valid = f.parse(f.spelled)
	}
	return f.valid
}

// use is read for a row, which fails if its format is wrong.
func (f *timeFormat) use(c *call, spelled []byte, row int32) bool {
	if !f.read(spelled) {
		c.fail(int(row), "invalid format")
	}
	return f.valid
}

func (f *timeFormat) parse(s string) bool {
	for len(s) > 0 {
		switch {
		case s[0] != '%':
			f.steps, s = append(f.steps, step{literal: s[0]}), s[1:]
		case len(s) == 1:
			return false
		case s[1] == '%':
			f.steps, s = append(f.steps, step{literal: '%'}), s[2:]
		case s[1] == '-' && len(s) > 2 && strings.IndexByte(unpaddedDirectives, s[2]) >= 0:
			f.steps, s = append(f.steps, step{directive: s[2], unpadded: true}), s[3:]
		case strings.IndexByte(directives, s[1]) >= 0:
			f.steps, s = append(f.steps, step{directive: s[1]}), s[2:]
		case shorthands[s[1]] != "":
			f.parse(shorthands[s[1]])
			s = s[2:]
		default:
			return false
		}
	}
	return true
}

// maxTableSteps bounds the size of a format's textTable.
const maxTableSteps = 48

// period is the longest time, in microseconds, within which the format's text stays the same.
func (f *timeFormat) period() int64 {
	period := int64(civil.Day)
	for _, each := range f.steps {
		switch each.directive {
		case 'H', 'I', 'p':
			period = min(period, civil.Hour)
		case 'M':
			period = min(period, civil.Minute)
		case 'S':
			period = min(period, civil.Second)
		case 'f', 'g', 'n':
			return 1
		}
	}
	return period
}

func strftime() kernel {
	var format timeFormat
	var known textTable
	var knownFormat string // a constant is the same for all rows of one call, but not always of the next
	inUTC := func(dst []byte, micros int64) []byte {
		var m moment
		m.days, m.micros = civil.SplitTimestamp(micros)
		return format.append(dst, &m)
	}
	return func(c *call) {
		timestamps, formats := c.intArg(0), c.textArg(1)
		fixed, nanos := c.args[1].constant && format.read(formats.at(0)), c.args[0].Type.IsNanos()
		var zones []*zone.Zone
		if len(c.args) > 2 {
			zones = c.zones(2)
		} else if fixed && !nanos && len(format.steps) <= maxTableSteps {
			if knownFormat != format.spelled {
				known, knownFormat = textTable{}, format.spelled
			}
			if known.lookUp(c, timestamps, format.period(), inUTC) {
				return
			}
		}
		c.writeStrings(func(dst []byte, row int32) []byte {
			if !fixed && !format.use(c, formats.at(row), row) {
				return dst
			}
			var m moment
			micros := timestamps[row]
			if nanos {
				micros, m.nanos = civil.FloorDiv(micros, 1000)
			}
			m.days, m.micros = civil.SplitTimestamp(micros)
			if zones != nil {
				m.zoneName, m.offset = zones[row].Name(), zones[row].Offset(micros)
				carried, clock := civil.SplitTimestamp(m.micros + m.offset)
				m.days, m.micros = m.days+carried, clock
			}
			return format.append(dst, &m)
		})
	}
}

// append fills in the moment's date.
func (f *timeFormat) append(dst []byte, m *moment) []byte {
	m.year, m.month, m.day = civil.Split(m.days)
	for _, each := range f.steps {
		if each.directive == 0 {
			dst = append(dst, each.literal)
		} else {
			dst = m.append(dst, each)
		}
	}
	return dst
}

type moment struct {
	days, micros, nanos, year, month, day, offset int64
	zoneName                                      string
}

func (m *moment) append(dst []byte, s step) []byte {
	switch s.directive {
	case 'a':
		return append(dst, time.Weekday(civil.DayOfWeek(m.days)).String()[:3]...)
	case 'A':
		return append(dst, time.Weekday(civil.DayOfWeek(m.days)).String()...)
	case 'b', 'h':
		return append(dst, time.Month(m.month).String()[:3]...)
	case 'B':
		return append(dst, time.Month(m.month).String()...)
	case 'p':
		return append(dst, "AP"[m.micros/(12*civil.Hour)], 'M')
	case 'z':
		return zone.AppendOffset(dst, m.offset)
	case 'Z':
		return append(dst, m.zoneName...)
	}
	number := m.number(s.directive)
	if s.unpadded || number < 0 {
		return text.AppendInt(dst, number)
	}
	width := widths[s.directive]
	if n := uint(number); width == 2 && n < 100 {
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	} else if width == 4 && n < 10000 {
		return append(dst, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
	}
	return text.AppendPadded(dst, number, width)
}

func (m *moment) number(directive byte) int64 {
	switch directive {
	case 'Y':
		return m.year
	case 'y':
		return max(m.year, -m.year) % 100
	case 'm':
		return m.month
	case 'd':
		return m.day
	case 'H':
		return m.micros / civil.Hour
	case 'I':
		return (m.micros/civil.Hour+11)%12 + 1
	case 'M':
		return m.micros / civil.Minute % 60
	case 'S':
		return m.micros / civil.Second % 60
	case 'g':
		return m.micros % civil.Second / 1000
	case 'f':
		return m.micros % civil.Second
	case 'n':
		return m.micros%civil.Second*1000 + m.nanos
	case 'w':
		return civil.DayOfWeek(m.days)
	case 'u':
		return civil.DayOfWeek(m.days-1) + 1
	case 'j':
		return civil.DayOfYear(m.days)
	case 'U':
		return (civil.DayOfYear(m.days) + 6 - civil.DayOfWeek(m.days)) / 7
	case 'W':
		return (civil.DayOfYear(m.days) + 6 - civil.DayOfWeek(m.days-1)) / 7
	}
	year, week := civil.ISOWeek(m.days)
	if directive == 'G' {
		return year
	}
	return week
}
