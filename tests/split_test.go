package tests

import (
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

const splitNote = "through host memory"

// newCrampedRig has tables several times the size of its device's memory.
func newCrampedRig(t *testing.T) *rig {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithGPUMemoryLimit(scaled[int64](512<<10, 4<<20)))
	r.createPair("TABLE", scaled(16_000, 200_000))
	return r
}

func TestGPUSplitsWhatDoesNotFit(t *testing.T) {
	cramped := newCrampedRig(t)
	check := func(q probe, notes ...string) {
		t.Run(q.name, func(t *testing.T) {
			r := cramped.in(t)
			if stats := r.want(q, r.onCPU(q), gsql.WithoutFallback()); stats.Kernels == 0 || stats.CPUOperators > 0 {
				t.Errorf("it did not run on the device: %+v", stats)
			}
			plan := r.analyze(q.sql, gsql.WithoutFallback())
			for _, note := range notes {
				if !strings.Contains(plan, note) {
					t.Errorf("the plan does not say %q:\n%s", note, plan)
				}
			}
		})
	}
	check(probe{"scan", "SELECT i, s, f FROM t WHERE k % 3 = 0", true}, "streamed")
	check(probe{"few groups", "SELECT g, count(*), sum(f), min(s), max(i) FROM t GROUP BY g", false}, "streamed", "in pieces")
	check(probe{"short top", "SELECT i, k, s FROM t ORDER BY s LIMIT 10", true}, "streamed")
	for _, q := range holdingProbes {
		check(q, splitNote)
	}
}

func TestWhatCannotBeSplitMovesToTheCPU(t *testing.T) {
	r := newCrampedRig(t)
	q := probe{sql: "SELECT i, s, row_number() OVER (ORDER BY s) FROM t", ordered: true}
	if stats := r.want(q, r.onCPU(q)); stats.Devices != "cpu" || !strings.Contains(stats.GPUFailure, "out of GPU memory") {
		t.Errorf("the statistics do not show the move: %+v", stats)
	}
	if plan := r.analyze(q.sql); !strings.Contains(plan, "Run again on the CPU after the GPU failed: out of GPU memory") {
		t.Errorf("the plan does not show the move:\n%s", plan)
	}
	if _, _, err := r.try(t.Context(), q, gsql.WithoutFallback()); kindOf(err) != gsql.KindResource {
		t.Errorf("without fall-back, got %v", err)
	}
}
