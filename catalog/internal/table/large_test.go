package table

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sys/mem"
)

func TestStringsAreSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 30, 5000} {
		var want [][]byte
		for range count { // long shared prefixes, strings that end within another, and both extreme bytes
			text := []byte(strings.Repeat("a", random.IntN(100)))
			for range random.IntN(12) {
				text = append(text, "\x00a\xff"[random.IntN(3)])
			}
			want = append(want, text)
		}
		slices.SortFunc(want, bytes.Compare)
		want = slices.CompactFunc(want, bytes.Equal)
		var every splitters
		for i := 3; i < len(want); i += 3 {
			every.add(want[i])
		}
		for i, text := range want {
			if got := every.bucketOf(text); got != i/3 {
				t.Fatalf("%q is in bucket %d, not %d", text, got, i/3)
			}
		}
		order := random.Perm(len(want))
		for rank, each := range new(stringSorter).sort(len(want), func(i int) []byte { return want[order[i]] }) {
			if order[each.position] != rank {
				t.Fatalf("of %d strings, %q came at %d", len(want), want[order[each.position]], rank)
			}
		}
	}
}

func TestLargeDictionariesAreKeptWhereTheyPayAndFit(t *testing.T) {
	const rows = 7 * segmentRows
	for _, c := range []struct {
		different, limit int64
		coded            bool
	}{{280_000, 1 << 30, true}, {400_000, 1 << 30, false}, {280_000, 24 << 20, false}} {
		text := func(row int64) string { return strconv.FormatInt(scattered(row*7919%c.different)>>24, 10) }
		data, offsets := []byte{}, []int64{0}
		for row := range int64(rows) {
			data = append(data, text(row)...)
			offsets = append(offsets, int64(len(data)))
		}
		r := newRig(t, 1, c.limit, false)
		empty := New(&schema.Definition{Name: "t", Columns: []schema.Column{{Name: "s", Type: types.Varchar}}}, nil)
		table, _ := r.apply(empty, change.Stream{Rows: rowsOf(&batch.Vector{Type: types.Varchar, Storage: types.Bytes, Len: rows, Values: mem.Of(data), Offsets: mem.Of(offsets)})})
		if stats := table.Stats(0); stats.Dictionary != c.coded || c.coded && stats.Distinct != float64(c.different) {
			t.Errorf("%+v gave %+v", c, stats)
		}
		row := 0
		r.scan(table, []int{0}, nil, func(part *batch.Batch) {
			for i := 0; i < part.Rows; i, row = i+1, row+1 {
				if got := part.Columns[0].Bytes(i); !bytes.Equal(got, data[offsets[row]:offsets[row+1]]) {
					t.Fatalf("row %d is %q", row, got)
				}
			}
		})
		table.Release()
	}
}
