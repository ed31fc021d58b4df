package engine

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gsql/gsql/exec/gpu"
	"github.com/gsql/gsql/exec/gpu/hal"
)

// In eventRows rows, every store has the same units.
const (
	eventRows   = 200_000
	unitsQuery  = "SELECT min(units), max(units) FROM (SELECT store, sum(units) AS units FROM events GROUP BY store)"
	unitsAnswer = "100000 100000"
)

type fixture struct {
	*testing.T
	engine *Connection
	hooks  *hal.Hooks
}

// openAuto gives an engine whose card is the simulator, which nothing outside this package can do.
func openAuto(t *testing.T, hooks *hal.Hooks) *fixture {
	if _, err := exec.LookPath("g++"); err != nil || testing.Short() {
		t.Skip("the simulator needs g++, and is too slow for -short")
	}
	return openWith(t, gpu.Options{Simulate: true, Hooks: hooks, ReadySources: func() []string { return gpu.ReadySources()[:1] }})
}

func openWith(t *testing.T, card gpu.Options) *fixture {
	opened, err := Open([]Option{WithSetting("gpu_kernels", "fused"), WithSetting("device", "auto"), WithSetting("threads", "1")})
	if err != nil {
		t.Fatal(err)
	}
	opened.card = gpu.New(card)
	connection, err := opened.Connect()
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{T: t, engine: connection, hooks: card.Hooks}
	t.Cleanup(func() {
		if err := opened.Close(); err != nil || opened.memory.Used() != 0 || opened.sim.Started() {
			t.Errorf("Close gave %v, with %d bytes in use; the sim device was started: %v", err, opened.memory.Used(), opened.sim.Started())
		}
	})
	f.run(fmt.Sprintf("CREATE TABLE events AS SELECT i %% 4 AS store, i // 4 %% 5 AS units FROM range(%d) r(i)", eventRows))
	return f
}

// run returns the first row, if there is one.
func (f *fixture) run(sql string) (string, Stats) {
	f.Helper()
	script, err := Parse(context.Background(), sql)
	if err != nil {
		f.Fatal(err)
	}
	cursor, err := f.engine.Run(f.Context(), script, Request{})
	if err != nil {
		f.Fatal(err)
	}
	var cells []string
	if first, _ := cursor.Next(); first != nil {
		for _, column := range first.Columns {
			cells = append(cells, fmt.Sprint(column.Value(0).Int.Int64()))
		}
		first.Release()
	}
	if err := cursor.Discard(); err != nil {
		f.Fatal(err)
	}
	return strings.Join(cells, " "), cursor.Stats()
}

func (f *fixture) explain(sql string) (plan string) {
	f.Helper()
	script, err := Parse(context.Background(), "EXPLAIN "+sql)
	if err != nil {
		f.Fatal(err)
	}
	cursor, err := f.engine.Run(f.Context(), script, Request{})
	if err != nil {
		f.Fatal(err)
	}
	defer cursor.Close()
	for lines, _ := cursor.Next(); lines != nil; lines, _ = cursor.Next() {
		for row := range lines.Rows {
			plan += lines.Columns[0].Value(row).Str + "\n"
		}
		lines.Release()
	}
	return plan
}

func (f *fixture) query() Stats {
	f.Helper()
	got, stats := f.run(unitsQuery)
	if got != unitsAnswer {
		f.Fatalf("got %s on %s, want %s", got, stats.Devices, unitsAnswer)
	}
	return stats
}

// warm repeats the query, letting the background work finish, until it moves or that many runs are over.
func (f *fixture) warm(runs int) (stats Stats) {
	for ; runs > 0 && stats.GPUOperators == 0; runs-- {
		stats = f.query()
		f.engine.running.Wait()
	}
	return stats
}

func TestARepeatedQueryMovesToAWarmGPU(t *testing.T) {
	f := openAuto(t, &hal.Hooks{})
	for range 50 {
		f.run("SELECT sum(i) FROM range(1000) r(i)")
		f.run("EXPLAIN " + unitsQuery)
	}
	if f.warm(1).GPUOperators > 0 || f.engine.card.Started() {
		t.Fatal("a small query, EXPLAIN or a first run woke the GPU")
	}
	if stats := f.warm(20); stats.Kernels == 0 || stats.BytesToGPU >= eventRows {
		t.Errorf("the query did not move to a warm GPU: %+v", stats)
	}
}

func TestAutoCountsOnTheChunksThatTheCPUSkips(t *testing.T) {
	f := openAuto(t, &hal.Hooks{})
	f.run("CREATE TABLE log AS SELECT i AS id, i * 7919 % 4000037 AS mixed FROM range(4000000) r(i)")
	for query, worthTheGPU := range map[string]bool{
		"SELECT mixed FROM log WHERE id = 3999999":         false,
		"SELECT id FROM log WHERE mixed = 2000000":         true,
		"SELECT mixed FROM log ORDER BY id DESC LIMIT 1":   false,
		"SELECT id FROM log ORDER BY mixed DESC LIMIT 1":   false,
		"SELECT id FROM log ORDER BY mixed DESC LIMIT 100": true, // more rows than there are chunks
	} {
		if plan := f.explain(query); strings.Contains(plan, "starting the GPU") != worthTheGPU {
			t.Errorf("%s: want a warm GPU to be worth it: %v, got\n%s", query, worthTheGPU, plan)
		}
	}
}

func TestARepeatedWriteMovesToTheGPU(t *testing.T) {
	f := openAuto(t, &hal.Hooks{})
	f.run("CREATE TABLE totals (least BIGINT, most BIGINT)")
	var stats Stats
	runs := 0
	for ; runs < 20 && stats.GPUOperators == 0; runs++ {
		_, stats = f.run("INSERT INTO totals " + unitsQuery)
		f.engine.running.Wait()
	}
	if got, _ := f.run("SELECT count(*), min(least), max(most) FROM totals"); stats.GPUOperators == 0 || got != fmt.Sprint(runs, " ", unitsAnswer) {
		t.Errorf("%d inserts, the last on %s, left %s", runs, stats.Devices, got)
	}
}

func TestNothingWaitsForTheCompiler(t *testing.T) {
	begun, proceed := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	defer close(proceed)
	f := openAuto(t, &hal.Hooks{Patch: func(source string) string {
		begin()
		<-proceed
		return source
	}})
	for range 20 {
		f.query()
	}
	select {
	case <-begun:
	case <-time.After(2 * time.Minute):
		t.Fatal("nothing was compiled")
	}
	for range 20 {
		if f.query().GPUOperators > 0 {
			t.Error("a query waited for the compiler")
		}
	}
	f.run("INSERT INTO events VALUES (1, 1); DROP TABLE events")
	start := time.Now()
	if err := f.engine.Close(); err != nil || time.Since(start) > time.Second {
		t.Errorf("Close gave %v after %v", err, time.Since(start))
	}
}

func TestALargeTableGoesToTheGPUOnceItIsLoaded(t *testing.T) {
	f := openAuto(t, &hal.Hooks{})
	f.run(fmt.Sprintf("CREATE TABLE large AS SELECT i %% 100 AS k FROM range(%d) r(i)", largeTableRows))
	f.engine.running.Wait()
	if plan := f.explain("SELECT k, count(*) FROM large WHERE k % 7 > 2 GROUP BY k"); !strings.Contains(plan, "[GPU] Scan") {
		t.Errorf("a query that was never seen has the plan\n%s", plan)
	}
	if _, onDevice := f.hooks.InUse(); onDevice < largeTableRows || onDevice > largeTableRows+eventRows {
		t.Errorf("%d bytes are on the device", onDevice)
	}
}

func TestFailuresLeaveTheQueryOnTheCPU(t *testing.T) {
	for _, operation := range []hal.Operation{hal.Compilation, hal.Copying} {
		f := openAuto(t, &hal.Hooks{})
		f.hooks.Fail(operation, 1)
		if stats := f.warm(200); stats.GPUOperators == 0 || stats.GPUFailure != "" {
			t.Errorf("operation %d: after one failure: %+v", operation, stats)
		}
	}

	f := openAuto(t, &hal.Hooks{})
	f.warm(20)
	f.hooks.Fail(hal.Launching, 1)
	if failed, next := f.query(), f.query(); failed.GPUFailure == "" || next.GPUOperators > 0 {
		t.Errorf("a failed launch gave %+v, and then %+v", failed, next)
	}

	f = openAuto(t, &hal.Hooks{})
	f.hooks.Poison.Store(true)
	f.hooks.Fail(hal.Launching, 1)
	if stats := f.warm(60); stats.GPUOperators > 0 || stats.GPUFailure != "" || f.hooks.Calls(hal.Launching) != 1 {
		t.Errorf("with a lost device: %+v", stats)
	}
}

func TestAutoCopesWithNoDriverOrNoNVRTC(t *testing.T) {
	f := openWith(t, gpu.Options{NVRTC: t.TempDir()})
	if stats := f.warm(20); stats.Devices != "cpu" || stats.GPUFailure != "" || !f.engine.card.Started() {
		t.Errorf("got %+v; the card was tried: %v", stats, f.engine.card.Started())
	}
}
