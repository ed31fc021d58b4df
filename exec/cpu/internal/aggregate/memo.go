package aggregate

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

// memo remembers the group of each combination of dictionary codes, while the dictionaries stay the
// same, so that strings read from files are hashed once and not once a row.
type memo struct {
	dicts  []*batch.Vector
	rows   int     // that have come with them
	groups []int32 // 0 where not known yet; empty until the rows repay it
}

const maxMemoSize = 1 << 18

func (m *memo) serves(columns []*batch.Vector) bool {
	size, same := 1, len(m.dicts) == len(columns)
	for i, v := range columns {
		if v.Dict == nil {
			return false
		}
		if size *= v.Dict.Len + 1; size > maxMemoSize {
			return false
		}
		same = same && m.dicts[i] == v.Dict
	}
	if len(columns) == 0 {
		return false
	}
	if !same {
		m.dicts, m.rows, m.groups = m.dicts[:0], 0, m.groups[:0]
		for _, v := range columns {
			m.dicts = append(m.dicts, v.Dict)
		}
	}
	if m.rows += columns[0].Len; len(m.groups) == 0 && size <= 16*m.rows {
		m.groups = append(m.groups, make([]int32, size)...)
	}
	return len(m.groups) > 0
}

func (t *table) findByCodes(scratch *batch.Scratch, in *batch.Batch) ([]int32, error) {
	combined, codes := batch.Temporary[int32](scratch, in.Rows), batch.Temporary[int32](scratch, in.Rows)
	clear(combined)
	for _, v := range in.Columns {
		if radix := int32(v.Dict.Len + 1); v.Storage == types.Int8 && !v.Nullable() {
			appendDigits(combined, batch.Values[int8](v), radix)
		} else {
			appendDigits(combined, batch.Codes(codes, v), radix)
		}
	}
	known, unknown := t.memo.groups, codes[:0]
	if found := codes[:len(combined)]; lookUpAll(found, known, combined) {
		return found, nil
	}
	for row, code := range combined {
		if known[code] == 0 {
			known[code], unknown = absent, append(unknown, int32(row))
		}
	}
	if len(unknown) > 0 {
		fresh, err := batch.GatherBatch(scratch, in, unknown)
		if err != nil {
			return nil, err
		}
		groups, err := t.findRows(scratch, fresh)
		if err != nil {
			return nil, err
		}
		for i, row := range unknown {
			known[combined[row]] = groups[i]
		}
	}
	lookUpAll(combined, known, combined)
	return combined, nil
}

// appendDigits takes NULL's code, which is -1, to the digit 0.
func appendDigits[T int8 | int32](numbers []int32, codes []T, radix int32) {
	numbers = numbers[:len(codes)]
	for row, code := range codes {
		numbers[row] = numbers[row]*radix + int32(code) + 1
	}
}

// lookUpAll stops at the first code whose group is not known.
func lookUpAll(groups, known, codes []int32) bool {
	groups = groups[:len(codes)]
	for row, code := range codes {
		if groups[row] = known[code]; groups[row] == 0 {
			return false
		}
	}
	return true
}
