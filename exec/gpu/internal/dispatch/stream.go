// Package dispatch walks the part of a plan that is placed on the GPU, and calls each operator's kernels.
//
// A node's rows can be had batch by batch, or as pipelines that have not run yet, so that the
// operator above can fuse its own work into their kernels. An operator that needs all of its input
// takes it in one piece where that fits, and otherwise splits it through host memory into parts that do.
package dispatch

import (
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/exec/gpu/internal/resident"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// walker runs one subtree, on one goroutine.
type walker struct {
	run        *backend.Run
	cache      *resident.Cache
	clock      clock
	room       int64 // the most device memory that one operator's input may take
	lastHelper *atomic.Int32
	ahead      map[*plan.Join]*building
}

// emitter takes a batch of at least one row, which it only borrows.
type emitter func(*batch.Batch) error

// An operator's input may take 1/firstShare of the device's memory. If the query still runs out before it has
// given a row, it is tried again with a smaller fraction, down to 1/lastShare.
const (
	firstShare = 3
	lastShare  = firstShare * firstShare * firstShare * firstShare
)

var errClosed = errors.New("the stream was closed")

// stream adapts the walker, which pushes batches, to a reader, which pulls them: the walker's goroutine and the
// reader take turns. iter.Pull would do the same, but it crashes the process if a stream is opened on a
// goroutine that is locked to its thread, and then read or closed on another.
type stream struct {
	walk    func(emitter) error
	started bool
	wanted  chan bool         // whether the reader wants another batch
	given   chan *batch.Batch // closed once the walk has ended, and err is set
	err     error
}

// Open returns a node's rows. Nothing runs before the first Next.
func Open(run *backend.Run, on *device.Device, cache *resident.Cache, tier settings.Tier, node plan.Node) backend.Stream {
	return &stream{wanted: make(chan bool), given: make(chan *batch.Batch), walk: func(emit emitter) (err error) {
		delivered := false
		deliver := func(rows *batch.Batch) error {
			delivered = true
			return emit(rows)
		}
		// What operators need beside their input is hard to foresee, so they get less room until they fit.
		for share := int64(firstShare); share <= lastShare; share *= firstShare {
			if err = attempt(run, on, cache, tier, node, share, deliver); delivered || !errors.Is(err, hal.ErrOutOfMemory) {
				break
			}
			plan.Walk(node, func(again plan.Node) { run.Profile.Of(again).Rows.Store(0) })
		}
		return err
	}}
}

func attempt(run *backend.Run, on *device.Device, cache *resident.Cache, tier settings.Tier, node plan.Node, share int64, emit emitter) error {
	q := on.NewQueue(run.Context, run.Profile)
	defer q.Close()
	q.UseTier(tier)
	if run.Settings.Threads == 1 {
		q.UseOneCore()
	}
	w := newWalker(run, q, cache, q.Budget()/share)
	if w.mayRunInParallel() {
		defer w.prefetch(q, node)()
	}
	return w.batches(q, node, pipeline.AllRows, emit)
}

func newWalker(run *backend.Run, q *device.Queue, cache *resident.Cache, room int64) *walker {
	return &walker{
		run: run, cache: cache, clock: clock{queue: q, profile: run.Profile}, room: room,
		lastHelper: new(atomic.Int32), ahead: map[*plan.Join]*building{},
	}
}

func (s *stream) run() {
	defer close(s.given)
	defer sqlerr.Recover(&s.err)
	growStack()
	s.err = s.walk(func(rows *batch.Batch) error {
		if s.given <- rows.Retain(); !<-s.wanted {
			return errClosed
		}
		return nil
	})
}

// resume gives the walk its turn, and returns its next batch, or nil once it has ended.
func (s *stream) resume(wanted bool) *batch.Batch {
	select {
	case s.wanted <- wanted:
		return <-s.given
	case <-s.given:
		return nil
	}
}

func (s *stream) Next() (*batch.Batch, error) {
	var rows *batch.Batch
	if s.started {
		rows = s.resume(true)
	} else {
		s.started = true
		go s.run()
		rows = <-s.given
	}
	if rows == nil {
		return nil, s.err
	}
	return rows, nil
}

func (s *stream) Close() {
	for s.started {
		unread := s.resume(false)
		if unread == nil {
			return
		}
		unread.Release()
	}
}

// growStack grows a new goroutine's stack in one step, while it is still empty and so cheap to move. The walk
// recurses deeply, and letting the runtime double the stack again and again took 5% of a warm query's time.
//
//go:noinline
func growStack() {
	var frame [48 << 10]byte
	runtime.KeepAlive(&frame)
}
