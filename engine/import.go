package engine

import (
	"path/filepath"
	"slices"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func (c *Cursor) importDatabase(s *statement.Import) error {
	for _, script := range []string{schemaScript, loadScript} {
		path := filepath.Join(s.Folder, script)
		text, err := c.task.snapshot.ReadText(path)
		if err != nil {
			return err
		}
		statements, err := parse(c.task.ctx, text)
		if err != nil {
			return sqlerr.New(sqlerr.File, "cannot import %s: %w", path, err)
		}
		for _, parsed := range statements {
			if err := c.importStatement(s.Folder, parsed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cursor) importStatement(folder string, parsed ast.Statement) error {
	switch node := parsed.(type) {
	case *ast.CopyFrom: // the folder may have moved since
		if path, ok := node.Path.(*ast.Literal); ok {
			path.Text = filepath.Join(folder, filepath.Base(path.Text))
		}
		// DuckDB adds this for NOT NULL columns. It is needless, since empty text is written in quotes.
		node.Options = slices.DeleteFunc(node.Options, func(option ast.NamedExpr) bool { return option.Name.Name == "force_not_null" })
		return c.step(node)
	case *ast.CreateView:
		err := c.step(node)
		if node.ColumnNames != nil || !sqlerr.Is(err, sqlerr.Name) && !sqlerr.Is(err, sqlerr.File) && !sqlerr.Is(err, sqlerr.Type) {
			return err
		}
		return c.task.keepBrokenView(node)
	case *ast.Comment:
		if err := c.step(node); !sqlerr.Is(err, sqlerr.Name) { // a view may have lost the column
			return err
		}
		return nil
	case *ast.Query:
	default:
		if verb(parsed) != "CREATE" {
			return sqlerr.New(sqlerr.Unsupported, "cannot import %s: its scripts may only create and load things", folder)
		}
	}
	return c.step(parsed)
}

// keepBrokenView makes a view whose tables or files are gone, which must not stop a backup from being restored.
func (t *task) keepBrokenView(node *ast.CreateView) error {
	name, err := t.snapshot.Place(node.Temporary, node.Name.Path()...)
	if err != nil {
		return err
	}
	view := schema.Definition{Database: name.Database, Schema: name.Schema, Name: name.Name, Query: node.Text}
	_, err = t.snapshot.Create(view, schema.Fail, nil)
	return err
}
