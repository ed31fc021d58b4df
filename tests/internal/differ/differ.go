// Package differ puts generated queries to two engines, and shrinks any query that they answer
// differently into a golden file.
package differ

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/tests/internal/generate"
)

// Answer is what an engine said to a query.
type Answer struct {
	Rows    []string // each as a line of a golden file
	Columns int

	DataError error // such as an overflow, which is a right answer if both engines give one
	Err       error // any other
	Declined  bool  // the reference has no answer to compare with

	// Appeal, if set, is the reference's second answer, for when only one of the engines raised a DataError.
	Appeal func() Answer

	Kernels int64
	Source  string // where it read the tables, if that varies
	Limited bool   // it had little device memory

	// A replay runs these statements before it makes the tables, and after.
	BeforeTables, Settings []string
}

// Pair is the engine under test and its reference. One goroutine uses it.
type Pair interface {
	Load(ctx context.Context, tables []generate.Table) error

	// Got and Want run a query on one engine each, under settings that the seed picks.
	Got(ctx context.Context, sql string, seed uint64) Answer
	Want(ctx context.Context, query *generate.Query, seed uint64) Answer
	Close() error
}

// Config says which queries to run. A query's number alone decides it, its tables and its settings.
type Config struct {
	generate.Options
	Open         func() (Pair, error)
	First, Count int
	PerDataset   int // neighbouring queries that share their tables
	Workers      int
	Within       time.Duration // if set, no query starts after this long
	ShrinkFor    time.Duration // for each failure
	MaxFailures  int
}

// Summary is what a run found.
type Summary struct {
	Agreed, Declined  int
	DataErrors, Empty int            // among Agreed
	BySource, Limited map[string]int // Agreed, and those of them that had little device memory
	Kernels           int64
	Slowest           int // a query's number
	SlowestTime       time.Duration
	Failures          []Failure
}

func (s Summary) String() string {
	text := fmt.Sprintf("%d queries agreed (%d in raising an error, %d on no rows), %d differed, %d had no reference; ",
		s.Agreed, s.DataErrors, s.Empty, len(s.Failures), s.Declined)
	for _, source := range slices.Sorted(maps.Keys(s.BySource)) {
		if source != "" {
			text += fmt.Sprintf("%s %d (%d with little device memory); ", source, s.BySource[source], s.Limited[source])
		}
	}
	return text + fmt.Sprintf("the slowest was number %d, at %.1f s; %d kernels ran", s.Slowest, s.SlowestTime.Seconds(), s.Kernels)
}

type run struct {
	Config
	nextDataset atomic.Int64
	started     time.Time

	mutex   sync.Mutex
	summary Summary
}

// Run compares the answers. An error means that it could not.
func Run(ctx context.Context, config Config) (Summary, error) {
	r := &run{Config: config, started: time.Now(), summary: Summary{BySource: map[string]int{}, Limited: map[string]int{}}}
	r.nextDataset.Store(int64(config.First / config.PerDataset))
	workers, ctx := errgroup.WithContext(ctx)
	for range config.Workers {
		workers.Go(func() error { return r.work(ctx) })
	}
	err := workers.Wait()
	return r.summary, err
}

func (r *run) work(ctx context.Context) (err error) {
	pair, err := r.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pair.Close()) }()
	for {
		index := int(r.nextDataset.Add(1) - 1)
		start, end := max(index*r.PerDataset, r.First), min((index+1)*r.PerDataset, r.First+r.Count)
		if start >= end || r.stopped() {
			return nil
		}
		dataset := generate.NewDataset(uint64(index), r.Options)
		loaded := false
		for number := start; number < end && !r.stopped(); number++ {
			if !loaded {
				if err := pair.Load(ctx, dataset.Tables); err != nil {
					return fmt.Errorf("loading the tables of query %d: %w", number, err)
				}
			}
			if loaded = r.check(ctx, pair, dataset, number); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
}

func (r *run) stopped() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.summary.Failures) >= r.MaxFailures || r.Within > 0 && time.Since(r.started) > r.Within
}

func (r *run) check(ctx context.Context, pair Pair, dataset *generate.Dataset, number int) (agreed bool) {
	start := time.Now()
	t := newTrial(ctx, pair, dataset, number)
	t.compare(ctx, pair)
	took := time.Since(start)
	if t.difference != "" {
		t = shrink(ctx, pair, t, time.Now().Add(r.ShrinkFor))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := &r.summary
	s.Kernels += t.got.Kernels
	if took > s.SlowestTime {
		s.Slowest, s.SlowestTime = number, took
	}
	switch {
	case t.difference != "":
		s.Failures = append(s.Failures, t.failure())
		return false
	case t.want.Declined:
		s.Declined++
		return true
	case t.want.DataError != nil:
		s.DataErrors++
	case len(t.want.Rows) == 0:
		s.Empty++
	}
	s.Agreed++
	if s.BySource[t.got.Source]++; t.got.Limited {
		s.Limited[t.got.Source]++
	}
	return true
}

// trial is one query over some tables, and what came of it.
type trial struct {
	number int
	query  *generate.Query
	tables []generate.Table

	got, want  Answer
	difference string
}

// newTrial prefers a query that has rows, which many do not.
func newTrial(ctx context.Context, pair Pair, dataset *generate.Dataset, number int) trial {
	const attempts = 3
	t := trial{number: number, tables: dataset.Tables}
	for i := 0; i < attempts && len(t.want.Rows) == 0 && t.want.DataError == nil && t.want.Err == nil && !t.want.Declined; i++ {
		t.query = dataset.NewQuery(uint64(number*attempts + i))
		t.want = pair.Want(ctx, t.query, uint64(number))
	}
	return t
}

func (t *trial) compare(ctx context.Context, pair Pair) {
	if t.want.Declined {
		t.got, t.difference = Answer{}, ""
		return
	}
	t.got = pair.Got(ctx, t.query.SQL, uint64(t.number))
	if t.want.Appeal != nil && (t.got.DataError == nil) != (t.want.DataError == nil) {
		t.want = t.want.Appeal()
	}
	if !t.query.Ordered {
		slices.Sort(t.got.Rows)
		slices.Sort(t.want.Rows)
	}
	t.difference = difference(t.got, t.want)
}

// difference starts with the kind of difference and a colon, or is empty.
func difference(got, want Answer) string {
	switch {
	case want.Declined:
		return ""
	case want.Err != nil:
		return fmt.Sprint("the reference failed: ", want.Err)
	case got.Err != nil:
		return fmt.Sprint("the query failed: ", got.Err)
	case got.DataError != nil && want.DataError == nil:
		return fmt.Sprint("an error that the reference did not raise: ", got.DataError)
	case got.DataError == nil && want.DataError != nil:
		return fmt.Sprint("no error, where the reference raised one: ", want.DataError)
	case got.DataError != nil:
		return ""
	}
	for i := range max(len(got.Rows), len(want.Rows)) {
		if gotRow, wantRow := rowAt(got.Rows, i), rowAt(want.Rows, i); gotRow != wantRow {
			return fmt.Sprintf("wrong rows: %d, want %d; row %d is\n%.300s\nwant\n%.300s", len(got.Rows), len(want.Rows), i+1, gotRow, wantRow)
		}
	}
	return ""
}

func rowAt(rows []string, i int) string {
	if i < len(rows) {
		return rows[i]
	}
	return "(no more rows)"
}

// Line spells a row as a golden file does. A nil cell is NULL.
func Line[Cell ~[]byte](cells []Cell) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if texts[i] = string(cell); cell == nil {
			texts[i] = "NULL"
		} else if len(cell) == 0 {
			texts[i] = "(empty)"
		}
	}
	return strings.Join(texts, "\t")
}
