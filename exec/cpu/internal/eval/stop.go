package eval

import (
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/sqlerr"
)

// A batch of long values can take minutes, so kernels whose time grows with their values look at the
// context as they go. One that has stopped may leave any values, since its result is dropped.
const (
	stepsBetweenPolls = 1 << 20

	// stepsPerRow is charged where a kernel cannot tell how long a row takes.
	stepsPerRow = stepsBetweenPolls / 16

	// stepsPerItem is charged for a turn of a loop that makes a call or two.
	stepsPerItem = 8

	// pieceLength is how many bytes or items of one long value are worked on at once.
	pieceLength = stepsBetweenPolls
)

// stopped reports whether the evaluation has been abandoned or canceled.
func (w *workspace) stopped() bool {
	if w.err == nil && w.ctx != nil {
		w.abandon(flow.Poll(w.ctx))
	}
	return w.err != nil
}

// stopsAfter counts steps of work, and is stopped for a caller that asks very often.
func (w *workspace) stopsAfter(steps int) bool {
	w.steps += steps
	return w.steps >= stepsBetweenPolls && w.restartSteps()
}

func (w *workspace) restartSteps() (stopped bool) {
	if stopped = w.stopped(); !stopped {
		w.steps = 0
	}
	return stopped
}

// stopsBefore is stopped where s is long, and costs next to nothing otherwise. It suits a kernel that
// makes one quick pass over each string.
func (w *workspace) stopsBefore(s []byte) bool { return len(s) > stepsPerRow && w.restartSteps() }

// detached does work that cannot be interrupted on a goroutine of its own, where it is left behind if
// the evaluation stops. It then gives the zero value. The work must read only memory of its own.
func detached[T any](w *workspace, work func() T) (none T) {
	if w.stopped() {
		return none
	}
	if w.ctx == nil {
		return work()
	}
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer sqlerr.Recover(&err)
		result = work()
	}()
	select {
	case <-done:
		w.abandon(err)
		return result
	case <-w.ctx.Done():
		w.abandon(flow.Poll(w.ctx))
		return none
	}
}
