// Package text holds the text form of every SQL type: what a cast to or from VARCHAR does, as in
// DuckDB. The Append and Parse functions for single types do not allocate, so they suit inner loops.
// Parsers allow spaces around anything but a boolean, a blob, a UUID or a label.
//
// Where DuckDB would drop text that it does not understand, such as the PM of "10:00 PM", these
// parsers fail instead. They also refuse infinite dates.
package text

import (
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Format is CAST(v AS VARCHAR), or "NULL".
func Format(v value.Value) string {
	if v.Type.IsText() && !v.Null {
		return v.Str
	}
	return string(Append(nil, v))
}

// Append writes what Format gives.
func Append(dst []byte, v value.Value) []byte {
	if v.Null {
		return append(dst, "NULL"...)
	}
	switch v.Type.ID {
	case types.FloatID:
		return AppendFloat32(dst, float32(v.Float))
	case types.DoubleID:
		return AppendFloat64(dst, v.Float)
	case types.VarcharID, types.JSONID:
		return append(dst, v.Str...)
	case types.BlobID:
		return AppendBlob(dst, []byte(v.Str))
	case types.IntervalID:
		return AppendInterval(dst, v.Interval)
	case types.ListID, types.StructID, types.MapID:
		return appendNested(dst, v)
	}
	return AppendStored(dst, v.Int, v.Type)
}

// AppendStored writes a value of any type that is stored as an integer.
func AppendStored(dst []byte, v int128.Int, t types.Type) []byte {
	switch t.ID {
	case types.BooleanID:
		return AppendBool(dst, v.Lo != 0)
	case types.DecimalID:
		return AppendDecimal(dst, v, int(t.Precision), int(t.Scale))
	case types.UUIDID:
		return appendUUID(dst, v)
	case types.EnumID:
		return append(dst, t.Labels().At(int(v.Lo))...)
	case types.DateID:
		return AppendDate(dst, int32(v.Lo))
	case types.TimeID:
		return AppendTime(dst, v.Int64())
	case types.TimestampID:
		return AppendTimestamp(dst, v.Int64())
	case types.TimestampTZID:
		return AppendTimestampTZ(dst, v.Int64(), t.Zone())
	case types.TimeNSID, types.TimestampNSID, types.TimestampTZNSID:
		return appendNanos(dst, v.Int64(), t)
	}
	return AppendInt128(dst, v)
}

// Parse is CAST(s AS t). It fails with a Data error.
func Parse(s string, t types.Type) (value.Value, error) {
	v, ok := parse([]byte(s), t, false)
	if !ok {
		return value.Value{}, sqlerr.New(sqlerr.Data, "could not convert string '%s' to %s", s, t)
	}
	return v, nil
}

// TryParse is TRY_CAST(s AS t): whatever does not convert, be it one element of a list, is NULL.
func TryParse(s string, t types.Type) value.Value {
	if v, ok := parse([]byte(s), t, true); ok {
		return v
	}
	return value.Null(t)
}

func parse(s []byte, t types.Type, try bool) (v value.Value, ok bool) {
	v.Type = t
	switch t.ID {
	case types.FloatID:
		v.Float, ok = parseFloat(s, 32)
	case types.DoubleID:
		v.Float, ok = ParseFloat64(s)
	case types.VarcharID:
		v.Str, ok = string(s), true
	case types.JSONID:
		v.Str, ok = string(s), jsondoc.Validate(s) == nil
	case types.BlobID:
		s, ok = ParseBlob(nil, s)
		v.Str = string(s)
	case types.IntervalID:
		v.Interval, ok = ParseInterval(s)
	case types.ListID:
		v.Children, ok = parseList(trimSpace(s), t.Element(), try)
		ok = ok && (t.Length == 0 || len(v.Children) == int(t.Length))
	case types.MapID:
		v.Children, ok = parseMap(trimSpace(s), t, try)
	case types.StructID:
		v.Children, ok = parseStruct(trimSpace(s), t.Fields, try)
	default:
		v.Int, ok = ParseStored(s, t)
	}
	return v, ok
}

// ParseStored reads a value of any type that is stored as an integer.
func ParseStored(s []byte, t types.Type) (int128.Int, bool) {
	var v int64
	var ok bool
	switch t.ID {
	case types.BooleanID:
		truth, ok := ParseBool(s)
		return value.Bool(truth).Int, ok
	case types.TinyIntID, types.SmallIntID, types.IntegerID, types.BigIntID:
		v, ok = ParseInt(s)
		unused := 64 - 8*t.Physical().Width()
		ok = ok && v<<unused>>unused == v
	case types.UTinyIntID, types.USmallIntID, types.UIntegerID, types.UBigIntID:
		wide, ok := ParseInt128(s)
		return wide, ok && wide.BitLen() <= t.Bits()
	case types.HugeIntID:
		return ParseInt128(s)
	case types.UUIDID:
		return parseUUID(s)
	case types.EnumID:
		position, found := t.Labels().Find(s)
		return int128.From(int64(position)), found
	case types.DecimalID:
		return ParseDecimal(s, int(t.Precision), int(t.Scale))
	case types.DateID:
		days, ok := ParseDate(s)
		return int128.From(int64(days)), ok
	case types.TimeID:
		v, ok = ParseTime(s)
	case types.TimestampID:
		if v, ok = ParseTimestamp(s); ok {
			v, ok = t.Rounded(v)
		}
	case types.TimestampTZID:
		v, ok = ParseTimestampTZ(s, t.Zone())
	case types.TimeNSID, types.TimestampNSID, types.TimestampTZNSID:
		v, ok = parseNanos(s, t)
	}
	return int128.From(v), ok
}
