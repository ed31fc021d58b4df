package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/tests/bench/internal/duck"
	"github.com/gsql/gsql/tests/internal/differ"
	generator "github.com/gsql/gsql/tests/internal/generate"
)

// compareGenerated checks gsql against DuckDB on generated queries. Its two executors share a planner,
// so comparing them with each other cannot find the planner's faults.
func compareGenerated(ctx context.Context, args []string) error {
	config := differ.Config{Options: generator.Options{Portable: true, OnCPU: true}, PerDataset: 200}
	flags := flag.NewFlagSet("bench generated", flag.ExitOnError)
	device := flags.String("device", "cpu", "gsql's device")
	folder := flags.String("failures", filepath.Join(os.TempDir(), "gsql-failures"), "the `folder` for the golden files of failures")
	flags.IntVar(&config.Count, "queries", 2000, "how many queries to run")
	flags.IntVar(&config.First, "first", 0, "the number of the first query")
	flags.IntVar(&config.MaxRows, "rows", 300, "the most rows of a table, from 255")
	flags.IntVar(&config.Workers, "workers", runtime.NumCPU(), "how many pairs of engines run side by side")
	flags.IntVar(&config.MaxFailures, "max-failures", 3, "stop after this many queries have failed")
	flags.DurationVar(&config.Within, "within", 0, "start no query after this long")
	flags.DurationVar(&config.ShrinkFor, "shrink", 5*time.Second, "how long to spend shrinking each failure")
	if err := flags.Parse(args); err != nil {
		return err
	}
	config.Open = func() (differ.Pair, error) { return openRivals(ctx, gsql.Device(*device)) }
	summary, err := differ.Run(ctx, config)
	for _, failure := range summary.Failures {
		path, saveErr := failure.Save(*folder)
		fmt.Printf("%s\nsaved as %s\n\n", failure, path)
		err = errors.Join(err, saveErr, fmt.Errorf("query %d differs", failure.Number))
	}
	fmt.Println(summary)
	return err
}

type rivals struct {
	engine *gsql.Engine
	duckDB *duck.DB
}

func openRivals(ctx context.Context, device gsql.Device) (differ.Pair, error) {
	engine, err := gsql.Open(gsql.WithDevice(device), gsql.WithEqualZeros())
	if err != nil {
		return nil, err
	}
	duckDB, err := duck.Open()
	if err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	r := rivals{engine, duckDB}
	if err := duckDB.Exec(ctx, "SET threads = 1; SET TimeZone = 'UTC'"); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r rivals) Close() error { return errors.Join(r.engine.Close(), r.duckDB.Close()) }

func (r rivals) Load(ctx context.Context, tables []generator.Table) error {
	for _, table := range tables {
		final := generator.Table{Name: table.Name, Columns: table.Columns} // DuckDB's updates may change row ids
		if err := errors.Join(table.Load(ctx, r.engine), r.duckDB.Exec(ctx, strings.Join(final.Statements(), ";"))); err != nil {
			return err
		}
	}
	return nil
}

func (r rivals) Got(ctx context.Context, query string, _ uint64) differ.Answer {
	got := differ.Ask(ctx, r.engine, query)
	got.Settings = []string{"SET signed_zero = 'equal'"}
	return withOneZero(got)
}

// Want declines a query that DuckDB cannot answer.
func (r rivals) Want(ctx context.Context, query *generator.Query, _ uint64) (want differ.Answer) {
	columnTypes, describeErr := r.duckDB.Strings(ctx, "SELECT column_type FROM (DESCRIBE "+query.SQL+")")
	rows, err := r.duckDB.Texts(ctx, query.SQL)
	if err != nil || describeErr != nil {
		return differ.Answer{Declined: true}
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = shortest(cell, columnTypes[i])
		}
		want.Rows = append(want.Rows, differ.Line(row))
	}
	want.Columns = len(columnTypes)
	return withOneZero(want)
}

// shortest prints a float as gsql does, since DuckDB sometimes gives more digits than it needs.
func shortest(cell []byte, columnType string) []byte {
	floatType, isFloat := map[string]types.Type{"FLOAT": types.Float, "DOUBLE": types.Double}[columnType]
	if isFloat {
		if number, err := text.Parse(string(cell), floatType); err == nil {
			return text.Append(nil, number)
		}
	}
	return cell
}

// withOneZero hides which of two equal zeros stood for both, which DuckDB leaves to chance.
func withOneZero(answer differ.Answer) differ.Answer {
	for i, row := range answer.Rows {
		cells := strings.Split(row, "\t")
		for column, cell := range cells {
			if cell == "-0.0" {
				cells[column] = "0.0"
			}
		}
		answer.Rows[i] = strings.Join(cells, "\t")
	}
	return answer
}
