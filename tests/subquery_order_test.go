package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
)

func TestJoinsKeepTheOrderThroughSubqueries(t *testing.T) {
	const rows, keys = 60_000, 50_000
	var want []string
	for i := range rows {
		if k := i * 7919 % keys; k%3 != 0 && k%2 == 0 {
			want = append(want, fmt.Sprintln(k, k/2, k%5 == 0))
		} else if k%3 != 0 {
			want = append(want, fmt.Sprintln(k, nil, k%5 == 0))
		}
	}
	for _, limit := range []int64{1 << 30, 2 << 20} {
		r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(limit), gsql.WithBatchRows(512), gsql.WithThreads(3))
		r.prepare("CREATE VIEW t AS SELECT i * 7919 %% %d AS k FROM range(%d) r(i)", keys, rows)
		r.prepare("CREATE VIEW u AS SELECT j, j * 2 AS twice, j * 3 AS thrice FROM range(%d) r(j)", keys/2)
		r.prepare("CREATE TABLE unkeyed AS FROM t")
		for _, from := range []string{"t", "unkeyed"} {
			sql := `SELECT k, (SELECT max(j) FROM u WHERE twice = k), k IN (SELECT j * 5 FROM u) FROM ` + from +
				` WHERE NOT EXISTS (FROM u WHERE thrice = k)`
			if spilled := r.want(probe{sql: sql, ordered: true}, want).BytesSpilled > 0; spilled != (limit < 1<<30) {
				t.Errorf("within %d bytes, spilled is %t", limit, spilled)
			}
			if plan := r.analyze(sql); !strings.Contains(plan, "kept in order by the joins") {
				t.Errorf("the rows were sorted:\n%s", plan)
			}
		}
	}
}

// A sort whose input is in order only checks that.
func TestTheGPUDoesNotSortToKeepTheOrder(t *testing.T) {
	t.Parallel()
	s := openSession(t, device, &hal.Hooks{FirstLaunch: func(name string) {
		if name == "pack_keys" || name == "merge_runs" {
			t.Errorf("the rows were sorted, by %s", name)
		}
	}})
	const rows = 20_000
	s.do("CREATE TABLE t AS SELECT i * 7919 %% %d AS k FROM range(%d) r(i)", rows, rows)
	s.do("CREATE TABLE u AS SELECT j, j * 2 AS twice FROM range(%d) r(j)", rows/2)
	var want []string
	for i := range rows {
		if k := i * 7919 % rows; k%9 != 0 && k%2 == 0 {
			want = append(want, fmt.Sprintf("%d\t%d", k, k/2))
		} else if k%9 != 0 {
			want = append(want, fmt.Sprintf("%d\tNULL", k))
		}
	}
	for _, tier := range []string{"ready", "fused"} {
		s.expect("SELECT k, (SELECT max(j) FROM u WHERE twice = k) FROM t WHERE k % 9 NOT IN (SELECT min(j) FROM u)", want, onTier(tier))
	}
}
