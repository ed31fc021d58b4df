package dispatch

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// samplesPerPart is enough that no part of a sort is likely to be twice its share.
const samplesPerPart = 64

func newParts(shape plan.Node, count int) []*stored {
	parts := make([]*stored, count)
	for i := range parts {
		parts[i] = newStored(shape)
	}
	return parts
}

// splitByHash deals a node's rows into parts in host memory, so that equal keys share a part and
// keep their order. The caller releases the parts, even after an error.
func (w *walker) splitByHash(q *device.Queue, owner, node plan.Node, keys []*expr.Expr, count int) ([]*stored, error) {
	parts := newParts(node, count)
	return parts, w.eachResult(q, node, func(rows *batch.Batch) error {
		return inSlices(rows, rowsIn(rows, w.pieceBytes()), func(piece *batch.Batch) error {
			scope := q.Scope()
			defer scope.Close()
			sink := &partSink{keys: keys, parts: count, numbers: scope.Alloc(4 * piece.Rows)}
			if err := w.start(piece, node).Run(scope, sink, pipeline.Launch{Name: "choose_parts"}); err != nil {
				return withoutRow(err)
			}
			numbers := columns.Positions(sink.numbers, piece.Rows)
			host, err := w.downloadSorted(scope, owner, piece, numbers, []sorting.Key{{Vector: numbers}})
			if err != nil {
				return err
			}
			defer host.Release()
			rows, sorted := withoutLast(host)
			for start := 0; start < len(sorted); {
				end := sort.Search(len(sorted), func(i int) bool { return sorted[i] > sorted[start] })
				parts[sorted[start]].add(rows.Slice(start, end))
				start = end
			}
			return nil
		})
	})
}

// downloadSorted sorts rows with one more column, of INTEGERs, and copies them to the host.
func (w *walker) downloadSorted(q *device.Queue, owner plan.Node, rows *batch.Batch, last *batch.Vector, keys []sorting.Key) (*batch.Batch, error) {
	sorted := &batch.Batch{Rows: rows.Rows, Columns: append(slices.Clip(rows.Columns), last)}
	if order := sorting.Sort(q, keys, rows.Rows).Rows; order.Len() > 0 {
		sorted.Columns = columns.Gather(q, sorted.Columns, order, rows.Rows, false)
	}
	host, err := q.Download(sorted, w.run.Memory)
	if err == nil {
		w.clock.addMoved(owner, host.Size())
	}
	return host, err
}

func withoutLast(host *batch.Batch) (*batch.Batch, []int32) {
	last := len(host.Columns) - 1
	return &batch.Batch{Rows: host.Rows, Columns: host.Columns[:last]}, batch.Values[int32](host.Columns[last])
}

// partSink writes each row's part.
type partSink struct {
	pipeline.PlainSink
	keys    []*expr.Expr
	parts   int
	numbers mem.Span
}

func (s *partSink) Exprs() []*expr.Expr { return s.keys }

func (s *partSink) Consume(row *pipeline.Row) {
	k := row.Kernel
	hash := pipeline.HashKeys(k, row.Needed(s.keys))
	// Mixed once more, or all keys of a part would crowd into one stretch of its hash table.
	k.Line("%s[%s] = hashed_slot(mix_key(%s, 1), %s);", k.Pointer("i32", s.numbers), row.Index, hash, k.Param("u32", uint64(s.parts)))
}

func (s *partSink) Take(frame *pipeline.Frame) error {
	keys, err := frame.Needed(s.keys)
	if err != nil {
		return err
	}
	views := make([]abi.ColumnView, len(keys))
	for i, key := range keys {
		views[i] = key.View()
	}
	abi.PartOfKeys.LaunchOver(frame.Queue, frame.Rows, abi.PartOfKeysParams{
		Rows: frame.Rows, Source: frame.Source(), Keys: frame.Queue.Put(mem.Of(views).Bytes()).Address(), KeyCount: len(views),
		Parts: s.parts, Numbers: s.numbers.Address(),
	})
	return nil
}

// splitInOrder deals rows into parts such that each part sorts before the next. No two rows may have
// equal keys. The caller releases the parts, even after an error.
func (w *walker) splitInOrder(q *device.Queue, owner plan.Node, all *stored, keys []plan.SortKey, count int) ([]*stored, error) {
	scope := q.Scope()
	defer scope.Close()
	pivots, err := w.choosePivots(scope, all, keys, count)
	if err != nil {
		return nil, err
	}
	parts := newParts(all, pivots.Rows+1)
	return parts, w.produce(q, all, 0, func(piece *batch.Batch) error {
		scope := q.Scope()
		defer scope.Close()
		// The pivots are sorted along with the rows, and the parts lie between them.
		both := columns.Concat(scope, []*batch.Batch{pivots, piece})
		if err := q.Err(); err != nil {
			return err
		}
		positions := sorting.Identity(scope, both.Rows)
		host, err := w.downloadSorted(scope, owner, both, columns.Positions(positions, both.Rows), keysWithoutFacts(both, all, keys))
		if err != nil {
			return err
		}
		defer host.Release()
		rows, origins := withoutLast(host)
		start := 0
		for at, origin := range origins {
			if int(origin) < pivots.Rows {
				parts[origin].add(rows.Slice(start, at))
				start = at + 1
			}
		}
		parts[pivots.Rows].add(rows.Slice(start, rows.Rows))
		return nil
	})
}

// A pivot repeats a row, so a column that was unique is so no longer.
func keysWithoutFacts(rows *batch.Batch, shape plan.Node, keys []plan.SortKey) []sorting.Key {
	found := sorting.Keys(rows, shape, keys)
	for i := range found {
		found[i].Facts.Unique = false
	}
	return found
}

// choosePivots gives fewer than count rows, in order, that cut all rows into even parts.
func (w *walker) choosePivots(q *device.Queue, all *stored, keys []plan.SortKey, count int) (*batch.Batch, error) {
	sample := newStored(all)
	defer sample.release()
	stride, next := max(int(all.MaxRows)/(count*samplesPerPart), 1), 0
	// The steps are random, because a fixed stride could match a period in the keys and sample the same key every
	// time.
	steps := rand.New(rand.NewPCG(0, 0))
	for _, rows := range all.batches {
		var picked []int32
		for ; next < rows.Rows; next += 1 + steps.IntN(2*stride-1) {
			picked = append(picked, int32(next))
		}
		next -= rows.Rows
		drawn, err := batch.GatherBatch(w.run.Memory, rows, picked)
		if err != nil {
			return nil, err
		}
		sample.add(drawn)
		drawn.Release()
	}
	drawn, err := w.whole(q, sample)
	if err != nil {
		return nil, err
	}
	sorted := sorting.Run(q, drawn, &plan.Sort{Input: all, Keys: keys})
	var picked []int32
	for part := 1; part < min(count, drawn.Rows); part++ {
		picked = append(picked, int32(part*drawn.Rows/min(count, drawn.Rows)))
	}
	pivots := columns.Gather(q, sorted.Columns, q.Put(mem.Of(picked).Bytes()), len(picked), false)
	return &batch.Batch{Rows: len(picked), Columns: pivots}, q.Err()
}

// numbered gives rows one more column, which counts them from 0, and returns that column.
func (w *walker) numbered(all *stored) (plan.Column, error) {
	column := w.helperColumn(types.BigInt)
	all.columns = append(slices.Clip(all.columns), column)
	next := int64(0)
	for i, rows := range all.batches {
		span, err := w.run.Memory.Alloc(8 * rows.Rows)
		if err != nil {
			return column, err
		}
		for row, numbers := 0, mem.View[int64](span); row < rows.Rows; row, next = row+1, next+1 {
			numbers[row] = next
		}
		numbers := &batch.Vector{Type: types.BigInt, Storage: types.Int64, Len: rows.Rows, Values: span}
		all.batches[i] = &batch.Batch{Rows: rows.Rows, Columns: append(slices.Clip(rows.Columns), numbers)}
	}
	return column, nil
}
