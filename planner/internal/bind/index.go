package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func (e *env) createIndex(node *ast.CreateIndex) statement.Statement {
	table := e.target(node.Table)
	if table == nil {
		return nil
	}
	if e.context.Catalog.LookupIndex(table.Database, table.Schema, node.Name.Name) != nil {
		if !node.IfNotExists {
			e.at(node.Name).Fail(sqlerr.Name, "an index named %q already exists", node.Name.Name)
		}
		return &statement.Nothing{}
	}
	altered := unaltered(table)
	var ordinals []int
	for _, key := range node.Keys {
		if _, plain := key.(*ast.Column); node.Unique && !plain {
			e.at(key).FailHint("Make it a generated column, and index that.", sqlerr.Unsupported, "a unique index on an expression is not supported")
		}
		_, sql := e.newRule(&table.Definition, key, "an index", e.emptyRow(&table.Definition))
		for _, ordinal := range e.reads(key, &table.Definition, sql) {
			if !slices.Contains(ordinals, ordinal) {
				ordinals = append(ordinals, ordinal)
			}
		}
	}
	switch definition := &altered.Definition; {
	case ordinals == nil:
		e.at(node.Keys[0]).Fail(sqlerr.Type, "an index needs a column of its table")
	case node.Unique:
		definition.Keys = append(definition.Keys, schema.Key{Ordinals: ordinals, Index: node.Name.Name, ZerosEqual: e.ZerosEqual})
	default:
		definition.Indexes = append(definition.Indexes, schema.Index{Name: node.Name.Name, Ordinals: ordinals})
	}
	return altered
}

func (b *binder) dropIndex(node *ast.Drop) statement.Statement {
	table := b.context.Catalog.LookupIndex(node.Name.Path()...)
	if table == nil {
		if !node.IfExists {
			b.at(node.Name).Fail(sqlerr.Name, "index %q does not exist", node.Name.Name)
		}
		return &statement.Nothing{}
	}
	altered := unaltered(table)
	definition := &altered.Definition
	definition.Keys = slices.DeleteFunc(definition.Keys, func(key schema.Key) bool { return sameName(key.Index, node.Name.Name) })
	definition.Indexes = slices.DeleteFunc(definition.Indexes, func(index schema.Index) bool { return sameName(index.Name, node.Name.Name) })
	return altered
}
