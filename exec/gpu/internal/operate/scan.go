package operate

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/resident"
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
	var bytes int64
	for _, ordinal := range n.Ordinals {
		bytes += table.Stats(ordinal).Bytes
	}
	// A scan needs no memory beside its columns, so it may take more than an operator's input.
	if rows, _ := table.Rows(); rows <= batch.MaxRows && bytes+4*rows <= 2*w.room {
		return w.load(q, n, emit, func(scope *device.Queue) *batch.Batch { return w.tables.Columns(scope, table, n.Ordinals) })
	}
	w.clock.note(n, "streamed: the columns do not fit in device memory")
	var piece []*plan.Chunk
	var pieceWeight, pieceRows int64
	flush := func() error {
		chunks := piece
		if piece, pieceWeight, pieceRows = nil, 0, 0; len(chunks) == 0 {
			return nil
		}
		return w.load(q, n, emit, func(scope *device.Queue) *batch.Batch { return resident.Upload(scope, chunks, n.Ordinals) })
	}
	for _, chunk := range table.Chunks() {
		if slices.ContainsFunc(n.Hints, chunk.Excludes) {
			continue
		}
		used := chunk.Batch.Select(n.Ordinals)
		perRow := weight(used)/int64(used.Rows) + 1
		err := inSlices(chunk.Batch, rowsIn(used, w.pieceBytes()), func(rows *batch.Batch) error {
			piece = append(piece, &plan.Chunk{Batch: rows, Stats: chunk.Stats})
			pieceWeight, pieceRows = pieceWeight+perRow*int64(rows.Rows), pieceRows+int64(rows.Rows)
			if pieceWeight < w.pieceBytes() && pieceRows < batch.MaxRows/2 {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
	}
	return flush()
}

func (w *walker) load(q *device.Queue, n *plan.Scan, emit emitter, columns func(*device.Queue) *batch.Batch) error {
	scope := q.Scope()
	defer scope.Close()
	before := w.run.Profile.Uploaded.Load()
	rows := columns(scope)
	w.clock.addMoved(n, w.run.Profile.Uploaded.Load()-before)
	return emit(rows)
}
