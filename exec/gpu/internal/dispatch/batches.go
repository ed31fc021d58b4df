package dispatch

import (
	"errors"
	"math"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// batches emits a node's rows in order. The caller will stop after `wanted` rows, so no operator
// need compute more at once.
func (w *walker) batches(q *device.Queue, node plan.Node, wanted int, emit emitter) error {
	return w.batchesOf(q, node, wanted, w.run.Settings.BatchRows, emit)
}

// batchesOf is batches with a cap on their rows, or none if size is 0.
func (w *walker) batchesOf(q *device.Queue, node plan.Node, wanted, size int, emit emitter) error {
	consumer := w.clock.switchTo(node)
	defer w.clock.switchTo(consumer)
	counted := func(rows *batch.Batch) error {
		if err := q.Err(); err != nil {
			return err
		}
		w.clock.addRows(node, int64(rows.Rows))
		w.clock.switchTo(consumer)
		defer w.clock.switchTo(node)
		return inSlices(rows, size, emit)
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
		if n.Device == plan.CPU {
			return w.download(q, n, emit)
		}
		return w.upload(q, n, emit)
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
		return produceRange(q, n, wanted, int(w.pieceBytes()/8), emit)
	case *plan.ToRows:
		return w.eachSlice(q, n.Input, emit, columns.ToRows)
	case *plan.Unnest:
		return w.unnest(q, n, emit)
	case *plan.Scan:
		return w.scan(q, n, wanted, emit)
	case *stored:
		return w.uploadHeld(q, n, n.batches, emit)
	case *plan.Aggregate:
		return w.aggregate(q, n, emit)
	case *plan.Sort:
		return w.sort(q, n, emit)
	case *plan.Window:
		return w.window(q, n, emit)
	case *plan.Filter, *plan.Project, *plan.Join:
		if join, isJoin := node.(*plan.Join); isJoin && isOuterOnRight(join) {
			return w.joinKeepingRight(q, join, emit)
		}
		return w.fuse(q, node, false, func(p *pipeline.Pipeline, _ bool) error { return materialize(q, p, node.Output(), wanted, emit) })
	}
	return sqlerr.New(sqlerr.Internal, "a %T was placed on the GPU, which cannot run it", node)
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
	wanted := pipeline.AllRows
	if n.Count != plan.NoLimit && n.Offset+n.Count > 0 {
		wanted = int(n.Offset + n.Count)
	}
	return limited(n.Offset, n.Count, emit, func(emit emitter) error { return w.batches(q, n.Input, wanted, emit) })
}

// limited skips some of the rows that produce gives, emits some, and then stops it.
func limited(skip, left int64, emit emitter, produce func(emitter) error) error {
	switch left {
	case 0:
		return nil
	case plan.NoLimit:
		left = math.MaxInt64
	}
	satisfied := errors.New("the limit is satisfied")
	err := produce(func(rows *batch.Batch) error {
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

// A running kernel cannot be canceled, so a range comes in pieces that a kernel gets through quickly, even where
// more rows would fit in memory.
const mostRangeRows = 1 << 27

func produceRange(q *device.Queue, n *plan.Range, wanted, most int, emit emitter) error {
	most = min(most, mostRangeRows)
	scope := q.Scope()
	defer scope.Close()
	for done, step := int64(0), min(wanted, most); done < n.Count; step = min(4*step, most) {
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
		rowBytes := rows.Size()/int64(rows.Rows) + 8*int64(len(rows.Columns)) + 8 // each column may grow to a word
		return inSlices(rows, w.resultRows(rowBytes), func(piece *batch.Batch) error {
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
