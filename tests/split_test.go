package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

const splitNote = "through host memory"

// scannedRows finds the rows that a scan gave and those of its table, which a second try must not add to.
var scannedRows = regexp.MustCompile(`Scan [^;\n]*\(rows (\d+), expected ~(\d+)`)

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
			// One run gives both the plan and the rows.
			plan := r.analyze("CREATE OR REPLACE TABLE result AS " + q.sql)
			if r.want(probe{sql: "FROM result", ordered: q.ordered}, r.onCPU(q), gsql.WithDevice(gsql.CPU)); strings.Contains(plan, "on the CPU") {
				t.Errorf("it fell back:\n%s", plan)
			}
			for _, scanned := range scannedRows.FindAllStringSubmatch(plan, -1) {
				if scanned[1] != scanned[2] {
					t.Errorf("a scan of %s rows counts %s:\n%s", scanned[2], scanned[1], plan)
				}
			}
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
		if kind, isJoin := strings.CutPrefix(q.name, "join "); isJoin {
			check(q, splitNote, "Join "+kind+" ")
		} else {
			check(q, splitNote)
		}
	}
}

func TestWhatCannotBeSplitMovesToTheCPU(t *testing.T) {
	r := newCrampedRig(t)
	// The planner foresees the first, and only running the second shows that one partition has all the rows.
	for window, reason := range map[string]string{
		"ORDER BY s":                             "on the CPU: needs about",
		"PARTITION BY i > -length(s) ORDER BY s": "Run again on the CPU after the GPU failed: out of GPU memory",
	} {
		q := probe{sql: "SELECT i, s, row_number() OVER (" + window + ") FROM t", ordered: true}
		if plan := r.analyze("CREATE OR REPLACE TABLE result AS " + q.sql); !strings.Contains(plan, reason) {
			t.Errorf("%s: the plan does not show the move:\n%s", window, plan)
		}
		r.want(probe{sql: "FROM result", ordered: true}, r.onCPU(q), gsql.WithDevice(gsql.CPU))
	}
}
