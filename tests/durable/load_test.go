package durable

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu/hal"
)

var loadTime = flag.Duration("load", 2*time.Second, "how long TestUnderLoad runs")

const (
	loadConnections = 32
	loadMemory      = 96 << 20
	loadGPUMemory   = 512 << 20
	stuckAfter      = 5 * time.Minute // which allows for a simulator that compiles
	settleTime      = time.Minute
)

// tally counts how statements and transactions ended.
type tally struct{ statements, onGPU, spilled, committed, rolledBack, canceled, conflicts, outOfMemory atomic.Int64 }

func (n *tally) record(stats gsql.Stats) {
	if n.statements.Add(1); stats.GPUOperators > 0 {
		n.onGPU.Add(1)
	}
	if stats.BytesSpilled > 0 {
		n.spilled.Add(1)
	}
}

func (n *tally) String() string {
	return fmt.Sprintf("%d statements (%d on the GPU, %d spilled); %d changes committed and %d rolled back; %d canceled, %d conflicts, %d out of memory",
		n.statements.Load(), n.onGPU.Load(), n.spilled.Load(), n.committed.Load(), n.rolledBack.Load(), n.canceled.Load(), n.conflicts.Load(), n.outOfMemory.Load())
}

// TestUnderLoad runs on the CPU, or on the device that GSQL_TEST_DEVICE names.
func TestUnderLoad(t *testing.T) {
	device := gsql.Device(cmp.Or(os.Getenv("GSQL_TEST_DEVICE"), "cpu"))
	root, hooks, counts := t.TempDir(), &hal.Hooks{}, &tally{}
	path, spills := filepath.Join(root, "load.gsql"), filepath.Join(root, "spills")
	check(t, os.Mkdir(spills, 0o700))
	goroutines := runtime.NumGoroutine()
	e, err := gsql.Open(gsql.WithDatabase(path), gsql.WithDevice(device), gsql.WithMemoryLimit(loadMemory), gsql.WithGPUMemoryLimit(loadGPUMemory),
		gsql.WithTempDirectory(spills), gsql.WithStats(counts.record), gsql.Option(engine.WithHooks(hooks)))
	check(t, err)
	defer func() { _ = e.Close() }()
	descriptors := descriptorsIn(root)
	run(t, e, loadSchema)
	heap := liveHeap()

	clients, end := make([]*client, loadConnections), time.Now().Add(*loadTime)
	var all sync.WaitGroup
	for id := range clients {
		conn, err := e.Connect()
		check(t, err)
		clients[id] = &client{t: t, Rand: rand.New(rand.NewPCG(rand.Uint64(), 0)), id: id, conn: conn, counts: counts, folder: root, runs: map[int]int{}}
		all.Go(func() { clients[id].work(end) })
	}
	all.Wait()
	t.Log(counts)
	if counts.committed.Load() == 0 || counts.outOfMemory.Load() > counts.statements.Load()/10 || (device == gsql.GPU || device == gsql.Sim) && counts.onGPU.Load() == 0 {
		t.Error("too little was tested")
	}
	audit(t, e, clients)
	backup := newPath(t)
	writeFolder(t, backup, readFolder(t, path))

	// All is given back while the engine is still open, since Close would hide a leak.
	run(t, e, "DROP TABLE accounts; DROP TABLE transfers; DROP TABLE items; SET file_cache = false")
	settle(t, "memory in use", 0, func() int { host, onDevice := hooks.InUse(); return int(host + onDevice) })
	settle(t, "files of the database", 1, func() int { return len(readFolder(t, path)) })
	settle(t, "spill files", 0, func() int { return len(readFolder(t, spills)) })
	settle(t, "open descriptors", descriptors, func() int { return descriptorsIn(root) })
	settle(t, "goroutines", goroutines, runtime.NumGoroutine)
	t.Logf("the Go heap went from %d to %d KiB", heap>>10, liveHeap()>>10)
	if device == gsql.CPU { // a GPU keeps its compiled kernels
		settle(t, "bytes of Go heap", heap+8<<20, liveHeap)
	}
	check(t, e.Close())
	settle(t, "open descriptors after Close", 0, func() int { return descriptorsIn(root) })

	if damage := gsql.Check(t.Context(), backup); damage != nil {
		t.Fatal(damage)
	}
	audit(t, open(t, backup), clients)
}

// audit compares a database that is at rest with the invariants, and with every client's model.
func audit(t *testing.T, e *gsql.Engine, clients []*client) {
	t.Helper()
	expectations := append([]expectation{}, invariants...)
	for _, c := range clients {
		expectations = append(expectations, c.ownItems(c.runs), c.ownTransfers())
	}
	for _, each := range expectations {
		want(t, e, each.sql, each.answer)
	}
}

// work takes random steps until the time is up. If one never ends, the process does, with every goroutine's stack.
func (c *client) work(end time.Time) {
	defer func() { _ = c.conn.Close() }()
	watchdog := time.AfterFunc(stuckAfter, func() {
		debug.SetTraceback("all")
		panic(fmt.Sprintf("connection %d has been stuck for %v", c.id, stuckAfter))
	})
	defer watchdog.Stop()
	for time.Now().Before(end) && !c.t.Failed() {
		c.step()
		watchdog.Reset(stuckAfter)
	}
}

// settle waits for a count to come down, as some things are freed in the background.
func settle(t *testing.T, what string, most int, count func() int) {
	t.Helper()
	for end := time.Now().Add(settleTime); count() > most; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Errorf("%s: %d, want at most %d", what, count(), most)
			return
		}
	}
}

// descriptorsIn counts the open files under a folder, nameless ones too. It is 0 on a system with no /proc.
func descriptorsIn(folder string) (count int) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, folder) {
			count++
		}
	}
	return count
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
