package govalue

import (
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// Natural is the Go value that best stands for v.
func Natural(v value.Value) any {
	if v.Null {
		return nil
	}
	if v.Type.IsTemporal() {
		return toTime(v.Type, v.Int.Int64())
	}
	switch v.Type.ID {
	case types.BooleanID:
		return v.IsTrue()
	case types.TinyIntID:
		return int8(v.Int.Int64())
	case types.SmallIntID:
		return int16(v.Int.Int64())
	case types.IntegerID:
		return int32(v.Int.Int64())
	case types.BigIntID:
		return v.Int.Int64()
	case types.UTinyIntID:
		return uint8(v.Int.Lo)
	case types.USmallIntID:
		return uint16(v.Int.Lo)
	case types.UIntegerID:
		return uint32(v.Int.Lo)
	case types.UBigIntID:
		return v.Int.Lo
	case types.UUIDID, types.EnumID:
		return text.Format(v)
	case types.HugeIntID:
		return v.Int.Big()
	case types.FloatID:
		return float32(v.Float)
	case types.DoubleID:
		return v.Float
	case types.DecimalID:
		return Decimal{Unscaled: v.Int.Big(), Scale: int(v.Type.Scale)}
	case types.BlobID:
		return []byte(v.Str)
	case types.IntervalID:
		return Interval(v.Interval)
	case types.ListID, types.MapID:
		items := make([]any, len(v.Children))
		for i, child := range v.Children {
			items[i] = Natural(child)
		}
		return items
	case types.StructID:
		fields := make(map[string]any, len(v.Children))
		for i, child := range v.Children {
			fields[v.Type.Fields[i].Name] = Natural(child)
		}
		return fields
	}
	return v.Str
}

// toTime is in UTC, unless the type is shown in another zone. A TIME falls on 1970-01-01.
func toTime(t types.Type, stored int64) time.Time {
	switch {
	case t.ID == types.DateID:
		return time.Unix(stored*(types.MicrosPerDay/1e6), 0).UTC()
	case t.IsNanos():
		return time.Unix(0, stored).In(t.Zone().Location())
	}
	return time.UnixMicro(stored).In(t.Zone().Location())
}

// Standard is Natural within the few types that package database/sql can convert: a number that
// would lose digits, and an interval, are strings. Lists and structs are as Natural gives them.
func Standard(v value.Value) any {
	switch id := v.Type.ID; {
	case v.Null:
		return nil
	case v.Type.IsInteger() && v.Int.IsInt64():
		return v.Int.Int64()
	case id == types.FloatID:
		return v.Float
	case v.Type.IsExact() || id == types.IntervalID:
		return text.Format(v)
	}
	return Natural(v)
}

// StandardType is the Go type of Standard's values of type t. A HUGEINT or a UBIGINT may be an int64 or a string.
func StandardType(t types.Type) reflect.Type {
	if t.ID == types.HugeIntID || t.ID == types.UBigIntID {
		return reflect.TypeFor[any]()
	}
	return reflect.TypeOf(Standard(value.Value{Type: t}))
}

// AppendJSON writes v as JSON. Numbers keep every digit. Values that JSON lacks, NaN and the
// infinities among them, are strings.
func AppendJSON(out []byte, v value.Value) []byte {
	switch id := v.Type.ID; {
	case v.Null:
		return append(out, "null"...)
	case id == types.JSONID:
		return jsondoc.AppendCompact(out, []byte(v.Str))
	case v.Type.IsNested():
		brackets := "[]"
		if id != types.ListID {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i, child := range v.Children {
			if i > 0 {
				out = append(out, ',')
			}
			switch id {
			case types.StructID:
				out = append(AppendJSONString(out, v.Type.Fields[i].Name), ':')
			case types.MapID:
				out, child = append(AppendJSONString(out, text.Format(child.Children[0])), ':'), child.Children[1]
			}
			out = AppendJSON(out, child)
		}
		return append(out, brackets[1])
	case id == types.DecimalID:
		// At full precision a fraction has the leading zero that JSON needs.
		return text.AppendDecimal(out, v.Int, types.MaxPrecision+1, int(v.Type.Scale))
	case id == types.BooleanID, v.Type.IsNumeric() && !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0):
		return text.Append(out, v)
	case id == types.VarcharID:
		return AppendJSONString(out, v.Str)
	}
	return AppendJSONString(out, text.Format(v))
}

// AppendJSONString writes s in quotes. Unlike package json it leaves <, > and & as they are.
func AppendJSONString(out []byte, s string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for _, char := range s {
		switch {
		case char == '"' || char == '\\':
			out = append(out, '\\', byte(char))
		case char == '\n':
			out = append(out, `\n`...)
		case char == '\t':
			out = append(out, `\t`...)
		case char < ' ' || char >= 0x7f && char < 0xa0:
			out = append(out, '\\', 'u', '0', '0', hex[char>>4], hex[char&15])
		default:
			out = utf8.AppendRune(out, char)
		}
	}
	return append(out, '"')
}
