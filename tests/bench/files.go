package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gsql/gsql/tests/bench/internal/duck"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

// fileRuns times the files suite, whatever -state says.
func (r *suiteRun) fileRuns(ctx context.Context) error {
	r.heading(r.Name() + " " + string(report.Uncached))
	var failures []error
	for _, query := range r.Queries {
		if query.Writes {
			failures = append(failures, r.writeParquet(ctx, query))
		} else {
			failures = append(failures, r.readCSV(ctx, query))
		}
	}
	return errors.Join(failures...)
}

func (r *suiteRun) lineitem() string { return suite.Files(r.folder, "lineitem", "parquet") }

func (r *suiteRun) readCSV(ctx context.Context, query suite.Query) error {
	const name = "lineitem.csv"
	folder := r.folder + "-lineitem"
	err := fillOnce(folder, func(draft string) error {
		return withDuckDB(func(db *duck.DB) error {
			return db.Exec(ctx, "COPY (FROM "+r.lineitem()+") TO "+suite.Quote(filepath.Join(draft, name)))
		})
	})
	if err != nil {
		return err
	}
	query = query.WithFile(filepath.Join(folder, name))
	job := r.job(report.Uncached)
	job.Format = ""
	if err := r.runDuckDB(ctx, job, report.Uncached, []suite.Query{query}, r.timeDuckDB); err != nil {
		return err
	}
	for _, device := range r.devices {
		job.Tasks = append(job.Tasks, worker.Task{Query: query, Device: device, State: report.Uncached})
	}
	return r.runGSQL(ctx, job)
}

// writeParquet gives each device a process of its own, so that no check of a file runs beside a timed write.
func (r *suiteRun) writeParquet(ctx context.Context, query suite.Query) (err error) {
	want, err := digest(ctx, r.lineitem())
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(r.data, "written")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	devices := r.devices
	if r.timeDuckDB {
		devices = append([]string{report.DuckDB}, devices...)
	}
	for _, device := range devices {
		path, job := filepath.Join(folder, device+".parquet"), r.job(report.Uncached)
		job.Only = "lineitem"
		job.Tasks = []worker.Task{{Query: query.WithFile(path), Device: device, State: report.Uncached}}
		var m report.Measurement
		if _, err := worker.Run(ctx, job, func(_ worker.Task, outcome worker.Outcome) { m = outcome.Measurement }); err != nil {
			return err
		}
		if m.Failure == "" {
			if m.FileBytes, err = checkWritten(ctx, path, want); err != nil {
				m.Seconds, m.Failure = nil, "WRONG FILE: "+err.Error()
			}
		}
		if r.record(m); device == report.DuckDB && m.Failure == "" {
			fmt.Println("ms in DuckDB")
		}
	}
	return nil
}

// checkWritten gives the size of a Parquet file that has the wanted digest.
func checkWritten(ctx context.Context, path, want string) (bytes int64, err error) {
	got, err := digest(ctx, "read_parquet("+suite.Quote(path)+")")
	if err != nil {
		return 0, err
	}
	if got != want {
		return 0, fmt.Errorf("DuckDB reads %s, want %s", got, want)
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// digest is DuckDB's summary of a table's names, types and rows, in any order.
func digest(ctx context.Context, table string) (string, error) {
	var found []string
	err := withDuckDB(func(db *duck.DB) (err error) {
		found, err = db.Strings(ctx, "SELECT concat(count(*), ' rows of ', any_value(typeof(t)), ' whose hashes add up to ', sum(hash(t))) FROM "+table+" AS t")
		return err
	})
	if err != nil {
		return "", err
	}
	return found[0], nil
}
