// Package gpu runs plan operators on a CUDA card, or on the simulator. It needs no cgo: the driver
// and NVRTC are loaded when a query first needs them.
//
// Filters, projections and join probes are fused into one generated kernel for each pipeline. Until that is compiled,
// ready kernels, which depend on no query, do its work. The columns of tables and files stay in device memory between
// queries. The workings are in this folder's internal packages, and the kernels' source in package kernels.
package gpu

import (
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/cuda"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/dispatch"
	"github.com/gsql/gsql/exec/gpu/internal/resident"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Options says which device to use.
type Options struct {
	Simulate    bool
	NVRTC       string // the library or its directory; if empty, the usual places are searched
	MemoryLimit settings.CardLimit
	Hooks       *hal.Hooks

	// ReadySources lets a test shorten what Prepare compiles.
	ReadySources func() []string
}

// Executor is the GPU as both the planner and a running query see it. It is safe for concurrent use.
type Executor struct {
	options     Options
	memoryLimit atomic.Pointer[settings.CardLimit]

	start             sync.Once
	starting, started atomic.Bool
	device            *device.Device
	resident          *resident.Cache
	failure           error

	compiled, prepared atomic.Bool // the ready kernels are in the disk cache; they are loaded
}

var errClosed = sqlerr.New(sqlerr.Usage, "the GPU executor is closed")

// New returns an executor that has not touched the device.
func New(options Options) *Executor {
	if options.ReadySources == nil {
		options.ReadySources = ReadySources
	}
	e := &Executor{options: options}
	e.memoryLimit.Store(&options.MemoryLimit)
	return e
}

func (e *Executor) ready() error {
	e.start.Do(func() {
		defer e.started.Store(true)
		e.device, e.failure = device.Open(device.Options{Simulator: e.options.Simulate, NVRTC: e.options.NVRTC, Hooks: e.options.Hooks})
		if e.failure == nil {
			e.resident = resident.New(e.device)
		}
	})
	if e.failure != nil {
		return e.failure
	}
	e.device.SetMemoryLimit(e.memoryLimit.Load().Of(e.device.Info().TotalMemory))
	return e.device.Lost()
}

// SetMemoryLimit changes the budget of later queries.
func (e *Executor) SetMemoryLimit(limit settings.CardLimit) { e.memoryLimit.Store(&limit) }

// Capabilities starts the device if need be, and says what it can do.
func (e *Executor) Capabilities() (plan.Capabilities, error) {
	if err := e.ready(); err != nil {
		return plan.Capabilities{}, err
	}
	info := e.device.Info()
	return plan.Capabilities{
		ComputeCapability: info.ComputeCapability, SharedMemory: info.SharedMemory, Memory: info.Memory, Unusable: info.Unusable,
	}, nil
}

// Started reports whether Capabilities would return at once.
func (e *Executor) Started() bool { return e.started.Load() }

// Absent lists the positions of those chunks that are not in device memory.
func (e *Executor) Absent(chunks []*plan.Chunk) []int32 {
	if !e.Started() || e.resident == nil {
		return plan.AllPositions(len(chunks))
	}
	return e.resident.Absent(chunks)
}

// Open prepares a node placed on the GPU, or a transfer.
func (e *Executor) Open(run *backend.Run, node plan.Node) (backend.Stream, error) {
	if err := e.ready(); err != nil {
		return nil, err
	}
	return dispatch.Open(run, e.device, e.resident, e.tierFor(run), node), nil
}

// Diagnose looks for the driver, the cards and NVRTC, and says how to mend what is missing.
func (e *Executor) Diagnose() []cuda.Finding { return cuda.Diagnose(e.options.NVRTC) }

// Close frees the device. No query may be running. A device that is still starting is freed once it has.
func (e *Executor) Close() {
	free := func() {
		e.start.Do(func() { e.failure = errClosed })
		if e.device != nil {
			e.resident.Close()
			e.device.Close()
		}
	}
	if e.Started() {
		free()
	} else if e.starting.Load() {
		go free()
	}
}
