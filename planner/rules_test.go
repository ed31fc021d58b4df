package planner

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/parser"
	"github.com/gsql/gsql/planner/internal/explain"
	"github.com/gsql/gsql/planner/internal/optimize"
	"github.com/gsql/gsql/planner/internal/tree"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata")

// TestRules reads files of cases that blank lines separate. A case is comment lines, a line that
// says "fires: RULE" or "idle: RULE", a query, a line of dashes and the optimised plan.
func TestRules(t *testing.T) {
	const divider = "\n----"
	paths, err := filepath.Glob("testdata/*.plans")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no golden plans: %v", err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		cases := strings.Split(strings.TrimSpace(string(content)), "\n\n")
		for i, written := range cases {
			head, want, _ := strings.Cut(written, divider)
			lines := slices.DeleteFunc(strings.Split(head, "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
			expectation, rule, _ := strings.Cut(lines[0], ": ")
			t.Run(rule, func(t *testing.T) {
				got, fired := optimised(t, strings.Join(lines[1:], "\n"))
				if slices.Contains(fired, rule) != (expectation == "fires") {
					t.Errorf("%s\nthe rules that fired are %q, giving\n%s", head, fired, got)
				}
				if !*update && got != strings.TrimSpace(want) {
					t.Errorf("%s\ngot\n%s\nwant%s", head, got, want)
				}
				cases[i] = head + divider + "\n" + got
			})
		}
		if *update {
			if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// optimised checks the plan after each rule, with the optional ones off and on, and lists those that change it.
func optimised(t *testing.T, sql string) (shape string, fired []string) {
	for _, off := range []bool{true, false} {
		query := bound(t, sql)
		shape, fired = explain.Shape(query), nil
		err := optimize.Query(query, optimize.Options{Evaluator: evaluator, RulesOff: off, After: func(rule string) error {
			if after := explain.Shape(query); after != shape {
				shape, fired = after, append(fired, rule)
			}
			return tree.Validate(query)
		}})
		if err != nil {
			t.Fatalf("%s\n%v\n%s", sql, err, shape)
		}
		if strings.Contains(shape, "dependent") {
			t.Fatalf("a dependent join is left:\n%s", shape)
		}
	}
	return shape, fired
}

func TestSixtyTablesPlanWithoutCrossProducts(t *testing.T) {
	const tables = 60
	shapes := map[string]func(i int) string{
		"chain":  func(i int) string { return fmt.Sprintf("t%d.id = t%d.buyer", i, i-1) },
		"star":   func(i int) string { return fmt.Sprintf("t%d.id = t0.id + %d", i, i) },
		"clique": func(i int) string { return fmt.Sprintf("t%d.id = t%d.id", i, i-1) },
	}
	for name, link := range shapes {
		from, where := []string{"sales t0"}, []string{"t7.units = 3"}
		for i := 1; i < tables; i++ {
			from, where = append(from, fmt.Sprint("sales t", i*7%tables)), append(where, link(i))
		}
		start := time.Now()
		query := planned(t, "SELECT count(*) FROM "+strings.Join(from, ", ")+" WHERE "+strings.Join(where, " AND "), on(settings.CPU, nil))
		if took := time.Since(start); took > time.Second {
			t.Errorf("%s: planning took %v", name, took)
		}
		keyed := 0
		query.Walk(func(node plan.Node) {
			if join, ok := node.(*plan.Join); ok && len(join.Keys) > 0 {
				keyed++
			}
		})
		if keyed != tables-1 {
			t.Errorf("%s: %d joins have keys, want %d", name, keyed, tables-1)
		}
	}
}

func TestChainsThatDoubleDoNotTakeExponentialTime(t *testing.T) {
	for _, step := range []string{
		"SELECT x.a FROM @ x, @ y",
		"SELECT a + 1 a FROM @ WHERE a % 7 = 1 UNION ALL SELECT a + 2 FROM @ WHERE a % 5 = 2",
		"SELECT xor(a, a // 2) a FROM @",
	} {
		sql := "WITH c0 AS (SELECT max(store_id) a FROM stores)"
		for i := range 40 {
			sql += fmt.Sprintf(", c%d AS (%s)", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("c", i)))
		}
		start := time.Now()
		planned(t, sql+" SELECT (SELECT a FROM c40 WHERE a > store_id LIMIT 1) FROM stores", on(settings.CPU, nil))
		if took := time.Since(start); took > 2*time.Second {
			t.Errorf("%s: planning took %v", step, took)
		}
	}
}

// BenchmarkPlan measures binding, optimising, analysing and placing.
func BenchmarkPlan(b *testing.B) {
	for _, query := range [][2]string{
		{"small", "SELECT city, count(*) FROM stores WHERE store_id > 10 GROUP BY city ORDER BY city LIMIT 5"},
		{"joins", `SELECT city, brand, sum(price * units) FROM sales, buyers, products, stores
			WHERE buyer = buyer_id AND product = product_id AND store = store_id AND age < 30 AND size = 5 GROUP BY ALL ORDER BY 3`},
		{"subquery", `SELECT name, brand, price FROM sales, buyers, products
			WHERE buyer = buyer_id AND product = product_id AND size = 5 AND age < 30
			AND price = (SELECT min(price) FROM sales, stores WHERE product = product_id AND store = store_id AND city = 'Oslo')
			ORDER BY price DESC, name LIMIT 100`},
	} {
		b.Run(query[0], func(b *testing.B) {
			statements, err := parser.Parse(query[1])
			if err != nil {
				b.Fatal(err)
			}
			context := statement.Context{Catalog: newShop(), Evaluator: evaluator, Session: &statement.Session{}}
			b.ReportAllocs()
			for b.Loop() {
				bound, err := Bind(statements[0], context)
				if err == nil {
					_, err = Plan(bound.Plan(), on(settings.Auto, nil))
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
