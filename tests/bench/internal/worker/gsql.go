package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/bench/internal/answer"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
)

// Device auto compiles and uploads in the background, so it gets up to autoWarmUps runs, autoPause
// apart, in which to move to the GPU.
const (
	autoWarmUps = 4
	autoPause   = 400 * time.Millisecond
)

var onCPU = gsql.WithDevice(gsql.CPU)

type gsqlEngine struct {
	*child
	engine *gsql.Engine
}

func (c *child) openGSQL() (*gsqlEngine, error) {
	options := []gsql.Option{gsql.WithThreads(c.Threads)}
	for _, setting := range c.Settings {
		options = append(options, gsql.WithSetting(setting[0], setting[1]))
	}
	engine, err := gsql.Open(options...)
	return &gsqlEngine{c, engine}, err
}

func (e *gsqlEngine) define(ctx context.Context, _, statement string) error {
	_, err := e.engine.Exec(ctx, statement, onCPU)
	return err
}

// usable looks for the faults that spoil a CUDA context for the rest of the process.
func (e *gsqlEngine) usable() bool {
	return e.bounded(func(ctx context.Context) error {
		stats, err := e.engine.Exec(ctx, "SELECT sum(i) FROM range(100) AS r(i)")
		if stats.GPUFailure != "" {
			return errors.New(stats.GPUFailure)
		}
		return err
	}) == nil
}

func (e *gsqlEngine) measure(task Task, outcome *Outcome) (err error) {
	if _, err := e.engine.Exec(context.Background(), "SET device = "+suite.Quote(task.Device)); err != nil {
		return err
	}
	if task.State == report.Warm || task.State == report.Parquet {
		if err := e.warmUp(task, outcome); err != nil {
			return err
		}
	}
	if task.Query.Streamed {
		return e.measureStreamed(task, outcome)
	}
	stopProfile, err := e.startProfile(task)
	if err != nil {
		return err
	}
	if e.Trace {
		fmt.Fprintf(os.Stderr, "=== begin %s %s %s\n", e.Suite, task.Query.Name, task.Device)
	}
	err = e.repeat(task, outcome, e.Runs, func(ctx context.Context) ([]answer.Row, time.Duration, error) {
		var records []arrow.RecordBatch
		elapsed, err := e.read(ctx, task.Query, func(record arrow.RecordBatch) {
			record.Retain()
			records = append(records, record)
		})
		rows := answer.FromArrow(records)
		for _, record := range records {
			record.Release()
		}
		return rows, elapsed, err
	})
	if e.Trace {
		fmt.Fprintf(os.Stderr, "=== end %s %s %s\n", e.Suite, task.Query.Name, task.Device)
	}
	if err = errors.Join(err, stopProfile()); err != nil {
		return err
	}
	if task.State == report.First && task.wantsGPU() {
		var second Outcome
		if err := e.warmUp(task, &second); err != nil {
			return err
		}
		outcome.Ran, outcome.Fallback, outcome.PeakDevice = second.Ran, second.Fallback, second.PeakDevice
	}
	if !e.Explain {
		return nil
	}
	return e.bounded(func(ctx context.Context) error { return e.explain(ctx, task) })
}

func (t Task) wantsGPU() bool { return t.Device == string(gsql.GPU) || t.Device == string(gsql.Sim) }

// read times a query from its text to its last record in host memory.
func (e *gsqlEngine) read(ctx context.Context, query suite.Query, take func(arrow.RecordBatch)) (time.Duration, error) {
	if err := e.setUp(ctx, query); err != nil {
		return 0, err
	}
	start := time.Now()
	reader, err := e.engine.QueryArrow(ctx, query.SQL)
	if err != nil {
		return 0, err
	}
	for reader.Next() {
		take(reader.RecordBatch())
	}
	err = reader.Err()
	reader.Release()
	return time.Since(start), err
}

func (e *gsqlEngine) setUp(ctx context.Context, query suite.Query) error {
	if query.Setup == "" {
		return nil
	}
	_, err := e.engine.Exec(ctx, query.Setup, onCPU)
	return err
}

// warmUp runs the query untimed, and notes what the engine says of it.
func (e *gsqlEngine) warmUp(task Task, outcome *Outcome) error {
	var stats gsql.Stats
	run := func(ctx context.Context) (err error) {
		if err := e.setUp(ctx, task.Query); err != nil {
			return err
		}
		stats, err = e.engine.Exec(ctx, task.Query.SQL)
		outcome.CompileSeconds += stats.CompileTime.Seconds()
		return err
	}
	if err := e.bounded(run); err != nil {
		return err
	}
	if task.Query.Setup != "" {
		// Only a later run shows what the timed ones upload.
		if err := e.bounded(run); err != nil {
			return err
		}
	}
	for i := 1; task.Device == string(gsql.Auto) && i < autoWarmUps && stats.GPUOperators == 0; i++ {
		time.Sleep(autoPause)
		if err := e.bounded(run); err != nil {
			return err
		}
	}
	outcome.Ran, outcome.Fallback, outcome.Kernels = stats.Devices, stats.GPUFailure, stats.Kernels
	outcome.PlanSeconds, outcome.PeakDevice = stats.PlanTime.Seconds(), stats.PeakGPUMemory
	outcome.BytesMoved = stats.BytesToGPU
	if task.Query.Streamed {
		outcome.BytesMoved = stats.BytesFromGPU
	}
	if task.wantsGPU() && outcome.Fallback == "" && strings.HasSuffix(stats.Devices, "cpu") {
		refusal := e.bounded(func(ctx context.Context) error {
			_, err := e.engine.Exec(ctx, task.Query.SQL, gsql.WithoutFallback())
			return err
		})
		if refusal != nil {
			outcome.Fallback = firstLine(refusal)
		}
	}
	return nil
}

func (e *gsqlEngine) startProfile(task Task) (stop func() error, err error) {
	if e.Profile == "" {
		return func() error { return nil }, nil
	}
	name := fmt.Sprintf("%s-%s-%s-%s-%s.pprof", e.Profile, strings.ReplaceAll(e.Suite, ":", ""), task.State, task.Query.Name, task.Device)
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, pprof.StartCPUProfile(file)
}

func (e *gsqlEngine) explain(ctx context.Context, task Task) error {
	rows, err := e.engine.Query(ctx, "EXPLAIN ANALYZE "+task.Query.SQL)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "=== plan %s %s %s\n", e.Suite, task.Query.Name, task.Device)
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return errors.Join(err, rows.Close())
		}
		fmt.Fprintln(os.Stderr, line)
	}
	return rows.Err()
}
