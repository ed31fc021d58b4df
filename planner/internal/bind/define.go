package bind

import (
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func onConflict(orReplace, ifNotExists bool) schema.OnConflict {
	switch {
	case orReplace:
		return schema.Replace
	case ifNotExists:
		return schema.Keep
	}
	return schema.Fail
}

// create starts the CREATE of a table or a view, or returns nil if there is nothing to do.
func (b *binder) create(name ast.Name, temporary, orReplace, ifNotExists bool) *statement.Create {
	place := b.place(name, temporary)
	switch taken := b.context.Catalog.Lookup(place.Path()...) != nil; {
	case taken && ifNotExists:
		return nil
	case taken && !orReplace:
		b.at(name).FailHint("CREATE OR REPLACE replaces it.", sqlerr.Name, "a table or view named %q already exists", name.Name)
	}
	definition := schema.Definition{Database: place.Database, Schema: place.Schema, Name: place.Name}
	return &statement.Create{Definition: definition, OnConflict: onConflict(orReplace, false), Pos: name.Pos}
}

func (b *binder) placeSchema(name ast.Name) schema.Name {
	place, err := b.context.Catalog.PlaceSchema(name.Path()...)
	if err != nil {
		b.at(name).Adopt(err)
	}
	return place
}

func (b *binder) createSchema(node *ast.CreateSchema) statement.Statement {
	if sameName(node.Name.Name, "information_schema") {
		b.at(node.Name).Fail(sqlerr.Name, "schema %q is built in", node.Name.Name)
	}
	object := schema.Object{Kind: schema.SchemaKind, Name: b.placeSchema(node.Name)}
	return &statement.Define{Object: object, OnConflict: onConflict(node.OrReplace, node.IfNotExists), Pos: node.Name.Pos}
}

func (e *env) drop(node *ast.Drop) statement.Statement {
	drop := &statement.Drop{Kind: schema.Kind(strings.ToLower(string(node.Kind))), Pos: node.Name.Pos, Cascade: node.Cascade}
	switch catalog := e.context.Catalog; node.Kind {
	case ast.IndexObject:
		return e.dropIndex(node)
	case ast.TableObject, ast.ViewObject:
		if node.IfExists && catalog.Lookup(node.Name.Path()...) == nil {
			break
		}
		if found := e.lookup(node.Name); found != nil {
			drop.Name = found.FullName()
		}
	case ast.SchemaObject:
		place := e.placeSchema(node.Name)
		for _, each := range catalog.Objects(schema.SchemaKind) {
			if each.Name.Database == place.Database && sameName(each.Name.Schema, place.Schema) {
				drop.Name = each.Name
			}
		}
	default:
		if found := catalog.LookupObject(drop.Kind, node.Name.Path()...); found != nil {
			drop.Name = found.Name
		}
	}
	if drop.Name != (schema.Name{}) {
		return drop
	}
	if !node.IfExists {
		e.at(node.Name).Fail(sqlerr.Name, "%s %q does not exist", drop.Kind, node.Name.Name)
	}
	return &statement.Nothing{}
}

// analyze only checks its names, since statistics are always up to date.
func (e *env) analyze(node *ast.Analyze) statement.Statement {
	if node.Table.Name != "" {
		if table := e.target(node.Table); table != nil {
			e.ordinals(&table.Definition, node.Columns)
		}
	}
	return &statement.Nothing{}
}
