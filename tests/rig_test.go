package tests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/sys/vfs/faultfs"
)

// rig is an engine whose faults a test controls, and which must leak nothing by the test's end.
type rig struct {
	*testing.T
	engine *gsql.Engine
	hooks  *hal.Hooks
	disk   *faultfs.Faults
	folder string // for spill files and COPY
}

func newRig(t *testing.T, options ...gsql.Option) *rig {
	t.Helper()
	r := &rig{T: t, hooks: &hal.Hooks{}, disk: &faultfs.Faults{}, folder: t.TempDir()}
	goroutines := runtime.NumGoroutine()
	var err error
	rigged := []gsql.Option{onTier(*tier), withHooks(r.hooks), gsql.Option(engine.WithFileLayer(r.disk.Wrap)), gsql.WithTempDirectory(r.folder)}
	r.engine, err = gsql.Open(append(rigged, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.dropTables()
		if _, err := r.engine.Exec(context.Background(), "SET file_cache = false"); err != nil {
			t.Error(err)
		}
		if host, onDevice := r.hooks.InUse(); host != 0 || onDevice != 0 {
			t.Errorf("%d bytes of host memory and %d of device memory leaked", host, onDevice)
		}
		r.wantNoTemporaryFile()
		if err := r.engine.Close(); err != nil {
			t.Error(err)
		}
		for deadline := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
			if stacks := make([]byte, 1<<16); time.Now().After(deadline) {
				t.Fatalf("goroutines leaked:\n%s", stacks[:runtime.Stack(stacks, true)])
			}
		}
	})
	return r
}

// in is the same rig in a subtest.
func (r *rig) in(t *testing.T) *rig { return &rig{t, r.engine, r.hooks, r.disk, r.folder} }

func (r *rig) dropTables() {
	tables, err := r.engine.Tables(context.Background())
	for i := 0; i < len(tables) && err == nil; i++ {
		if _, err = r.engine.Exec(context.Background(), "DROP TABLE "+tables[i].Name); err != nil {
			_, err = r.engine.Exec(context.Background(), "DROP VIEW "+tables[i].Name)
		}
	}
	if err != nil {
		r.Error(err)
	}
}

// wantNoTemporaryFile also looks, where the system can tell, for files that are nameless but still open.
func (r *rig) wantNoTemporaryFile() {
	r.Helper()
	if left, _ := filepath.Glob(filepath.Join(r.folder, "*gsql-*")); len(left) > 0 {
		r.Errorf("files were left behind: %v", left)
	}
	if open := r.openFiles(); len(open) > 0 {
		r.Errorf("files were left open: %v", open)
	}
}

func (r *rig) openFiles() (descriptors []string) {
	all, _ := filepath.Glob("/proc/self/fd/*")
	return slices.DeleteFunc(all, func(descriptor string) bool {
		target, _ := os.Readlink(descriptor)
		return !strings.HasPrefix(target, r.folder)
	})
}

// prepare runs statements on the CPU.
func (r *rig) prepare(format string, args ...any) {
	r.Helper()
	if _, err := r.engine.Exec(r.Context(), fmt.Sprintf(format, args...), gsql.WithDevice(gsql.CPU)); err != nil {
		r.Fatal(err)
	}
}

// try gives a statement's rows as text, up to any error. They are sorted unless it has an order.
func (r *rig) try(ctx context.Context, q probe, args ...any) (lines []string, _ gsql.Stats, _ error) {
	rows, err := r.engine.Query(ctx, q.sql, args...)
	if err != nil {
		return nil, gsql.Stats{}, err
	}
	values := make([]any, len(rows.Columns()))
	pointers := make([]any, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(pointers...)
		lines = append(lines, fmt.Sprintln(values...))
	}
	if !q.ordered {
		slices.Sort(lines)
	}
	err = errors.Join(err, rows.Err(), rows.Close())
	return lines, rows.Stats(), err
}

func (r *rig) answer(q probe, args ...any) ([]string, gsql.Stats) {
	r.Helper()
	lines, stats, err := r.try(r.Context(), q, args...)
	if err != nil {
		r.Fatalf("%s: %v", q.sql, err)
	}
	return lines, stats
}

// onCPU is the answer to hold another against.
func (r *rig) onCPU(q probe) []string {
	r.Helper()
	lines, stats := r.answer(q, gsql.WithDevice(gsql.CPU))
	if len(lines) == 0 || stats.BytesSpilled > 0 {
		r.Fatalf("%s is no reference: it has %d rows, and spilled %d bytes", q.sql, len(lines), stats.BytesSpilled)
	}
	return lines
}

func (r *rig) want(q probe, want []string, args ...any) gsql.Stats {
	r.Helper()
	got, stats := r.answer(q, args...)
	r.wantSame(got, want)
	return stats
}

func (r *rig) wantSame(got, want []string) {
	r.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			r.Fatalf("row %d is %q, want %q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		r.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func (r *rig) analyze(sql string, args ...any) string {
	r.Helper()
	lines, _ := r.answer(probe{sql: "EXPLAIN ANALYZE " + sql, ordered: true}, args...)
	return strings.Join(lines, "")
}

func kindOf(err error) gsql.Kind {
	if failure, ok := errors.AsType[*gsql.Error](err); ok {
		return failure.Kind
	}
	return ""
}

// probe is a query over the relations of createPair.
type probe struct {
	name, sql string
	ordered   bool
}

// createPair makes t and u, as tables or views. Each k is in two rows or so, and some are in only one of them.
func (r *rig) createPair(kind string, rows int) {
	r.Helper()
	r.prepare(`CREATE OR REPLACE %[1]s t AS
		SELECT i, CASE WHEN i %% 97 > 0 THEN i * 7919 %% (%[2]d // 2) END AS k, i %% 5 AS g,
			(i * 31 %% 1000 - 500) * CASE WHEN i %% 3 = 0 THEN 1e3 ELSE 1e-3 END AS f, 'row ' || (i * 13 %% %[2]d) AS s
		FROM range(%[2]d) r(i);
		CREATE OR REPLACE %[1]s u AS
		SELECT j, CASE WHEN j %% 89 > 0 THEN j // 2 + %[2]d // 4 END AS k, 'other ' || j || ' and so forth' AS s FROM range(%[2]d * 3 // 4) r(j)`, kind, rows)
}

const (
	// manyKeys is so much larger than u that a join builds its table of u.
	manyKeys = "(SELECT i, k FROM t UNION ALL SELECT i, k + 1 FROM t UNION ALL SELECT i, -k FROM t UNION ALL SELECT i, -k FROM t) t"
	matching = "u.k = t.k AND substr(u.s, 7 + i % 3, 1) > '4'"
)

// holdingProbes have an operator that holds more than a few rows, in a form that the GPU has too.
var holdingProbes = []probe{
	{"sort", "SELECT i, k, s FROM t ORDER BY k DESC NULLS FIRST", true},
	{"sort with few keys", "SELECT i, k, s FROM t ORDER BY g", true},
	{"long top", "SELECT i, k, s FROM t ORDER BY s LIMIT 15000", true},
	{"aggregate", "SELECT (CASE WHEN i % 50 = 0 THEN k ELSE i END) // 4 * 1001 AS x, count(*), sum(f) FROM t GROUP BY x", false},
	{"join inner", "SELECT i, j, u.s FROM t JOIN u USING (k)", false},
	{"join left", "SELECT i, j, u.s FROM t LEFT JOIN u USING (k)", false},
	{"join right", "SELECT i, j, u.s FROM u LEFT JOIN " + manyKeys + " USING (k)", false},
	{"join full", "SELECT i, j, u.s FROM t FULL JOIN u ON t.k + 1 = u.k AND i < j", false},
	{"join semi", "SELECT i FROM t WHERE EXISTS (FROM u WHERE " + matching + ")", false},
	{"join anti", "SELECT i FROM t WHERE NOT EXISTS (FROM u WHERE " + matching + ")", false},
	{"join right semi", "SELECT j FROM u WHERE EXISTS (FROM " + manyKeys + " WHERE " + matching + ")", false},
	{"join right anti", "SELECT j FROM u WHERE NOT EXISTS (FROM " + manyKeys + " WHERE " + matching + ")", false},
	{"join mark", "SELECT i, EXISTS (FROM u WHERE " + matching + ") FROM t", false},
	{"window in order", "SELECT i, s, row_number() OVER w, sum(i) OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY g)", true},
	{"window in any order", "SELECT sum(n * i), count(*) FROM (SELECT i, row_number() OVER (PARTITION BY k ORDER BY g) AS n FROM t)", false},
}
