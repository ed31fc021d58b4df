package table

import (
	"bytes"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// encoder joins the pieces of one column of one chunk, and measures them.
type encoder struct {
	pool     *mem.Pool
	pieces   []*batch.Vector
	result   *batch.Vector
	stats    *plan.Stats // Nulls is given
	distinct sketch
}

func (e *encoder) encode(entries *interner) (err error) {
	e.stats.Exact = true
	e.stats.HasRange = e.stats.Nulls < int64(e.result.Len) && !e.result.Type.IsNested()
	if e.stats.Nulls > 0 && !e.result.Type.IsNested() {
		if err := joinValidity(e.pool, e.pieces, e.result); err != nil {
			return err
		}
	}
	switch storage := e.result.Storage; {
	case storage.IsInteger():
		err = e.integers()
	case storage == types.Bytes:
		err = e.strings(entries)
	case storage == types.Items || storage == types.Record:
		err = e.nested()
	default:
		err = e.fixedWidth()
	}
	e.stats.Ascending = e.stats.Ascending && e.stats.HasRange && e.stats.Nulls == 0
	e.stats.Bytes = e.result.Size()
	return err
}

func (e *encoder) integers() error {
	seen := newIntegerRange()
	for _, piece := range e.pieces {
		seen.add(piece, &e.distinct)
	}
	e.result.Storage = types.Int8
	if e.stats.HasRange {
		e.result.Storage = types.Narrowest(seen.least, seen.greatest)
		e.stats.Min = value.Value{Type: e.result.Type, Int: seen.least}
		e.stats.Max = value.Value{Type: e.result.Type, Int: seen.greatest}
		e.stats.Ascending = !seen.descends
	}
	if err := joinValues(e.pool, e.pieces, e.result); err != nil {
		return err
	}
	e.stats.Unique = e.stats.Ascending && e.stats.Nulls == 0 && !repeatsNeighbour(e.result)
	return nil
}

func repeatsNeighbour(v *batch.Vector) bool {
	switch v.Storage {
	case types.Int8:
		return hasRun(batch.Values[int8](v))
	case types.Int16:
		return hasRun(batch.Values[int16](v))
	case types.Int32:
		return hasRun(batch.Values[int32](v))
	case types.Int64:
		return hasRun(batch.Values[int64](v))
	}
	return hasRun(batch.Values[int128.Int](v))
}

func hasRun[T comparable](values []T) bool {
	for row := 1; row < len(values); row++ {
		if values[row] == values[row-1] {
			return true
		}
	}
	return false
}

// integerRange follows the values of consecutive vectors.
type integerRange struct {
	least, greatest int128.Int
	descends        bool
}

func newIntegerRange() integerRange { return integerRange{least: int128.Max, greatest: int128.Min} }

func (r *integerRange) add(v *batch.Vector, distinct *sketch) {
	switch v.Storage {
	case types.Int8:
		addIntegers[int8](r, v, distinct)
	case types.Int16:
		addIntegers[int16](r, v, distinct)
	case types.Int32:
		addIntegers[int32](r, v, distinct)
	case types.Int64:
		addIntegers[int64](r, v, distinct)
	default:
		for row, each := range batch.Values[int128.Int](v) {
			if !v.IsNull(row) {
				r.extend(each, each)
				distinct.add(hashWide(each))
			}
		}
	}
}

func (r *integerRange) extend(least, greatest int128.Int) {
	r.descends = r.descends || least.Less(r.greatest)
	if least.Less(r.least) {
		r.least = least
	}
	if r.greatest.Less(greatest) {
		r.greatest = greatest
	}
}

func addIntegers[T int8 | int16 | int32 | int64](r *integerRange, v *batch.Vector, distinct *sketch) {
	least, greatest, descents := int64(math.MaxInt64), int64(math.MinInt64), int64(0)
	validity, offset := v.Validity.Bytes(), v.ValidityOffset
	for row, narrow := range batch.Values[T](v) {
		if bit := row + offset; len(validity) > 0 && validity[bit>>3]>>(bit&7)&1 == 0 {
			continue
		}
		each := int64(narrow)
		least, greatest = min(least, each), max(greatest, each)
		descents |= greatest ^ each
		distinct.add(mix(uint64(each)))
	}
	if least <= greatest {
		r.extend(int128.From(least), int128.From(greatest))
		r.descends = r.descends || descents != 0
	}
}

// fixedWidth encodes floats and intervals, which are stored as they come.
func (e *encoder) fixedWidth() error {
	if err := joinValues(e.pool, e.pieces, e.result); err != nil {
		return err
	}
	switch {
	case !e.stats.HasRange:
	case e.result.Storage == types.Float32:
		measureFloats[float32](e)
	case e.result.Storage == types.Float64:
		measureFloats[float64](e)
	default:
		lengths := batch.Values[types.IntervalValue](e.result)
		e.measureRows(func(a, b int) int { return lengths[a].Length().Cmp(lengths[b].Length()) })
	}
	return nil
}

func measureFloats[T float32 | float64](e *encoder) {
	least, greatest, descents := int64(math.MaxInt64), int64(math.MinInt64), int64(0)
	validity := validityOf(e.result)
	for row, each := range batch.Values[T](e.result) {
		if validity.isNull(row) {
			continue
		}
		order := value.FloatOrder(float64(each))
		least, greatest = min(least, order), max(greatest, order)
		descents |= greatest ^ order
		e.distinct.add(mix(uint64(order)))
	}
	e.stats.Min = value.Value{Type: e.result.Type, Float: floatAt(least)}
	e.stats.Max = value.Value{Type: e.result.Type, Float: floatAt(greatest)}
	e.stats.Ascending = descents == 0
}

// floatAt undoes value.FloatOrder.
func floatAt(order int64) float64 {
	return math.Float64frombits(uint64(order) ^ uint64(order>>63)>>1)
}

// measureRows finds the range of the result with a comparison of two of its rows.
func (e *encoder) measureRows(compare func(a, b int) int) {
	least, greatest, ascending := -1, -1, true
	for row := range e.result.Len {
		switch {
		case e.result.IsNull(row):
			continue
		case least < 0:
			least, greatest = row, row
		case compare(row, greatest) >= 0:
			greatest = row
		case compare(row, least) < 0:
			least = row
			fallthrough
		default:
			ascending = false
		}
		e.distinct.add(hashRow(e.result, row))
	}
	e.stats.Min, e.stats.Max, e.stats.Ascending = e.result.Value(least), e.result.Value(greatest), ascending
}

func (e *encoder) strings(entries *interner) error {
	if coded, err := entries.encode(e.pool, e.pieces, e.result); coded || err != nil {
		return err // coded strings are measured once their dictionary is sorted
	}
	return e.plainStrings()
}

func (e *encoder) plainStrings() error {
	if err := joinStrings(e.pool, e.pieces, e.result); err != nil || !e.stats.HasRange {
		return err
	}
	var least, greatest []byte
	data, offsets, first, ascending := e.result.Values.Bytes(), e.result.Positions(), true, true
	validity := validityOf(e.result)
	for row := range e.result.Len {
		each := data[offsets[row]:offsets[row+1]]
		switch {
		case validity.isNull(row):
			continue
		case first:
			least, greatest, first = each, each, false
		case !below(each, greatest):
			greatest = each
		case below(each, least):
			least = each
			fallthrough
		default:
			ascending = false
		}
		e.distinct.add(xxh3.Hash(each))
	}
	e.stats.Min = value.Value{Type: e.result.Type, Str: string(least)}
	e.stats.Max = value.Value{Type: e.result.Type, Str: string(greatest)}
	e.stats.Ascending = ascending
	return nil
}

// below is a < b. The first byte usually settles it without a call.
func below(a, b []byte) bool {
	if len(a) > 0 && len(b) > 0 && a[0] != b[0] {
		return a[0] < b[0]
	}
	return bytes.Compare(a, b) < 0
}

func (e *encoder) nested() error {
	joined, err := batch.Concat(e.pool, e.result.Type, e.pieces...)
	if err != nil {
		return err
	}
	*e.result = *joined
	for row := range e.result.Len {
		if !e.result.IsNull(row) {
			e.distinct.add(hashRow(e.result, row))
		}
	}
	return nil
}
