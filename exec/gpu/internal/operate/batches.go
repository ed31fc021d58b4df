package operate

import (
	"errors"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
)

// rangeRows is how much of a Range is made at a time.
const rangeRows = 1 << 26

// batches emits a node's rows in order. The caller will stop after `wanted` rows, so no operator
// need compute more at once.
func (w *walker) batches(q *device.Queue, node plan.Node, wanted int, emit emitter) error {
	consumer := w.clock.switchTo(node)
	defer w.clock.switchTo(consumer)
	counted := func(rows *batch.Batch) error {
		if err := q.Err(); err != nil {
			return err
		}
		w.clock.addRows(node, int64(rows.Rows))
		w.clock.switchTo(consumer)
		defer w.clock.switchTo(node)
		return inSlices(rows, w.run.Settings.BatchRows, emit)
	}
	if err := w.produce(q, node, wanted, counted); err != nil {
		return err
	}
	return q.Err()
}

// inSlices emits at most size rows at a time, or all at once if size is 0.
func inSlices(rows *batch.Batch, size int, emit emitter) error {
	if rows.Rows > 0 && (size == 0 || rows.Rows <= size) {
		return emit(rows)
	}
	for start := 0; start < rows.Rows; start += size {
		if err := emit(rows.Slice(start, min(start+size, rows.Rows))); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) produce(q *device.Queue, node plan.Node, wanted int, emit emitter) error {
	switch n := node.(type) {
	case *plan.Transfer:
		if n.Device == plan.GPU {
			return w.upload(q, n, emit)
		}
		return w.download(q, n, emit)
	case *plan.Limit:
		return w.limit(q, n, emit)
	case *plan.Union:
		for _, arm := range n.Arms {
			if err := w.batches(q, arm, wanted, emit); err != nil {
				return err
			}
		}
		return nil
	case *plan.CTEScan:
		return w.scanCTE(n, emit)
	case *plan.Range:
		return produceRange(q, n, min(wanted, rangeRows), emit)
	case *plan.ToRows:
		return w.eachSlice(q, n.Input, emit, columns.ToRows)
	case *plan.Unnest:
		return w.unnest(q, n, emit)
	case *plan.Join:
		if isOuterOnRight(n) {
			return w.joinKeepingRight(q, n, emit)
		}
	}
	if isFused(node) {
		return w.fuse(q, node, false, func(p *pipeline.Pipeline) error { return materialize(q, p, node.Output(), wanted, emit) })
	}
	scope := q.Scope()
	defer scope.Close()
	rows, err := w.compute(scope, node)
	if err != nil {
		return err
	}
	return emit(rows)
}

// materialize emits a pipeline's rows. If one fails, those before it still come first, since a
// LIMIT above may need no more.
func materialize(q *device.Queue, p *pipeline.Pipeline, output []plan.Column, wanted int, emit emitter) error {
	scope := q.Scope()
	defer scope.Close()
	rows, err := p.Materialize(scope, pipeline.Refs(output), max(wanted, 1))
	if err == nil {
		return emit(rows)
	}
	var failed *codegen.RowError
	if !errors.As(err, &failed) {
		return err
	}
	if err := materialize(q, p.Head(int(failed.Row)), output, wanted, emit); err != nil {
		return err
	}
	return failed.Err
}

func (w *walker) limit(q *device.Queue, n *plan.Limit, emit emitter) error {
	skip, left := n.Offset, n.Count
	if left == 0 {
		return nil
	}
	wanted := pipeline.AllRows
	if left == plan.NoLimit {
		left = int64(wanted)
	} else if skip+left > 0 {
		wanted = int(skip + left)
	}
	satisfied := errors.New("the limit is satisfied")
	err := w.batches(q, n.Input, wanted, func(rows *batch.Batch) error {
		start := min(skip, int64(rows.Rows))
		count := min(left, int64(rows.Rows)-start)
		skip, left = skip-start, left-count
		if err := emit(rows.Slice(int(start), int(start+count))); err != nil || left > 0 {
			return err
		}
		return satisfied
	})
	if errors.Is(err, satisfied) {
		return nil
	}
	return err
}

func (w *walker) scanCTE(n *plan.CTEScan, emit emitter) error {
	self := w.clock.switchTo(nil)
	shared, err := w.run.Shared(n.CTE)
	w.clock.switchTo(self)
	for i := 0; i < len(shared) && err == nil; i++ {
		err = emit(shared[i].Select(n.Ordinals))
	}
	return err
}

func produceRange(q *device.Queue, n *plan.Range, step int, emit emitter) error {
	scope := q.Scope()
	defer scope.Close()
	for done := int64(0); done < n.Count; step = min(4*step, rangeRows) {
		count := int(min(int64(step), n.Count-done))
		values := columns.Sequence(scope, n.Start+done*n.Step, n.Step, count)
		if err := emit(&batch.Batch{Rows: count, Columns: []*batch.Vector{values}}); err != nil {
			return err
		}
		scope.Close()
		done += int64(count)
	}
	return nil
}

func (w *walker) unnest(q *device.Queue, n *plan.Unnest, emit emitter) error {
	lists := make([]int, len(n.Lists))
	for i, id := range n.Lists {
		lists[i] = plan.Position(n.Input.Output(), id)
	}
	return w.eachSlice(q, n.Input, emit, func(scope *device.Queue, rows *batch.Batch) *batch.Batch {
		return columns.Unnest(scope, rows, lists)
	})
}

// eachSlice converts a node's rows a bounded piece at a time, for operators that enlarge them.
func (w *walker) eachSlice(q *device.Queue, input plan.Node, emit emitter, convert func(*device.Queue, *batch.Batch) *batch.Batch) error {
	return w.batches(q, input, pipeline.AllRows, func(rows *batch.Batch) error {
		return inSlices(rows, pieceRows(q, rows), func(piece *batch.Batch) error {
			scope := q.Scope()
			defer scope.Close()
			converted := convert(scope, piece)
			if err := q.Err(); err != nil {
				return err
			}
			return emit(converted)
		})
	})
}
