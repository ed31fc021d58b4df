package assemble

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/external"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/join"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func (a *Assembler) join(n *plan.Join, d demand) (*flow.Flow, []*join.SemiJoinFilter, error) {
	if n.Dependent {
		return nil, nil, sqlerr.New(sqlerr.Internal, "internal error: a correlated join reached the executor")
	}
	var leftKeys, rightKeys []*expr.Expr
	for _, key := range n.Keys {
		leftKeys, rightKeys = append(leftKeys, key.Left), append(rightKeys, key.Right)
	}
	j := join.New(a.Env, n)
	toLeft, toRight, staying := splitFilters(n, d.joinFilters, anyFails(slices.Concat(leftKeys, rightKeys)) || n.Residual.CanFail())
	left, err := a.flow(n.Left, demand{columns: d.and(append(leftKeys, n.Residual)...), joinFilters: slices.Concat(j.SemiJoinFilters(), toLeft)})
	if err != nil {
		return nil, nil, err
	}
	right, err := a.flow(n.Right, demand{columns: d.and(append(rightKeys, n.Residual)...), joinFilters: toRight})
	if err != nil {
		return nil, nil, err
	}
	// The right side is kept whole, so it holds no more than it must: its columns, then computed keys.
	columns := demand{columns: d.and(n.Residual)}.among(n.Right.Output())
	var exprs []*expr.Expr
	for _, each := range columns {
		exprs = append(exprs, each.Ref())
	}
	positions := make([]int, len(rightKeys))
	for i, key := range unnamed(rightKeys) {
		positions[i] = slices.IndexFunc(exprs, func(e *expr.Expr) bool { return e.Op == expr.Column && expr.Equal(e, rightKeys[i]) })
		if positions[i] < 0 {
			positions[i], exprs, columns = len(exprs), append(exprs, rightKeys[i]), append(columns, key)
		}
	}
	return external.Join(a.Env, n, j, left, operator.Project(a.Env, right, n, exprs, columns), positions, d.among, a.orderedJoins[n]), staying, nil
}

// splitFilters sends each semi-join filter to the side of a join that has its column, where dropping that side's
// rows removes only output rows that hold them.
func splitFilters(n *plan.Join, filters []*join.SemiJoinFilter, fails bool) (left, right, staying []*join.SemiJoinFilter) {
	leftAllowed := slices.Contains(drivenByLeft, n.Kind)
	rightAllowed := slices.Contains([]plan.JoinKind{plan.InnerJoin, plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin}, n.Kind)
	for _, filter := range filters {
		switch {
		case !fails && leftAllowed && plan.Position(n.Left.Output(), filter.Column) >= 0:
			left = append(left, filter)
		case !fails && rightAllowed && plan.Position(n.Right.Output(), filter.Column) >= 0:
			right = append(right, filter)
		default:
			staying = append(staying, filter)
		}
	}
	return left, right, staying
}

// passThrough splits semi-join filters into those that can go below a node that computes columns from
// expressions, and those that stay above it.
func passThrough(filters []*join.SemiJoinFilter, columns []plan.Column, exprs []*expr.Expr, allowed bool) (below, staying []*join.SemiJoinFilter) {
	for _, filter := range filters {
		if position := plan.Position(columns, filter.Column); allowed && position >= 0 && exprs[position].Op == expr.Column {
			below = append(below, filter.On(exprs[position].Column))
		} else {
			staying = append(staying, filter)
		}
	}
	return below, staying
}

func anyFails(exprs []*expr.Expr) bool { return slices.ContainsFunc(exprs, (*expr.Expr).CanFail) }

func withFilters(input *flow.Flow, node plan.Node, filters []*join.SemiJoinFilter) *flow.Flow {
	for _, filter := range filters {
		input = filter.Apply(input, node)
	}
	return input
}
