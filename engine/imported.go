package engine

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// importedRows is how many rows of a record are copied at a time, so that a large record needs little memory.
const importedRows = 1 << 17

// imported gives a reader's records as batches, once: as a stream, or as a source that a query reads.
type imported struct {
	ctx      context.Context
	reader   array.RecordReader
	importer *arrowio.Importer
	fields   []types.Field

	record arrow.RecordBatch // the reader's latest
	done   int64             // of its rows
}

// importing starts to read records as those fields. Call release.
func (t *task) importing(reader array.RecordReader, fields []types.Field) *imported {
	return &imported{ctx: t.ctx, reader: reader, importer: arrowio.NewImporter(t.memory, reader.Schema(), fields), fields: fields}
}

func (i *imported) release() { i.importer.Close() }

// Next implements backend.Stream.
func (i *imported) Next() (*batch.Batch, error) {
	for i.ctx.Err() == nil {
		if i.record != nil && i.done < i.record.NumRows() {
			start := i.done
			i.done = min(start+importedRows, i.record.NumRows())
			piece := i.record.NewSlice(start, i.done)
			defer piece.Release()
			return i.importer.Import(piece)
		}
		if i.record = nil; !i.reader.Next() {
			break
		}
		if i.record, i.done = i.reader.RecordBatch(), 0; !i.record.Schema().Equal(i.reader.Schema()) {
			return nil, sqlerr.New(sqlerr.Usage, "a record's schema differs from its reader's")
		}
	}
	if err := i.reader.Err(); err != nil {
		return nil, sqlerr.New(sqlerr.Usage, "reading the Arrow records: %w", err)
	}
	return nil, i.ctx.Err()
}

func (*imported) Close() {}

func (*imported) Name() string                    { return "appended" }
func (i *imported) Schema() []types.Field         { return i.fields }
func (*imported) Stats(int) plan.Stats            { return plan.Stats{NullsUnknown: true} }
func (*imported) Segments() *plan.Segments        { return nil }
func (*imported) Rows() (count int64, exact bool) { return 1 << 20, false }

func (i *imported) Open(_ context.Context, request plan.ScanRequest) (plan.Scanner, error) {
	return &importScanner{source: i, ordinals: request.Ordinals}, nil
}

type importScanner struct {
	source   *imported
	ordinals []int
	ended    bool
	unread   sync.Map // of *batch.Batch
}

func (s *importScanner) Next(context.Context) (plan.Part, error) {
	if s.ended {
		return nil, nil
	}
	rows, err := s.source.Next()
	if s.ended = rows == nil; s.ended {
		return nil, err
	}
	s.unread.Store(rows, nil)
	return func(_ context.Context, emit func(*batch.Batch) error) error {
		s.unread.Delete(rows)
		defer rows.Release()
		return emit(columnsOf(rows, s.ordinals))
	}, nil
}

func (s *importScanner) Close() {
	for rows := range s.unread.Range {
		rows.(*batch.Batch).Release()
	}
	s.unread.Clear()
}
