package optimize

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// implyFilters gives each side of a join what an OR over both implies for it alone:
// (a = 1 AND b = 2) OR (a = 3 AND b = 4) implies a IN (1, 3).
func implyFilters(o *optimizer) {
	o.query.Walk(func(node plan.Node) {
		join, ok := node.(*plan.Join)
		if !ok {
			return
		}
		for _, term := range expr.Conjuncts(join.Residual) {
			if term.Op != expr.Or {
				continue
			}
			if conditionFiltersLeft(join.Kind) {
				join.Left = o.filtered(join.Left, expr.Conjuncts(o.implied(term, tree.Outputs(join.Left))))
			}
			if conditionFiltersRight(join.Kind) {
				join.Right = o.filtered(join.Right, expr.Conjuncts(o.implied(term, tree.Outputs(join.Right))))
			}
		}
	})
}

// implied is a test of only those columns that is TRUE wherever e is.
func (o *optimizer) implied(e *expr.Expr, columns tree.Set) *expr.Expr {
	if e.Op == expr.And || e.Op == expr.Or {
		terms := make([]*expr.Expr, len(e.Args))
		for i, term := range e.Args {
			terms[i] = o.implied(term, columns)
		}
		return connect(e.Op, terms)
	}
	if columns.Covers(e) && o.movable(e) {
		return e
	}
	return tree.Bool(true)
}
