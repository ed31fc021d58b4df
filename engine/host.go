package engine

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Host is a program in another language that runs a statement. Its arguments have exact SQL types, and its Arrow
// results lie outside the Go heap: see arrowio.Lend.
type Host interface {
	// Frame is asked for a table's name that means nothing else, and gives nil if it has none either. The records
	// must stay valid until the statement ends. Nothing refers to them afterwards.
	Frame(ctx context.Context, name string) (*Frame, error)
}

// Frame is a host's table.
type Frame struct {
	Schema  *arrow.Schema
	Records []arrow.RecordBatch
}

// WithHost says on whose behalf a statement runs.
func WithHost(host Host) Option { return simpleOption("", func(c *config) { c.host = host }) }

func (t *task) findFrame() func(name string) (plan.Source, error) {
	if t.config.host == nil {
		return nil
	}
	return func(name string) (plan.Source, error) {
		frame, err := t.config.host.Frame(t.ctx, name)
		if frame == nil {
			return nil, err
		}
		fields, err := arrowio.Fields(frame.Schema)
		return &frameSource{frame: frame, name: name, fields: fields}, err
	}
}

// frameSource copies the columns that a query reads, a piece at a time on each thread. To share them would let a table
// or a result change with the host's memory.
type frameSource struct {
	frame  *Frame
	name   string
	fields []types.Field
}

const (
	// framePartRows is as many as the CPU hands out at once.
	framePartRows = 64 << 10

	// framePartBytes bounds a part of wide rows, by their average size.
	framePartBytes = 4 << 20
)

func (s *frameSource) Name() string           { return s.name }
func (s *frameSource) Schema() []types.Field  { return s.fields }
func (*frameSource) Stats(int) plan.Stats     { return plan.Stats{NullsUnknown: true} }
func (*frameSource) Segments() *plan.Segments { return nil }

func (s *frameSource) Rows() (count int64, exact bool) {
	for _, record := range s.frame.Records {
		count += record.NumRows()
	}
	return count, true
}

func (s *frameSource) Open(_ context.Context, request plan.ScanRequest) (plan.Scanner, error) {
	var fields []types.Field
	var read []arrow.Field
	for _, ordinal := range request.Ordinals {
		fields, read = append(fields, s.fields[ordinal]), append(read, s.frame.Schema.Field(ordinal))
	}
	schema := arrow.NewSchema(read, nil)
	importer := arrowio.NewImporter(request.Memory, schema, fields)
	return &frameScanner{left: s.frame.Records, ordinals: request.Ordinals, schema: schema, importer: importer}, nil
}

type frameScanner struct {
	left     []arrow.RecordBatch
	start    int64 // the next row of left[0]
	ordinals []int
	schema   *arrow.Schema // of those columns
	importer *arrowio.Importer
}

func (s *frameScanner) Next(context.Context) (plan.Part, error) {
	for len(s.left) > 0 && s.start == s.left[0].NumRows() {
		s.left, s.start = s.left[1:], 0
	}
	if len(s.left) == 0 {
		return nil, nil
	}
	record, start := s.left[0], s.start
	end := min(start+s.partRows(record), record.NumRows())
	s.start = end
	return func(_ context.Context, emit func(*batch.Batch) error) error {
		rows, err := s.read(record, start, end)
		if err != nil {
			return err
		}
		defer rows.Release()
		return emit(rows)
	}, nil
}

func (s *frameScanner) partRows(record arrow.RecordBatch) int64 {
	bytes := int64(1)
	for _, ordinal := range s.ordinals {
		if data := record.Column(ordinal).Data(); data.DataType().ID() != arrow.DICTIONARY {
			bytes += int64(data.SizeInBytes())
		}
	}
	// A slice counts the whole of what it was cut from, so there is a floor.
	const fewest = 2048
	return min(max(framePartBytes*record.NumRows()/bytes, fewest), framePartRows)
}

func (s *frameScanner) read(record arrow.RecordBatch, start, end int64) (_ *batch.Batch, err error) {
	defer sqlerr.Recover(&err)
	columns := make([]arrow.Array, len(s.ordinals))
	for i, ordinal := range s.ordinals {
		columns[i] = array.NewSlice(record.Column(ordinal), start, end)
		defer columns[i].Release()
	}
	part := array.NewRecordBatch(s.schema, columns, end-start)
	defer part.Release()
	return s.importer.Import(part)
}

func (s *frameScanner) Close() { s.importer.Close() }
