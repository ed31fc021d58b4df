package arrowio

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/widedecimal"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const millisPerDay = types.MicrosPerDay / 1000

func (v filling) fixedWidth(source arrow.Array) (err error) {
	allocate := v.pool.Zeroed
	if id := source.DataType().ID(); arrow.IsInteger(id) || arrow.IsFloating(id) || id == arrow.TIMESTAMP { // every row is written
		allocate = v.pool.Alloc
	}
	if v.Values, err = allocate(v.Len * v.Storage.Width()); err != nil || v.Len == 0 {
		return err
	}
	switch typed := source.(type) {
	case *array.Boolean:
		for row := range v.Len {
			if typed.Value(row) {
				v.Values.Bytes()[row] = 1
			}
		}
	case *array.Uint8:
		convert(v, source, func(x uint8) int16 { return int16(x) })
	case *array.Uint16:
		convert(v, source, func(x uint16) int32 { return int32(x) })
	case *array.Uint32:
		convert(v, source, func(x uint32) int64 { return int64(x) })
	case *array.Uint64:
		convert(v, source, func(x uint64) int128.Int { return int128.Int{Lo: x} })
	case *array.FixedSizeBinary:
		convert(v, source, func(id [16]byte) int128.Int { return text.UUIDOf(id[:]) })
	case *array.Float16:
		convert(v, source, types.WidenHalf)
	case *array.Date32:
		return v.dates(integers(source), 1)
	case *array.Date64:
		return v.dates(integers(source), millisPerDay)
	case *array.MonthInterval:
		convert(v, source, func(months int32) types.IntervalValue { return types.IntervalValue{Months: months} })
	case *array.DayTimeInterval:
		convert(v, source, func(x arrow.DayTimeInterval) types.IntervalValue {
			return types.IntervalValue{Days: x.Days, Micros: int64(x.Milliseconds) * 1000}
		})
	case *array.MonthDayNanoInterval:
		for row, x := range typed.MonthDayNanoIntervalValues() {
			if x.Nanoseconds%1000 != 0 && !v.IsNull(row) {
				return tooFine(x.Nanoseconds)
			}
		}
		convert(v, source, func(x arrow.MonthDayNanoInterval) types.IntervalValue {
			return types.IntervalValue{Months: x.Months, Days: x.Days, Micros: x.Nanoseconds / 1000}
		})
	case *array.Time32, *array.Time64, *array.Timestamp, *array.Duration:
		return v.times(source)
	case *array.Decimal32, *array.Decimal64, *array.Decimal128:
		return v.decimals(integers(source))
	default:
		copy(v.Values.Bytes(), valueBytes(source))
	}
	return nil
}

// valueBytes is the part of an array's buffer that its rows use.
func valueBytes(source arrow.Array) []byte {
	width := source.DataType().(arrow.FixedWidthDataType).Bytes()
	return source.Data().Buffers()[1].Bytes()[source.Data().Offset()*width:][:source.Len()*width]
}

func integers(source arrow.Array) *batch.Vector {
	forms := map[int]types.Physical{4: types.Int32, 8: types.Int64, 16: types.Int128}
	values := valueBytes(source)
	return &batch.Vector{Storage: forms[len(values)/source.Len()], Len: source.Len(), Values: mem.Of(values)}
}

func convert[From, To any](v filling, source arrow.Array, each func(From) To) {
	target := batch.Values[To](v.Vector)
	for row, x := range mem.View[From](mem.Of(valueBytes(source))) {
		target[row] = each(x)
	}
}

func tooFine(nanos int64) error {
	return sqlerr.New(sqlerr.Data, "an INTERVAL holds whole microseconds, and would lose digits of %dns; "+
		"where the Arrow data is made, round the column to microseconds or cast it to an integer", nanos)
}

// validRange is in the type's own unit. A duration may be as long as a timestamp is far from 1970.
func validRange(t types.Type) (least, greatest int64) {
	if t.ID == types.IntervalID {
		t = types.Timestamp
	}
	low, high := t.ValidRange()
	return low.Int64(), high.Int64()
}

func (v filling) dates(counts *batch.Vector, perDay int64) error {
	dates := batch.Values[int32](v.Vector)
	least, greatest := validRange(v.Type)
	for row := range dates {
		days, _ := civil.FloorDiv(counts.Int(row), perDay)
		if (days < least || days > greatest) && !v.IsNull(row) {
			return sqlerr.New(sqlerr.Data, "%d days is out of range for DATE", days)
		}
		dates[row] = int32(days)
	}
	return nil
}

func (v filling) times(source arrow.Array) error {
	unit := source.DataType().(arrow.TemporalWithUnit).TimeUnit()
	factor, counts := max(int64(unit.Multiplier())/1000, 1), integers(source)
	least, greatest := validRange(v.Type)
	if v.Storage == types.Int64 && counts.Storage == types.Int64 && (unit == arrow.Microsecond || v.Type.IsNanos()) {
		if copyWithin(batch.Values[int64](v.Vector), batch.Values[int64](counts), least, greatest) {
			return nil
		}
	}
	clear(v.Values.Bytes())
	for row := range v.Len {
		if v.IsNull(row) {
			continue
		}
		count := counts.Int(row)
		ticks := count * factor
		if unit == arrow.Nanosecond && !v.Type.IsNanos() {
			if ticks /= 1000; 1000*ticks != count {
				return tooFine(count)
			}
		}
		if factor > 1 && ticks/factor != count || ticks < least || ticks > greatest {
			return sqlerr.New(sqlerr.Data, "%d%s is out of range for %s", count, unit, v.Type)
		}
		if v.Storage == types.Months {
			batch.Values[types.IntervalValue](v.Vector)[row].Micros = ticks
		} else {
			batch.Values[int64](v.Vector)[row] = ticks
		}
	}
	return nil
}

// copyWithin stops, and reports false, at a value outside the range.
func copyWithin(to, from []int64, least, greatest int64) bool {
	for row, each := range from {
		if each < least || each > greatest {
			return false
		}
		to[row] = each
	}
	return true
}

func (v filling) decimals(stored *batch.Vector) error {
	least, greatest := v.Type.ValidRange()
	for row := range v.Len {
		var each int128.Int
		if stored.Storage == types.Int128 {
			each = batch.Values[int128.Int](stored)[row]
		} else {
			each = int128.From(stored.Int(row))
		}
		if (each.Less(least) || greatest.Less(each)) && !v.IsNull(row) {
			return malformed("a value does not fit its type, %s", v.Type)
		}
	}
	batch.Convert(v.Values, v.Storage, stored)
	return nil
}

func (v filling) wideDecimals(source *array.Decimal256) error {
	var stored [32]byte
	return widedecimal.Convert(v.pool, v.Vector, int(source.DataType().(arrow.DecimalType).GetScale()), func(row int) []byte {
		stored = [32]byte(source.Data().Buffers()[1].Bytes()[32*(source.Data().Offset()+row):])
		slices.Reverse(stored[:])
		return stored[:]
	})
}
