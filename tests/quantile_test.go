package tests

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// spreads give row i a value, in SQL and in Go.
var spreads = []struct {
	sql   string
	value func(i int) int
}{
	{"i * 7919 % 100003 - 50000", func(i int) int { return i*7919%100003 - 50000 }},
	{"i % 3", func(i int) int { return i % 3 }},
	{"-i", func(i int) int { return -i }},
	{"(i % 3 - 1) * (1::BIGINT << (i * 11 % 47))", func(i int) int { return (i%3 - 1) << (i * 11 % 47) }},
}

func TestQuantilesAreSelected(t *testing.T) {
	const rows = 6000
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(3), gsql.WithBatchRows(50))
	for _, spread := range spreads {
		r.prepare("CREATE OR REPLACE TABLE t AS SELECT i, CASE WHEN i %% 11 > 0 THEN %s END AS x FROM range(%d) r(i)", spread.sql, rows)
		for _, groups := range []int{1, 7, 200, 1999} {
			values := make([][]int, groups)
			for i := range rows {
				if i%11 > 0 {
					values[i%groups] = append(values[i%groups], spread.value(i))
				}
			}
			var want []string
			for _, v := range values {
				slices.Sort(v)
				n := len(v)
				at := func(fraction float64) int { return int(math.Ceil(float64(n)*fraction)) - 1 }
				median := (float64(v[(n-1)/2]) + float64(v[n/2])) / 2
				want = append(want, fmt.Sprintln(median, v[0], v[at(0.125)], v[n-1], v[n-1-at(0.25)], float64(v[at(0.75)]), n))
			}
			sql := fmt.Sprintf(`SELECT median(x), quantile_disc(x, 0), quantile_disc(x, 0.125), quantile_disc(x, 1), quantile_disc(x, -0.25),
				quantile_disc(x::DOUBLE, 0.75), count(x) FROM t GROUP BY i %% %d ORDER BY i %% %[1]d`, groups)
			r.want(probe{sql: sql, ordered: true}, want)
			if plan := r.analyze(sql); strings.Count(plan, "selected, not sorted") != 3 {
				t.Fatalf("some rows were sorted:\n%s", plan)
			}
		}
	}
}
