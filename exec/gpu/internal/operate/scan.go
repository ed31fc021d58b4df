package operate

import (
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
	if len(n.Hints) > 0 && scope.Err() == nil {
		rows = hintedRows(rows, table, n.Hints)
	}
	return emit(rows)
}

// hintedRows cuts the chunks that hints rule out from both ends of a table's rows. Those between
// stay, since one launch over them all is cheaper than one for each stretch.
func hintedRows(rows *batch.Batch, table plan.Table, hints []plan.Hint) *batch.Batch {
	const alignment = 1024 // rows, so that kernels still load many values at once
	chunks, hinted := table.Chunks(), plan.Hinted(table, hints)
	start, end := 0, rows.Rows
	for i := 0; i < len(chunks) && hinted[i] == nil; i++ {
		start += chunks[i].Batch.Rows
	}
	for i := len(chunks) - 1; end > start && hinted[i] == nil; i-- {
		end -= chunks[i].Batch.Rows
	}
	if start == end {
		return rows.Slice(0, 0)
	}
	return rows.Slice(start-start%alignment, end)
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
	for _, chunk := range plan.Hinted(table, n.Hints) {
		if chunk != nil {
			batches = append(batches, chunk.Batch.Select(n.Ordinals))
		}
	}
	return batches
}
