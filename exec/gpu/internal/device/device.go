// Package device is what GPU operators stand on: pooled memory under a budget, cached kernels, and
// copies through pinned memory, over a CUDA card or the simulator.
//
// All queries launch on one stream. A kernel fills the card by itself, so little is lost, and in
// return freed memory can be reused at once and any query can read what another wrote. A large copy
// across the bus has a stream of its own: it follows the launches so far, overlaps later ones, and is
// complete when its call returns.
//
// These environment variables help in tuning and testing:
//
//   - GSQL_TRACE=1 waits for each launch, and writes its name, grid and time to standard error;
//   - GSQL_GPU_POOL=0 gives every buffer its own allocation, so that compute-sanitizer sees its bounds;
//   - GSQL_SIM_SEED picks the simulator's schedules;
//   - GSQL_TEST_NVRTC=sm_75,sm_90 has NVRTC too compile whatever the simulator does.
package device

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/cuda"
	"github.com/gsql/gsql/exec/gpu/internal/sim"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
)

// Options says which device to open.
type Options struct {
	Simulator bool

	// NVRTC is the library or its directory. If it is empty, the usual places are searched.
	NVRTC string

	// Hooks is for tests, and may be nil.
	Hooks *hal.Hooks
}

// Device is one card or simulator, shared by queries. It is safe for concurrent use.
type Device struct {
	driver    hal.Driver
	info      hal.Info
	memory    *allocator
	modules   *moduleCache
	sightings sightings
	staging   *staging
	locked    *lockedPages
	stops     stopFlags
	hooks     *hal.Hooks
	trace     bool
	lost      atomic.Pointer[error]
}

// Open starts a device.
func Open(options Options) (*Device, error) {
	hooks := options.Hooks
	if hooks == nil {
		hooks = &hal.Hooks{}
	}
	if seed, err := strconv.ParseUint(os.Getenv("GSQL_SIM_SEED"), 10, 64); err == nil {
		hooks.Seed.CompareAndSwap(0, seed)
	}
	opened, err := openDriver(options, hooks)
	if err != nil {
		return nil, err
	}
	if options.Hooks != nil {
		opened = hooks.Wrap(opened)
	}
	// A pool would hide buffers' bounds and stale contents from the simulator.
	pooled := !options.Simulator && os.Getenv("GSQL_GPU_POOL") != "0"
	d := newDevice(opened, pooled, hooks)
	hooks.WatchDevice(d.Used)
	return d, nil
}

func newDevice(d hal.Driver, pooled bool, hooks *hal.Hooks) *Device {
	return &Device{
		driver:  d,
		info:    d.Info(),
		memory:  newAllocator(d, pooled),
		modules: newModuleCache(d, hooks.Patch),
		hooks:   hooks,
		staging: newStaging(d),
		locked:  &lockedPages{driver: d, held: map[*byte][]byte{}},
		trace:   os.Getenv("GSQL_TRACE") == "1",
	}
}

func openDriver(options Options, hooks *hal.Hooks) (hal.Driver, error) {
	if !options.Simulator {
		return cuda.Open(options.NVRTC)
	}
	simulator, err := sim.Open(hooks)
	if targets := os.Getenv("GSQL_TEST_NVRTC"); err == nil && targets != "" {
		return cuda.CrossCheck(simulator, options.NVRTC, strings.Split(targets, ","))
	}
	return simulator, err
}

// Info describes the device. Its Memory is the present budget.
func (d *Device) Info() hal.Info {
	info := d.info
	info.Memory = d.memory.limit.Load()
	return info
}

// SetMemoryLimit changes the budget for later allocations, within what other programs leave of the card.
// At 0 it is most of that.
func (d *Device) SetMemoryLimit(bytes int64) {
	if bytes <= 0 || bytes > d.info.Memory {
		bytes = d.info.Memory
	}
	d.noteFailure(d.memory.setLimit(bytes))
}

// Used is the bytes of device memory handed out and not yet released.
func (d *Device) Used() int64 { return d.memory.used.Load() }

// OnPressure names what to call when an allocation does not fit: evict releases some memory, or
// reports that it has none to release. It must be set before the first query.
func (d *Device) OnPressure(evict func() bool) { d.memory.evict = evict }

// Lost is the fault that made the device unusable for good, or nil.
func (d *Device) Lost() error {
	if err := d.lost.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *Device) noteFailure(err error) {
	if errors.Is(err, plan.ErrDeviceLost) {
		d.lost.CompareAndSwap(nil, &err)
	}
}

// NewQueue starts a query's work. The profile may be nil.
func (d *Device) NewQueue(ctx context.Context, profile *backend.Profile) *Queue {
	if profile == nil {
		profile = &backend.Profile{}
	}
	q := &Queue{root: true, query: &query{tier: settings.FusedTier, device: d, ctx: ctx, profile: profile}}
	q.Fail(d.Lost())
	return q
}

// Close abandons background compilations and frees everything. No queue may be in use. Spans still held
// may be released later, but not read.
func (d *Device) Close() {
	d.modules.close()
	d.memory.close()
	d.locked.close()
	d.driver.Close()
}
