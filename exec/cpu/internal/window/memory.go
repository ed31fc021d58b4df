package window

import (
	"bytes"
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/order"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// The sort's marks.
const (
	newPeers uint8 = iota + 1
	newPartition
)

// inMemory is rows in memory, and their order.
type inMemory struct {
	window
	input   *batch.Batch
	rows    []int32 // the input row at each position
	unmoved bool    // each row is at its own position

	// The first position of each, and then the number of rows. Peers is nil unless a call needs it.
	partitions, peers []int32

	arguments  map[expr.ColumnID]*argument
	aggregates []aggregate // by call; nil for one that is not an aggregate
	seekIsFar  bool        // starting a cursor inside a partition costs a pass over its rows so far
}

// Flow is a node's rows: the input columns kept, then the calls' results.
func Flow(env *flow.Env, node *plan.Window, input *flow.Flow, kept []plan.Column) *flow.Flow {
	w := &inMemory{window: window{env: env, node: node, columns: input.Columns}, arguments: map[expr.ColumnID]*argument{}}
	results := node.Output()[len(node.Kept):]
	return flow.From(node, slices.Concat(kept, results), func(ctx context.Context) (_ *flow.Source, err error) {
		if w.input, err = env.Materialize(ctx, input, node); err != nil {
			return nil, err
		}
		w.ctx, w.rowCount = ctx, int64(w.input.Rows)
		w.held.add(w.input)
		passed := w.input.Select(flow.Positions(w.columns, kept))
		if fractions := w.quantilesToSelect(); fractions != nil {
			return w.selected(passed, fractions)
		}
		if w.readsOnlyEnds() && w.canScore() {
			if d, err := w.dense(mostScannedPartitions); err != nil {
				return nil, err
			} else if d != nil {
				return d.ends(passed)
			}
		}
		if err := w.prepare(); err != nil {
			return nil, err
		}
		if node.AnyOrder || w.unmoved {
			return w.source(passed), nil
		}
		return w.inInputOrder(passed, results)
	}).OnClose(w.held.Release)
}

func (w *inMemory) prepare() error {
	defer w.env.Time(w.node)()
	var orderMark uint8
	if slices.ContainsFunc(w.node.Calls, needsPeers) {
		orderMark = newPeers
	}
	within := order.KeysOf(w.input, w.columns, w.node.Order, false, orderMark)
	err := w.sort(append(within, order.KeysOf(w.input, w.columns, w.node.TieBreak, true, 0)...), orderMark)
	if err == nil {
		w.longestResults, err = w.resultBytes(w.input)
	}
	w.aggregates = make([]aggregate, len(w.node.Calls))
	for i := 0; err == nil && i < len(w.aggregates); i++ {
		if c := w.node.Calls[i]; isAggregate(c) {
			w.aggregates[i], err = w.aggregate(c)
			w.seekIsFar = w.seekIsFar || !collects(c)
		} else if skipsNulls(c) {
			_, err = w.argument(c.Args[0])
		}
	}
	return err
}

func (w *inMemory) column(id expr.ColumnID) *batch.Vector { return w.columnOf(w.input, id) }

// sort orders the rows by partition, and then by some keys within it.
func (w *inMemory) sort(within []order.Key, orderMark uint8) error {
	var by []order.Key
	for _, id := range w.node.Partition {
		by = append(by, order.Key{Vector: w.column(id), Mark: newPartition})
	}
	sorted, err := order.Sort(w.ctx, w.env, w.input.Rows, append(by, within...))
	if err != nil {
		return err
	}
	defer sorted.Marks.Release()
	w.rows, w.unmoved, w.held = sorted.Rows.Values, sorted.Unmoved, append(w.held, &sorted.Rows)
	if w.partitions, err = w.starts(sorted.Marks.Values, newPartition); err == nil && orderMark != 0 {
		w.peers, err = w.starts(sorted.Marks.Values, newPeers)
	}
	return err
}

// starts lists position 0, the positions with at least that mark, and the end.
func (w *inMemory) starts(marks []uint8, least uint8) ([]int32, error) {
	size := w.env.RangeRows()
	before := make([]int, len(marks)/size+2)
	err := w.env.Ranges(w.ctx, len(marks), func(_, start, end int) error {
		for mark := least; mark <= newPartition; mark++ {
			before[start/size+1] += bytes.Count(marks[start:end], []byte{mark})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	before[0] = 1
	for i := range len(before) - 1 {
		before[i+1] += before[i]
	}
	starts, err := allocate[int32](w, before[len(before)-1]+1)
	if err != nil {
		return nil, err
	}
	starts[0], starts[len(starts)-1] = 0, int32(len(w.rows))
	return starts, w.env.Ranges(w.ctx, len(marks), func(_, start, _ int) error {
		for next, end := before[start/size], before[start/size+1]; next < end; start++ {
			starts[next] = int32(start)
			next += column.Bool(marks[start] >= least)
		}
		return nil
	})
}

// allocate gives an array that lasts as long as the window.
func allocate[T any](w *inMemory, count int) ([]T, error) {
	array := &column.Array[T]{}
	w.held.add(array)
	err := array.Make(w.env.Memory, count)
	return array.Values, err
}

// partitionAt finds the partition that holds a position, or the last. Number is a guess at it, and is corrected.
func (w *inMemory) partitionAt(position int64, number *int) interval {
	*number = containing(w.partitions[:len(w.partitions)-1], position, *number)
	return interval{int64(w.partitions[*number]), int64(w.partitions[*number+1])}
}

// source gives the rows in the window's order.
func (w *inMemory) source(passed *batch.Batch) *flow.Source {
	next, sorted := 0, &memoryStore{w, passed}
	return &flow.Source{Rows: int64(len(w.rows)), Next: func(_ context.Context, rows int) (flow.Morsel, error) {
		start := next
		if start == len(w.rows) {
			return nil, nil
		}
		end := w.morselEnd(start, rows)
		next = end
		return func(worker *flow.Worker, emit flow.Emit) error {
			var held resources
			defer held.Release()
			cursors := make([]cursor, len(w.aggregates))
			for i, begin := range w.aggregates {
				if begin != nil {
					cursors[i] = begin(&held)
				}
			}
			return w.compute(&worker.Scratch, sorted, cursors, int64(start), int64(end), emit)
		}, nil
	}}
}

// morselEnd prefers the end of a partition, and cuts a long one into few pieces, if seeking is costly.
func (w *inMemory) morselEnd(start, rows int) int {
	end := min(start+rows, len(w.rows))
	if !w.seekIsFar {
		return end
	}
	return min(int(w.partitionAt(int64(end-1), new(int)).to), end+max(rows, len(w.rows)/w.env.Threads-rows))
}

// inInputOrder computes all the results, and then hands them out beside the input's rows.
func (w *inMemory) inInputOrder(passed *batch.Batch, results []plan.Column) (*flow.Source, error) {
	computed, err := w.env.Materialize(w.ctx, flow.From(w.node, results, func(context.Context) (*flow.Source, error) {
		return w.source(&batch.Batch{}), nil
	}), w.node)
	if err != nil {
		return nil, err
	}
	w.held.add(computed)
	positions, err := w.inverse(w.rows)
	return w.env.Generated(len(w.rows), func(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
		out, err := batch.GatherBatch(scratch, computed, positions[start:end])
		if err == nil {
			out.Columns = append(passed.Slice(start, end).Columns, out.Columns...)
		}
		return out, err
	}), err
}

func (w *inMemory) inverse(permutation []int32) ([]int32, error) {
	inverse, err := allocate[int32](w, len(permutation))
	if err != nil {
		return nil, err
	}
	return inverse, w.env.Ranges(w.ctx, len(permutation), func(_, start, end int) error {
		for i, target := range permutation[start:end] {
			inverse[target] = int32(start + i)
		}
		return nil
	})
}
