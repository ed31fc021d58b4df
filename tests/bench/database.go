package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

// databaseRuns has each engine load the tables into a database of its own, and then query that from new processes.
func (r *suiteRun) databaseRuns(ctx context.Context) (err error) {
	count := r.countRows()
	if err := r.runDuckDB(ctx, r.job(report.Database), report.Database, append([]suite.Query{count}, r.Queries...), false); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(r.data, "databases")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if r.racesDuckDB() {
		if err := r.runOnDatabase(ctx, filepath.Join(folder, "tables.duckdb"), report.DuckDB, []string{report.DuckDB}); err != nil {
			return err
		}
		fmt.Println("ms in DuckDB")
	}
	return r.runOnDatabase(ctx, filepath.Join(folder, "tables.gsql"), "cpu", r.gsqlDevices())
}

func (r *suiteRun) runOnDatabase(ctx context.Context, path, loader string, devices []string) error {
	job := r.job(report.Database)
	job.Settings = r.Settings
	job.Database, job.Tasks = path, []worker.Task{{Query: r.countRows(), Device: loader, State: report.Load}}
	loaded, err := r.openAndCount(ctx, job, "parquet_to_database")
	if err != nil {
		return err
	}
	if loaded.FileBytes, err = bytesUnder(path); err != nil {
		return err
	}
	r.record(loaded)
	job.Format = ""
	opened, err := r.openAndCount(ctx, job, "open_database")
	if err != nil {
		return err
	}
	r.record(opened)
	for _, device := range devices {
		job.Tasks = nil
		for _, state := range []report.State{report.Database, report.DatabaseAgain} {
			for _, query := range r.Queries {
				job.Tasks = append(job.Tasks, worker.Task{Query: query, Device: device, State: state})
			}
		}
		err := r.withKernels(ctx, job, func(job worker.Job) error {
			_, err := worker.Run(ctx, job, func(task worker.Task, outcome worker.Outcome) { r.record(r.checked(task, outcome)) })
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// openAndCount times a process from opening its database, through any loading, to the count of the tables' rows.
func (r *suiteRun) openAndCount(ctx context.Context, job worker.Job, name string) (report.Measurement, error) {
	var counted report.Measurement
	opened, err := worker.Run(ctx, job, func(task worker.Task, outcome worker.Outcome) { counted = r.checked(task, outcome) })
	if err == nil && counted.Failure != "" {
		err = fmt.Errorf("%s: %s", name, counted.Failure)
	}
	opened.Seconds = []float64{opened.Median() + counted.Median()}
	return r.loading(opened, name, job.Tasks[0].Device), err
}

// bytesUnder is the size of a file, or of all those in a folder.
func bytesUnder(path string) (bytes int64, err error) {
	err = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}
