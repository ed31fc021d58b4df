package govalue

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// maxNesting stops a value that contains itself.
const maxNesting = 100

// FromGo converts an argument.
func FromGo(argument any) (value.Value, error) { return fromGo(argument, 0) }

// FromGoAs converts a value for a column. The usual pairs of types convert directly, and the rest by
// way of their text, as a cast from VARCHAR would.
func FromGoAs(argument any, t types.Type) (value.Value, error) {
	switch v := argument.(type) {
	case int64:
		if t.ID == types.BigIntID {
			return value.Int(t, v), nil
		}
	case int:
		if t.ID == types.BigIntID || t.ID == types.IntegerID && int(int32(v)) == v {
			return value.Int(t, int64(v)), nil
		}
	case float64:
		if t.ID == types.DoubleID {
			return value.Double(v), nil
		}
	case [16]byte:
		if t.ID == types.UUIDID {
			return value.Value{Type: t, Int: text.UUIDOf(v[:])}, nil
		}
	case string:
		if t.ID == types.VarcharID && utf8.ValidString(v) {
			return value.Varchar(v), nil
		}
	}
	v, err := FromGo(argument)
	if err == nil && t.Innermost().IsText() {
		v, err = v.BytesAsText()
	}
	switch {
	case err != nil:
		return v, err
	case v.Null:
		return value.Null(t), nil
	case t.DroppedDigits() > 0:
		return text.Parse(text.Format(v), t)
	case v.Type.Equal(t), v.Type.IsTimestamp() && t.IsTimestamp() && v.Type.IsNanos() == t.IsNanos():
	case v.Type.IsNanos() && t.IsTimestamp():
		micros, _ := civil.FloorDiv(v.Int.Int64(), 1000)
		return value.Int(t, micros), nil
	case v.Type.IsInteger() && t.IsInteger() && holds(t, v.Int):
	case v.Type.IsNumeric() && t.ID == types.DoubleID:
		return value.Double(nearestFloat(v)), nil
	case v.Type.ID == types.BooleanID && t.IsInteger():
	default:
		return text.Parse(text.Format(v), t)
	}
	v.Type = t
	return v, nil
}

func holds(integer types.Type, v int128.Int) bool {
	least, greatest := integer.Limits()
	return !v.Less(least) && !greatest.Less(v)
}

func fromGo(argument any, depth int) (value.Value, error) {
	reflected := reflect.ValueOf(argument)
	if depth > maxNesting {
		return value.Value{}, errors.New("it is nested too deeply")
	}
	if argument == nil || (reflected.Kind() == reflect.Pointer || reflected.Kind() == reflect.Slice) && reflected.IsNil() {
		return fromNil(argument, depth)
	}
	switch v := argument.(type) {
	case value.Value:
		return v, nil
	case time.Time:
		return fromTime(v)
	case time.Duration:
		return value.Value{Type: types.Interval, Interval: types.IntervalValue{Micros: v.Microseconds()}}, nil
	case Interval:
		return value.Value{Type: types.Interval, Interval: types.IntervalValue(v)}, nil
	case Decimal:
		return fromDecimal(v)
	case *Decimal, *Interval:
		return fromGo(reflected.Elem().Interface(), depth+1)
	case *big.Int:
		wide, fits := int128.FromBig(v)
		if !fits {
			return value.Value{}, fmt.Errorf("%v is out of range for a HUGEINT", v)
		}
		return value.Value{Type: types.HugeInt, Int: wide}, nil
	case driver.Valuer:
		simpler, err := v.Value()
		if err != nil {
			return value.Value{}, err
		}
		return fromGo(simpler, depth+1)
	}
	return fromKind(reflected, depth)
}

// fromTime is a TIMESTAMP_NS only if that keeps more digits, since its range is far narrower.
func fromTime(t time.Time) (value.Value, error) {
	if t.Before(time.UnixMicro(-1<<63+2)) || t.After(time.UnixMicro(1<<63-2)) {
		return value.Value{}, fmt.Errorf("%v is out of range for a TIMESTAMP", t)
	}
	more := int64(t.Nanosecond() % 1000)
	if nanos, fits := civil.Nanos(t.UnixMicro(), more); fits && more != 0 {
		return value.Int(types.TimestampNS, nanos), nil
	}
	return value.Int(types.Timestamp, t.UnixMicro()), nil
}

// alignTimes gives a list's timestamps one precision: nanoseconds, unless one of them lies outside that range.
func alignTimes(items []value.Value) types.Type {
	element := types.TimestampNS
	for _, item := range items {
		if _, fits := civil.Nanos(item.Int.Int64(), 0); !fits && !item.Type.IsNanos() {
			element = types.Timestamp
		}
	}
	for i, item := range items {
		if stored := item.Int.Int64(); element.IsNanos() && !item.Type.IsNanos() {
			items[i].Int = int128.From(1000 * stored)
		} else if !element.IsNanos() && item.Type.IsNanos() {
			micros, _ := civil.FloorDiv(stored, 1000)
			items[i].Int = int128.From(micros)
		}
	}
	return element
}

// fromNil is NULL, unless the argument is a driver.Valuer that gives nil a meaning, as a list stored as JSON may.
func fromNil(argument any, depth int) (value.Value, error) {
	valuer, ok := argument.(driver.Valuer)
	if !ok {
		return value.Null(types.Null), nil
	}
	simpler, err := valueOfNil(valuer)
	if err != nil {
		return value.Value{}, err
	}
	return fromGo(simpler, depth+1)
}

// valueOfNil gives nil where the method cannot take a nil pointer, as package fmt does.
func valueOfNil(valuer driver.Valuer) (driver.Value, error) {
	if reflect.TypeOf(valuer).Kind() == reflect.Pointer {
		defer func() { _ = recover() }()
	}
	return valuer.Value()
}

var integerTypes = [...]types.Type{
	reflect.Int8: types.TinyInt, reflect.Int16: types.SmallInt, reflect.Int32: types.Integer,
	reflect.Int64: types.BigInt, reflect.Int: types.BigInt,
	reflect.Uint8: types.SmallInt, reflect.Uint16: types.Integer, reflect.Uint32: types.BigInt,
	reflect.Uint64: types.HugeInt, reflect.Uint: types.HugeInt,
}

func fromKind(v reflect.Value, depth int) (value.Value, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return value.Bool(v.Bool()), nil
	case v.CanInt():
		return value.Int(integerTypes[kind], v.Int()), nil
	case v.CanUint() && kind != reflect.Uintptr:
		return value.Value{Type: integerTypes[kind], Int: int128.Int{Lo: v.Uint()}}, nil
	case kind == reflect.Float32:
		return value.Value{Type: types.Float, Float: v.Float()}, nil
	case kind == reflect.Float64:
		return value.Double(v.Float()), nil
	case kind == reflect.String:
		if !utf8.ValidString(v.String()) {
			return value.Value{}, errors.New("the string is not valid UTF-8; pass a []byte for a BLOB")
		}
		return value.Varchar(v.String()), nil
	case kind == reflect.Pointer:
		return fromGo(v.Elem().Interface(), depth+1)
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return value.Value{Type: types.Blob, Str: string(v.Bytes())}, nil
	case kind == reflect.Slice || kind == reflect.Array:
		return fromSlice(v, depth)
	}
	return value.Value{}, fmt.Errorf("a %s has no SQL form", v.Type())
}

func fromDecimal(d Decimal) (value.Value, error) {
	digits := max(len(new(big.Int).Abs(d.unscaled()).String()), d.Scale)
	if d.Scale < 0 || digits > types.MaxPrecision {
		return value.Value{}, fmt.Errorf("a DECIMAL has at most %d digits, and a scale of 0 or more", types.MaxPrecision)
	}
	unscaled, _ := int128.FromBig(d.unscaled())
	return value.Value{Type: types.Decimal(digits, d.Scale), Int: unscaled}, nil
}

func fromSlice(v reflect.Value, depth int) (value.Value, error) {
	items, element := make([]value.Value, v.Len()), types.Null
	for i := range items {
		item, err := fromGo(v.Index(i).Interface(), depth+1)
		switch {
		case err != nil:
			return value.Value{}, err
		case item.Null:
		case element.ID == types.NullID:
			element = item.Type
		case item.Type.ID == types.DecimalID && element.ID == types.DecimalID && item.Type.Scale == element.Scale:
			element.Precision = max(element.Precision, item.Type.Precision)
		case item.Type.IsTimestamp() && element.IsTimestamp():
			element.ID = max(element.ID, item.Type.ID)
		case !item.Type.Equal(element):
			return value.Value{}, fmt.Errorf("a list cannot hold both %s and %s", element, item.Type)
		}
		items[i] = item
	}
	if element.IsNanos() {
		element = alignTimes(items)
	} else if element.ID == types.NullID {
		element = types.Integer
		if zero, err := fromGo(reflect.Zero(v.Type().Elem()).Interface(), depth+1); err == nil && !zero.Null {
			element = zero.Type
		}
	}
	for i := range items {
		items[i].Type = element
	}
	return value.Value{Type: types.List(element), Children: items}, nil
}
