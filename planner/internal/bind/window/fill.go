package window

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// point is a row that has both a place in the window's order and a value.
type point struct{ x, y *expr.Expr }

// fill draws a line through the points on either side of a NULL, or through the nearest two where all are on one side.
func fill(o *Over, a []*expr.Expr) *expr.Expr {
	v := coerce.Settled(a[0])
	if len(o.Order) != 1 || !onLine(o.Order[0].Expr.Type) || !onLine(v.Type) {
		return o.Fail(sqlerr.Type, "fill takes numbers, dates or times, and is ordered by one such key")
	}
	own := point{o.coordinate(o.Order[0].Expr), o.coordinate(v)}
	placed := o.Call("isfinite", own.x)
	known := build.And(placed, build.NotNull(v))
	at := func(offset int64) point {
		shifted := func(v *expr.Expr) *expr.Expr {
			args := []*expr.Expr{build.When(known, v), build.BigInt(offset), build.Null(v.Type)}
			return o.Add(Call{Spec: o.With(Running), Func: plan.Lead, Args: args, IgnoreNulls: true}, v.Type)
		}
		return point{shifted(own.x), shifted(own.y)}
	}
	line := func(p, q point) *expr.Expr {
		span := func(from, to *expr.Expr) *expr.Expr { // halved, so that it cannot overflow
			return o.Call("-", o.Call("/", to, build.Double(2)), o.Call("/", from, build.Double(2)))
		}
		rise := o.Call("*", span(p.y, q.y), o.Call("/", span(p.x, own.x), span(p.x, q.x)))
		return build.When(o.Compare(function.NotEqual, p.x, q.x), o.Call("+", o.Call("+", p.y, rise), rise))
	}
	before, after := at(-1), at(1)
	beyond := build.Case(build.IsNull(after.x), line(at(-2), before), build.IsNull(before.x), line(after, at(2)), line(before, after))
	return build.Coalesce(v, build.When(placed, o.fromCoordinate(build.Coalesce(beyond, before.y, after.y), v.Type)))
}

func onLine(t types.Type) bool { return t.IsNumeric() || t.IsMoment() || t.ID == types.TimeID }

func (o *Over) coordinate(v *expr.Expr) *expr.Expr {
	if !v.Type.IsNumeric() {
		v = build.Relabel(v, types.BigInt)
	}
	return o.Cast(v, types.Double)
}

// fromCoordinate is NULL for one that the type cannot hold.
func (o *Over) fromCoordinate(v *expr.Expr, t types.Type) *expr.Expr {
	switch {
	case t.IsInteger():
		return o.TryCast(o.Call("trunc", v), t)
	case t.IsNumeric():
		return o.TryCast(v, t)
	}
	least, greatest := t.Limits()
	stored := o.fromCoordinate(v, types.BigInt)
	within := build.And(o.Compare(function.GreaterEqual, stored, build.BigInt(least.Int64())), o.Compare(function.LessEqual, stored, build.BigInt(greatest.Int64())))
	return build.When(within, build.Relabel(stored, t))
}
