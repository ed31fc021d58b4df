package eval

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/simd"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

// entryCache computes an expression of one string column once for each entry of its dictionary.
type entryCache struct {
	direct      *node
	sharedCache *SharedCache
	number      int // the same for each worker that shares the cache

	*entryResults // of the dictionary last seen, or nil
	filled        bool
}

// perEntry wraps a node in an entryCache, if that could save work.
func (c *compiler) perEntry(n *node) *node {
	if c.inLambda || !n.readsOneString() || n.source.Op == expr.Column || n.source.Is(function.IsNull) && n.args[0] == n.reads {
		return n
	}
	if c.perEntries[n] == nil {
		wrapper := *n
		wrapper.cache, wrapper.within = &entryCache{direct: n, sharedCache: c.sharedCache, number: len(c.perEntries)}, nil
		wrapper.compute = wrapper.cache.compute
		c.perEntries[n] = &wrapper
	}
	return c.perEntries[n]
}

// ready reports whether the results are there for the frame's dictionary, and computes them if the
// time has come.
func (d *entryCache) ready(f *frame) bool {
	dict := f.input.Columns[d.direct.reads.position].Dict
	if dict == nil {
		return false
	}
	if d.entryResults == nil || dict != d.dict {
		d.entryResults, d.filled = d.sharedCache.resultsFor(d.number, dict), false
	}
	if !d.filled && d.rowsSeen.Add(int64(f.count)) > d.patience(f) {
		d.fill(f.workspace, d.direct.source, d.sharedCache)
		d.filled = true
	}
	return d.filled && d.results != nil
}

// patience is how many rows are computed directly first, which bounds the waste where few arrive. A large dictionary's
// rows each miss the cache, so it waits less if more of them are expected than it has entries.
func (d *entryCache) patience(f *frame) int64 {
	if isLarge(d.dict) && d.sharedCache != nil && d.sharedCache.expectedRows*float64(f.count) > float64(d.dict.Len*f.input.Rows) {
		return int64(d.dict.Len / 16)
	}
	return int64(d.dict.Len / 2)
}

// keep selects the rows of f for which a predicate is TRUE, straight from their codes. It declines
// where an entry failed or a row is NULL.
func (d *entryCache) keep(f *frame) (kept []int32, ok bool) {
	coded := f.input.Columns[d.direct.reads.position]
	if coded.Nullable() || !d.ready(f) || d.failed != nil || d.entries.Nullable() {
		return nil, false
	}
	kept, span := temporary[int32](f.workspace, f.count), uint32(d.dict.Len)
	switch coded.Storage {
	case types.Int8:
		return simd.KeepMembers(kept, f.inputRows(), storedFor[int8](f, coded), 0, span, d.holding), true
	case types.Int16:
		return simd.KeepMembers(kept, f.inputRows(), storedFor[int16](f, coded), 0, span, d.holding), true
	case types.Int32:
		return simd.KeepMembers(kept, f.inputRows(), storedFor[int32](f, coded), 0, span, d.holding), true
	}
	return nil, false
}

func (d *entryCache) compute(f *frame, n *node) *column {
	if !d.ready(f) {
		return f.eval(d.direct)
	}
	coded := f.eval(n.reads)
	codes := temporary[int32](f.workspace, f.count)
	batch.Convert(mem.Of(codes), types.Int32, &coded.Vector)
	for row := range nullRows(coded.valid(), f.count) {
		codes[row] = int32(d.dict.Len)
	}
	if d.failed != nil && slices.ContainsFunc(codes, func(code int32) bool { return d.failed[code] }) {
		return f.eval(d.direct)
	}
	table := d.entries
	if coded.Nullable() {
		table = d.results
	}
	return f.adopt(f.take(&f.scratch, table, codes))
}
