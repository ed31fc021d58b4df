package text

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
)

// AppendJSON is AppendRow for to_json: a list is an array, a struct or a map an object, and whatever JSON lacks is its
// text in a string.
func AppendJSON(dst []byte, v *batch.Vector, row int, goOn func(length int) bool) []byte {
	w := rowWriter{goOn: goOn, askAt: len(dst) + longText}
	return w.appendJSON(dst, v, row)
}

func (w *rowWriter) appendJSON(dst []byte, v *batch.Vector, row int) []byte {
	const digitsOfDouble = 15
	switch t := v.Type; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case t.ID == types.JSONID:
		return jsondoc.AppendCompact(dst, v.Bytes(row))
	case t.IsNested():
		return w.appendNestedJSON(dst, v, row)
	case t.IsFloat():
		return jsondoc.AppendFloat(dst, v.Value(row).Float)
	case t.ID == types.DecimalID && t.Precision <= digitsOfDouble:
		return jsondoc.AppendFloat(dst, v.Value(row).Int.ScaledFloat64(int(t.Scale)))
	case t.ID == types.DecimalID: // with a digit to spare, a fraction has the leading zero that JSON needs
		return AppendDecimal(dst, v.Value(row).Int, types.MaxPrecision+1, int(t.Scale))
	case t.IsInteger() || t.ID == types.BooleanID:
		return w.append(dst, v, row)
	}
	return w.appendJSONString(dst, v, row)
}

func (w *rowWriter) appendJSONString(dst []byte, v *batch.Vector, row int) []byte {
	if v.Type.ID == types.VarcharID {
		return jsondoc.AppendString(dst, v.Bytes(row))
	}
	// The text is written at the end of dst, escaped after itself, and then moved down.
	start := len(dst)
	dst = w.append(dst, v, row)
	end := len(dst)
	dst = jsondoc.AppendString(dst, dst[start:end])
	return append(dst[:start], dst[end:]...)
}

func (w *rowWriter) appendNestedJSON(dst []byte, v *batch.Vector, row int) []byte {
	t, brackets := v.Type, "{}"
	if t.ID == types.ListID || t.IsTuple() {
		brackets = "[]"
	}
	start, end := 0, len(v.Children)
	if t.ID != types.StructID {
		start, end = int(v.Positions()[row]), int(v.Positions()[row+1])
	}
	dst = append(dst, brackets[0])
	for i := start; i < end && w.goesOn(dst); i++ {
		if i > start {
			dst = append(dst, ',')
		}
		switch t.ID {
		case types.ListID:
			dst = w.appendJSON(dst, v.Children[0], i)
		case types.MapID:
			entries := v.Children[0]
			dst = w.appendJSON(append(w.appendJSONString(dst, entries.Children[0], i), ':'), entries.Children[1], i)
		default:
			if brackets == "{}" {
				dst = append(jsondoc.AppendString(dst, []byte(t.Fields[i].Name)), ':')
			}
			dst = w.appendJSON(dst, v.Children[i], row)
		}
	}
	return append(dst, brackets[1])
}
