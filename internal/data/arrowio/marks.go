package arrowio

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// marksKey is on a field that has NumPy's marks for NULL: NaN, or the least timestamp. Finding them here spares the host
// a pass over every column, read or not.
const marksKey = "gsql.numpy_nulls"

// unmarked gives a vector that has only the validity of such a column. It is nil if there are no marks.
func (m *Importer) unmarked(field arrow.Field, column arrow.Array) (*batch.Vector, error) {
	if field.Metadata.FindKey(marksKey) < 0 || column.Len() == 0 {
		return nil, nil
	}
	switch field.Type.ID() {
	case arrow.FLOAT64:
		if values := mem.View[float64](mem.Of(valueBytes(column))); slices.ContainsFunc(values, math.IsNaN) {
			return validityBy(m.pool, values, math.IsNaN)
		}
	case arrow.TIMESTAMP:
		if values := mem.View[int64](mem.Of(valueBytes(column))); slices.Contains(values, math.MinInt64) {
			return validityBy(m.pool, values, func(ticks int64) bool { return ticks == math.MinInt64 })
		}
	}
	return nil, nil
}

func validityBy[T any](pool *mem.Pool, values []T, isNull func(T) bool) (*batch.Vector, error) {
	validity, err := pool.Zeroed(batch.BitmapBytes(len(values)))
	if err != nil {
		return nil, err
	}
	bitmap := validity.Bytes()
	for row, each := range values {
		if !isNull(each) {
			batch.SetBit(bitmap, row)
		}
	}
	return &batch.Vector{Len: len(values), Validity: validity}, nil
}
