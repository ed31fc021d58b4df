package order

import (
	"sync/atomic"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// inOrderAlready reports whether the rows are sorted by all the keys, as they are after another window of the same order.
// If so it has set their marks.
func (s *sorter) inOrderAlready(rows int, by []Key) (bool, error) {
	const glance = 64
	if !s.workers[0].followInOrder(by, 1, min(rows, glance), nil) {
		return false, nil
	}
	var disordered atomic.Bool
	marks := s.result.Marks.Values
	err := s.env.Ranges(s.ctx, rows, func(slot, start, end int) error {
		for start = max(start, 1); start < end && !disordered.Load(); start += s.env.VectorRows {
			if !s.workers[slot].followInOrder(by, start, min(start+s.env.VectorRows, end), marks) {
				disordered.Store(true)
			}
		}
		return nil
	})
	if disordered.Load() {
		clear(marks)
	}
	return !disordered.Load(), err
}

// followInOrder reports that no row of a range belongs before the one that it follows. Marks may be nil.
func (w *worker) followInOrder(by []Key, start, end int, marks []uint8) bool {
	if start >= end {
		return true
	}
	w.scratch.Reset()
	tied, found := column.Sequence(&w.scratch, 0, end-start), batch.Temporary[uint8](&w.scratch, end-start)
	for i := 0; i < len(by) && len(tied) > 0; i++ {
		key, left, disorder := by[i], 0, 0
		if v := w.scratch.Slice(key.Vector, start-1, end); v.NullCount() == 0 && (v.Type.IsFloat() || v.Storage <= types.Int64 && (v.Dict == nil || v.Dict.Ascending)) {
			ordinals, inversion := column.Ordinals(&w.scratch, v), -int64(column.Bool(key.Descending))
			for _, row := range tied {
				before, own := ordinals[row]^inversion, ordinals[row+1]^inversion
				tied[left], found[row] = row, key.Mark
				left, disorder = left+column.Bool(own == before), disorder|column.Bool(own < before)
			}
		} else {
			direction := plan.SortKey{Descending: key.Descending, NullsFirst: key.NullsFirst}
			for _, row := range tied {
				sign := column.CompareAs(direction, v, int(row)+1, v, int(row))
				tied[left], found[row] = row, key.Mark
				left, disorder = left+column.Bool(sign == 0), disorder|column.Bool(sign < 0)
			}
		}
		if tied = tied[:left]; disorder != 0 {
			return false
		}
	}
	if marks != nil {
		for _, row := range tied {
			found[row] = 0
		}
		copy(marks[start:end], found)
	}
	return true
}

// withoutPresorted drops the keys whose work a stable sort does anyway: one that strictly ascends in
// the input, with all that follow it, and a last key that never descends.
func (s *sorter) withoutPresorted(by []Key) ([]Key, error) {
	for i, key := range by {
		ascends, strictly, err := s.presorted(key)
		if err != nil {
			return nil, err
		}
		if strictly {
			s.tieMark = key.Mark
		}
		if strictly || ascends && i == len(by)-1 && key.Mark == 0 {
			return by[:i], nil
		}
	}
	return by, nil
}

func (s *sorter) presorted(key Key) (ascends, strictly bool, err error) {
	v := key.Vector
	if key.Descending || v.Nullable() || v.Dict != nil || v.Storage > types.Int64 {
		return false, false, nil
	}
	var descends, repeats atomic.Bool
	err = s.env.Ranges(s.ctx, v.Len, func(slot, start, end int) error {
		scratch := &s.workers[slot].scratch
		for ; start < end && !descends.Load(); start += s.env.VectorRows {
			scratch.Reset()
			values := column.Ordinals(scratch, scratch.Slice(v, start, min(start+s.env.VectorRows+1, v.Len)))
			for i := 1; i < len(values); i++ {
				if values[i] < values[i-1] {
					descends.Store(true)
					return nil
				} else if values[i] == values[i-1] && !repeats.Load() {
					repeats.Store(true)
				}
			}
		}
		return nil
	})
	return !descends.Load(), !descends.Load() && !repeats.Load(), err
}
