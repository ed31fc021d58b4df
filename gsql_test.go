package gsql_test

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

// A host program may have a -v of its own. Were glog's defined, this would panic before any test ran.
var _ = flag.Bool("v", false, "be verbose")

const endless = "range(1000000000000000) r(i)"

func open(t *testing.T, options ...gsql.Option) *gsql.Engine {
	t.Helper()
	engine, err := gsql.Open(append([]gsql.Option{gsql.WithDevice(gsql.CPU)}, options...)...)
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	return engine
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t *testing.T, engine *gsql.Engine, sql string, args ...any) gsql.Stats {
	t.Helper()
	stats, err := engine.Exec(t.Context(), sql, args...)
	must(t, err)
	return stats
}

// answer prints a result with spaces between values and semicolons between rows.
func answer(t *testing.T, engine *gsql.Engine, query string, args ...any) string {
	t.Helper()
	rows, err := engine.Query(t.Context(), query, args...)
	must(t, err)
	var lines []string
	for rows.Next() {
		cells, destinations := make([]sql.NullString, len(rows.Columns())), []any{}
		for i := range cells {
			destinations = append(destinations, &cells[i])
		}
		must(t, rows.Scan(destinations...))
		var words []string
		for _, cell := range cells {
			if !cell.Valid {
				cell.String = "NULL"
			}
			words = append(words, cell.String)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	must(t, rows.Err())
	return strings.Join(lines, "; ")
}

func expect(t *testing.T, engine *gsql.Engine, want, query string, args ...any) {
	t.Helper()
	if got := answer(t, engine, query, args...); got != want {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func expectError(t *testing.T, err error, kind gsql.Kind) *gsql.Error {
	t.Helper()
	failure, ok := err.(*gsql.Error)
	if !ok || failure.Kind != kind {
		t.Fatalf("got %#v, want an error of kind %s", err, kind)
	}
	return failure
}

func TestEveryKindOfStatement(t *testing.T) {
	engine, file := open(t), filepath.Join(t.TempDir(), "t.parquet")
	for _, c := range []struct {
		sql, verb string
		rows      int64
	}{
		{"CREATE TABLE t (a INT PRIMARY KEY, b TEXT DEFAULT 'x')", "CREATE", 0},
		{"CREATE INDEX i ON t (b)", "CREATE", 0},
		{"INSERT INTO t (a) FROM range(5)", "INSERT", 5},
		{"UPDATE t SET b = 'y' WHERE a > 2", "UPDATE", 2},
		{"DELETE FROM t WHERE a = 1", "DELETE", 1},
		{"COPY t TO '" + file + "'", "COPY", 4},
		{"TRUNCATE t", "DELETE", 4},
		{"COPY t FROM '" + file + "'", "COPY", 4},
		{"CREATE TABLE u AS FROM t LIMIT 2", "CREATE", 2},
		{"CREATE TABLE IF NOT EXISTS u AS FROM t", "CREATE", 0},
		{"CREATE VIEW v AS FROM t WHERE a > 0", "CREATE", 0},
		{"SET threads = 3", "SET", 0},
		{"FROM v", "SELECT", 3},
		{"DROP TABLE u", "DROP", 0},
		{"-- nothing", "", 0},
	} {
		if stats := execute(t, engine, c.sql); stats.Statement != c.verb || stats.Rows != c.rows {
			t.Errorf("%s: %+v", c.sql, stats)
		}
	}
	execute(t, engine, "EXPLAIN DELETE FROM t; EXPLAIN ANALYZE DELETE FROM t WHERE a = 4")
	expect(t, engine, "0 x; 2 x; 3 y", "FROM t")
	expect(t, engine, "t; v", "SHOW TABLES")
	if plan := answer(t, engine, "EXPLAIN FROM v"); !strings.Contains(plan, "Scan") {
		t.Errorf("the plan is %s", plan)
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	engine := open(t, gsql.WithBatchRows(10))
	execute(t, engine, "CREATE TABLE t (a INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
	for sql, kind := range map[string]gsql.Kind{
		"INSERT INTO t VALUES (3), (1)":                                gsql.KindConstraint,
		"INSERT INTO t SELECT 2147483600 + i FROM range(100) r(i)":     gsql.KindData,
		"UPDATE t SET a = 1":                                           gsql.KindConstraint,
		"CREATE OR REPLACE TABLE t AS SELECT 1 // (a - 2) AS b FROM t": gsql.KindData,
		"DELETE FROM t; oops":                                          gsql.KindSyntax,
		"COPY t FROM 'missing.csv'":                                    gsql.KindFile,
		"CREATE TABLE t (b INT)":                                       gsql.KindName,
		"COMMIT":                                                       gsql.KindUsage,
		"SET threads = 0":                                              gsql.KindUsage,
		"DELETE FROM t WHERE a = ?":                                    gsql.KindUsage,
	} {
		_, err := engine.Exec(t.Context(), sql)
		_ = expectError(t, err, kind)
		expect(t, engine, "1; 2", "FROM t")
	}
}

func TestErrorsHaveAPlace(t *testing.T) {
	_, err := open(t).Query(t.Context(), "SELECT 1;\nSELECT '山', nope")
	if failure := expectError(t, err, gsql.KindName); failure.Line != 2 || failure.Column != 13 {
		t.Errorf("at line %d, column %d", failure.Line, failure.Column)
	}
}

func TestSettings(t *testing.T) {
	const zeros = "SELECT '-0'::double = '0'::double"
	engine := open(t)
	expect(t, engine, "false", zeros, gsql.WithSetting("signed_zero", "distinct"))
	expect(t, engine, "true", zeros)
	expect(t, engine, "false", "SET signed_zero = 'distinct'; "+zeros)
	expect(t, engine, "true", zeros, gsql.WithEqualZeros())
	expect(t, engine, "true", "RESET signed_zero; "+zeros)
	_, err := engine.Exec(t.Context(), zeros, gsql.WithMemoryLimit(1<<30))
	_ = expectError(t, err, gsql.KindUsage)

	_, err = engine.Exec(t.Context(), "SET memory_limit = '1MB'; CREATE TABLE t AS FROM range(3000000)")
	_ = expectError(t, err, gsql.KindResource)
	execute(t, engine, "RESET memory_limit; CREATE TABLE t AS FROM range(3000000)")
}

func TestFilesAreConfined(t *testing.T) {
	inside, outside := t.TempDir(), filepath.Join(t.TempDir(), "t.parquet")
	engine := open(t, gsql.WithFolders(inside))
	execute(t, engine, "COPY (SELECT 1) TO '"+filepath.Join(inside, "t.parquet")+"'")
	for _, each := range []*gsql.Engine{engine, open(t, gsql.WithoutFiles())} {
		_, err := each.Exec(t.Context(), "COPY (SELECT 1) TO '"+outside+"'")
		if _, statErr := os.Stat(outside); err == nil || statErr == nil {
			t.Errorf("wrote outside: %v", err)
		}
		_, err = each.Exec(t.Context(), "SET temp_directory = 'elsewhere'")
		_ = expectError(t, err, gsql.KindUsage)
	}
}

func TestFoldersMustExist(t *testing.T) {
	engine, folder := open(t), t.TempDir()
	file := filepath.Join(folder, "t.csv")
	execute(t, engine, "SET temp_directory = '"+folder+"'; COPY (SELECT 1) TO '"+file+"'")
	for _, path := range []string{filepath.Join(folder, "absent"), file} {
		_, err := engine.Exec(t.Context(), "SET temp_directory = '"+path+"'")
		_ = expectError(t, err, gsql.KindUsage)
		_, err = gsql.Open(gsql.WithTempDirectory(path))
		_ = expectError(t, err, gsql.KindUsage)
	}
	_, err := gsql.Open(gsql.WithFolders(folder, ""))
	_ = expectError(t, err, gsql.KindUsage)
}

func TestPreparedStatementsSeeNewTables(t *testing.T) {
	engine := open(t)
	insert, err := engine.Prepare("INSERT INTO t VALUES (?); INSERT INTO t VALUES ($1 + $2)")
	must(t, err)
	execute(t, engine, "CREATE TABLE t (a INT)")
	_, err = insert.Exec(t.Context(), 1, 2, 3)
	must(t, err)
	expect(t, engine, "1; 5", "FROM t")
}

func TestResultsStreamAndCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := open(t).Query(ctx, "FROM "+endless)
	must(t, err)
	for read := 0; rows.Next(); read++ {
		if read == 10_000 {
			cancel()
		}
	}
	if !errors.Is(expectError(t, rows.Err(), gsql.KindCanceled), context.Canceled) {
		t.Error("the error does not wrap the context's")
	}
}

func TestADeadlineStopsAQueryWithNoOutput(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := open(t).Query(ctx, "SELECT max(i % 7) FROM "+endless)
	if !errors.Is(expectError(t, err, gsql.KindCanceled), context.DeadlineExceeded) {
		t.Error("the error does not wrap the context's")
	}
}

func TestCloseEndsOpenRowsAndLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	engine := open(t, gsql.WithThreads(4))
	rows, err := engine.Query(t.Context(), "FROM "+endless)
	must(t, err)
	rows.Next()
	must(t, engine.Close())
	var first int
	if must(t, rows.Scan(&first)); first != 0 {
		t.Errorf("the first row is %d", first)
	}
	for rows.Next() {
	}
	_ = expectError(t, rows.Err(), gsql.KindCanceled)
	_, err = engine.Query(t.Context(), "SELECT 1")
	_ = expectError(t, err, gsql.KindUsage)
	for deadline := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines, up from %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestConcurrentStatementsSeeSnapshots(t *testing.T) {
	engine := open(t)
	execute(t, engine, "CREATE TABLE t (a INT)")
	var group sync.WaitGroup
	for range 32 {
		group.Go(func() {
			// Each insert sums to zero, so only half of one could make the total anything else.
			for range 5 {
				rows, err := engine.Query(t.Context(), "INSERT INTO t VALUES (1), (-1); SELECT 1 FROM t HAVING sum(a) <> 0")
				if err != nil || rows.Next() || rows.Err() != nil {
					t.Errorf("a torn snapshot, or the error %v", err)
				}
			}
		})
	}
	group.Wait()
	expect(t, engine, "320", "SELECT count(*) FROM t")
}

func TestArrowRoundTrip(t *testing.T) {
	const query = "SELECT i, nullif('s' || i, 's1') AS s, [i / 2] AS l FROM range(5) r(i)"
	engine := open(t, gsql.WithBatchRows(2))
	reader, err := engine.QueryArrow(t.Context(), query)
	must(t, err)
	defer reader.Release()
	must(t, engine.Register(t.Context(), "copied", reader))
	expect(t, engine, answer(t, engine, query), "FROM copied")
	_ = expectError(t, engine.Register(t.Context(), "copied", reader), gsql.KindName)

	tables, err := engine.Tables(t.Context())
	must(t, err)
	if want := []gsql.Column{{Name: "i", Type: "BIGINT"}, {Name: "s", Type: "VARCHAR"}, {Name: "l", Type: "DOUBLE[]"}}; len(tables) != 1 || !slices.Equal(tables[0].Columns, want) {
		t.Errorf("got %+v", tables)
	}
}

func TestProgress(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var read, total int64
	_, err := open(t).Exec(ctx, "SELECT max(i % 7) FROM "+endless, gsql.WithProgress(func(soFar, of int64) {
		if read, total = soFar, of; read > 0 {
			cancel()
		}
	}))
	if !errors.Is(err, context.Canceled) || read == 0 || total != 1e15 {
		t.Errorf("%d of %d rows: %v", read, total, err)
	}
}
