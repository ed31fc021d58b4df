package dispatch

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
)

const (
	// A stream's batches are joined, since each launch has a fixed cost. The first pieces stay small,
	// so that a LIMIT stops the reading early.
	firstUploadRows = 1 << 16
	mostUploadRows  = 1 << 24

	// A stream's batches wait in host memory until they weigh this much, which keeps every copier busy.
	shipmentBytes = 128 << 20
)

// uploadHeld copies batches that stay in host memory meanwhile, a piece at a time.
func (w *walker) uploadHeld(q *device.Queue, n plan.Node, batches []*batch.Batch, emit emitter) error {
	left := &backlog{batches: batches}
	return w.overlapped(q, twoAhead, func() loader {
		taken := left.take(w.pieceBytes(), w.uploadWeight)
		if len(taken) == 0 {
			return nil
		}
		return func(scope *device.Queue) (*batch.Batch, error) { return w.send(scope, n, taken), nil }
	}, emitting(emit))
}

func (w *walker) send(q *device.Queue, n plan.Node, batches []*batch.Batch) *batch.Batch {
	if slices.ContainsFunc(batches, func(rows *batch.Batch) bool { return slices.ContainsFunc(rows.Columns, w.isOversized) }) {
		decoded, err := w.withoutOversized(batches)
		defer batch.ReleaseAll(decoded)
		if q.Fail(err); err == nil {
			batches = decoded
		}
	}
	before := w.run.Profile.Uploaded.Load()
	rows := columns.Upload(q, batches)
	w.clock.addMoved(n, w.run.Profile.Uploaded.Load()-before)
	return rows
}

// backlog is borrowed host batches that have yet to be uploaded.
type backlog struct {
	batches []*batch.Batch
	taken   int // rows of the first
}

// take gives leading rows of about that weight, and at least one if any are left.
func (b *backlog) take(room int64, weigh func(*batch.Batch) int64) (piece []*batch.Batch) {
	for roomForRows := batch.MaxRows / 2; len(b.batches) > 0 && room > 0 && roomForRows > 0; {
		first := b.batches[0]
		end := min(b.taken+min(rowsWithin(first.Rows, weigh(first), room), roomForRows), first.Rows)
		if end > b.taken {
			piece = append(piece, first.Slice(b.taken, end))
			room, roomForRows = room-weigh(piece[len(piece)-1]), roomForRows-(end-b.taken)
		}
		if b.taken = end; end < first.Rows {
			break
		}
		b.batches, b.taken = b.batches[1:], 0
	}
	return piece
}

// upload copies rows from a host stream.
func (w *walker) upload(q *device.Queue, n *plan.Transfer, emit emitter) error {
	reading, stop := w.run.Stoppable()
	defer stop()
	input, err := reading.Open(n.Input)
	if err != nil {
		return err
	}
	defer input.Close()
	u := &uploader{walker: w, node: n, input: input, target: firstUploadRows}
	defer func() { batch.ReleaseAll(u.owned) }()
	return w.overlapped(q, oneAhead, u.next, func(_ *device.Queue, rows *batch.Batch) error {
		err := emit(rows)
		if err != nil {
			stop() // or the next piece would be waited for
		}
		return err
	})
}

// uploader joins a stream's small batches on their way to the device.
type uploader struct {
	*walker
	node   plan.Node
	input  backend.Stream
	target int // the rows of the next piece

	owned   []*batch.Batch // the batches that waiting refers to, to be released
	waiting backlog
	ended   bool
	err     error // the input's, which comes after the rows before it
}

func (u *uploader) next() loader {
	if u.ended && u.err == nil && len(u.waiting.batches) == 0 {
		return nil
	}
	return u.load
}

func (u *uploader) load(scope *device.Queue) (*batch.Batch, error) {
	held := &heldRows{scope: scope.Scope()}
	defer held.clear()
	for held.rows < u.target && held.weight < u.pieceBytes() && scope.Err() == nil {
		room := u.pieceBytes() - held.weight
		if len(u.waiting.batches) == 0 {
			u.read(u.target-held.rows, min(room, shipmentBytes, u.run.Memory.Limit()/hostShare))
		}
		shipment := u.waiting.take(room, u.uploadWeight)
		if len(shipment) == 0 {
			break
		}
		sent := held.scope.Scope()
		held.add(u.send(sent, u.node, shipment))
		if sent.Close(); len(u.waiting.batches) > 0 || u.run.Settings.BatchRows > 0 {
			break
		}
	}
	if held.rows == 0 {
		return nil, u.err
	}
	u.target = min(4*u.target, mostUploadRows)
	return held.take(scope, u.node.Output())
}

// read fills the backlog until it has that many rows or that weight.
func (u *uploader) read(rows int, room int64) {
	batch.ReleaseAll(u.owned)
	u.owned = nil
	defer u.clock.switchTo(u.clock.switchTo(nil))
	for !u.ended {
		var next *batch.Batch
		if next, u.err = u.input.Next(); next == nil {
			u.ended = true
			break
		}
		u.owned = append(u.owned, next)
		if rows, room = rows-next.Rows, room-weight(next); rows <= 0 || room <= 0 || u.run.Settings.BatchRows > 0 {
			break
		}
	}
	u.waiting = backlog{batches: u.owned}
}
