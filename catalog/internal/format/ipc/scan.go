package ipc

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

const maxBatchRows = 1 << 17

// scanner makes a part of each record.
type scanner struct {
	*records
	ordinals []int
	needed   *arrow.Schema
	importer *arrowio.Importer
	next     func() (loader, error) // nil before the first part
}

// newScanner takes the records over, even if it fails.
func newScanner(all *records, request plan.ScanRequest, choices arrowio.Choices) (plan.Scanner, error) {
	var stored []arrow.Field
	for _, ordinal := range request.Ordinals {
		stored = append(stored, all.schema.Field(ordinal))
	}
	needed := arrow.NewSchema(stored, nil)
	imported, err := choices.Fields(stored)
	if err != nil {
		all.opened.Close()
		return nil, err
	}
	return &scanner{records: all, ordinals: request.Ordinals, needed: needed, importer: arrowio.NewImporter(request.Memory, needed, imported)}, nil
}

func (s *scanner) Next(ctx context.Context) (_ plan.Part, err error) {
	defer guard(&err)
	if s.next == nil {
		if s.next, err = s.start(ctx, newProjection(s.schema, s.ordinals)); err != nil {
			return nil, err
		}
	}
	load, err := s.next()
	if load == nil {
		return nil, err
	}
	return func(_ context.Context, emit func(*batch.Batch) error) error {
		columns, err := s.neededColumns(load)
		if err != nil {
			return err
		}
		defer columns.Release()
		for start := int64(0); start < columns.NumRows() && err == nil; start += maxBatchRows {
			var rows *batch.Batch
			if rows, err = s.convert(columns, start); err == nil {
				err = emit(rows)
				rows.Release()
			}
		}
		return err
	}, nil
}

// PartBytes implements format.Weighed. It is doubled since a record batch lies on the Go heap, which the collector lets
// grow to twice what is live.
func (s *scanner) PartBytes() int64 { return 2 * s.lastBytes }

func (s *scanner) Close() {
	s.importer.Close()
	s.opened.Close()
}

func (s *scanner) neededColumns(load loader) (_ arrow.RecordBatch, err error) {
	defer guard(&err)
	whole, err := load()
	if err != nil {
		return nil, err
	}
	defer whole.Release()
	columns := make([]arrow.Array, len(s.ordinals))
	for i, ordinal := range s.ordinals {
		columns[i] = whole.Column(ordinal)
	}
	return array.NewRecordBatch(s.needed, columns, whole.rows()), nil
}

func (s *scanner) convert(columns arrow.RecordBatch, start int64) (_ *batch.Batch, err error) {
	defer guard(&err)
	piece := columns.NewSlice(start, min(start+maxBatchRows, columns.NumRows()))
	defer piece.Release()
	return s.importer.Import(piece)
}
