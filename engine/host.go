package engine

import (
	"context"
	"slices"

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
	//
	// A column of text that is costly to convert may be a stand-in, with deferredKey. To read one, a scan asks again, on any
	// goroutine, with the positions of its columns.
	Frame(ctx context.Context, name string, columns []int) (*Frame, error)
}

const deferredKey = "gsql.deferred"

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
		ask := func(columns []int) (*Frame, error) { return t.config.host.Frame(t.ctx, name, columns) }
		frame, err := ask(nil)
		if frame == nil {
			return nil, err
		}
		fields, err := arrowio.Fields(frame.Schema)
		source := &frameSource{frame: frame, ask: ask, name: name, fields: fields}
		for ordinal := range fields {
			if source.isDeferred(ordinal) {
				fields[ordinal].Type = types.Varchar
			}
		}
		return source, err
	}
}

// frameSource copies the columns that a query reads, a piece at a time on each thread. To share them would let a table
// or a result change with the host's memory.
type frameSource struct {
	frame  *Frame
	ask    func(columns []int) (*Frame, error)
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

func (s *frameSource) isDeferred(ordinal int) bool {
	return s.frame.Schema.Field(ordinal).Metadata.FindKey(deferredKey) >= 0
}

func (s *frameSource) Open(_ context.Context, request plan.ScanRequest) (_ plan.Scanner, err error) {
	frame := s.frame
	if slices.ContainsFunc(request.Ordinals, s.isDeferred) {
		if frame, err = s.ask(request.Ordinals); err != nil {
			return nil, err
		}
	}
	var fields []types.Field
	var read []arrow.Field
	for _, ordinal := range request.Ordinals {
		fields, read = append(fields, s.fields[ordinal]), append(read, frame.Schema.Field(ordinal))
	}
	schema := arrow.NewSchema(read, nil)
	importer := arrowio.NewImporter(request.Memory, schema, fields)
	return &frameScanner{left: frame.Records, ordinals: request.Ordinals, schema: schema, importer: importer}, nil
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
	rowBytes := int64(1)
	for _, ordinal := range s.ordinals {
		if data := record.Column(ordinal).Data(); data.DataType().ID() != arrow.DICTIONARY {
			rowBytes += int64(data.SizeInBytes()) / int64(data.Offset()+data.Len()) // a slice's buffers hold the rows before it
		}
	}
	const fewest = 1024 // its children hold those after it too
	return min(max(framePartBytes/rowBytes, fewest), framePartRows)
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
