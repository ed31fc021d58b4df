package dispatch

import (
	"errors"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// workBytesPerRow is about what sorting or hashing needs for a row, beside its columns.
const workBytesPerRow = 16

// weight estimates the device memory needed to work on the rows: their columns, and workBytesPerRow. For a slice
// of a string column on the device, it counts the bytes of the whole column.
func weight(rows *batch.Batch) int64 { return int64(rows.Rows)*workBytesPerRow + rows.OwnBytes() }

// rowsIn is how many such rows have that weight.
func rowsIn(rows *batch.Batch, bytes int64) int { return rowsWithin(rows.Rows, weight(rows), bytes) }

// rowsWithin is how many of some rows of that total weight fit the room, and at least one.
func rowsWithin(rows int, total, room int64) int {
	return int(max(float64(rows)*float64(room)/float64(total+1), 1))
}

// pieceBytes is the weight of each batch of an input that streams.
func (w *walker) pieceBytes() int64 { return max(w.room/2, 1) }

// heldRows is device batches that wait to be joined into one.
type heldRows struct {
	scope   *device.Queue
	batches []*batch.Batch
	weight  int64
	rows    int
}

func (h *heldRows) hasRoomFor(rows *batch.Batch, room int64) bool {
	return h.weight+weight(rows) <= room && h.rows+rows.Rows <= batch.MaxRows
}

func (h *heldRows) add(rows *batch.Batch) {
	h.batches, h.weight, h.rows = append(h.batches, keep(h.scope, rows)), h.weight+weight(rows), h.rows+rows.Rows
}

// take gives the rows to q as one batch, and frees the pieces.
func (h *heldRows) take(q *device.Queue, output []plan.Column) (*batch.Batch, error) {
	defer h.clear()
	if len(h.batches) == 0 {
		return noRows(q, output), q.Err()
	}
	joined := columns.Concat(h.scope, h.batches)
	if err := q.Err(); err != nil {
		return nil, err
	}
	return keep(q, joined), nil
}

func noRows(q *device.Queue, output []plan.Column) *batch.Batch {
	empty := &batch.Batch{}
	for _, column := range output {
		empty.Columns = append(empty.Columns, columns.Empty(q, column.Type))
	}
	return empty
}

func (h *heldRows) clear() {
	h.scope.Close()
	h.batches, h.weight, h.rows = nil, 0, 0
}

func keep(q *device.Queue, rows *batch.Batch) *batch.Batch {
	for _, column := range rows.Columns {
		q.KeepVector(column)
	}
	return rows
}

// gather emits a node's rows in as few batches as there is room for, and at least one. It says
// whether a batch is the only one.
func (w *walker) gather(q *device.Queue, node plan.Node, emit func(rows *batch.Batch, only bool) error) error {
	held, only := &heldRows{scope: q.Scope()}, true
	defer held.clear()
	flush := func() error {
		scope := q.Scope()
		defer scope.Close()
		consumer := w.clock.switchTo(node)
		rows, err := held.take(scope, node.Output())
		if w.clock.switchTo(consumer); err != nil {
			return err
		}
		return emit(rows, only)
	}
	// A streamed scan's pieces are large already, so each is passed on at once. Holding one back would keep its
	// kernels from running while the next is uploaded.
	streams := w.streams(node)
	err := w.batchesOf(q, node, pipeline.AllRows, 0, func(rows *batch.Batch) error {
		if streams {
			only = false
			return emit(rows, only)
		}
		if held.rows > 0 && !held.hasRoomFor(rows, w.room) {
			only = false
			if err := flush(); err != nil {
				return err
			}
		}
		held.add(rows)
		return nil
	})
	if err != nil || streams && !only {
		return err
	}
	return flush()
}

// eachResult materialises a node's rows in as few batches as there is room for.
func (w *walker) eachResult(q *device.Queue, node plan.Node, emit emitter) error {
	consumer := w.clock.switchTo(node)
	defer w.clock.switchTo(consumer)
	deliver := func(rows *batch.Batch, _ bool) error {
		defer w.clock.switchTo(w.clock.switchTo(consumer))
		return emit(rows)
	}
	if !isFused(node) {
		return w.gather(q, node, deliver)
	}
	return w.fuse(q, node, true, func(p *pipeline.Pipeline, _ bool) error {
		scope := q.Scope()
		defer scope.Close()
		rows, err := p.Materialize(scope, pipeline.Refs(node.Output()), pipeline.AllRows)
		if err != nil {
			return withoutRow(err)
		}
		w.clock.addRows(node, int64(rows.Rows))
		return deliver(rows, false)
	})
}

// withoutRow drops a failure's row number, which means nothing outside its own pipeline.
func withoutRow(err error) error {
	var failed *codegen.RowError
	if errors.As(err, &failed) {
		return failed.Err
	}
	return err
}
