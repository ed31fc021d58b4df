package scalar

import (
	"cmp"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// An instant passes to a function of timestamps as the wall clock of the connection's zone, by an ordinary cast. So only the
// functions that measure or give instants need forms of their own.

func zoneFunctions() []*definition {
	const fields = "bigint bigint bigint bigint bigint double"
	const clocks = "timestamp | timestamptz | time"
	offset := func(b *Builder, x *expr.Expr, unit int64) *expr.Expr {
		if !x.Type.IsZoned() {
			return build.When(build.NotNull(x), build.BigInt(0))
		}
		return b.Call("//", b.Call("-", b.Ticks(b.Cast(x, types.Timestamp)), b.Ticks(x)), build.BigInt(unit))
	}
	return []*definition{
		define("timezone", "x AT TIME ZONE name: an instant's wall clock there, or the reverse. With no name, the seconds by which the zone is ahead of UTC").
			on("varchar timestamp | varchar timestamptz | varchar timestamp_ns | varchar timestamptz_ns", atTimeZone).
			on(clocks, func(b *Builder, a operands) *expr.Expr { return offset(b, a[0], second) }),
		define("timezone_hour", "The whole hours of the offset from UTC").
			on(clocks, func(b *Builder, a operands) *expr.Expr { return offset(b, a[0], hour) }),
		define("timezone_minute", "The minutes of the offset from UTC, beyond its hours").
			on(clocks, func(b *Builder, a operands) *expr.Expr {
				return b.Call("%", offset(b, a[0], minute), build.Integer(60))
			}),
		define("make_timestamptz", "The instant of a year, month, day, hour, minute and second in a zone, or of microseconds since 1970").
			on("bigint", func(_ *Builder, a operands) *expr.Expr { return build.Relabel(a[0], types.TimestampTZ) }).
			on(fields, func(b *Builder, a operands) *expr.Expr {
				return b.Cast(b.Call("make_timestamp", a...), types.TimestampTZ)
			}).
			on(fields+" varchar", func(b *Builder, a operands) *expr.Expr {
				return b.Call("timezone", a[6], b.Call("make_timestamp", a[:6]...))
			}),
	}
}

// inUTC is an instant as the TIMESTAMP that it is in UTC. Anything else stays as it is.
func inUTC(e *expr.Expr) *expr.Expr {
	if e.Type.IsZoned() {
		return build.Relabel(e, e.Type.WithZone(false))
	}
	return e
}

// zoneOf names the zone in which a timestamp of that type has its days.
func (b *Builder) zoneOf(t types.Type) *expr.Expr {
	if t.IsZoned() {
		return build.Text(b.Zone.Name())
	}
	return build.Text("UTC")
}

func atTimeZone(b *Builder, a operands) *expr.Expr {
	name, x := b.folded(a[0]), a[1]
	result := x.Type.WithZone(!x.Type.IsZoned())
	if name.Op != expr.Constant || name.Value.Null {
		return b.Core(function.InZone, result, x, name)
	}
	z, known := zone.Find([]byte(name.Value.Str))
	if !known {
		return b.FailHint(nearZone(name.Value.Str), sqlerr.Name, "there is no time zone named %.80q", name.Value.Str)
	}
	return coerce.In(z, x, result, expr.Cast)
}

func nearZone(name string) string {
	return cmp.Or(Near(name, zone.Names()), "pg_timezone_names() lists the zones.")
}

func (b *Builder) moveInstant(x, by *expr.Expr) *expr.Expr {
	if b.Zone == nil {
		return build.Relabel(b.Core(function.AddInterval, types.Timestamp, inUTC(x), by), x.Type)
	}
	return b.Core(function.AddInZone, x.Type, x, by, b.zoneOf(x.Type))
}

// instantsApart counts the zone's whole days between two instants, and then the time that is left.
func instantsApart(b *Builder, a operands) *expr.Expr {
	if b.Zone == nil {
		return b.Call("-", inUTC(a[0]), inUTC(a[1]))
	}
	forwards := func(to, from *expr.Expr) *expr.Expr {
		later := func(days *expr.Expr) *expr.Expr { return b.moveInstant(from, b.Call("to_days", days)) }
		days := b.Call("-", b.days(to), b.days(from))
		days = b.Call("greatest", b.Call("-", days, b.Cast(b.Compare(function.Greater, later(days), to), types.BigInt)), build.Integer(0))
		return b.interval(build.Integer(0), days, b.Call("-", b.Ticks(to), b.Ticks(later(days))))
	}
	return build.Case(b.Compare(function.GreaterEqual, a[0], a[1]), forwards(a[0], a[1]), b.Call("-", forwards(a[1], a[0])))
}

// truncateTicks is the ticks of the start of the hour, or a shorter unit, that a moment's clock shows. An hour that the
// clock repeats is thus two.
func (b *Builder) truncateTicks(x *expr.Expr, unit int64) *expr.Expr {
	if !x.Type.IsZoned() || unit <= second {
		return b.floorMultiple(b.Ticks(x), unit)
	}
	return b.Call("-", b.Ticks(x), b.floorModulo(b.Ticks(b.Cast(x, types.Timestamp)), unit))
}
