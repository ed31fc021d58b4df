package parser_test

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser"
)

// Were glog's -v still defined, this would panic before any test ran.
var _ = flag.Bool("v", false, "a host program's own flag")

func TestGlogFlagsStayOutOfTheHost(t *testing.T) {
	for _, name := range []string{"logtostderr", "log_dir", "vmodule"} {
		if flag.Lookup(name) != nil {
			t.Errorf("-%s is defined", name)
		}
	}
}

func parseOne(t *testing.T, sql string) ast.Statement {
	t.Helper()
	statements, err := parser.Parse(sql)
	if err != nil || len(statements) != 1 {
		t.Fatalf("%s: %d statements, error %v", sql, len(statements), err)
	}
	return statements[0]
}

var expressions = [][2]string{
	{`a || b || 'c'`, `((a || b) || 'c')`},
	{`"Col ""x""" + 1_000`, `("Col ""x""" + 1000)`},
	{`'\d+' = 'C:\temp'`, `('\d+' = 'C:\temp')`},
	{`e'a\tb\''`, "'a\tb'''"},
	{`$q$it's$q$`, `'it''s'`},
	{"7 // 2 --1\n", `(7 // 2)`},
	{`1 /* a /* b */ c */ - -2`, `(1 - -2)`},
	{`a | b & c << 1 + 2`, `(((a | b) & c) << (1 + 2))`},
	{`-2 ^ 2 * 3`, `((-2 ** 2) * 3)`},
	{`-a::int[]`, `(-(CAST(a AS INTEGER[])))`},
	{`d + INTERVAL 1 DAY * 2`, `(d + (INTERVAL (1) DAY * 2))`},
	{`interval '1 day' + interval '3' months + interval`, `((CAST('1 day' AS INTERVAL) + INTERVAL ('3') MONTH) + interval)`},
	{`timestamp with time zone '2020-01-01'`, `CAST('2020-01-01' AS TIMESTAMP WITH TIME ZONE)`},
	{`a IS DISTINCT FROM b = c`, `(a IS DISTINCT FROM (b = c))`},
	{`a = b IS NULL IS NOT TRUE`, `(((a = b) IS NULL) IS NOT TRUE)`},
	{`NOT a ISNULL AND b NOTNULL OR c`, `(((NOT (a IS NULL)) AND (b IS NOT NULL)) OR c)`},
	{`NOT a[1] + 1 IS NULL = b IS NULL`, `(NOT ((((a[1] + 1) IS NULL) = b) IS NULL))`},
	{`a = b IN (1) || c`, `(a = ((b IN (1)) || c))`},
	{`~a + 1 & ~b IS NULL`, `(((~((a + 1))) & (~(b))) IS NULL)`},
	{`a = NOT b AND c`, `((a = (NOT b)) AND c)`},
	{`a NOT BETWEEN b + 1 AND c || d AND e`, `((a NOT BETWEEN (b + 1) AND (c || d)) AND e)`},
	{`x = a NOT ILIKE b || '%' ESCAPE '!'`, `(x = (a NOT ILIKE (b || '%') ESCAPE '!'))`},
	{`a IN (1) = b IN (1, 2,)`, `((a IN (1)) = (b IN (1, 2)))`},
	{`(a, b) NOT IN ((SELECT 1, 2))`, `((a, b) NOT IN (SELECT 1, 2))`},
	{`a IN ((SELECT 1), 2)`, `(a IN ((SELECT 1), 2))`},
	{`a >= ALL (FROM t) OR a ~ 'b'`, `((a >= ALL(SELECT * FROM t)) OR regexp_matches(a, 'b'))`},
	{`((SELECT 1) + 2)`, `((SELECT 1) + 2)`},
	{`CASE a WHEN 1 THEN 2 ELSE 3 END::text`, `CAST(CASE a WHEN (1) THEN (2) ELSE 3 END AS VARCHAR)`},
	{`try_cast(a AS struct(x decimal(5), y double precision))`, `TRY_CAST(a AS STRUCT(x DECIMAL(5, 0), y DOUBLE))`},
	{`[1, 2][1:][a.b.c].d`, `([1, 2][1:][a.b.c]).d`},
	{`{'a': 1, b: []}`, `{'a': 1, 'b': []}`},
	{`s.upper().left(1)`, `"left"(s.upper(), 1)`},
	{`extract(YEAR FROM d) + position('a' IN s || t)`, `(date_part('year', d) + position((s || t), 'a'))`},
	{`substring(s FOR 2) || trim(LEADING 'x' FROM s)`, `(substring(s, 1, 2) || ltrim(s, 'x'))`},
	{`? + $5 + ?`, `(($1 + $5) + $6)`},
	{`string_agg(DISTINCT a, ',' ORDER BY b DESC NULLS FIRST) FILTER (c)`, `string_agg(DISTINCT a, ',' ORDER BY b DESC NULLS FIRST) FILTER (WHERE c)`},
	{`percentile_cont(.5) WITHIN GROUP (ORDER BY a)`, `percentile_cont(.5) WITHIN GROUP (ORDER BY a)`},
	{`lag(abs(a) IGNORE NULLS) OVER ()`, `lag(abs(a) IGNORE NULLS) OVER ()`},
	{`s.try_cast() + s.substring()`, `(s."try_cast"() + s."substring"())`},
	{`f(1 IGNORE NULLS) WITHIN GROUP (ORDER BY a) OVER groups`, `f(1 IGNORE NULLS) WITHIN GROUP (ORDER BY a) OVER ("groups")`},
	{`lag(a) IGNORE NULLS OVER w`, `lag(a IGNORE NULLS) OVER (w)`},
	{`count(*) OVER (PARTITION BY a ORDER BY b GROUPS 1 + 1 PRECEDING EXCLUDE TIES)`,
		`count(*) OVER (PARTITION BY a ORDER BY b GROUPS BETWEEN (1 + 1) PRECEDING AND CURRENT ROW EXCLUDE TIES)`},
}

func TestExpressions(t *testing.T) {
	for _, c := range expressions {
		if got := ast.Format(parseOne(t, "SELECT "+c[0])); got != "SELECT "+c[1] {
			t.Errorf("%s\n got %s\nwant SELECT %s", c[0], got, c[1])
		}
	}
}

var queries = [][2]string{
	{`PIVOT t ON a, b IN (1 AS x), c IN (FROM u) USING sum(v) s GROUP BY g`,
		`SELECT * FROM t PIVOT (sum(v) AS s FOR a, b IN (1 AS x), c IN (SELECT * FROM u) GROUP BY g)`},
	{`FROM t UNPIVOT INCLUDE NULLS (v FOR n IN (a, b)) u POSITIONAL JOIN $path USING SAMPLE 5% (reservoir, 1) LIMIT 10%`,
		`SELECT * FROM (t UNPIVOT INCLUDE NULLS ((v) FOR n IN (a, b)) AS u POSITIONAL JOIN $path) TABLESAMPLE reservoir(5 PERCENT) REPEATABLE (1) LIMIT 10 PERCENT`},
	{`SELECT * RENAME a AS b, t.* LIKE 'x', f(*COLUMNS('y')), #1 COLLATE nocase.de FROM (DESCRIBE s.m(1))`,
		`SELECT * RENAME (a AS b), COLUMNS((t.* LIKE 'x')), f(UNPACK(COLUMNS('y'))), (#1 COLLATE nocase."de") FROM (DESCRIBE TABLE s.m(1))`},
	{`SELECT j->'a'->>0 = 'x', f(j -> k), apply(l, (x, i) -> x -> i), [x + 1 FOR x IN l IF x > 0]`,
		`SELECT (((j -> 'a') ->> 0) = 'x'), f((j -> k)), apply(l, (lambda x, i: (x -> i))), list_transform(list_filter(l, (lambda x: (x > 0))), (lambda x: (x + 1)))`},
	{`SELECT MAP {1: a}::MAP(INT, JSON[2]), l[::-1], l[1:-:2], l[:3:n]`,
		`SELECT CAST(map([1], [a]) AS MAP(INTEGER, JSON[2])), l[:-:-1], l[1:-:2], l[:3:n]`},
	{`FROM a FULL JOIN b USING (k) SEMI JOIN c ON p, d NATURAL LEFT JOIN e`,
		`SELECT * FROM (((a FULL JOIN b USING (k)) SEMI JOIN c ON p) CROSS JOIN (d NATURAL LEFT JOIN e))`},
	{`FROM a LEFT JOIN b CROSS JOIN c JOIN d ON p ON q`, `SELECT * FROM (a LEFT JOIN ((b CROSS JOIN c) INNER JOIN d ON p) ON q)`},
	{`FROM ((SELECT 1) x(a) JOIN 'f.csv' y ON p)`, `SELECT * FROM ((SELECT 1) AS x(a) INNER JOIN 'f.csv' AS y ON p)`},
	{`FROM read_csv('f', header = true) t, LATERAL (SELECT t.a)`,
		`SELECT * FROM (read_csv('f', header := true) AS t CROSS JOIN LATERAL (SELECT t.a))`},
	{`FROM t SELECT DISTINCT ON (a) b, n: c, WHERE d`, `SELECT DISTINCT ON (a) b, c AS n FROM t WHERE d`},
	{`FROM VALUES (1), (2) v(a)`, `SELECT * FROM (VALUES (1), (2)) AS v(a)`},
	{`(SELECT a FROM t LIMIT 5) ORDER BY b`, `(SELECT a FROM t LIMIT 5) ORDER BY b`},
	{`WITH c AS (FROM t) (WITH d AS MATERIALIZED (FROM c) TABLE d)`,
		`WITH c AS (SELECT * FROM t) (WITH d AS (SELECT * FROM c) SELECT * FROM d)`},
	{`SELECT 1 UNION ALL SELECT 2 INTERSECT SELECT 3 INTERSECT VALUES (4) EXCEPT SELECT 5 OFFSET 1 LIMIT 2`,
		`((SELECT 1) UNION ALL (((SELECT 2) INTERSECT (SELECT 3)) INTERSECT (VALUES (4)))) EXCEPT (SELECT 5) LIMIT 2 OFFSET 1`},
	{`(SELECT 1 UNION SELECT 2) INTERSECT SELECT 3`, `((SELECT 1) UNION (SELECT 2)) INTERSECT (SELECT 3)`},
	{`WITH c AS (VALUES (1)) VALUES (2) ORDER BY 1 FETCH FIRST ROW ONLY`, `WITH c AS (VALUES (1)) VALUES (2) ORDER BY 1 LIMIT 1`},
	{`SELECT a, t.* EXCLUDE b REPLACE (c + 1 AS c), 1 AS order FROM t GROUP BY ALL ORDER BY ALL DESC`,
		`SELECT a, t.* EXCLUDE (b) REPLACE ((c + 1) AS c), 1 AS "order" FROM t GROUP BY ALL ORDER BY ALL DESC`},
	{`SELECT 1 FROM t GROUP BY a, GROUPING SETS ((), (a, b), ROLLUP (c)), CUBE (d) HAVING e`,
		`SELECT 1 FROM t GROUP BY a, GROUPING SETS ((), (a, b), ROLLUP (c)), CUBE (d) HAVING e`},
	{`SELECT 1 FROM t WINDOW a AS (), b AS (a ORDER BY x) QUALIFY y`, `SELECT 1 FROM t WINDOW a AS (), b AS (a ORDER BY x) QUALIFY y`},
}

func TestQueries(t *testing.T) {
	for _, c := range queries {
		if got := ast.Format(parseOne(t, c[0])); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// The names are DuckDB's.
func TestColumnNames(t *testing.T) {
	for sql, want := range map[string]string{
		`t.a`: `a`, `t.a+1`: `(t.a + 1)`, `COUNT(*)`: `count_star()`, `SUM(A)`: `sum(A)`, `1.50`: `1.50`,
		`a>1 and b>1 and a<3`: `((a > 1) AND (b > 1) AND (a < 3))`, `a not in (1,2)`: `(NOT (a IN (1, 2)))`,
		`s not like 'a'`: `(s !~~ 'a')`, `[1,2]`: `list_value(1, 2)`, `{'a':1}`: `struct_pack(a := 1)`,
		`case when a>1 then 1 end`: `CASE  WHEN ((a > 1)) THEN (1) ELSE NULL END`,
	} {
		item := parseOne(t, "SELECT "+sql).(*ast.Query).Body.(*ast.Select).Items[0]
		if got := ast.ColumnName(item.Expr); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

// Each case marks the place of its error with a ‸.
func TestErrors(t *testing.T) {
	for _, c := range []struct {
		sql     string
		kind    sqlerr.Kind
		message string
	}{
		{`‸SELEC 1`, sqlerr.Syntax, `"SELEC"`},
		{`SELECT 1; SELECT 1 +‸ ;`, sqlerr.Syntax, "end of input"},
		{`SELECT ‸(1`, sqlerr.Syntax, "never closed"},
		{`SELECT (1‸]`, sqlerr.Syntax, `"]"`},
		{`SELECT ‸'a`, sqlerr.Syntax, "string is never closed"},
		{"SELECT ‸'\xff'", sqlerr.Syntax, "UTF-8"},
		{"SELECT ‸`a`", sqlerr.Syntax, "`"},
		{`SELECT 5 ‸# 3`, sqlerr.Syntax, `"#"`},
		{`SELECT ‸0x10`, sqlerr.Syntax, "0x10"},
		{`SELECT a b ‸c`, sqlerr.Syntax, `"c"`},
		{`SELECT CASE WHEN a ‸ELSE b END`, sqlerr.Syntax, `"ELSE"`},
		{`SELECT * FROM a JOIN b ‸WHERE c`, sqlerr.Syntax, `"WHERE"`},
		{`SELECT * FROM a JOIN b‸`, sqlerr.Syntax, "end of input"},
		{`SELECT * FROM a CROSS JOIN b ‸ON c`, sqlerr.Syntax, `"ON"`},
		{`SELECT * FROM a JOIN b ‸LIMIT 1`, sqlerr.Syntax, `"LIMIT"`},
		{`SELECT * FROM a JOIN b ON c ‸USING (d) CROSS JOIN e`, sqlerr.Syntax, `"USING"`},
		{`SELECT CASE WHEN a ‸b END`, sqlerr.Syntax, "expected END"},
		{`FROM t ‸WHERE b SELECT a`, sqlerr.Syntax, "expected SELECT"},
		{`SELECT a < b ‸< c`, sqlerr.Syntax, "chained"},
		{`SELECT a BETWEEN 1 ‸OR 2`, sqlerr.Syntax, "BETWEEN"},
		{`SELECT sum(a) OVER (‸ROWS 1 FOLLOWING)`, sqlerr.Syntax, "frame"},
		{`SELECT a::‸DECIMAL(39, 0)`, sqlerr.Type, "precision"},
		{`SELECT a::‸bit`, sqlerr.Unsupported, "BIT"},
		{`SELECT f(lambda x, ‸X: x)`, sqlerr.Name, "two parameters"},
		{`INSERT OR IGNORE INTO t VALUES (1) ‸ON CONFLICT DO NOTHING`, sqlerr.Syntax, "ON CONFLICT"},
		{`CREATE TABLE t (a INT ‸REFERENCES u)`, sqlerr.Unsupported, "FOREIGN KEY"},
		{`ALTER TABLE t ‸DROP CONSTRAINT c`, sqlerr.Unsupported, "DROP CONSTRAINT"},
		{`MERGE INTO t USING u ON c WHEN MATCHED THEN DELETE ‸WHEN MATCHED THEN DELETE`, sqlerr.Syntax, "never reached"},
	} {
		_, err := parser.Parse(strings.Replace(c.sql, "‸", "", 1))
		var got *sqlerr.Error
		if !errors.As(err, &got) {
			t.Errorf("%s: error %v", c.sql, err)
		} else if got.Kind != c.kind || int(got.Pos) != strings.Index(c.sql, "‸")+1 || !strings.Contains(got.Message, c.message) {
			t.Errorf("%s: %s error at %d: %s", c.sql, got.Kind, got.Pos, got.Message)
		}
	}
}

func TestLimits(t *testing.T) {
	const n = 11_000
	for name, sql := range map[string]string{
		"brackets": "SELECT " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n),
		"sum":      "SELECT 1" + strings.Repeat("+1", n),
		"not":      "SELECT " + strings.Repeat("NOT ", n) + "a",
		"case":     "SELECT " + strings.Repeat("CASE WHEN ", n),
		"casts":    "SELECT a" + strings.Repeat("::int", n),
		"type":     "SELECT a::int" + strings.Repeat("[]", n),
		"union":    "SELECT 1" + strings.Repeat(" UNION SELECT 1", n),
		"joins":    "FROM t" + strings.Repeat(" CROSS JOIN t", n),
		"commas":   "FROM t" + strings.Repeat(", t", n),
		"mixed":    "SELECT 1" + strings.Repeat(" UNION SELECT 1 INTERSECT SELECT 1", n/2),
		"sunk":     "SELECT f(1" + strings.Repeat("+1", n/2) + ")" + strings.Repeat("+1", n/2),
		"recast":   "SELECT (a" + strings.Repeat("::int", n/2) + ")" + strings.Repeat("::int", n/2),
		"size":     "SELECT '" + strings.Repeat("a", 64<<20) + "'",
	} {
		if _, err := parser.Parse(sql); !sqlerr.Is(err, sqlerr.Resource) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	long := "1" + strings.Repeat("+1", 9990)
	parseOne(t, "SELECT "+long+", f("+long+", "+long+") FROM a, b JOIN c ON "+long+" WHERE "+long)
	parseOne(t, "INSERT INTO t VALUES (0)"+strings.Repeat(", (1)", n))
	parseOne(t, "SELECT a IN (0"+strings.Repeat(", 1", n)+")")
}

func BenchmarkSmallQuery(b *testing.B) {
	for b.Loop() {
		if _, err := parser.Parse("SELECT city, sum(fare) FROM trips WHERE fare > ? GROUP BY city ORDER BY 2 DESC LIMIT 10"); err != nil {
			b.Fatal(err)
		}
	}
}
