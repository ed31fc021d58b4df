package gsql_test

import (
	"context"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

func TestAppender(t *testing.T) {
	engine := open(t)
	execute(t, engine, "CREATE TABLE t (k SMALLINT PRIMARY KEY, s TEXT, d DECIMAL(5, 2), day DATE, l INT[])")
	appender, err := engine.Appender(t.Context(), "T")
	must(t, err)
	for k := range 2500 {
		must(t, appender.Append(k, "a", 1.25, moment, []int{k}))
	}
	_ = expectError(t, appender.Append(40_000, nil, nil, nil, nil), gsql.KindData)
	_ = expectError(t, appender.Append(-1, "b", 1000, nil, nil), gsql.KindData)
	_ = expectError(t, appender.Append(-1), gsql.KindUsage)
	must(t, appender.Append(-2, nil, oneAndHalf, "2020-02-29", nil))
	expect(t, engine, "0", "SELECT count(*) FROM t")
	must(t, appender.Flush(t.Context()))
	must(t, appender.Flush(t.Context()))
	expect(t, engine, "-2 NULL 1.50 2020-02-29 NULL; 2499 a 1.25 1969-07-20 [2499]", "FROM t WHERE k < 0 OR k > 2498 ORDER BY k")

	must(t, appender.Append(0, nil, nil, nil, nil))
	_ = expectError(t, appender.Flush(t.Context()), gsql.KindConstraint)
	expect(t, engine, "2501", "SELECT count(*) FROM t")
	execute(t, engine, "TRUNCATE t")
	must(t, appender.Flush(t.Context()))
	expect(t, engine, "0", "SELECT k FROM t")

	execute(t, engine, "CREATE OR REPLACE TABLE t (other INT)")
	_ = expectError(t, appender.Flush(t.Context()), gsql.KindType)
	_, err = engine.Appender(t.Context(), "missing")
	_ = expectError(t, err, gsql.KindName)
}

func TestAppenderGoesOnAfterAFailedFlush(t *testing.T) {
	engine := open(t)
	execute(t, engine, "CREATE TABLE t (k INT PRIMARY KEY); INSERT INTO t VALUES (1)")
	appender, err := engine.Appender(t.Context(), "t")
	must(t, err)
	flush := func(ctx context.Context, keys ...any) error {
		for _, k := range keys {
			must(t, appender.Append(k))
		}
		return appender.Flush(ctx)
	}
	_ = expectError(t, flush(t.Context(), 2, 1), gsql.KindConstraint)
	_ = expectError(t, flush(t.Context()), gsql.KindConstraint)
	_ = expectError(t, flush(t.Context(), nil), gsql.KindConstraint)
	dropped := expectError(t, flush(t.Context(), 3), gsql.KindConstraint)
	if !strings.Contains(dropped.Error(), "the 3 that were refused before") {
		t.Errorf("the error does not count the dropped rows: %v", dropped)
	}
	must(t, flush(t.Context()))
	_ = expectError(t, flush(t.Context(), 7, 1), gsql.KindConstraint)
	appender.Discard()
	must(t, flush(t.Context()))
	expect(t, engine, "1; 3", "FROM t")

	// Rows are lost neither to a passing error, nor once their conflict is gone.
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	_ = expectError(t, flush(t.Context(), 1, 4), gsql.KindConstraint)
	_ = expectError(t, flush(canceled, 5), gsql.KindCanceled)
	execute(t, engine, "DELETE FROM t WHERE k = 1")
	must(t, flush(t.Context(), 6))
	expect(t, engine, "3; 1; 4; 5; 6", "FROM t")
}

func BenchmarkAppender(b *testing.B) {
	engine, err := gsql.Open()
	check(err)
	_, err = engine.Exec(b.Context(), "CREATE TABLE t (a BIGINT, b DOUBLE, c TEXT)")
	check(err)
	appender, err := engine.Appender(b.Context(), "t")
	check(err)
	for i := 0; b.Loop(); i++ {
		check(appender.Append(i, float64(i), "text"))
	}
	check(appender.Flush(b.Context()))
	check(engine.Close())
}

func TestAppenderKeepsATablesRules(t *testing.T) {
	engine := open(t)
	execute(t, engine, `CREATE SEQUENCE ids;
		CREATE TABLE t (id BIGINT DEFAULT nextval('ids'), n INTEGER CHECK (n > 0), twice AS (n * 2), note VARCHAR DEFAULT 'none')`)
	some, err := engine.Appender(t.Context(), "t", "N")
	must(t, err)
	for n := range 2000 {
		must(t, some.Append(n+1))
	}
	must(t, some.Flush(t.Context()))
	whole, err := engine.Appender(t.Context(), "t")
	must(t, err)
	must(t, whole.Append(0, -1, "bad"))
	_ = expectError(t, whole.Flush(t.Context()), gsql.KindConstraint)
	whole.Discard()
	must(t, whole.Append(5000, 5000, "none"))
	must(t, whole.Flush(t.Context()))
	expect(t, engine, "true", "SELECT count(*) = 2001 AND bool_and(id = n AND twice = n * 2 AND note = 'none') FROM t")
	_, err = engine.Appender(t.Context(), "t", "twice")
	_ = expectError(t, err, gsql.KindName)
}
