package dispatch

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/exec/gpu/internal/window"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// operation turns all of an operator's input, or all of a part, into its output.
type operation func(q *device.Queue, rows *batch.Batch) (*batch.Batch, error)

// apply runs an operation on rows of the input scope, and closes that before it emits the result.
func apply(input *device.Queue, rows *batch.Batch, run operation, emit emitter) error {
	output := input.Scope()
	defer input.Close()
	defer output.Close()
	rows, err := run(input, rows)
	if err == nil {
		err = input.Err()
	}
	if err != nil {
		return err
	}
	keep(output, rows)
	input.Close()
	return emit(rows)
}

// applyWhole is apply for a store whose rows are all on the device.
func (s *store) applyWhole(run operation, emit emitter) error {
	scope := s.queue.Scope()
	defer scope.Close()
	rows, err := s.held.take(scope, s.shape.Output())
	if err != nil {
		return err
	}
	return apply(scope, rows, run, emit)
}

func (w *walker) applyToParts(q *device.Queue, parts []*stored, run operation, emit emitter) error {
	return w.overlapped(q, oneAhead, func() loader {
		if len(parts) == 0 {
			return nil
		}
		part := parts[0]
		parts = parts[1:]
		return func(scope *device.Queue) (*batch.Batch, error) { return w.whole(scope, part) }
	}, func(scope *device.Queue, rows *batch.Batch) error { return apply(scope, rows, run, emit) })
}

func sortBy(n *plan.Sort) operation {
	return func(q *device.Queue, rows *batch.Batch) (*batch.Batch, error) { return sorting.Run(q, rows, n), nil }
}

func (w *walker) sort(q *device.Queue, n *plan.Sort, emit emitter) error {
	input := w.newStore(q, n, n.Input)
	defer input.close()
	reduced := 0
	err := w.eachResult(q, n.Input, func(rows *batch.Batch) error {
		if n.Limit == 0 || int64(rows.Rows) <= n.Limit {
			return input.add(rows)
		}
		reduced++
		return apply(q.Scope(), rows, sortBy(n), input.add)
	})
	if err != nil {
		return err
	}
	if input.onHost == nil {
		if reduced == 1 && len(input.held.batches) == 1 {
			return emit(input.held.batches[0])
		}
		return input.applyWhole(sortBy(n), emit)
	}
	// Numbering the rows keeps the sort stable, and lets a run of equal keys be cut anywhere.
	number, err := w.numbered(input.onHost)
	if err != nil {
		return err
	}
	keys := slices.Concat(n.Keys, n.TieBreak, []plan.SortKey{{Column: number.ID}})
	return limited(0, orNoLimit(n.Limit), emit, func(emit emitter) error { return w.sortInParts(q, input, keys, emit) })
}

func orNoLimit(limit int64) int64 {
	if limit == 0 {
		return plan.NoLimit
	}
	return limit
}

// sortInParts sorts a store's host rows by keys that tell all rows apart. It drops their last column.
func (w *walker) sortInParts(q *device.Queue, input *store, keys []plan.SortKey, emit emitter) error {
	parts, err := w.splitInOrder(q, input.owner, input.onHost, keys, input.parts())
	defer releaseAll(parts)
	if input.onHost.release(); err != nil {
		return err
	}
	return w.applyToParts(q, parts, sortBy(&plan.Sort{Input: input.onHost, Keys: keys}), func(rows *batch.Batch) error {
		return emit(&batch.Batch{Rows: rows.Rows, Columns: rows.Columns[:len(rows.Columns)-1]})
	})
}

func windowOf(n *plan.Window) operation {
	return func(q *device.Queue, rows *batch.Batch) (*batch.Batch, error) { return window.Run(q, rows, n) }
}

func (w *walker) window(q *device.Queue, n *plan.Window, emit emitter) error {
	input := w.newStore(q, n, n.Input)
	defer input.close()
	if err := input.fill(len(n.Partition) > 0); err != nil {
		return err
	}
	if input.onHost == nil {
		return input.applyWhole(windowOf(n), emit)
	}
	return w.windowInParts(q, n, input, emit)
}

// windowInParts splits by partition. If the order matters, row numbers go along and restore it.
func (w *walker) windowInParts(q *device.Queue, n *plan.Window, input *store, emit emitter) error {
	each := *n
	each.Input, each.AnyOrder = input.onHost, true
	var number plan.Column
	if !n.AnyOrder {
		var err error
		if number, err = w.numbered(input.onHost); err != nil {
			return err
		}
		each.Kept = append(slices.Clip(n.Kept), number)
	}
	keys := make([]*expr.Expr, len(n.Partition))
	for i, id := range n.Partition {
		keys[i] = n.Input.Output()[plan.Position(n.Input.Output(), id)].Ref()
	}
	parts, err := w.splitByHash(q, n, input.onHost, keys, input.parts())
	defer releaseAll(parts)
	if input.onHost.release(); err != nil {
		return err
	}
	if n.AnyOrder {
		return w.applyToParts(q, parts, windowOf(&each), emit)
	}

	output := w.newStore(q, n, &stored{Info: n.Info, columns: append(slices.Clip(n.Output()), number)})
	defer output.close()
	if err := output.moveToHost(); err != nil {
		return err
	}
	err = w.applyToParts(q, parts, windowOf(&each), func(rows *batch.Batch) error {
		at := len(n.Kept)
		return output.add(&batch.Batch{Rows: rows.Rows, Columns: slices.Concat(rows.Columns[:at], rows.Columns[at+1:], rows.Columns[at:at+1])})
	})
	if err != nil {
		return err
	}
	return w.sortInParts(q, output, []plan.SortKey{{Column: number.ID}}, emit)
}
