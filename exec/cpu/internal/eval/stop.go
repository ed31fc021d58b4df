package eval

import (
	"bytes"
	"regexp"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/sqlerr"
)

// A batch of long values can take minutes, so kernels whose time grows with their values look at the
// context as they go. One that has stopped may leave any values, since its result is dropped.
const (
	stepsBetweenPolls = 1 << 20

	// stepsPerRow is charged where a kernel cannot tell how long a row takes.
	stepsPerRow = stepsBetweenPolls / 16

	// A regular expression may take this many steps on the worker's own goroutine.
	longMatch = 1 << 24
)

// stopped reports whether the evaluation has been abandoned or canceled.
func (w *workspace) stopped() bool {
	if w.err == nil && w.ctx != nil {
		w.err = flow.Poll(w.ctx)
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

// runRegexp runs a regular expression, and gives the zero value if the evaluation stops. Go's matcher cannot
// be interrupted, so a long match runs by itself on a copy of the string, where it can be left behind.
func runRegexp[T any](w *workspace, compiled *compiledRegexp, s []byte, find func(*regexp.Regexp, []byte) T) (none T) {
	steps := (len(s) + 1) * compiled.instructions
	if w.stopsAfter(steps) {
		return none
	}
	if steps < longMatch || w.ctx == nil {
		return find(compiled.Regexp, s)
	}
	var found T
	var err error
	copied, done := bytes.Clone(s), make(chan struct{})
	go func() {
		defer close(done)
		defer sqlerr.Recover(&err)
		found = find(compiled.Regexp, copied)
	}()
	select {
	case <-done:
		w.abandon(err)
		return found
	case <-w.ctx.Done():
		w.abandon(flow.Poll(w.ctx))
		return none
	}
}
