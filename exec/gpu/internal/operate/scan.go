package operate

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

// scan gives a table's resident columns in one batch or, where they do not fit, streams them.
func (w *walker) scan(q *device.Queue, n *plan.Scan, emit emitter) error {
	table, inMemory := n.Source.(plan.Table)
	if !inMemory {
		return sqlerr.New(sqlerr.Internal, "the scan of %s was placed on the GPU, which reads only tables", n.Source.Name())
	}
	if !w.fits(table, n.Ordinals) {
		w.clock.note(n, "streamed: the columns do not fit in device memory")
		return w.uploadHeld(q, n, unexcluded(table, n), emit)
	}
	scope := q.Scope()
	defer scope.Close()
	before := w.run.Profile.Uploaded.Load()
	rows := w.tables.Columns(scope, table, n.Ordinals)
	w.clock.addMoved(n, w.run.Profile.Uploaded.Load()-before)
	return emit(rows)
}

// fits reports whether columns can be resident. A scan needs no memory beside them, so it may take
// more than an operator's input.
func (w *walker) fits(table plan.Table, ordinals []int) bool {
	var bytes int64
	for _, ordinal := range ordinals {
		bytes += table.Stats(ordinal).Bytes
	}
	rows, _ := table.Rows()
	return rows <= batch.MaxRows && bytes+4*rows <= 2*w.room
}

// streams reports whether a node is a scan that comes in pieces.
func (w *walker) streams(node plan.Node) bool {
	if n, isScan := node.(*plan.Scan); isScan {
		table, inMemory := n.Source.(plan.Table)
		return inMemory && !w.fits(table, n.Ordinals)
	}
	return false
}

func unexcluded(table plan.Table, n *plan.Scan) (batches []*batch.Batch) {
	for _, chunk := range table.Chunks() {
		if !slices.ContainsFunc(n.Hints, chunk.Excludes) {
			batches = append(batches, chunk.Batch.Select(n.Ordinals))
		}
	}
	return batches
}
