package table

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// The functions here borrow their inputs, and the caller owns the result.

// fewEdits is how many rows may be cut out or put in, for copying the runs between them to beat gathering each row.
const fewEdits = 256

// subset takes some rows of a vector that has those of held.
func subset(pool *mem.Pool, v *batch.Vector, held, rows *rowSet) (*batch.Vector, error) {
	switch dropped := held.count - rows.count; {
	case dropped == 0:
		return v.Retain(), nil
	case dropped > min(fewEdits, rows.count):
		return batch.Gather(pool, v, held.positions(rows))
	}
	return splice(pool, v, held.positions(held.without(rows)), nil)
}

// splice replaces the rows at those positions, which ascend, by the values. With no values it drops them.
func splice(pool *mem.Pool, v *batch.Vector, positions []int32, values *batch.Vector) (*batch.Vector, error) {
	var runs []*batch.Vector
	start := 0
	for i, position := range positions {
		runs, start = append(runs, v.Slice(start, int(position))), int(position)+1
		if values != nil {
			runs = append(runs, values.Slice(i, i+1))
		}
	}
	return batch.Concat(pool, v.Type, append(runs, v.Slice(start, v.Len))...)
}

// overlay replaces the rows at those positions, which ascend, by the values. Strings come as codes of the dictionary, if
// one is given. Otherwise codes stay codes, of a dictionary that is made for them, unless that would cost more than
// spelling them out.
func overlay(pool *mem.Pool, v *batch.Vector, positions []int32, values *batch.Vector, codes *dictionary) (_ *batch.Vector, err error) {
	if codes == nil && v.Dict != nil && v.Dict.Ascending && v.Dict.Len <= v.Len {
		own := newDictionary(pool, v.Dict)
		defer own.release()
		if codes, err = own.with(values); err != nil {
			return nil, err
		}
		defer codes.release()
	}
	if codes != nil {
		if v, err = codes.encode(pool, v); err != nil {
			return nil, err
		}
		defer v.Release()
		if values, err = codes.encodeRows(pool, values); err != nil {
			return nil, err
		}
		defer values.Release()
	}
	if len(positions) <= fewEdits {
		return splice(pool, v, positions, values)
	}
	order := make([]int32, v.Len)
	for row := range order {
		order[row] = int32(row)
	}
	for i, position := range positions {
		order[position] = int32(v.Len + i)
	}
	return interleave(pool, v, values, order)
}

// interleave gathers from the rows of a, followed by those of b.
func interleave(pool *mem.Pool, a, b *batch.Vector, order []int32) (*batch.Vector, error) {
	both, err := batch.Concat(pool, a.Type, a, b)
	if err != nil {
		return nil, err
	}
	defer both.Release()
	return batch.Gather(pool, both, order)
}
