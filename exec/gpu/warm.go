package gpu

import (
	"context"
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/diskcache"
	"github.com/gsql/gsql/exec/gpu/internal/dispatch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/kernels"
)

// ReadySources lists the translation units of the ready kernels.
func ReadySources() []string { return codegen.ReadySources() }

// readyMark names the disk cache's note that the ready kernels are in it. It cannot name the card or the compiler, which
// are known only once the device has started. If it is wrong, a query waits for the few kernels that it needs.
func (e *Executor) readyMark() string {
	return fmt.Sprint(len(function.All()), kernels.Digest())
}

// Compiled implements plan.Accelerator.
func (e *Executor) Compiled() bool {
	if !e.compiled.Load() && !e.options.Simulate && diskcache.Default().Marked(e.readyMark()) {
		e.compiled.Store(true)
	}
	return e.compiled.Load()
}

// Preparation is how Prepare goes about it. Either function may be nil.
type Preparation struct {
	Progress func(done, total int)
	Busy     func() bool // while this is so, most cores are left alone
}

// Prepared reports whether Prepare has nothing left to do.
func (e *Executor) Prepared() bool { return e.prepared.Load() }

// Prepare starts the device and loads the ready kernels, after compiling those that the disk cache lacks. It returns as
// soon as the context ends.
func (e *Executor) Prepare(ctx context.Context, how Preparation) error {
	if e.Prepared() || e.Started() && e.failure != nil {
		return e.failure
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
	go func() { listed <- e.options.ReadySources() }()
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
	if how.Progress == nil {
		how.Progress = func(int, int) {}
	}
	if err := e.device.Prepare(ctx, sources, how.Busy, func(done int) { how.Progress(done, len(sources)) }); err != nil {
		return err
	}
	if !e.options.Simulate {
		diskcache.Default().Mark(e.readyMark())
	}
	e.compiled.Store(true)
	e.prepared.Store(true)
	return nil
}

// tierFor keeps a query off the ready kernels while they have yet to be compiled, since its fused ones are fewer. Those
// that are not generated, which both tiers need, are then compiled side by side.
func (e *Executor) tierFor(run *backend.Run) settings.Tier {
	if run.Settings.Kernels != settings.AutoTier || e.options.Simulate || e.Compiled() {
		return run.Settings.Kernels
	}
	if run.Settings.Threads > 1 {
		e.device.Prefetch(abi.Units)
	}
	return settings.FusedTier
}

// Preload makes a scan's columns resident, if they fit. Unless it may evict others, they must fit in half of the card
// beside what is there.
func (e *Executor) Preload(run *backend.Run, scan *plan.Scan, mayEvict bool) error {
	if err := e.ready(); err != nil {
		return err
	}
	return dispatch.Preload(run, e.device, e.resident, scan, mayEvict)
}
