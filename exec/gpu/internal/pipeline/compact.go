package pipeline

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	compactThreads = 512
	compactShared  = compactThreads * maxRowsPerThread * 8

	// With fewer rows, the launches that compaction saves cost less than planning it.
	compactFromRows = 1 << 14

	// A thread holds all its rows' results in registers, which this many bytes a row leave room for.
	compactRowBytes = 24
)

// compact filters and writes the results in a single kernel (stream compaction). That beats selecting rows and
// then gathering them where so many survive that the columns would be read in full anyway. It returns nil where
// it does not apply; every result must be a fixed-width value that cannot be NULL.
func (p *Pipeline) compact(q *device.Queue, exprs []*expr.Expr) (*batch.Batch, error) {
	if p.rows < compactFromRows || p.maxRows > float64(p.rows) || p.Expected() < queueBelow*float64(p.rows) ||
		q.Info().SharedMemory < compactShared+1024 || !capability.Fusable(exprs...) {
		return nil, nil
	}
	scope := q.Scope()
	defer scope.Close()
	sink := &compactSink{queue: scope, exprs: exprs}
	rowBytes := 0
	for _, v := range p.Describe(scope, exprs) {
		out := &batch.Vector{Type: v.Type, Storage: min(v.Storage, v.Type.Physical())}
		if v.Vector != nil {
			out.Storage, out.Dict = min(out.Storage, v.Vector.Storage), v.Dict
		}
		width := out.Storage.Width()
		if rowBytes += width; width == 0 || width > 8 || v.Null != "false" || v.Dict != out.Dict || rowBytes > compactRowBytes {
			return nil, nil
		}
		sink.columns = append(sink.columns, out)
	}
	for _, out := range sink.columns {
		out.Values = scope.Alloc(p.rows * out.Storage.Width())
	}
	sink.progress = scope.Zeroed(8 * (3 + p.rows/compactThreads))
	if err := p.Run(scope, sink, Launch{Name: "compact", Threads: compactThreads, SharedBytes: compactShared, Ticket: sink.progress.Slice(8, 16)}); err != nil {
		return nil, err
	}
	total, err := device.Words(scope, sink.progress.Slice(0, 8))
	result := &batch.Batch{Rows: int(total[0])}
	for _, out := range sink.columns {
		result.Columns = append(result.Columns, q.KeepVector(out.Slice(0, result.Rows)))
	}
	return result, err
}

type compactSink struct {
	PlainSink
	queue    *device.Queue
	exprs    []*expr.Expr
	columns  []*batch.Vector
	progress mem.Span // the total, the ticket, and a state for each tile
	taken    int      // in steps
}

func (s *compactSink) Exprs() []*expr.Expr { return s.exprs }
func (s *compactSink) Reset()              { s.queue.Fill(s.progress, 0) }

func (s *compactSink) Begin(k *codegen.Kernel, loop Loop) {
	k.Line("u32 kept = 0;")
	for i, out := range s.columns {
		k.Line("%s result_%d[%d] = {};", codegen.CType(out.Storage), i, loop.RowsPerThread)
	}
}

func (s *compactSink) Consume(row *Row) {
	for i, v := range row.Needed(s.exprs) {
		row.Kernel.Line("result_%d[item] = %s;", i, row.Kernel.As(v, s.columns[i].Storage))
	}
	row.Kernel.Line("kept |= 1u << item;")
}

func (s *compactSink) EndTile(k *codegen.Kernel, loop Loop) {
	progress := k.Pointer("u64", s.progress)
	k.Line("Compaction<%d> compaction(kept, %s + 2, tiles.number);", loop.RowsPerThread, progress)
	for i, out := range s.columns {
		k.Line("compaction.store(%s, result_%d);", k.Pointer(codegen.CType(out.Storage), out.Values), i)
	}
	k.Line("if (base < %s && base + %d >= %[1]s) *%[3]s = compaction.before_tile + compaction.in_tile;", loop.Rows, loop.RowsPerThread, progress)
	k.Line("kept = 0;")
}

func (s *compactSink) Take(frame *Frame) error {
	results, err := frame.Needed(s.exprs)
	for i, result := range results {
		out := s.columns[i]
		width := out.Storage.Width()
		frame.Queue.Fail(result.Agrees(out.Dict))
		frame.Copy(result, abi.CopyValues, abi.ColumnOut{Values: columns.From(out.Values, s.taken*width).Address(), Width: width})
	}
	s.taken += frame.Rows
	device.SetWord(s.queue, s.progress, s.taken)
	return err
}
