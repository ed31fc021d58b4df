package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// mergeProjects folds a Project into the one above, unless that would compute something twice, or
// only for some of the rows something that can fail.
func mergeProjects(o *optimizer) {
	o.rewrite(func(node plan.Node) plan.Node {
		upper, ok := node.(*plan.Project)
		if !ok {
			return node
		}
		if lower, ok := upper.Input.(*plan.Project); ok && mergeable(upper, lower) {
			for i, e := range upper.Exprs {
				upper.Exprs[i] = tree.Substitute(e, lower.Columns, lower.Exprs)
			}
			upper.Input = lower.Input
		}
		return upper
	})
}

func mergeable(upper, lower *plan.Project) bool {
	var read tree.Set
	var allowed func(e *expr.Expr, conditional bool) bool
	allowed = func(e *expr.Expr, conditional bool) bool {
		if e.Op == expr.Column {
			source := lower.Exprs[plan.Position(lower.Columns, e.Column)]
			if source.Op == expr.Column || isConstant(source) {
				return true
			}
			again := read.Has(e.Column)
			read.Add(e.Column)
			return !again && (!conditional || !source.CanFail())
		}
		conditional = conditional || e.Op == expr.Case || e.Op == expr.Coalesce || e.Op == expr.And || e.Op == expr.Or
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !allowed(arg, conditional) })
	}
	return !slices.ContainsFunc(upper.Exprs, func(e *expr.Expr) bool { return !allowed(e, false) })
}
