package tests

import (
	"database/sql"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// allocatedBy is the bytes of Go heap that some work asks for, which no timing or collector affects.
func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Each of these makes 80 MB or more of one batch of 4,096 rows. The answers follow from the lengths.
var swellingQueries = []struct{ name, sql, want string }{
	{"repeat", "SELECT sum(length(repeat('x', 20000 + i % 2))) FROM range(4096) r(i)", "81922048"},
	{"filter", "SELECT count(*) FROM range(4096) r(i) WHERE length(lpad('x', 20000 + i % 2, 'ab')) > 20000", "2048"},
	{"range", "SELECT sum(len(range(i + 1000))) FROM range(4096) r(i)", "12482560"},
	{"list of codes", "SELECT sum(length([s, i::VARCHAR][1])) FROM coded", "81920000"},
	{"constant list", "SELECT sum(len(list_concat(range(3000), [i]))) FROM range(4096) r(i)", "12292096"},
	{"lambda", "SELECT sum(length([repeat('x', 2000 + x % 2) FOR x IN range(i, i + 10)][1])) FROM range(4096) r(i)", "8194048"},
	{"lambda's operand", "SELECT sum(length([s FOR x IN range(i % 2, 3)][1])) FROM coded", "81920000"},
	{"list_reduce", "SELECT sum(length(list_reduce(range(14), lambda a, x: a || a, (i % 2)::VARCHAR))) FROM range(4096) r(i)", "67108864"},
	{"to_json", "SELECT sum(length(json_array(s, i % 2))) FROM coded", "81944576"},
	{"CASE", "SELECT sum(length(CASE WHEN i > 0 THEN s ELSE i::VARCHAR END)) FROM coded", "81900001"},
	{"dictionary entries", "SELECT sum(length(repeat(s, 5000) || i % 2)) FROM entries", "409620480"},
	{"grouping by codes", "SELECT count(*) FROM (SELECT DISTINCT [s], i % 2 FROM coded)", "4"},
	{"join", "SELECT sum(length(s) + i % 2) FROM range(4096) r(i) JOIN long ON k = i % 2", "81922048"},
	{"join's condition", "SELECT count(*) FROM range(4096) r(i) JOIN long ON k = i % 2 AND s > i::VARCHAR", "4096"},
	{"join's key", "SELECT count(*) FROM range(4096) r(i) JOIN long ON s = repeat(chr((97 + i % 4)::INTEGER), 20000)", "2048"},
	{"unnest", "SELECT sum(length(s) + j % 2) FROM (SELECT s, unnest(range(4096)) AS j FROM long)", "163844096"},
	{"string_agg", "SELECT sum(length(j)) FROM (SELECT string_agg(s) AS j FROM coded GROUP BY i)", "81920000"},
	{"result", "SELECT s FROM coded UNION ALL SELECT 'x'", "x"},
	{"window", "SELECT sum(length(m)) FROM (SELECT max(repeat('x', 20000 * (i = 7)::INTEGER)) OVER () AS m FROM range(4096) r(i))", "81920000"},
}

func TestComputedValuesStayWithinTheMemoryLimit(t *testing.T) {
	const limit = 16 << 20
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(limit))
	r.prepare("CREATE TABLE long AS SELECT k, repeat(chr((97 + k)::INTEGER), 20000) AS s FROM range(2) r(k)")
	r.prepare("CREATE VIEW coded AS SELECT i, CASE WHEN i < 2048 THEN repeat('a', 20000) ELSE repeat('b', 20000) END AS s FROM range(4096) r(i)")
	r.prepare("CREATE TABLE entries AS SELECT i, (1000 + i %% 4096)::VARCHAR AS s FROM range(20480) r(i)")
	for _, q := range swellingQueries {
		var got sql.RawBytes
		allocated := allocatedBy(func() {
			rows, err := r.engine.Query(t.Context(), q.sql)
			if err == nil {
				for rows.Next() {
					err = rows.Scan(&got)
				}
				err = errors.Join(err, rows.Err(), rows.Close())
			}
			if err != nil {
				t.Errorf("%s: %v", q.name, err)
			}
		})
		if string(got) != q.want || allocated > 4*limit {
			t.Errorf("%s: got %.20s with %d MiB of heap, want %s", q.name, got, allocated>>20, q.want)
		}
	}
}

func TestOneValueBeyondTheMemoryLimitIsRefused(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(16<<20))
	for _, query := range []string{
		"SELECT length(repeat('x', 100000000))",
		"SELECT length(repeat('x', 100000000 + i)) FROM range(3) r(i)",
		"SELECT length(replace(repeat('x', 10000 + i), 'x', repeat('y', 10000))) FROM range(3) r(i)",
		"FROM (VALUES (range(20000000)))",
		"SELECT [[x + y FOR y IN range(5000)] FOR x IN range(5000)]",
		"SELECT list_reduce(range(30), lambda a, x: a || a, 'x')",
		"SELECT json_pretty(repeat('[', 500) || repeat('1,', 50000) || repeat(']', 500))",
	} {
		_, err := r.engine.Exec(t.Context(), query)
		if host, _ := r.hooks.InUse(); kindOf(err) != gsql.KindResource || host != 0 {
			t.Errorf("%s: got %v, with %d bytes still in use", query, err, host)
		}
	}
}

func TestAWindowFromAFileRepeatsALongValue(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(8<<20))
	const query = `SELECT sum(length(m)) FROM
		(SELECT max(repeat('x', 2000 * (i = 7)::INTEGER)) OVER () AS m FROM range(100000) r(i))`
	if got := r.firstValue(query); got != "200000000" || !strings.Contains(r.analyze(query), "spilled") {
		t.Errorf("got %s from\n%s", got, r.analyze(query))
	}
}
