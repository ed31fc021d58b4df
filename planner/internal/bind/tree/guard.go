package tree

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/bind/build"
	shared "github.com/gsql/gsql/planner/internal/tree"
)

// Guard keeps a subquery from failing on the outer rows that do not need its value. It is joined to
// all of them, so each operation that can fail on an outer value is made only where needed is TRUE.
// The plan is changed in place; the join's condition, which may be nil, is returned.
func Guard(root plan.Node, on, needed *expr.Expr) *expr.Expr {
	defined := map[expr.ColumnID]bool{}
	eachDefinition(root, func(column plan.Column) { defined[column.ID] = true })
	isOuter := func(e *expr.Expr) bool { return e.Op == expr.Column && !defined[e.Column] }
	var guarded func(e *expr.Expr) *expr.Expr
	guarded = func(e *expr.Expr) *expr.Expr {
		switch {
		case !e.CanFail() || !e.Any(isOuter):
			return e
		case e.Checked():
			return build.When(needed, e)
		}
		clone := *e
		clone.Args = build.Each(e.Args, guarded)
		return &clone
	}
	plan.Walk(root, func(node plan.Node) {
		shared.Exprs(node, func(e **expr.Expr) { *e = guarded(*e) })
	})
	return guarded(on)
}
