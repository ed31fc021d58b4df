package tests

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

const endless = "(SELECT i, i * 7919 % 1000003 AS k, 'row ' || i AS s FROM range(1000000000000) r(i))"

// endlessQueries would each run for minutes or more.
var endlessQueries = map[string]string{
	"filter":     "SELECT i FROM " + endless + " WHERE s = 'none'",
	"aggregate":  "SELECT k, count(*) FROM " + endless + " GROUP BY k",
	"sort":       "SELECT i, k FROM " + endless + " ORDER BY k",
	"top":        "SELECT i, k FROM " + endless + " ORDER BY k LIMIT 3",
	"window":     "SELECT row_number() OVER (PARTITION BY k) FROM " + endless,
	"join build": "SELECT count(*) FROM " + endless + " a FULL JOIN " + endless + " b USING (k)",
	"join probe": "SELECT count(*) FROM " + endless + " a JOIN range(100) b(j) ON k = j",
	"create":     "CREATE TABLE never AS SELECT i FROM " + endless + " WHERE s = 'none'",
}

var endlessOnCPU = map[string]string{
	"recursion": "WITH RECURSIVE c(n) AS (SELECT 1::bigint UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c",
	"lists":     "SELECT k, list(i) FROM " + endless + " GROUP BY k",
	"CTE":       "WITH c AS MATERIALIZED " + endless + " SELECT count(s) FROM c UNION ALL SELECT max(k) FROM c",
	"unnest":    "SELECT sum(x) FROM (SELECT unnest([i, k]) AS x FROM " + endless + ")",
}

const allPairs = "SELECT count(*) FROM range(3000000) a(i), range(3000000) b(j) WHERE (i * j) % 1000003 = i + j"

func (r *rig) wantPromptCancellation(sql string, after time.Duration) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), after)
	defer cancel()
	deadline, _ := ctx.Deadline()
	_, err := r.engine.Exec(ctx, sql)
	if late := time.Since(deadline); kindOf(err) != gsql.KindCanceled || !errors.Is(err, context.DeadlineExceeded) || late > time.Second {
		r.Errorf("got %v, %v after the deadline", err, late)
	}
	r.wantNoTemporaryFile()
}

func TestCancellationOnTheCPU(t *testing.T) {
	for name, free := range map[string]int64{"in memory": 0, "spilling": 1 << 20} {
		r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(2))
		r.hooks.FreeHostMemory.Store(free)
		for _, queries := range []map[string]string{endlessQueries, endlessOnCPU, {"all pairs": allPairs}} {
			for operator, sql := range queries {
				t.Run(name+"/"+operator, func(t *testing.T) { r.in(t).wantPromptCancellation(sql, 50*time.Millisecond) })
			}
		}
	}
}

// Only a join stops inside a kernel, so the slow simulator gets short ones by way of little memory.
func TestCancellationOnTheDevice(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithoutFallback(), gsql.WithGPUMemoryLimit(scaled[int64](1<<20, 0)))
	for operator, sql := range endlessQueries {
		t.Run(operator, func(t *testing.T) { r.in(t).wantPromptCancellation(sql, scaled(200*time.Millisecond, time.Second)) })
	}
	if device == gsql.GPU {
		const costlyRows = "SELECT i FROM " + endless + " WHERE contains(s || i * 3 || i * 5 || i * 7, 'none')"
		t.Run("all pairs", func(t *testing.T) { r.in(t).wantPromptCancellation(allPairs, time.Second) })
		t.Run("costly rows", func(t *testing.T) { r.in(t).wantPromptCancellation(costlyRows, time.Second) })
	}
	r.want(probe{sql: "SELECT i FROM range(5, 7) r(i)"}, []string{"5\n", "6\n"})
}

// Each of these is one launch that would take minutes or more.
func TestCancellationInsideAJoinKernel(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithoutFallback())
	r.prepare("CREATE TABLE t AS SELECT i, i %% 2 AS k FROM range(%d) r(i)", scaled(30_000, 30_000_000))
	const never = "(a.i * b.i) % 4 * 2 = (a.i + b.i) % 4 * 2 + 1"
	for name, join := range map[string]string{
		"no keys":   "t a JOIN t b ON " + never,
		"heavy key": "t a JOIN t b ON a.k = b.k AND " + never,
		"no match":  "t a WHERE NOT EXISTS (FROM t b WHERE " + never + ")",
	} {
		t.Run(name, func(t *testing.T) {
			// The first try may be spent on compiling and uploading.
			for _, after := range []time.Duration{scaled(500*time.Millisecond, time.Second), 100 * time.Millisecond} {
				r.in(t).wantPromptCancellation("SELECT count(*) FROM "+join, after)
			}
			start := time.Now()
			if r.in(t).want(probe{sql: "SELECT i FROM range(5, 7) r(i)"}, []string{"5\n", "6\n"}); time.Since(start) > 5*time.Second {
				t.Errorf("the kernel ran on for %v", time.Since(start))
			}
		})
	}
}

// Each insert adds rows that sum to zero in every group, so a part of one would show.
func TestConcurrentStatementsShareTheDevice(t *testing.T) {
	needDevice(t)
	const goroutines, rounds, inserted = 32, 3, 200
	r := newRig(t, gsql.WithDevice(device), gsql.WithGPUMemoryLimit(scaled[int64](1<<20, 8<<20)))
	insert := fmt.Sprintf("INSERT INTO ledger SELECT i // 2, (i %% 2 * 2 - 1) * 1000 FROM range(%d) r(i)", inserted)
	count := probe{sql: "SELECT sum(n)::bigint, max(abs(total))::bigint FROM (SELECT count(*) AS n, sum(amount) AS total FROM ledger GROUP BY account)"}
	r.prepare("CREATE TABLE ledger (account BIGINT, amount BIGINT); %s", insert)
	r.answer(count)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var begun, done, onDevice atomic.Int64
	step := func() error {
		begun.Add(inserted)
		if _, err := r.engine.Exec(ctx, insert); err != nil {
			return err
		}
		least := done.Add(inserted) + inserted
		got, stats, err := r.try(ctx, count)
		var rows, total int64
		if err == nil {
			_, err = fmt.Sscan(strings.Join(got, ""), &rows, &total)
		}
		if err == nil && (total != 0 || rows%inserted != 0 || rows < least || rows > begun.Load()+inserted) {
			err = fmt.Errorf("a query saw %d rows, of at least %d, and an imbalance of %d", rows, least, total)
		}
		if stats.GPUOperators > 0 {
			onDevice.Add(1)
		}
		return err
	}
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			for range rounds {
				if err := step(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if t.Logf("%d of %d queries ran on the device", onDevice.Load(), goroutines*rounds); onDevice.Load() == 0 {
		t.Error("all of them fell back")
	}
	r.want(count, []string{fmt.Sprintln((goroutines*rounds+1)*inserted, 0)}, gsql.WithoutFallback())
}

func TestConcurrentQueriesShareHostMemory(t *testing.T) {
	const rows = 20_000
	roomy, tight := newRig(t), newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(8<<20), gsql.WithBatchRows(256), gsql.WithThreads(2))
	roomy.createPair("VIEW", rows)
	tight.createPair("VIEW", rows)
	var group sync.WaitGroup
	var wants [][]string
	for _, q := range holdingProbes {
		wants = append(wants, roomy.onCPU(q))
	}
	for i, q := range holdingProbes {
		group.Go(func() {
			if got, _, err := tight.try(t.Context(), q); err != nil || strings.Join(got, "") != strings.Join(wants[i], "") {
				t.Errorf("%s: got %d rows of %d, and the error %v", q.name, len(got), len(wants[i]), err)
			}
		})
	}
	group.Wait()
}
