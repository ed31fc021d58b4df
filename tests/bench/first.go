package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

// firstRuns times queries that the engine has never seen, under its default settings.
func (r *suiteRun) firstRuns(ctx context.Context, state report.State) error {
	job := r.job(state)
	if job.Settings = r.Settings; state != report.First {
		job.Format = ""
	}
	apart := state == report.Process || state == report.Cold
	if err := r.runDuckDB(ctx, job, state, r.Queries, r.racesDuckDB() && !apart); err != nil {
		return err
	}
	devices := r.gsqlDevices()
	if apart && r.racesDuckDB() {
		devices = append([]string{report.DuckDB}, devices...)
	}
	for _, device := range devices {
		job.Tasks = nil
		for _, query := range r.Queries {
			job.Tasks = append(job.Tasks, worker.Task{Query: query, Device: device, State: state})
		}
		run := r.eachInAProcess
		if !apart {
			run = func(ctx context.Context, job worker.Job) error {
				return r.withKernels(ctx, job, func(job worker.Job) error { return r.runGSQL(ctx, job) })
			}
		}
		if err := run(ctx, job); err != nil {
			return err
		}
		if device == report.DuckDB {
			fmt.Println("ms in DuckDB")
		}
	}
	return nil
}

// withKernels gives a job a kernel cache of its own, which holds what `gsql doctor` leaves, unless the state is cold.
func (r *suiteRun) withKernels(ctx context.Context, job worker.Job, run func(worker.Job) error) (err error) {
	cache, err := os.MkdirTemp("", "gsql-kernels")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cache)) }()
	if task := job.Tasks[0]; task.State != report.Cold && slices.Contains([]string{"auto", "gpu"}, task.Device) {
		ready := filepath.Join(r.data, "kernels")
		r.doctor.Do(func() {
			if err = os.RemoveAll(ready); err == nil { // another build's
				err = worker.Generate(ctx, worker.Job{Doctor: true, Env: []string{"GSQL_CACHE_DIR=" + ready}})
			}
		})
		if err := errors.Join(err, os.CopyFS(cache, os.DirFS(ready))); err != nil {
			return err
		}
	}
	job.Env = append(slices.Clip(job.Env), "GSQL_CACHE_DIR="+cache)
	return run(job)
}

// eachInAProcess times whole processes, as many for each task as -runs and -budget allow.
func (r *suiteRun) eachInAProcess(ctx context.Context, job worker.Job) error {
	for _, task := range job.Tasks {
		var latest report.Measurement
		var seconds []float64
		one := job
		one.Tasks = []worker.Task{task}
		for spent := time.Duration(0); len(seconds) < job.Runs && spent <= job.Budget && latest.Failure == ""; {
			err := r.withKernels(ctx, one, func(job worker.Job) error {
				var outcome worker.Outcome
				start := time.Now()
				_, err := worker.Run(ctx, job, func(_ worker.Task, given worker.Outcome) { outcome = given })
				took := time.Since(start)
				latest, seconds, spent = r.checked(task, outcome), append(seconds, took.Seconds()), spent+took
				return err
			})
			if err != nil {
				return err
			}
		}
		if latest.Failure == "" {
			latest.Seconds = seconds
		}
		r.record(latest)
	}
	return nil
}
