package engine

import (
	"path/filepath"
	"slices"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

func (c *Cursor) importDatabase(s *statement.Import) error {
	if err := c.task.snapshot.CheckWhole(s.Folder); err != nil {
		return err
	}
	for _, script := range []string{schemaScript, loadScript} {
		path := vfs.Join(s.Folder, script)
		text, err := c.task.snapshot.ReadText(path)
		if err != nil {
			return err
		}
		statements, err := parse(c.task.ctx, text)
		if err != nil {
			return sqlerr.New(sqlerr.File, "cannot import %s: %w", credential.Bare(path), err)
		}
		if err := c.importScript(s.Folder, statements); err != nil {
			return err
		}
	}
	return nil
}

// importScript leaves to the end the views that cannot be made yet, and then the comments.
func (c *Cursor) importScript(folder string, statements []ast.Statement) error {
	var views []*ast.CreateView
	var comments []*ast.Comment
	for _, parsed := range statements {
		switch node := parsed.(type) {
		case *ast.CreateView:
			left, err := c.tryViews(node)
			if views = append(views, left...); err != nil {
				return err
			}
		case *ast.Comment:
			comments = append(comments, node)
		default:
			if err := c.importStatement(folder, parsed); err != nil {
				return err
			}
		}
	}
	if err := c.importViews(views); err != nil {
		return err
	}
	for _, comment := range comments {
		if err := c.step(comment); err != nil && !sqlerr.Is(err, sqlerr.Name) { // a view may have lost the column
			return err
		}
	}
	return nil
}

func (c *Cursor) importStatement(folder string, parsed ast.Statement) error {
	switch node := parsed.(type) {
	case *ast.CopyFrom: // the folder may have moved since
		if path, ok := node.Path.(*ast.Literal); ok {
			path.Text = vfs.Join(folder, filepath.Base(path.Text))
		}
		// DuckDB adds this for NOT NULL columns. It is needless, since empty text is written in quotes.
		node.Options = slices.DeleteFunc(node.Options, func(option ast.NamedExpr) bool { return option.Name.Name == "force_not_null" })
		return c.step(node)
	case *ast.Query:
	default:
		if verb(parsed) != "CREATE" {
			return sqlerr.New(sqlerr.Unsupported, "cannot import %s: its scripts may only create and load things", credential.Bare(folder))
		}
	}
	return c.step(parsed)
}

// importViews tries again for as long as that makes any, since DuckDB may write a view before those that it reads.
func (c *Cursor) importViews(views []*ast.CreateView) error {
	for tried := 0; len(views) != tried; {
		left, err := c.tryViews(views...)
		if err != nil {
			return err
		}
		views, tried = left, len(views)
	}
	for _, view := range views {
		if err := c.task.keepBrokenView(view); err != nil {
			return err
		}
	}
	return nil
}

// tryViews makes views, and returns those that do not bind.
func (c *Cursor) tryViews(views ...*ast.CreateView) (left []*ast.CreateView, _ error) {
	for _, view := range views {
		if err := c.step(view); sqlerr.Is(err, sqlerr.Name) || sqlerr.Is(err, sqlerr.File) || sqlerr.Is(err, sqlerr.Type) {
			left = append(left, view)
		} else if err != nil {
			return nil, err
		}
	}
	return left, nil
}

// keepBrokenView makes a view whose tables or files are gone, which must not stop a backup from being restored.
func (t *task) keepBrokenView(node *ast.CreateView) error {
	name, err := t.snapshot.Place(node.Temporary, node.Name.Path()...)
	if err != nil {
		return err
	}
	view := schema.Definition{Database: name.Database, Schema: name.Schema, Name: name.Name, Query: node.Text}
	if node.ColumnNames != nil {
		names := make([]string, len(node.ColumnNames))
		for i, column := range node.ColumnNames {
			names[i] = column.Name
		}
		view.Query = schema.WithColumnNames(view.Query, names)
	}
	_, err = t.snapshot.Create(view, schema.Fail, nil)
	return err
}
