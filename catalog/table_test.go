package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func TestTablesKeepValuesAndExactStatistics(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		f := newFixture(t, catalog.Options{})
		for i, column := range batchtest.Types {
			name := fmt.Sprint("t", i)
			f.check(f.create(define(name, column)))
			var want []value.Value
			for range 1 + random.IntN(5) {
				var batches []*batch.Batch
				for range 1 + random.IntN(3) {
					values := batchtest.Values(random, column, 1+random.IntN(1<<random.IntN(9)))
					if random.IntN(2) == 0 {
						slices.SortFunc(values, value.Compare)
					}
					want = append(want, values...)
					batches = append(batches, rowsOf(batchtest.Vector(random, column, values)))
				}
				f.check(f.insert(name, batches...))
			}
			got, err := f.scan(f.table(name))
			f.check(err)
			if !batchtest.Equal(got[0], want) {
				t.Fatalf("seed %d, %s: the values changed", seed, column)
			}
			checkStats(t, f.table(name).Stats(0), want)
			f.eachChunk(f.table(name), func(v *batch.Vector, stats plan.Stats) { checkChunk(t, v, stats) })
		}
	}
}

// eachChunk visits the chunks of a table's first column.
func (f *fixture) eachChunk(table plan.Source, visit func(*batch.Vector, plan.Stats)) {
	for _, segment := range table.Segments().List {
		f.check(segment.Read(context.Background(), plan.ScanRequest{Ordinals: []int{0}, Memory: f.pool}, func(rows *batch.Batch) error {
			visit(rows.Columns[0], *segment.Chunk(0).Stats())
			return nil
		}))
	}
}

func checkChunk(t *testing.T, v *batch.Vector, stats plan.Stats) {
	checkStats(t, stats, batchtest.Read(v))
	if v.Nullable() != (stats.Nulls > 0) {
		t.Errorf("%s: %d NULLs, but nullable is %v", v.Type, stats.Nulls, v.Nullable())
	}
	if v.Type.Physical().IsInteger() && stats.HasRange && v.Storage != types.Narrowest(stats.Min.Int, stats.Max.Int) {
		t.Errorf("%s is not narrowed", v.Type)
	}
}

func checkStats(t *testing.T, got plan.Stats, values []value.Value) {
	t.Helper()
	valid := slices.DeleteFunc(slices.Clone(values), func(v value.Value) bool { return v.Null })
	ranged := len(valid) > 0 && !values[0].Type.IsNested()
	ascending := ranged && len(valid) == len(values) && slices.IsSortedFunc(values, value.Compare)
	if slices.SortFunc(valid, value.Compare); got.Unique && len(slices.CompactFunc(slices.Clone(valid), func(a, b value.Value) bool { return value.Compare(a, b) == 0 })) < len(valid) {
		t.Fatalf("%s: values repeat in a column that is called unique", values[0].Type)
	}
	if !got.Exact || got.Nulls != int64(len(values)-len(valid)) || got.HasRange != ranged || got.Ascending != ascending {
		t.Fatalf("%s: wrong statistics %+v", values[0].Type, got)
	}
	if ranged && !batchtest.Equal([]value.Value{got.Min, got.Max}, []value.Value{valid[0], valid[len(valid)-1]}) {
		t.Fatalf("%s: wrong range %+v", values[0].Type, got)
	}
}

func TestDistinctEstimatesAndSkipping(t *testing.T) {
	const rows = 600_000
	f := newFixture(t, catalog.Options{})
	wanted := []int{rows, 3, 700, 20_000, 300_000}
	var columns []*batch.Vector
	for _, distinct := range wanted {
		columns = append(columns, sequence(rows, func(i int) int64 { return int64(i%distinct) * 1000 }))
	}
	f.check(f.create(define("t", slices.Repeat([]types.Type{types.BigInt}, len(wanted))...), rowsOf(columns...)))
	for ordinal, want := range wanted {
		if got := f.table("t").Stats(ordinal).Distinct; math.Abs(got/float64(want)-1) > 0.04 {
			t.Errorf("estimated %v distinct values, want about %d", got, want)
		}
	}
	if !f.table("t").Stats(0).Unique || f.table("t").Stats(4).Unique {
		t.Error("only the first column is unique")
	}
	read := 0
	request := plan.ScanRequest{Memory: f.pool, Hints: []plan.Hint{{Ordinal: 0, Compare: function.Equal, Value: value.Int(types.BigInt, 300_000_000)}}}
	f.check(each(f.table("t"), request, func(b *batch.Batch) error { read += b.Rows; return nil }))
	if read != 1<<17 {
		t.Errorf("read %d rows, want one chunk", read)
	}
}

func TestDictionaries(t *testing.T) {
	const rows = 400_000
	for _, c := range []struct {
		name  string
		at    func(int) int
		coded bool
	}{
		{"few", func(i int) int { return i * 7 % 1000 }, true},
		{"growing", func(i int) int { return i / 4 }, true},
		{"scattered", func(i int) int { return int(uint32(i*i*2654435761>>16) % 100_000) }, true},
		{"a few common and the rest unique", func(i int) int { return i * min(i%4, 1) }, false},
		{"unique", func(i int) int { return i }, false},
		{"few and then unique", func(i int) int { return max(i, 140_000) }, false},
	} {
		f := newFixture(t, catalog.Options{})
		at := func(i int) string { return strconv.Itoa(c.at(i)) }
		f.check(f.create(define("t", types.Varchar), rowsOf(varchars(rows, at))))
		before := f.table("t")
		for _, added := range []string{at(5), "+new", "zebra"} {
			f.check(f.insert("t", rowsOf(varchars(1, func(int) string { return added }))))
			if f.table("t").Stats(0).Dictionary != c.coded {
				t.Errorf("%s: after adding %q, Dictionary is not %v", c.name, added, c.coded)
			}
		}
		for _, version := range []plan.Source{before, f.table("t")} {
			row := 0
			f.eachChunk(version, func(v *batch.Vector, stats plan.Stats) {
				if row == 0 {
					checkStrings(t, v, stats)
				}
				for i := 0; i < v.Len && row < rows; i, row = i+1, row+1 {
					if string(v.Bytes(i)) != at(row) {
						t.Fatalf("%s: row %d is %q", c.name, row, v.Bytes(i))
					}
				}
			})
		}
	}
}

func checkStrings(t *testing.T, v *batch.Vector, stats plan.Stats) {
	least, greatest := string(v.Bytes(0)), ""
	for row := range v.Len {
		least, greatest = min(least, string(v.Bytes(row))), max(greatest, string(v.Bytes(row)))
	}
	if stats.Min.Str != least || stats.Max.Str != greatest {
		t.Errorf("the range is %q to %q, not %+v", least, greatest, stats)
	}
}

func TestDictionariesAscend(t *testing.T) {
	f, random := newFixture(t, catalog.Options{}), rand.New(rand.NewPCG(1, 1))
	f.check(f.create(define("t", types.Varchar), rowsOf(varchars(3000, func(int) string {
		return strings.Repeat("\x00", random.IntN(80)) + []string{"", "\x01", "a", "é"}[random.IntN(4)]
	}))))
	entries := batchtest.Read(f.table("t").Segments().Chunks(0)[0].Vector.Dict)
	for i := 1; i < len(entries); i++ {
		if entries[i-1].Str >= entries[i].Str {
			t.Fatalf("%q comes before %q", entries[i-1].Str, entries[i].Str)
		}
	}
}

func TestTinyInsertsLeaveFewChunks(t *testing.T) {
	const inserts = 6000
	f := newFixture(t, catalog.Options{})
	definition := define("t", types.BigInt, types.Varchar, types.Varchar)
	definition.Keys = []schema.Key{{Ordinals: []int{0}, Primary: true}, {Ordinals: []int{2}}}
	f.check(f.create(definition))
	for i := range inserts {
		tag, unique := strconv.Itoa(i/100), strconv.Itoa(i)
		f.check(f.insert("t", rowsOf(bigints(int64(i)), varchars(1, func(int) string { return tag }), varchars(1, func(int) string { return unique }))))
	}
	table := f.table("t")
	if chunks := len(table.Segments().List); chunks > 8 || !table.Stats(1).Dictionary {
		t.Errorf("%d chunks, and %+v", chunks, table.Stats(1))
	}
	got, err := f.scan(table)
	f.check(err)
	for i := range inserts {
		if got[0][i].Int.Int64() != int64(i) || got[1][i].Str != strconv.Itoa(i/100) || got[2][i].Str != strconv.Itoa(i) {
			t.Fatalf("row %d is wrong", i)
		}
	}
}

func TestFailedWritesChangeNothing(t *testing.T) {
	f := newFixture(t, catalog.Options{})
	definition := define("t", types.BigInt, types.BigInt)
	definition.Keys = []schema.Key{{Ordinals: []int{0}, Primary: true}, {Ordinals: []int{1}}}
	null := batch.FromValues(types.BigInt, []value.Value{value.Null(types.BigInt)})
	f.check(f.create(definition, rowsOf(bigints(1, 2), bigints(10, 20)), rowsOf(bigints(3), null), rowsOf(bigints(4), null)))
	f.wantError(f.insert("t", rowsOf(bigints(5, 2), bigints(50, 60))), sqlerr.Constraint, "a: 2", "primary key")
	f.wantError(f.insert("t", rowsOf(bigints(5, 6), bigints(50, 50))), sqlerr.Constraint, "b: 50", "unique")
	f.wantError(f.insert("t", rowsOf(null, bigints(50))), sqlerr.Constraint, "NOT NULL", "t.a")

	many := sequence(300_000, func(i int) int64 { return int64(i) + 100 })
	broken := errors.New("broken")
	s := f.snapshot("T")
	if _, err := s.Append(inMain("T"), &stream{batches: []*batch.Batch{rowsOf(many, many)}, err: broken}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	s.Close()
	f.pool.SetLimit(1 << 20)
	f.wantError(f.insert("t", rowsOf(many, many)), sqlerr.Resource)
	f.pool.SetLimit(1 << 30)

	f.check(f.insert("t", rowsOf(bigints(5, 6), bigints(50, 60)), rowsOf(many, many)))
	f.wantError(f.insert("t", rowsOf(bigints(7), bigints(200_000))), sqlerr.Constraint)
	if rows, _ := f.table("t").Rows(); rows != 300_006 {
		t.Errorf("%d rows", rows)
	}
}

// flag is set when a chunk retires.
type flag bool

func (f *flag) Forget(*plan.Chunk) { *f = true }

func TestSnapshotsOutliveDrops(t *testing.T) {
	f := newFixture(t, catalog.Options{})
	f.check(f.create(define("Orders", types.BigInt), rowsOf(bigints(1, 2))))
	f.wantError(f.create(define("ORDERS", types.BigInt)), sqlerr.Name, "already exists")
	reader, retired := f.snapshot(""), flag(false)
	reader.Lookup("orders").Table.Segments().Chunks(0)[0].Watch(&retired)

	writer := f.snapshot("orders")
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := f.session.Snapshot(ctx, 1, writing("ORDERS"))
	f.wantError(err, sqlerr.Canceled)
	f.wantError(writer.Drop(schema.ViewKind, inMain("orders"), false), sqlerr.Type, "not a view")
	f.check(writer.Drop(schema.TableKind, inMain("orders"), false))
	f.check(writer.Commit())
	writer.Close()

	got, err := f.scan(reader.Lookup("orders").Table)
	f.check(err)
	if len(got[0]) != 2 || bool(retired) || f.snapshot("").Lookup("orders") != nil {
		t.Errorf("read %v; retired is %v", got, retired)
	}
	reader.Close()
	if !bool(retired) || f.pool.Used() != 0 {
		t.Errorf("retired is %v, with %d bytes in use", retired, f.pool.Used())
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writers, rounds = 8, 25
	f := newFixture(t, catalog.Options{})
	f.check(f.create(define("counter", types.BigInt), rowsOf(bigints(0))))
	f.check(f.create(define("log", types.BigInt)))
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for range rounds {
				s := f.snapshot("counter")
				next := s.Lookup("counter").Table.Stats(0).Max.Int.Int64() + 1
				if _, err := s.Change(inMain("counter"), change.Stream{Action: change.Delete}); err != nil {
					t.Error(err)
				}
				_, err := s.Append(inMain("counter"), &stream{batches: []*batch.Batch{rowsOf(bigints(next))}})
				err = errors.Join(err, s.Commit())
				s.Close()
				if err := errors.Join(err, f.insert("log", rowsOf(bigints(next)))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	logged, _ := f.table("log").Rows()
	if count := f.table("counter").Stats(0).Max.Int.Int64(); count != writers*rounds || logged != count {
		t.Errorf("counted %d and logged %d", count, logged)
	}
}

func TestKeysHoldAfterALargeFailedInsert(t *testing.T) {
	const rows = 150_000
	f := newFixture(t, catalog.Options{})
	definition := define("t", types.BigInt, types.BigInt)
	definition.Keys = []schema.Key{{Ordinals: []int{0}}, {Ordinals: []int{1}}}
	f.check(f.create(definition, rowsOf(bigints(-1), bigints(-1))))
	many := sequence(rows, func(i int) int64 { return int64(i) })
	f.wantError(f.insert("t", rowsOf(many, many), rowsOf(bigints(rows), bigints(-1))), sqlerr.Constraint, "b: -1")
	f.check(f.insert("t", rowsOf(bigints(7), bigints(7))))
	f.wantError(f.insert("t", rowsOf(bigints(-1), bigints(8))), sqlerr.Constraint, "a: -1")
	f.wantError(f.insert("t", rowsOf(bigints(8), bigints(7))), sqlerr.Constraint, "b: 7")
}
