package aggregate

import (
	"math/bits"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/exactsum"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
)

// counts count rows, or the NULLs of one input, which costs far less than counting its values.
type counts struct {
	plain[int64]
	nulls int     // the input, or absent
	rows  *counts // from which the NULLs are taken
}

func (s *counts) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	cells := s.cells.Values
	if s.nulls != absent {
		v := in.Columns[s.nulls]
		if !isSparse(v) {
			column.EachNull(v, func(row int) { cells[to.groups[row]]++ })
			return nil
		}
		for _, row := range rowsWithValues(scratch, v) { // every row is counted below
			cells[to.groups[row]]--
		}
	}
	if to.single {
		cells[1] += int64(in.Rows)
		return nil
	}
	for _, group := range to.groups {
		cells[group]++
	}
	return nil
}

func (s *counts) merge(other state, from, into []int32) error {
	mergeSums(s.cells.Values, other.(*counts).cells.Values, from, into)
	return nil
}

func mergeSums(cells, others []int64, from, into []int32) {
	for i, group := range into {
		cells[group] += others[from[i]]
	}
}

func (s *counts) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	return column.Of(scratch, types.BigInt, types.Int64, s.values(scratch, groups)), nil
}

// values gives each group's rows that are not NULL.
func (s *counts) values(scratch *batch.Scratch, groups []int32) []int64 {
	picked := s.pick(scratch, groups)
	if s.rows != nil {
		for i, group := range groups {
			picked[i] = s.rows.cells.Values[group] - picked[i]
		}
	}
	return picked
}

// narrowSums are sums proven to fit 64 bits.
type narrowSums struct {
	plain[int64]
	input int
	t     types.Type
}

func (s *narrowSums) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	addAsInt64(scratch, s.cells.Values, in.Columns[s.input], to)
	return nil
}

func addAsInt64(scratch *batch.Scratch, cells []int64, v *batch.Vector, to assignment) {
	switch v.Storage {
	case types.Int8:
		addNarrow(cells, batch.Values[int8](v), to)
	case types.Int16:
		addNarrow(cells, batch.Values[int16](v), to)
	case types.Int32:
		addNarrow(cells, batch.Values[int32](v), to)
	default:
		addNarrow(cells, column.As[int64](scratch, v, types.Int64), to)
	}
}

func addNarrow[T column.Integer](cells []int64, values []T, to assignment) {
	if to.single {
		var sum int64
		for _, x := range values {
			sum += int64(x)
		}
		cells[1] += sum
		return
	}
	values = values[:len(to.groups)]
	for row, group := range to.groups {
		cells[group] += int64(values[row])
	}
}

func (s *narrowSums) merge(other state, from, into []int32) error {
	mergeSums(s.cells.Values, other.(*narrowSums).cells.Values, from, into)
	return nil
}

func (s *narrowSums) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	return column.Of(scratch, s.t, types.Int64, s.pick(scratch, groups)), nil
}

// subtotals sums one batch in 64 bits, for sums that nothing proves so small, as those of a file's columns. It gives
// nil unless the batch's own values show that they fit, and the groups are few enough to visit them all.
func subtotals(scratch *batch.Scratch, v *batch.Vector, to assignment, groups int) []int64 {
	if v.Storage > types.Int64 || 8*groups > v.Len {
		return nil
	}
	if v.Storage == types.Int64 {
		var magnitudes int64
		for _, x := range batch.Values[int64](v) {
			magnitudes |= x ^ x>>63
		}
		if bits.Len64(uint64(magnitudes))+bits.Len(uint(v.Len)) > 63 {
			return nil
		}
	}
	sums := batch.Temporary[int64](scratch, groups)
	clear(sums)
	addAsInt64(scratch, sums, v, to)
	return sums
}

// wideSums are sums of 64-bit values. It would take 2^63 rows to overflow one.
type wideSums struct {
	plain[int128.Int]
	input int
	t     types.Type
}

func (s *wideSums) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	cells := s.cells.Values
	if sums := subtotals(scratch, in.Columns[s.input], to, len(cells)); sums != nil {
		for group, sum := range sums {
			cells[group] = cells[group].Add(int128.From(sum))
		}
		return nil
	}
	values := column.As[int64](scratch, in.Columns[s.input], types.Int64)
	if to.single {
		sum := cells[1]
		for _, x := range values {
			sum = sum.Add(int128.From(x))
		}
		cells[1] = sum
		return nil
	}
	values = values[:len(to.groups)]
	for row, group := range to.groups {
		cell := &cells[group]
		*cell = cell.Add(int128.From(values[row]))
	}
	return nil
}

func (s *wideSums) merge(other state, from, into []int32) error {
	cells, others := s.cells.Values, other.(*wideSums).cells.Values
	for i, group := range into {
		cells[group] = cells[group].Add(others[from[i]])
	}
	return nil
}

func (s *wideSums) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	return column.Shrunk(scratch, s.t, s.pick(scratch, groups)), nil
}

// checkedSums are sums of 128-bit values.
type checkedSums struct {
	plain[exactsum.Int192]
	input int
	t     types.Type
}

func (s *checkedSums) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	cells := s.cells.Values
	if sums := subtotals(scratch, in.Columns[s.input], to, len(cells)); sums != nil {
		for group, sum := range sums {
			cells[group] = cells[group].Plus(exactsum.Widen(int128.From(sum)))
		}
		return nil
	}
	values := column.Wide(scratch, in.Columns[s.input])
	for row, group := range to.groups {
		cell := &cells[group]
		*cell = cell.Plus(exactsum.Widen(values[row]))
	}
	return nil
}

func (s *checkedSums) merge(other state, from, into []int32) error {
	cells, others := s.cells.Values, other.(*checkedSums).cells.Values
	for i, group := range into {
		cells[group] = cells[group].Plus(others[from[i]])
	}
	return nil
}

func (s *checkedSums) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	sums := batch.Temporary[int128.Int](scratch, len(groups))
	least, greatest := s.t.Limits()
	for i, group := range groups {
		var fits bool
		if sums[i], fits = s.cells.Values[group].Within(least, greatest); !fits {
			return nil, backend.SumOverflow(s.t)
		}
	}
	return column.Shrunk(scratch, s.t, sums), nil
}
