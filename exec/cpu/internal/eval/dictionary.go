package eval

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/simd"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// entryCache computes an expression of one string column once for each entry of its dictionary.
type entryCache struct {
	direct *node

	dict     *batch.Vector
	rowsSeen int
	tried    bool
	results  *batch.Vector // for each entry, and then for NULL
	entries  *batch.Vector // the same less the last, which often leaves no NULLs to gather
	strings  *batch.Vector // the same as a dictionary, if they are strings
	holding  []uint64      // the same as bits, once keep has needed them
	failed   []bool        // or nil if none did
}

// perEntry wraps a node in an entryCache, if that could save work.
func (c *compiler) perEntry(n *node) *node {
	if !n.readsOneString() || n.source.Op == expr.Column || n.source.Is("is_null") && n.args[0] == n.reads {
		return n
	}
	if c.perEntries[n] == nil {
		wrapper := *n
		wrapper.cache, wrapper.within = &entryCache{direct: n}, nil
		wrapper.compute = wrapper.cache.compute
		c.perEntries[n] = &wrapper
	}
	return c.perEntries[n]
}

// ready reports whether the results are there for the frame's dictionary, and computes them if the
// time has come.
func (d *entryCache) ready(f *frame) bool {
	dict := f.input.Columns[d.direct.reads.position].Dict
	if dict != d.dict {
		*d = entryCache{direct: d.direct, dict: dict}
	}
	// Waiting until the rows have cost half as much as the entries would bounds the waste where a
	// dictionary is large and few of its rows arrive.
	if d.rowsSeen += f.count; dict != nil && !d.tried && 2*d.rowsSeen > dict.Len {
		d.fill(d.direct.reads.source)
	}
	return d.results != nil
}

// keep selects the rows of f for which a predicate is TRUE, straight from their codes. It declines
// where an entry failed or a row is NULL.
func (d *entryCache) keep(f *frame) (kept []int32, ok bool) {
	coded := f.input.Columns[d.direct.reads.position]
	if coded.Nullable() || !d.ready(f) || d.failed != nil || d.entries.Nullable() {
		return nil, false
	}
	if d.holding == nil {
		d.holding = make([]uint64, d.dict.Len/64+1)
		for code, verdict := range batch.Values[byte](d.entries) {
			d.holding[code>>6] |= uint64(verdict&1) << (code & 63)
		}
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
	if d.strings == nil {
		return f.adopt(f.take(&f.scratch, table, codes))
	}
	result := f.view(table, codes)
	result.Dict, result.isView = d.strings, false
	return result
}

// fill computes every entry. If that takes more than a batch may have, the rows are computed
// directly for as long as the dictionary lasts, since they may not use the entries at fault.
func (d *entryCache) fill(read *expr.Expr) {
	d.tried = true
	entries, err := batch.Concat(&batch.Scratch{}, read.Type, d.dict, batch.FromValues(read.Type, []value.Value{value.Null(read.Type)}))
	if err != nil {
		return
	}
	results, failed, err := Evaluator{}.Each(d.direct.source, entries)
	if err != nil {
		return
	}
	if len(failed) > 0 {
		d.failed = make([]bool, results.Len)
		for _, entry := range failed {
			d.failed[entry] = true
		}
	}
	d.results, d.entries = results, results.Slice(0, d.dict.Len)
	if d.entries.NullCount() == 0 {
		d.entries.Validity, d.entries.ValidityOffset = mem.Span{}, 0
	}
	if results.Storage == types.Bytes {
		d.strings = &batch.Vector{Type: results.Type, Storage: types.Bytes, Len: results.Len, Values: results.Values, Offsets: results.Offsets}
	}
}
