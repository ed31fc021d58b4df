package bind

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/tree"
)

// compute runs a query now, since the rest of the statement's plan depends on it, and gives at most that many rows.
// The relation can still be used. What names the rows in an error.
func (b *binder) compute(site ast.Node, what string, rows relation, most int64) [][]value.Value {
	if b.Failed() {
		return nil
	}
	root := b.project(rows)
	if !tree.SelfContained(root) {
		b.at(site).Fail(sqlerr.Unsupported, "%s cannot depend on an outer query", what)
		return nil
	}
	query := compose.Finish(b.ids, compose.Detach(&plan.Limit{Input: root, Count: most}), rows.names(), b.context.SettleOrder)
	computed, err := b.context.Compute(query)
	if err != nil {
		b.at(site).Adopt(err)
	}
	return computed
}

// constant binds and computes an expression that can read no column, though it may hold subqueries. What names it in
// errors.
func (e *env) constant(node ast.Expr, what string, as ...types.Type) value.Value {
	clause := &env{binder: e.binder, ctes: e.ctes, clause: what, stage: &stage{}}
	bound := clause.expression(node)
	for _, t := range as {
		bound = e.at(node).Cast(bound, t)
	}
	return clause.valueOf(node, bound)
}

// valueOf computes an expression that this clause has bound, and that reads nothing but its subqueries.
func (e *env) valueOf(site ast.Node, bound *expr.Expr) value.Value {
	if len(e.stage.steps) == 0 && !bound.Volatile() {
		return e.at(site).Constant(bound, e.clause)
	}
	if rows := e.compute(site, e.clause, relation{e.stage.apply(compose.OneRow()), []column{{value: bound}}}, 1); len(rows) > 0 {
		return rows[0][0]
	}
	return value.Null(bound.Type)
}
