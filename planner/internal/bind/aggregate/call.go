package aggregate

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

// Call is a call of an aggregate function, with its parts bound.
type Call struct {
	Name     string
	Args     []*expr.Expr
	Distinct bool
	Filter   *expr.Expr // may be nil
	OrderBy  []compose.Key

	// WithinGroup says that OrderBy's key is the first argument.
	WithinGroup bool
}

// use is one aggregate call while it is being lowered. One of group, over and within is set: for GROUP BY, for a
// window, or for the elements of a list.
type use struct {
	*scalar.Builder
	name       string
	filter     *expr.Expr
	order      []compose.Key
	descending bool // a quantile counts from the greatest value
	distinct   expr.ColumnID

	group  *Group
	over   *window.Over
	within *elements
}

// Call gives the value of an aggregate that Exists.
func (g *Group) Call(c Call) *expr.Expr { return (&use{Builder: g.b, group: g}).written(c) }

// Windowed gives the value of an aggregate that Exists over each row's frame.
func Windowed(over *window.Over, c Call) *expr.Expr {
	return (&use{Builder: over.Builder, over: over}).written(c)
}

// written lowers a call as the user wrote it. With DISTINCT, its ORDER BY may read only the arguments, or rows with
// the same value could disagree on where that value belongs.
func (u *use) written(c Call) *expr.Expr {
	if c.Distinct && !c.WithinGroup {
		values := slices.Clone(c.Args)
		for _, arg := range c.Args {
			if arg.Op == expr.Cast && arg.Type.ID == types.VarcharID {
				values = append(values, arg.Args[0])
			}
		}
		nulls := build.Each(values, func(v *expr.Expr) *expr.Expr { return build.Null(v.Type) })
		if slices.ContainsFunc(c.OrderBy, func(key compose.Key) bool { return !build.IsConstant(build.Replace(key.Expr, values, nulls)) }) {
			return u.Fail(sqlerr.Type, "%s with DISTINCT can be ordered only by its arguments", c.Name)
		}
	}
	return u.lower(c)
}

func (u *use) lower(c Call) *expr.Expr {
	d := byName[c.Name]
	u.name, u.filter, u.order = c.Name, c.Filter, c.OrderBy
	if c.WithinGroup && d.traits&orderedSet != 0 {
		if len(c.OrderBy) != 1 {
			return u.Fail(sqlerr.Type, "WITHIN GROUP takes exactly one key")
		}
		c.Args = slices.Concat(operands{c.OrderBy[0].Expr}, c.Args)
	}
	u.descending = len(c.OrderBy) == 1 && c.OrderBy[0].Descending && (c.WithinGroup || u.over == nil && c.Name != "approx_quantile")
	_, args := u.Resolve(c.Name, d.Signatures, c.Args)
	switch {
	case len(args) > d.values && d.traits&(keepsLeast|keepsGreatest) != 0:
		return u.top(c, args, d.traits&keepsGreatest != 0)
	case c.Distinct && len(c.Args) == 0:
		u.Fail(sqlerr.Type, "DISTINCT needs an argument")
	case u.over == nil:
	case u.needsFrameAsList(d, c) && !u.Failed():
		return u.overFrameAsList(d, c, args)
	case d.traits&seesOrder != 0:
		u.over.Order = slices.Concat(u.order, u.over.Order)
		u.order = u.over.Order
	}
	if u.Failed() {
		return build.Null(types.Null)
	}
	args = build.Each(args, coerce.Settled)
	values := args[:min(d.values, len(args))]
	switch {
	case !c.Distinct && d.traits&alwaysDistinct == 0, d.traits&ignoresRepeats != 0:
	case u.over != nil && d.traits&counts != 0 && u.over.Frame.Start.Kind != plan.UnboundedPreceding:
		return u.countDistinct(build.When(u.filter, values[0]))
	case u.group != nil && len(values) == 1 && !values[0].Type.IsCollated() && d.traits&(seesOrder|ranksRows) == 0:
		values[0] = u.group.distinct(build.When(u.filter, values[0]))
		u.distinct, u.filter = values[0].Column, nil
	default:
		u.dropRepeats(values)
	}
	for i, arg := range values {
		values[i] = build.When(u.filter, arg)
	}
	return d.lower(u, args)
}

// top is max(x, n), arg_min(x, by, n) and their like: the first n values as a list.
func (u *use) top(c Call, args operands, greatest bool) *expr.Expr {
	x, by, n := args[0], args[len(args)-2], args[len(args)-1]
	if given := u.Constant(n, "the number of values"); given.Null || given.Int.Int64() < 1 {
		return u.Fail(sqlerr.Data, "the number of values for %s must be above zero", c.Name)
	}
	all := u.lower(Call{
		Name: "list", Args: operands{x}, Distinct: c.Distinct,
		Filter:  build.And(c.Filter, build.NotNull(coerce.Settled(x)), build.NotNull(coerce.Settled(by))),
		OrderBy: slices.Concat([]compose.Key{{Expr: u.Key(by), Descending: greatest}}, c.OrderBy),
	})
	return u.Call("list_slice", all, build.BigInt(1), n)
}

// countDistinct is count(DISTINCT x) over a window frame whose start moves. There dropRepeats cannot serve, since
// a value's first row may leave the frame while a later one stays. The executor counts the dense ranks of x.
func (u *use) countDistinct(x *expr.Expr) *expr.Expr {
	spec := window.Spec{Order: []compose.Key{{Expr: u.Key(x)}}, Frame: window.Running}
	rank := u.rank(window.Call{Spec: spec, Func: plan.DenseRank}, types.BigInt)
	return u.core(plan.CountDistinct, types.BigInt, build.When(build.NotNull(x), rank))
}

// dropRepeats narrows the filter to the first row that has each combination of values.
func (u *use) dropRepeats(values operands) {
	spec := window.Spec{Frame: window.Running}
	for _, arg := range values {
		spec.Partition = append(spec.Partition, u.Key(build.When(u.filter, arg)))
	}
	if u.filter != nil {
		spec.Partition = append(spec.Partition, u.filter)
	}
	if u.over != nil {
		spec.Order = u.over.Order
	}
	first := build.Test(function.Equal, u.rank(window.Call{Spec: spec, Func: plan.RowNumber}, types.BigInt), build.BigInt(1))
	u.filter = build.And(u.filter, first)
}

// core adds a call of an aggregate that executors compute, to the group or the window, and gives its result.
func (u *use) core(f *plan.Function, result types.Type, args ...*expr.Expr) *expr.Expr {
	if u.within != nil {
		return u.coreOfList(f, result, args[0])
	}
	if u.over != nil {
		return u.over.Add(window.Call{Spec: u.over.Spec, Func: f, Args: args}, result)
	}
	return u.group.add(call{AggregateCall: plan.AggregateCall{Func: f, Args: args}, distinct: u.distinct}, result)
}

// rank adds a call of a window function that executors compute, partitioned by the group's keys or the window's.
func (u *use) rank(c window.Call, result types.Type) *expr.Expr {
	if u.within != nil {
		u.Fail(sqlerr.Unsupported, "%s is not supported over a list", u.name)
		return build.Null(result)
	}
	if u.over != nil {
		c.Partition = slices.Concat(u.over.Partition, c.Partition)
		return u.over.Add(c, result)
	}
	return u.group.ranks.Add(u.group.ids, c, result)
}

// across gives a use whose aggregates are computed as windows over the whole group, so that each row can read them.
func (u *use) across() *use {
	if u.within != nil {
		return u
	}
	return &use{Builder: u.Builder, name: u.name, over: &window.Over{Builder: u.Builder, Spec: window.Spec{Frame: window.Whole}, Add: u.rank}}
}

func (u *use) count(x *expr.Expr) *expr.Expr { return u.core(plan.Count, types.BigInt, x) }

func (u *use) min(x *expr.Expr) *expr.Expr { return u.core(plan.Min, x.Type, x) }

func (u *use) max(x *expr.Expr) *expr.Expr { return u.core(plan.Max, x.Type, x) }

func (u *use) sum(x *expr.Expr) *expr.Expr {
	switch {
	case x.Type.IsFloat():
		return u.core(plan.Sum, types.Double, u.Cast(x, types.Double))
	case x.Type.ID == types.DecimalID:
		return u.core(plan.Sum, types.Decimal(types.MaxPrecision, int(x.Type.Scale)), x)
	case x.Type.ID == types.BooleanID:
		x = u.Cast(x, types.TinyInt)
	}
	return u.core(plan.Sum, types.HugeInt, x)
}
