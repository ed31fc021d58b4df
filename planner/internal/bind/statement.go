package bind

import (
	"strings"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func (b *binder) statement(parsed ast.Statement) statement.Statement {
	e := b.top()
	b.readsRowID = namesRowID(parsed)
	switch node := parsed.(type) {
	case *ast.Query:
		return &statement.Query{Query: b.finish(e.query(node))}
	case *ast.CreateTable:
		return e.createTable(node)
	case *ast.CreateView:
		return e.createView(node)
	case *ast.CreateIndex:
		return e.createIndex(node)
	case *ast.CreateSchema:
		return e.createSchema(node)
	case *ast.CreateType:
		return e.createType(node)
	case *ast.CreateSequence:
		return e.createSequence(node)
	case *ast.Alter:
		return e.alter(node)
	case *ast.Comment:
		return e.comment(node)
	case *ast.Analyze:
		return e.analyze(node)
	case *ast.Drop:
		return e.drop(node)
	case *ast.CopyDatabase:
		return e.copyDatabase(node)
	case *ast.Export:
		return e.export(node)
	case *ast.Import:
		return &statement.Import{Folder: node.Path}
	case *ast.Merge:
		return e.with(node.With).merge(node)
	case *ast.Insert:
		return e.with(node.With).insert(node)
	case *ast.Update:
		return e.with(node.With).update(node)
	case *ast.Delete:
		return e.with(node.With).delete(node)
	case *ast.CopyFrom:
		return e.copyFrom(node)
	case *ast.CopyTo:
		return e.copyTo(node)
	case *ast.Set:
		return &statement.Set{Name: strings.ToLower(node.Name.Name), Pos: node.Name.Pos, Value: node.Value, Reset: node.Reset}
	case *ast.CreateMacro:
		return e.createMacro(node)
	case *ast.CreateSecret:
		return e.createSecret(node)
	case *ast.DropSecret:
		return &statement.DropSecret{Name: foldName(node.Name.Name), IfExists: node.IfExists}
	case *ast.Prepare, *ast.Deallocate, *ast.SetVariable:
		return e.remember(node)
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

// Append binds the insertion of a source's rows into some of a table's columns.
func Append(table *schema.Relation, ordinals []int, rows plan.Source, context statement.Context) (*statement.Change, error) {
	b := newBinder(context)
	bound := b.top().write(b.appending(ast.At{}, table, ordinals, b.scan(rows)))
	if b.Failed() {
		return nil, b.Err()
	}
	return bound, nil
}
