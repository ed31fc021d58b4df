package bind

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// unaltered starts a change to a definition.
func unaltered(relation *schema.Relation) *statement.Alter {
	altered := &statement.Alter{Definition: relation.Clone(), From: make([]int, len(relation.Columns))}
	for ordinal := range altered.From {
		altered.From[ordinal] = ordinal
	}
	return altered
}

func (e *env) alter(node *ast.Alter) statement.Statement {
	if node.IfExists && e.context.Catalog.Lookup(node.Name.Path()...) == nil {
		return &statement.Nothing{}
	}
	if node.Action == ast.Rename {
		return e.rename(node)
	}
	table := e.target(node.Name)
	if table == nil {
		return nil
	}
	bound := e.alterTable(node, table)
	if altered, alters := bound.(*statement.Alter); alters {
		e.listNeeds(node, &altered.Definition)
	}
	return bound
}

func (e *env) alterTable(node *ast.Alter, table *schema.Relation) statement.Statement {
	altered := unaltered(table)
	if node.Action == ast.AddElement && node.Field == nil {
		return e.addElement(node, table, altered)
	}
	if node.Optional && node.Action == ast.DropColumn && indexOfName(columnNames(&table.Definition), node.Column.Name) < 0 {
		return &statement.Nothing{}
	}
	ordinals := e.ordinals(&table.Definition, []ast.Ident{node.Column})
	if e.Failed() {
		return nil
	}
	definition, ordinal := &altered.Definition, ordinals[0]
	if node.Field != nil {
		e.alterField(node, table, altered, ordinal)
		return altered
	}
	switch declared := &definition.Columns[ordinal]; node.Action {
	case ast.RenameColumn:
		e.renameColumn(node.NewName, definition, ordinal)
	case ast.DropColumn:
		e.dropColumn(node, altered, ordinal)
	case ast.SetType:
		e.setType(node, table, altered, ordinal)
	case ast.SetDefault:
		e.settable(definition, []ast.Ident{node.Column})
		e.setDefault(definition, ordinal, node.Value)
	case ast.SetNotNull:
		declared.NotNull = true
	case ast.DropNotNull:
		if inPrimaryKey(definition, ordinal) {
			e.at(node.Column).Fail(sqlerr.Type, "column %q is in the PRIMARY KEY, so it cannot hold NULL", declared.Name)
		}
		declared.NotNull = false
	}
	return altered
}

func inPrimaryKey(table *schema.Definition, ordinal int) bool {
	return slices.ContainsFunc(table.Keys, func(key schema.Key) bool { return key.Primary && slices.Contains(key.Ordinals, ordinal) })
}

func (e *env) rename(node *ast.Alter) statement.Statement {
	found := e.lookup(node.Name)
	if found == nil {
		return nil
	}
	if node.Kind == ast.ViewObject && !found.IsView() {
		e.at(node.Name).Fail(sqlerr.Type, "%q is a table, not a view", found.Name)
	}
	return &statement.Rename{Name: found.FullName(), To: node.NewName.Name, Pos: node.NewName.Pos}
}

func (b *binder) renameColumn(name ast.Ident, table *schema.Definition, ordinal int) {
	names := columnNames(table)
	if names[ordinal] = ""; indexOfName(names, name.Name) >= 0 {
		b.at(name).Fail(sqlerr.Name, "table %q already has a column named %q", table.Name, name.Name)
	}
	names[ordinal] = name.Name
	for i, check := range table.Checks {
		table.Checks[i] = b.rewriteRule(name, table, check, names)
	}
	for i, declared := range table.Columns {
		if declared.Generated != "" {
			table.Columns[i].Generated = b.rewriteRule(name, table, declared.Generated, names)
		}
	}
	table.Columns[ordinal].Name = name.Name
}

// dependents marks a column, and the generated columns that follow from it.
func (b *binder) dependents(site ast.Node, table *schema.Definition, ordinal int) []bool {
	marked := make([]bool, len(table.Columns))
	marked[ordinal] = true
	for _, generated := range b.generationOrder(site, table) {
		marked[generated] = marked[generated] || b.readsAny(site, table, table.Columns[generated].Generated, marked)
	}
	return marked
}

// dropColumn also drops the checks that read only that column. Anything else that needs it stops the statement.
func (b *binder) dropColumn(node *ast.Alter, altered *statement.Alter, ordinal int) {
	table := &altered.Definition
	refuse := func(hint, format string, args ...any) {
		b.at(node.Column).FailHint(hint, sqlerr.Type, "column %q cannot be dropped, since %s", node.Column.Name, fmt.Sprintf(format, args...))
	}
	dropped := b.dependents(node, table, ordinal)
	isDropped, isKept := func(ordinal int) bool { return dropped[ordinal] }, func(ordinal int) bool { return !dropped[ordinal] }
	for other, declared := range table.Columns {
		if dropped[other] && other != ordinal && !node.Cascade {
			refuse("CASCADE drops both.", "column %q is generated from it", declared.Name)
		}
	}
	table.Checks = slices.DeleteFunc(table.Checks, func(check string) bool {
		read := b.reads(node, table, check)
		if slices.ContainsFunc(read, isDropped) && slices.ContainsFunc(read, isKept) {
			refuse("", "CHECK (%s) reads it", check)
		}
		return slices.ContainsFunc(read, isDropped)
	})

	altered.From = slices.DeleteFunc(altered.From, isDropped)
	renumber := func(ordinals []int, index string) {
		if slices.ContainsFunc(ordinals, isDropped) && index != "" {
			refuse("DROP INDEX first.", "index %q has it", index)
		} else if slices.ContainsFunc(ordinals, isDropped) {
			refuse("", "a PRIMARY KEY or UNIQUE constraint has it")
		}
		for i, old := range ordinals {
			ordinals[i] = slices.Index(altered.From, old)
		}
	}
	for _, key := range table.Keys {
		renumber(key.Ordinals, key.Index)
	}
	for _, index := range table.Indexes {
		renumber(index.Ordinals, index.Name)
	}
	if table.Columns = build.Each(altered.From, func(old int) schema.Column { return table.Columns[old] }); len(table.Given()) == 0 {
		refuse("DROP TABLE instead.", "the table would have no values left")
	}
}

func (e *env) addElement(node *ast.Alter, table *schema.Relation, altered *statement.Alter) statement.Statement {
	definition, added := &altered.Definition, node.Added.Columns
	if node.Optional && len(added) > 0 && indexOfName(columnNames(definition), added[0].Name.Name) >= 0 {
		return &statement.Nothing{}
	}
	if e.addElements(node, definition, node.Added); e.Failed() {
		return nil
	}
	rows := e.aliased(e.scan(table.Table), ast.Alias{}, table.Name)
	if len(added) > 0 {
		altered.From = append(altered.From, -1)
		rows.columns = append(rows.columns, column{table: table.Name, name: added[0].Name.Name, value: e.defaultOf(node, definition, len(table.Columns))})
	}
	e.fill(node, altered, rows, definition.Checks[len(table.Checks):])
	return altered
}

func (e *env) setType(node *ast.Alter, table *schema.Relation, altered *statement.Alter, ordinal int) {
	definition := &altered.Definition
	declared := &definition.Columns[ordinal]
	if declared.Generated != "" && node.Value != nil {
		e.at(node.Value).Fail(sqlerr.Type, "column %q is generated, so it takes no USING", declared.Name)
	}
	rows := e.aliased(e.scan(table.Table), ast.Alias{}, table.Name)
	converted := (&env{binder: e.binder, scope: rows.columns, clause: "USING"}).optional(node.Value, rows.columns[ordinal].read())
	if declared.Type = e.resolved(node.Column, node.Type); node.Untyped {
		declared.Type = coerce.Settle(converted.Type)
	}
	rows.columns[ordinal].value = e.at(node.Column).Cast(converted, declared.Type)
	e.defaultOf(node.Column, definition, ordinal) // it must still fit
	replaced := e.dependents(node, definition, ordinal)
	for each := range replaced {
		if replaced[each] {
			altered.From[each] = -1
		}
	}
	e.fill(node, altered, rows, slices.DeleteFunc(slices.Clone(table.Checks), func(check string) bool { return !e.readsAny(node, definition, check, replaced) }))
}

// fill gives an Alter the query that computes its new columns from the table's rows, and tests them with some checks.
func (b *binder) fill(site ast.Node, altered *statement.Alter, rows relation, checks []string) {
	isNew := func(ordinal int) bool { return altered.From[ordinal] < 0 }
	rows = b.computed(rows)
	b.generate(site, &altered.Definition, rows.columns, isNew)
	var columns []column
	for ordinal, c := range rows.columns {
		if isNew(ordinal) {
			columns = append(columns, c)
		}
	}
	if broken := b.brokenCheck(site, &altered.Definition, checks, rows.columns); broken != nil {
		altered.Refuses, columns = true, append(columns, column{name: "refusal", value: broken})
	}
	if columns != nil {
		altered.Query = b.finish(relation{rows.node, columns})
	}
}

func (e *env) comment(node *ast.Comment) statement.Statement {
	if node.Kind != ast.TableObject && node.Kind != ast.ViewObject {
		e.at(node).Fail(sqlerr.Unsupported, "COMMENT ON %s is not supported", node.Kind)
	}
	found := e.lookup(node.Name)
	if found == nil {
		return nil
	}
	altered := unaltered(found)
	if node.Column.Name == "" {
		altered.Definition.Comment = node.Text
		return altered
	}
	for _, ordinal := range e.ordinals(&found.Definition, []ast.Ident{node.Column}) {
		altered.Definition.Columns[ordinal].Comment = node.Text
	}
	return altered
}
