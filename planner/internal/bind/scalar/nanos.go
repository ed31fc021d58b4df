package scalar

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

// Timestamps in nanoseconds span only the years 1677 to 2262. So one in microseconds, such as the 9999-12-31 that
// stands for "no end", cannot always be cast to meet them. Functions with no form for nanoseconds take the microseconds.

func nanosFunctions() []*definition {
	const nanos = "timestamp_ns | timestamptz_ns | time_ns"
	thousand := build.Integer(1000)
	return []*definition{
		define("make_timestamp_ns", "The TIMESTAMP_NS of nanoseconds since 1970").
			on("bigint", func(_ *Builder, a operands) *expr.Expr { return build.Relabel(a[0], types.TimestampNS) }),
		define("epoch_ns", "The nanoseconds since 1970").
			on("timestamp | timestamptz | time | interval", func(b *Builder, a operands) *expr.Expr { return b.Call("*", b.Ticks(a[0]), thousand) }).
			on(nanos, func(b *Builder, a operands) *expr.Expr { return b.Ticks(a[0]) }),
		define("nanosecond", "The nanoseconds within the minute").
			on("timestamp | time | interval", func(b *Builder, a operands) *expr.Expr { return b.Call("*", b.Call("microsecond", a[0]), thousand) }).
			on(nanos, func(b *Builder, a operands) *expr.Expr { return b.floorModulo(b.Ticks(a[0]), 1000*minute) }),
	}
}

// fitsNanos reports whether e is sure to be in the range of t, a type of nanoseconds. Text that is no moment at all
// counts, so that the cast to t refuses it.
func (b *Builder) fitsNanos(e *expr.Expr, t types.Type) bool {
	isNull := func(to types.Type) bool {
		converted := b.folded(b.TryCast(e, to))
		return converted.Op == expr.Constant && converted.Value.Null
	}
	switch {
	case e.Type.IsNanos() || t.IsTime():
		return true
	case !build.IsConstant(e):
		return !e.Type.IsMoment()
	}
	return !isNull(t) || isNull(t.InMicros())
}

// wideNanos is the HUGEINT that e would be stored as in t, if t had the range.
func (b *Builder) wideNanos(e *expr.Expr, t types.Type) *expr.Expr {
	if b.fitsNanos(e, t) {
		return b.Cast(b.Ticks(b.Cast(e, t)), types.HugeInt)
	}
	return b.Call("*", b.Ticks(b.Cast(e, t.InMicros())), build.Int(types.HugeInt, 1000))
}

// wholeMicros is a cast that fails for a row whose nanoseconds it would drop.
func (b *Builder) wholeMicros(e *expr.Expr, to types.Type) *expr.Expr {
	if !e.Type.IsNanos() {
		return b.Cast(e, to)
	}
	drops := b.Compare(function.NotEqual, b.Call("%", b.Ticks(e), build.Integer(1000)), build.Integer(0))
	const message = "no type holds both a timestamp's nanoseconds and a year outside 1677 to 2262; cast it to TIMESTAMP"
	return build.Case(drops, b.Raise(to, message), b.Cast(e, to))
}

// addIntervalToNanos moves the microseconds, and keeps the rest.
func addIntervalToNanos(b *Builder, a operands) *expr.Expr {
	moved := b.Ticks(b.Call("+", b.Cast(a[0], a[0].Type.InMicros()), a[1]))
	nanos := b.Call("+", b.Call("*", moved, build.Int(types.HugeInt, 1000)), b.floorModulo(b.Ticks(a[0]), 1000))
	return build.Relabel(b.Cast(nanos, types.BigInt), a[0].Type)
}
