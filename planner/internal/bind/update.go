package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

func (e *env) delete(node *ast.Delete) statement.Statement {
	table := e.target(node.Table.Name)
	if table == nil {
		return nil
	}
	w := e.changing(node, table, node.Table.Alias.Name)
	w.effects, w.returning = []effect{{action: change.Delete}}, node.Returning
	if node.Using != nil {
		w.node = e.joinOn(plan.SemiJoin, relation{w.node, slices.Clip(w.old)}, e.table(node.Using), node.Where).node
	} else {
		e.keepRows(w, node.Where)
	}
	bound := e.write(w)
	if bound != nil {
		bound.Empties = node.Using == nil && node.Where == nil && node.Returning == nil
	}
	return bound
}

func (e *env) keepRows(w *writing, where ast.Expr) {
	if where != nil {
		clause := e.over(w.old, "WHERE")
		clause.filter(where)
		w.node = clause.stage.apply(w.node)
	}
}

func (e *env) update(node *ast.Update) statement.Statement {
	table := e.target(node.Table.Name)
	if table == nil {
		return nil
	}
	w := e.changing(node, table, node.Table.Alias.Name)
	scope := w.old
	if node.From != nil {
		rows, from := relation{w.node, slices.Clip(w.old)}, e.table(node.From)
		e.checkTableNames(node.From, rows, from)
		joined := e.joinOn(plan.InnerJoin, rows, from, node.Where)
		// A row with several matches takes one of them, the same on each device.
		w.node, scope = window.First(e.ids, joined.node, []*expr.Expr{w.rowID}, nil), joined.columns
	} else {
		e.keepRows(w, node.Where)
	}
	clause := e.over(scope, "UPDATE")
	w.effects, w.returning = []effect{clause.assignments(node, &table.Definition, node.Set)}, node.Returning
	w.node = clause.stage.apply(w.node)
	return e.write(w)
}

func (e *env) assignments(site ast.Node, table *schema.Definition, set []ast.NamedExpr) effect {
	ordinals := e.settable(table, build.Each(set, func(each ast.NamedExpr) ast.Ident { return each.Name }))
	values := e.assignedEach(site, table, ordinals, build.Each(set, func(each ast.NamedExpr) ast.Expr { return each.Value }))
	return e.givenValues(site, change.Update, table, ordinals, values)
}

func (e *env) assignedEach(site ast.Node, table *schema.Definition, ordinals []int, nodes []ast.Expr) []*expr.Expr {
	if len(nodes) != len(ordinals) {
		e.at(site).Fail(sqlerr.Type, "%d values are given for %d columns of table %q", len(nodes), len(ordinals), table.Name)
		return nil
	}
	values := make([]*expr.Expr, len(nodes))
	for i, node := range nodes {
		values[i] = e.assigned(node, table, ordinals[i])
	}
	return values
}

// scanWithRowID reads a table whose rows can also be told by their rowid.
func (b *binder) scanWithRowID(table plan.Source) relation {
	rows := b.scan(table.(plan.Table).WithRowID())
	last := len(rows.columns) - 1
	rows.columns[0].rowID = rows.columns[last].read()
	rows.columns = rows.columns[:last:last]
	return rows
}

// namesRowID reports whether some column's name is rowid. Tables give that column only to such a statement.
func namesRowID(parsed ast.Node) (found bool) {
	ast.Inspect(parsed, func(node ast.Node) bool {
		name, ok := node.(*ast.Column)
		found = found || ok && sameName(name.Parts[len(name.Parts)-1], "rowid")
		return !found
	})
	return found
}

// rowID finds the rowid of a table in scope, or of the only one if none is named.
func (e *env) rowID(site ast.Node, table string) (found *expr.Expr) {
	for i := range e.scope {
		c := &e.scope[i]
		if c.rowID == nil || table != "" && !sameName(c.table, table) {
			continue
		}
		if found != nil {
			return e.at(site).Fail(sqlerr.Name, `column "rowid" is ambiguous`)
		}
		found = c.rowID
	}
	return found
}
