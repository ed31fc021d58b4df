package join

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/exec/cpu/internal/simd"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// SemiJoinFilter drops rows that a join is sure to drop, long before they reach it: those whose integer
// Column is not among the build side's keys. It is filled when the join has built its index, which is
// before anything on the probe side starts.
type SemiJoinFilter struct {
	Column expr.ColumnID
	*keySet
}

// On is the same filter for another name of its column.
func (s *SemiJoinFilter) On(id expr.ColumnID) *SemiJoinFilter { return &SemiJoinFilter{id, s.keySet} }

// keySet holds at least the build side's values of one key.
type keySet struct {
	key    int
	filled bool
	extent column.Extent
	bitmap []uint64 // by distance from the least key, or if hashed a Bloom filter of one word a key
	hashed bool
	owned  column.Array[uint64]

	few *batch.Vector // the build side's own, if it has so few rows that a table may look them up
}

func (s *keySet) fill(ctx context.Context, env *flow.Env, x *index, columns []*batch.Vector) error {
	v := columns[s.key]
	if v.Len <= plan.MostKeys {
		s.few = v
	}
	var bounded bool
	if s.extent, bounded = x.extents[s.key]; !bounded || !v.Type.Physical().IsInteger() {
		return nil
	}
	if s.filled = true; x.exact && len(columns) == 1 {
		s.bitmap = x.present.Values
		return nil
	}
	words := 1 << bits.Len(uint(v.Len/6))
	if s.hashed = s.extent.Width() >= x.bitmapLimit; !s.hashed {
		words = int(s.extent.Width()/64) + 1
	}
	if err := s.owned.Zeroed(env.Memory, words); err != nil {
		return err
	}
	s.bitmap = s.owned.Values
	scratches, shared := make([]batch.Scratch, env.Threads), env.Threads > 1 && v.Len > env.RangeRows()
	return env.Ranges(ctx, v.Len, func(slot, start, end int) error {
		scratches[slot].Reset()
		part := v.Slice(start, end)
		for row, x := range column.Ordinals(&scratches[slot], part) {
			if part.IsNull(row) {
				continue
			}
			key := uint64(x - s.extent.Least)
			at, mask := key>>6, uint64(1)<<(key&63)
			if s.hashed {
				at, mask = bloomBits(x, words)
			}
			setWord(&s.bitmap[at], mask, shared)
		}
		return nil
	})
}

func bloomBits(x int64, words int) (at, mask uint64) {
	hash := keys.Mix(uint64(x))
	return hash >> 32 & uint64(words-1), 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}

// Hints lets the scan that produces the column skip parts.
func (s *SemiJoinFilter) Hints(scan *plan.Scan) []plan.Hint {
	position := plan.Position(scan.Columns, s.Column)
	if position < 0 {
		return nil
	}
	ordinal, t := scan.Ordinals[position], scan.Columns[position].Type
	if segments := scan.Source.Segments(); s.few != nil && segments != nil && segments.Index != nil {
		if among := s.listed(); among != nil {
			return []plan.Hint{{Ordinal: ordinal, Compare: function.GreaterEqual, Value: among[0], Among: among}}
		}
	}
	if !s.filled {
		return nil
	}
	return []plan.Hint{
		{Ordinal: ordinal, Compare: function.GreaterEqual, Value: value.Int(t, s.extent.Least)},
		{Ordinal: ordinal, Compare: function.LessEqual, Value: value.Int(t, s.extent.Greatest)},
	}
}

// listed gives the few keys that are not NULL, in order.
func (s *keySet) listed() (among []value.Value) {
	for row := range s.few.Len {
		if !s.few.IsNull(row) {
			among = append(among, s.few.Value(row))
		}
	}
	slices.SortFunc(among, value.Compare)
	return slices.CompactFunc(among, func(a, b value.Value) bool { return value.Compare(a, b) == 0 })
}

// Condition is the filter for the scan that produces the column to apply.
func (s *SemiJoinFilter) Condition(scan *plan.Scan) operator.Condition {
	const cost = 2
	read := scan.Columns[plan.Position(scan.Columns, s.Column)]
	return operator.Condition{Columns: []plan.Column{read}, Cost: cost, Optional: true, Start: func(context.Context) (operator.Keep, error) {
		if !s.filled {
			return nil, nil
		}
		var scratch batch.Scratch
		return func(in *batch.Batch) ([]int32, error) {
			scratch.Reset()
			return s.mayMatch(&scratch, in.Columns[0], nil)
		}, nil
	}}
}

// Apply filters a flow that has the column. It backs off for a while whenever it finds little to drop.
func (s *SemiJoinFilter) Apply(input *flow.Flow, node plan.Node) *flow.Flow {
	const backoffBatches = 15
	position := plan.Position(input.Columns, s.Column)
	return input.Then(flow.Stage{Node: node, Start: func(_ *flow.Worker, next flow.Push) (flow.Push, error) {
		var scratch batch.Scratch
		backoff := 0
		return func(in *batch.Batch, sel []int32) error {
			if backoff--; !s.filled || backoff >= 0 {
				return next(in, sel)
			}
			scratch.Reset()
			kept, err := s.mayMatch(&scratch, in.Columns[position], sel)
			if err != nil {
				return err
			}
			if 4*len(kept) > 3*flow.Count(in, sel) {
				backoff = backoffBatches
			}
			return operator.Pass(next, in, kept)
		}, nil
	}}, input.Columns)
}

// mayMatch selects the rows whose value may be in the set. It may keep some that are not, such as NULLs.
func (s *keySet) mayMatch(scratch *batch.Scratch, v *batch.Vector, sel []int32) ([]int32, error) {
	if sel == nil {
		sel = column.All(v.Len)
	} else {
		bare := scratch.Vector(*v)
		bare.Validity = mem.Span{}
		var err error
		if v, err = batch.Gather(scratch, bare, sel); err != nil {
			return nil, err
		}
	}
	if !s.hashed {
		return members(scratch, sel, v, s.extent, s.bitmap), nil
	}
	marks, bitmap := batch.Temporary[uint8](scratch, len(sel)), s.bitmap
	for i, x := range column.Ordinals(scratch, v) {
		at, mask := bloomBits(x, len(bitmap))
		marks[i] = uint8(column.Bool(bitmap[at]&mask == mask))
	}
	return simd.KeepMarked(batch.Temporary[int32](scratch, len(sel)), sel, marks, 1), nil
}

// members keeps the rows whose value in v has its bit set, counted from the least of the extent.
func members(scratch *batch.Scratch, rows []int32, v *batch.Vector, extent column.Extent, bitmap []uint64) []int32 {
	kept, least, width := batch.Temporary[int32](scratch, len(rows)), extent.Least, extent.Width()
	if least >= math.MinInt32 && extent.Greatest <= math.MaxInt32 {
		switch v.Storage {
		case types.Int8:
			return simd.KeepMembers(kept, rows, batch.Values[int8](v), int32(least), uint32(width), bitmap)
		case types.Int16:
			return simd.KeepMembers(kept, rows, batch.Values[int16](v), int32(least), uint32(width), bitmap)
		case types.Int32:
			return simd.KeepMembers(kept, rows, batch.Values[int32](v), int32(least), uint32(width), bitmap)
		}
	}
	marks := batch.Temporary[uint8](scratch, len(rows))
	for i, x := range column.Ordinals(scratch, v) {
		key := uint64(x - least)
		inside := uint64(column.Bool(key <= width))
		key &= -inside
		marks[i] = uint8(bitmap[key>>6] >> (key & 63) & inside)
	}
	return simd.KeepMarked(kept, rows, marks, 1)
}
