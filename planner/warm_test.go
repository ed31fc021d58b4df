package planner

import (
	"fmt"
	"testing"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
)

const salesByStore = "SELECT store, sum(price) FROM sales GROUP BY store"

// warming is the auto device, whose background work the test does.
type warming struct {
	*testing.T
	card    *card
	options Options
	asked   [][]*plan.Scan
}

func newWarming(t *testing.T) *warming {
	w := &warming{T: t, card: modernCard()}
	w.options = on(settings.Auto, w.card)
	w.options.History, w.options.Warm = &History{}, func(scans []*plan.Scan) { w.asked = append(w.asked, scans) }
	return w
}

func (w *warming) onGPU(sql string) bool { return usesGPU(planned(w.T, sql, w.options)) }

// warm does what has been asked for.
func (w *warming) warm() {
	for _, scans := range w.asked {
		w.card.started, w.card.compiled, w.card.resident = true, true, w.card.resident || len(scans) > 0
	}
	w.asked = nil
}

func TestAutoWarmsTheGPUInTheBackground(t *testing.T) {
	w := newWarming(t)
	for run := range 3 {
		if w.onGPU(salesByStore) || w.card.started {
			t.Fatalf("run %d waited for the GPU", run)
		}
	}
	if w.warm(); !w.onGPU(salesByStore) {
		t.Error("the query stayed on the CPU after the GPU was warmed")
	}
	if !w.onGPU("SELECT units, max(price) FROM sales WHERE store > 5 GROUP BY units") || len(w.asked) > 0 {
		t.Error("a query that was never seen did not go straight to the warm GPU")
	}
}

func TestALargeQueryWakesTheGPUButLoadsNothing(t *testing.T) {
	w := newWarming(t)
	w.options.Settings.Threads = 2
	if w.onGPU("SELECT store, sum(price) FROM 'sales.parquet' GROUP BY store") || len(w.asked) != 1 || len(w.asked[0]) > 0 {
		t.Errorf("it waited for the GPU, or asked for %v", w.asked)
	}
}

func TestAutoReadsParquetOnTheGPUWhereThatPays(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT store, sum(price) FROM 'sales.parquet' GROUP BY store":   true,
		"SELECT id, price FROM 'sales.parquet' WHERE units > 5 LIMIT 10": false,
		"SELECT max(city) FROM 'stores.parquet'":                         false,
	} {
		for _, cached := range []bool{false, true} {
			w := newWarming(t)
			w.options.Settings.FileCache = cached
			for range 5 {
				w.onGPU(sql)
				w.warm()
			}
			if got := w.onGPU(sql); got != want || w.card.started != want {
				t.Errorf("%s, with file_cache %v: on the GPU is %v, and started is %v", sql, cached, got, w.card.started)
			}
		}
	}
}

func TestAutoNeverMakesOneRunPayForOthers(t *testing.T) {
	w := newWarming(t)
	for run := range 200 {
		if w.onGPU("SELECT store, sum(price) FROM 'sales.csv' GROUP BY store") || w.card.started || len(w.asked) > 0 {
			t.Fatalf("run %d over a file woke the GPU", run)
		}
	}
	w.options.Warm = nil
	for run := range 200 {
		if w.onGPU(salesByStore) || w.card.started {
			t.Fatalf("run %d waited for the GPU", run)
		}
	}
}

func TestAutoBacksOffFromAFailingGPU(t *testing.T) {
	w := newWarming(t)
	for range 500 {
		if w.onGPU(salesByStore) {
			t.Fatal("a query went to the GPU although it never got warm")
		}
	}
	if tries := len(w.asked); tries < 2 || tries > 6 {
		t.Errorf("%d warmings in 500 runs", tries)
	}

	w.warm()
	w.options.History.Ran(planned(t, salesByStore, w.options).Shape, true)
	if w.onGPU(salesByStore) {
		t.Error("a query that failed on the GPU went there again at once")
	}
}

func TestAutoCountsOnNoSpeedUpForShortWork(t *testing.T) {
	for rows, want := range map[int]bool{10_000: false, 1_000_000: true} {
		w := newWarming(t)
		sql := fmt.Sprintf("SELECT sum(i) FROM range(%d) r(i) WHERE i %% 3 = 1", rows)
		for range 200 {
			w.onGPU(sql)
			w.warm()
		}
		if w.onGPU(sql) != want || w.card.started != want {
			t.Errorf("%d rows on 16 threads: the GPU was started: %v", rows, w.card.started)
		}
	}
}

func TestAutoCountsTheCoresThatALastStepOnTheCPUWakes(t *testing.T) {
	const (
		probablyFew = "SELECT buyer, price FROM sales WHERE buyer = 7 ORDER BY price LIMIT 10"
		provenFew   = "SELECT units, sum(price) FROM sales GROUP BY units ORDER BY 2"
	)
	for _, c := range []struct {
		sql       string
		threads   int
		fallbacks string
	}{
		{probablyFew, 16, ""},
		{probablyFew, 1, "Sort: cheaper on the CPU"},
		{provenFew, 16, "Sort: cheaper on the CPU"},
	} {
		w := newWarming(t)
		w.card.resident, w.options.Settings.Threads = true, c.threads
		for range 200 {
			w.onGPU(c.sql)
			w.warm()
		}
		if placed := planned(t, c.sql, w.options); !usesGPU(placed) || fallbacks(t, placed) != c.fallbacks {
			t.Errorf("on %d threads, want the GPU but for %q, got\n%s", c.threads, c.fallbacks, Explain(placed, nil))
		}
	}
}
