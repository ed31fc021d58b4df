package scalar

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

func timeFunctions() []*definition {
	now := func(t types.Type) lowering {
		return func(b *Builder, _ operands) *expr.Expr {
			b.ReadsClock = true
			return b.Cast(build.Int(types.TimestampTZ, b.Now.UnixMicro()), t)
		}
	}
	const spans = "varchar timestamp timestamp | varchar timestamptz timestamptz | varchar date date | varchar time time"
	return []*definition{
		define("now current_timestamp get_current_timestamp transaction_timestamp", "The time at which the transaction began").
			on("", now(types.TimestampTZ)),
		define("localtimestamp current_localtimestamp", "Likewise, as a TIMESTAMP").on("", now(types.Timestamp)),
		define("current_date today", "The date in the time zone").on("", now(types.Date)),
		define("current_time localtime current_localtime get_current_time", "The time of day in the time zone").on("", now(types.Time)),
		define("date", "The argument as a DATE").on("any", func(b *Builder, a operands) *expr.Expr { return b.Cast(a[0], types.Date) }),
		define("date_trunc datetrunc", "The start of the year, month, week, hour or other part that holds a moment").
			on("varchar timestamp | varchar date | varchar timestamptz", anyPart(dateTrunc)).on("varchar interval", anyPart(truncateInterval)),
		define("date_diff datediff", "The number of a part's boundaries between two moments").on(spans, anyPart(dateDiff)),
		define("date_sub datesub", "The number of whole parts between two moments").on(spans, anyPart(dateSub)),
		bucketFunction(),
		define("age", "The years, months, days and time from the second moment to the first, or from the only one to today").
			on("timestamp timestamp", age).
			on("timestamp", func(b *Builder, a operands) *expr.Expr { return b.Call("age", b.Call("today"), a[0]) }),
		define("last_day", "The last day of the month").on("timestamp | date", func(b *Builder, a operands) *expr.Expr {
			return b.Call("-", b.monthStart(b.Call("+", b.monthNumber(a[0]), build.Integer(1))), build.Integer(1))
		}),
		define("days_in_month", "The number of days in the month").on("timestamp | date", func(b *Builder, a operands) *expr.Expr {
			return b.Call("day", b.Call("last_day", a[0]))
		}),
		core(function.MakeDate).on("integer", func(_ *Builder, a operands) *expr.Expr { return build.Relabel(a[0], types.Date) }).
			on("struct", func(b *Builder, a operands) *expr.Expr {
				return b.Call("make_date", build.Each([]string{"year", "month", "day"}, func(name string) *expr.Expr {
					return b.Call("struct_extract", a[0], build.Text(name))
				})...)
			}),
		core(function.MakeTime),
		define("make_timestamp", "The timestamp of a year, month, day, hour, minute and second, or of microseconds since 1970").
			on("bigint", func(_ *Builder, a operands) *expr.Expr { return build.Relabel(a[0], types.Timestamp) }).
			on("bigint bigint bigint bigint bigint double", func(b *Builder, a operands) *expr.Expr {
				return b.Call("+", b.Call("make_date", a[:3]...), b.Call("make_time", a[3:]...))
			}),
		define("to_timestamp", "The moment that many seconds after 1970").on("double", func(b *Builder, a operands) *expr.Expr {
			return build.Relabel(b.Cast(b.Call("*", a[0], build.Double(second)), types.BigInt), types.TimestampTZ)
		}),
		define("epoch_ms make_timestamp_ms", "The milliseconds since 1970, or the timestamp of so many").
			on("timestamp | timestamptz | time | interval", func(b *Builder, a operands) *expr.Expr {
				return b.Call("//", b.Call("round", b.Ticks(a[0]), build.Integer(-3)), build.Integer(millisecond))
			}).
			on("bigint", func(b *Builder, a operands) *expr.Expr {
				return build.Relabel(b.Call("*", a[0], build.Integer(millisecond)), types.Timestamp)
			}),
		define("epoch_us", "The microseconds since 1970").on("timestamp | timestamptz | time | interval", func(b *Builder, a operands) *expr.Expr { return b.Ticks(a[0]) }),
		define("strftime", "Formats a timestamp").
			on("timestamp varchar | timestamptz varchar | timestamp_ns varchar | timestamptz_ns varchar", formatTime).
			on("varchar timestamp | varchar timestamptz | varchar timestamp_ns | varchar timestamptz_ns", func(b *Builder, a operands) *expr.Expr {
				if b.Zone == nil { // in this order, %Z gives no name for UTC
					return formatTime(b, operands{inUTC(a[1]), a[0]})
				}
				return formatTime(b, operands{a[1], a[0]})
			}),
		define("strptime", "Parses a timestamp; with %z or %Z in the format, a TIMESTAMPTZ, and with %n, one of nanoseconds").
			on("varchar varchar", parseTime(function.Strptime)).on("varchar list", anyFormat(function.Strptime)),
		define("try_strptime", "Likewise, or gives NULL").
			on("varchar varchar", parseTime(function.TryStrptime)).on("varchar list", anyFormat(function.TryStrptime)),
	}
}

// Ticks is a moment's BIGINT microseconds since 1970, a time's since midnight, or an interval's length. They are
// nanoseconds for a type that counts those. A moment is a date or a timestamp.
func (b *Builder) Ticks(e *expr.Expr) *expr.Expr {
	switch e.Type.ID {
	case types.IntervalID:
		return b.Cast(b.Length(e), types.BigInt)
	case types.DateID:
		e = b.Cast(e, types.Timestamp)
	}
	return build.Relabel(e, types.BigInt)
}

// days is the BIGINT number of a moment's day since 1970.
func (b *Builder) days(e *expr.Expr) *expr.Expr {
	return b.Cast(build.Relabel(b.Cast(e, types.Date), types.Integer), types.BigInt)
}

// monthNumber counts months from January of the year 0.
func (b *Builder) monthNumber(e *expr.Expr) *expr.Expr {
	return b.Call("+", b.Call("*", b.Call("year", e), build.Integer(12)), b.Call("-", b.Call("month", e), build.Integer(1)))
}

// monthStart undoes monthNumber.
func (b *Builder) monthStart(n *expr.Expr) *expr.Expr {
	return b.Call("make_date", b.floorDivide(n, 12), b.Call("+", b.floorModulo(n, 12), build.Integer(1)), build.Integer(1))
}

func (b *Builder) floorModulo(x *expr.Expr, n int64) *expr.Expr {
	by := build.BigInt(n)
	return b.Call("%", b.Call("+", b.Call("%", x, by), by), by)
}

func (b *Builder) floorMultiple(x *expr.Expr, n int64) *expr.Expr {
	if n == 1 {
		return x
	}
	return b.Call("-", x, b.floorModulo(x, n))
}

func (b *Builder) floorDivide(x *expr.Expr, n int64) *expr.Expr {
	if n == 1 {
		return x
	}
	return b.Call("//", b.floorMultiple(x, n), build.BigInt(n))
}

func addInterval(b *Builder, a operands) *expr.Expr {
	if a[0].Type.IsZoned() {
		return b.moveInstant(a[0], a[1])
	}
	return b.Core(function.AddInterval, a[0].Type, a...)
}

func dateAtTime(b *Builder, a operands) *expr.Expr {
	t := types.Timestamp
	if a[1].Type.IsNanos() {
		t = types.TimestampNS
	}
	return build.Relabel(b.Call("+", b.Ticks(b.Cast(a[0], t)), b.Ticks(a[1])), t)
}

// lengthOf reads a part that stands for a length of time. Its name is empty for NULL and after an error.
func (b *Builder) lengthOf(e *expr.Expr) (string, unit) {
	name := b.part(e)
	switch name {
	case "dayofweek", "isodow", "dayofyear", "julian":
		name = "day"
	case "yearweek":
		name = "week"
	case "epoch":
		name = "second"
	case "isoyear":
		return name, units["year"]
	}
	length, ok := units[name]
	if !ok && name != "" {
		b.Fail(sqlerr.Unsupported, "%s is not a length of time", name)
		return "", length
	}
	return name, length
}

func dateTrunc(b *Builder, a operands) *expr.Expr {
	name, length := b.lengthOf(a[0])
	x, result, one := a[1], types.Timestamp, build.Integer(1)
	if x.Type.ID == types.TimestampTZID {
		result = x.Type
	}
	date := b.Cast(x, types.Date)
	back := func(field string) *expr.Expr { return b.Call("+", date, b.Call("-", one, b.Call(field, date))) }
	var start *expr.Expr
	switch name {
	case "":
		start = build.Null(result)
	case "millennium", "century", "decade":
		years := build.BigInt(length.months / 12)
		start = b.Call("make_date", b.Call("*", b.Call("//", b.Call("year", date), years), years), one, one)
	case "year":
		start = back("dayofyear")
	case "isoyear":
		start = b.Call("+", back("isodow"), b.Call("*", b.Call("-", one, b.Call("week", date)), build.Integer(7)))
	case "quarter":
		month := b.Call("-", b.Call("*", b.Call("quarter", date), build.Integer(3)), build.Integer(2))
		start = b.Call("make_date", b.Call("year", date), month, one)
	case "month":
		start = back("day")
	case "week":
		start = back("isodow")
	case "day":
		start = date
	default:
		start = build.Relabel(b.truncateTicks(x, length.micros), result)
	}
	return b.Cast(start, result)
}

func dateDiff(b *Builder, a operands) *expr.Expr {
	name, length := b.lengthOf(a[0])
	var number func(x *expr.Expr) *expr.Expr
	switch {
	case name == "":
		return build.Null(types.BigInt)
	case name == "week":
		return b.Call("//", b.Call("-", b.days(a[2]), b.days(a[1])), build.Integer(7))
	case name == "day":
		number = b.days
	case name == "year" || name == "isoyear":
		number = func(x *expr.Expr) *expr.Expr { return b.Call(name, x) }
	case length.months > 12:
		number = func(x *expr.Expr) *expr.Expr { return b.Call("//", b.Call("year", x), build.BigInt(length.months/12)) }
	case length.months > 0:
		number = func(x *expr.Expr) *expr.Expr { return b.floorDivide(b.monthNumber(x), length.months) }
	case a[1].Type.IsZoned() && b.Zone != nil:
		return b.Call("//", b.Call("-", b.truncateTicks(a[2], length.micros), b.truncateTicks(a[1], length.micros)), build.BigInt(length.micros))
	default:
		number = func(x *expr.Expr) *expr.Expr { return b.floorDivide(b.Ticks(x), length.micros) }
	}
	return b.Call("-", number(a[2]), number(a[1]))
}

func dateSub(b *Builder, a operands) *expr.Expr {
	name, length := b.lengthOf(a[0])
	switch {
	case name == "":
		return build.Null(types.BigInt)
	case length.micros >= day && a[1].Type.IsZoned() && b.Zone != nil:
		return b.Call("//", b.Call("day", b.Call("-", a[2], a[1])), build.BigInt(length.micros/day))
	case length.months == 0:
		return b.Call("//", b.Call("-", b.Ticks(a[2]), b.Ticks(a[1])), build.BigInt(length.micros))
	}
	forwards := func(from, to *expr.Expr) *expr.Expr {
		months := b.Call("-", b.monthNumber(to), b.monthNumber(from))
		short := b.Compare(function.Greater, b.Call("+", from, b.Call("to_months", months)), to)
		return b.Call("//", b.Call("-", months, b.Cast(short, types.BigInt)), build.BigInt(length.months))
	}
	return b.Case(b.Compare(function.LessEqual, a[1], a[2]), forwards(a[1], a[2]), b.Call("-", forwards(a[2], a[1])))
}

// age subtracts field by field, and borrows the days of the earlier moment's month.
func age(b *Builder, a operands) *expr.Expr {
	forwards := func(to, from *expr.Expr) *expr.Expr {
		borrow := func(n *expr.Expr) *expr.Expr {
			return b.Cast(b.Compare(function.Less, n, build.Integer(0)), types.BigInt)
		}
		micros := b.Call("-", b.floorModulo(b.Ticks(to), day), b.floorModulo(b.Ticks(from), day))
		days := b.Call("-", b.Call("-", b.Call("day", to), b.Call("day", from)), borrow(micros))
		months := b.Call("-", b.Call("-", b.monthNumber(to), b.monthNumber(from)), borrow(days))
		return b.interval(months, b.Call("+", days, b.Call("*", borrow(days), b.Call("day", b.Call("last_day", from)))), b.floorModulo(micros, day))
	}
	return b.Case(b.Compare(function.GreaterEqual, a[0], a[1]), forwards(a[0], a[1]), b.Call("-", forwards(a[1], a[0])))
}
