package eval

import (
	"math"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/simd"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

type integer interface{ int8 | int16 | int32 | int64 }

type float interface{ float32 | float64 }

// valueRange is what comparisons of an integer or a float with constants come to. A float's bounds
// are its keys in the total order.
type valueRange struct {
	low, high int128.Int
	outside   bool // the test is for values other than low, which equals high
}

// chooseRange makes a comparison with a constant a range test.
func (n *node) chooseRange() bool {
	compare := n.source.Func
	if !compare.IsComparison() {
		return false
	}
	operand, bound := n.args[0], n.args[1].source
	if operand.source.Op == expr.Constant {
		compare, operand, bound = compare.Mirrored, n.args[1], operand.source
	}
	key := bound.Value.Int
	if bound.Type.IsFloat() {
		key = int128.From(value.FloatOrder(bound.Value.Float))
	}
	if bound.Op != expr.Constant || bound.Value.Null || bound.Type.Physical() > types.Float64 || key == int128.Min || key == int128.Max {
		return false
	}
	within := &valueRange{low: int128.Min, high: int128.Max}
	switch compare {
	case function.Less:
		within.high = key.Sub(int128.From(1))
	case function.LessEqual:
		within.high = key
	case function.Greater:
		within.low = key.Add(int128.From(1))
	case function.GreaterEqual:
		within.low = key
	default:
		*within = valueRange{key, key, compare == function.NotEqual}
	}
	for operand.source.Op == expr.Cast && keepsOrderKey(operand.source) {
		operand = operand.args[0]
	}
	n.args, n.within, n.compute = []*node{operand}, within, calling(within.test, true)
	return true
}

// keepsOrderKey reports a cast that cannot fail, and leaves the stored integer or the float as it is.
func keepsOrderKey(cast *expr.Expr) bool {
	from, to := cast.Args[0].Type, cast.Type
	return !cast.Checked() && (from.IsFloat() && to.ID == types.DoubleID || from.IsExact() && to.IsExact() && from.Scale == to.Scale)
}

// fuseRanges makes one test of the terms of an AND that bound the same operand.
func fuseRanges(terms []*node) (fused []*node) {
	bounds := func(n *node) bool { return n.within != nil && !n.within.outside }
	for _, term := range terms {
		at := -1
		if bounds(term) {
			at = slices.IndexFunc(fused, func(n *node) bool { return bounds(n) && n.args[0] == term.args[0] })
		}
		if at < 0 {
			fused = append(fused, term)
			continue
		}
		both, within := *fused[at], *fused[at].within
		within.low, within.high = int128.Greater(within.low, term.within.low), int128.Lesser(within.high, term.within.high)
		// An entryCache compiles the source afresh, so it must say all that the node does.
		both.source, both.bits = expr.All(both.source, term.source), 8
		both.within, both.compute = &within, calling(within.test, true)
		fused[at] = &both
	}
	return fused
}

// narrow restates the range for 64-bit keys, as uint64(key-low) <= span. That wraps around, which
// lets it leave one value out.
func (r *valueRange) narrow() (low int64, span uint64, possible bool) {
	least, greatest := types.Int64.Limits()
	switch {
	case r.outside && r.low.IsInt64():
		return r.low.Int64() + 1, math.MaxUint64 - 1, true
	case r.outside:
		return 0, math.MaxUint64, true
	}
	least, greatest = int128.Greater(least, r.low), int128.Lesser(greatest, r.high)
	return least.Int64(), greatest.Lo - least.Lo, !greatest.Less(least)
}

// test is the kernel of a range.
func (r *valueRange) test(c *call) {
	operand, out := c.ordinal(c.args[0]), c.outBools()
	low, span, possible := r.narrow()
	switch {
	case operand.Storage == types.Int128:
		each(out, values[int128.Int](operand), func(v int128.Int) byte { return flag((v.Less(r.low) || r.high.Less(v)) == r.outside) })
	case !possible:
		clear(out)
	case operand.Storage == types.Int8:
		markRange(out, values[int8](operand), low, span)
	case operand.Storage == types.Int16:
		markRange(out, values[int16](operand), low, span)
	case operand.Storage == types.Int32:
		markRange(out, values[int32](operand), low, span)
	default:
		markRange(out, values[int64](operand), low, span)
	}
}

func markRange[T integer](out []byte, in []T, low int64, span uint64) {
	for ; len(in) >= 4 && len(out) >= 4; in, out = in[4:], out[4:] {
		out[0] = flag(uint64(int64(in[0])-low) <= span)
		out[1] = flag(uint64(int64(in[1])-low) <= span)
		out[2] = flag(uint64(int64(in[2])-low) <= span)
		out[3] = flag(uint64(int64(in[3])-low) <= span)
	}
	for i, v := range in {
		out[i] = flag(uint64(int64(v)-low) <= span)
	}
}

// keep selects among the rows of f straight from a stored vector of at most 64 bits.
func (r *valueRange) keep(f *frame, v *batch.Vector) (kept []int32) {
	low, span, possible := r.narrow()
	if !possible {
		return nil
	}
	switch v.Storage {
	case types.Int8:
		kept = keepNarrow(f, storedFor[int8](f, v), r)
	case types.Int16:
		kept = keepNarrow(f, storedFor[int16](f, v), r)
	case types.Int32:
		kept = keepNarrow(f, storedFor[int32](f, v), r)
	default:
		mask := temporary[byte](f.workspace, f.count)
		switch v.Storage {
		case types.Int64:
			markRange(mask, storedFor[int64](f, v), low, span)
		case types.Float32:
			markFloats(mask, storedFor[float32](f, v), low, span)
		default:
			markFloats(mask, storedFor[float64](f, v), low, span)
		}
		kept = f.pick(f.inputRows(), mask, 1)
	}
	return simd.KeepValid(&f.scratch, kept, v)
}

// storedFor reads a stored vector's values or codes for the rows of f.
func storedFor[T any](f *frame, v *batch.Vector) []T {
	if f.rows == nil {
		return batch.Values[T](v)
	}
	return lookUp(f.workspace, batch.Values[T](v), f.rows)
}

func keepNarrow[T simd.Narrow](f *frame, in []T, r *valueRange) []int32 {
	least, greatest := types.Int32.Limits()
	least, greatest = int128.Greater(least, r.low), int128.Lesser(greatest, r.high)
	low, span, empty := int32(least.Lo), uint32(greatest.Lo-least.Lo), greatest.Less(least)
	switch {
	case empty && !r.outside:
		return nil
	case empty:
		span = math.MaxUint32
	case r.outside:
		low, span = low+1, math.MaxUint32-1
	}
	return simd.KeepRange(temporary[int32](f.workspace, f.count), f.inputRows(), in, low, span)
}

func markFloats[T float](out []byte, in []T, low int64, span uint64) {
	out = out[:len(in)]
	for i, v := range in {
		out[i] = flag(uint64(value.FloatOrder(float64(v))-low) <= span)
	}
}
