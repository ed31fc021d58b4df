package pipeline

import (
	"errors"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// selection is the rows that survive a pipeline, as int32 positions in its source and its sides.
type selection struct {
	count  int
	source mem.Span // absent where every row survives, in order
	sides  map[*Side]mem.Span
}

func (p *Pipeline) selectRows(q *device.Queue, sides []*Side, limit int) (selection, error) {
	switch {
	case len(p.stages) == 0 || p.rows == 0 && len(sides) == 0:
		return selection{count: min(p.rows, limit)}, nil
	case p.maxRows > float64(p.rows):
	// Where most rows survive a join, keeping their order costs little, and spares a sort that would restore it.
	case len(sides) == 0 || p.rows > 0 && limit >= p.rows && p.Expected() >= queueBelow*float64(p.rows):
		return p.selectInOrder(q, sides, limit)
	}
	return p.selectInAnyOrder(q, sides, limit)
}

func (p *Pipeline) selectInOrder(q *device.Queue, sides []*Side, limit int) (selection, error) {
	sink := &bitmapSink{queue: q, bitmap: q.Zeroed(batch.BitmapBytes(p.rows)), sides: sides}
	for range sides {
		sink.picks = append(sink.picks, columns.Positions(q.Alloc(4*p.rows), p.rows))
	}
	if err := p.Run(q, sink, Launch{Name: "select"}); err != nil {
		return selection{}, err
	}
	positions, count := columns.SelectBits(q, sink.bitmap, p.rows)
	if count == p.rows {
		positions = mem.Span{}
	} else if len(sides) > 0 {
		sink.picks = columns.Gather(q, sink.picks, positions, count, false)
	}
	selected := selection{count: min(count, limit), source: positions, sides: map[*Side]mem.Span{}}
	for i, side := range sides {
		selected.sides[side] = sink.picks[i].Values
	}
	return selected, q.Err()
}

// bitmapSink sets a bit for each surviving source row, and notes the row that it picked of each side.
type bitmapSink struct {
	PlainSink
	queue   *device.Queue
	bitmap  mem.Span
	sides   []*Side
	picks   []*batch.Vector // for each side, by source row
	pointer string
	queued  bool
}

func (s *bitmapSink) Exprs() []*expr.Expr { return nil }
func (s *bitmapSink) Reset()              { s.queue.Fill(s.bitmap, 0) }

func (s *bitmapSink) Begin(k *codegen.Kernel, loop Loop) {
	s.pointer, s.queued = k.Pointer("u32", s.bitmap), loop.Queued
	if !s.queued {
		k.Line("u32 kept = 0;")
	}
}

func (s *bitmapSink) Consume(row *Row) {
	for i, side := range s.sides {
		picked := row.Picked(side)
		row.Kernel.Line("%s[%s] = %s;", row.Kernel.Pointer("i32", s.picks[i].Values), row.Index, picked)
	}
	if s.queued {
		row.Kernel.Line("set_bit_atomically(%s, %s);", s.pointer, row.Index)
	} else {
		row.Kernel.Line("kept |= 1u << item;")
	}
}

func (s *bitmapSink) EndTile(k *codegen.Kernel, loop Loop) {
	if !s.queued {
		k.Line("store_kept<%d>(%s, base, %s, kept);", loop.RowsPerThread, s.pointer, loop.Rows)
		k.Line("kept = 0;")
	}
}

func (s *bitmapSink) Take(frame *Frame) error {
	abi.MarkRows.LaunchOver(s.queue, frame.Rows, abi.MarkRowsParams{Rows: frame.Rows, Source: frame.Source(), Bitmap: s.bitmap.Address()})
	for i, side := range s.sides {
		abi.ScatterPicks.LaunchOver(s.queue, frame.Rows, abi.ScatterPicksParams{
			Rows: frame.Rows, Source: frame.Source(), Picked: frame.Picked(side).Address(), BySource: s.picks[i].Values.Address(),
		})
	}
	return nil
}

// selectInAnyOrder guesses the room that the survivors need. The kernel counts them even where
// they do not fit, so a second launch always does.
func (p *Pipeline) selectInAnyOrder(q *device.Queue, sides []*Side, limit int) (selection, error) {
	// Room for every source row is cheap beside a second launch, unless memory is short.
	affordable := float64(q.Info().Memory) / 16 / float64(4*(1+len(sides)))
	guess := max(2*p.Expected(), float64(p.rows)) + 1024
	capacity := int(min(guess, affordable, p.maxRows, float64(limit)))
	for {
		attempt := q.Scope()
		found, err := p.appendRows(attempt, sides, capacity, capacity == limit)
		found.count = min(found.count, limit)
		if err == nil && found.count <= capacity {
			q.Keep(found.source)
			for _, rows := range found.sides {
				q.Keep(rows)
			}
			attempt.Close()
			return found, nil
		}
		attempt.Close()
		if err != nil {
			return selection{}, err
		}
		if capacity = found.count; capacity > batch.MaxRows {
			return selection{}, sqlerr.New(sqlerr.Resource, "a join gives %d rows, more than one GPU batch holds", capacity)
		}
	}
}

func (p *Pipeline) appendRows(q *device.Queue, sides []*Side, capacity int, enough bool) (selection, error) {
	sink := &appendSink{enough: enough, queue: q, counter: q.Zeroed(8), capacity: capacity, order: sides}
	sink.source, sink.sides = q.Alloc(4*capacity), map[*Side]mem.Span{}
	for _, side := range sides {
		sink.sides[side] = q.Alloc(4 * capacity)
	}
	if err := p.Run(q, sink, Launch{Name: "pair"}); err != nil {
		return selection{}, err
	}
	count, err := device.Words(q, sink.counter)
	sink.count = int(count[0])
	return sink.selection, err
}

// appendSink lists each survivor's rows wherever a shared counter says.
type appendSink struct {
	PlainSink
	selection
	queue    *device.Queue
	counter  mem.Span
	capacity int
	order    []*Side
	enough   bool // no row past the capacity is wanted
}

func (s *appendSink) Exprs() []*expr.Expr { return nil }
func (s *appendSink) Cost() int           { return 3 * stageCost }
func (s *appendSink) Reset()              { s.queue.Fill(s.counter, 0) }

// Begin turns off the early exit where rows are queued: the queue needs all of a warp's threads until the end.
func (s *appendSink) Begin(_ *codegen.Kernel, loop Loop) { s.enough = s.enough && !loop.Queued }

func (s *appendSink) Consume(row *Row) {
	k := row.Kernel
	picked := make([]string, len(s.order))
	for i, side := range s.order {
		picked[i] = row.Picked(side)
	}
	place := k.Name("place")
	k.Line("const i64 %s = claim_place(%s);", place, k.Pointer("u64", s.counter))
	capacity := k.Param("i64", uint64(s.capacity))
	if s.enough {
		k.Line("if (%s >= %s) return;", place, capacity)
	}
	row.Open("if (%s < %s)", place, capacity)
	k.Line("%s[%s] = %s;", k.Pointer("i32", s.source), place, row.Index)
	for i, side := range s.order {
		k.Line("%s[%s] = %s;", k.Pointer("i32", s.sides[side]), place, picked[i])
	}
}

func (s *appendSink) Take(frame *Frame) error {
	if room := s.capacity - s.count; room > 0 {
		kept := 4 * min(room, frame.Rows)
		source := frame.Queue.Alloc(4 * frame.Rows)
		frame.writeSource(source)
		s.queue.Copy(columns.From(s.source, 4*s.count), source.Slice(0, kept))
		for side, rows := range s.sides {
			s.queue.Copy(columns.From(rows, 4*s.count), frame.Picked(side).Slice(0, kept))
		}
	}
	s.count += frame.Rows
	if device.SetWord(s.queue, s.counter, s.count); s.enough && s.count >= s.capacity {
		return ErrEnough
	}
	return nil
}

// Count runs the pipeline for its stages' effects, and counts the survivors.
func (p *Pipeline) Count(q *device.Queue) (int64, error) {
	if len(p.stages) == 0 {
		return int64(p.rows), nil
	}
	scope := q.Scope()
	defer scope.Close()
	sink := &countSink{queue: scope, total: scope.Zeroed(8)}
	runErr := p.Run(scope, sink, Launch{Name: "count"})
	total, readErr := device.Words(scope, sink.total)
	if runErr != nil {
		return 0, runErr
	}
	return int64(total[0]), readErr
}

type countSink struct {
	PlainSink
	queue *device.Queue
	total mem.Span
	taken int // in steps
}

func (s *countSink) Exprs() []*expr.Expr             { return nil }
func (s *countSink) Reset()                          { s.queue.Fill(s.total, 0) }
func (s *countSink) Begin(k *codegen.Kernel, _ Loop) { k.Line("u64 counted = 0;") }
func (s *countSink) Consume(row *Row)                { row.Kernel.Line("counted++;") }

func (s *countSink) End(k *codegen.Kernel) {
	k.Line("add_across_warp(%s, counted);", k.Pointer("u64", s.total))
}

func (s *countSink) Take(frame *Frame) error {
	s.taken += frame.Rows
	device.SetWord(s.queue, s.total, s.taken)
	return nil
}

// atSourceRow renumbers a RowError from a position in the selection to the source row at that position.
func (s selection) atSourceRow(q *device.Queue, err error) error {
	var failed *codegen.RowError
	if !errors.As(err, &failed) || s.source.Len() == 0 {
		return err
	}
	source := make([]int32, 1)
	if readErr := q.Read(mem.Of(source).Bytes(), s.source.Slice(4*int(failed.Row), 4*int(failed.Row)+4)); readErr != nil {
		return readErr
	}
	return &codegen.RowError{Row: int64(source[0]), Err: failed.Err}
}
