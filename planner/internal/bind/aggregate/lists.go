package aggregate

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// elements is the list that an aggregate runs over, in place of rows. Its arguments read the lambda's parameter.
type elements struct {
	list *expr.Expr
	build.Lambda
}

// listForms serve the aggregates whose own lowerings rank or order rows, or would take a pass for each bit.
var listForms = map[string]func(u *use, list *expr.Expr, more operands) *expr.Expr{
	"first": func(u *use, list *expr.Expr, _ operands) *expr.Expr { return u.Call("list_first", list) },
	"last":  func(u *use, list *expr.Expr, _ operands) *expr.Expr { return u.Call("list_last", list) },
	"any_value": func(u *use, list *expr.Expr, _ operands) *expr.Expr {
		return u.Call("list_first", u.WithoutNulls(list))
	},
	"approx_count_distinct": func(u *use, list *expr.Expr, _ operands) *expr.Expr { return u.Call("list_unique", list) },
	"list":                  func(u *use, list *expr.Expr, _ operands) *expr.Expr { return u.unlessEmpty(list) },
	"string_agg": func(u *use, list *expr.Expr, more operands) *expr.Expr {
		return u.Call("list_join", u.unlessEmpty(list), append(more, build.Text(","))[0])
	},
	"mode": func(u *use, list *expr.Expr, _ operands) *expr.Expr {
		counts := u.counts(list)
		times := u.Transform(counts, func(entry, _ *expr.Expr) *expr.Expr { return build.Field(entry, 1) })
		return u.Field(u.Call("list_extract", counts, u.Call("list_position", times, u.Call("list_max", times))), "key")
	},
	"entropy": func(u *use, list *expr.Expr, _ operands) *expr.Expr {
		terms := u.Transform(u.counts(list), func(entry, _ *expr.Expr) *expr.Expr {
			times, total := build.Field(entry, 1), u.Call("list_count", list)
			return u.Call("*", u.Call("/", times, total), u.Call("log2", u.Call("/", total, times)))
		})
		return build.When(build.NotNull(list), u.Call("coalesce", u.Call("list_sum", terms), build.Double(0)))
	},
	"bit_and": combined("&"), "bit_or": combined("|"), "bit_xor": combined("xor"),
}

// OfListNamed gives the aggregate that a name such as list_median applies to a list, or "".
func OfListNamed(name string) string {
	if name, found := strings.CutPrefix(name, "list_"); found && Exists(name) {
		return name
	}
	return ""
}

// OfList applies an aggregate to the elements of a list, which is the first argument.
func OfList(b *scalar.Builder, name string, args ...*expr.Expr) *expr.Expr {
	d := byName[name]
	switch {
	case d == nil:
		return b.Fail(sqlerr.Name, "aggregate function %q does not exist", name)
	case d.values != 1 || len(args) > 1 && d.traits&(keepsLeast|keepsGreatest) != 0:
		return b.Fail(sqlerr.Unsupported, "this form of %s is not supported over a list", name)
	case len(args) > 0 && args[0].Type.ID == types.NullID:
		return args[0]
	case len(args) == 0 || args[0].Type.ID != types.ListID:
		return b.Fail(sqlerr.Type, "list_%s takes a list", name)
	}
	list := b.Cast(args[0], coerce.Settle(types.List(args[0].Type.Element())))
	u := &use{Builder: b, name: name, within: &elements{list, build.Over(list)}}
	element := u.within.Element
	if args[0].Type.Element().ID == types.NullID {
		element = build.Null(types.Null)
	}
	if _, args = u.Resolve(name, d.Signatures, slices.Concat(operands{element}, args[1:])); u.Failed() {
		return build.Null(types.Null)
	}
	args[0] = coerce.Settled(args[0])
	if form := listForms[d.Names[0]]; form != nil {
		return form(u, u.each(args[0]), args[1:])
	}
	return d.lower(u, args)
}

// each lists x, which reads the element, for the whole list.
func (u *use) each(x *expr.Expr) *expr.Expr {
	if x == u.within.Element {
		return u.within.list
	}
	return u.within.Close(function.ListTransform, types.List(x.Type), x, u.within.list)
}

// coreOfList is core for a list.
func (u *use) coreOfList(f *plan.Function, result types.Type, x *expr.Expr) *expr.Expr {
	values := u.each(x)
	switch f {
	case plan.Count, plan.Sum, plan.Min, plan.Max:
		return u.Call("list_"+f.Name, values)
	case plan.SumError:
		return u.Core(function.ListSumError, result, values)
	}
	return u.Fail(sqlerr.Unsupported, "%s is not supported over a list", u.name)
}

func (u *use) unlessEmpty(list *expr.Expr) *expr.Expr {
	return build.When(u.Compare(function.Greater, u.Call("length", list), build.BigInt(0)), list)
}

// counts lists each value of a list with how often it occurs.
func (u *use) counts(list *expr.Expr) *expr.Expr {
	list = u.Key(list)
	return u.Core(function.ListCounts, types.List(types.Map(list.Type.Element(), types.BigInt).Element()), list)
}

func combined(operator string) func(*use, *expr.Expr, operands) *expr.Expr {
	return func(u *use, list *expr.Expr, _ operands) *expr.Expr {
		values := u.WithoutNulls(list)
		return build.Reduce(u.Call("array_pop_front", values), u.Call("list_first", values), func(soFar, element, _ *expr.Expr) *expr.Expr {
			return u.Call(operator, soFar, element)
		})
	}
}
