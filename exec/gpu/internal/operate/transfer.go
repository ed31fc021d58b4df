package operate

import (
	"slices"
	"sync"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

const (
	// Results leave the device in pieces of about this size, so that they stream.
	resultBytes = 256 << 20

	// Copying a dictionary of this size takes as long as spelling its strings out on the device.
	largeDictionaryBytes = 1 << 20

	// Host batches are joined until they have this many rows, since each copy has a fixed cost.
	uploadRows = 1 << 16

	// Uploads are joined on the device too, since each launch has one. The first batches stay
	// small, so that a LIMIT stops the reading early.
	largestUploadedBatch = 1 << 24
)

// resultRows is how many of these rows leave the device at a time.
func (w *walker) resultRows(rows *batch.Batch) int {
	rowBytes := rows.Size()/int64(rows.Rows) + 8*int64(len(rows.Columns)) + 8
	return int(max(min(resultBytes, w.pieceBytes())/rowBytes, 1))
}

func (w *walker) download(q *device.Queue, n *plan.Transfer, emit emitter) error {
	return w.batches(q, n.Input, pipeline.AllRows, func(rows *batch.Batch) error {
		scope := q.Scope()
		defer scope.Close()
		rows = withoutLargeDictionaries(scope, rows)
		size := w.resultRows(rows)
		next := w.fetch(q, rows.Slice(0, min(size, rows.Rows)))
		for start := size; ; start += size {
			current := next
			if current.err != nil {
				return current.err
			}
			w.clock.addMoved(n, current.rows.Size())
			// The next piece crosses the bus while the consumer works on this one.
			var fetching sync.WaitGroup
			if next = (fetched{}); start < rows.Rows {
				fetching.Go(func() { next = w.fetch(q, rows.Slice(start, min(start+size, rows.Rows))) })
			}
			err := emit(current.rows)
			current.rows.Release()
			if fetching.Wait(); err != nil || start >= rows.Rows {
				next.rows.Release()
				return err
			}
		}
	})
}

type fetched struct {
	rows *batch.Batch
	err  error
}

func (w *walker) fetch(q *device.Queue, rows *batch.Batch) (result fetched) {
	defer sqlerr.Recover(&result.err)
	result.rows, result.err = q.Download(rows, w.run.Memory)
	return result
}

// withoutLargeDictionaries spells out strings that are fewer than their dictionary's entries.
func withoutLargeDictionaries(q *device.Queue, rows *batch.Batch) *batch.Batch {
	spelled := &batch.Batch{Rows: rows.Rows, Columns: slices.Clone(rows.Columns)}
	for i, column := range rows.Columns {
		if column.Dict != nil && column.Dict.Len > rows.Rows && column.Dict.Size() > largeDictionaryBytes {
			spelled.Columns[i] = columns.Plain(q, column)
		}
	}
	return spelled
}

// upload copies a node's rows from a host stream, which it closes.
func (w *walker) upload(q *device.Queue, n plan.Node, input execution.Stream, emit emitter) error {
	defer input.Close()
	u := &uploader{walker: w, node: n, scope: q.Scope(), target: uploadRows, emit: emit}
	defer u.discard()
	for {
		self := w.clock.switchTo(nil)
		rows, inputErr := input.Next()
		w.clock.switchTo(self)
		if rows == nil {
			// The rows before an error still count.
			if err := u.flush(); err != nil {
				return err
			}
			return inputErr
		}
		err := inSlices(rows, rowsIn(rows, w.pieceBytes()), u.add)
		if rows.Release(); err != nil {
			return err
		}
	}
}

// uploader joins small batches on their way to the device.
type uploader struct {
	*walker
	node   plan.Node
	scope  *device.Queue
	emit   emitter
	target int

	onHost, onDevice     []*batch.Batch
	hostRows, deviceRows int
	weight               int64
}

func (u *uploader) add(rows *batch.Batch) error {
	u.onHost, u.hostRows = append(u.onHost, rows.Retain()), u.hostRows+rows.Rows
	u.weight += weight(rows)
	if u.run.Settings.BatchRows > 0 || u.weight >= u.pieceBytes() {
		return u.flush()
	}
	if u.hostRows < uploadRows {
		return nil
	}
	if err := u.send(); err != nil || u.deviceRows < u.target {
		return err
	}
	u.target = min(4*u.target, largestUploadedBatch)
	return u.flush()
}

func (u *uploader) send() error {
	if len(u.onHost) == 0 {
		return nil
	}
	joined := u.onHost[0]
	if len(u.onHost) > 1 {
		var err error
		if joined, err = batch.ConcatBatches(u.run.Memory, typesOf(u.node.Output()), u.onHost); err != nil {
			return err
		}
		defer joined.Release()
	}
	uploaded := u.scope.Upload(joined)
	batch.ReleaseAll(u.onHost)
	u.onHost, u.hostRows = nil, 0
	if err := u.scope.Err(); err != nil {
		return err
	}
	u.onDevice = append(u.onDevice, uploaded)
	u.deviceRows += uploaded.Rows
	u.clock.addMoved(u.node, uploaded.Size())
	return nil
}

func (u *uploader) flush() error {
	if err := u.send(); err != nil || len(u.onDevice) == 0 {
		return err
	}
	defer u.discard()
	joined := columns.Concat(u.scope, u.onDevice)
	if err := u.scope.Err(); err != nil {
		return err
	}
	return u.emit(joined)
}

func (u *uploader) discard() {
	batch.ReleaseAll(u.onHost)
	u.scope.Close()
	u.onHost, u.onDevice, u.hostRows, u.deviceRows, u.weight = nil, nil, 0, 0, 0
}

func typesOf(output []plan.Column) []types.Type {
	result := make([]types.Type, len(output))
	for i, column := range output {
		result[i] = column.Type
	}
	return result
}
