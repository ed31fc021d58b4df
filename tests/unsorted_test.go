package tests

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

func TestEndsOfFewPartitionsAreScanned(t *testing.T) {
	r := newPartitionsRig(t)
	for _, order := range []string{"", "ORDER BY k", "ORDER BY k DESC NULLS FIRST", "ORDER BY k / 2 NULLS FIRST, x DESC", "ORDER BY h DESC"} {
		// Another call in the same window has the rows sorted.
		const shape = `SELECT DISTINCT g, h, first_value(x) OVER w, last_value(x) OVER w, first_value(x IGNORE NULLS) OVER w, last_value(x IGNORE NULLS) OVER w, %s
			FROM t WINDOW w AS (PARTITION BY g, h %s ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`
		scanned, sorted := fmt.Sprintf(shape, "true", order), fmt.Sprintf(shape, "max(i) OVER w <> 100", order)
		if !strings.Contains(r.analyze(scanned), "scanned, not sorted") || strings.Contains(r.analyze(sorted), "scanned") {
			t.Fatalf("%q does not compare the two methods", order)
		}
		r.want(probe{sql: scanned}, r.onCPU(probe{sql: sorted}))
	}
}

func TestLaterRanksAreDroppedBeforeTheSort(t *testing.T) {
	r := newPartitionsRig(t)
	for _, window := range []string{"ORDER BY k", "PARTITION BY g, h ORDER BY k DESC NULLS FIRST, x", "PARTITION BY h ORDER BY i * 77 % 1009 / 2", "PARTITION BY x ORDER BY -i"} {
		for _, test := range []string{"n <= 3", "n = 1", "place < 5"} {
			const shape = "SELECT i, row_number() OVER w AS n, rank() OVER w AS place, dense_rank() OVER w FROM t WINDOW w AS (%s) QUALIFY %s"
			r.want(probe{sql: fmt.Sprintf(shape, window, test), ordered: true}, r.onCPU(probe{sql: fmt.Sprintf(shape, window, test+" OR i * i = 2"), ordered: true}))
		}
	}
	plan := r.analyze("SELECT i FROM t QUALIFY row_number() OVER (PARTITION BY h ORDER BY i * 77 % 1009) <= 3")
	if !regexp.MustCompile(`Window [^\n]*\(rows \d{1,3},`).MatchString(plan) {
		t.Fatalf("most rows were sorted:\n%s", plan)
	}
}

func TestListsOfManyGroupsKeepTheInputsOrder(t *testing.T) {
	r := newPartitionsRig(t)
	var want []string
	for group := range 1000 {
		want = append(want, fmt.Sprintf("%d %[1]d,%d,%d %[3]d\n", group, group+1000, group+2000))
	}
	const sql = "SELECT i % 1000, string_agg(i::VARCHAR, ','), list(i ORDER BY i DESC)[1] FROM t GROUP BY 1 ORDER BY 1"
	r.want(probe{sql: sql, ordered: true}, want)
	if plan := r.analyze(sql); !strings.Contains(plan, "partitioned by hash") {
		t.Fatalf("one thread took all the groups:\n%s", plan)
	}
}

func TestKeysThatRepeatOnlyInRuns(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(2), gsql.WithBatchRows(128))
	r.prepare("CREATE TABLE t AS SELECT i, i // 4 * 7919 %% 20011 * 1000003 AS k FROM range(160088) r(i)")
	for _, key := range []string{"k", "k, -k, k * 2", "(k // 1000003)::VARCHAR", "'long key ' || k"} {
		sql := "SELECT count(*), min(n), max(n), min(span), max(span) FROM (SELECT count(*) AS n, max(i) - min(i) AS span FROM t GROUP BY " + key + ")"
		r.want(probe{sql: sql}, []string{"20011 8 8 80047 80047\n"})
	}
	// Each key has 8 rows, and the right side has all 8 of one key in ten.
	const joined = `SELECT count(*), count(b.i), count(*) FILTER (a.k <> b.k) FROM (SELECT i, k * k AS k FROM t WHERE k < 2e9) AS a
		LEFT JOIN (SELECT i, k * k AS k FROM t WHERE k < 2e9 AND k % 10 = 0) AS b ON a.k = b.k AND a.i <> b.i`
	r.want(probe{sql: joined}, []string{fmt.Sprintln(1800*8+200*8*7, 200*8*7, 0)})
}

func TestAWindowTakesRowsThatAreInOrderAlready(t *testing.T) {
	r := newPartitionsRig(t)
	const shape = `SELECT i, rank() OVER w, count(*) OVER w FROM %s WINDOW w AS (PARTITION BY g, h ORDER BY k DESC, x[:2]) ORDER BY i`
	want := r.onCPU(probe{sql: fmt.Sprintf(shape, "t"), ordered: true})
	for _, order := range []string{"g, h, k DESC, x[:2]", "i = 1500, g, h, k DESC, x[:2]"} { // the second is in order but for its last row
		r.prepare("CREATE OR REPLACE TABLE sorted AS FROM t ORDER BY %s", order)
		r.want(probe{sql: fmt.Sprintf(shape, "sorted"), ordered: true}, want)
	}
}

func newPartitionsRig(t *testing.T) *rig {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(3), gsql.WithBatchRows(20))
	r.prepare(`CREATE TABLE t AS SELECT i, CASE WHEN i %% 13 > 0 THEN i %% 5 END AS g, 'k' || i %% 3 AS h, CASE WHEN i %% 7 > 0 THEN i * 31 %% 11 - 5 END AS k,
		CASE WHEN i %% 4 > 0 THEN 'v' || i END AS x FROM range(3000) r(i)`)
	return r
}
