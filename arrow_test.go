package gsql_test

import (
	"context"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql"
)

type arrowAppender interface {
	AppendArrow(ctx context.Context, table string, reader array.RecordReader, columns ...string) (int64, error)
}

// appendQuery appends a query's result, which comes from an engine of its own.
func appendQuery(t *testing.T, to arrowAppender, query, table string, columns ...string) (int64, error) {
	t.Helper()
	reader, err := open(t).QueryArrow(t.Context(), query)
	must(t, err)
	defer reader.Release()
	return to.AppendArrow(t.Context(), table, reader, columns...)
}

// recordsOf has one record, of rows that are written as JSON. The test fails if anything keeps it.
func recordsOf(t *testing.T, rows string, fields ...arrow.Field) array.RecordReader {
	t.Helper()
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	record, _, err := array.RecordFromJSON(allocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	must(t, err)
	defer record.Release()
	reader, err := array.NewRecordReader(record.Schema(), []arrow.RecordBatch{record})
	must(t, err)
	t.Cleanup(func() {
		reader.Release()
		allocator.AssertSize(t, 0)
	})
	return reader
}

func TestAppendArrowMatchesFieldsToColumns(t *testing.T) {
	engine := open(t)
	execute(t, engine, "CREATE SCHEMA s; CREATE TABLE s.t (a INTEGER, b INTEGER DEFAULT 7, total AS (a + b))")
	for _, each := range []struct{ query, columns, want string }{
		{"SELECT 1 AS a, 2 AS b", "", "1 2 3"},
		{"SELECT 2 AS B, 1 AS a", "", "1 2 3"},
		{"SELECT 1 AS a", "", "1 7 8"},
		{"SELECT 1 AS x, 2 AS y", "", "1 2 3"},
		{"SELECT '1' AS a, 2::HUGEINT AS y", "", "1 2 3"},
		{"SELECT 2 AS a, 1 AS b", "b a", "1 2 3"},
	} {
		_, err := appendQuery(t, engine, each.query, "s.t", strings.Fields(each.columns)...)
		must(t, err)
		expect(t, engine, each.want, "DELETE FROM s.t RETURNING *")
	}
	for _, query := range []string{"SELECT 1 AS b, 2 AS y", "SELECT 1 AS x", "SELECT 1 AS a, 2 AS b, 3 AS total", "SELECT 1 AS a, 2 AS A"} {
		_, err := appendQuery(t, engine, query, "s.t")
		_ = expectError(t, err, gsql.KindName)
	}
	_, err := appendQuery(t, engine, "SELECT 1, 2", "s.t", "a")
	_ = expectError(t, err, gsql.KindUsage)
	_, err = appendQuery(t, engine, "SELECT 1", "missing")
	_ = expectError(t, err, gsql.KindName)
}

func TestAppendArrowInsertsAllOrNoneInOrder(t *testing.T) {
	for _, column := range []string{"BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY CHECK (k >= 0)"} { // stored as it is, and cast
		engine := open(t, gsql.WithThreads(4))
		execute(t, engine, "CREATE TABLE t (k "+column+")")
		for last, kind := range map[string]gsql.Kind{"0": gsql.KindConstraint, "'x'": gsql.KindData, "error('lost')": gsql.KindUsage} {
			query := "SELECT CASE WHEN i < 300000 THEN i::VARCHAR ELSE " + last + "::VARCHAR END FROM range(300001) r(i)"
			if kind != gsql.KindData {
				query = "SELECT k::BIGINT FROM (" + query + ") q(k)"
			}
			_, err := appendQuery(t, engine, query, "t")
			_ = expectError(t, err, kind)
		}
		inserted, err := appendQuery(t, engine, "FROM range(300000)", "t")
		must(t, err)
		expect(t, engine, "300000 0 true", "SELECT count(*), count(*) FILTER (k <> n - 1), count(*) = ? FROM (SELECT k, row_number() OVER () AS n FROM t)", inserted)
	}
}

func TestAppendArrowInATransaction(t *testing.T) {
	engine, conn, _ := withAccounts(t)
	tx, err := conn.Begin(t.Context())
	must(t, err)
	own, err := tx.QueryArrow(t.Context(), "SELECT id + 10, balance FROM accounts")
	must(t, err)
	defer own.Release()
	_, err = tx.AppendArrow(t.Context(), "accounts", own)
	must(t, err)
	_, err = appendQuery(t, conn, "SELECT 20, 5", "accounts")
	must(t, err)
	wantInt(t, tx, total, 2005)
	wantInt(t, engine, total, 1000)
	must(t, tx.Rollback())
	wantInt(t, conn, total, 1000)
}

func TestArrowTypesThatSQLLacks(t *testing.T) {
	engine := open(t)
	wide := arrow.Field{Name: "d", Type: &arrow.Decimal256Type{Precision: 76, Scale: 30}, Nullable: true}
	must(t, engine.Register(t.Context(), "small", recordsOf(t, `[{"d": "-1.5"}, {"d": null}]`, wide)))
	expect(t, engine, "-1.50000000000000000000; NULL", "FROM small")

	const large = `[{"d": "1000000000000000000.25"}]`
	_ = expectError(t, engine.Register(t.Context(), "large", recordsOf(t, large, wide)), gsql.KindData)
	execute(t, engine, "CREATE TABLE t (cents DECIMAL(30, 2), dimes DECIMAL(30, 1), written VARCHAR, days DATE[])")
	for _, column := range []string{"cents", "written"} {
		_, err := engine.AppendArrow(t.Context(), "t", recordsOf(t, large, wide), column)
		must(t, err)
	}
	_, err := engine.AppendArrow(t.Context(), "t", recordsOf(t, large, wide), "dimes")
	_ = expectError(t, err, gsql.KindData)
	for _, untyped := range []arrow.DataType{arrow.Null, arrow.ListOf(arrow.Null)} {
		_, err = engine.AppendArrow(t.Context(), "t", recordsOf(t, `[{"days": null}]`, arrow.Field{Name: "days", Type: untyped, Nullable: true}))
		must(t, err)
	}
	expect(t, engine, "4 1000000000000000000.25 1000000000000000000.25 0", "SELECT count(*), max(cents), max(written), count(days) FROM t")
}
