package compose

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Guard keeps a subquery from failing on the outer rows that do not need its value. It is joined to
// all of them, so each operation that can fail on an outer value is made only where needed is TRUE.
// The plan is changed in place; the join's condition, which may be nil, is returned.
func Guard(root plan.Node, on, needed *expr.Expr) *expr.Expr {
	defined := tree.Defined(root)
	var guarded func(e *expr.Expr) *expr.Expr
	guarded = func(e *expr.Expr) *expr.Expr {
		switch {
		case !e.CanFail() || defined.Covers(e):
			return e
		case e.Checked():
			return build.When(needed, e)
		}
		return e.WithEach(func(_ int, arg *expr.Expr) *expr.Expr { return guarded(arg) })
	}
	tree.Each(root, func(node plan.Node) {
		tree.Exprs(node, func(e **expr.Expr) { *e = guarded(*e) })
	})
	return guarded(on)
}
