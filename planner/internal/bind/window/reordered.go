package window

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
)

// Executors read a moving frame only in the window's order. A call that needs another order gets the frame as a list,
// and so costs as much for each row as the frame is long.
const longestListedFrame = 10_000

// place numbers or ranks each row of a partition in some order. The window's own order numbers the rows that tie.
func (o *Over) place(f *plan.Function, order []compose.Key) *expr.Expr {
	if f == plan.RowNumber {
		order = slices.Concat(order, o.Order)
	}
	return o.Add(Call{Spec: Spec{Partition: o.Partition, Order: order, Frame: Running}, Func: f}, types.BigInt)
}

// framed lists a value of each row of the frame. It is never NULL.
func (o *Over) framed(v *expr.Expr) *expr.Expr {
	t := types.List(v.Type)
	rows := o.Add(Call{Spec: o.Spec, Func: plan.CountRows}, types.BigInt)
	tooLong := o.Raise(v.Type, fmt.Sprintf("this window call takes a whole partition, or a moving frame of at most %d rows", longestListedFrame))
	v = build.Case(o.Compare(function.Greater, rows, build.BigInt(longestListedFrame)), tooLong, v)
	return build.Coalesce(o.Add(Call{Spec: o.Spec, Func: plan.List, Args: []*expr.Expr{v}}, t), expr.Const(value.Value{Type: t}))
}

// Listed lists the frame's values in some order, of the rows for which a filter is TRUE. Either may be nil.
func (o *Over) Listed(v, filter *expr.Expr, order []compose.Key) *expr.Expr {
	if len(order) == 0 && filter == nil {
		return o.framed(v)
	}
	place := build.BigInt(0)
	if len(order) > 0 {
		place = o.place(plan.RowNumber, order)
	}
	pairs := o.framed(build.When(filter, o.Struct([]string{"place", "value"}, []*expr.Expr{place, v})))
	if pairs = o.WithoutNulls(pairs); len(order) > 0 {
		pairs = o.Core(function.ListSort, pairs.Type, pairs, build.Bool(false), build.Bool(false))
	}
	return o.Transform(pairs, func(pair, _ *expr.Expr) *expr.Expr { return build.Field(pair, 1) })
}

// Reordered calls a window function with an ORDER BY of its own, which orders the rows of the frame.
func (o *Over) Reordered(name string, args []*expr.Expr, order []compose.Key) *expr.Expr {
	d := byName[name]
	if o.Frame == Whole || name == "fill" {
		if !slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist", "fill"}, d.Names[0]) {
			order = slices.Concat(order, o.Order)
		}
		o.Order = order
		return o.Function(name, args)
	}
	if _, args = o.Resolve(name, d.Signatures, args); o.Failed() {
		return build.Null(types.Null)
	}
	one, rows := build.BigInt(1), o.Add(Call{Spec: o.Spec, Func: plan.CountRows}, types.BigInt)
	// earlier counts the frame's rows that come before this one, or with LessEqual not after it.
	earlier := func(f *plan.Function, compare *function.Function) *expr.Expr {
		own := o.place(f, order)
		return o.Call("length", build.Filter(o.framed(own), func(other, _ *expr.Expr) *expr.Expr { return build.Test(compare, other, own) }))
	}
	at := func(position *expr.Expr) *expr.Expr {
		var filter *expr.Expr
		v := coerce.Settled(args[0])
		if o.IgnoreNulls {
			filter = build.NotNull(v)
		}
		return o.Call("list_extract", o.Listed(v, filter, order), position)
	}
	switch name = d.Names[0]; name {
	case "row_number":
		return o.Call("+", earlier(plan.RowNumber, function.Less), one)
	case "rank":
		return o.Call("+", earlier(plan.Rank, function.Less), one)
	case "percent_rank":
		return o.Call("coalesce", o.Call("/", earlier(plan.Rank, function.Less), o.Call("nullif", o.Call("-", o.Call("greatest", rows, one), one), build.BigInt(0))), build.Double(0))
	case "cume_dist":
		return o.Call("/", earlier(plan.Rank, function.LessEqual), o.Call("greatest", rows, one))
	case "ntile":
		before := o.Call("least", earlier(plan.RowNumber, function.Less), o.Call("-", rows, one))
		return build.When(o.Compare(function.GreaterEqual, rows, one), o.tile(args[0], before, rows))
	case "first_value":
		return at(one)
	case "last_value":
		return at(build.BigInt(-1))
	case "nth_value":
		return at(build.When(o.Compare(function.GreaterEqual, args[1], one), args[1]))
	}
	if name == "dense_rank" || o.IgnoreNulls {
		return o.Fail(sqlerr.Unsupported, "this form of %s takes an ORDER BY only over a whole partition", name)
	}
	v, offset, otherwise := o.shiftArguments(args, map[string]string{"lag": "-", "lead": "+"}[name])
	args[0] = v
	position := o.Call("+", offset, build.Case(o.Compare(function.GreaterEqual, offset, one),
		earlier(plan.RowNumber, function.LessEqual), o.Call("+", earlier(plan.RowNumber, function.Less), one)))
	outside := build.Or(o.Compare(function.Less, position, one), o.Compare(function.Greater, position, rows))
	return build.Case(outside, otherwise, at(position))
}
