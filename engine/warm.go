package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gsql/gsql/exec/gpu"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const (
	// A table of this many rows goes to the card once it has been loaded.
	largeTableRows = 4 << 20

	// More requests than this are dropped, so that they keep few old versions of tables alive.
	maxWarmings = 32

	// Starting the driver, and stopping it, adds a third of a second to a process. So that waits until the statement has
	// run long enough to bear it, or has been over for long enough to show that the program goes on.
	longStatement = 2 * time.Second
	warmingDelay  = 20 * time.Millisecond
)

// counted is how the catalog's tables and files are kept beyond the snapshot that gave them.
type counted interface {
	Retain()
	Release()
}

// warming is a request to get the GPU ready, and to make the columns of some scans resident.
type warming struct {
	scans []*plan.Scan
	asked bool // by a query, so its columns may evict others

	settings settings.Settings
	ended    <-chan struct{} // with the statement
}

// warmer does warmings in the background, one at a time. Nobody waits for it, and a failure only leaves the GPU cold.
type warmer struct {
	mutex   sync.Mutex
	pending []warming // the first is in progress
}

// mayWarm leaves out what only explains. When memory is short, queries that someone waits for get all of it.
func (c *Cursor) mayWarm() bool {
	explain, explains := c.parsed.(*ast.Explain)
	return (!explains || explain.Analyze) && c.task.memory.Used() < c.task.memory.Limit()/4*3
}

// prepareGPU has the ready kernels loaded for later statements, if this one uses the card or is about to fill a large table.
func (c *Cursor) prepareGPU(bound statement.Statement, placed *plan.Query) {
	t := c.task
	if t.config.settings.Kernels != settings.AutoTier || t.card.Prepared() || !c.mayWarm() {
		return
	}
	onGPU, _ := backend.Operators(placed)
	_, creates := bound.(*statement.Create)
	switch device := t.config.settings.Device; {
	case onGPU > 0 && device != settings.Sim, device == settings.Auto && creates && placed.Root.About().Rows >= largeTableRows:
		t.warm(warming{})
	}
}

// warm is called by a statement that is still running, so Close has not stopped waiting.
func (t *task) warm(request warming) {
	w := &t.warmer
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.pending) == maxWarmings || len(w.pending) > 0 && len(request.scans) == 0 {
		return
	}
	request.settings, request.ended = t.config.settings, t.ctx.Done()
	request.scans = slices.DeleteFunc(request.scans, func(scan *plan.Scan) bool {
		_, lasts := scan.Source.(counted)
		return !lasts
	})
	for _, scan := range request.scans {
		scan.Source.(counted).Retain()
	}
	if w.pending = append(w.pending, request); len(w.pending) == 1 {
		t.running.Go(t.workOffWarmings)
	}
}

func (e *Engine) workOffWarmings() {
	w := &e.warmer
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for ; len(w.pending) > 0; w.pending = slices.Delete(w.pending, 0, 1) {
		next := w.pending[0]
		w.mutex.Unlock()
		_ = e.doWarming(next) // the query that needs the GPU will meet the same error
		w.mutex.Lock()
	}
}

func (e *Engine) doWarming(w warming) (err error) {
	defer sqlerr.Recover(&err)
	for _, scan := range w.scans {
		defer scan.Source.(counted).Release()
	}
	if !e.card.Prepared() {
		select {
		case <-w.ended:
		case <-time.After(longStatement):
		}
		select {
		case <-time.After(warmingDelay):
		case <-e.lifetime.Done():
			return nil
		}
	}
	err = e.card.Prepare(e.lifetime, gpu.Preparation{Busy: e.isBusy})
	run := &backend.Run{Context: e.lifetime, Settings: w.settings, Memory: e.memory, Evaluator: e.evaluator, Profile: &backend.Profile{}}
	run.Settings.Threads = max(run.Settings.Threads/2, 1)
	for i := 0; i < len(w.scans) && err == nil; i++ {
		err = e.card.Preload(run, w.scans[i], w.asked)
	}
	return err
}

func (e *Engine) isBusy() bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return len(e.tasks) > 0
}

// warmLargeTables follows a statement that has written many rows. Narrow columns go first, since more queries need them.
func (t *task) warmLargeTables(written int64) {
	if written < largeTableRows/4 || t.config.settings.Device != settings.Auto {
		return
	}
	var scans []*plan.Scan
	for _, relation := range t.snapshot.Relations() {
		table := relation.Table
		if table == nil || !plan.InMemory(table) {
			continue
		}
		if rows, _ := table.Rows(); rows < largeTableRows && (rows < largeTableRows/4 || !t.card.Started()) {
			continue
		}
		for ordinal := range table.Schema() {
			if len(t.card.Absent(table.Segments().Chunks(ordinal))) > 0 {
				scans = append(scans, &plan.Scan{Source: table, Ordinals: []int{ordinal}})
			}
		}
	}
	width := func(scan *plan.Scan) int64 {
		rows, _ := scan.Source.Rows()
		return scan.Source.Stats(scan.Ordinals[0]).Bytes / rows
	}
	if slices.SortStableFunc(scans, func(a, b *plan.Scan) int { return cmp.Compare(width(a), width(b)) }); len(scans) > 0 {
		t.warm(warming{scans: scans})
	}
}

// PrepareGPU compiles the kernels that depend on no query into the disk cache, and reports how far it has got.
func PrepareGPU(ctx context.Context, nvrtc string, progress func(done, total int)) error {
	card := gpu.New(gpu.Options{NVRTC: nvrtc})
	defer card.Close()
	return card.Prepare(ctx, gpu.Preparation{Progress: progress})
}

// remember tells the auto device how a query that it put on the GPU did there.
func (e *Engine) remember(report *backend.Report, err error) {
	if report == nil || report.Plan.Shape == 0 {
		return
	}
	if failed := report.GPUFailure != nil || sqlerr.Is(err, sqlerr.Device); failed || err == nil && report.Profile.Launches.Load() > 0 {
		e.history.Ran(report.Plan.Shape, failed)
	}
}
