//go:build cgo

package main

import (
	"database/sql"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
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

// importArguments reads one row, which has a column for each argument.
func importArguments(names []string, stream *cdata.CArrowArrayStream) ([]any, error) {
	frame, err := importFrame(stream)
	if frame == nil {
		return nil, err
	}
	defer release(frame)
	values, err := firstRow(frame.Records[0])
	arguments := make([]any, len(values))
	for i, each := range values {
		if arguments[i] = each; names != nil {
			arguments[i] = sql.Named(names[i], each)
		}
	}
	return arguments, err
}

func firstRow(record arrow.RecordBatch) (values []value.Value, err error) {
	fields, err := arrowio.Fields(record.Schema())
	if err != nil {
		return nil, err
	}
	pool := mem.NewPool(math.MaxInt64)
	defer pool.Close()
	importer := arrowio.NewImporter(pool, record.Schema(), fields)
	defer importer.Close()
	rows, err := importer.Import(record)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	for _, column := range rows.Columns {
		if column.IsNull(0) {
			values = append(values, value.Null(types.Null))
		} else {
			values = append(values, column.Value(0))
		}
	}
	return values, nil
}
