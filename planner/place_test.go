package planner

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/tree"
)

type card struct {
	capabilities                plan.Capabilities
	missing                     error
	started, compiled, resident bool
}

func (c *card) Capabilities() (plan.Capabilities, error) {
	c.started = true
	return c.capabilities, c.missing
}
func (c *card) Started() bool  { return c.started }
func (c *card) Compiled() bool { return c.compiled }

func (c *card) Absent(chunks []*plan.Chunk) []int32 {
	if c.resident {
		return nil
	}
	return plan.AllPositions(len(chunks))
}

func modernCard() *card {
	return &card{capabilities: plan.Capabilities{ComputeCapability: 90, SharedMemory: 227 << 10, Memory: 80 << 30}}
}

// fallbacks lists the operators that need the CPU, with their reasons, and checks the Transfers.
func fallbacks(t *testing.T, query *plan.Query) string {
	t.Helper()
	if query.Root.About().Device != plan.CPU {
		t.Error("the root does not deliver host batches")
	}
	var found []string
	query.Walk(func(node plan.Node) {
		_, transfer := node.(*plan.Transfer)
		info := node.About()
		for _, input := range node.Inputs() {
			if crosses := (*input).About().Device != info.Device; crosses != transfer {
				t.Errorf("%s reads the wrong device:\n%s", tree.Name(node), Explain(query, nil))
			}
		}
		if info.Device == plan.CPU && !info.Exempt {
			found = append(found, tree.Name(node)+": "+info.Reason)
		}
	})
	return strings.Join(found, "; ")
}

func TestExactlyTheUnsupportedOperatorsFallBack(t *testing.T) {
	const sorted = "SELECT id FROM sales WHERE units > 5 ORDER BY id DESC"
	for _, test := range []struct {
		sql   string
		alter func(*plan.Capabilities)
		want  string
	}{
		{sql: sorted},
		{sql: "SELECT * FROM 'stores.parquet', (VALUES (1), (2)) v(n) WHERE n = store_id"},
		{sql: sorted, alter: func(c *plan.Capabilities) { c.ComputeCapability, c.SharedMemory = 75, 64<<10 }},
		{
			sql: "SELECT id FROM sales WHERE units > 5", alter: func(c *plan.Capabilities) { c.ComputeCapability = 60 },
			want: "ToRows: needs compute capability 7.0, and the card has 6.0",
		},
		{sql: sorted, alter: func(c *plan.Capabilities) { c.Memory = 64 << 20 }},
		{
			sql: "SELECT rank() OVER (ORDER BY id) FROM sales", alter: func(c *plan.Capabilities) { c.Memory = 64 << 20 },
			want: "Window: needs about 762.9 MiB of device memory for an input with no partitions, and may use 64.0 MiB",
		},
		{
			sql: "SELECT id FROM sales", alter: func(c *plan.Capabilities) { c.SharedMemory = 1 << 10 },
			want: "ToRows: needs 48 KiB of shared memory, and the card has 1 KiB",
		},
		{
			sql: "SELECT id FROM sales", alter: func(c *plan.Capabilities) { c.Unusable = "NVRTC is too new" },
			want: "ToRows: NVRTC is too new; Scan: NVRTC is too new",
		},
		{sql: "SELECT id FROM sales WHERE translate(note, 'a', 'b') = 'c'", want: "Filter: translate has no GPU form"},
		{sql: "SELECT view_id FROM views WHERE translate(page, 'a', 'b') = 'c'", want: "Filter: translate has no GPU form"},
		{sql: "SELECT id FROM sales WHERE regexp_matches(note, 'a+')"},
		{sql: "SELECT id FROM sales WHERE regexp_matches('a', note)", want: "Filter: on the GPU, all the arguments of regexp_matches but the first must be constants"},
		{sql: "SELECT id FROM sales WHERE regexp_matches(note, 'a.{30}c')", want: "Filter: the pattern of regexp_matches is too large for the GPU's tables"},
		{sql: "SELECT size FROM products WHERE regexp_matches(brand, 'a.{30}c')"},
		{
			sql:  "SELECT strip_accents(brand) FROM products WHERE bin(product_id) <> '11'",
			want: "Project: strip_accents has no GPU form; Filter: bin has no GPU form",
		},
		{sql: "SELECT string_agg(city, ',') FROM stores"},
		{sql: "SELECT string_agg(city, ',') OVER (ORDER BY store_id) FROM stores", want: "Window: string_agg has no GPU form"},
		{sql: "SELECT name FROM buyers ORDER BY tags"},
		{sql: "SELECT count(*) FROM buyers GROUP BY tags", want: "Aggregate: the GPU takes no lists or structs as its keys, minima or maxima"},
		{
			sql:  "SELECT count(*) FROM buyers a ANTI JOIN buyers b ON a.age = b.age AND len(CASE WHEN a.name < b.name THEN a.tags END) > 1",
			want: "Join: the GPU builds no lists or structs in a join's condition",
		},
		{sql: "SELECT tags[1] FROM (SELECT * FROM buyers ORDER BY age)"},
	} {
		accelerator := modernCard()
		if test.alter != nil {
			test.alter(&accelerator.capabilities)
		}
		options := on(settings.GPU, accelerator)
		options.ToRows = true
		query := planned(t, test.sql, options)
		if got := fallbacks(t, query); got != test.want {
			t.Errorf("%s\ngot  %s\nwant %s", test.sql, got, test.want)
		}
		options.Settings.Fallback = false
		if _, err := Plan(bound(t, test.sql), options); sqlerr.Is(err, sqlerr.Device) != (test.want != "") {
			t.Errorf("%s\nwith fallback off: %v", test.sql, err)
		}
	}
}

func TestRecursionStaysOnTheCPU(t *testing.T) {
	query := planned(t, `WITH RECURSIVE big AS (SELECT DISTINCT size FROM products),
		r(n) AS (SELECT 1 UNION SELECT size + 1 FROM r JOIN big ON n = size) SELECT sum(n) FROM r`, on(settings.GPU, modernCard()))
	fallbacks(t, query)
	steps := 0
	query.Walk(func(node plan.Node) {
		if recursive, ok := node.(*plan.Recursive); ok {
			steps++
			if tree.Any(recursive.Step, func(n plan.Node) bool { return n.About().Device == plan.GPU }) {
				t.Errorf("a step uses the GPU:\n%s", Explain(query, nil))
			}
		}
	})
	if steps != 1 {
		t.Errorf("found %d recursions", steps)
	}
}

func usesGPU(query *plan.Query) (used bool) {
	query.Walk(func(node plan.Node) { used = used || node.About().Device == plan.GPU })
	return used
}

func TestAutoNeverStartsTheDeviceForSmallQueries(t *testing.T) {
	accelerator := modernCard()
	options := on(settings.Auto, accelerator)
	options.History, options.Warm = &History{}, func([]*plan.Scan) { t.Fatal("a small query woke the GPU") }
	for range 200 {
		if usesGPU(planned(t, "SELECT city, count(*) FROM stores GROUP BY city ORDER BY 2", options)) || accelerator.started {
			t.Fatal("a small query woke the GPU")
		}
	}
}

func TestMissingGPU(t *testing.T) {
	const heavy = "SELECT count(*) FROM sales, products WHERE price < size"
	if !usesGPU(planned(t, heavy, on(settings.Auto, modernCard()))) {
		t.Error("auto kept a heavy query on the CPU")
	}
	absent := &card{missing: sqlerr.New(sqlerr.Device, "no driver")}
	if query := planned(t, heavy, on(settings.Auto, absent)); usesGPU(query) || !strings.Contains(Explain(query, nil), "no driver") {
		t.Errorf("auto without a GPU:\n%s", Explain(query, nil))
	}
	if _, err := Plan(bound(t, heavy), on(settings.GPU, absent)); !sqlerr.Is(err, sqlerr.Device) {
		t.Errorf("gpu without a GPU: %v", err)
	}
}

func TestOnCPUPairsEveryOperator(t *testing.T) {
	placed := planned(t, `WITH g AS (SELECT store, sum(price) p FROM 'sales.parquet' GROUP BY store)
		SELECT * FROM g WHERE p > (SELECT avg(p) FROM g)`, on(settings.GPU, modernCard()))
	before := Explain(placed, nil)
	copied, twins := OnCPU(placed)
	if err := tree.Validate(copied); err != nil || usesGPU(copied) || Explain(placed, nil) != before {
		t.Fatalf("%v\n%s\n%s", err, Explain(copied, nil), Explain(placed, nil))
	}
	placed.Walk(func(node plan.Node) {
		if _, transfer := node.(*plan.Transfer); !transfer && !reflect.DeepEqual(node.Output(), twins[node].Output()) {
			t.Errorf("%s and its twin differ", tree.Name(node))
		}
	})
}

func TestExplainAnalyze(t *testing.T) {
	query := planned(t, "SELECT max([city]) AS cities FROM stores WHERE store_id <= 50", on(settings.GPU, modernCard()))
	profile := &backend.Profile{}
	profile.Launches.Store(2)
	profile.Downloaded.Store(3 << 20)
	note := "direct array"
	query.Walk(func(node plan.Node) {
		did := profile.Of(node)
		switch node.(type) {
		case *plan.Aggregate:
			did.Rows.Store(1)
			did.Nanos.Store(3e6)
		case *plan.Transfer:
			did.Rows.Store(50)
			did.MovedBytes.Store(3 << 20)
		case *plan.Filter:
			did.Rows.Store(50)
			did.Nanos.Store(1e6)
			did.CompileNanos.Store(40e6)
			did.Note.Store(&note)
		default:
			did.Fused.Store(true)
		}
	})
	const want = `[CPU] Aggregate max(list_value(city))  (rows 1, expected ~1, 3.000 ms, 75%)
│  on the CPU: the GPU takes no lists or structs as its keys, minima or maxima
└─ [CPU] Transfer to CPU  (rows 50, expected ~50, 0.000 ms, 0%, moved 3 MiB)
   └─ [GPU] Filter store_id <= 50  (rows 50, expected ~50, 1.000 ms, 25%, compile 40.000 ms)
      │  note: direct array
      └─ [GPU] Scan stores: store_id, city; skips by store_id <= 50  (~100 rows, fused)
Operator time 4.000 ms, compile 0.000 ms, 2 kernel launches, uploaded 0 B, downloaded 3 MiB, peak device memory 0 B`
	if got := Explain(query, profile); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyTheGPUSkipsASmallReduction(t *testing.T) {
	const sql = `SELECT n FROM products JOIN (SELECT buyer_id, count(*) n FROM buyers GROUP BY buyer_id) ON buyer_id = product_id WHERE size = 1`
	for device, want := range map[settings.Device]bool{settings.CPU: true, settings.GPU: false} {
		if got := Explain(planned(t, sql, on(device, modernCard())), nil); strings.Contains(got, "Join semi") != want {
			t.Errorf("on %s:\n%s", device, got)
		}
	}
}
