package device

import (
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/sim"
)

// lagging puts each stream's work off until somebody waits for it, as a busy card may. So it shows any
// pinned or pooled memory that is reused too early, and any order between streams that nobody asked for.
type lagging struct {
	hal.Driver
	mutex   sync.Mutex
	pending [hal.Streams][]func() error
	done    [hal.Streams]int
	marks   []mark
	err     error
}

type mark struct {
	on  hal.Stream
	end int
}

func (l *lagging) later(on hal.Stream, work func() error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.pending[on] = append(l.pending[on], work)
	return nil
}

func (l *lagging) Upload(on hal.Stream, to uint64, pinned []byte) error {
	return l.later(on, func() error { return l.Driver.Upload(on, to, pinned) })
}

func (l *lagging) Download(on hal.Stream, pinned []byte, from uint64) error {
	return l.later(on, func() error { return l.Driver.Download(on, pinned, from) })
}

func (l *lagging) Copy(to, from uint64, bytes int) error {
	return l.later(hal.Compute, func() error { return l.Driver.Copy(to, from, bytes) })
}

func (l *lagging) Fill(to uint64, value byte, bytes int) error {
	return l.later(hal.Compute, func() error { return l.Driver.Fill(to, value, bytes) })
}

func (l *lagging) Launch(function hal.Function, grid hal.Grid, params []uint64) error {
	params = slices.Clone(params)
	return l.later(hal.Compute, func() error { return l.Driver.Launch(function, grid, params) })
}

func (l *lagging) Record(on hal.Stream) (hal.Fence, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.marks = append(l.marks, mark{on, len(l.pending[on])})
	return hal.Fence(len(l.marks)), nil
}

func (l *lagging) Follow(on hal.Stream, fence hal.Fence) error {
	return l.later(on, func() error { l.reach(fence); return nil })
}

func (l *lagging) reach(fence hal.Fence) {
	for to := l.marks[fence-1]; l.done[to.on] < to.end; l.done[to.on]++ {
		err := l.pending[to.on][l.done[to.on]]()
		l.err = errors.Join(l.err, err)
	}
}

func (l *lagging) Await(fence hal.Fence) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.reach(fence)
	return l.err
}

func (l *lagging) Sync(on hal.Stream) error {
	fence, _ := l.Record(on)
	return l.Await(fence)
}

func (l *lagging) Free(address uint64) {
	_ = l.Sync(hal.Compute) // the error stays for the next wait
	l.Driver.Free(address)
}

func (l *lagging) Unload(module hal.Module) {
	_ = l.Sync(hal.Compute)
	l.Driver.Unload(module)
}

// openLagging opens the real card if tests run there, and otherwise a simulator that lags as one does.
func openLagging(t testing.TB, hooks *hal.Hooks) hal.Driver {
	t.Helper()
	onCard := os.Getenv("GSQL_TEST_DEVICE") == "gpu"
	opened, err := openDriver(Options{Simulator: !onCard}, hooks)
	if errors.Is(err, sim.ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	if onCard {
		return opened
	}
	return &lagging{Driver: opened}
}

func openPooled(t testing.TB, hooks *hal.Hooks) *Device {
	t.Helper()
	d := newDevice(hooks.Wrap(openLagging(t, hooks)), true, hooks)
	t.Cleanup(func() {
		if d.Used() != 0 {
			t.Errorf("%d bytes leaked", d.Used())
		}
		d.Close()
	})
	return d
}

func newQueue(t testing.TB, d *Device) *Queue {
	q := d.NewQueue(t.Context(), nil)
	t.Cleanup(q.Close)
	return q
}
