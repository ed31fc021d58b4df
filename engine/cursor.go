package engine

import (
	"context"
	"sync"
	"time"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Stats has the fields of the public type, which documents them.
type Stats struct {
	Statement                         string
	Rows, Rejected                    int64
	RejectsTable                      string
	Elapsed, PlanTime, CompileTime    time.Duration
	Devices                           string
	GPUOperators, CPUOperators        int
	Tier                              string
	Kernels, BytesToGPU, BytesFromGPU int64
	PeakGPUMemory                     int64
	BytesSpilled                      int64
	GPUFailure                        string
	Verified                          bool
	NotVerified                       string
}

// Cursor is a statement's result. The statement ends, and frees what it holds, at the last batch, at
// an error, at Close, or as soon as its context ends. The zero Cursor is an empty result.
type Cursor struct {
	Fields []types.Field // none for a statement with no result

	parsed   ast.Statement
	executes *ast.Execute // the EXECUTE that stands for parsed, if any
	request  Request
	progress progress
	lenders  int // how many records may be made at once for a Host; 0 if there is none

	// mutex orders the reader's calls with the ending that cancellation starts on another goroutine.
	mutex   sync.Mutex
	task    *task          // nil once ended
	running backend.Stream // the rows of its query, if it has one
	stream  backend.Stream // its result
	first   *batch.Batch   // fetched by start
	err     error
	started time.Time
	report  *backend.Report
	stats   Stats
}

// complete does all of a statement's work, up to the first batch of any result.
func (c *Cursor) complete() (err error) {
	defer sqlerr.Recover(&err)
	if c.stats.Statement, err = c.task.control(c.parsed); c.stats.Statement == "" {
		err = c.explainText(c.run())
	}
	if err != nil {
		return err
	}
	if err := c.task.snapshot.Commit(); err != nil {
		return err
	}
	if c.stats.Statement != "SELECT" {
		c.task.warmLargeTables(c.stats.Rows)
	}
	return nil
}

func (c *Cursor) start() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.task.config.host != nil {
		c.lenders = c.task.memory.Workers(c.task.config.settings.Threads, lenderBytes)
	}
	if report := c.task.config.onProgress; report != nil {
		c.task.onFinish(c.progress.watch(report))
	}
	if err := c.complete(); err != nil || c.first == nil {
		c.end(err)
		return c.err
	}
	c.stats.Rows += int64(c.first.Rows)
	ctx := c.task.ctx
	unwatch := context.AfterFunc(ctx, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.end(ctx.Err())
	})
	c.task.onFinish(func() { unwatch() })
	return nil
}

// Next returns a host batch that the caller owns, or nil at the end.
func (c *Cursor) Next() (*batch.Batch, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.task != nil && c.task.ctx.Err() != nil {
		c.end(c.task.ctx.Err())
	}
	next := c.first
	if c.first = nil; next == nil && c.task != nil {
		next = c.fetch()
	}
	return next, c.err
}

func (c *Cursor) fetch() *batch.Batch {
	next, err := guardedNext(c.stream)
	if err != nil || next == nil {
		c.end(err)
		return nil
	}
	c.stats.Rows += int64(next.Rows)
	return next
}

func guardedNext(stream backend.Stream) (_ *batch.Batch, err error) {
	defer sqlerr.Recover(&err)
	return stream.Next()
}

// Err is the error that ended the statement, if one has.
func (c *Cursor) Err() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.err
}

// Discard computes the rest of the result and keeps none of it.
func (c *Cursor) Discard() error {
	_, err := count(c)
	return err
}

// Close ends the statement early. Batches already returned stay valid.
func (c *Cursor) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.end(nil)
}

func (c *Cursor) end(err error) {
	t := c.task
	if t == nil {
		return
	}
	defer sqlerr.Recover(&c.err)
	c.err = t.explainFailure(err)
	defer t.finish()
	if c.err == nil {
		c.err = t.storeRejects(&c.stats)
	}
	t.abortAfter(c.err)
	t.remember(c.report, c.err)
	c.stats, c.task = c.measure(), nil
	c.first.Release()
	c.first = nil
	if report := t.config.onEnd; report != nil {
		report(c.stats)
	}
}

// Stats is final once the statement has ended.
func (c *Cursor) Stats() Stats {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.task == nil {
		return c.stats
	}
	return c.measure()
}

func (c *Cursor) measure() Stats {
	stats, report := c.stats, c.report
	stats.Elapsed = time.Since(c.started)
	if report == nil {
		return stats
	}
	stats.CompileTime, stats.Kernels = time.Duration(report.Profile.CompileNanos.Load()), report.Profile.Launches.Load()
	stats.BytesToGPU, stats.BytesFromGPU = report.Profile.Uploaded.Load(), report.Profile.Downloaded.Load()
	stats.Tier = report.Profile.Ran()
	stats.PeakGPUMemory = report.Profile.PeakDeviceSize.Load()
	stats.BytesSpilled = report.Profile.Spilled.Load()
	stats.Verified, stats.NotVerified = report.Verified, report.NotVerified
	if report.GPUFailure != nil {
		stats.GPUFailure = report.GPUFailure.Error()
	}
	stats.GPUOperators, stats.CPUOperators = backend.Operators(report.Plan)
	switch {
	case stats.GPUOperators == 0:
		stats.Devices = "cpu"
	case c.task.config.settings.Device == settings.Sim:
		stats.Devices = "sim"
	default:
		stats.Devices = "gpu"
	}
	if stats.GPUOperators > 0 && stats.CPUOperators > 0 {
		stats.Devices += "+cpu"
	}
	return stats
}
