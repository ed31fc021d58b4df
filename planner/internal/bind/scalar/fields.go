package scalar

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

// Lengths of time in microseconds.
const (
	millisecond = 1000
	second      = 1000 * millisecond
	minute      = 60 * second
	hour        = 60 * minute
	day         = 24 * hour
)

// unit is a length of time: so many months, or else so many microseconds.
type unit struct{ months, micros int64 }

var units = map[string]unit{
	"millennium": {months: 12000}, "century": {months: 1200}, "decade": {months: 120}, "year": {months: 12},
	"quarter": {months: 3}, "month": {months: 1}, "week": {micros: 7 * day}, "day": {micros: day},
	"hour": {micros: hour}, "minute": {micros: minute}, "second": {micros: second},
	"millisecond": {micros: millisecond}, "microsecond": {micros: 1},
}

// partNames maps each spelling of a part of a date to the function that extracts it.
var partNames = func() map[string]string {
	names := map[string]string{}
	for _, spellings := range []string{
		"millennium millennia millenniums mil mils", "century centuries cent c", "decade decades dec decs",
		"year years y yr yrs", "quarter quarters", "month months mon mons", "week weeks w weekofyear",
		"day days d dayofmonth", "hour hours h hr hrs", "minute minutes m min mins", "second seconds s sec secs",
		"millisecond milliseconds ms msec msecs msecond mseconds", "microsecond microseconds us usec usecs usecond useconds",
		"dayofweek dow weekday", "isodow", "dayofyear doy", "isoyear", "yearweek", "era", "epoch", "julian jd",
		"timezone_hour", "timezone_minute", "timezone", "nanosecond nanoseconds",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			names[spelling], _, _ = strings.Cut(spellings, " ")
		}
	}
	return names
}()

// part reads the name of a part of a date. It is empty for NULL and after an error.
func (b *Builder) part(e *expr.Expr) string {
	given := b.Constant(e, "the part of a date")
	name := partNames[strings.ToLower(given.Str)]
	if name == "" && !given.Null {
		b.FailHint(Near(given.Str, slices.Collect(maps.Keys(partNames))), sqlerr.Name, "%q is not a part of a date", given.Str)
	}
	return name
}

func fieldFunctions() []*definition {
	const (
		moments  = "timestamp | date"
		calendar = moments + " | interval"
		clock    = "timestamp | time | interval"
	)
	one := build.Integer(1)
	of := func(t types.Type, f *function.Function) lowering {
		return func(b *Builder, a operands) *expr.Expr {
			if a[0].Type.ID == types.TimestampID {
				return b.Core(f, types.BigInt, b.Cast(a[0], t))
			}
			return b.Core(f, types.BigInt, a[0])
		}
	}
	divided := func(name string, by int) lowering {
		return func(b *Builder, a operands) *expr.Expr { return b.Call("//", b.Call(name, a[0]), build.Integer(by)) }
	}
	// Centuries and millennia count from 1, in both directions.
	ordinal := func(years int) lowering {
		return func(b *Builder, a operands) *expr.Expr {
			year, n := b.Call("year", a[0]), build.Integer(years)
			return build.Case(b.Compare(function.GreaterEqual, year, one),
				b.Call("+", b.Call("//", b.Call("-", year, one), n), one), b.Call("-", b.Call("//", year, n), one))
		}
	}
	return []*definition{
		define("date_part datepart", "EXTRACT(part FROM x), for a part named as one of the functions below. A list of parts gives a struct").
			on("varchar any", datePart).on("list any", dateParts),
		define("millennium", "The millennium").on(moments, ordinal(1000)).on("interval", divided("year", 1000)),
		define("century", "The century").on(moments, ordinal(100)).on("interval", divided("year", 100)),
		define("decade", "The year divided by 10").on(calendar, divided("year", 10)),
		define("year", "The year").on(calendar, of(types.Date, function.Year)),
		define("quarter", "The quarter, from 1").
			on(moments, func(b *Builder, a operands) *expr.Expr {
				return b.Call("//", b.Call("+", b.Call("month", a[0]), build.Integer(2)), build.Integer(3))
			}).
			on("interval", func(b *Builder, a operands) *expr.Expr { return b.Call("+", divided("month", 3)(b, a), one) }),
		define("month", "The month, from 1").on(calendar, of(types.Date, function.Month)),
		define("week weekofyear", "The ISO week").on(moments, of(types.Date, function.Week)),
		define("day dayofmonth", "The day of the month").on(calendar, of(types.Date, function.Day)),
		define("dayofweek weekday", "The day of the week, with Sunday as 0").on(moments, of(types.Date, function.DayOfWeek)),
		define("isodow", "The day of the week, with Monday as 1").on(moments, func(b *Builder, a operands) *expr.Expr {
			return b.Call("+", b.Call("%", b.Call("+", b.Call("dayofweek", a[0]), build.Integer(6)), build.Integer(7)), one)
		}),
		define("dayofyear", "The day of the year, from 1").on(moments, of(types.Date, function.DayOfYear)),
		define("isoyear", "The year of the ISO week").on(moments, of(types.Date, function.ISOYear)),
		define("yearweek", "The ISO year and week, as 202011").on(moments, func(b *Builder, a operands) *expr.Expr {
			year, week := b.Call("isoyear", a[0]), b.Call("week", a[0])
			return b.Call("+", b.Call("*", year, build.Integer(100)), build.Case(b.Compare(function.GreaterEqual, year, one), week, b.Call("-", week)))
		}),
		define("era", "1 for AD and 0 for BC").on(moments, func(b *Builder, a operands) *expr.Expr {
			return b.Cast(b.Compare(function.GreaterEqual, b.Call("year", a[0]), one), types.BigInt)
		}),
		define("hour", "The hour").on(clock, of(types.Time, function.Hour)),
		define("minute", "The minute").on(clock, of(types.Time, function.Minute)),
		define("second", "The whole second").on(clock, of(types.Time, function.Second)),
		define("millisecond", "The milliseconds within the minute").on(clock, divided("microsecond", millisecond)),
		define("microsecond", "The microseconds within the minute").on(clock, of(types.Time, function.Microsecond)),
		core(function.Epoch).
			on("timestamptz", func(b *Builder, a operands) *expr.Expr { return b.Call("epoch", inUTC(a[0])) }).
			on("time", func(b *Builder, a operands) *expr.Expr { return b.Call("/", b.Ticks(a[0]), build.Integer(second)) }),
		define("julian", "The Julian day").on("timestamp", func(b *Builder, a operands) *expr.Expr {
			const julian1970 = 2440588
			return b.Call("+", b.Call("/", b.Ticks(a[0]), build.BigInt(day)), build.Double(julian1970))
		}),
		define("dayname", "The day's English name").on(moments, named("dayofweek", 0, 6, func(n int) string { return time.Weekday(n).String() })),
		define("monthname", "The month's English name").on(moments, named("month", 1, 12, func(n int) string { return time.Month(n).String() })),
	}
}

// named gives a month's or a weekday's name. It looks the name up in one text that lists them all, where a CASE would
// compute the field once for each name.
func named(field string, first, last int, name func(int) string) lowering {
	var names []string
	for n := first; n <= last; n++ {
		names = append(names, name(n))
	}
	return func(b *Builder, a operands) *expr.Expr {
		return b.Call("split_part", build.Text(strings.Join(names, " ")), build.Text(" "), b.Call("+", b.Call(field, a[0]), build.Integer(1-first)))
	}
}
