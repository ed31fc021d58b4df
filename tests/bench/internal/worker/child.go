package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	gsqlengine "github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/tests/bench/internal/answer"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
)

// preparationLimit bounds generating data and loading it.
const preparationLimit = time.Hour

// engine is gsql or DuckDB.
type engine interface {
	// define runs the statement that defines a table.
	define(ctx context.Context, table, statement string) error
	measure(task Task, outcome *Outcome) error
	// usable reports whether the process is fit for more work after a task has failed or fallen back.
	usable() bool
}

type child struct {
	Job
	events *gob.Encoder
}

// Serve does the job on standard input, and writes events to standard output. The process should then
// exit, which frees everything sooner than closing the engine would.
func Serve() error {
	c := &child{events: gob.NewEncoder(os.Stdout)}
	if err := gob.NewDecoder(os.Stdin).Decode(&c.Job); err != nil {
		return err
	}
	if c.Doctor {
		return gsqlengine.PrepareGPU(context.Background(), "", nil)
	}
	if len(c.Tasks) == 0 {
		db, err := c.openDuck()
		if err != nil {
			return err
		}
		if c.CopyOf != "" && c.Format == "parquet" {
			return c.Data.Rewrite(context.Background(), db.db, c.CopyOf, c.Folder, c.Part)
		}
		if c.CopyOf != "" {
			return c.Data.CopyAsCSV(context.Background(), db.db, c.CopyOf, c.Folder)
		}
		return c.Data.Generate(context.Background(), db.db, c.Folder, c.Part)
	}
	start := time.Now()
	e, err := c.open()
	if err != nil {
		return err
	}
	if err := c.load(e, start); err != nil {
		return err
	}
	for _, task := range c.Tasks {
		outcome := c.blank(task)
		err := e.measure(task, &outcome)
		if err != nil {
			outcome.Seconds, outcome.Failure = nil, firstLine(err)
		}
		outcome.PeakHost = peakHost()
		// The check precedes the outcome, so that a hang in it counts against this task.
		spent := (err != nil || outcome.Fallback != "") && !e.usable()
		if err := c.events.Encode(event{Within: c.Limit, Outcome: &outcome}); err != nil || spent {
			return err
		}
	}
	return nil
}

func (c *child) open() (engine, error) {
	if c.Tasks[0].Device == report.DuckDB {
		return c.openDuck()
	}
	return c.openGSQL()
}

func (c *child) load(e engine, start time.Time) error {
	for _, table := range c.Data.Tables() {
		if c.Only != "" && table != c.Only || c.Database != "" && c.Format == "" {
			continue
		}
		kind, format := "TABLE", c.Format
		if format == "" {
			kind, format = "VIEW", "parquet"
		}
		statement := fmt.Sprintf("CREATE %s %s AS FROM %s", kind, table, suite.Files(c.Folder, table, format))
		if err := e.define(context.Background(), table, statement); err != nil {
			return fmt.Errorf("loading %s: %w", table, err)
		}
	}
	loaded := report.Measurement{Seconds: []float64{time.Since(start).Seconds()}, PeakHost: peakHost()}
	return c.events.Encode(event{Within: c.Limit, Loaded: &loaded})
}

// bounded runs one step under the time limit, which the parent enforces too.
func (c *child) bounded(step func(context.Context) error) error {
	if err := c.events.Encode(event{Within: c.Limit}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Limit)
	defer cancel()
	err := step(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %v", c.Limit)
	}
	return err
}

// repeat gathers the times and the answers of a task's runs.
func (c *child) repeat(task Task, outcome *Outcome, runs int, run func(context.Context) ([]answer.Row, time.Duration, error)) error {
	if task.State.RunsOnce() {
		runs = 1
	}
	for spent := time.Duration(0); len(outcome.Seconds) < runs && spent <= c.Budget; {
		runtime.GC() // so that no run pays for the checking of the one before it
		err := c.bounded(func(ctx context.Context) error {
			rows, elapsed, err := run(ctx)
			spent += elapsed
			outcome.Seconds = append(outcome.Seconds, elapsed.Seconds())
			if !slices.ContainsFunc(outcome.Answers, func(seen []answer.Row) bool { return reflect.DeepEqual(seen, rows) }) {
				outcome.Answers = append(outcome.Answers, rows)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// peakHost is the process's greatest resident size on Linux, and 0 elsewhere. getrusage would not do,
// since its figure starts at the parent's.
func peakHost() int64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(figure, &kibibytes)
	return kibibytes << 10
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
