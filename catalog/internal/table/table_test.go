package table

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

func bigints(count int, at func(i int64) int64) *batch.Vector {
	values := make([]int64, count)
	for i := range values {
		values[i] = at(int64(i))
	}
	return &batch.Vector{Type: types.BigInt, Storage: types.Int64, Len: count, Values: mem.Of(values)}
}

func one(number int64) *batch.Vector { return bigints(1, func(int64) int64 { return number }) }

func oneText(s string) *batch.Vector {
	return batch.FromValues(types.Varchar, []value.Value{value.Varchar(s)})
}

func rowsOf(columns ...*batch.Vector) backend.Stream {
	return backend.Replay([]*batch.Batch{{Rows: columns[0].Len, Columns: columns}})
}

func scattered(i int64) int64 { return int64(mix(uint64(i)) >> 1) }

// accounts has a primary key, a balance, and one of ten tags.
func (r *rig) accounts(count int, key func(int64) int64) *Table {
	empty := New(&schema.Definition{
		Name: "accounts", Keys: []schema.Key{{Ordinals: []int{0}, Primary: true}},
		Columns: []schema.Column{{Name: "id", Type: types.BigInt, NotNull: true}, {Name: "balance", Type: types.BigInt}, {Name: "tag", Type: types.Varchar}},
	}, r.storage)
	var entries []value.Value
	for i := range 10 {
		entries = append(entries, value.Varchar(strconv.Itoa(i)))
	}
	tags := bigints(count, func(i int64) int64 { return i % 10 })
	tags.Type, tags.Dict = types.Varchar, batch.FromValues(types.Varchar, entries)
	next, _ := r.apply(empty, change.Stream{Rows: rowsOf(bigints(count, key), bigints(count, scattered), tags)})
	return next
}

// apply commits a change, and releases the version before. It counts the bytes of the records that it wrote.
func (r *rig) apply(t *Table, changes change.Stream) (next *Table, written int) {
	r.Helper()
	changed, _, err := t.Apply(r.Context(), r.Resources, changes)
	r.must(err)
	return r.commit(t, changed)
}

func (r *rig) commit(t, changed *Table) (next *Table, written int) {
	defer t.Release()
	defer changed.Release()
	next, err := changed.Commit(r.Context(), r.Resources, t)
	if r.must(err); r.storage != nil {
		written = r.record(t, next)
	}
	return next, written
}

func inMemoryAndStored(t *testing.T, test func(*rig)) {
	t.Run("in memory", func(t *testing.T) { test(newRig(t, 1, 1<<30, false)) })
	t.Run("stored", func(t *testing.T) { test(newRig(t, 1, 1<<30, true)) })
}

func TestOneRowChangesCopyNoColumn(t *testing.T) {
	const rows = 3 * segmentRows
	inMemoryAndStored(t, func(r *rig) {
		table := r.accounts(rows, func(i int64) int64 { return i })
		files, used, first := table.Files(), r.Pool.Used(), table.Segments().Chunks(1)[0]
		for _, changes := range []change.Stream{
			{Action: change.Update, Rows: rowsOf(one(segmentRows+5), one(-1), oneText("new")), Updated: []int{1, 2}},
			{Action: change.Delete, Rows: rowsOf(one(segmentRows + 6))},
			{Action: change.Insert, Rows: rowsOf(one(-7), one(0), oneText("newer"))},
		} {
			var written int
			if table, written = r.apply(table, changes); written > 1024 || r.Pool.Used() > used+4096 || !slices.Equal(table.Files(), files) {
				r.Errorf("action %d recorded %d bytes, took %d more, and left %d files", changes.Action, written, r.Pool.Used()-used, len(table.Files()))
			}
		}
		if table.Segments().Chunks(1)[0] != first || !table.Stats(2).Dictionary || !table.Stats(0).Unique {
			r.Errorf("an untouched chunk was replaced, or a proof was lost: %+v", table.Stats(2))
		}
		if tags := r.column(table, 2); len(tags) != rows || tags[segmentRows+5].Str != "new" || tags[segmentRows+6].Str != "9" || tags[rows-1].Str != "newer" {
			r.Error("the tags are wrong")
		}
		table.Release()
	})
}

func TestScatteredKeysAreIndexedOnce(t *testing.T) {
	const rows = 2 * segmentRows
	inMemoryAndStored(t, func(r *rig) {
		table := r.accounts(rows, scattered)
		var built []uint32
		for i := range int64(8) {
			id := i * 30011
			found := r.column(table, 3, plan.Hint{Ordinal: 0, Compare: function.Equal, Value: value.Int(types.BigInt, scattered(id))})
			if len(found) != 1 || found[0].Int.Int64() != id {
				r.Fatalf("found %v for row %d", found, id)
			}
			_, _, err := table.Apply(r.Context(), r.Resources, change.Stream{Rows: rowsOf(one(scattered(id)), one(0), oneText(""))})
			if !sqlerr.Is(err, sqlerr.Constraint) {
				r.Fatalf("repeating a key gave %v", err)
			}
			table, _ = r.apply(table, change.Stream{Action: change.Delete, Rows: rowsOf(one(id))})
			table, _ = r.apply(table, change.Stream{Rows: rowsOf(one(scattered(id)), one(0), oneText(""))})
			slots := mem.View[uint32](table.segments[0].index([]int{0}, false).slots)
			if i > 0 && (len(slots) == 0 || built != nil && &slots[0] != &built[0]) {
				r.Fatalf("round %d has no index, or another", i)
			}
			built = slots
		}
		table.Release()
	})
}

// space is what a table takes in memory and in files.
func (r *rig) space(t *Table) int64 {
	bytes, seen := r.Pool.Used(), map[*file]bool{nil: true}
	for _, each := range t.segments {
		for _, c := range each.chunks {
			if !seen[c.file] {
				seen[c.file], bytes = true, bytes+c.file.bytes
			}
		}
	}
	return bytes
}

func TestSpaceIsReclaimed(t *testing.T) {
	const rows = 2 * segmentRows
	inMemoryAndStored(t, func(r *rig) {
		table := r.accounts(rows, func(i int64) int64 { return i })
		full := r.space(table)
		for range 3 {
			all := bigints(rows, func(i int64) int64 { return i })
			table, _ = r.apply(table, change.Stream{Action: change.Update, Rows: rowsOf(all, bigints(rows, scattered)), Updated: []int{1}})
		}
		if now := r.space(table); now > full*11/10 {
			r.Errorf("updates grew the table from %d to %d bytes", full, now)
		}
		table, _ = r.apply(table, change.Stream{Action: change.Delete, Rows: rowsOf(bigints(rows/4, func(i int64) int64 { return 4 * i }))})
		compacted, err := table.Compact(r.Context(), r.Resources)
		r.must(err)
		if table, _ = r.commit(table, compacted); r.space(table) > full*4/5 {
			r.Errorf("Compact left %d of %d bytes", r.space(table), full)
		}
		table, _ = r.apply(table, change.Stream{Action: change.Delete, Rows: rowsOf(bigints(rows/2, func(i int64) int64 { return 2*i + 1 }))})
		if now := r.space(table); now > full*3/10 || len(table.segments) != 1 {
			r.Errorf("deleting left %d of %d bytes, in %d segments", now, full, len(table.segments))
		}
		for i, id := range r.column(table, 3) {
			if id.Int.Int64() != int64(4*i+2) {
				r.Fatalf("row %d has the id %v", i, id.Int)
			}
		}
		table, _ = r.apply(table, change.Stream{Action: change.Delete})
		if r.space(table) > 1024 || len(r.records) > 2 {
			r.Errorf("an empty table takes %d bytes and %d records", r.space(table), len(r.records))
		}
		table.Release()
	})
}

func TestAlterChecksNewConstraints(t *testing.T) {
	inMemoryAndStored(t, func(r *rig) {
		table := r.accounts(5000, scattered)
		null := batch.FromValues(types.BigInt, []value.Value{value.Null(types.BigInt)})
		table, _ = r.apply(table, change.Stream{Action: change.Update, Rows: rowsOf(one(7), null), Updated: []int{1}})
		alter := func(edit func(*schema.Definition)) error {
			definition := table.definition.Clone()
			edit(&definition)
			next, err := table.Alter(r.Context(), r.Resources, &definition, []int{0, 1, 2}, nil)
			if err == nil {
				table, _ = r.commit(table, next)
			}
			return err
		}
		notNull := func(d *schema.Definition) { d.Columns[1].NotNull = true }
		keyOn := func(ordinals ...int) func(*schema.Definition) {
			return func(d *schema.Definition) { d.Keys = append(d.Keys, schema.Key{Ordinals: ordinals}) }
		}
		if err := alter(notNull); !sqlerr.Is(err, sqlerr.Constraint) {
			r.Errorf("NOT NULL over a NULL gave %v", err)
		}
		if err := alter(keyOn(2)); !sqlerr.Is(err, sqlerr.Constraint) {
			r.Errorf("a key over repeats gave %v", err)
		}
		r.must(alter(keyOn(2, 1)))
		table, _ = r.apply(table, change.Stream{Action: change.Delete, Rows: rowsOf(one(7))})
		r.must(alter(notNull))
		table.Release()
	})
}

// The catalog's checksums catch damage first, but a record must not crash the engine if one does not.
func TestMalformedRecordsAreErrors(t *testing.T) {
	r := newRig(t, 1, 1<<30, true)
	table := r.accounts(5000, scattered)
	table, _ = r.apply(table, change.Stream{Action: change.Update, Rows: rowsOf(one(7), oneText("new")), Updated: []int{2}})
	table, _ = r.apply(table, change.Stream{Action: change.Delete, Rows: rowsOf(one(70))})
	table, _ = r.apply(table, change.Stream{Rows: rowsOf(one(1), one(2), oneText("inline"))})
	defer table.Release()
	for key, record := range r.records {
		for size := range min(len(record), 400) {
			records := maps.Clone(r.records)
			records[key] = record[:size]
			if _, err := r.load(table, records); !sqlerr.Is(err, sqlerr.File) {
				t.Fatalf("%d bytes of the record %q gave %v", size, key, err)
			}
		}
	}
}
