package scalar

import (
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func bucketFunction() *definition {
	return define("time_bucket", "The start of the bucket of a width that holds a moment, from an origin, with an offset or in a zone").
		on("interval timestamp | interval date | interval timestamptz", timeBucket).
		on("interval timestamp timestamp | interval date date | interval timestamptz timestamptz", timeBucket).
		on("interval timestamp interval | interval date interval | interval timestamptz interval", offsetBucket).
		on("interval timestamptz varchar", zonedBucket).
		on("interval time | interval time time | interval time interval", clockBucket)
}

// bucketOrigin is a Monday.
func bucketOrigin() *expr.Expr { return build.Int(types.Timestamp, civil.Days(2000, 1, 3)*civil.Day) }

// choose is a CASE. It is settled at once if its condition is a constant, and the other branch is never built.
func (b *Builder) choose(condition *expr.Expr, yes, no func() *expr.Expr) *expr.Expr {
	switch condition = b.folded(condition); {
	case condition.Op != expr.Constant:
		return b.Case(condition, yes(), no())
	case condition.Value.IsTrue():
		return yes()
	}
	return no()
}

// timeBucket counts in UTC, whatever the connection's zone.
func timeBucket(b *Builder, a operands) *expr.Expr {
	x, result, origin, zero := inUTC(a[1]), a[1].Type, bucketOrigin(), build.Integer(0)
	if len(a) > 2 {
		origin = inUTC(a[2])
	}
	bucket := func(n, from, width *expr.Expr) *expr.Expr {
		return b.Call("-", n, b.Call("%", b.Call("+", b.Call("%", b.Call("-", n, from), width), width), width))
	}
	byMonths := func(months *expr.Expr) *expr.Expr {
		return coerce.To(b.monthStart(bucket(b.monthNumber(x), b.monthNumber(origin), b.folded(months))), result)
	}
	byTime := func() *expr.Expr {
		return coerce.To(build.Relabel(bucket(b.Ticks(x), b.Ticks(origin), b.folded(b.Ticks(a[0]))), types.Timestamp), result)
	}
	months, days, micros := b.IntervalParts(a[0])
	isSet := func(n *expr.Expr) *expr.Expr { return b.Compare(function.NotEqual, n, zero) }
	invalid := build.Or(b.Compare(function.LessEqual, b.Length(a[0]), zero), build.And(isSet(months), build.Or(isSet(days), isSet(micros))))
	refuse := func() *expr.Expr {
		return build.When(build.NotNull(x), b.Raise(result, "a bucket's width must be above zero, and either months or days and time"))
	}
	return b.choose(invalid, refuse, func() *expr.Expr {
		return b.choose(isSet(months), func() *expr.Expr { return byMonths(months) }, byTime)
	})
}

func offsetBucket(b *Builder, a operands) *expr.Expr {
	return coerce.To(b.Call("+", b.Call("time_bucket", a[0], b.Call("-", inUTC(a[1]), a[2])), a[2]), a[1].Type)
}

// zonedBucket counts days and months on a zone's wall clock, and shorter widths in elapsed time from its midnight.
func zonedBucket(b *Builder, a operands) *expr.Expr {
	_, _, micros := b.IntervalParts(a[0])
	across := func(x *expr.Expr) *expr.Expr { return b.Call("timezone", a[2], x) }
	return b.choose(b.Compare(function.NotEqual, b.Call("%", micros, build.BigInt(day)), build.Integer(0)),
		func() *expr.Expr { return b.Call("time_bucket", a[0], a[1], across(bucketOrigin())) },
		func() *expr.Expr { return across(b.Call("time_bucket", a[0], across(a[1]))) })
}

// clockBucket takes times to lie on the first day of 1970.
func clockBucket(b *Builder, a operands) *expr.Expr {
	return b.Cast(b.Call("time_bucket", build.Each(a, func(e *expr.Expr) *expr.Expr {
		if e.Type.IsTime() {
			return build.Relabel(e, types.Timestamp)
		}
		return e
	})...), types.Time)
}
