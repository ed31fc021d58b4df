package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
)

func (e *env) createView(node *ast.CreateView) statement.Statement {
	created := e.create(node.Name, node.Temporary, node.OrReplace, node.IfNotExists)
	if created == nil {
		return &statement.Nothing{}
	}
	e.refuseParameters(node.Query, "a view")
	if !node.Temporary {
		e.refuseCredentials(node.Query, "a view")
	}
	view := &created.Definition
	defer e.within(view.FullName())()
	if replaced := e.context.Catalog.Lookup(view.FullName().Path()...); replaced != nil {
		e.views = []schema.Name{replaced.FullName()}
	} else {
		e.abridges = !e.thorough
	}
	e.references = map[ast.Node]schema.Name{}
	rows := e.query(node.Query)
	view.Columns, view.Query = declaredColumns(e.aliased(rows, ast.Alias{Columns: node.ColumnNames}, "")), node.Text
	if sql, changed := e.anchored(node.Query, view.FullName()); changed {
		view.Query = sql
	}
	if len(node.ColumnNames) > 0 && !slices.Equal(columnNames(view), uniqueNames(rows.names())) {
		view.Query = schema.WithColumnNames(view.Query, columnNames(view)[:min(len(node.ColumnNames), len(view.Columns))])
	}
	return created
}

// refer notes what a name that the user wrote has been found to mean.
func (b *binder) refer(node ast.Node, found schema.Name) {
	if b.references != nil && b.pinned == 0 {
		b.references[node] = found
	}
}

// anchored writes a view's query, or a rule, so that it means the same whatever schema is in use, and whatever its own
// database is called. A name gets its schema unless that is home's, and its database only if that is another.
func (b *binder) anchored(root ast.Node, home schema.Name) (sql string, changed bool) {
	path := func(written []string, found schema.Name) []string {
		switch {
		case found.Database != home.Database:
			return found.Path()
		case found.Schema != home.Schema || len(written) > 1:
			return found.Path()[1:]
		}
		return written
	}
	rewritten := ast.Rewrite(root, func(node ast.Node) ast.Node {
		found, refers := b.references[node]
		if !refers {
			return nil
		}
		switch node := node.(type) {
		case *ast.TableName:
			if parts := path(node.Path(), found); !slices.EqualFunc(parts, node.Path(), sameName) {
				return &ast.TableName{Name: ast.Name{Qualifiers: parts[:len(parts)-1], Name: node.Name.Name}, Alias: node.Alias}
			}
		case *ast.Column:
			table := slices.IndexFunc(node.Parts, func(part string) bool { return sameName(part, found.Name) })
			return &ast.Column{Parts: slices.Concat(path(node.Parts[:table+1], found), node.Parts[table+1:])}
		case *ast.Literal:
			if parts := path(splitPath(node.Text), found); !slices.EqualFunc(parts, splitPath(node.Text), sameName) {
				return &ast.Literal{Kind: ast.String, Text: lexer.QuotePath(parts)}
			}
		}
		return nil
	})
	return ast.Format(rewritten), rewritten != root
}

// strays reports that a name in a view's text has led somewhere other than where anchored put it, as it may once the
// table that it meant is dropped.
func (b *binder) strays(path []string, found *schema.Relation) bool {
	home := b.home
	return home.Database != "" && len(path) < 3 && (found.Database != home.Database || len(path) == 1 && found.Schema != home.Schema)
}
