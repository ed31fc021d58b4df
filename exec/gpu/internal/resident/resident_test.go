package resident

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/device/devicetest"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/batch/batchtest"
	"github.com/gsql/gsql/internal/driver"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

type fakeTable struct {
	plan.Table
	version uint64
	fields  []types.Field
	chunks  []*plan.Chunk
	retired []func()
}

func (t *fakeTable) Schema() []types.Field   { return t.fields }
func (t *fakeTable) Chunks() []*plan.Chunk   { return t.chunks }
func (t *fakeTable) Version() uint64         { return t.version }
func (t *fakeTable) OnRetire(retired func()) { t.retired = append(t.retired, retired) }

func (t *fakeTable) add(vectors ...*batch.Vector) *fakeTable {
	t.chunks = append(t.chunks, &plan.Chunk{Batch: &batch.Batch{Rows: vectors[0].Len, Columns: vectors}})
	return t
}

func open(t *testing.T, hooks *driver.Hooks) (*device.Queue, *Cache) {
	q := devicetest.OpenWith(t, hooks)
	cache := New(q.Device())
	t.Cleanup(cache.Close)
	return q, cache
}

func TestChunksOfAnyEncodingAreJoined(t *testing.T) {
	q, cache := open(t, nil)
	random := rand.New(rand.NewPCG(5, 6))
	for version, chunks := range []int{0, 1, 2, 2, 3, 3, 9, 30} {
		table, want := &fakeTable{version: uint64(version)}, make([][]value.Value, len(batchtest.Types))
		var ordinals []int
		for i, each := range batchtest.Types {
			table.fields, ordinals = append(table.fields, types.Field{Type: each}), append(ordinals, i)
		}
		for range chunks {
			rows, vectors := random.IntN(1+random.IntN(200)), []*batch.Vector{}
			for i, each := range batchtest.Types {
				values := batchtest.Values(random, each, rows)
				want[i], vectors = append(want[i], values...), append(vectors, batchtest.Vector(random, each, values))
			}
			table.add(vectors...)
		}
		got := devicetest.Download(t, q, cache.Columns(q, table, ordinals))
		for i, column := range got.Columns {
			if got.Rows != len(want[i]) || !batchtest.Equal(batchtest.Read(column), want[i]) {
				t.Errorf("%d chunks of %s changed", chunks, column.Type)
			}
		}
	}
}

// Every buffer here, the bitmap too, spans several pinned buffers, whose ends fall inside chunks.
func TestLargeColumnsNeedNoKernel(t *testing.T) {
	hooks := &driver.Hooks{}
	q, _ := open(t, hooks)
	random := rand.New(rand.NewPCG(7, 8))
	for _, each := range []types.Type{types.Boolean, types.HugeInt, types.Varchar} {
		table, rows := &fakeTable{}, device.StageBytes/4
		if each.ID == types.BooleanID {
			rows = 9 * device.StageBytes
		}
		var kinds []*batch.Vector
		for range 6 {
			values := batchtest.Values(random, each, 5001)
			if kinds = append(kinds, batchtest.Vector(random, each, values)); each.ID == types.VarcharID {
				kinds[len(kinds)-1] = batch.FromValues(each, values).Slice(3, len(values))
			}
		}
		for total := 0; total < rows; total += kinds[0].Len {
			table.add(kinds[random.IntN(len(kinds))])
		}
		got, at := devicetest.Download(t, q, columns.Upload(q, selected(table.chunks, []int{0}))).Columns[0], 0
		for _, chunk := range table.chunks {
			want := chunk.Batch.Columns[0]
			for row := random.IntN(50); row < want.Len; row += 50 {
				if value.Compare(got.Value(at+row), want.Value(row)) != 0 {
					t.Fatalf("%s, row %d: got %v, want %v", each, at+row, got.Value(at+row), want.Value(row))
				}
			}
			at += want.Len
		}
	}
	if launches := hooks.Calls(driver.Launching); launches != 0 {
		t.Errorf("%d kernels ran", launches)
	}
}

const columnBytes = 1 << 20

func threeColumns() *fakeTable {
	column := &batch.Vector{Type: types.TinyInt, Len: columnBytes, Values: mem.Of(make([]int8, columnBytes))}
	return (&fakeTable{fields: slices.Repeat([]types.Field{{Type: types.TinyInt}}, 3)}).add(column, column, column)
}

func query(t *testing.T, d *device.Device, cache *Cache, table plan.Table, profile *execution.Profile, ordinals ...int) error {
	q := d.NewQueue(t.Context(), profile)
	defer q.Close()
	cache.Columns(q, table, ordinals)
	return q.Sync()
}

func TestLeastRecentlyUsedGivesWay(t *testing.T) {
	q, cache := open(t, nil)
	d, table := q.Device(), threeColumns()
	d.SetMemoryLimit(2 * columnBytes)
	for _, step := range []struct {
		ordinals []int
		resident [3]bool
	}{
		{[]int{0, 1}, [3]bool{true, true, false}},
		{[]int{0}, [3]bool{true, true, false}},
		{[]int{2}, [3]bool{true, false, true}},
		{[]int{1, 0}, [3]bool{true, true, false}},
	} {
		err := query(t, d, cache, table, nil, step.ordinals...)
		if got := [3]bool{cache.Has(table, 0), cache.Has(table, 1), cache.Has(table, 2)}; err != nil || got != step.resident {
			t.Fatalf("after %v: %v, %v", step.ordinals, got, err)
		}
	}
	if err := query(t, d, cache, table, nil, 0, 1, 2); !sqlerr.Is(err, sqlerr.Resource) || cache.Has(table, 2) {
		t.Errorf("three columns gave %v", err)
	}
	if q.Alloc(2 * columnBytes); q.Err() != nil || cache.Has(table, 0) {
		t.Errorf("the cache did not give way to a query: %v", q.Err())
	}
}

func TestColumnsUploadOnceAndGoWithTheirTable(t *testing.T) {
	hooks := &driver.Hooks{}
	q, cache := open(t, hooks)
	d, table := q.Device(), threeColumns()
	hooks.Fail(driver.Copying, 1)
	if err := query(t, d, cache, table, nil, 0); !errors.Is(err, driver.ErrInjected) || cache.Has(table, 0) {
		t.Fatalf("a failed upload gave %v", err)
	}

	var profile execution.Profile
	var queries sync.WaitGroup
	for range 4 {
		queries.Go(func() {
			if err := query(t, d, cache, table, &profile, 0, 1, 0); err != nil {
				t.Error(err)
			}
		})
	}
	queries.Wait()
	if got := profile.Uploaded.Load(); got != 2*columnBytes || len(table.retired) != 1 {
		t.Fatalf("uploaded %d bytes, and asked %d times to hear of retirement", got, len(table.retired))
	}
	if table.retired[0](); cache.Has(table, 0) || d.Used() != 0 {
		t.Errorf("%d bytes outlived the table", d.Used())
	}
}
