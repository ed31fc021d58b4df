package device

import (
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/gsql/gsql/exec/gpu/internal/sim"
	"github.com/gsql/gsql/internal/driver"
)

// lagging puts all work off until somebody waits for it, as a busy card may. So it shows any pinned
// or pooled memory that is reused too early.
type lagging struct {
	driver.Driver
	mutex   sync.Mutex
	pending []func() error
	done    int
	err     error
}

func (l *lagging) later(work func() error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.pending = append(l.pending, work)
	return nil
}

func (l *lagging) Upload(to uint64, pinned []byte) error {
	return l.later(func() error { return l.Driver.Upload(to, pinned) })
}

func (l *lagging) Download(pinned []byte, from uint64) error {
	return l.later(func() error { return l.Driver.Download(pinned, from) })
}

func (l *lagging) Copy(to, from uint64, bytes int) error {
	return l.later(func() error { return l.Driver.Copy(to, from, bytes) })
}

func (l *lagging) Fill(to uint64, value byte, bytes int) error {
	return l.later(func() error { return l.Driver.Fill(to, value, bytes) })
}

func (l *lagging) Launch(function driver.Function, grid driver.Grid, params []uint64) error {
	params = slices.Clone(params)
	return l.later(func() error { return l.Driver.Launch(function, grid, params) })
}

func (l *lagging) Record() (driver.Fence, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return driver.Fence(len(l.pending) + 1), nil
}

func (l *lagging) Await(fence driver.Fence) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for ; l.done < int(fence)-1; l.done++ {
		l.err = errors.Join(l.err, l.pending[l.done]())
	}
	return l.err
}

func (l *lagging) Sync() error {
	fence, _ := l.Record()
	return l.Await(fence)
}

func (l *lagging) Free(address uint64) {
	_ = l.Sync() // the error stays for the next wait
	l.Driver.Free(address)
}

func (l *lagging) Unload(module driver.Module) {
	_ = l.Sync()
	l.Driver.Unload(module)
}

// openPooled opens the real card if tests run there, and otherwise a simulator that pools and lags as one does.
func openPooled(t testing.TB, hooks *driver.Hooks) *Device {
	t.Helper()
	onCard := os.Getenv("GSQL_TEST_DEVICE") == "gpu"
	opened, err := openDriver(Options{Simulator: !onCard}, hooks)
	if errors.Is(err, sim.ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !onCard {
		opened = &lagging{Driver: opened}
	}
	d := newDevice(hooks.Wrap(opened), true, nil)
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
