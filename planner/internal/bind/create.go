package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

func declaredColumns(rows relation) []schema.Column {
	return build.Each(rows.columns, func(c column) schema.Column { return schema.Column{Name: c.name, Type: coerce.Settle(c.read().Type)} })
}

func (e *env) createTable(node *ast.CreateTable) statement.Statement {
	created := e.create(node.Name, node.Temporary, node.OrReplace, node.IfNotExists)
	if created == nil {
		return &statement.Nothing{}
	}
	table := &created.Definition
	if node.As == nil {
		e.addElements(node, table, node.Elements)
		e.listNeeds(node, table)
		return created
	}
	rows := e.aliased(e.query(node.As), ast.Alias{Columns: node.ColumnNames}, "")
	if table.Columns = declaredColumns(rows); !node.NoData {
		created.Query = e.finish(rows)
	}
	return created
}

// addElements adds columns and constraints to a definition.
func (b *binder) addElements(site ast.Node, table *schema.Definition, elements ast.Elements) {
	first, taken := len(table.Columns), map[string]bool{}
	for _, declared := range table.Columns {
		taken[strings.ToLower(declared.Name)] = true
	}
	for _, written := range elements.Columns {
		if taken[strings.ToLower(written.Name.Name)] {
			b.at(written.Name).Fail(sqlerr.Name, "the table has two columns named %q", written.Name.Name)
		}
		taken[strings.ToLower(written.Name.Name)] = true
		table.Columns = append(table.Columns, schema.Column{Name: written.Name.Name, Type: b.resolved(written.Name, written.Type), NotNull: written.NotNull})
		b.setDefault(table, len(table.Columns)-1, written.Default)
	}
	for i, written := range elements.Columns {
		if written.Generated != nil {
			table.Columns[first+i].Generated = b.rewriteRule(site, table, ast.Format(written.Generated), columnNames(table))
		}
	}
	for _, ordinal := range b.generationOrder(site, table) {
		if ordinal >= first {
			b.declareGenerated(table, ordinal, elements.Columns[ordinal-first])
		}
	}
	if len(table.Given()) == 0 {
		b.at(site).Fail(sqlerr.Type, "a table needs a column that is not generated")
	}
	for _, key := range elements.Keys {
		if key.Primary && slices.ContainsFunc(table.Keys, func(earlier schema.Key) bool { return earlier.Primary }) {
			b.at(key).Fail(sqlerr.Type, "a table can have only one PRIMARY KEY")
		}
		table.Keys = append(table.Keys, schema.Key{Ordinals: b.ordinals(table, key.Columns), Primary: key.Primary, ZerosEqual: b.ZerosEqual})
	}
	for _, check := range elements.Checks {
		_, sql := b.newRule(table, check, "CHECK", b.emptyRow(table))
		table.Checks = append(table.Checks, b.rewriteRule(site, table, sql, columnNames(table)))
		b.rule(check, table, sql, b.emptyRow(table), types.Boolean)
	}
}

// emptyRow has a table's columns, for binding an expression that will not be run.
func (b *binder) emptyRow(table *schema.Definition) []column {
	return build.Each(table.Columns, func(c schema.Column) column {
		return column{table: table.Name, name: c.Name, value: b.ids.New(c.Name, c.Type).Ref()}
	})
}

// newRule binds a default, a check or a generated column where it is declared, and gives the text to keep.
func (b *binder) newRule(table *schema.Definition, node ast.Expr, clause string, row []column) (*expr.Expr, string) {
	if b.refuseParameters(node, clause); anyPart(node, isSubquery) {
		b.at(node).Fail(sqlerr.Type, "a subquery cannot stand in %s", clause)
	}
	b.references = map[ast.Node]schema.Name{}
	bound := (&env{binder: b, scope: row, clause: clause}).expression(node)
	sql, _ := b.anchored(node, table.FullName())
	return bound, sql
}

// setDefault declares a column's default, which may be nil.
func (b *binder) setDefault(table *schema.Definition, ordinal int, node ast.Expr) {
	declared := &table.Columns[ordinal]
	if declared.Default = ""; node == nil {
		return
	}
	bound, sql := b.newRule(table, node, "DEFAULT", nil)
	b.at(node).Cast(bound, declared.Type)
	declared.Default = sql
}

func (b *binder) declareGenerated(table *schema.Definition, ordinal int, written ast.ColumnDefinition) {
	clockRead := b.ReadsClock
	b.ReadsClock = false
	bound, _ := b.newRule(table, written.Generated, "a generated column", b.emptyRow(table))
	if bound.Volatile() || b.ReadsClock {
		b.at(written.Generated).FailHint("Make it a DEFAULT, or a column of a view.", sqlerr.Type, "a generated column must follow from its row alone")
	}
	if b.ReadsClock = clockRead; written.Untyped {
		table.Columns[ordinal].Type = coerce.Settle(bound.Type)
	}
	b.at(written.Generated).Cast(bound, table.Columns[ordinal].Type)
}

func (b *binder) refuseParameters(stored ast.Node, what string) {
	ast.Inspect(stored, func(node ast.Node) bool {
		if _, ok := node.(*ast.Parameter); ok {
			b.at(node).Fail(sqlerr.Unsupported, "a parameter in %s is not supported", what)
		}
		return true
	})
}

func columnNames(table *schema.Definition) []string {
	return build.Each(table.Columns, func(c schema.Column) string { return c.Name })
}

// ordinals finds columns of a table, each of which may be named once.
func (b *binder) ordinals(table *schema.Definition, names []ast.Ident) []int {
	var ordinals []int
	declared := columnNames(table)
	for _, name := range names {
		switch i := indexOfName(declared, name.Name); {
		case i < 0:
			b.at(name).FailHint(scalar.Near(name.Name, declared), sqlerr.Name, "table %q has no column %q", table.Name, name.Name)
		case slices.Contains(ordinals, i):
			b.at(name).Fail(sqlerr.Name, "column %q is named twice", name.Name)
		default:
			ordinals = append(ordinals, i)
		}
	}
	return ordinals
}
