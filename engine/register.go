package engine

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Register copies records into a new table.
func (c *Connection) Register(ctx context.Context, name string, reader array.RecordReader) error {
	if name == "" || reader == nil {
		return sqlerr.New(sqlerr.Usage, "Register needs a name and a reader")
	}
	return c.newCall().within(ctx, catalog.Target{Path: []string{name}, Creates: true}, func(t *task) error {
		fields, err := arrowio.Fields(reader.Schema())
		if err != nil {
			return err
		}
		place, err := t.snapshot.Place(false, name)
		if err != nil {
			return err
		}
		definition := schema.Definition{Database: place.Database, Schema: place.Schema, Name: name}
		for _, field := range fields {
			definition.Columns = append(definition.Columns, schema.Column{Name: field.Name, Type: field.Type})
		}
		rows := t.importing(reader, fields)
		defer rows.release()
		_, err = t.snapshot.Create(definition, schema.Fail, rows)
		return err
	})
}
