// Package operate walks the part of a plan that is placed on the GPU, and calls each operator's kernels.
//
// A node's rows can be had in three ways: batch by batch, as one batch, or as pipelines that have
// not run yet, so that the operator above can fuse its own work into their kernels.
package operate

import (
	"errors"
	"iter"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/exec/gpu/internal/resident"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

// walker runs one subtree, on one goroutine.
type walker struct {
	run        *execution.Run
	tables     *resident.Cache
	clock      clock
	lastHelper expr.ColumnID
}

// emitter takes a batch of at least one row, which it only borrows.
type emitter func(*batch.Batch) error

var errClosed = errors.New("the stream was closed")

// stream turns the walker's pushing into pulling, as a coroutine.
type stream struct {
	next func() (*batch.Batch, bool)
	stop func()
	err  error
}

// Open returns a node's rows. Nothing runs before the first Next.
func Open(run *execution.Run, on *device.Device, tables *resident.Cache, node plan.Node) execution.Stream {
	s := &stream{}
	s.next, s.stop = iter.Pull(func(yield func(*batch.Batch) bool) {
		defer sqlerr.Recover(&s.err)
		q := on.NewQueue(run.Context, run.Profile)
		defer q.Close()
		w := &walker{run: run, tables: tables, clock: clock{queue: q, profile: run.Profile}}
		prepare(q, node)
		s.err = w.batches(q, node, pipeline.AllRows, func(rows *batch.Batch) error {
			if !yield(rows) {
				return errClosed
			}
			return nil
		})
	})
	return s
}

func (s *stream) Next() (*batch.Batch, error) {
	rows, more := s.next()
	if !more {
		return nil, s.err
	}
	return rows.Retain(), nil
}

func (s *stream) Close() { s.stop() }
