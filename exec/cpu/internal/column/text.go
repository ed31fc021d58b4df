package column

import (
	"encoding/binary"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// Text is plain strings, with none of a vector's cases.
type Text struct {
	Data    []byte
	Offsets []int64
}

// TextOf views a plain string vector.
func TextOf(v *batch.Vector) Text { return Text{v.Values.Bytes(), v.Positions()} }

// At borrows one string.
func (t Text) At(row int) []byte { return t.Data[t.Offsets[row]:t.Offsets[row+1]] }

// Vector wraps the strings as a vector with no NULLs.
func (t Text) Vector(scratch *batch.Scratch, of types.Type) *batch.Vector {
	return scratch.Vector(batch.Vector{
		Type: of, Storage: types.Bytes, Len: len(t.Offsets) - 1, Values: mem.Of(t.Data), Offsets: mem.Of(t.Offsets),
	})
}

// Comparable turns strings, lists or structs into plain strings that are equal, and ordered, as the
// values are. NULL rows stay NULL, and are empty. The result belongs to the allocator.
func Comparable(to batch.Allocator, v *batch.Vector) (*batch.Vector, error) {
	if v.Type.IsNested() {
		return encodeNested(to, v)
	}
	if v.Dict != nil || nullsAreEmpty(v) {
		return batch.Plain(to, v)
	}
	span, err := to.Alloc(4 * v.Len)
	if err != nil {
		return nil, err
	}
	defer span.Release()
	rows := mem.View[int32](span)
	for row := range rows {
		rows[row] = int32(row)
	}
	EachNull(v, func(row int) { rows[row] = -1 })
	return batch.Gather(to, v, rows)
}

func nullsAreEmpty(v *batch.Vector) bool {
	empty := true
	EachNull(v, func(row int) { empty = empty && v.Positions()[row] == v.Positions()[row+1] })
	return empty
}

func encodeNested(to batch.Allocator, v *batch.Vector) (*batch.Vector, error) {
	const rowsAtOnce = 1024
	builder := batch.NewBuilder(to, types.Blob)
	defer builder.Release()
	builder.Expect(v.Len)
	var text Text
	var scratch batch.Scratch
	for start := 0; start < v.Len; start += rowsAtOnce {
		part := v.Slice(start, min(start+rowsAtOnce, v.Len))
		text.Data, text.Offsets = text.Data[:0], append(text.Offsets[:0], 0)
		for row := range part.Len {
			if !part.IsNull(row) {
				text.Data = appendOrdered(text.Data, part, row)
			}
			text.Offsets = append(text.Offsets, int64(len(text.Data)))
		}
		scratch.Reset()
		encoded := text.Vector(&scratch, types.Blob)
		encoded.Validity, encoded.ValidityOffset = part.Validity, part.ValidityOffset
		if err := builder.Append(encoded); err != nil {
			return nil, err
		}
	}
	return builder.Finish(), nil
}

// These tags put a shorter list first and a NULL element last.
const (
	endTag byte = iota
	valueTag
	nullTag
)

func appendOrdered(data []byte, v *batch.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(data, nullTag)
	}
	data = append(data, valueTag)
	switch v.Type.Physical() {
	case types.Bytes:
		for _, each := range v.Bytes(row) {
			if data = append(data, each); each == 0 {
				data = append(data, 1)
			}
		}
		return append(data, 0, 0)
	case types.Items:
		for item := v.Positions()[row]; item < v.Positions()[row+1]; item++ {
			data = appendOrdered(data, v.Children[0], int(item))
		}
		return append(data, endTag)
	case types.Record:
		for _, field := range v.Children {
			data = appendOrdered(data, field, row)
		}
		return data
	case types.Float32, types.Float64:
		return appendSigned(data, value.FloatOrder(floatAt(v, row)))
	case types.Int128, types.Months:
		wide := WideAt(v, row)
		return binary.BigEndian.AppendUint64(appendSigned(data, wide.Hi), wide.Lo)
	}
	return appendSigned(data, v.Int(row))
}

func appendSigned(data []byte, x int64) []byte {
	return binary.BigEndian.AppendUint64(data, uint64(x)^1<<63)
}
