package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/bench/internal/answer"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
)

// gsql compiles and uploads in the background, so while a query has yet to reach its fused kernels
// it gets up to autoWarmUps runs, at least autoPause apart. The pauses grow, since kernels compile fastest while no query runs.
const (
	autoWarmUps = 100
	autoPause   = 50 * time.Millisecond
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
	if c.Database != "" {
		options = append(options, gsql.WithDatabase(c.Database))
	}
	engine, err := gsql.Open(options...)
	return &gsqlEngine{c, engine}, err
}

func (e *gsqlEngine) define(ctx context.Context, table, statement string) error {
	stopProfile, err := e.startProfile(Task{Query: suite.Query{Name: table}, Device: string(gsql.CPU), State: report.Load})
	if err != nil {
		return err
	}
	device := onCPU
	if first := e.Tasks[0]; first.State == report.First && first.Device == string(gsql.Auto) { // which sends large tables to the GPU
		device = gsql.WithDevice(gsql.Auto)
	}
	_, err = e.engine.Exec(ctx, statement, device)
	return errors.Join(err, stopProfile())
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
	if !task.State.RunsOnce() {
		if err := e.warmUp(task, outcome); err != nil {
			return err
		}
	}
	stopProfile, err := e.startProfile(task)
	if err != nil {
		return err
	}
	if e.Trace {
		fmt.Fprintf(os.Stderr, "=== begin %s %s %s\n", e.Suite, task.Query.Name, task.Device)
	}
	if task.Query.Streamed {
		err = e.measureStreamed(task, outcome)
	} else {
		err = e.measureKept(task, outcome)
	}
	if e.Trace {
		fmt.Fprintf(os.Stderr, "=== end %s %s %s\n", e.Suite, task.Query.Name, task.Device)
	}
	if err = errors.Join(err, stopProfile()); err != nil {
		return err
	}
	e.findFallback(task, outcome)
	if !e.Explain {
		return nil
	}
	return e.bounded(func(ctx context.Context) error { return e.explain(ctx, task) })
}

func (e *gsqlEngine) measureKept(task Task, outcome *Outcome) error {
	return e.repeat(task, outcome, e.Runs, func(ctx context.Context) ([]answer.Row, time.Duration, error) {
		var records []arrow.RecordBatch
		elapsed, err := e.read(ctx, task.Query, outcome, func(record arrow.RecordBatch) {
			record.Retain()
			records = append(records, record)
		})
		rows := answer.FromArrow(records)
		for _, record := range records {
			record.Release()
		}
		return rows, elapsed, err
	})
}

// read times a query from its text to its last record in host memory.
func (e *gsqlEngine) read(ctx context.Context, query suite.Query, outcome *Outcome, take func(arrow.RecordBatch)) (time.Duration, error) {
	if query.Setup != "" {
		if _, err := e.engine.Exec(ctx, query.Setup, onCPU); err != nil {
			return 0, err
		}
	}
	note := gsql.WithStats(func(stats gsql.Stats) {
		outcome.Ran, outcome.Fallback = stats.Devices, cmp.Or(outcome.Fallback, stats.GPUFailure)
		outcome.Tier = stats.Tier
		outcome.PlanSeconds, outcome.Kernels = stats.PlanTime.Seconds(), stats.Kernels
		outcome.CompileSeconds += stats.CompileTime.Seconds()
		outcome.BytesMoved = stats.BytesToGPU + stats.BytesFromGPU
		outcome.PeakDevice = max(outcome.PeakDevice, stats.PeakGPUMemory)
	})
	start := time.Now()
	reader, err := e.engine.QueryArrow(ctx, query.SQL, note)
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

func (e *gsqlEngine) warmUp(task Task, outcome *Outcome) error {
	for runs := 1; ; runs++ {
		err := e.bounded(func(ctx context.Context) error {
			_, err := e.read(ctx, task.Query, outcome, func(arrow.RecordBatch) {})
			return err
		})
		if err == nil && (task.State == report.Cached || task.State == report.DatabaseAgain) && runs == 1 { // host memory keeps a column from its second reading
			continue
		}
		fusing := strings.HasPrefix(outcome.Tier, "ready") && !slices.Contains(e.Settings, [2]string{"gpu_kernels", "ready"})
		moving := func() bool {
			return task.Device == string(gsql.Auto) && outcome.Ran == string(gsql.CPU) && e.awaitsGPU(task)
		}
		if err != nil || runs == autoWarmUps || !fusing && !moving() {
			return err
		}
		time.Sleep(autoPause * time.Duration(1+runs/10))
	}
}

// awaitsGPU reports that the query has moved to the GPU, or would if that were warm.
func (e *gsqlEngine) awaitsGPU(task Task) (awaits bool) {
	rows, err := e.engine.Query(context.Background(), "EXPLAIN "+task.Query.SQL)
	if err != nil {
		return false
	}
	for rows.Next() {
		var line string
		if rows.Scan(&line) == nil {
			awaits = awaits || strings.Contains(line, "[GPU]") || strings.Contains(line, "starting the GPU")
		}
	}
	return rows.Close() == nil && awaits
}

// findFallback asks why the CPU had a part in a query that was meant for the GPU.
func (e *gsqlEngine) findFallback(task Task, outcome *Outcome) {
	wantsGPU := task.Device == string(gsql.GPU) || task.Device == string(gsql.Sim)
	if !wantsGPU || outcome.Fallback != "" || !strings.HasSuffix(outcome.Ran, string(gsql.CPU)) {
		return
	}
	refusal := e.bounded(func(ctx context.Context) error {
		_, err := e.engine.Exec(ctx, task.Query.SQL, gsql.WithoutFallback())
		return err
	})
	if refusal != nil {
		outcome.Fallback = firstLine(refusal)
	}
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
