package aggregate

import (
	"encoding/binary"
	"math/bits"

	"github.com/gsql/gsql/internal/data/batch"
)

// An input with a value in at most one row of this many is sparse, as the argument of a quantile or of a narrow FILTER
// is. Picking its values out then costs less than sending its NULLs to group 0.
const rowsPerSparseValue = 8

func isSparse(v *batch.Vector) bool {
	return v.Nullable() && (v.Len-v.NullCount())*rowsPerSparseValue <= v.Len
}

// rowsWithValues lists the rows that are not NULL, of a vector that may have some.
func rowsWithValues(scratch *batch.Scratch, v *batch.Vector) []int32 {
	rows, bitmap, end := batch.Temporary[int32](scratch, v.Len)[:0], v.Validity.Bytes(), v.ValidityOffset+v.Len
	for first := 0; first < end; first += 64 {
		var block [8]byte
		copy(block[:], bitmap[first/8:])
		for valid := binary.LittleEndian.Uint64(block[:]); valid != 0; valid &= valid - 1 {
			if bit := first + bits.TrailingZeros64(valid); bit >= v.ValidityOffset && bit < end {
				rows = append(rows, int32(bit-v.ValidityOffset))
			}
		}
	}
	return rows
}

// addSparse adds only the rows in which a state's one input has a value.
func addSparse(scratch *batch.Scratch, to state, in *batch.Batch, input int, all assignment) error {
	whole := in.Columns[input]
	rows := rowsWithValues(scratch, whole)
	if len(rows) == 0 {
		return nil
	}
	values, err := batch.Gather(scratch, whole, rows)
	if err != nil {
		return err
	}
	for i, row := range rows {
		rows[i] = all.groups[row]
	}
	columns := make([]*batch.Vector, input+1)
	columns[input] = values
	return to.add(scratch, &batch.Batch{Rows: len(rows), Columns: columns}, assignment{groups: rows})
}
