package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/tests/bench/internal/baseline"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/bench/internal/worker"
	"github.com/gsql/gsql/tests/internal/large"
)

const (
	// csvState is the value of -state that times the loading of CSV files.
	csvState = "csv"

	// compressAbove is the size of Parquet data past which DuckDB's plain tables would not fit in 128 GiB.
	compressAbove = 16 << 30

	// latencyRuns multiplies -runs for queries that take microseconds.
	latencyRuns = 100

	// autoRuns does so where times of under a millisecond are compared with each other.
	autoRuns = 10

	// autoRounds is how many turns each device gets there, since a machine's speed drifts by more than they differ.
	autoRounds = 5

	duckDBLimitFactor = 10
)

// suiteRun is a suite whose data exists.
type suiteRun struct {
	*session
	suite.Suite
	folder string
}

func (s *session) runSuite(ctx context.Context, chosen suite.Suite) error {
	switch chosen.Kind {
	case suite.Changes:
		return s.runChanges(ctx, chosen)
	case suite.Spill, suite.Outsize:
		return s.runSpill(ctx, chosen)
	case suite.ManyRows:
		return s.runHuge(ctx, chosen, large.ManyRows(int64(chosen.Data.Size)))
	case suite.ManyStrings:
		return s.runHuge(ctx, chosen, large.ManyStrings(int64(chosen.Data.Size)))
	}
	if len(chosen.Queries) == 0 {
		return s.runProgram(ctx, chosen)
	}
	r := &suiteRun{s, chosen, filepath.Join(s.data, chosen.Data.Folder())}
	if err := generate(ctx, r.Data, r.folder); err != nil {
		return err
	}
	if r.Kind == suite.FileIO {
		return r.fileRuns(ctx)
	}
	var failures []error
	for _, state := range s.states {
		s.heading(r.Name() + " " + state)
		switch report.State(state) {
		case report.First, report.FirstParquet, report.Process, report.Cold:
			failures = append(failures, r.firstRuns(ctx, report.State(state)))
		case report.Database:
			failures = append(failures, r.databaseRuns(ctx))
		case csvState:
			failures = append(failures, r.loadCSV(ctx))
		default:
			failures = append(failures, r.repeatedRuns(ctx, report.State(state)))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

func (s *session) runProgram(ctx context.Context, chosen suite.Suite) (err error) {
	s.heading(chosen.Name())
	var measurements []report.Measurement
	if chosen.Kind == suite.CUB {
		measurements, err = baseline.CUB(ctx, int(chosen.Data.Size))
	} else {
		measurements, err = baseline.Startup(ctx, s.shell, s.Runs)
	}
	for _, m := range measurements {
		m.Suite = chosen.Name()
		s.record(m)
	}
	return err
}

func (r *suiteRun) job(state report.State) worker.Job {
	job := worker.Job{Options: r.Options, Suite: r.Name(), Data: r.Data, Folder: r.folder, Format: "parquet"}
	if state == report.Parquet || state == report.Cached {
		job.Format = ""
	}
	if state != report.Cached {
		job.Settings = append(slices.Clip(job.Settings), [2]string{"file_cache", "false"})
	}
	switch {
	case r.Trace:
		job.Env = []string{"GSQL_TRACE=1"}
	case r.Kind == "latency":
		job.Runs *= latencyRuns
	case r.Kind == "auto":
		job.Runs *= autoRuns
	}
	return job
}

// gsqlDevices are those of the flag. The auto suite adds the two that it compares with the GPU.
func (r *suiteRun) gsqlDevices() []string {
	if r.Kind != "auto" {
		return r.devices
	}
	return append([]string{"cpu", "auto"}, slices.DeleteFunc(slices.Clone(r.devices), func(d string) bool { return d == "cpu" || d == "auto" })...)
}

// racesDuckDB is false for the suites that compare gsql with itself.
func (r *suiteRun) racesDuckDB() bool {
	return r.timeDuckDB && slices.Contains([]string{"operators", "shapes", "clicks", "ranges", "dialect", suite.TPCH, suite.TPCDS, "latency"}, r.Kind)
}

func (r *suiteRun) repeatedRuns(ctx context.Context, state report.State) error {
	job := r.job(state)
	if err := r.runDuckDB(ctx, job, state, r.Queries, r.racesDuckDB()); err != nil {
		return err
	}
	// One device runs all the queries before the next, so that auto must warm the GPU by itself.
	for _, device := range r.gsqlDevices() {
		for _, query := range r.Queries {
			job.Tasks = append(job.Tasks, worker.Task{Query: query, Device: device, State: state})
		}
	}
	// Each round would repeat a query's trace or plan, and overwrite its profile.
	if r.Kind == "auto" && !r.Trace && !r.Explain && r.Profile == "" {
		job.Tasks, job.Runs, job.Budget = slices.Repeat(job.Tasks, autoRounds), job.Runs/autoRounds, job.Budget/autoRounds
	}
	return r.runGSQL(ctx, job)
}

func (r *suiteRun) countRows() suite.Query {
	return suite.Query{Name: "count_rows", SQL: "SELECT (SELECT count(*) FROM " + strings.Join(r.Data.Tables(), "), (SELECT count(*) FROM ") + ")"}
}

// loadCSV times loading, and checks it by counting each table's rows.
func (r *suiteRun) loadCSV(ctx context.Context) error {
	job := r.job(report.Load)
	job.Folder, job.Format = r.folder+"-csv", csvState
	if err := convertToCSV(ctx, r.Data, r.folder, job.Folder); err != nil {
		return err
	}
	count := r.countRows()
	if err := r.runDuckDB(ctx, job, report.Load, []suite.Query{count}, r.timeDuckDB); err != nil {
		return err
	}
	job.Tasks = []worker.Task{{Query: count, Device: "cpu", State: report.Load}}
	return r.runGSQL(ctx, job)
}

// runDuckDB finds the answers that are not yet known, and with timed also records DuckDB's times.
func (r *suiteRun) runDuckDB(ctx context.Context, job worker.Job, state report.State, queries []suite.Query, timed bool) error {
	loading := suite.Query{Name: job.Format}
	job.Limit *= duckDBLimitFactor
	job.Compress = folderBytes(r.folder) > compressAbove
	if !timed {
		job.Folder, job.Format, job.Runs = r.folder, "", 0
	}
	for _, query := range queries {
		_, hasTime := r.known.Times[timeKey(r.Data, query, state, r.Threads)]
		timedJustNow := state == report.Cached && slices.Contains(r.states, string(report.Parquet))
		missing := r.known.References[referenceKey(r.Data, query)] == nil
		switch {
		case missing || timed && (!r.reuseDuckDB && !timedJustNow || !hasTime):
			job.Tasks = append(job.Tasks, worker.Task{Query: query, Device: report.DuckDB, State: state, FindReference: missing})
		case timed && state != report.Load:
			r.reuse(query, state)
		}
	}
	load, err := worker.Run(ctx, job, func(task worker.Task, outcome worker.Outcome) {
		if outcome.Reference != nil {
			r.known.References[referenceKey(r.Data, task.Query)] = outcome.Reference
		}
		m := r.checked(task, outcome)
		if timed && m.Failure == "" {
			r.known.Times[timeKey(r.Data, task.Query, state, r.Threads)] = m
		}
		if timed && state != report.Load || m.Failure != "" {
			r.record(m)
		}
	})
	if timed && job.Format != "" && err == nil {
		if len(job.Tasks) > 0 {
			r.known.Times[timeKey(r.Data, loading, report.Load, r.Threads)] = r.loading(load, job.Format, report.DuckDB)
		}
		r.reuse(loading, report.Load)
	}
	if timed {
		fmt.Println("ms in DuckDB")
	}
	return errors.Join(err, r.save())
}

func (r *suiteRun) reuse(query suite.Query, state report.State) {
	if m, ok := r.known.Times[timeKey(r.Data, query, state, r.Threads)]; ok {
		m.Suite, m.State = r.Name(), state
		r.record(m)
	}
}

func (r *suiteRun) loading(m report.Measurement, format, device string) report.Measurement {
	m.Suite, m.State, m.Query, m.Device = r.Name(), report.Load, format, device
	return m
}

// runGSQL records the time of loading too, once some right answer has come from the tables.
func (r *suiteRun) runGSQL(ctx context.Context, job worker.Job) error {
	anyRight, rounds := false, newRounds(job.Tasks)
	load, err := worker.Run(ctx, job, func(task worker.Task, outcome worker.Outcome) {
		m, last := rounds.add(r.checked(task, outcome))
		if !last {
			return
		}
		anyRight = anyRight || m.Failure == ""
		if task.State != report.Load || m.Failure != "" {
			r.record(m)
		}
	})
	if anyRight && job.Format != "" && (r.racesDuckDB() || job.Format == csvState || !r.timeDuckDB) {
		r.record(r.loading(load, job.Format, "cpu"))
	}
	return err
}

// checked withholds the times unless every run gave a right answer.
func (r *suiteRun) checked(task worker.Task, outcome worker.Outcome) report.Measurement {
	m := outcome.Measurement
	if m.Failure != "" {
		return m
	}
	reference := r.known.References[referenceKey(r.Data, task.Query)]
	if reference == nil {
		m.Seconds, m.Failure = nil, "DuckDB gave no answer to check against"
		return m
	}
	for _, rows := range outcome.Answers {
		if err := reference.Check(rows); err != nil {
			m.Seconds, m.Failure = nil, "WRONG ANSWER: "+err.Error()
		}
	}
	return m
}
