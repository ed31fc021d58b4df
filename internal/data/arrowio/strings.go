package arrowio

import (
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

func strings[T string | []byte](v filling, at func(int) T) (err error) {
	if v.Offsets, err = v.pool.Zeroed(8 * (v.Len + 1)); err != nil {
		return err
	}
	offsets := v.Positions()
	for row := range v.Len {
		if offsets[row+1] = offsets[row]; !v.IsNull(row) {
			offsets[row+1] += int64(len(at(row)))
		}
	}
	if v.Values, err = v.pool.Alloc(int(offsets[v.Len])); err != nil {
		return err
	}
	data := v.Values.Bytes()
	for row := range v.Len {
		if target := data[offsets[row]:offsets[row+1]]; len(target) > 0 {
			if copy(target, at(row)); v.Type.IsText() && !utf8.Valid(target) {
				return malformed("a string is not valid UTF-8")
			}
		}
		if v.Type.ID == types.JSONID && !v.IsNull(row) {
			if err := jsondoc.Validate(v.Bytes(row)); err != nil {
				return malformed("%v", err)
			}
		}
	}
	return nil
}

// packedStrings copies text that lies end to end in one piece, and checks it as a whole. It leaves any other array, and any
// with a fault, to be taken row by row.
func (v filling) packedStrings(source arrow.Array) (copied bool, err error) {
	if v.Type.ID != types.VarcharID || v.Len == 0 {
		return false, nil
	}
	switch typed := source.(type) {
	case *array.String:
		return copyPacked(v, typed.ValueOffsets(), typed.ValueBytes())
	case *array.LargeString:
		return copyPacked(v, typed.ValueOffsets(), typed.ValueBytes())
	}
	return false, nil
}

func copyPacked[Offset int32 | int64](v filling, offsets []Offset, data []byte) (bool, error) {
	if !utf8.Valid(data) {
		return false, nil
	}
	span, err := v.pool.Alloc(8 * len(offsets))
	if err != nil {
		return false, err
	}
	v.Offsets = span
	positions, first, previous := v.Positions(), int64(offsets[0]), int64(0)
	for row, offset := range offsets {
		position := int64(offset) - first
		if position < previous || position < int64(len(data)) && !utf8.RuneStart(data[position]) {
			span.Release()
			v.Offsets = mem.Span{}
			return false, nil
		}
		positions[row], previous = position, position
	}
	if v.Values, err = v.pool.Alloc(len(data)); err == nil {
		copy(v.Values.Bytes(), data)
	}
	return true, err
}
