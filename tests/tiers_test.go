package tests

import (
	"context"
	"crypto/rand"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/kernels"
)

var readyUnits = sync.OnceValue(func() map[string]bool {
	units := map[string]bool{}
	for _, source := range gpu.ReadySources() {
		text, _ := kernels.Expand(source)
		units[text] = true
	}
	return units
})

var lastKernel = regexp.MustCompile(`(?s).*(extern "C" __global__.*)`)

// onlyReady fails the test if anything is compiled that `gsql doctor` would not have.
func onlyReady(t testing.TB) *hal.Hooks {
	return &hal.Hooks{Patch: func(text string) string {
		if !readyUnits()[text] {
			t.Errorf("the ready tier lacks %.1500s", lastKernel.FindStringSubmatch(text)[1])
		}
		return text
	}}
}

func mixingTiers() *hal.Hooks {
	hooks := &hal.Hooks{}
	hooks.MixTiers.Store(true)
	return hooks
}

func onEachTier(t *testing.T, check func(r *rig, tier string)) {
	needDevice(t)
	for _, tier := range []string{"ready", "fused", "ready+fused"} {
		t.Run(tier, func(t *testing.T) {
			r := newRig(t, gsql.WithDevice(device), gsql.WithoutFallback(), onTier(strings.TrimPrefix(tier, "ready+")))
			r.hooks.MixTiers.Store(tier == "ready+fused")
			check(r, tier)
		})
	}
}

func TestEachTierGivesTheCPUsAnswers(t *testing.T) {
	onEachTier(t, func(r *rig, tier string) {
		r.createPair("TABLE", scaled(700, 200_000))
		ran := map[string]bool{}
		for _, q := range holdingProbes {
			ran[r.want(q, r.onCPU(q)).Tier] = true
		}
		if plan := r.analyze("SELECT g, sum(f) FROM t WHERE k > 3 GROUP BY g"); !ran[tier] || !strings.Contains(plan, tier+" tier") {
			r.Errorf("the tiers were %v, and the plan is\n%s", ran, plan)
		}
	})
}

func TestEachTierRaisesTheFirstRowsError(t *testing.T) {
	onEachTier(t, func(r *rig, _ string) {
		r.prepare(`CREATE TABLE t AS SELECT i, if(i = 700, 'late', i::VARCHAR) AS a, if(i = 300, 'early', i::VARCHAR) AS b FROM range(900) r(i)`)
		for _, sql := range []string{
			"SELECT sum(b::INTEGER) FROM t WHERE a::INTEGER >= 0", // a later stage fails for an earlier row
			"SELECT x, count(*) FROM (SELECT b::INTEGER % 7 AS x, a::INTEGER AS y FROM t) WHERE y <> x GROUP BY x",
		} {
			if _, _, err := r.try(r.Context(), probe{sql: sql}); err == nil || !strings.Contains(err.Error(), "early") {
				r.Errorf("%s gave %v", sql, err)
			}
		}
	})
}

func TestEachTierMakesOnlyTheStringsThatRowsNeed(t *testing.T) {
	onEachTier(t, func(r *rig, _ string) {
		r.prepare("CREATE TABLE t AS SELECT i, if(i < 3, i, 900000000) AS n, 'entry ' || i %% 300 AS s FROM range(3000) r(i)")
		r.want(probe{sql: "SELECT sum(length(CASE WHEN n > 5 THEN '' WHEN n = 1 OR repeat('a', n) = 'aa' THEN repeat('b', n) END)) FROM t"}, []string{"3\n"})
		// One dictionary's table needs another's.
		r.want(probe{sql: "SELECT count(*) FROM t WHERE length(CASE WHEN s LIKE '%7' THEN 'seven' ELSE 'other one' END || s) = 14"}, []string{"200\n"})
	})
}

func TestAPipelineThatComesBackIsFusedInTheBackground(t *testing.T) {
	needDevice(t)
	if device == gsql.GPU {
		if err := engine.PrepareGPU(t.Context(), "", nil); err != nil {
			t.Fatal(err)
		}
	}
	r := newRig(t, gsql.WithDevice(device), onTier("auto"))
	held, release := context.WithCancel(t.Context())
	defer release()
	uncached := "// " + rand.Text() + "\n"
	var compiled atomic.Int32
	r.hooks.Patch = func(text string) string {
		if readyUnits()[text] {
			return text
		}
		<-held.Done()
		compiled.Add(1)
		return text + uncached
	}
	r.prepare("CREATE TABLE t AS FROM range(1000) r(i)")
	q, want := probe{sql: "SELECT sum(i) FROM t WHERE i % 2 = 1"}, []string{"250000\n"}
	for range 3 {
		if stats := r.want(q, want); stats.Tier != "ready" {
			t.Fatalf("the tier is %q while the compiler is held", stats.Tier)
		}
	}
	if release(); !eventually(func() bool { return r.want(q, want).Tier == "fused" }) || compiled.Load() != 1 {
		t.Errorf("the query was not fused, after %d compilations", compiled.Load())
	}
}
