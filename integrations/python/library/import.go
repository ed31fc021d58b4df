//go:build cgo

package main

import (
	"database/sql"
	"math"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// importFrame takes over a stream, and holds its records where they lie. It gives nil for nil.
func importFrame(stream *cdata.CArrowArrayStream) (*engine.Frame, error) {
	if stream == nil {
		return nil, nil
	}
	opened, err := cdata.ImportCRecordReader(stream, nil)
	if err != nil {
		return nil, sqlerr.New(sqlerr.Unsupported, "cannot read the Arrow data: %w", err)
	}
	reader := opened.(array.RecordReader)
	defer reader.Release()
	frame := &engine.Frame{Schema: reader.Schema()}
	for reader.Next() {
		reader.RecordBatch().Retain()
		frame.Records = append(frame.Records, reader.RecordBatch())
	}
	if err := reader.Err(); err != nil {
		release(frame)
		return nil, sqlerr.New(sqlerr.Data, "cannot read the Arrow data: %w", err)
	}
	return frame, nil
}

func release(frame *engine.Frame) {
	if frame != nil {
		for _, record := range frame.Records {
			record.Release()
		}
	}
}

// importArguments gives a set of arguments for each row of one record, or one empty set for nil.
func importArguments(names []string, stream *cdata.CArrowArrayStream) ([][]any, error) {
	frame, err := importFrame(stream)
	if frame == nil {
		return [][]any{nil}, err
	}
	defer release(frame)
	fields, err := arrowio.Fields(frame.Schema)
	if err != nil {
		return nil, err
	}
	pool := mem.NewPool(math.MaxInt64)
	defer pool.Close()
	importer := arrowio.NewImporter(pool, frame.Schema, fields)
	defer importer.Close()
	rows, err := importer.Import(frame.Records[0])
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	sets := make([][]any, rows.Rows)
	for row := range sets {
		for i, column := range rows.Columns {
			var argument any
			if !column.IsNull(row) {
				argument = column.Value(row)
			}
			if names != nil {
				argument = sql.Named(names[i], argument)
			}
			sets[row] = append(sets[row], argument)
		}
	}
	return sets, nil
}
