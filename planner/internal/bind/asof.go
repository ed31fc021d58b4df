package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// asOf is the condition of an ASOF JOIN: equal keys, and one inequality.
type asOf struct {
	keys, moments [2][]*expr.Expr    // of the left side and of the right; the one moment is the inequality's operand
	required      [2][]*expr.Expr    // what a row of each side needs in order to match at all
	compare       *function.Function // of the left moment with the right
}

func asOfCondition(left, right plan.Node, on *expr.Expr) (asOf, bool) {
	only := func(side, other plan.Node, v *expr.Expr) bool {
		return tree.Outputs(side).Touches(v) && !tree.Outputs(other).Touches(v)
	}
	var c asOf
	for _, term := range expr.Conjuncts(on) {
		if !tree.Outputs(left).Touches(term) {
			c.required[1] = append(c.required[1], term)
			continue
		}
		if !tree.Outputs(right).Touches(term) {
			c.required[0] = append(c.required[0], term)
			continue
		}
		if !term.Func.IsComparison() && !term.Is(function.Same) || term.Is(function.NotEqual) {
			return c, false
		}
		compare, x, y := term.Func, term.Args[0], term.Args[1]
		if only(right, left, x) {
			compare, x, y = cmp.Or(compare.Mirrored, compare), y, x
		}
		if !only(left, right, x) || !only(right, left, y) {
			return c, false
		}
		sides := &c.keys
		if compare != function.Equal && compare != function.Same {
			sides, c.compare = &c.moments, compare
		}
		if sides[0], sides[1] = append(sides[0], x), append(sides[1], y); compare != function.Same {
			c.required[1] = append(c.required[1], build.NotNull(y))
		}
	}
	return c, len(c.moments[0]) == 1
}

func (e *env) joinAsOf(node *ast.Join, left, right relation) relation {
	columns := slices.Concat(left.columns, right.columns)
	var on *expr.Expr
	if node.On != nil {
		clause := e.over(columns, "the condition of an ASOF JOIN")
		clause.stage, clause.hoists = nil, false
		on = clause.condition(node.On)
	} else if shared := e.joinUsing(node, joinKinds[node.Kind], left, right); !e.Failed() {
		// The last column of USING is the one that need not be equal.
		terms := expr.Conjuncts(shared.node.(*plan.Join).Residual)
		terms[len(terms)-1] = build.Test(function.GreaterEqual, terms[len(terms)-1].Args...)
		columns, on = shared.columns, build.And(terms...)
	}
	if e.Failed() {
		return standIn()
	}
	joined, values := e.asOfJoin(node, left, right, on)
	before := slices.Concat(left.values(), right.values())
	if node.Kind == ast.Semi || node.Kind == ast.Anti {
		columns = left.columns
	}
	rows, after := relation{columns: columns}, build.Replacer{From: before, To: values}
	return rows.with(joined, build.Each(rows.values(), after.Replace))
}

// asOfJoin sorts the rows of both sides together, so that each left row's match is the last right
// row before it. It gives the values of the left side's columns and then of the right's.
func (e *env) asOfJoin(node *ast.Join, left, right relation, on *expr.Expr) (plan.Node, []*expr.Expr) {
	c, ok := asOfCondition(left.node, right.node, on)
	if e.at(node); !ok || tree.Free(right.node).Meets(tree.Outputs(left.node)) {
		e.Fail(sqlerr.Type, "an ASOF JOIN takes tests of one side, and equalities and exactly one inequality between two independent sides")
		return left.node, slices.Concat(left.values(), right.values())
	}
	keepsRight := tree.PadsLeft(joinKinds[node.Kind])
	if !keepsRight {
		right.node, c.required[1] = tree.Where(right.node, c.required[1]...), nil
	}
	if len(c.required[0])+len(c.required[1]) > 0 { // Rows that cannot match get a key that the other side lacks.
		for i, terms := range c.required {
			c.keys[i] = append(c.keys[i], build.Case(cmp.Or(build.And(terms...), build.Bool(true)), build.Integer(0), build.Integer(i+1)))
		}
	}
	sides := [2]relation{left, right}
	arms := make([]relation, len(sides))
	for i, side := range sides {
		parts := [2][]*expr.Expr{left.values(), right.values()}
		parts[1-i] = build.Each(parts[1-i], func(v *expr.Expr) *expr.Expr { return build.Null(v.Type) })
		values := slices.Concat([]*expr.Expr{build.Bool(i == 1)}, c.moments[i], c.keys[i], parts[0], parts[1])
		arms[i] = relation{side.node, build.Each(values, func(v *expr.Expr) column { return column{value: v} })}
	}
	both := e.concatenate(arms)
	all := both.values()
	isRight, moment, keys, values := all[0], all[1], all[2:2+len(c.keys[0])], all[2+len(c.keys[0]):]

	var calls window.Set
	over := &window.Over{Builder: e.Builder, Add: func(call window.Call, result types.Type) *expr.Expr { return calls.Add(e.ids, call, result) }}
	over.Spec = window.Spec{Partition: keys, Frame: window.Running, Order: []compose.Key{
		{Expr: moment, Descending: c.compare == function.Less || c.compare == function.LessEqual, NullsFirst: true},
		{Expr: isRight, Descending: c.compare == function.LessEqual || c.compare == function.GreaterEqual},
	}}
	number := over.Function("row_number", nil)
	// A second sort might put tied rows in another order, so the windows that follow are ordered by this number.
	over.Order = []compose.Key{{Expr: number}}
	reach := e.Call("-", number, over.Add(window.Call{Spec: over.Spec, Func: plan.Max, Args: []*expr.Expr{build.When(isRight, number)}}, types.BigInt))
	matches := build.Each(values[len(left.columns):], func(v *expr.Expr) *expr.Expr { return over.Function("lag", []*expr.Expr{v, reach}) })
	keep := build.Not(isRight)
	switch node.Kind {
	case ast.Inner, ast.Right, ast.Semi:
		keep = build.And(keep, build.NotNull(reach))
	case ast.Anti:
		keep = build.And(keep, build.IsNull(reach))
	}
	if keepsRight { // A right row has no match unless a left row comes next.
		keep = build.Or(keep, build.And(isRight, over.Function("lead", []*expr.Expr{isRight, build.BigInt(1), build.Bool(true)})))
	}
	return &plan.Filter{Input: calls.Apply(e.Builder, e.ids, both.node), Predicate: keep}, slices.Concat(values[:len(left.columns)], matches)
}
