package writer

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// storage is the form in which a type's values are encoded. Parquet has no integers below 32 bits, and an unsigned one takes
// no more room than a signed one.
func storage(t types.Type, physical parquet.Type) types.Physical {
	switch physical {
	case parquet.Types.Int32:
		return types.Int32
	case parquet.Types.Int64:
		return types.Int64
	}
	return t.Physical()
}

// widened converts numbers to form, the result of storage. It leaves strings as they are.
func widened(scratch *batch.Scratch, v *batch.Vector, form types.Physical) *batch.Vector {
	if v.Storage == form || form == types.Bytes {
		return v
	}
	values := mem.Of(batch.Temporary[byte](scratch, v.Len*form.Width()))
	batch.Convert(values, form, v)
	return scratch.Vector(batch.Vector{Type: v.Type, Storage: form, Len: v.Len, Values: values})
}

// plainBytes is about what values take in the PLAIN encoding.
func plainBytes(v *batch.Vector, physical parquet.Type) int {
	if physical == parquet.Types.ByteArray {
		return int(v.SpelledBytes()) - 4*v.Len // a length takes half as much as an offset
	}
	return v.Len * storage(v.Type, physical).Width()
}

// appendPlain writes widened values, with no NULLs and no dictionary, in the PLAIN encoding. Booleans get a byte each.
func appendPlain(out []byte, v *batch.Vector) ([]byte, error) {
	switch {
	case v.Len == 0:
		return out, nil
	case v.Storage == types.Bytes:
		return appendStrings(out, v), nil
	case v.Storage == types.Months:
		return appendIntervals(out, v)
	case v.Storage == types.Int128:
		return appendWide(out, v)
	}
	return append(out, v.Values.Bytes()[:v.Len*v.Storage.Width()]...), nil
}

func appendStrings(out []byte, v *batch.Vector) []byte {
	offsets, data := v.Positions(), v.Values.Bytes()
	at, size := len(out), 4*v.Len+int(offsets[v.Len]-offsets[0])
	out = slices.Grow(out, size)[:at+size]
	for row := range v.Len {
		each := data[offsets[row]:offsets[row+1]]
		binary.LittleEndian.PutUint32(out[at:], uint32(len(each)))
		at += 4 + copy(out[at+4:], each)
	}
	return out
}

func appendIntervals(out []byte, v *batch.Vector) ([]byte, error) {
	for row, each := range batch.Values[types.IntervalValue](v) {
		millis := each.Micros / 1000
		if each.Months < 0 || each.Days < 0 || millis < 0 || millis > math.MaxUint32 || millis*1000 != each.Micros {
			return nil, cannotHold(v, row, "its intervals are whole milliseconds and never negative")
		}
		for _, part := range [...]uint32{uint32(each.Months), uint32(each.Days), uint32(millis)} {
			out = binary.LittleEndian.AppendUint32(out, part)
		}
	}
	return out, nil
}

func appendWide(out []byte, v *batch.Vector) ([]byte, error) {
	least, greatest := types.Decimal(types.MaxPrecision, 0).Limits()
	for row, each := range batch.Values[int128.Int](v) {
		if v.Type.ID != types.UUIDID && (each.Less(least) || greatest.Less(each)) {
			return nil, cannotHold(v, row, "a HUGEINT is written as DECIMAL(38,0)")
		}
		out = appendBigEndian(out, each, v.Type)
	}
	return out, nil
}

func appendBigEndian(out []byte, x int128.Int, t types.Type) []byte {
	if t.ID == types.UUIDID {
		id := text.UUIDBytes(x)
		return append(out, id[:]...)
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(out, uint64(x.Hi)), x.Lo)
}

func cannotHold(v *batch.Vector, row int, reason string) error {
	return sqlerr.New(sqlerr.Data, "Parquet cannot hold %s: %s; cast the column to VARCHAR", text.Format(v.Value(row)), reason)
}

// asText views the values of an ENUM as its labels, and leaves any others as they are.
func asText(v *batch.Vector) *batch.Vector {
	if v.Type.ID != types.EnumID {
		return v
	}
	return &batch.Vector{Type: types.Varchar, Storage: v.Storage, Len: v.Len, Values: v.Values, Dict: batch.LabelsOf(v.Type)}
}
