package differ

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql/tests/internal/generate"
)

// Failure is a query that was answered wrongly, made as small as time allowed.
type Failure struct {
	Number     int
	SQL        string
	Difference string
	Settings   []string
	Golden     string // a golden file that holds the reference's answer
}

func (f Failure) String() string {
	return fmt.Sprintf("query %d: %s\n%s; %s", f.Number, f.Difference, strings.Join(f.Settings, "; "), f.SQL)
}

// Save writes the golden file into a folder.
func (f Failure) Save(folder string) (path string, err error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	path = filepath.Join(folder, fmt.Sprintf("generated_%d.slt", f.Number))
	return path, os.WriteFile(path, []byte(f.Golden), 0o644)
}

type shrinker struct {
	ctx      context.Context
	pair     Pair
	deadline time.Time
	best     trial
}

func shrink(ctx context.Context, pair Pair, failed trial, deadline time.Time) trial {
	s := &shrinker{ctx: ctx, pair: pair, deadline: deadline, best: failed}
	s.shrinkQuery()
	s.tryTables(mentioned(s.best.tables, s.best.query.SQL))
	for i := range s.best.tables {
		s.shrinkRows(i)
	}
	return s.best
}

func (s *shrinker) hasTime() bool { return s.ctx.Err() == nil && time.Now().Before(s.deadline) }

// try keeps a candidate that fails in the same way.
func (s *shrinker) try(candidate trial) bool {
	candidate.want = s.pair.Want(s.ctx, candidate.query, uint64(candidate.number))
	candidate.compare(s.ctx, s.pair)
	kind, _, _ := strings.Cut(s.best.difference, ":")
	if !strings.HasPrefix(candidate.difference, kind) || s.ctx.Err() != nil {
		return false
	}
	s.best = candidate
	return true
}

// shrinkQuery leaves a third of the time for the tables.
func (s *shrinker) shrinkQuery() {
	deadline := s.deadline.Add(-time.Until(s.deadline) / 3)
	tried := map[string]bool{}
	for progress := true; progress; {
		progress = false
		for simpler := range s.best.query.Simpler() {
			if tried[simpler.SQL] {
				continue
			}
			candidate := s.best
			candidate.query, tried[simpler.SQL] = simpler, true
			if s.ctx.Err() != nil || time.Now().After(deadline) {
				return
			}
			if progress = s.try(candidate); progress {
				break
			}
		}
	}
}

func (s *shrinker) tryTables(tables []generate.Table) bool {
	candidate := s.best
	candidate.tables = tables
	return s.pair.Load(s.ctx, tables) == nil && s.try(candidate)
}

func (s *shrinker) shrinkRows(table int) {
	for step := s.best.tables[table].Rows(); step > 0; step /= 2 {
		for start := 0; start < s.best.tables[table].Rows() && s.hasTime(); {
			tables := slices.Clone(s.best.tables)
			tables[table] = tables[table].Without(start, min(start+step, tables[table].Rows()))
			if !s.tryTables(tables) {
				start += step
			}
		}
	}
}

var identifier = regexp.MustCompile(`\w+`)

// mentioned keeps the tables and columns that a query names, and each table's first column.
func mentioned(tables []generate.Table, sql string) (kept []generate.Table) {
	words := identifier.FindAllString(sql, -1)
	for _, table := range tables {
		first := table.Columns[0].Name
		table.Columns = slices.DeleteFunc(slices.Clone(table.Columns), func(c generate.Column) bool {
			return c.Name != first && !slices.Contains(words, c.Name)
		})
		if slices.Contains(words, table.Name) {
			kept = append(kept, table)
		}
	}
	return kept
}

func (t trial) failure() Failure {
	var golden strings.Builder
	fmt.Fprintf(&golden, "# %s\n\n", strings.ReplaceAll(t.difference, "\n", "\n# "))
	statements := slices.Clone(t.got.BeforeTables)
	for _, table := range t.tables {
		statements = append(statements, table.Statements()...)
	}
	for _, statement := range append(statements, t.got.Settings...) {
		fmt.Fprintf(&golden, "statement ok\n%s\n\n", statement)
	}
	switch {
	case t.want.DataError != nil:
		fmt.Fprintf(&golden, "statement error\n%s\n", t.query.SQL)
	case t.want.Err != nil:
		fmt.Fprintf(&golden, "statement ok\n%s\n", t.query.SQL)
	default:
		mode := map[bool]string{true: "nosort", false: "rowsort"}[t.query.Ordered]
		fmt.Fprintf(&golden, "query %s %s\n%s\n----\n", strings.Repeat("T", t.want.Columns), mode, t.query.SQL)
		for _, row := range t.want.Rows {
			fmt.Fprintln(&golden, row)
		}
	}
	return Failure{Number: t.number, SQL: t.query.SQL, Difference: t.difference, Settings: t.got.Settings, Golden: golden.String()}
}
