package tests

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/differ"
	"github.com/gsql/gsql/tests/internal/generate"
)

var (
	queryCount  = flag.Int("queries", 0, "how many generated queries to run, if not the few that CI runs")
	firstQuery  = flag.Int("first", 0, "the number of the first generated query")
	tableRows   = flag.Int("rows", 0, "the most rows of a generated table, if not the device's usual")
	queryTime   = flag.Duration("within", 0, "start no generated query after this long")
	workers     = flag.Int("workers", runtime.GOMAXPROCS(0), "how many engines run generated queries side by side")
	shrinkTime  = flag.Duration("shrink", 20*time.Second, "how long to spend shrinking each failure")
	maxFailures = flag.Int("max-failures", 3, "stop after this many generated queries have failed")
	failures    = flag.String("failures", filepath.Join(os.TempDir(), "gsql-failures"), "the `folder` for the golden files of failures")
)

// TestGeneratedOnCPU varies threads, batch size and the optimiser's rules.
func TestGeneratedOnCPU(t *testing.T) {
	runGenerated(t, gsql.CPU, scaled(300, 3000), scaled(4100, 40_000), func() *hal.Hooks { return &hal.Hooks{} })
}

func TestGeneratedOnDevice(t *testing.T) {
	needDevice(t)
	for _, each := range []struct {
		name, tier string
		count      int
		hooks      func() *hal.Hooks
	}{
		{"ready", "ready", scaled(100, 500), func() *hal.Hooks { return onlyReady(t) }},
		{"fused", "fused", scaled(20, 500), func() *hal.Hooks { return &hal.Hooks{} }},
		{"both", "fused", scaled(20, 500), mixingTiers},
	} {
		t.Run(each.name, func(t *testing.T) {
			if summary := runGenerated(t, device, each.count, scaled(2100, 40_000), each.hooks, onTier(each.tier)); summary.Kernels == 0 {
				t.Error("no kernel ran")
			}
		})
	}
}

func runGenerated(t *testing.T, on gsql.Device, count, rows int, newHooks func() *hal.Hooks, options ...gsql.Option) differ.Summary {
	if *queryCount > 0 {
		count = *queryCount
	}
	if *tableRows > 0 {
		rows = *tableRows
	}
	var opened atomic.Int64
	open := func() (differ.Pair, error) {
		hooks := newHooks()
		if opened.Add(1)%2 == 0 {
			hooks.Adjust = mergeFew
		}
		return differ.Devices(on, hooks, options...)
	}
	summary, err := differ.Run(t.Context(), differ.Config{
		Options: generate.Options{MaxRows: rows, OnCPU: on == gsql.CPU},
		Open:    open,
		First:   *firstQuery, Count: count, PerDataset: scaled(20, 100),
		Workers: *workers, Within: *queryTime, ShrinkFor: *shrinkTime, MaxFailures: *maxFailures,
	})
	if err != nil {
		t.Error(err)
	}
	for _, failure := range summary.Failures {
		path, err := failure.Save(*failures)
		if err != nil {
			t.Error(err)
		}
		t.Errorf("%.2000s\nsaved as %s", failure, path)
	}
	t.Log(summary)
	if summary.Agreed >= 40 && 2*(summary.DataErrors+summary.Empty) > summary.Agreed {
		t.Error("most queries gave no rows to compare")
	}
	if summary.Declined > 1+summary.Agreed/100 {
		t.Error("too many queries were too slow on the CPU")
	}
	return summary
}
