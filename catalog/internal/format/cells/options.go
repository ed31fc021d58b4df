package cells

import (
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Options is the date and number formats that the user gave. The zero value leaves them all to inference.
type Options struct {
	decimal, thousands byte
	layouts            []layout
	zone               *zone.Zone // of an instant that is written with none
}

// layout is a date format in the notation of Go's time package.
type layout struct {
	spelled   string
	shows     feature
	order     reading // of day, month and year; 0 if it is none of the three known orders
	separator byte    // between the day and the month
}

// directive is one element of a strptime format, in the notation of Go's time package.
type directive struct {
	spelled string
	shows   feature
}

// ReadOptions reads decimal_separator, thousands, dateformat and timestampformat.
func ReadOptions(options *format.Options) *Options {
	read := ReadDateOptions(options)
	if options.Has("decimal_separator") {
		read.decimal = options.Choice("decimal_separator", ".", ",")[0]
	}
	if options.Has("thousands") {
		read.thousands = options.Choice("thousands", ",", ".", " ", "'", "_")[0]
	}
	if read.decimal == 0 && (read.thousands == '.' || read.thousands == ',') {
		read.decimal = '.' + ',' - read.thousands
	}
	if read.decimal != 0 && read.decimal == read.thousands {
		options.Fail(sqlerr.Usage, "the options decimal_separator and thousands must differ")
	}
	return read
}

// ReadDateOptions reads dateformat and timestampformat.
func ReadDateOptions(options *format.Options) *Options {
	read := &Options{zone: options.TimeZone()}
	for _, names := range [][]string{{"dateformat", "date_format"}, {"timestampformat", "timestamp_format"}} {
		if options.Has(names...) {
			read.layouts = append(read.layouts, translate(options, names[0], options.String("", names...))...)
		}
	}
	return read
}

// shown is t in the zone of the options, which may be nil.
func (o *Options) shown(t types.Type) types.Type {
	if o == nil {
		return t
	}
	return t.ShownIn(o.zone)
}

// WithoutFormats is for dates that the user did not spell. It has only the time zone.
func (o *Options) WithoutFormats() *Options { return &Options{zone: o.zone} }

func (o *Options) hasLayout() bool { return len(o.layouts) > 0 }

var directives = map[byte]directive{
	'Y': {"2006", 0}, 'y': {"06", 0}, 'm': {"1", 0}, 'd': {"2", 0}, 'j': {"002", 0},
	'b': {"Jan", 0}, 'B': {"January", 0}, 'a': {"Mon", 0}, 'A': {"Monday", 0}, '%': {"%", 0},
	'H': {"15", hasClock}, 'I': {"3", hasClock}, 'M': {"4", hasClock}, 'S': {"5", hasClock}, 'p': {"PM", hasClock},
	'f': {"999999999", hasClock}, 'g': {"999999999", hasClock}, 'z': {"Z07:00", hasClock | hasZone},
}

// translate turns a strptime format into Go layouts. A format with a time zone gives one layout for each way to write
// the zone.
func translate(options *format.Options, name, pattern string) []layout {
	padded := strings.ReplaceAll(pattern, "%-", "%")
	var result layout
	result.order, result.separator = arrangement(padded)
	for rest := padded; rest != ""; rest = rest[1:] {
		step, known := directive{spelled: rest[:1]}, rest[0] < '0' || rest[0] > '9'
		if rest[0] == '%' && len(rest) > 1 {
			rest = rest[1:]
			step, known = directives[rest[0]]
		}
		if !known {
			options.Fail(sqlerr.Unsupported, "in the option %s, %q is not supported in %q", name, rest[:1], pattern)
		}
		if step.spelled == "2" && strings.HasSuffix(result.spelled, "_") { // _2 would be one directive
			step.spelled = "02"
		}
		result.spelled, result.shows = result.spelled+step.spelled, result.shows|step.shows
	}
	if result.shows&hasZone == 0 {
		return []layout{result}
	}
	respelled := func(zone string) layout {
		other := result
		other.spelled = strings.Replace(result.spelled, "Z07:00", zone, 1)
		return other
	}
	return []layout{result, respelled("Z0700"), respelled("Z07")}
}

// arrangement finds the order and the separator of the numeric date in a format. If there is none, every order is
// allowed.
func arrangement(pattern string) (order reading, separator byte) {
	day, month := strings.Index(pattern, "%d"), strings.Index(pattern, "%m")
	if day < 0 || month < 0 {
		return asMoment, 0
	}
	first := min(day, month)
	yearFirst := strings.Contains(strings.ToLower(pattern[:first]), "%y")
	switch {
	case yearFirst && month < day:
		order = asYearFirst
	case yearFirst:
	case day < month:
		order = asDayFirst
	default:
		order = asMonthFirst
	}
	return order, pattern[first+len("%d")]
}
