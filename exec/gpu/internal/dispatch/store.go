package dispatch

import (
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// store collects an operator's whole input: on the device while there is room, and then on the host.
type store struct {
	*walker
	queue  *device.Queue
	owner  plan.Node
	shape  plan.Node // has the rows' columns and facts
	held   heldRows
	onHost *stored // nil while everything is on the device
}

func (w *walker) newStore(q *device.Queue, owner, shape plan.Node) *store {
	return &store{walker: w, queue: q, owner: owner, shape: shape, held: heldRows{scope: q.Scope()}}
}

func (s *store) add(rows *batch.Batch) error {
	if rows.Rows == 0 {
		return nil
	}
	if s.onHost == nil && s.held.hasRoomFor(rows, s.room) {
		s.held.add(rows)
		return nil
	}
	if err := s.moveToHost(); err != nil {
		return err
	}
	return s.download(rows)
}

// fill runs the store's shape and adds its rows. Rows that cannot be split later stay on the device, so they must fit or fail.
func (s *store) fill(splittable bool) error {
	if splittable {
		return s.eachResult(s.queue, s.shape, s.add)
	}
	return s.eachResult(s.queue, s.shape, func(rows *batch.Batch) error {
		s.held.add(rows)
		return nil
	})
}

func (s *store) moveToHost() error {
	if s.onHost == nil {
		s.onHost = newStored(s.shape)
	}
	defer s.held.clear()
	for _, rows := range s.held.batches {
		if err := s.download(rows); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) download(rows *batch.Batch) error {
	host, err := s.queue.Download(rows, s.run.Memory)
	if err != nil {
		return err
	}
	defer host.Release()
	s.clock.addMoved(s.owner, host.Size())
	s.onHost.add(host)
	return nil
}

// parts is how many the host's rows must be split into, with room to spare for uneven ones.
func (s *store) parts() int {
	parts := int(max(2*s.onHost.weight/max(s.room, 1), 2*s.onHost.MaxRows/batch.MaxRows)) + 1
	s.clock.note(s.owner, fmt.Sprintf("split in %d through host memory", parts))
	return parts
}

func (s *store) close() {
	s.held.clear()
	s.onHost.release()
}

// stored is rows in host memory, as a plan node, so that an operator can run again on a part of its input.
type stored struct {
	plan.Info
	columns []plan.Column
	batches []*batch.Batch
	weight  int64
}

func newStored(shape plan.Node) *stored {
	return &stored{Info: plan.Info{Device: plan.GPU, Facts: shape.About().Facts}, columns: shape.Output()}
}

func (n *stored) Output() []plan.Column { return n.columns }
func (n *stored) Inputs() []*plan.Node  { return nil }

func (n *stored) add(rows *batch.Batch) {
	if rows.Rows > 0 {
		n.batches, n.weight = append(n.batches, rows.Retain()), n.weight+weight(rows)
		n.MaxRows += int64(rows.Rows)
		n.Rows = float64(n.MaxRows)
	}
}

// release frees the rows. It may be called again, and on nil.
func (n *stored) release() {
	if n != nil {
		batch.ReleaseAll(n.batches)
		n.batches = nil
	}
}

func releaseAll(parts []*stored) {
	for _, part := range parts {
		part.release()
	}
}

// whole uploads a part as one batch, whether or not there is room: it cannot be split any further.
func (w *walker) whole(q *device.Queue, part *stored) (*batch.Batch, error) {
	defer part.release()
	if len(part.batches) == 0 {
		return noRows(q, part.columns), q.Err()
	}
	return columns.Upload(q, part.batches), q.Err()
}
