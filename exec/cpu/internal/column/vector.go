package column

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Integer is the storage of an integer of up to 64 bits, or of a dictionary code.
type Integer interface{ int8 | int16 | int32 | int64 }

// Bool is 1 or 0. The compiler turns it into a flag move, which lets a loop select without a branch.
func Bool(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Sequence is the numbers from start up to end.
func Sequence(scratch *batch.Scratch, start, end int) []int32 {
	rows := batch.Temporary[int32](scratch, end-start)
	for i := range rows {
		rows[i] = int32(start + i)
	}
	return rows
}

// Of wraps values as a vector with no NULLs.
func Of[T any](scratch *batch.Scratch, t types.Type, storage types.Physical, values []T) *batch.Vector {
	return scratch.Vector(batch.Vector{Type: t, Storage: storage, Len: len(values), Values: mem.Of(values)})
}

// NullWhereZero makes each row of a fresh vector NULL whose entry in present is zero.
func NullWhereZero[T uint8 | int32 | int64 | uint64](scratch *batch.Scratch, v *batch.Vector, present []T) *batch.Vector {
	if !slices.Contains(present, 0) {
		return v
	}
	words := batch.Temporary[uint64](scratch, (len(present)+63)/64)
	for w := range words {
		var word uint64
		for i, each := range present[w*64 : min(w*64+64, len(present))] {
			word |= uint64(Bool(each != 0)) << (i & 63)
		}
		words[w] = word
	}
	v.Validity, v.ValidityOffset = mem.Of(words), 0
	return v
}

// EachNull visits the rows that are NULL, in order.
func EachNull(v *batch.Vector, visit func(row int)) {
	if !v.Nullable() {
		return
	}
	bitmap, end := v.Validity.Bytes(), v.ValidityOffset+v.Len
	for first := 0; first < end; first += 64 {
		var block [8]byte
		copy(block[:], bitmap[first/8:])
		for nulls := ^binary.LittleEndian.Uint64(block[:]); nulls != 0; nulls &= nulls - 1 {
			if bit := first + bits.TrailingZeros64(nulls); bit >= v.ValidityOffset && bit < end {
				visit(bit - v.ValidityOffset)
			}
		}
	}
}

// As reads a vector's integers or codes in one form, of which T is the Go type. It copies only if the
// vector has another. A narrower form keeps the low bits.
func As[T any](scratch *batch.Scratch, v *batch.Vector, form types.Physical) []T {
	if v.Storage == form {
		return batch.Values[T](v)
	}
	values := batch.Temporary[T](scratch, v.Len)
	batch.Convert(mem.Of(values), form, v)
	return values
}

// Ordinals maps floats, codes, or integers that fit 64 bits, to integers in the same order.
func Ordinals(scratch *batch.Scratch, v *batch.Vector) []int64 {
	if !v.Type.IsFloat() {
		return As[int64](scratch, v, types.Int64)
	}
	ordinals := batch.Temporary[int64](scratch, v.Len)
	if v.Storage == types.Float32 {
		for i, x := range batch.Values[float32](v) {
			ordinals[i] = value.FloatOrder(float64(x))
		}
	} else {
		for i, pattern := range batch.Values[int64](v) {
			ordinals[i] = DoubleOrdinal(pattern)
		}
	}
	return ordinals
}

// DoubleOrdinal is value.FloatOrder from a DOUBLE's bits, with no branch.
func DoubleOrdinal(pattern int64) int64 {
	const infinity = 0x7ff << 52
	ordinal := pattern ^ int64(uint64(pattern>>63)>>1)
	if pattern&math.MaxInt64 > infinity {
		ordinal = math.MaxInt64
	}
	return ordinal
}

// Narrowed wraps integers or codes that lie in an extent, in the narrowest form that it allows.
func Narrowed(scratch *batch.Scratch, t types.Type, values []int64, extent Extent) *batch.Vector {
	v := Of(scratch, t, types.Int64, values)
	if form := min(t.Physical(), types.Narrowest(int128.From(extent.Least), int128.From(extent.Greatest))); form < types.Int64 {
		narrow := mem.Of(batch.Temporary[byte](scratch, len(values)*form.Width()))
		batch.Convert(narrow, form, v)
		v.Storage, v.Values = form, narrow
	}
	return v
}

// FromOrdinals undoes Ordinals for a type that is not a string, and may overwrite them.
func FromOrdinals(scratch *batch.Scratch, t types.Type, ordinals []int64) *batch.Vector {
	if !t.IsFloat() {
		return Narrowed(scratch, t, ordinals, Extent{math.MinInt64, math.MaxInt64})
	}
	for i, ordinal := range ordinals {
		if ordinals[i] = ordinal ^ int64(uint64(ordinal>>63)>>1); ordinal == math.MaxInt64 {
			ordinals[i] = rowformat.NaN64
		}
	}
	doubles := Of(scratch, t, types.Float64, ordinals)
	if t.ID == types.DoubleID {
		return doubles
	}
	floats := batch.Temporary[float32](scratch, len(ordinals))
	for i, x := range batch.Values[float64](doubles) {
		floats[i] = float32(x)
	}
	return Of(scratch, t, types.Float32, floats)
}

// Wide reads integers of any width, or the lengths of intervals.
func Wide(scratch *batch.Scratch, v *batch.Vector) []int128.Int {
	if v.Storage != types.Months {
		return As[int128.Int](scratch, v, types.Int128)
	}
	lengths := batch.Temporary[int128.Int](scratch, v.Len)
	for i, interval := range batch.Values[types.IntervalValue](v) {
		lengths[i] = interval.Length()
	}
	return lengths
}

// Extent is the least and greatest ordinal. It is empty where Least is above Greatest.
type Extent struct{ Least, Greatest int64 }

// NoExtent holds nothing.
var NoExtent = Extent{math.MaxInt64, math.MinInt64}

// Union holds both extents.
func (e Extent) Union(other Extent) Extent {
	return Extent{min(e.Least, other.Least), max(e.Greatest, other.Greatest)}
}

// Width is the distance between the ends, or 0 for an empty extent.
func (e Extent) Width() uint64 { return uint64(max(e.Greatest, e.Least) - e.Least) }

func extentOf(scratch *batch.Scratch, v *batch.Vector) Extent {
	switch {
	case v.Nullable():
		extent := NoExtent
		for row, x := range Ordinals(scratch, v) {
			if (x < extent.Least || x > extent.Greatest) && !v.IsNull(row) {
				extent = extent.Union(Extent{x, x})
			}
		}
		return extent
	case v.Storage == types.Int8:
		return extentOfAll(batch.Values[int8](v))
	case v.Storage == types.Int16:
		return extentOfAll(batch.Values[int16](v))
	case v.Storage == types.Int32:
		return extentOfAll(batch.Values[int32](v))
	}
	return extentOfAll(Ordinals(scratch, v))
}

// extentOfAll takes values in pairs, which shortens the chain of dependent steps.
func extentOfAll[T Integer](values []T) Extent {
	least, greatest := int64(values[len(values)-1]), int64(values[len(values)-1])
	for ; len(values) >= 2; values = values[2:] {
		a, b := int64(values[0]), int64(values[1])
		least, greatest = min(least, min(a, b)), max(greatest, max(a, b))
	}
	return Extent{least, greatest}
}

// Measure finds the extent of the Ordinals of the rows that are not NULL.
func Measure(ctx context.Context, env *flow.Env, v *batch.Vector) (Extent, error) {
	scratches, extents := make([]batch.Scratch, env.Threads), slices.Repeat([]Extent{NoExtent}, env.Threads)
	err := env.Ranges(ctx, v.Len, func(slot, start, end int) error {
		extent := extents[slot]
		for ; start < end; start += env.VectorRows {
			scratches[slot].Reset()
			part := scratches[slot].Slice(v, start, min(start+env.VectorRows, end))
			extent = extent.Union(extentOf(&scratches[slot], part))
		}
		extents[slot] = extent
		return nil
	})
	whole := NoExtent
	for _, extent := range extents {
		whole = whole.Union(extent)
	}
	return whole, err
}

// All selects every row of a batch between stages. It must not be written to.
func All(rows int) []int32 { return flow.AllRows[:rows:rows] }

// Shrunk wraps 128-bit integers, in 64 bits if all fit, which later operators work on much faster.
func Shrunk(scratch *batch.Scratch, t types.Type, values []int128.Int) *batch.Vector {
	v := Of(scratch, t, types.Int128, values)
	for _, x := range values {
		if !x.IsInt64() {
			return v
		}
	}
	return Of(scratch, t, types.Int64, As[int64](scratch, v, types.Int64))
}
