package rowformat

import (
	"encoding/binary"
	"math"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

var order = binary.LittleEndian

// IsNull reports whether a column of the row is NULL. The typed readers give zero for one that is.
func (l *Layout) IsNull(row []byte, column int) bool { return row[column>>3]>>(column&7)&1 == 0 }

// Int reads a column stored as an integer of at most 64 bits: a boolean, an integer, an unscaled
// decimal, a date or a time.
func (l *Layout) Int(row []byte, column int) int64 {
	field := &l.Fields[column]
	return readInt(row[field.Offset:], field.Physical)
}

// Int128 reads a column stored as an integer of any width.
func (l *Layout) Int128(row []byte, column int) int128.Int {
	field := &l.Fields[column]
	return readInt128(row[field.Offset:], field.Physical)
}

// Float reads a FLOAT or a DOUBLE.
func (l *Layout) Float(row []byte, column int) float64 {
	field := &l.Fields[column]
	return readFloat(row[field.Offset:], field.Physical)
}

// Bytes borrows a VARCHAR or a BLOB from the row.
func (l *Layout) Bytes(row []byte, column int) []byte {
	slot := order.Uint64(row[l.Fields[column].Offset:])
	start, size := slot&math.MaxUint32, slot>>32
	return row[start : start+size : start+size]
}

// Value copies a column of any type out of the row.
func (l *Layout) Value(row []byte, column int) value.Value {
	field := &l.Fields[column]
	switch {
	case l.IsNull(row, column):
		return value.Null(field.Type)
	case field.Physical == types.Bytes:
		return value.Value{Type: field.Type, Str: string(l.Bytes(row, column))}
	case field.Variable:
		nested, _ := readNested(l.Bytes(row, column), field.Type)
		return nested
	}
	return readFixed(row[field.Offset:], field.Type)
}

// Elements copies the elements of a list that is not NULL one at a time, and says how many there are.
func (l *Layout) Elements(row []byte, column int) (count int, next func() value.Value) {
	data, t := l.Bytes(row, column)[1:], l.Fields[column].Type.Element()
	length, used := binary.Uvarint(data)
	data = data[used:]
	return int(length), func() (element value.Value) {
		element, data = readNested(data, t)
		return element
	}
}

func readFixed(data []byte, t types.Type) value.Value {
	switch form := t.Physical(); form {
	case types.Float32, types.Float64:
		return value.Value{Type: t, Float: readFloat(data, form)}
	case types.Months:
		return value.Value{Type: t, Interval: readInterval(data)}
	default:
		return value.Value{Type: t, Int: readInt128(data, form)}
	}
}

func readInt(data []byte, form types.Physical) int64 {
	switch form {
	case types.Int8:
		return int64(int8(data[0]))
	case types.Int16:
		return int64(int16(order.Uint16(data)))
	case types.Int32:
		return int64(int32(order.Uint32(data)))
	}
	return int64(order.Uint64(data))
}

func readInt128(data []byte, form types.Physical) int128.Int {
	if form == types.Int128 {
		return int128.Int{Lo: order.Uint64(data), Hi: int64(order.Uint64(data[8:]))}
	}
	return int128.From(readInt(data, form))
}

func readFloat(data []byte, form types.Physical) float64 {
	if form == types.Float32 {
		return float64(math.Float32frombits(order.Uint32(data)))
	}
	return math.Float64frombits(order.Uint64(data))
}

func readInterval(data []byte) types.IntervalValue {
	return types.IntervalValue{
		Months: int32(order.Uint32(data)), Days: int32(order.Uint32(data[4:])), Micros: int64(order.Uint64(data[8:])),
	}
}
