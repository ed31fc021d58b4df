package gsql_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// partitionedRows has NULLs in every column but id, both zeros in f, and values of x that are also keys.
const partitionedRows = `CREATE TABLE whole AS SELECT i AS id, nullif(i % 4, 3) AS k, nullif(i % 3, 2) AS j, nullif(i * 7 % 11, 5) AS x,
	CASE i % 5 WHEN 0 THEN '-0.0'::DOUBLE WHEN 1 THEN 0.0::DOUBLE WHEN 2 THEN 'nan'::DOUBLE WHEN 3 THEN 1.5::DOUBLE END AS f FROM range(40) r(i)`

func sortedAnswer(t *testing.T, engine *gsql.Engine, query string, args ...any) []string {
	t.Helper()
	rows := strings.FieldsFunc(answer(t, engine, query, args...), func(r rune) bool { return r == ';' })
	for i, row := range rows {
		rows[i] = strings.TrimSpace(row)
	}
	slices.Sort(rows)
	return rows
}

// wantSplits runs a query on each value of the keys alone, and on an empty partition.
func wantSplits(t *testing.T, engine *gsql.Engine, query string, keys ...string) {
	t.Helper()
	execute(t, engine, "CREATE OR REPLACE TABLE t AS FROM whole")
	want := sortedAnswer(t, engine, query)
	by := strings.Join(keys, ", ")
	if by == "" {
		by = "id // 9"
	}
	var got []string
	for part, last := 0, false; !last; part++ {
		filled := execute(t, engine, fmt.Sprintf("CREATE OR REPLACE TABLE t AS FROM whole QUALIFY dense_rank() OVER (ORDER BY %s) = %d", by, part+1))
		got, last = append(got, sortedAnswer(t, engine, query, gsql.WithPartitionBy("t", keys...))...), filled.Rows == 0
	}
	slices.Sort(got)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("by %s, got %v, want %v", by, got, want)
	}
}

func TestQueriesThatSplitByPartition(t *testing.T) {
	engine := open(t)
	execute(t, engine, partitionedRows)
	for _, c := range []struct{ keys, query string }{
		{"", "SELECT id, x + 1, unnest([j, k]) FROM t WHERE x > 2"},
		{"", "SELECT id FROM t UNION ALL SELECT x FROM t"},
		{"", "SELECT id, name FROM t LEFT JOIN (VALUES (1, 'a'), (2, 'b')) v(x, name) USING (x)"},
		{"", "SELECT id, i FROM range(3) r(i) RIGHT JOIN t ON i = x"},
		{"", "SELECT id FROM t WHERE x NOT IN (SELECT i FROM range(5) r(i) ORDER BY i LIMIT 3)"},
		{"", "SELECT id, (SELECT sum(i) FROM range(9) r(i) WHERE i < x) FROM t"},
		{"k", "SELECT k, count(*), avg(x), median(x), count(DISTINCT j), arg_max(id, x) FROM t GROUP BY k HAVING count(*) > 1"},
		{"k", "SELECT k, count(DISTINCT j), sum(DISTINCT x), sum(x) FROM t GROUP BY ALL"},
		{"k", "SELECT sum(s) FROM (SELECT k AS renamed, j, sum(x) AS s FROM t GROUP BY 1, 2) GROUP BY renamed"},
		{"k", "SELECT k, string_agg(id::VARCHAR, '+') FROM (FROM t ORDER BY id DESC) GROUP BY k"},
		{"k", "SELECT k, j, sum(x), grouping(j) FROM t GROUP BY k, ROLLUP (j)"},
		{"k j", "SELECT DISTINCT j, x, k FROM t"},
		{"k", "SELECT DISTINCT ON (k) k FROM t"},
		{"k", "SELECT id, sum(x) OVER (PARTITION BY k ORDER BY id), ntile(2) OVER (PARTITION BY j, k ORDER BY id) FROM t"},
		{"f", "SELECT f, count(*) FROM t GROUP BY f"},
		{"k j", "SELECT a.id, b.id FROM t a JOIN t b ON a.k = b.k AND b.j IS NOT DISTINCT FROM a.j AND a.x < b.x"},
		{"k", "SELECT b.k, count(*) FROM t a, t b, t c WHERE a.k = c.k AND b.k = c.k GROUP BY b.k"},
		{"k", "SELECT a.k, count(b.id) FROM t a LEFT JOIN t b ON a.k = b.k AND b.x > 9 + a.j GROUP BY a.k"},
		{"k", "SELECT count(*) FROM t a LEFT JOIN t b ON a.k = b.k AND a.x = b.j JOIN t c ON b.k = c.k GROUP BY c.k"},
		{"k", "SELECT k, count(*) FROM (FROM t WHERE k <> 0) a FULL JOIN (FROM t WHERE k IS DISTINCT FROM 1) b USING (k) GROUP BY k"},
		{"k", "SELECT id FROM t a ANTI JOIN t b ON a.k = b.k AND a.x < b.x"},
		{"k", "SELECT id FROM t WHERE k IN (SELECT k FROM t WHERE id < 2)"},
		{"k", "SELECT id FROM t a WHERE NOT EXISTS (FROM t b WHERE b.k = a.k AND EXISTS (FROM t c WHERE c.k = b.k AND c.x > a.x))"},
		{"k", "SELECT id FROM t a WHERE x NOT IN (SELECT j FROM t b WHERE b.k = a.k AND j IS NOT NULL)"},
		{"k", "SELECT id, (SELECT count(*) FROM t b WHERE b.k IS NOT DISTINCT FROM a.k) FROM t a"},
		{"k", "SELECT a.id, top.id FROM t a, LATERAL (SELECT id FROM t b WHERE b.k = a.k ORDER BY id DESC LIMIT 2) top"},
		{"k", "WITH s AS (SELECT k, avg(x) AS mean FROM t GROUP BY k) SELECT id FROM t JOIN s USING (k) WHERE x > mean"},
		{"k", "SELECT k, x FROM t UNION SELECT k, j FROM t"},
		{"k", "SELECT k, x FROM t INTERSECT SELECT k, j FROM t"},
		{"k", "SELECT k, j FROM t EXCEPT ALL SELECT k, x FROM t"},
		{"k", "WITH RECURSIVE r AS (SELECT k, id FROM t WHERE id < 4 UNION SELECT t.k, t.id FROM r JOIN t ON t.k = r.k AND t.id = r.id + 4) FROM r"},
	} {
		t.Run(c.query, func(t *testing.T) { wantSplits(t, engine, c.query, strings.Fields(c.keys)...) })
	}

	execute(t, engine, "SET signed_zero = 'equal'")
	wantSplits(t, engine, "SELECT f, count(*), median(x) FROM t GROUP BY f", "f")
	wantSplits(t, engine, "SELECT a.id, count(*) OVER (PARTITION BY b.f) FROM t a JOIN t b ON a.f = b.f", "f")
}

func TestQueriesThatDoNotSplitByPartition(t *testing.T) {
	engine := open(t)
	execute(t, engine, partitionedRows+"; CREATE TABLE t AS FROM whole")
	const none = "No partition key would work"
	for _, c := range []struct{ keys, query, reason, hint string }{
		{"k", "SELECT sum(x) FROM t", "no GROUP BY", none},
		{"k", "SELECT j, x, count(*) FROM t GROUP BY j, x", "unmodified column k", "any of j, x would work"},
		{"k j", "SELECT k, count(*) FROM t GROUP BY k", "unmodified column j", "by k would work"},
		{"", "SELECT DISTINCT k FROM t", "needs a partition key", "by k would work"},
		{"k", "SELECT count(*) FROM (SELECT k % 2 AS k FROM t) GROUP BY k", "unmodified", none},
		{"k", "SELECT count(*) FROM t GROUP BY coalesce(k, 0)", "unmodified", none},
		{"f", "SELECT count(*) FROM t GROUP BY f + 0.0::DOUBLE", "unmodified", none},
		{"k", "SELECT k, count(*) FROM t GROUP BY ROLLUP (k)", "empty grouping set", none},
		{"k", "SELECT k FROM t GROUP BY ROLLUP (k)", "would repeat", none},
		{"k", "SELECT count(*) FROM t GROUP BY GROUPING SETS ((k, j), (j))", "grouping set", "by j would work"},
		{"k", "SELECT row_number() OVER () FROM t", "window", none},
		{"k", "SELECT rank() OVER (PARTITION BY j ORDER BY k) FROM t", "window", "by j would work"},
		{"k", "FROM t ORDER BY k", "ORDER BY", none},
		{"k", "WITH s AS (FROM t ORDER BY x) SELECT id FROM s WHERE x > 1", "ORDER BY", none},
		{"k", "SELECT k FROM (FROM t LIMIT 5) GROUP BY k", "LIMIT", none},
		{"k", "FROM t OFFSET 1", "OFFSET", none},
		{"k", "SELECT 1 FROM t a, t b", "join", none},
		{"k", "SELECT 1 FROM t a JOIN t b ON a.k = b.j", "join", none},
		{"k", "SELECT 1 FROM t a JOIN t b ON a.k = b.k OR a.j = b.j", "join", none},
		{"k", "SELECT 1 FROM t a JOIN t b USING (x)", "join", "by x would work"},
		{"k", "SELECT 1 FROM t a LEFT JOIN t b ON a.j = b.j WHERE a.k IS NOT DISTINCT FROM b.k", "join", "by j would work"},
		{"k", "SELECT 1 FROM (SELECT a.k, b.k AS other, count(*) OVER (PARTITION BY a.k) FROM t a, t b) WHERE k = other", "join", none},
		{"k", "SELECT count(*) FROM t a LEFT JOIN t b ON a.k = b.k AND b.x > 99 GROUP BY b.k", "outer join", none},
		{"k", "SELECT count(*) OVER (PARTITION BY a.k) FROM t a FULL JOIN t b ON a.k = b.k", "outer join", none},
		{"k", "SELECT 1 FROM t a LEFT JOIN t b ON a.k = b.k JOIN t c ON b.k IS NOT DISTINCT FROM c.k", "join", none},
		{"k", "FROM range(3) r(k) LEFT JOIN t USING (k)", "any partition has a match", none},
		{"k", "FROM t FULL JOIN range(3) r(k) USING (k)", "any partition has a match", none},
		{"k", "FROM range(3) r(k) WHERE k IN (SELECT k FROM t)", "any partition has a match", none},
		{"k", "FROM t WHERE k NOT IN (SELECT k FROM t WHERE x > 3)", "NOT IN", none},
		{"k", "FROM t WHERE (k, j) NOT IN (SELECT k, j FROM t WHERE x > 3)", "subquery", none},
		{"k", "SELECT k IN (SELECT k FROM t WHERE x > 3) FROM t", "subquery", none},
		{"k", "FROM t WHERE x > (SELECT avg(x) FROM t)", "subquery", none},
		{"k", "FROM t a WHERE EXISTS (FROM t b WHERE b.j = a.j)", "subquery", "by j would work"},
		{"k", "FROM t a WHERE EXISTS (FROM (SELECT a.k AS copy FROM t) WHERE copy = a.k)", "subquery", none},
		{"k", "FROM t a WHERE EXISTS (FROM (FROM t ORDER BY id LIMIT 1) b WHERE b.k = a.k)", "LIMIT", none},
		{"k", "SELECT k FROM t UNION ALL SELECT 1", "would repeat", none},
		{"k", "SELECT k, j FROM t UNION SELECT j, k FROM t", "set operation", none},
		{"k", "SELECT x FROM t EXCEPT SELECT x FROM t WHERE id < 3", "set operation", "by x would work"},
		{"k", "WITH RECURSIVE r AS (SELECT k, x FROM t UNION SELECT x, k FROM r) FROM r", "recursive", none},
		{"k", "WITH RECURSIVE r AS (SELECT 0::BIGINT AS k UNION ALL SELECT t.k + 1 FROM r JOIN t USING (k)) FROM r", "recursive", none},
		{"k", "WITH RECURSIVE r AS (SELECT k FROM t WHERE k = 0 UNION SELECT k FROM t ANTI JOIN r USING (k)) FROM r", "empty round", none},
		{"k", "SELECT 1", "would repeat", ""},
		{"k", "SELECT 1 FROM t HAVING true", "would repeat", ""},
		{"k", "FROM t JOIN whole USING (k)", "reads whole", "VALUES"},
		{"k", "FROM t WHERE random() < 0.5", "random()", "column"},
		{"k", "SELECT id, current_date FROM t", "clock", "literal"},
		{"missing", "FROM t", `no column "missing"`, ""},
		{"k", "DELETE FROM t", "only a query", ""},
	} {
		_, err := engine.Exec(t.Context(), c.query, gsql.WithPartitionBy("t", strings.Fields(c.keys)...))
		if failure, ok := errors.AsType[*gsql.Error](err); !ok {
			t.Errorf("%s: got %v", c.query, err)
		} else if !strings.Contains(failure.Message, c.reason) || !strings.Contains(failure.Hint, c.hint) {
			t.Errorf("%s: got %q and %q", c.query, failure.Message, failure.Hint)
		}
	}
}
