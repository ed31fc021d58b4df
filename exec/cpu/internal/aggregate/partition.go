package aggregate

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
)

const partitionCount = 256

// partition is the groups whose hashes start with one byte, or whose keys lie in one range.
type partition struct {
	mutex sync.Mutex
	table *table // what has been merged so far, or nil
}

// run is either rows or a table's groups that a worker has set aside, arranged by partition. It is
// immutable.
type run struct {
	morsel int64 // of the rows, if their order matters
	rows   *batch.Batch
	table  *table
	groups column.Array[int32]
	starts [partitionCount + 1]int32
}

// appendBuckets adds the partition of each key.
func (a *Aggregation) appendBuckets(scratch *batch.Scratch, buckets []uint8, packed *keys.Packed) []uint8 {
	words, shift, used := packed.Words[0], bits.TrailingZeros(uint(a.rangeSize)), len(buckets)
	if a.rangeSize == 0 {
		words, shift = packed.Hashes(scratch), 56
	}
	buckets = slices.Grow(buckets, len(words))[:used+len(words)]
	for i, word := range words {
		buckets[used+i] = uint8(word >> (shift & 63))
	}
	return buckets
}

// arrange lists by partition the entries with those buckets, which are numbered from first.
func (r *run) arrange(into []int32, buckets []uint8, first int32) {
	for _, bucket := range buckets {
		r.starts[int(bucket)+1]++
	}
	for p := range partitionCount {
		r.starts[p+1] += r.starts[p]
	}
	next := r.starts
	for i, bucket := range buckets {
		into[next[bucket]] = first + int32(i)
		next[bucket]++
	}
}

func (r *run) release() {
	r.rows.Release()
	r.table.release()
	r.groups.Release()
}

// absorb merges one partition of some runs into its table.
func (a *Aggregation) absorb(scratch *batch.Scratch, p int, runs []*run) (err error) {
	target := &a.partitions[p]
	target.mutex.Lock()
	defer target.mutex.Unlock()
	before := 0
	if target.table != nil {
		before = target.table.bytes()
	} else if !slices.ContainsFunc(runs, func(r *run) bool { return r.starts[p] < r.starts[p+1] }) {
		return nil
	} else if target.table, err = a.newPartitionTable(p); err != nil {
		return err
	}
	for _, r := range runs {
		start, end := int(r.starts[p]), int(r.starts[p+1])
		if r.table != nil {
			err = target.table.merge(scratch, r.table, r.groups.Values[start:end])
		}
		for ; r.rows != nil && start < end && err == nil; start += flow.MaxVectorRows {
			scratch.Reset()
			err = target.table.add(scratch, r.rows.Slice(start, min(start+flow.MaxVectorRows, end)))
		}
		if err != nil {
			return err
		}
	}
	a.lastSize.Store(int64(target.table.groups()))
	a.mergedBytes.Add(int64(target.table.bytes() - before))
	return nil
}

// grew merges a worker's runs early once they are large, so that memory follows the number of groups
// and not of rows. Waiting until they rival the merged tables keeps the visits to those worthwhile.
func (l *local) grew(size int) error {
	l.runBytes += size
	allowed := min(int64(l.runRows())<<14, l.env.Memory.Limit()/8)
	if l.finished || l.ordered || int64(l.runBytes) < max(allowed, l.mergedBytes.Load())/int64(l.env.Threads) {
		return nil
	}
	for i := range partitionCount {
		if err := flow.Poll(l.ctx); err != nil {
			return err
		}
		if err := l.absorb(&l.scratch, (i+l.number*partitionCount/l.env.Threads)%partitionCount, l.runs); err != nil {
			return err
		}
	}
	l.releaseRuns()
	return nil
}

// hashedSource merges what the workers hold: at once if it is little, and otherwise partition by
// partition as the rows are asked for.
func (a *Aggregation) hashedSource() (*flow.Source, error) {
	var tables []*table
	groups, split := 0, a.mergedBytes.Load() > 0 || a.overflow.parts != nil
	for _, each := range a.locals {
		if each.table != nil {
			tables, groups = append(tables, each.table), groups+each.table.keys.Len()
		}
		split = split || len(each.runs) > 0 || each.pending != nil || each.table != nil && each.table.appends
	}
	switch {
	case split || len(tables) > 1 && groups > a.env.TaskRows()/2:
		return a.partitionedSource()
	case len(tables) == 0:
		return a.env.Generated(0, nil), nil
	}
	var scratch batch.Scratch
	for _, other := range tables[1:] {
		if err := tables[0].merge(&scratch, other, column.Sequence(&batch.Scratch{}, 1, other.keys.Len()+1)); err != nil {
			return nil, err
		}
	}
	return a.env.Generated(tables[0].keys.Len(), tables[0].results), nil
}

func (a *Aggregation) partitionedSource() (*flow.Source, error) {
	a.finished = true
	if a.env.Note(a.node, "partitioned by hash"); a.rangeSize > 0 {
		a.env.Note(a.node, "partitioned by range")
	}
	err := a.env.Parallel(a.ctx, len(a.locals), func(_, i int) error {
		return cmp.Or(a.locals[i].retireRows(), a.locals[i].retireTable())
	})
	if err != nil {
		return nil, err
	}
	var runs []*run
	for _, each := range a.locals {
		runs = append(runs, each.runs...)
	}
	slices.SortStableFunc(runs, func(x, y *run) int { return cmp.Compare(x.morsel, y.morsel) })
	next := 0
	return &flow.Source{Rows: flow.Unknown, Next: func(context.Context, int) (flow.Morsel, error) {
		p := next
		if next++; p >= partitionCount {
			return nil, nil
		}
		return func(worker *flow.Worker, emit flow.Emit) error {
			err := a.absorb(&worker.Scratch, p, runs)
			if err == nil && a.overflow.parts != nil {
				return a.emitWithOverflow(worker, p, emit)
			}
			if err != nil || a.partitions[p].table == nil {
				return err
			}
			merged := a.partitions[p].table
			a.partitions[p].table = nil
			defer a.recycle(merged)
			return a.emitTable(worker, merged, emit)
		}, nil
	}}, nil
}

func (a *Aggregation) emitTable(worker *flow.Worker, t *table, emit flow.Emit) error {
	if a.marked && t.keys == nil {
		return a.emitMarked(worker, t, emit)
	}
	if a.ordered {
		if err := t.finishCollections(a.ctx, a.env.Serial()); err != nil {
			return err
		}
		return a.env.GenerateMetered(worker, 0, t.groups(), t.results, emit)
	}
	return a.env.Generate(worker, 0, t.groups(), t.results, emit)
}
