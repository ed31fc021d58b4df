package engine

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/batch"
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
		importer := arrowio.NewImporter(t.memory, fields)
		defer importer.Close()
		_, err = t.snapshot.Create(definition, schema.Fail, imported{t, reader, importer})
		return err
	})
}

// imported streams a reader's records as batches.
type imported struct {
	task     *task
	reader   array.RecordReader
	importer *arrowio.Importer
}

func (i imported) Next() (*batch.Batch, error) {
	for i.task.ctx.Err() == nil && i.reader.Next() {
		switch record := i.reader.RecordBatch(); {
		case !record.Schema().Equal(i.reader.Schema()):
			return nil, sqlerr.New(sqlerr.Usage, "a record's schema differs from its reader's")
		case record.NumRows() > 0:
			return i.importer.Import(record)
		}
	}
	if err := i.reader.Err(); err != nil {
		return nil, sqlerr.New(sqlerr.Usage, "reading the Arrow records: %w", err)
	}
	return nil, i.task.ctx.Err()
}

func (imported) Close() {}
