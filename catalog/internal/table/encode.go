package table

import (
	"bytes"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// encoder joins pieces into one chunk, and computes its statistics.
type encoder struct {
	pool     *mem.Pool
	pieces   []*batch.Vector
	result   *batch.Vector
	stats    *plan.Stats // the caller has set Nulls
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
	const negativeZero = -1 // in value.FloatOrder
	least, greatest, descents := int64(math.MaxInt64), int64(math.MinInt64), int64(0)
	validity := validityOf(e.result)
	e.stats.NoNegativeZero = true
	for row, each := range batch.Values[T](e.result) {
		if validity.isNull(row) {
			continue
		}
		order := value.FloatOrder(float64(each))
		if order == negativeZero {
			e.stats.NoNegativeZero = false
		}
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

// measureRows finds the min and max of the result, given a function that compares two of its rows.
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
	if entries == nil {
		return e.plainStrings()
	}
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
