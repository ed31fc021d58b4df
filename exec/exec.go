// Package exec runs a placed plan across the two executors. It moves a query to the CPU when the GPU
// fails before the first row, and in verify mode checks the answer against an all-CPU run.
package exec

import (
	"context"
	"errors"
	"fmt"

	"github.com/gsql/gsql/exec/internal/verify"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Options is what a query runs with.
type Options struct {
	Settings  settings.Settings
	Memory    *mem.Pool
	Evaluator plan.Evaluator
	CPU, GPU  backend.Executor // GPU may be nil if nothing is placed there
	Disk      vfs.FS           // for spill files
	Detailed  bool             // profile each operator

	// FreeMemory is as in backend.Run.
	FreeMemory int64

	// Restarted, if set, is called before the query begins again.
	Restarted func()

	// OnCPU copies a placed query with every operator on the CPU, and maps each node to its copy.
	OnCPU func(*plan.Query) (*plan.Query, map[plan.Node]plan.Node)
}

// Start returns a query's rows, as host batches. The work begins with the first Next. The report is
// filled in as the stream is read, by the goroutine that reads it. It is a backend.Restarter.
func Start(ctx context.Context, placed *plan.Query, options Options) (backend.Stream, *backend.Report) {
	onGPU, _ := backend.Operators(placed)
	q := &running{ctx: ctx, options: options, usesGPU: onGPU > 0}
	q.report = backend.Report{Plan: placed, Profile: &backend.Profile{Detailed: options.Detailed}}
	return q, &q.report
}

type running struct {
	ctx       context.Context
	options   Options
	report    backend.Report
	usesGPU   bool
	delivered bool

	run    *backend.Run
	stream backend.Stream
}

func (q *running) Next() (*batch.Batch, error) {
	next, err := q.advance()
	if !q.delivered && q.Restart(err) {
		next, err = q.advance()
	}
	q.delivered = true
	// A stream that the first run began cannot be read again, which would be puzzling without the cause.
	if failed, ok := errors.AsType[*sqlerr.Error](err); ok && failed.Kind == sqlerr.File && q.report.GPUFailure != nil && !isDecodeError(q.report.GPUFailure) {
		explained := *failed
		explained.Message += fmt.Sprintf(" (while running again on the CPU after the GPU failed: %v)", q.report.GPUFailure)
		return nil, &explained
	}
	return next, err
}

func isDecodeError(err error) bool {
	_, is := errors.AsType[backend.DecodeError](err)
	return is
}

// Restart implements backend.Restarter.
func (q *running) Restart(cause error) bool {
	curable := sqlerr.Is(cause, sqlerr.Resource) || sqlerr.Is(cause, sqlerr.Device) || isDecodeError(cause)
	if !curable || !q.usesGPU || !q.options.Settings.Fallback || q.ctx.Err() != nil {
		return false
	}
	if q.Close(); q.options.Restarted != nil {
		q.options.Restarted()
	}
	q.report.Plan, _ = q.options.OnCPU(q.report.Plan)
	q.report.GPUFailure, q.usesGPU = cause, false
	return true
}

func (q *running) advance() (*batch.Batch, error) {
	if q.stream == nil {
		stream, err := q.open()
		if err != nil {
			return nil, err
		}
		q.stream = stream
	}
	return q.stream.Next()
}

func (q *running) open() (backend.Stream, error) {
	switch {
	case !q.options.Settings.Verify:
	case !q.usesGPU:
		q.report.NotVerified = "nothing ran on the GPU"
	case q.report.Plan.Volatile:
		q.report.NotVerified = "the query calls a function such as random(), so two runs may differ"
	default:
		return q.openVerified()
	}
	q.run = q.newRun(q.report.Profile)
	return q.run.Open(q.report.Plan.Root)
}

// openVerified holds the whole result back until it has been checked.
func (q *running) openVerified() (backend.Stream, error) {
	_, twins := q.options.OnCPU(q.report.Plan)
	check := verify.Check{Placed: q.report.Plan, Twins: twins, Memory: q.options.Memory, NewRun: q.newRun}
	batches, agreed, err := check.Run(q.report.Profile)
	q.report.Verified = agreed
	return backend.Replay(batches), err
}

func (q *running) newRun(profile *backend.Profile) *backend.Run {
	run := &backend.Run{
		Context: q.ctx, Settings: q.options.Settings, Memory: q.options.Memory, Evaluator: q.options.Evaluator.Within(q.ctx),
		Profile: profile, CPU: q.options.CPU, Disk: q.options.Disk, FreeMemory: q.options.FreeMemory,
	}
	if q.usesGPU {
		run.GPU = q.options.GPU
	}
	return run
}

func (q *running) Close() {
	if q.stream != nil {
		q.stream.Close()
	}
	if q.run != nil {
		q.run.Close()
	}
	q.stream, q.run = nil, nil
}
