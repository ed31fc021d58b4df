package device

import (
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const (
	maxThreads = 1024

	// This many blocks of 256 threads fill a multiprocessor.
	blocksPerMultiprocessor = 8
)

// Kernel names a function of a whole translation unit, such as `#include "sort.cu"`. The unit is
// compiled once, whichever Name is asked for.
type Kernel struct{ Source, Name string }

// Grid is the shape of a one-dimensional launch. With no Blocks, nothing is launched.
type Grid struct{ Blocks, Threads, SharedBytes int }

// Spread is the number of blocks for a grid-stride loop: enough to fill the card, and no more than
// the items need.
func (q *Queue) Spread(items, perBlock int) int {
	return min((items+perBlock-1)/perBlock, q.device.info.Multiprocessors*blocksPerMultiprocessor)
}

// Launch runs a kernel, after compiling it if need be. There is one param for each field of its struct.
func (q *Queue) Launch(k Kernel, g Grid, params ...uint64) {
	if g.Blocks == 0 || q.Err() != nil {
		return
	}
	err := q.launch(k, g, params)
	if cause, known := errors.AsType[*sqlerr.Error](err); known {
		named := sqlerr.New(cause.Kind, "kernel %s: %w", k.Name, err)
		named.Hint, err = cause.Hint, named
	}
	q.Fail(err)
}

func (q *Queue) launch(k Kernel, g Grid, params []uint64) error {
	d := q.device
	if d.info.Unusable != "" {
		return sqlerr.New(sqlerr.Device, "%s", d.info.Unusable)
	}
	if g.Blocks < 0 || g.Blocks > math.MaxInt32 || g.Threads < 1 || g.Threads > maxThreads ||
		g.SharedBytes < 0 || g.SharedBytes > d.info.SharedMemory {
		return sqlerr.New(sqlerr.Internal, "the device cannot launch %+v", g)
	}
	m := d.modules.acquire(k.Source, atOnce)
	defer m.release()
	if err := q.awaitCompilation(m); err != nil {
		return err
	}
	function, err := d.modules.function(m, k.Name)
	if err != nil {
		return err
	}
	q.profile.Launches.Add(1)
	if d.trace {
		return d.launchTraced(k.Name, function, g, params)
	}
	return d.driver.Launch(function, hal.Grid(g), params)
}

func (q *Queue) awaitCompilation(m *module) error {
	if m.isReady() {
		return nil
	}
	start := time.Now()
	q.Await(m.ready)
	q.profile.CompileNanos.Add(int64(time.Since(start)))
	return q.Err()
}

func (d *Device) launchTraced(name string, function hal.Function, g Grid, params []uint64) error {
	if err := d.driver.Sync(hal.Compute); err != nil {
		return err
	}
	start := time.Now()
	err := d.driver.Launch(function, hal.Grid(g), params)
	if err == nil {
		err = d.driver.Sync(hal.Compute)
	}
	fmt.Fprintf(os.Stderr, "gsql: %-28s %8d x %-4d %6d B shared %10.3f ms\n",
		name, g.Blocks, g.Threads, g.SharedBytes, time.Since(start).Seconds()*1e3)
	return err
}
