package gsql_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

func same[T any](x T) T { return x }

func failure(t *testing.T, engine *gsql.Engine, kind gsql.Kind, sql, mentions string) *gsql.Error {
	t.Helper()
	_, err := engine.Exec(t.Context(), sql)
	failed := expectError(t, err, kind)
	if !strings.Contains(failed.Message, mentions) {
		t.Errorf("%s: %q does not mention %q", sql, failed.Message, mentions)
	}
	return failed
}

func TestFunctionsTakeAndGiveEachType(t *testing.T) {
	type point struct{ X, Y int }
	engine := open(t)
	for i, each := range []struct {
		goFunc              any
		returns, args, want string
	}{
		{same[bool], "", "true", "true BOOLEAN"},
		{same[int8], "", "-128", "-128 TINYINT"},
		{same[int], "", "'12'", "12 BIGINT"},
		{same[uint64], "", "18446744073709551615", "18446744073709551615 UBIGINT"},
		{same[*big.Int], "", "-18446744073709551616", "-18446744073709551616 HUGEINT"},
		{same[float32], "", "1.5", "1.5 FLOAT"},
		{same[float64], "", "2", "2.0 DOUBLE"},
		{same[string], "", "'é'::ENUM('é')", "é VARCHAR"},
		{same[[]byte], "", `'\xAA'`, `\xAA BLOB`},
		{same[[16]byte], "", "'f0000000-0000-0000-0000-000000000001'", "f0000000-0000-0000-0000-000000000001 UUID"},
		{same[json.RawMessage], "", `'{"a": 1}'`, `{"a":1} JSON`},
		{same[gsql.Decimal], "DECIMAL(20, 3)", "9007199254740993.01", "9007199254740993.010 DECIMAL(20,3)"},
		{same[gsql.Interval], "", "INTERVAL 1 MONTH", "1 month INTERVAL"},
		{same[time.Duration], "", "INTERVAL 90 MINUTE", "01:30:00 INTERVAL"},
		{same[time.Time], "", "TIMESTAMPTZ '2020-01-01 10:00:00+02'", "2020-01-01 08:00:00 TIMESTAMP"},
		{same[time.Time], "DATE", "DATE '2020-02-29'", "2020-02-29 DATE"},
		{same[time.Time], "TIMESTAMP_NS", "TIMESTAMP_NS '2020-01-01 00:00:00.123456789'", "2020-01-01 00:00:00.123456789 TIMESTAMP_NS"},
		{same[[]*uint16], "", "[1, NULL]", "[1, NULL] USMALLINT[]"},
		{same[[][]string], "", "[['a, b', 'NULL'], []]", "[['a, b', 'NULL'], []] VARCHAR[][]"},
		{same[any], "VARCHAR", "5", "5 VARCHAR"},
		{func(p point, m map[string]int) int { return p.X*p.Y + m["k"] }, "", "{'x': 2, 'y': 3}, MAP {'k': 1}", "7 BIGINT"},
		{func(first string, rest ...int) string { return fmt.Sprint(first, rest) }, "", "'a'", "a[] VARCHAR"},
		{func(first string, rest ...int) string { return fmt.Sprint(first, rest) }, "", "'a', 1, 2", "a[1 2] VARCHAR"},
		{func(context.Context) (*int, error) { return nil, nil }, "", "", "NULL BIGINT"},
		{same[*big.Int], "", "NULL", "NULL HUGEINT"},
		{func([]int) int { panic("called") }, "", "NULL", "NULL BIGINT"},
		{func(*int, int) int { panic("called") }, "", "1, NULL", "NULL BIGINT"},
		{func(a *int, b sql.NullString, c any) string { return fmt.Sprint(a, b.Valid, c) }, "", "NULL, NULL, NULL", "<nil> false <nil> VARCHAR"},
	} {
		must(t, engine.RegisterFunction(fmt.Sprint("F", i), each.goFunc, gsql.Returns(each.returns)))
		expect(t, engine, each.want, fmt.Sprintf("SELECT v, typeof(v) FROM (SELECT f%d(%s) AS v)", i, each.args))
	}
	_ = failure(t, engine, gsql.KindData, "SELECT f1(128)", "128")
	_ = failure(t, engine, gsql.KindData, "SELECT f17([1.5])", "argument 1")
	_ = failure(t, engine, gsql.KindData, "SELECT f11(1e17::DECIMAL(20, 0))", "its result")
	_ = failure(t, engine, gsql.KindType, "SELECT f2(1.5)", "does not take")
	_ = failure(t, engine, gsql.KindType, "SELECT f21()", "does not take")
	_ = failure(t, engine, gsql.KindType, "SELECT f2(1) OVER ()", "scalar function")
}

func TestRegisteringRefusesNamesAndSignatures(t *testing.T) {
	engine := open(t)
	must(t, engine.RegisterFunction("mine", same[int]))
	for _, name := range []string{"MINE", "abs", "sum", "rank", "range", "list_sum", "unnest", "nextval", "coalesce", "cast", "select", "not", "distinct", "a.b", ""} {
		_ = expectError(t, engine.RegisterFunction(name, same[int]), gsql.KindName)
	}
	for _, goFunc := range []any{nil, 1, (func() int)(nil), func() {}, func() error { return nil }, func() (int, int) { return 0, 0 }, same[chan int], same[gsql.Decimal]} {
		_ = expectError(t, engine.RegisterFunction("other", goFunc), gsql.KindUsage)
	}
	_ = expectError(t, engine.RegisterFunction("other", same[int], gsql.Returns("NUMBERISH")), gsql.KindUsage)
	_ = failure(t, open(t), gsql.KindName, "SELECT mine(1)", "does not exist")
	expect(t, engine, "2 1", "CREATE MACRO mine(x) AS x + 1; SELECT mine(1), system.mine(1)")
}

func TestAFunctionFailsOnlyTheRowsThatNeedIt(t *testing.T) {
	errEmpty := errors.New("it is empty")
	for _, options := range [][]gsql.FunctionOption{nil, {gsql.Deterministic()}} {
		engine := open(t, gsql.WithThreads(4))
		must(t, engine.RegisterFunction("initial", func(s string) byte { return s[0] }, options...))
		must(t, engine.RegisterFunction("size", func(s string) (int, error) {
			if s == "" {
				return 0, errEmpty
			}
			return len(s), nil
		}, options...))
		execute(t, engine, "CREATE TABLE t AS SELECT repeat('a', i % 3) AS s FROM range(3000) r(i)")
		if failed := failure(t, engine, gsql.KindData, "SELECT initial(s) FROM t", "function initial: panic: runtime error"); !strings.Contains(failed.Hint, "function_test.go") {
			t.Errorf("the hint has no trace: %q", failed.Hint)
		}
		_ = failure(t, engine, gsql.KindData, "SELECT initial('')", "panic")
		for _, tried := range []string{"try(initial(''))", "try(initial(s))", "try(1 + try(initial(s)))", "try(list_reduce([s, s], (a, b) -> initial(a)::VARCHAR))"} {
			_ = failure(t, engine, gsql.KindData, "SELECT "+tried+" FROM t", "panic")
		}
		expect(t, engine, "2000", "SELECT count(CASE WHEN s <> '' THEN try(initial(s)) END) FROM t")
		if failed := failure(t, engine, gsql.KindData, "UPDATE t SET s = size(s)", "it is empty"); !errors.Is(failed, errEmpty) || failed.Column != 18 {
			t.Errorf("got %#v", failed)
		}
		expect(t, engine, "2000", "SELECT count(*) FROM t WHERE initial(s) = 97 AND s <> ''")
		expect(t, engine, "3000 3000", "SELECT sum(CASE WHEN s <> '' THEN size(s) END), sum(try(size(s))) FROM t")
		expect(t, engine, "1 1000; 2 1000", "SELECT size(s), count(*) FROM t WHERE s <> '' GROUP BY size(s) ORDER BY 1")
		expect(t, engine, "2 [1, 2] 2", "SELECT size(max(s)), list_transform(['a', 'bb'], x -> size(x)), 'ab'.size() FROM t")
		expect(t, engine, "1000", "SELECT count(*) FROM t WHERE s <> '' AND EXISTS (FROM range(2) r(n) WHERE n = size(s))")
		expect(t, engine, "2000", "SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY size(s) > 0 ORDER BY size(s)) AS n FROM t WHERE s <> '')")
		expect(t, engine, "2", "SELECT count(*) FROM (VALUES ('a'), ('bb')) v(s) JOIN range(3) r(n) ON size(s) = n")
	}
}

func TestAVolatileFunctionIsCalledOnceForEachRow(t *testing.T) {
	engine := open(t, gsql.WithThreads(4))
	var calls atomic.Int64
	tick := func(string) int64 { return calls.Add(1) }
	must(t, engine.RegisterFunction("tick", tick))
	must(t, engine.RegisterFunction("tock", tick, gsql.Deterministic()))
	execute(t, engine, "CREATE TABLE t AS SELECT i, 'a' AS s FROM range(100000) r(i)")
	for query, want := range map[string]int64{
		"SELECT tick(s), tick(s) FROM t":                       200000,
		"SELECT tick('a') AS n, n + n FROM t":                  100000,
		"SELECT tick(s) BETWEEN 1 AND 5 FROM t":                100000,
		"SELECT CASE WHEN i < 10 THEN tick(s) END FROM t":      10,
		"SELECT tick(s) FROM t WHERE i < 10":                   10,
		"SELECT tick(s) FROM (VALUES ('a'), (NULL)) v(s)":      1,
		"EXPLAIN SELECT tick('a')":                             0,
		"SELECT tock('a') FROM t":                              1,
		"SELECT tock(i::VARCHAR), tock(i::VARCHAR) + 1 FROM t": 100000,
	} {
		calls.Store(0)
		if execute(t, engine, query); calls.Load() != want {
			t.Errorf("%s made %d calls, want %d", query, calls.Load(), want)
		}
	}
}

func TestAFunctionSeesItsStatementsContext(t *testing.T) {
	type key struct{}
	engine := open(t)
	ctx, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, "ann"))
	defer cancel()
	must(t, engine.RegisterFunction("caller", func(ctx context.Context) string { return ctx.Value(key{}).(string) }))
	must(t, engine.RegisterFunction("wait", func(ctx context.Context) (int, error) {
		cancel()
		<-ctx.Done()
		return 0, errors.New("gave up")
	}))
	_, err := engine.Exec(ctx, "CREATE TABLE t AS SELECT caller()")
	must(t, err)
	expect(t, engine, "ann", "FROM t")
	_, err = engine.Exec(ctx, "SELECT try(wait()) FROM "+endless)
	_ = expectError(t, err, gsql.KindCanceled)
}

func TestAFunctionsResultsCountAgainstTheLimit(t *testing.T) {
	engine := open(t, gsql.WithMemoryLimit(16<<20))
	must(t, engine.RegisterFunction("blank", func(n int) []byte { return make([]byte, n) }))
	expect(t, engine, "30000000", "SELECT sum(octet_length(blank(100000))) FROM range(300)")
	_ = failure(t, engine, gsql.KindResource, "SELECT blank(20000000)", "memory")
}

func TestDefinitionsOutliveTheirFunction(t *testing.T) {
	stored := gsql.WithDatabase(filepath.Join(t.TempDir(), "shop.gsql"))
	twice := func(x int) int { return 2 * x }
	engine := open(t, stored)
	must(t, engine.RegisterFunction("twice", twice, gsql.Deterministic()))
	must(t, engine.RegisterFunction("moody", twice))
	_ = failure(t, engine, gsql.KindType, "CREATE TABLE u (a INTEGER, b AS (moody(a)))", "generated column")
	execute(t, engine, `CREATE TABLE t (a INTEGER CHECK (twice(a) < 10), b AS (twice(a)), c INTEGER DEFAULT twice(4));
		INSERT INTO t (a) VALUES (1), (2); CREATE VIEW v AS SELECT twice(b) AS d FROM t`)
	must(t, engine.Close())

	engine = open(t, stored)
	expect(t, engine, "1 2 8; 2 4 8", "FROM t")
	for _, sql := range []string{"FROM v", "INSERT INTO t VALUES (7, 0)", "UPDATE t SET a = 7"} {
		_ = failure(t, engine, gsql.KindName, sql, `function "twice" does not exist`)
	}
	execute(t, engine, "SHOW ALL TABLES; DESCRIBE t; FROM duckdb_columns(); DELETE FROM t WHERE a = 2; CHECKPOINT")
	must(t, engine.RegisterFunction("twice", twice, gsql.Deterministic()))
	_ = failure(t, engine, gsql.KindConstraint, "INSERT INTO t (a) VALUES (7)", "twice")
	expect(t, engine, "4", "FROM v")
}

func TestAFunctionBesideTheGPU(t *testing.T) {
	engine := open(t, gsql.WithDevice(gsql.Sim), gsql.WithVerify())
	must(t, engine.RegisterFunction("twice", func(x int) int { return 2 * x }, gsql.Deterministic()))
	must(t, engine.RegisterFunction("initial", func(s string) int { return int(s[0]) }, gsql.Deterministic()))
	must(t, engine.RegisterFunction("moody", func(x int) int { return 2 * x }))
	execute(t, engine, "CREATE TABLE t AS SELECT i, repeat('a', i % 2) AS s FROM range(1000) r(i)", gsql.WithDevice(gsql.CPU))
	if plan := answer(t, engine, "EXPLAIN SELECT twice(i) FROM t"); !strings.Contains(plan, "twice is a Go function") {
		t.Errorf("the plan gives no reason:\n%s", plan)
	}
	// A function of a dictionary's strings is computed beforehand, so nothing falls back.
	var stats gsql.Stats
	watch := gsql.WithStats(func(s gsql.Stats) { stats = s })
	if expect(t, engine, "48500", "SELECT sum(initial(s)) FROM t WHERE s <> ''", gsql.WithoutFallback(), watch); !stats.Verified {
		t.Errorf("not verified: %+v", stats)
	}
	for name, verified := range map[string]bool{"twice": true, "moody": false} {
		if expect(t, engine, "999000", "SELECT sum("+name+"(i)) FROM t", watch); stats.Verified != verified {
			t.Errorf("%s: %+v", name, stats)
		}
	}
}

func BenchmarkFunction(b *testing.B) {
	engine, err := gsql.Open(gsql.WithDevice(gsql.CPU), gsql.WithThreads(1))
	check(err)
	check(engine.RegisterFunction("twice", func(x int64) int64 { return 2 * x }))
	_, err = engine.Exec(b.Context(), "SELECT sum(twice(i)) FROM range(?) r(i)", b.N)
	check(errors.Join(err, engine.Close()))
}
