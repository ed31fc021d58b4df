package table

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// rig stands in for the catalog. It fails a test that leaks memory or files.
type rig struct {
	testing.TB
	parallel.Resources
	random *rand.Rand

	storage   *Storage // nil in memory
	records   map[string][]byte
	reopening bool // files are kept meanwhile
}

func newRig(t testing.TB, seed uint64, limit int64, stored bool) *rig {
	r := &rig{TB: t, Resources: parallel.Resources{Pool: mem.NewPool(limit), Threads: 2}, random: rand.New(rand.NewPCG(seed, 19)), records: map[string][]byte{}}
	if stored {
		folder := store.NewFolder(vfs.Disk, t.TempDir(), hostcache.New(r.Pool))
		r.storage = &Storage{Folder: folder, Unused: func(id store.FileID) {
			if !r.reopening {
				_ = folder.Remove(id) // the check below finds any that stays
			}
		}}
	}
	t.Cleanup(func() {
		if t.Failed() {
			return
		}
		if stored {
			if left, err := r.storage.Folder.Files(); err != nil || len(left) > 0 {
				t.Errorf("files are left: %v, %v", left, err)
			}
			r.storage.Folder.Close()
		}
		if r.Pool.Used() != 0 || r.Pool.Spare() != 0 {
			t.Errorf("%d bytes leaked, and %d are still cached", r.Pool.Used(), r.Pool.Spare())
		}
	})
	return r
}

func (r *rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// record brings the records up to date, and returns how many bytes that wrote.
func (r *rig) record(previous, next *Table) (written int) {
	r.must(next.Records(r.Pool, previous, func(key, record []byte) error {
		r.records[string(key)], written = record, written+len(record)
		return nil
	}, func(key []byte) error {
		delete(r.records, string(key))
		return nil
	}))
	return written
}

// reopen releases a table's only version, and makes it again from the records.
func (r *rig) reopen(t *Table) *Table {
	r.reopening = true
	t.Release()
	r.reopening = false
	loaded, err := r.load(t, r.records)
	r.must(err)
	return loaded
}

func (r *rig) load(like *Table, records map[string][]byte) (*Table, error) {
	return Load(r.Context(), r.Resources, like.definition, r.storage, func(yield func(key, record []byte) bool) {
		for _, key := range slices.Sorted(maps.Keys(records)) {
			if !yield([]byte(key), records[key]) {
				return
			}
		}
	})
}

func (r *rig) scan(t *Table, ordinals []int, hints []plan.Hint, visit func(*batch.Batch)) {
	scanner, err := t.Open(r.Context(), plan.ScanRequest{Ordinals: ordinals, Hints: hints, Memory: r.Pool, Threads: r.Threads})
	r.must(err)
	defer scanner.Close()
	for {
		part, err := scanner.Next(r.Context())
		if r.must(err); part == nil {
			return
		}
		r.must(part(r.Context(), func(rows *batch.Batch) error { visit(rows); return nil }))
	}
}

func (r *rig) column(t *Table, ordinal int, hints ...plan.Hint) (values []value.Value) {
	r.scan(t, []int{ordinal}, hints, func(rows *batch.Batch) { values = append(values, batchtest.Read(rows.Columns[0])...) })
	return values
}

// checkStats fails if statistics claim something that is untrue of the values.
func (r *rig) checkStats(stats *plan.Stats, values []value.Value) {
	r.Helper()
	var nulls int64
	var valid []*value.Value
	for i := range values {
		if values[i].Null {
			nulls++
		} else {
			valid = append(valid, &values[i])
		}
	}
	compare := func(a, b *value.Value) int { return value.Compare(*a, *b) }
	sound := stats.Nulls == nulls || stats.NullsUnknown && stats.Nulls < nulls
	sound = sound && (!stats.Ascending || nulls == 0 && slices.IsSortedFunc(valid, compare))
	if len(valid) > 0 && !values[0].Type.IsNested() {
		below, above := compare(&stats.Min, slices.MinFunc(valid, compare)), compare(slices.MaxFunc(valid, compare), &stats.Max)
		sound = sound && stats.HasRange && below <= 0 && above <= 0 && (stats.Loose || below == 0 && above == 0)
	}
	if stats.NoNegativeZero {
		sound = sound && !slices.ContainsFunc(valid, func(v *value.Value) bool { return v.Type.IsFloat() && value.FloatOrder(v.Float) == -1 })
	}
	if count := len(valid); stats.Unique {
		slices.SortFunc(valid, compare)
		sound = sound && len(slices.CompactFunc(valid, func(a, b *value.Value) bool { return compare(a, b) == 0 })) == count
	}
	if !sound || !stats.Exact {
		r.Fatalf("wrong statistics for %d values with %d NULLs: %+v", len(values), nulls, *stats)
	}
}
