package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

func (b *binder) statement(parsed ast.Statement) statement.Statement {
	e := b.top()
	b.refuseUnbuilt(parsed)
	switch node := parsed.(type) {
	case *ast.Query:
		return &statement.Query{Query: b.finish(e.query(node))}
	case *ast.CreateTable:
		return e.createTable(node)
	case *ast.CreateView:
		return e.createView(node)
	case *ast.CreateIndex:
		return e.createIndex(node)
	case *ast.Drop:
		if node.Kind != ast.TableObject && node.Kind != ast.ViewObject {
			b.at(node).Fail(sqlerr.Unsupported, "DROP %s is not supported", node.Kind)
		}
		if node.IfExists && b.context.Catalog.Lookup(node.Name.Path()...) == nil {
			return &statement.Nothing{}
		}
		if found := e.lookup(node.Name); found != nil {
			return &statement.Drop{Kind: schema.Kind(strings.ToLower(string(node.Kind))), Name: found.FullName(), Pos: node.Name.Pos}
		}
	case *ast.Insert:
		return e.with(node.With).insert(node)
	case *ast.Update:
		return e.with(node.With).update(node)
	case *ast.Delete:
		return e.with(node.With).delete(node)
	case *ast.CopyFrom:
		return e.copyFrom(node)
	case *ast.CopyTo:
		rows := e.aliased(e.query(node.Query), ast.Alias{}, "")
		return &statement.CopyTo{File: schema.Files{Paths: []string{node.Path}, Options: e.options(node.Options), TimeZone: b.Zone}, Query: b.finish(rows)}
	case *ast.Set:
		return &statement.Set{Name: strings.ToLower(node.Name.Name), Pos: node.Name.Pos, Value: node.Value, Reset: node.Reset}
	case *ast.Explain:
		inner := b.statement(node.Statement)
		if _, nested := inner.(*statement.Explain); !b.Failed() && (nested || inner.Plan() == nil) {
			b.at(node.Statement).Fail(sqlerr.Unsupported, "EXPLAIN needs a statement that runs a query")
		}
		return &statement.Explain{Statement: inner, Analyze: node.Analyze}
	default:
		b.at(node).Fail(sqlerr.Unsupported, "this statement is not supported")
	}
	return nil
}

// create starts a CREATE, or returns nil if there is nothing to do.
func (b *binder) create(name ast.Name, temporary, orReplace, ifNotExists bool) *statement.Create {
	place := b.place(name, temporary)
	created := &statement.Create{Definition: schema.Definition{Database: place.Database, Schema: place.Schema, Name: place.Name}, Pos: name.Pos}
	taken := b.context.Catalog.Lookup(place.Path()...) != nil
	switch {
	case orReplace:
		created.OnConflict = schema.Replace
	case taken && ifNotExists:
		return nil
	case taken:
		b.at(name).FailHint("CREATE OR REPLACE replaces it.", sqlerr.Name, "a table or view named %q already exists", name.Name)
	}
	return created
}

func declaredColumns(rows relation) []schema.Column {
	return build.Each(rows.columns, func(c column) schema.Column { return schema.Column{Name: c.name, Type: coerce.Settle(c.read().Type)} })
}

func (e *env) createTable(node *ast.CreateTable) statement.Statement {
	created := e.create(node.Name, node.Temporary, node.OrReplace, node.IfNotExists)
	if created == nil {
		return &statement.Nothing{}
	}
	definition := &created.Definition
	if node.As != nil {
		rows := e.aliased(e.query(node.As), ast.Alias{Columns: node.ColumnNames}, "")
		definition.Columns, created.Query = declaredColumns(rows), e.finish(rows)
		return created
	}
	taken := map[string]bool{}
	for _, written := range node.Columns {
		if taken[strings.ToLower(written.Name.Name)] {
			e.at(written.Name).Fail(sqlerr.Name, "the table has two columns named %q", written.Name.Name)
		}
		taken[strings.ToLower(written.Name.Name)] = true
		declared := schema.Column{Name: written.Name.Name, Type: written.Type, NotNull: written.NotNull}
		if written.Default != nil {
			e.refuseParameters(written.Default, "DEFAULT")
			(&env{binder: e.binder, clause: "DEFAULT"}).assigned(written.Default, declared)
			declared.Default = ast.Format(written.Default)
		}
		definition.Columns = append(definition.Columns, declared)
	}
	for _, key := range node.Keys {
		if key.Primary && slices.ContainsFunc(definition.Keys, func(earlier schema.Key) bool { return earlier.Primary }) {
			e.at(key).Fail(sqlerr.Type, "a table can have only one PRIMARY KEY")
		}
		definition.Keys = append(definition.Keys, schema.Key{Ordinals: e.ordinals(definition, key.Columns), Primary: key.Primary, ZerosEqual: e.ZerosEqual})
	}
	return created
}

func (b *binder) refuseParameters(stored ast.Node, what string) {
	ast.Inspect(stored, func(node ast.Node) bool {
		if _, ok := node.(*ast.Parameter); ok {
			b.at(node).Fail(sqlerr.Unsupported, "a parameter in %s is not supported", what)
		}
		return true
	})
}

func (e *env) createView(node *ast.CreateView) statement.Statement {
	created := e.create(node.Name, node.Temporary, node.OrReplace, node.IfNotExists)
	if created == nil {
		return &statement.Nothing{}
	}
	e.refuseParameters(node.Query, "a view")
	name := created.Definition.FullName()
	defer e.within(name)()
	if replaced := e.context.Catalog.Lookup(name.Path()...); replaced != nil {
		e.views = []schema.Name{replaced.FullName()}
	} else {
		e.abridges = !e.thorough
	}
	created.Definition.Columns = declaredColumns(e.aliased(e.query(node.Query), ast.Alias{Columns: node.ColumnNames}, ""))
	created.Definition.Query = node.Text
	if len(node.ColumnNames) > 0 {
		quoted := build.Each(node.ColumnNames, func(name ast.Ident) string { return `"` + strings.ReplaceAll(name.Name, `"`, `""`) + `"` })
		created.Definition.Query = fmt.Sprintf("SELECT * FROM (%s\n) AS v(%s)", node.Text, strings.Join(quoted, ", "))
	}
	return created
}

func (e *env) createIndex(node *ast.CreateIndex) statement.Statement {
	if node.Unique {
		e.at(node).FailHint("Declare the columns UNIQUE in CREATE TABLE.", sqlerr.Unsupported, "CREATE UNIQUE INDEX is not supported")
	}
	if table := e.target(node.Table); table != nil {
		clause := e.over(e.scan(table.Table).columns, "an index")
		for _, key := range node.Keys {
			clause.expression(key)
		}
	}
	return &statement.Nothing{}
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

func (b *binder) refuseUnbuilt(parsed ast.Statement) {
	refuse := func(found bool, what string) {
		if found {
			b.at(parsed).Fail(sqlerr.Unsupported, "%s is not supported", what)
		}
	}
	switch node := parsed.(type) {
	case *ast.CreateTable:
		refuse(node.Checks != nil, "CHECK")
		refuse(node.NoData, "WITH NO DATA")
		refuse(slices.ContainsFunc(node.Columns, func(c ast.ColumnDefinition) bool { return c.Generated != nil }), "a generated column")
	case *ast.Insert:
		refuse(node.OnConflict != nil, "ON CONFLICT")
		refuse(node.Returning != nil, "RETURNING")
	case *ast.Update:
		refuse(node.Returning != nil, "RETURNING")
	case *ast.Delete:
		refuse(node.Returning != nil, "RETURNING")
	case *ast.Alter:
		refuse(true, "ALTER")
	case *ast.Merge:
		refuse(true, "MERGE")
	}
}
