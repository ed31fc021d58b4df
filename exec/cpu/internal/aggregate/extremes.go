package aggregate

import (
	"cmp"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

// extremeOf describes a MIN or a MAX.
type extremeOf struct {
	input    int
	t        types.Type
	greatest bool
}

// beats reports whether a candidate replaces the best so far, given how it compares with it.
func (e *extremeOf) beats(sign int) bool { return sign != 0 && sign > 0 == e.greatest }

// ordinalExtremes serve integers and floats. Ordinals are flipped so that the greatest unsigned number
// wins, which makes zero stand for no rows.
type ordinalExtremes struct {
	plain[uint64]
	extremeOf
}

func (s *ordinalExtremes) flip() uint64 {
	if s.greatest {
		return 1 << 63
	}
	return 1<<63 - 1
}

func (s *ordinalExtremes) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	switch v := in.Columns[s.input]; v.Storage {
	case types.Int8:
		raise(s.cells.Values, batch.Values[int8](v), s.flip(), to)
	case types.Int16:
		raise(s.cells.Values, batch.Values[int16](v), s.flip(), to)
	case types.Int32:
		raise(s.cells.Values, batch.Values[int32](v), s.flip(), to)
	case types.Float64:
		raiseDoubles(s.cells.Values, batch.Values[int64](v), s.flip(), to.groups)
	default:
		raise(s.cells.Values, column.Ordinals(scratch, v), s.flip(), to)
	}
	return nil
}

func raise[T column.Integer](cells []uint64, values []T, flip uint64, to assignment) {
	if to.single {
		best := cells[1]
		for _, x := range values {
			best = max(best, uint64(x)^flip)
		}
		cells[1] = best
		return
	}
	values = values[:len(to.groups)]
	for row, group := range to.groups {
		if candidate := uint64(values[row]) ^ flip; candidate > cells[group] {
			cells[group] = candidate
		}
	}
}

func raiseDoubles(cells []uint64, patterns []int64, flip uint64, groups []int32) {
	patterns = patterns[:len(groups)]
	for row, group := range groups {
		if candidate := uint64(column.DoubleOrdinal(patterns[row])) ^ flip; candidate > cells[group] {
			cells[group] = candidate
		}
	}
}

func (s *ordinalExtremes) merge(other state, from, into []int32) error {
	cells, others := s.cells.Values, other.(*ordinalExtremes).cells.Values
	for i, group := range into {
		cells[group] = max(cells[group], others[from[i]])
	}
	return nil
}

func (s *ordinalExtremes) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	ordinals, flip := batch.Temporary[int64](scratch, len(groups)), s.flip()
	for i, group := range groups {
		ordinals[i] = int64(s.cells.Values[group] ^ flip)
	}
	return column.FromOrdinals(scratch, s.t, ordinals), nil
}

// codeExtremes serve strings that are all in one Ascending dictionary.
type codeExtremes struct {
	ordinalExtremes
	dict *batch.Vector
}

func (s *codeExtremes) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	coded, err := keys.CodesIn(scratch, in.Columns[s.input], s.dict)
	if err == nil {
		raise(s.cells.Values, column.Ordinals(scratch, coded), s.flip(), to)
	}
	return err
}

func (s *codeExtremes) merge(other state, from, into []int32) error {
	return s.ordinalExtremes.merge(&other.(*codeExtremes).ordinalExtremes, from, into)
}

func (s *codeExtremes) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	codes, flip := batch.Temporary[int32](scratch, len(groups)), s.flip()
	for i, group := range groups {
		codes[i] = max(int32(s.cells.Values[group]^flip), 0)
	}
	v := column.Of(scratch, s.t, types.Int32, codes)
	v.Dict = s.dict
	return v, nil
}

// wideExtremes serve 128-bit integers and intervals.
type wideExtremes struct {
	plain[wideExtreme]
	extremeOf
}

type wideExtreme struct {
	rank, stored int128.Int
	seen         bool
}

// offer settles equal intervals by their stored bits, so that the rows' order does not choose.
func (s *wideExtremes) offer(group int32, candidate wideExtreme) {
	best := &s.cells.Values[group]
	if candidate.seen && (!best.seen || s.beats(cmp.Or(candidate.rank.Cmp(best.rank), candidate.stored.Cmp(best.stored)))) {
		*best = candidate
	}
}

func (s *wideExtremes) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	v := in.Columns[s.input]
	ranks, stored := column.Wide(scratch, v), column.As[int128.Int](scratch, v, s.t.Physical())
	for row, group := range to.groups {
		s.offer(group, wideExtreme{ranks[row], stored[row], true})
	}
	return nil
}

func (s *wideExtremes) merge(other state, from, into []int32) error {
	others := other.(*wideExtremes).cells.Values
	for i, group := range into {
		s.offer(group, others[from[i]])
	}
	return nil
}

func (s *wideExtremes) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	values := batch.Temporary[int128.Int](scratch, len(groups))
	for i, group := range groups {
		values[i] = s.cells.Values[group].stored
	}
	return column.Of(scratch, s.t, s.t.Physical(), values), nil
}
