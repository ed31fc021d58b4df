package operate

import (
	"sync"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/sqlerr"
)

// loader brings one piece across the bus, into a scope of its own. It may find no rows left.
type loader func(scope *device.Queue) (*batch.Batch, error)

// How many pieces cross the bus while one is worked on. With two, the copiers go straight from the
// end of one to the next, where otherwise they would fall asleep and be slow to wake.
const (
	oneAhead = 1
	twoAhead = 2
)

type piece struct {
	scope   *device.Queue
	rows    *batch.Batch
	err     error
	loading sync.WaitGroup
}

func (p *piece) load(with loader) {
	defer sqlerr.Recover(&p.err)
	if p.rows, p.err = with(p.scope); p.err == nil {
		p.err = p.scope.Err()
	}
}

func (p *piece) close() {
	p.loading.Wait()
	p.scope.Close()
}

// sideBySide reports whether the walker may use more goroutines. A measured run charges its time to
// one operator at a time.
func (w *walker) sideBySide() bool { return !w.run.Profile.Detailed && w.run.Settings.Threads > 1 }

// overlapped works on each piece while later ones cross the bus. Next gives their loaders in order,
// and then nil; with oneAhead, it is called only once the last loader has returned. Use may close a
// piece's scope early.
func (w *walker) overlapped(q *device.Queue, ahead int, next func() loader, use func(scope *device.Queue, rows *batch.Batch) error) error {
	if !w.sideBySide() {
		ahead = 0
	}
	var pieces []*piece
	defer func() {
		for _, left := range pieces {
			left.close()
		}
	}()
	// start reports whether there was another piece. One that is wanted at once needs no goroutine.
	start := func() bool {
		with := next()
		if with == nil {
			return false
		}
		started := &piece{scope: q.Scope()}
		if pieces = append(pieces, started); len(pieces) == 1 {
			started.load(with)
		} else {
			started.loading.Go(func() { started.load(with) })
		}
		return true
	}
	for len(pieces) > 0 || start() {
		current := pieces[0]
		if current.loading.Wait(); current.err != nil || current.rows == nil {
			return current.err
		}
		for len(pieces) <= ahead && start() {
		}
		if err := use(current.scope, current.rows); err != nil {
			return err
		}
		current.close()
		pieces = pieces[1:]
	}
	return nil
}

// emitting is the use of pieces that are only passed on.
func emitting(emit emitter) func(*device.Queue, *batch.Batch) error {
	return func(_ *device.Queue, rows *batch.Batch) error { return emit(rows) }
}
