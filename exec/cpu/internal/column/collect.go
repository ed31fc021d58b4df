package column

import (
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
)

// Lists makes a list of each run of rows of v. List i holds rows[offsets[i]:offsets[i+1]], and is NULL
// if that is empty.
func Lists(scratch *batch.Scratch, t types.Type, v *batch.Vector, rows []int32, offsets []int64) (*batch.Vector, error) {
	items, err := batch.Gather(scratch, v, rows)
	if err != nil {
		return nil, err
	}
	lists := &batch.Vector{Type: t, Storage: types.Items, Len: len(offsets) - 1, Offsets: mem.Of(offsets), Children: []*batch.Vector{items}}
	return nullWhereEmpty(scratch, lists, offsets), nil
}

// Joined is Lists for strings, none of them NULL, that are joined by a separator instead.
func Joined(scratch *batch.Scratch, v *batch.Vector, separator string, rows []int32, offsets []int64) *batch.Vector {
	size := len(rows) * len(separator)
	for _, row := range rows {
		size += len(v.Bytes(int(row)))
	}
	text := Text{batch.Temporary[byte](scratch, size)[:0], append(batch.Temporary[int64](scratch, len(offsets))[:0], 0)}
	for i, end := range offsets[1:] {
		for n, row := range rows[offsets[i]:end] {
			if n > 0 {
				text.Data = append(text.Data, separator...)
			}
			text.Data = append(text.Data, v.Bytes(int(row))...)
		}
		text.Offsets = append(text.Offsets, int64(len(text.Data)))
	}
	return nullWhereEmpty(scratch, text.Vector(scratch, v.Type), offsets)
}

func nullWhereEmpty(scratch *batch.Scratch, v *batch.Vector, offsets []int64) *batch.Vector {
	sizes := batch.Temporary[int64](scratch, v.Len)
	for i := range sizes {
		sizes[i] = offsets[i+1] - offsets[i]
	}
	return NullWhereZero(scratch, v, sizes)
}
