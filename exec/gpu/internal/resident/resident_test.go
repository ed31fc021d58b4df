package resident

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/device/devicetest"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

type fakeTable struct {
	plan.Source
	fields     []types.Field
	list       []plan.Segment
	dictionary bool
}

type fakeSegment struct {
	plan.Segment
	chunks []*plan.Chunk
}

func (s *fakeSegment) Rows() int                     { return s.chunks[0].Vector.Len }
func (s *fakeSegment) Chunk(ordinal int) *plan.Chunk { return s.chunks[ordinal] }

func (t *fakeTable) Schema() []types.Field { return t.fields }
func (t *fakeTable) Stats(int) plan.Stats  { return plan.Stats{Dictionary: t.dictionary} }
func (t *fakeTable) all() []int32          { return plan.AllPositions(len(t.list)) }
func (t *fakeTable) Rows() (int64, bool)   { return t.Segments().RowsAt(t.all()), true }

func (t *fakeTable) Segments() *plan.Segments {
	segments := plan.NewSegments(t.list, len(t.fields), true)
	segments.Dictionary = func(ordinal int) (*batch.Vector, error) { return t.list[0].Chunk(ordinal).Vector.Dict, nil }
	return segments
}

func (t *fakeTable) add(vectors ...*batch.Vector) *fakeTable {
	added := &fakeSegment{}
	for _, v := range vectors {
		added.chunks = append(added.chunks, plan.NewChunk(v, &plan.Stats{}))
	}
	t.list = append(t.list, added)
	return t
}

func (t *fakeTable) load(q *device.Queue, positions []int32, ordinals []int) []*batch.Vector {
	var batches []*batch.Batch
	for _, segment := range pick(t.list, positions) {
		rows := &batch.Batch{Rows: segment.Rows()}
		for _, ordinal := range ordinals {
			rows.Columns = append(rows.Columns, segment.Chunk(ordinal).Vector)
		}
		batches = append(batches, rows)
	}
	return columns.Upload(q, batches).Columns
}

func (t *fakeTable) isIn(cache *Cache, ordinal int) bool {
	return len(cache.Absent(t.Segments().Chunks(ordinal))) == 0
}

func open(t *testing.T, hooks *hal.Hooks) (*device.Queue, *Cache) {
	q := devicetest.OpenWith(t, hooks)
	cache := New(q.Device())
	t.Cleanup(cache.Close)
	return q, cache
}

func TestChunksOfAnyEncodingAreJoined(t *testing.T) {
	q, cache := open(t, nil)
	random := rand.New(rand.NewPCG(5, 6))
	for _, chunks := range []int{1, 2, 2, 3, 3, 9, 30} {
		table, values := &fakeTable{}, make([][][]value.Value, len(batchtest.Types))
		var ordinals []int
		for i, each := range batchtest.Types {
			table.fields, ordinals = append(table.fields, types.Field{Type: each}), append(ordinals, i)
		}
		for range chunks {
			rows, vectors := 1+random.IntN(1+random.IntN(200)), []*batch.Vector{}
			for i, each := range batchtest.Types {
				made := batchtest.Values(random, each, rows)
				values[i], vectors = append(values[i], made), append(vectors, batchtest.Vector(random, each, made))
			}
			table.add(vectors...)
		}
		some := func() []int32 {
			return slices.DeleteFunc(table.all(), func(position int32) bool { return position > 0 && random.IntN(2) == 0 })
		}
		for _, positions := range [][]int32{some(), some(), table.all(), some()} {
			got := devicetest.Download(t, q, cache.Columns(q, table, positions, ordinals, table.load))
			for i, column := range got.Columns {
				if want := slices.Concat(pick(values[i], positions)...); got.Rows != len(want) || !batchtest.Equal(batchtest.Read(column), want) {
					t.Errorf("chunks %v of %s changed", positions, column.Type)
				}
			}
		}
	}
}

func TestOnlyNewChunksAreUploaded(t *testing.T) {
	q, cache := open(t, nil)
	d, entries := q.Device(), batch.FromValues(types.Varchar, []value.Value{value.Varchar("a"), value.Varchar("b")})
	entries.Ascending = true
	coded := func(rows int) *batch.Vector {
		return &batch.Vector{Type: types.Varchar, Storage: types.Int8, Len: rows, Values: mem.Of(make([]int8, rows)), Dict: entries}
	}
	table := (&fakeTable{fields: []types.Field{{Type: types.Varchar}}, dictionary: true}).add(coded(columnBytes))
	if err := query(t, d, cache, table, nil, 0); err != nil {
		t.Fatal(err)
	}
	table.add(coded(3))
	var profile backend.Profile
	again := d.NewQueue(t.Context(), &profile)
	joined := cache.Columns(again, table, table.all(), []int{0}, table.load).Columns[0]
	if again.Close(); profile.Uploaded.Load() != 3 || joined.Len != columnBytes+3 || !joined.Dict.Ascending {
		t.Errorf("uploaded %d bytes, and got %+v", profile.Uploaded.Load(), joined)
	}
	if d.Used() > columnBytes+1024 {
		t.Errorf("%d bytes are resident, so the old extent was kept", d.Used())
	}
}

// Every buffer here, the bitmap too, spans several pinned buffers, whose ends fall inside chunks.
func TestLargeColumnsNeedNoKernel(t *testing.T) {
	hooks := &hal.Hooks{}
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
		got, at := devicetest.Download(t, q, &batch.Batch{Columns: table.load(q, table.all(), []int{0})}).Columns[0], 0
		for _, segment := range table.list {
			want := segment.Chunk(0).Vector
			for row := random.IntN(50); row < want.Len; row += 50 {
				if value.Compare(got.Value(at+row), want.Value(row)) != 0 {
					t.Fatalf("%s, row %d: got %v, want %v", each, at+row, got.Value(at+row), want.Value(row))
				}
			}
			at += want.Len
		}
	}
	if launches := hooks.Calls(hal.Launching); launches != 0 {
		t.Errorf("%d kernels ran", launches)
	}
}

const columnBytes = 1 << 20

func threeColumns() *fakeTable {
	column := &batch.Vector{Type: types.TinyInt, Len: columnBytes, Values: mem.Of(make([]int8, columnBytes))}
	return (&fakeTable{fields: slices.Repeat([]types.Field{{Type: types.TinyInt}}, 3)}).add(column, column, column)
}

func query(t *testing.T, d *device.Device, cache *Cache, table *fakeTable, profile *backend.Profile, ordinals ...int) error {
	q := d.NewQueue(t.Context(), profile)
	defer q.Close()
	cache.Columns(q, table, table.all(), ordinals, table.load)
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
		if got := [3]bool{table.isIn(cache, 0), table.isIn(cache, 1), table.isIn(cache, 2)}; err != nil || got != step.resident {
			t.Fatalf("after %v: %v, %v", step.ordinals, got, err)
		}
	}
	if err := query(t, d, cache, table, nil, 0, 1, 2); !sqlerr.Is(err, sqlerr.Resource) || table.isIn(cache, 2) {
		t.Errorf("three columns gave %v", err)
	}
	if q.Alloc(2 * columnBytes); q.Err() != nil || table.isIn(cache, 0) {
		t.Errorf("the cache did not give way to a query: %v", q.Err())
	}
}

func TestColumnsUploadOnceAndGoWithTheirTable(t *testing.T) {
	hooks := &hal.Hooks{}
	q, cache := open(t, hooks)
	d, table := q.Device(), threeColumns()
	hooks.Fail(hal.Copying, 1)
	if err := query(t, d, cache, table, nil, 0); !errors.Is(err, hal.ErrInjected) || table.isIn(cache, 0) {
		t.Fatalf("a failed upload gave %v", err)
	}

	var profile backend.Profile
	var queries sync.WaitGroup
	for range 4 {
		queries.Go(func() {
			if err := query(t, d, cache, table, &profile, 0, 1, 0); err != nil {
				t.Error(err)
			}
		})
	}
	queries.Wait()
	if got := profile.Uploaded.Load(); got != 2*columnBytes {
		t.Fatalf("uploaded %d bytes", got)
	}
	for ordinal := range table.fields {
		table.list[0].Chunk(ordinal).Retire()
	}
	if table.isIn(cache, 0) || d.Used() != 0 {
		t.Errorf("%d bytes outlived the table", d.Used())
	}
}
