package engine

import (
	"context"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// within runs work as a statement that may write to target.
func (c *call) within(ctx context.Context, target catalog.Target, work func(*task) error) (err error) {
	defer sqlerr.Recover(&err)
	t, err := c.begin(ctx, c.transaction, target, nil)
	if err != nil {
		return err
	}
	defer t.finish()
	if err = work(t); err == nil {
		err = t.snapshot.Commit()
	}
	err = t.explainFailure(err)
	t.abortAfter(err)
	return err
}

// Definitions lists the tables and views by database, schema and name.
func (c *Connection) Definitions(ctx context.Context) (definitions []schema.Definition, err error) {
	err = c.newCall().within(ctx, catalog.Target{}, func(t *task) error {
		for _, relation := range t.snapshot.Relations() {
			definitions = append(definitions, relation.Definition)
		}
		return nil
	})
	return definitions, err
}

// CreateStatement writes the SQL that would make a table or a view.
func CreateStatement(d schema.Definition) string {
	var names, elements []string
	for _, column := range d.Columns {
		name := lexer.QuoteName(column.Name)
		element := name + " " + ast.FormatType(column.Type)
		if column.NotNull {
			element += " NOT NULL"
		}
		if column.Default != "" {
			element += " DEFAULT " + column.Default
		}
		names, elements = append(names, name), append(elements, element)
	}
	if d.IsView() {
		return "CREATE VIEW " + lexer.QuoteName(d.Name) + " (" + strings.Join(names, ", ") + ") AS " + d.Query + ";"
	}
	for _, key := range d.Keys {
		kind, columns := "UNIQUE", []string{}
		if key.Primary {
			kind = "PRIMARY KEY"
		}
		for _, ordinal := range key.Ordinals {
			columns = append(columns, names[ordinal])
		}
		elements = append(elements, kind+" ("+strings.Join(columns, ", ")+")")
	}
	return "CREATE TABLE " + lexer.QuoteName(d.Name) + " (" + strings.Join(elements, ", ") + ");"
}
