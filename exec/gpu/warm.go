package gpu

import (
	"context"
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/diskcache"
	"github.com/gsql/gsql/exec/gpu/internal/dispatch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/kernels"
)

// ReadySources lists the translation units of the ready kernels.
func ReadySources() []string { return codegen.ReadySources() }

// readyMark names the disk cache's note that the ready kernels are in it. It cannot name the card or the compiler, which
// are known only once the device has started. If it is wrong, a query waits for the few kernels that it needs.
func (e *Executor) readyMark() string {
	return fmt.Sprint(e.options.Simulate, len(function.All()), kernels.Digest())
}

// Compiled implements plan.Accelerator.
func (e *Executor) Compiled() bool {
	if !e.compiled.Load() && diskcache.Default().Marked(e.readyMark()) {
		e.compiled.Store(true)
	}
	return e.compiled.Load()
}

// Prepare starts the device and loads the ready kernels, after compiling those that the disk cache lacks. It returns as
// soon as the context ends. Progress may be nil.
func (e *Executor) Prepare(ctx context.Context, progress func(done, total int)) error {
	e.preparing.Lock()
	defer e.preparing.Unlock()
	if e.prepared {
		return nil
	}
	started := make(chan error, 1)
	e.starting.Store(true)
	go func() {
		var err error
		defer func() { started <- err }()
		defer sqlerr.Recover(&err)
		err = e.ready()
	}()
	listed := make(chan []string, 1)
	go func() { listed <- ReadySources() }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-started:
		if err != nil {
			return err
		}
	}
	if unusable := e.device.Info().Unusable; unusable != "" {
		return sqlerr.New(sqlerr.Device, "%s", unusable)
	}
	sources := <-listed
	err := e.device.Prepare(ctx, sources, func(done int) {
		if progress != nil {
			progress(done, len(sources))
		}
	})
	if e.prepared = err == nil; e.prepared {
		e.compiled.Store(true)
		diskcache.Default().Mark(e.readyMark())
	}
	return err
}

// Preload makes a scan's columns resident, if they fit. Unless it may evict others, they must fit in half of the card
// beside what is there.
func (e *Executor) Preload(run *backend.Run, scan *plan.Scan, mayEvict bool) error {
	if err := e.ready(); err != nil {
		return err
	}
	return dispatch.Preload(run, e.device, e.resident, scan, mayEvict)
}
