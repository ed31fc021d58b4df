package engine

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// findAhead asks at once for all the URLs that a statement reads as tables, itself or through a view. The binder meets them
// one by one, and would wait a round trip for each.
func (t *task) findAhead(parsed ast.Statement) {
	switch parsed.(type) {
	case *ast.CreateMacro, *ast.CreateView: // which may not read them
		return
	}
	if t.config.files.Network == nil {
		return
	}
	var urls, views []string
	ast.Inspect(parsed, func(node ast.Node) bool {
		if table, ok := node.(*ast.TableName); ok {
			if found := t.snapshot.Lookup(table.Path()...); found != nil && vfs.IsURL(found.Query) {
				views = append(views, found.Query)
			}
		}
		urls = appendURL(urls, node)
		return true
	})
	for _, view := range views {
		statements, _ := parse(t.ctx, view) // the binder reports any error
		for _, query := range statements {
			ast.Inspect(query, func(node ast.Node) bool {
				urls = appendURL(urls, node)
				return true
			})
		}
	}
	if len(urls) > 1 {
		t.snapshot.FindAhead(urls)
	}
}

func appendURL(urls []string, node ast.Node) []string {
	var path ast.Expr
	switch table := node.(type) {
	case *ast.File:
		path = table.Path
	case *ast.TableFunction:
		if strings.HasPrefix(table.Call.Name, "read_") && len(table.Call.Args) == 1 {
			path = table.Call.Args[0]
		}
	}
	if literal, ok := path.(*ast.Literal); ok && vfs.IsURL(literal.Text) {
		return append(urls, literal.Text)
	}
	return urls
}
