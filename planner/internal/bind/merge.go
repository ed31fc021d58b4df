package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// merging is a MERGE, or an upsert, whose node is or will be the join of the source and the table.
type merging struct {
	*writing
	source   relation
	both     []column   // the scope of a matched row
	inSource *expr.Expr // NULL for a row that only the table has
	numbered bool       // inSource gives the source's order
}

// merging marks the source's rows. Those that may be inserted are numbered, since they must keep their order.
func (b *binder) merging(w *writing, source relation, inserts bool) *merging {
	m := &merging{writing: w, source: source, numbered: inserts && tree.Ordered(source.node) && !tree.IsKey(source.node, tree.Set{})}
	if m.numbered {
		m.source.node, m.inSource = window.Number(b.ids, source.node, nil, nil)
		return m
	}
	present := b.ids.New("in_source", types.Boolean)
	m.source.node, m.inSource = tree.Extend(source.node, []plan.Column{present}, []*expr.Expr{build.Bool(true)}), present.Ref()
	return m
}

func (e *env) merge(node *ast.Merge) statement.Statement {
	table := e.target(node.Table.Name)
	if table == nil {
		return nil
	}
	has := func(rows ast.MergeRows) bool {
		return slices.ContainsFunc(node.Clauses, func(clause ast.MergeClause) bool { return clause.Rows == rows && clause.Action != ast.MergeNothing })
	}
	join := &ast.Join{At: node.At, Kind: ast.Inner, Right: node.Table, On: node.On, Using: node.Using}
	switch {
	case has(ast.SourceOnly) && has(ast.TargetOnly):
		join.Kind = ast.Full
	case has(ast.SourceOnly):
		join.Kind = ast.Left
	case has(ast.TargetOnly):
		join.Kind = ast.Right
	}
	source := e.table(node.Source)
	m := e.merging(e.changing(node, table, node.Table.Alias.Name), source, has(ast.SourceOnly))
	m.source.columns, m.returning = slices.Clip(m.source.columns), node.Returning
	joined := e.joinTo(join, joinKinds[join.Kind], m.source, relation{m.node, m.old})
	m.node, m.both = joined.node, joined.columns
	bound := e.mergeClauses(m, node.Clauses)
	if bound != nil {
		bound.OnceEach = true
	}
	return bound
}

func (m *merging) scope(rows ast.MergeRows) []column {
	switch rows {
	case ast.SourceOnly:
		return m.source.columns
	case ast.TargetOnly:
		return m.old
	}
	return m.both
}

func (m *merging) includes(rows ast.MergeRows) *expr.Expr {
	switch rows {
	case ast.SourceOnly:
		return build.IsNull(m.rowID)
	case ast.TargetOnly:
		return build.IsNull(m.inSource)
	}
	return build.And(build.NotNull(m.rowID), build.NotNull(m.inSource))
}

func (e *env) mergeClauses(m *merging, clauses []ast.MergeClause) *statement.Change {
	if e.Failed() {
		return nil
	}
	acting := e.chooseClause(m, clauses)
	if m.numbered {
		m.node = e.sorted(relation{node: m.node}, []compose.Key{{Expr: m.inSource}, {Expr: m.rowID}}).node
	}
	shared := e.over(nil, "MERGE")
	var refusals, verbs []*expr.Expr
	for i, clause := range acting {
		own := shared.branch(func() *expr.Expr { return m.takes(i) })
		own.scope = m.scope(clause.Rows)
		m.effects, verbs = append(m.effects, own.mergeEffect(m, clause)), append(verbs, m.takes(i), build.Text(string(clause.Action)))
		if clause.Action == ast.MergeError {
			refusals = append(refusals, m.takes(i), own.mergeError(clause))
		}
	}
	if m.node = shared.stage.apply(m.node); len(acting) == 0 {
		m.effects = []effect{{action: change.Delete}} // of no row
	}
	if refusals != nil {
		m.refusal = firstOf(refusals, types.Varchar)
	}
	if _, isMerge := m.site.(*ast.Merge); isMerge {
		m.visible = []item{{name: "merge_action", aliased: true, value: firstOf(verbs, types.Varchar)}}
	}
	return e.write(m.writing)
}

// chooseClause gives each row the first clause that fits it, and drops the rows to which nothing happens. It returns the
// clauses that do something.
func (e *env) chooseClause(m *merging, clauses []ast.MergeClause) (acting []ast.MergeClause) {
	open := e.over(nil, "a condition of MERGE")
	var args []*expr.Expr
	for _, clause := range clauses {
		fits, index := m.includes(clause.Rows), build.Null(types.Integer)
		if ofKind := fits; clause.Condition != nil {
			own := open.branch(func() *expr.Expr { return ofKind })
			own.scope = m.scope(clause.Rows)
			fits = build.Case(ofKind, own.condition(clause.Condition), build.Bool(false))
		}
		if clause.Action != ast.MergeNothing {
			index, acting = build.Integer(len(acting)), append(acting, clause)
		}
		args, open = append(args, fits, index), open.otherwise(fits)
	}
	chosen := e.ids.New("clause", types.Integer)
	open.stage.define(chosen, firstOf(args, types.Integer))
	open.stage.filter(build.NotNull(chosen.Ref()))
	m.node, m.chosen = open.stage.apply(m.node), chosen.Ref()
	return acting
}

func (e *env) mergeEffect(m *merging, clause ast.MergeClause) effect {
	table := &m.table.Definition
	if clause.Action != ast.MergeError && (clause.Action == ast.MergeInsert) != (clause.Rows == ast.SourceOnly) {
		e.at(clause).Fail(sqlerr.Type, "WHEN %s cannot %s", clause.Rows, clause.Action)
	}
	switch {
	case clause.Action == ast.MergeDelete || clause.Action == ast.MergeError: // the error comes before the row is written
		return effect{action: change.Delete}
	case clause.Set != nil:
		return e.assignments(clause, table, clause.Set)
	case clause.DefaultValues:
		return e.inserted(clause, table, nil, nil)
	case clause.Values != nil:
		ordinals := e.settable(table, clause.Columns)
		return e.inserted(clause, table, ordinals, e.assignedEach(clause, table, ordinals, clause.Values))
	case clause.Rows == ast.TargetOnly:
		e.at(clause).Fail(sqlerr.Type, "WHEN %s has no row of the source to take values from", clause.Rows)
	}
	source := relation{columns: slices.DeleteFunc(slices.Clone(m.source.columns), func(c column) bool { return c.merged })}
	ordinals := table.Given()
	if clause.ByName {
		ordinals = e.settable(table, identsAt(clause.At, source.names()))
	}
	if clause.Action == ast.MergeInsert {
		return e.inserted(clause, table, ordinals, source.values())
	}
	return e.givenValues(clause, change.Update, table, ordinals, source.values())
}

func (e *env) mergeError(clause ast.MergeClause) *expr.Expr {
	message := "a row reached MERGE's clause WHEN " + string(clause.Rows) + " THEN ERROR"
	if clause.Message == nil {
		return build.Text(message)
	}
	detail := e.expression(clause.Message)
	return e.at(clause.Message).Call("concat", build.Text(message+": "), detail)
}
