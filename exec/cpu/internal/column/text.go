package column

import (
	"bytes"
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

// encodeNested writes straight into the result, since a single list may be too long to copy about.
func encodeNested(to batch.Allocator, v *batch.Vector) (_ *batch.Vector, err error) {
	result := &batch.Vector{Type: types.Blob, Storage: types.Bytes, Len: v.Len}
	if result.Offsets, err = to.Alloc(8 * (v.Len + 1)); err == nil {
		result.Values, err = to.Alloc(mostOrderedBytes(v, 0, v.Len))
	}
	if err == nil && v.Nullable() {
		if result.Validity, err = to.Alloc(batch.BitmapBytes(v.Len)); err == nil {
			batch.CopyBits(result.Validity.Bytes(), 0, v.Validity.Bytes(), v.ValidityOffset, v.Len)
		}
	}
	if err != nil {
		result.Release()
		return nil, err
	}
	data, offsets := result.Values.Bytes()[:0], result.Positions()
	offsets[0] = 0
	for row := range v.Len {
		if !v.IsNull(row) {
			data = appendOrdered(data, v, row)
		}
		offsets[row+1] = int64(len(data))
	}
	result.Values = result.Values.Slice(0, len(data))
	return result, nil
}

// mostOrderedBytes is what appendOrdered makes of those rows, or more if some are NULL.
func mostOrderedBytes(v *batch.Vector, start, end int) int {
	rows := end - start
	switch v.Type.Physical() {
	case types.Bytes:
		size := 3 * rows
		for row := start; row < end; row++ {
			if !v.IsNull(row) {
				size += len(v.Bytes(row)) + bytes.Count(v.Bytes(row), []byte{0})
			}
		}
		return size
	case types.Items:
		return 2*rows + mostOrderedBytes(v.Children[0], int(v.Positions()[start]), int(v.Positions()[end]))
	case types.Record:
		size := rows
		for _, field := range v.Children {
			size += mostOrderedBytes(field, start, end)
		}
		return size
	}
	return rows * (1 + max(v.Type.Physical().Width(), 8))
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
