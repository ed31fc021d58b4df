package join

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// rangeIndex finds the rows of a bucket that may meet a join's bounds. Each bound is in the form stored <= limit.
//
// A bucket's rows are sorted by the first bound, so those that meet it are a prefix. A tree of the second bound's least
// values then leads from one row that meets both to the one before it, in logarithmic time.
type rangeIndex struct {
	bounds  []plan.JoinBound
	entries column.Array[entry]
	starts  column.Array[int32] // in entries, by bucket, and then the end
	places  column.Array[int32] // in entries, by row number
	least   column.Array[int64] // a binary heap, whose second half has a leaf for each entry
}

type entry struct {
	first int64
	row   int32 // numbered from 1
}

// search is one left row's way through the index.
type search struct {
	limits [2]int64
	start  int32
}

// hasLongChains reports whether a key has enough rows, on average, to be worth searching.
func (x *index) hasLongChains(rows int) bool {
	used := 0
	for _, head := range x.heads.Values {
		used += column.Bool(head != 0)
	}
	return rows >= plan.SearchedFrom*max(used, 1)
}

func (r *rangeIndex) build(ctx context.Context, env *flow.Env, x *index, rows *batch.Batch, columns []plan.Column) error {
	var stored column.Array[search]
	defer stored.Release()
	leaves := 1 << bits.Len(uint(rows.Rows))
	err := cmp.Or(stored.Make(env.Memory, rows.Rows), r.entries.Make(env.Memory, rows.Rows), r.places.Make(env.Memory, rows.Rows+1),
		r.starts.Make(env.Memory, len(x.heads.Values)+1), r.least.Make(env.Memory, 2*leaves))
	if err != nil {
		return err
	}
	readers := make([]*boundReader, env.Threads)
	err = env.Ranges(ctx, rows.Rows, func(slot, start, end int) (err error) {
		if readers[slot] == nil {
			readers[slot], err = newBoundReader(ctx, r.bounds, columns, true)
		}
		for ; start < end && err == nil; start += env.VectorRows {
			last := min(start+env.VectorRows, end)
			err = readers[slot].read(rows.Slice(start, last), nil, stored.Values[start:last])
		}
		return err
	})
	count := 0
	for bucket := 0; bucket < len(x.heads.Values) && err == nil; bucket++ {
		start := count
		for row := x.heads.Values[bucket]; row != 0; row = x.next.Values[row] {
			if each := stored.Values[row-1]; each.start != unmatchable {
				r.entries.Values[count] = entry{each.limits[0], row}
				count++
			}
		}
		r.starts.Values[bucket], r.starts.Values[bucket+1] = int32(start), int32(count)
		err = sortEntries(ctx, r.entries.Values[start:count])
	}
	if err != nil {
		return err
	}
	least := r.least.Values
	for at := range leaves {
		if least[leaves+at] = math.MaxInt64; at < count {
			row := r.entries.Values[at].row
			least[leaves+at], r.places.Values[row] = stored.Values[row-1].limits[1], int32(at)
		}
	}
	for node := leaves - 1; node > 0; node-- {
		least[node] = min(least[2*node], least[2*node+1])
	}
	return nil
}

// sortEntries splits a long run by its leading bits, so that it soon notices a cancellation.
func sortEntries(ctx context.Context, entries []entry) error {
	const longRun = 1 << 12
	if len(entries) >= longRun {
		if err := ctx.Err(); err != nil {
			return err
		}
		least, greatest := entries[0].first, entries[0].first
		for _, each := range entries {
			least, greatest = min(least, each.first), max(greatest, each.first)
		}
		if least < greatest {
			middle, low := least+int64(uint64(greatest-least)/2), 0
			for i, each := range entries {
				entries[i], entries[low] = entries[low], each
				low += column.Bool(each.first <= middle)
			}
			return cmp.Or(sortEntries(ctx, entries[:low]), sortEntries(ctx, entries[low:]))
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.first != b.first {
			return cmp.Compare(a.first, b.first)
		}
		return int(b.row - a.row)
	})
	return nil
}

// start writes the first candidate of each chosen row, or 0. All the rows halve their ranges together, so that their
// cache misses overlap.
func (r *rangeIndex) start(scratch *batch.Scratch, searches []search, rows []int32, buckets []uint32, links []int32) {
	entries, sizes := r.entries.Values, batch.Temporary[int32](scratch, len(rows))
	longest := int32(0)
	for i, row := range rows {
		links[i], sizes[i] = r.starts.Values[buckets[i]], r.starts.Values[buckets[i]+1]-r.starts.Values[buckets[i]]
		if searches[row].start == unmatchable {
			sizes[i] = 0
		}
		searches[row].start, longest = links[i], max(longest, sizes[i])
	}
	for ; longest > 0; longest /= 2 {
		for i, row := range rows {
			if size := sizes[i]; size > 0 {
				within := int32(column.Bool(entries[links[i]+size/2].first <= searches[row].limits[0]))
				links[i], sizes[i] = links[i]+within*(size/2+1), (size-within)/2
			}
		}
	}
	for i, row := range rows {
		links[i] = r.before(&searches[row], links[i])
	}
}

// before is the number of the last row before a place that meets the second bound, or 0.
func (r *rangeIndex) before(s *search, place int32) int32 {
	least, limit := r.least.Values, s.limits[1]
	leaves := len(least) / 2
	node, first := leaves+int(place), leaves+int(s.start)
	for ; node > first && (node&1 == 0 || least[node-1] > limit); node, first = node/2, first/2 {
	}
	if node <= first {
		return 0
	}
	for node--; node < leaves; {
		node = 2*node + column.Bool(least[2*node+1] <= limit)
	}
	if node-leaves < int(s.start) {
		return 0
	}
	return r.entries.Values[node-leaves].row
}

func (r *rangeIndex) release() {
	r.entries.Release()
	r.starts.Release()
	r.places.Release()
	r.least.Release()
}
