package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
)

// effect is one thing that a statement may do to a row.
type effect struct {
	action change.Action
	values []*expr.Expr // by ordinal; an update keeps the columns that have none, and a delete has no list
}

// writing is a statement that changes a table, with its rows found and its effects bound.
type writing struct {
	site  ast.Node
	table *schema.Relation
	alias string

	node  plan.Node
	old   []column // the row as it was; nil if the statement only inserts
	rowID *expr.Expr

	effects []effect
	chosen  *expr.Expr // the index of each row's effect, if there are several

	refusal *expr.Expr // if set, why a row fails the statement, or NULL

	returning []ast.SelectItem
	visible   []item // what RETURNING can name beside the columns
}

// target finds the table that a statement changes, or records an error and returns nil.
func (e *env) target(name ast.Name) *schema.Relation {
	found := e.lookup(name)
	if found != nil && found.IsView() {
		e.at(name).Fail(sqlerr.Type, "%q is a view, and only a table can be changed", found.Name)
	}
	if e.Failed() {
		return nil
	}
	return found
}

// changing starts a statement that reads the rows that it changes.
func (b *binder) changing(site ast.Node, table *schema.Relation, alias ast.Ident) *writing {
	w := &writing{site: site, table: table, alias: cmp.Or(alias.Name, table.Name)}
	rows := b.scanWithRowID(table.Table)
	for i := range rows.columns {
		rows.columns[i].table = w.alias
		if alias.Name == "" {
			rows.columns[i].origin = table
		}
	}
	w.node, w.old, w.rowID = rows.node, rows.columns, rows.columns[0].rowID
	return w
}

// write lowers a statement to a query that yields its changes.
func (e *env) write(w *writing) *statement.Change {
	if e.Failed() {
		return nil
	}
	bound := &statement.Change{Table: w.table.FullName(), Action: w.action()}
	updated := e.updatedColumns(w)
	given, row := e.newRow(w, updated)

	var columns []column
	switch bound.Action {
	case change.Mixed:
		action := w.pick(types.TinyInt, func(each effect) *expr.Expr { return build.Int(types.TinyInt, int64(each.action)) })
		columns = append(columns, column{name: "action", value: action})
		fallthrough
	case change.Update, change.Delete:
		columns = append(columns, column{name: "rowid", value: w.rowID})
	}
	for ordinal, c := range row {
		switch {
		case updated[ordinal]:
			bound.Updated = append(bound.Updated, ordinal)
		case bound.Action == change.Update || bound.Action == change.Delete:
			continue
		case w.table.Columns[ordinal].Generated == "":
			c = given[ordinal] // only inserts need it, so the old value is not read
		}
		columns = append(columns, c)
	}
	if refusal := e.refusal(w, row, updated); refusal != nil {
		bound.Refuses, columns = true, append(columns, column{name: "refusal", value: refusal})
	}
	if w.returning != nil {
		returned := e.returning(w, row)
		bound.Returned, columns = len(returned), append(columns, returned...)
	}
	bound.Query = e.finish(relation{w.node, columns})
	return bound
}

func (w *writing) does(action change.Action) bool {
	return slices.ContainsFunc(w.effects, func(each effect) bool { return each.action == action })
}

func (w *writing) action() change.Action {
	first := w.effects[0].action
	if slices.ContainsFunc(w.effects, func(each effect) bool { return each.action != first }) {
		return change.Mixed
	}
	return first
}

// pick is what of gives for each row's effect, or NULL where that is nil.
func (w *writing) pick(t types.Type, of func(effect) *expr.Expr) *expr.Expr {
	if len(w.effects) == 1 {
		return cmp.Or(of(w.effects[0]), build.Null(t))
	}
	var args []*expr.Expr
	for i, each := range w.effects {
		if v := of(each); v != nil {
			args = append(args, w.takes(i), v)
		}
	}
	return firstOf(args, t)
}

// firstOf is a CASE with no ELSE, of conditions and results in turn. There may be none.
func firstOf(branches []*expr.Expr, t types.Type) *expr.Expr {
	if branches == nil {
		return build.Null(t)
	}
	return build.Case(append(branches, build.Null(t))...)
}

// takes tests that a row gets one effect.
func (w *writing) takes(effect int) *expr.Expr {
	return build.Test(function.Equal, w.chosen, build.Integer(effect))
}

// where is then for the rows whose effect passes a test, and otherwise for the rest.
func (w *writing) where(test func(effect) bool, then, otherwise *expr.Expr) *expr.Expr {
	var passing []int
	for i, each := range w.effects {
		if test(each) {
			passing = append(passing, i)
		}
	}
	switch len(passing) {
	case 0:
		return otherwise
	case len(w.effects):
		return then
	}
	return build.Case(build.Or(build.Each(passing, w.takes)...), then, otherwise)
}

func (each effect) value(ordinal int) *expr.Expr {
	if each.values == nil {
		return nil
	}
	return each.values[ordinal]
}

// updatedColumns marks those that an update sets, and the generated columns that follow from them.
func (b *binder) updatedColumns(w *writing) []bool {
	updated := make([]bool, len(w.table.Columns))
	for _, each := range w.effects {
		for ordinal, v := range each.values {
			updated[ordinal] = updated[ordinal] || v != nil && each.action == change.Update
		}
	}
	for _, ordinal := range b.generationOrder(w.site, &w.table.Definition) {
		updated[ordinal] = b.readsAny(w.site, &w.table.Definition, w.table.Columns[ordinal].Generated, updated)
	}
	return updated
}

// newRow computes the values that the statement gives, each once, and from them the whole row as it will be.
func (b *binder) newRow(w *writing, updated []bool) (given, row []column) {
	below := compose.Extend(b.ids, w.node)
	given = make([]column, len(w.table.Columns))
	for ordinal, declared := range w.table.Columns {
		v := w.pick(declared.Type, func(each effect) *expr.Expr { return each.value(ordinal) })
		if v.Volatile() {
			own := b.ids.New(declared.Name, v.Type)
			below.Columns, below.Exprs, v = append(below.Columns, own), append(below.Exprs, v), own.Ref()
		}
		given[ordinal] = column{table: w.alias, name: declared.Name, value: v}
	}
	w.node, row = below.Node(), slices.Clone(given)
	for ordinal := range w.old {
		row[ordinal].value = w.where(func(each effect) bool { return each.value(ordinal) != nil }, given[ordinal].value, w.old[ordinal].read())
	}
	b.generate(w.site, &w.table.Definition, row, func(ordinal int) bool { return updated[ordinal] || w.does(change.Insert) })
	return given, row
}

// refusal says why a row cannot be written, or is nil if all can. An update tests only the checks that it may affect.
func (b *binder) refusal(w *writing, row []column, updated []bool) *expr.Expr {
	checks := slices.DeleteFunc(slices.Clone(w.table.Checks), func(check string) bool {
		return !w.does(change.Insert) && !b.readsAny(w.site, &w.table.Definition, check, updated)
	})
	broken := b.brokenCheck(w.site, &w.table.Definition, checks, row)
	if broken == nil {
		return w.refusal
	}
	broken = w.where(func(each effect) bool { return each.action != change.Delete }, broken, build.Null(types.Varchar))
	if w.refusal == nil {
		return broken
	}
	return build.Coalesce(w.refusal, broken)
}

func (e *env) returning(w *writing, row []column) []column {
	if !w.does(change.Insert) {
		row[0].rowID = w.rowID
	}
	clause := e.over(row, "RETURNING")
	items := slices.Concat(w.visible, clause.items(w.returning))
	if e.Failed() {
		return nil
	}
	output, _ := clause.selectList(items)
	w.node = clause.stage.apply(w.node)
	return output.columns[len(w.visible):]
}

// assigned binds a value that is stored in a column of a table, or DEFAULT.
func (e *env) assigned(node ast.Expr, table *schema.Definition, ordinal int) *expr.Expr {
	if _, ok := node.(*ast.Default); ok {
		return e.defaultOf(node, table, ordinal)
	}
	bound := e.expression(node)
	return e.at(node).Cast(bound, table.Columns[ordinal].Type)
}

// settable finds the named columns, or with no names all that are not generated.
func (b *binder) settable(table *schema.Definition, names []ast.Ident) []int {
	if len(names) == 0 {
		return table.Given()
	}
	ordinals := b.ordinals(table, names)
	for i, ordinal := range ordinals {
		if table.Columns[ordinal].Generated != "" {
			b.at(names[i]).Fail(sqlerr.Type, "column %q is generated, so it cannot be given a value", names[i].Name)
		}
	}
	return ordinals
}

// inserted is the effect of giving values to some columns, and their defaults to the rest.
func (b *binder) inserted(site ast.Node, table *schema.Definition, ordinals []int, values []*expr.Expr) effect {
	made := b.givenValues(site, change.Insert, table, ordinals, values)
	for ordinal, v := range made.values {
		if v == nil {
			made.values[ordinal] = b.defaultOf(site, table, ordinal)
		}
	}
	return made
}

func (b *binder) givenValues(site ast.Node, action change.Action, table *schema.Definition, ordinals []int, values []*expr.Expr) effect {
	made := effect{action: action, values: make([]*expr.Expr, len(table.Columns))}
	if len(values) != len(ordinals) {
		b.at(site).Fail(sqlerr.Type, "%d values are given for %d columns of table %q", len(values), len(ordinals), table.Name)
		return made
	}
	for i, ordinal := range ordinals {
		made.values[ordinal] = b.at(site).Cast(values[i], table.Columns[ordinal].Type)
	}
	return made
}
