package table

import (
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

type integer interface{ int8 | int16 | int32 | int64 }

func (e *encoder) integers() error {
	seen := newIntegerRange()
	for _, piece := range e.pieces {
		seen.add(piece)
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
	if !e.stats.HasRange {
		return nil
	}
	switch e.result.Storage {
	case types.Int8:
		sketchIntegers[int8](e)
	case types.Int16:
		sketchIntegers[int16](e)
	case types.Int32:
		sketchIntegers[int32](e)
	case types.Int64:
		sketchIntegers[int64](e)
	default:
		for row, each := range batch.Values[int128.Int](e.result) {
			if !e.result.IsNull(row) {
				e.distinct.add(hashWide(each))
			}
		}
	}
	return nil
}

// sketchIntegers adds the values to the distinct-count sketch. If their range is small, it hashes each value only once,
// however often it occurs.
func sketchIntegers[T integer](e *encoder) {
	const shortRange = 1 << 14
	values, validity, least := batch.Values[T](e.result), validityOf(e.result), e.stats.Min.Int.Int64()
	span := uint64(e.stats.Max.Int.Int64() - least)
	if span >= uint64(min(shortRange, len(values))) || len(validity) > 0 {
		for row, each := range values {
			if !validity.isNull(row) {
				e.distinct.add(mix(uint64(each)))
			}
		}
		return
	}
	var occurs [shortRange]bool
	for _, each := range values {
		occurs[uint64(int64(each)-least)%shortRange] = true
	}
	for offset := range span + 1 {
		if occurs[offset] {
			e.distinct.add(mix(uint64(least) + offset))
		}
	}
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

// integerRange tracks the range of the values in consecutive vectors.
type integerRange struct {
	least, greatest int128.Int
	descends        bool
}

func newIntegerRange() integerRange { return integerRange{least: int128.Max, greatest: int128.Min} }

func (r *integerRange) add(v *batch.Vector) {
	switch v.Storage {
	case types.Int8:
		addIntegers[int8](r, v)
	case types.Int16:
		addIntegers[int16](r, v)
	case types.Int32:
		addIntegers[int32](r, v)
	case types.Int64:
		addIntegers[int64](r, v)
	default:
		for row, each := range batch.Values[int128.Int](v) {
			if !v.IsNull(row) {
				r.extend(each, each)
			}
		}
	}
}

func (r *integerRange) extend(least, greatest int128.Int) {
	r.descends = r.descends || least.Less(r.greatest)
	r.least, r.greatest = int128.Lesser(r.least, least), int128.Greater(r.greatest, greatest)
}

func addIntegers[T integer](r *integerRange, v *batch.Vector) {
	least, greatest, descents := int64(math.MaxInt64), int64(math.MinInt64), int64(0)
	values, validity, offset := batch.Values[T](v), v.Validity.Bytes(), v.ValidityOffset
	for ; len(validity) == 0 && len(values) >= 2; values = values[2:] { // two at a time, which halves the chains of dependent instructions
		first, second := int64(values[0]), int64(values[1])
		descents |= max(greatest, first) ^ first
		least, greatest = min(least, min(first, second)), max(greatest, max(first, second))
		descents |= greatest ^ second
	}
	for row, narrow := range values {
		if bit := row + offset; len(validity) > 0 && validity[bit>>3]>>(bit&7)&1 == 0 {
			continue
		}
		each := int64(narrow)
		least, greatest = min(least, each), max(greatest, each)
		descents |= greatest ^ each
	}
	if least <= greatest {
		r.extend(int128.From(least), int128.From(greatest))
		r.descends = r.descends || descents != 0
	}
}
