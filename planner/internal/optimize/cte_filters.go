package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// filterCTEs keeps out of a shared CTE the rows that every one of its readers drops.
func filterCTEs(o *optimizer) {
	for _, cte := range slices.Backward(o.query.CTEs) {
		readers, wanted := 0, []*expr.Expr(nil)
		tree.Walk(o.query, func(node plan.Node) {
			switch n := node.(type) {
			case *plan.CTEScan:
				if n.CTE == cte {
					readers++
				}
			case *plan.Filter:
				if scan, ok := n.Input.(*plan.CTEScan); ok && scan.CTE == cte {
					test := o.implied(n.Predicate, tree.SetOf(scan.Columns))
					wanted = append(wanted, tree.Substitute(test, scan.Columns, build.Refs(pick(cte.Root.Output(), scan.Ordinals))))
				}
			}
		})
		if len(wanted) == readers && tree.Cost(build.Or(wanted...)) <= costliestTerm {
			cte.Root = pusher{o, false}.anchored(cte.Root, expr.Conjuncts(connect(expr.Or, wanted)))
		}
	}
}
