package window

import (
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

// Over is the window of one call in a query.
type Over struct {
	*scalar.Builder
	Spec
	IgnoreNulls bool
	Excludes    bool // the frame has an EXCLUDE

	// Add computes a core call somewhere below the expression that is being bound.
	Add func(call Call, result types.Type) *expr.Expr
}

type definition struct {
	scalar.Entry
	lower func(o *Over, a []*expr.Expr) *expr.Expr
}

func define(names, signatures string, lower func(*Over, []*expr.Expr) *expr.Expr, doc string) *definition {
	return &definition{scalar.Describe("Window functions", names, signatures, doc), lower}
}

var definitions = []*definition{
	define("row_number", "", ranking(plan.RowNumber), "The row's number in its partition, from 1"),
	define("rank", "", ranking(plan.Rank), "The number of the row's first peer"),
	define("dense_rank rank_dense", "", ranking(plan.DenseRank), "The number of the row's group of peers"),
	define("percent_rank", "", percentRank, "(rank - 1) / (rows - 1)"),
	define("cume_dist", "", cumeDist, "The share of rows up to the row's last peer"),
	define("ntile", "bigint", ntile, "Which of n even runs of the partition holds the row"),
	define("lag", "any | any bigint | any bigint any", shift("-"), "The value n rows before, or a default"),
	define("lead", "any | any bigint | any bigint any", shift("+"), "The value n rows after, or a default"),
	define("first_value first", "any", pick(plan.FirstValue), "The value in the frame's first row"),
	define("last_value last", "any", pick(plan.LastValue), "The value in the frame's last row"),
	define("nth_value", "any bigint", pick(plan.NthValue), "The value in the frame's nth row"),
	define("fill", "any", fill, "The value, or for a NULL one that is interpolated along the window's order"),
}

var byName = scalar.Index(definitions)

// Exists reports whether there is a window function of that name. Aggregates are not among them.
func Exists(name string) bool { return byName[name] != nil }

// Entries lists the window functions.
func Entries() []scalar.Entry {
	return build.Each(definitions, func(d *definition) scalar.Entry { return d.Entry })
}

// Function calls a window function that Exists.
func (o *Over) Function(name string, args []*expr.Expr) *expr.Expr {
	d := byName[name]
	_, args = o.Resolve(name, d.Signatures, args)
	if o.IgnoreNulls && !strings.HasPrefix(string(d.Signatures[0]), "any") {
		o.Fail(sqlerr.Type, "%s does not take IGNORE NULLS", name)
	}
	if o.Failed() {
		return build.Null(types.Null)
	}
	return d.lower(o, args)
}

func (o *Over) count(f *plan.Function, frame plan.Frame) *expr.Expr {
	return o.Add(Call{Spec: o.With(frame), Func: f}, types.BigInt)
}

func ranking(f *plan.Function) func(*Over, []*expr.Expr) *expr.Expr {
	return func(o *Over, _ []*expr.Expr) *expr.Expr { return o.count(f, Running) }
}

func percentRank(o *Over, _ []*expr.Expr) *expr.Expr {
	one := build.BigInt(1)
	others := o.Call("greatest", o.Call("-", o.count(plan.CountRows, Whole), one), one)
	return o.Call("/", o.Call("-", o.count(plan.Rank, Running), one), others)
}

func cumeDist(o *Over, _ []*expr.Expr) *expr.Expr {
	return o.Call("/", o.count(plan.CountRows, Running), o.count(plan.CountRows, Whole))
}

func ntile(o *Over, a []*expr.Expr) *expr.Expr {
	rows := o.count(plan.CountRows, Whole)
	return o.tile(a[0], o.Call("-", o.count(plan.RowNumber, Running), build.BigInt(1)), rows)
}

// tile says which of n runs holds the row that has some before it. The first rows % n runs are one row longer than the rest.
func (o *Over) tile(n, before, rows *expr.Expr) *expr.Expr {
	one := build.BigInt(1)
	if n.Op != expr.Constant || n.Value.Null || n.Value.Int.Int64() < 1 {
		n = build.Case(o.Compare(function.Less, n, one), o.Raise(types.BigInt, "the argument of ntile must be above zero"), n)
	}
	size, longRuns := o.Call("//", rows, n), o.Call("%", rows, n)
	longSize := o.Call("+", size, one)
	return o.Call("+", one, build.Case(o.Compare(function.Less, before, o.Call("*", longRuns, longSize)),
		o.Call("//", before, longSize), o.Call("//", o.Call("-", before, longRuns), size)))
}

func shift(direction string) func(*Over, []*expr.Expr) *expr.Expr {
	return func(o *Over, a []*expr.Expr) *expr.Expr {
		v, offset, otherwise := o.shiftArguments(a, direction)
		return o.Add(Call{Spec: o.With(Running), Func: plan.Lead, Args: []*expr.Expr{v, offset, otherwise}, IgnoreNulls: o.IgnoreNulls}, v.Type)
	}
}

// shiftArguments gives all three arguments of lead, for a call of lead or lag.
func (o *Over) shiftArguments(a []*expr.Expr, direction string) (v, offset, otherwise *expr.Expr) {
	t := a[0].Type
	args := []*expr.Expr{a[0], build.BigInt(1), build.Null(types.Null)}
	copy(args, a)
	if t.ID == types.NullID {
		t = args[2].Type
	}
	if t.IsNanos() && build.IsConstant(args[2]) { // which may lie beyond that type's years
		unified := o.Unify("a default", args[0], args[2])
		args[0], args[2], t = unified[0], unified[1], unified[0].Type
	}
	t = coerce.Settle(t)
	return o.Cast(args[0], t), o.Call(direction, args[1]), o.Cast(args[2], t)
}

func pick(f *plan.Function) func(*Over, []*expr.Expr) *expr.Expr {
	return func(o *Over, a []*expr.Expr) *expr.Expr {
		a = build.Each(a, coerce.Settled)
		return o.Add(Call{Spec: o.Spec, Func: f, Args: a, IgnoreNulls: o.IgnoreNulls}, a[0].Type)
	}
}
