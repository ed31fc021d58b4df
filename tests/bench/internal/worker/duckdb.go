package worker

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql/tests/bench/internal/answer"
	"github.com/gsql/gsql/tests/bench/internal/duck"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
)

type duckEngine struct {
	*child
	db *duck.DB
}

func (c *child) openDuck() (*duckEngine, error) {
	db, err := duck.Open()
	if err != nil {
		return nil, err
	}
	setup := fmt.Sprintf("SET threads = %d; SET temp_directory = %s", c.Threads, suite.Quote(filepath.Join(c.Folder, "spill")))
	if c.Compress {
		setup += "; ATTACH ':memory:' AS compressed (COMPRESS); USE compressed"
	}
	if c.Database != "" {
		setup += "; ATTACH " + suite.Quote(c.Database) + " AS stored; USE stored"
	}
	return &duckEngine{c, db}, db.Exec(context.Background(), setup)
}

// filesPerCheckpoint bounds the rows that DuckDB holds uncompressed, since only a checkpoint compresses them.
const filesPerCheckpoint = 8

func (e *duckEngine) define(ctx context.Context, table, statement string) error {
	if e.Database != "" { // or the last rows would stay in its log, uncompressed
		statement += "; CHECKPOINT"
	}
	if !e.Compress || e.Format != "parquet" {
		return e.db.Exec(ctx, statement)
	}
	files, err := filepath.Glob(suite.Pattern(e.Folder, table, e.Format))
	if err != nil {
		return err
	}
	for i, file := range files {
		files[i] = suite.Quote(file)
	}
	script := statement + " LIMIT 0"
	for some := range slices.Chunk(files, filesPerCheckpoint) {
		script += fmt.Sprintf("; INSERT INTO %s FROM read_parquet([%s]); CHECKPOINT", table, strings.Join(some, ", "))
	}
	return e.db.Exec(ctx, script)
}

func (e *duckEngine) usable() bool { return true }

func (e *duckEngine) measure(task Task, outcome *Outcome) error {
	query := task.Query.SQL
	if task.Query.Streamed {
		query = "SELECT count(*), sum(COLUMNS(*)) FROM (" + query + ")"
	}
	if task.State == report.Uncached {
		if err := e.db.Exec(context.Background(), "SET enable_external_file_cache = false"); err != nil {
			return err
		}
	}
	var result *duck.Result
	err := e.repeat(task, outcome, 1+e.Runs, func(ctx context.Context) (_ []answer.Row, _ time.Duration, err error) {
		if result, err = e.db.Query(ctx, query); err != nil {
			return nil, 0, err
		}
		return result.Rows, result.Elapsed, nil
	})
	// The first run only warms DuckDB, unless it spent the whole budget.
	if len(outcome.Seconds) > 1 {
		outcome.Seconds = outcome.Seconds[1:]
	}
	if err != nil || !task.FindReference {
		return err
	}
	return e.bounded(func(ctx context.Context) (err error) {
		outcome.Reference, err = e.db.Reference(ctx, query, result)
		return err
	})
}
