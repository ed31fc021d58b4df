package operate

import (
	"sync"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/sqlerr"
)

// loader brings the next piece across the bus, into a scope of its own, and says whether more may follow.
type loader func(scope *device.Queue) (rows *batch.Batch, more bool, err error)

type loaded struct {
	scope *device.Queue
	rows  *batch.Batch // nil if the loader found none left
	more  bool
	err   error
}

func (l *loaded) load(next loader) {
	defer sqlerr.Recover(&l.err)
	if l.rows, l.more, l.err = next(l.scope); l.err == nil {
		l.err = l.scope.Err()
	}
}

// sideBySide reports whether the walker may use more goroutines. A measured run charges its time to
// one operator at a time.
func (w *walker) sideBySide() bool { return !w.run.Profile.Detailed && w.run.Settings.Threads > 1 }

// overlapped works on each piece while the next crosses the bus. Use may close the piece's scope early.
func (w *walker) overlapped(q *device.Queue, next loader, use func(scope *device.Queue, rows *batch.Batch) error) error {
	current, following := &loaded{scope: q.Scope()}, &loaded{scope: q.Scope()}
	defer current.scope.Close()
	defer following.scope.Close()
	var loading sync.WaitGroup
	defer loading.Wait()
	for current.load(next); current.err == nil && current.rows != nil; current, following = following, current {
		if current.more && w.sideBySide() {
			loading.Go(func() { following.load(next) })
		}
		if err := use(current.scope, current.rows); err != nil || !current.more {
			return err
		}
		current.scope.Close()
		if loading.Wait(); !w.sideBySide() {
			following.load(next)
		}
	}
	return current.err
}

// emitting is the use of pieces that are only passed on.
func emitting(emit emitter) func(*device.Queue, *batch.Batch) error {
	return func(_ *device.Queue, rows *batch.Batch) error { return emit(rows) }
}
