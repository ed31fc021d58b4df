package dispatch

import (
	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// readTable gives the caller a batch for each of some segments of a source that is InMemory. The cores compute the
// chunks that have changed.
func (s *scanning) readTable(positions []int32, ordinals []int) ([]*batch.Batch, error) {
	batches := make([]*batch.Batch, len(positions))
	request := plan.ScanRequest{Ordinals: ordinals, Memory: s.run.Memory}
	threads := min(max(s.segments.Unready(ordinals), 1), s.run.Settings.Threads, len(positions))
	var workers errgroup.Group
	for first := range threads {
		workers.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			for i := first; i < len(positions) && err == nil; i += threads {
				err = s.segments.List[positions[i]].Read(s.run.Context, request, func(rows *batch.Batch) error {
					batches[i] = rows.Retain()
					return nil
				})
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		batch.ReleaseAll(batches)
		return nil, err
	}
	return batches, nil
}

func (s *scanning) uploadTable(q *device.Queue, positions []int32, ordinals []int) *batch.Batch {
	batches, err := s.readTable(positions, ordinals)
	if q.Fail(err); err != nil {
		return &batch.Batch{Columns: make([]*batch.Vector, len(ordinals))}
	}
	defer batch.ReleaseAll(batches)
	return columns.Upload(q, batches)
}

func (s *scanning) streamTable(q *device.Queue, emit emitter) error {
	batches, err := s.readTable(s.unskipped, s.node.Ordinals)
	if err != nil {
		return err
	}
	defer batch.ReleaseAll(batches)
	return s.uploadHeld(q, s.node, batches, emit)
}
