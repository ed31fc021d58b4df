package columns

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/device/devicetest"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Around a warp, a bitmap word, a block and each kernel's tile.
var sizes = []int{0, 1, 2, 31, 32, 33, 63, 64, 65, 255, 256, 257, 511, 512, 513, 2047, 2048, 2049, 4095, 4096, 4097}

// table is the model of a batch: each column's values.
type table [][]value.Value

// randomBatch returns random columns, and the same on the device in random encodings, as a slice of
// longer vectors.
func randomBatch(q *device.Queue, random *rand.Rand, columnTypes []types.Type, rows int) (table, *batch.Batch) {
	model, b := table{}, &batch.Batch{Rows: rows}
	for _, t := range columnTypes {
		before := random.IntN(20)
		values := batchtest.Values(random, t, before+rows+random.IntN(3))
		model = append(model, values[before:before+rows])
		b.Columns = append(b.Columns, UploadVector(q, batchtest.Vector(random, t, values)).Slice(before, before+rows))
	}
	return model, b
}

func expect(t *testing.T, q *device.Queue, got []*batch.Vector, want table) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d columns, want %d", len(got), len(want))
	}
	for i, column := range devicetest.Download(t, q, &batch.Batch{Columns: got}).Columns {
		if column.Len != len(want[i]) {
			t.Fatalf("column %d (%s) has %d rows, want %d", i, column.Type, column.Len, len(want[i]))
		}
		for row, each := range batchtest.Read(column) {
			if value.Compare(each, want[i][row]) != 0 {
				t.Fatalf("column %d (%s), row %d of %d: got %v, want %v", i, column.Type, row, column.Len, each, want[i][row])
			}
		}
	}
}

// eachSize gives every size its own data, schedule and scope.
func eachSize(t *testing.T, sizes []int, test func(q *device.Queue, random *rand.Rand, size int)) {
	hooks := &hal.Hooks{}
	q := devicetest.OpenWith(t, hooks)
	for i, size := range sizes {
		hooks.Seed.Add(1)
		test(q, rand.New(rand.NewPCG(uint64(i), hooks.Seed.Load())), size)
		q.Close()
	}
}

func TestGather(t *testing.T) {
	eachSize(t, sizes, func(q *device.Queue, random *rand.Rand, count int) {
		sourceRows := []int{0, 1, 300, 300}[random.IntN(4)]
		mayMiss := sourceRows == 0 || random.IntN(2) == 0
		inputs := q.Scope()
		source, b := randomBatch(inputs, random, batchtest.Types, sourceRows)
		rows, want := make([]int32, count), make(table, len(source))
		for i := range rows {
			if rows[i] = -1; sourceRows > 0 && (!mayMiss || random.IntN(4) > 0) {
				rows[i] = random.Int32N(int32(sourceRows))
			}
			for c, column := range source {
				if want[c] = append(want[c], value.Null(batchtest.Types[c])); rows[i] >= 0 {
					want[c][i] = column[rows[i]]
				}
			}
		}
		got := Gather(q, b.Columns, devicetest.Put(inputs, rows), count, mayMiss)
		inputs.Close()
		expect(t, q, got, want)
		for i, v := range got {
			if v.Storage != b.Columns[i].Storage || v.Dict != b.Columns[i].Dict {
				t.Errorf("column %d changed its encoding", i)
			}
		}
	})
}

func TestGatherLongStrings(t *testing.T) {
	q := devicetest.Open(t)
	var values []value.Value
	for _, repeats := range []int{0, 30011, 1, 0, 9001} {
		values = append(values, value.Varchar(strings.Repeat("0123456", repeats)))
	}
	got := Gather(q, []*batch.Vector{UploadVector(q, batch.FromValues(types.Varchar, values))},
		devicetest.Put(q, []int32{2, 1, 0, 4, 3, 1}), 6, false)
	expect(t, q, got, table{{values[2], values[1], values[0], values[4], values[3], values[1]}})
}

func TestPlain(t *testing.T) {
	eachSize(t, sizes, func(q *device.Queue, random *rand.Rand, rows int) {
		inputs := q.Scope()
		want, b := randomBatch(inputs, random, batchtest.Types, rows)
		for i, v := range b.Columns {
			if b.Columns[i] = Plain(q, v); !b.Columns[i].IsPlain() {
				t.Errorf("%s is not plain", v.Type)
			}
		}
		inputs.Close()
		expect(t, q, b.Columns, want)
	})
}

func TestNulls(t *testing.T) {
	q := devicetest.Open(t)
	for _, each := range batchtest.Types {
		expect(t, q, []*batch.Vector{Empty(q, each), Nulls(q, each, 70)}, table{nil, slices.Repeat([]value.Value{value.Null(each)}, 70)})
	}
}

func TestSequence(t *testing.T) {
	q := devicetest.Open(t)
	for _, test := range []struct {
		start, step int64
		count       int
		storage     types.Physical
	}{
		{5, 1, 0, types.Int8}, {-128, 1, 256, types.Int8}, {0, 1, 129, types.Int16}, {0, -3, 20000, types.Int32},
		{math.MinInt64, math.MaxInt64, 3, types.Int64}, {math.MaxInt64, -1, 9001, types.Int64},
	} {
		var want []value.Value
		for i := range int64(test.count) {
			want = append(want, value.Int(types.BigInt, test.start+i*test.step))
		}
		got := Sequence(q, test.start, test.step, test.count)
		if expect(t, q, []*batch.Vector{got}, table{want}); got.Storage != test.storage {
			t.Errorf("%+v is stored as %v", test, got.Storage)
		}
	}
}

func TestOffsets(t *testing.T) {
	eachSize(t, append(sizes, 8191, 8192, 40*abi.OffsetsTileSize+5), func(q *device.Queue, random *rand.Rand, count int) {
		lengths, want := make([]uint32, count), make([]int64, count+1)
		for i := range lengths {
			lengths[i] = random.Uint32() >> random.IntN(40)
			want[i+1] = want[i] + int64(lengths[i])
		}
		offsets, total := Offsets(q, devicetest.Put(q, lengths), count)
		if got := devicetest.Read[int64](t, q, offsets, count+1); !slices.Equal(got, want) || total != want[count] {
			t.Fatalf("%d lengths: wrong offsets, or total %d for %d", count, total, want[count])
		}
	})
}

func TestSelectBits(t *testing.T) {
	large := []int{8191, 8192, 8193, selectTile - 1, selectTile, selectTile + 1, countFirstRows + 77}
	eachSize(t, slices.Concat(sizes, large), func(q *device.Queue, random *rand.Rand, rows int) {
		for _, share := range []float64{0, 0.002, 0.5, 1} {
			skipped := random.IntN(5)
			bitmap := slices.Repeat([]byte{0xff}, skipped+(rows+7)/8)
			var want []int32
			for row := range rows {
				if random.Float64() < share {
					want = append(want, int32(row))
				} else {
					batch.ClearBit(bitmap[skipped:], row)
				}
			}
			positions, count := SelectBits(q, From(q.Put(bitmap), skipped), rows)
			if got := devicetest.Read[int32](t, q, positions, count); !slices.Equal(got, want) {
				t.Fatalf("%d rows, share %v: got %d positions, want %d, or they differ", rows, share, count, len(want))
			}
		}
	})
}

func TestUnnest(t *testing.T) {
	columnTypes := []types.Type{types.Varchar, types.List(types.BigInt), types.List(types.List(types.Varchar))}
	eachSize(t, sizes[:16], func(q *device.Queue, random *rand.Rand, rows int) {
		lists := [][]int{{1}, {2}, {2, 1}}[random.IntN(3)]
		source, b := randomBatch(q, random, columnTypes, rows)
		want := make(table, len(source)+len(lists))
		for row := range rows {
			longest := 0
			for _, list := range lists {
				longest = max(longest, len(source[list][row].Children))
			}
			for index := range longest {
				for c, column := range source {
					want[c] = append(want[c], column[row])
				}
				for i, list := range lists {
					element := value.Null(columnTypes[list].Element())
					if elements := source[list][row].Children; index < len(elements) {
						element = elements[index]
					}
					want[len(source)+i] = append(want[len(source)+i], element)
				}
			}
		}
		expect(t, q, Unnest(q, b, lists).Columns, want)
	})
}

// Whichever call fails, the error comes back, and nothing panics or leaks.
func TestEveryFailureIsReported(t *testing.T) {
	hooks := &hal.Hooks{}
	d := devicetest.OpenWith(t, hooks).Device()
	pool := mem.NewPool(1 << 30)
	defer pool.Close()
	columnTypes := []types.Type{types.Integer, types.Varchar, types.List(types.Varchar)}
	work := func() error {
		q := d.NewQueue(t.Context(), nil)
		defer q.Close()
		random := rand.New(rand.NewPCG(1, 2))
		_, first := randomBatch(q, random, columnTypes, 9)
		_, second := randomBatch(q, random, columnTypes, 5)
		b := Unnest(q, Concat(q, []*batch.Batch{first, second}), []int{2})
		rows, count := SelectBits(q, q.Put([]byte{0x55}), min(b.Rows, 8))
		b = &batch.Batch{Rows: count, Columns: Gather(q, b.Columns, rows, count, false)}
		b.Columns[2] = Plain(q, b.Columns[2])
		b.Columns = append(b.Columns, ToRows(q, b.Select([]int{0, 1, 3})).Columns...)
		host, err := q.Download(b, pool)
		host.Release()
		return err
	}
	for _, operation := range []hal.Operation{hal.Allocation, hal.Copying, hal.Launching} {
		for nth := 1; ; nth++ {
			hooks.Fail(operation, nth)
			before := hooks.Calls(operation)
			err := work()
			if d.Used() != 0 || pool.Used() != 0 {
				t.Fatalf("operation %d, call %d: leaked %d device and %d host bytes", operation, nth, d.Used(), pool.Used())
			}
			if hooks.Calls(operation)-before < int64(nth) && err == nil {
				break
			}
			if !errors.Is(err, hal.ErrInjected) {
				t.Fatalf("operation %d, call %d: got %v", operation, nth, err)
			}
		}
		hooks.Fail(operation, 0)
	}
}
