package optimize

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// extractKeys makes keys of the equalities between a join's sides. A key is evaluated for every row
// of its side, so one that can fail is taken only where it alone would be tried on every pair.
func extractKeys(o *optimizer) {
	o.rewrite(func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Join:
			left, right := tree.Outputs(n.Left), tree.Outputs(n.Right)
			terms := expr.Conjuncts(n.Residual)
			var rest []*expr.Expr
			for _, term := range terms {
				if key, ok := tree.AsKey(term, left, right); ok && !term.Volatile() && (len(terms) == 1 || o.safe(term)) {
					n.Keys = append(n.Keys, key)
				} else if !isBool(term, true) {
					rest = append(rest, term)
				}
			}
			n.Residual = expr.All(rest...)
		case *plan.Filter:
			if join, ok := n.Input.(*plan.Join); ok && join.Kind == plan.InnerJoin && len(join.Keys) == 0 && join.Residual == nil {
				if key, ok := tree.AsKey(n.Predicate, tree.Outputs(join.Left), tree.Outputs(join.Right)); ok && !n.Predicate.Volatile() {
					join.Keys = []plan.JoinKey{key}
					return join
				}
			}
		}
		return node
	})
}
