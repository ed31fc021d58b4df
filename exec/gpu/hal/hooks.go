package hal

import (
	"errors"
	"sync/atomic"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Operation is a kind of call that Hooks can count and fail.
type Operation int

// The operations. A Compilation is counted when its image is loaded, so that the count does not
// depend on what the disk cache holds.
const (
	Allocation Operation = iota
	Compilation
	Copying
	Launching
	operations
)

// ErrInjected is the cause of every failure that Hooks makes.
var ErrInjected = errors.New("injected failure")

// Hooks changes how a device behaves, for tests. The functions are set before the device opens;
// the rest may change at any time.
type Hooks struct {
	// Adjust injects a capability profile. Its memory and shared memory limits are enforced.
	Adjust func(*Info)

	// Patch rewrites each translation unit, with its includes expanded, to plant a fault.
	Patch func(source string) string

	// FirstLaunch is told the name of each kernel that is about to run for the first time.
	FirstLaunch func(name string)

	// MixTiers has the tiers of kernels take turns, so that pipelines switch after their first few rows.
	MixTiers atomic.Bool

	// Seed picks the simulator's schedules.
	Seed atomic.Uint64

	// FreeHostMemory, if above 0, makes CPU operators spill as if no more bytes than that were free.
	FreeHostMemory atomic.Int64

	// Poison makes an injected failure of the device the loss of its context, so that all later calls fail.
	Poison atomic.Bool

	lost                 atomic.Bool
	hostUsed, deviceUsed atomic.Pointer[func() int64]
	calls, failing       [operations]atomic.Int64
}

// Fail makes the nth such call from here on fail, once, counting from 1. Zero disarms it.
func (h *Hooks) Fail(operation Operation, nth int) {
	h.failing[operation].Store(h.Calls(operation) + int64(nth))
}

// Calls is how many such calls there have been.
func (h *Hooks) Calls(operation Operation) int64 { return h.calls[operation].Load() }

// WatchHost names the count of an engine's host memory. The hooks may be nil.
func (h *Hooks) WatchHost(used func() int64) {
	if h != nil {
		h.hostUsed.Store(&used)
	}
}

// WatchDevice names the count of a device's memory.
func (h *Hooks) WatchDevice(used func() int64) { h.deviceUsed.Store(&used) }

// InUse is the bytes that the engine has handed out and not yet released.
func (h *Hooks) InUse() (host, device int64) {
	if used := h.hostUsed.Load(); used != nil {
		host = (*used)()
	}
	if used := h.deviceUsed.Load(); used != nil {
		device = (*used)()
	}
	return host, device
}

// Wrap returns a driver that obeys Adjust, FirstLaunch and Fail.
func (h *Hooks) Wrap(inner Driver) Driver { return hooked{inner, h} }

func (h *Hooks) count(operation Operation) error {
	due := h.calls[operation].Add(1) == h.failing[operation].Load()
	if due && h.Poison.Load() {
		h.lost.Store(true)
	}
	if h.lost.Load() {
		return sqlerr.New(sqlerr.Device, "GPU driver: %v; %w", ErrInjected, plan.ErrDeviceLost)
	}
	if !due {
		return nil
	}
	if operation == Allocation {
		return sqlerr.New(sqlerr.Resource, "out of GPU memory: %w", ErrInjected)
	}
	return sqlerr.New(sqlerr.Device, "GPU driver: %w", ErrInjected)
}

type hooked struct {
	Driver
	hooks *Hooks
}

func (h hooked) Info() Info {
	info := h.Driver.Info()
	if h.hooks.Adjust != nil {
		h.hooks.Adjust(&info)
	}
	return info
}

func (h hooked) Alloc(bytes int) (uint64, error) {
	if err := h.hooks.count(Allocation); err != nil {
		return 0, err
	}
	return h.Driver.Alloc(bytes)
}

func (h hooked) Load(image []byte) (Module, error) {
	if err := h.hooks.count(Compilation); err != nil {
		return 0, err
	}
	return h.Driver.Load(image)
}

func (h hooked) Function(module Module, name string) (Function, error) {
	if h.hooks.FirstLaunch != nil {
		h.hooks.FirstLaunch(name)
	}
	return h.Driver.Function(module, name)
}

func (h hooked) Upload(on Stream, to uint64, pinned []byte) error {
	if err := h.hooks.count(Copying); err != nil {
		return err
	}
	return h.Driver.Upload(on, to, pinned)
}

func (h hooked) Download(on Stream, pinned []byte, from uint64) error {
	if err := h.hooks.count(Copying); err != nil {
		return err
	}
	return h.Driver.Download(on, pinned, from)
}

func (h hooked) Copy(to, from uint64, bytes int) error {
	if err := h.hooks.count(Copying); err != nil {
		return err
	}
	return h.Driver.Copy(to, from, bytes)
}

func (h hooked) Launch(function Function, grid Grid, params []uint64) error {
	if err := h.hooks.count(Launching); err != nil {
		return err
	}
	return h.Driver.Launch(function, grid, params)
}
