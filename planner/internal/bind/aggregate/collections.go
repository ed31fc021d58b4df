package aggregate

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

func histogram(u *use, a operands) *expr.Expr {
	if len(a) > 1 {
		return binned(function.LessEqual)(u, a)
	}
	var counts *expr.Expr
	switch x := u.Key(a[0]); {
	case u.within != nil:
		counts = u.unlessEmpty(u.counts(u.each(x)))
	case u.over != nil:
		counts = u.unlessEmpty(u.counts(list(u, a)))
	default:
		// Only the first row of each value is collected, so the list is no longer than the result.
		spec := window.Spec{Partition: operands{x}, Frame: window.Running}
		first := build.Test(function.Equal, u.rank(window.Call{Spec: spec, Func: plan.RowNumber}, types.BigInt), build.BigInt(1))
		u.filter, u.order = build.And(first, build.NotNull(x)), nil
		counts = list(u, operands{u.Entry(x, u.frequency(x))})
	}
	return u.AsMap(u.Call("list_sort", counts))
}

// binned counts each value under the first of some constant bounds that it passes a test against. Those that pass none
// get one more key, if there are any.
func binned(test *function.Function) lowering {
	return func(u *use, a operands) *expr.Expr {
		x := a[0]
		given := u.Constant(u.Call("list_sort", u.Cast(a[1], types.List(x.Type))), "the bins of "+u.name)
		if given.Null || slices.ContainsFunc(given.Children, func(bound value.Value) bool { return bound.Null }) {
			return u.Fail(sqlerr.Data, "the bins of %s cannot be NULL", u.name)
		}
		var entries operands
		total, counted := u.count(x), build.BigInt(0)
		for _, bound := range slices.CompactFunc(slices.Clone(given.Children), func(a, b value.Value) bool { return value.Compare(a, b) == 0 }) {
			passed := u.count(build.When(u.Compare(test, x, expr.Const(bound)), build.Bool(true)))
			if test == function.Equal {
				entries, counted = append(entries, u.Entry(expr.Const(bound), passed)), u.Call("+", counted, passed)
			} else {
				entries, counted = append(entries, u.Entry(expr.Const(bound), u.Call("-", passed, counted))), passed
			}
		}
		bins := u.Call("list_value", entries...)
		others := u.Call("list_append", bins, u.Entry(expr.Const(scalar.OtherBin(x.Type)), u.Call("-", total, counted)))
		all := u.Case(u.Compare(function.Greater, total, counted), others, u.Compare(function.Greater, total, build.BigInt(0)), bins, build.Null(types.Null))
		return u.Call("map_from_entries", all)
	}
}

func jsonArray(u *use, a operands) *expr.Expr { return u.ToJSON(u.collect(a[0])) }

func jsonObject(u *use, a operands) *expr.Expr {
	return u.JSONObject(u.collect(build.When(u.filter, u.JSONMember(a[0], a[1]))))
}

func jsonStructure(u *use, a operands) *expr.Expr {
	return u.Call("->", u.Call("json_structure", jsonArray(u, a)), build.Integer(0))
}

// collect is list, which over a list's own elements has nothing to gather.
func (u *use) collect(x *expr.Expr) *expr.Expr {
	if u.within != nil {
		return u.each(x)
	}
	return list(u, operands{x})
}
