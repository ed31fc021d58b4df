package window

import (
	"math"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// isAggregate reports whether a call combines the values of its frame, and so needs a cursor. The other
// calls only count rows, or pick one.
func isAggregate(c plan.WindowCall) bool {
	switch c.Func {
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.CountRows, plan.Count, plan.Lead, plan.FirstValue, plan.LastValue, plan.NthValue:
		return false
	}
	return true
}

// needsPeers reports whether a call depends on where peer groups start.
func needsPeers(c plan.WindowCall) bool {
	return c.Func == plan.Rank || c.Func == plan.DenseRank || !c.Func.IgnoresFrame && c.Frame.Unit != plan.RowsFrame && !isWhole(c.Frame)
}

// skipsNulls reports whether a call counts only the rows in which its first argument is not NULL.
func skipsNulls(c plan.WindowCall) bool {
	switch c.Func {
	case plan.Lead, plan.FirstValue, plan.LastValue, plan.NthValue:
		return c.IgnoreNulls
	}
	return c.Func == plan.Count || isSum(c)
}

func isSum(c plan.WindowCall) bool { return c.Func == plan.Sum || c.Func == plan.SumError }

func isExtreme(c plan.WindowCall) bool { return c.Func == plan.Min || c.Func == plan.Max }

func collects(c plan.WindowCall) bool { return c.Func == plan.List || c.Func == plan.StringAgg }

func hasVariableWidth(c plan.WindowCall) bool { return c.Result.Type.Physical().Width() == 0 }

// result computes a call for the span's rows.
func (s *span) result(c plan.WindowCall, fold cursor) (*batch.Vector, error) {
	switch c.Func {
	case plan.RowNumber:
		return s.difference(s.positions(0), s.first, 1), nil
	case plan.Rank:
		return s.difference(s.store.groupStarts(s, s.groups(), 0), s.first, 1), nil
	case plan.DenseRank:
		return s.difference(s.groups(), s.firstGroups(), 1), nil
	case plan.CountRows, plan.Count:
		low, high := s.countedFrame(c)
		return s.difference(high, low, 0), nil
	case plan.Lead:
		return s.lead(c)
	case plan.FirstValue, plan.LastValue, plan.NthValue:
		return s.frameValue(c)
	}
	from, to := s.frame(c.Frame)
	result, err := fold(s.scratch, from, to)
	if err == nil && isSum(c) {
		low, high := s.countedFrame(c)
		result = column.NullWhereZero(s.scratch, result, differences[int64](s.scratch, high, low, 0))
	}
	return result, err
}

// difference is a - b + plus, as a vector of numbers of rows.
func (s *span) difference(a, b []int64, plus int64) *batch.Vector {
	if s.rowCount <= math.MaxInt32 {
		return column.Of(s.scratch, types.BigInt, types.Int32, differences[int32](s.scratch, a, b, plus))
	}
	return column.Of(s.scratch, types.BigInt, types.Int64, differences[int64](s.scratch, a, b, plus))
}

func differences[T int32 | int64](scratch *batch.Scratch, a, b []int64, plus int64) []T {
	results, b := batch.Temporary[T](scratch, len(a))[:len(a)], b[:len(a)]
	for i := range results {
		results[i] = T(a[i] - b[i] + plus)
	}
	return results
}

// firstGroups numbers the peer group with which each row's partition starts.
func (s *span) firstGroups() []int64 {
	firsts, first := s.numbers(), int64(0)
	if s.first[0] > 0 {
		first = s.store.peerGroups(s, s.first[0], 1)[0]
	}
	for i, group := range s.groups() {
		if s.first[i] == s.start+int64(i) {
			first = group
		}
		firsts[i] = first
	}
	return firsts
}

// countBefore is how many of the rows that a call counts lie before each position.
func (s *span) countBefore(c plan.WindowCall, positions []int64) []int64 {
	if !skipsNulls(c) {
		return positions
	}
	return s.store.countValues(s, c.Args[0], positions)
}

// find undoes countBefore.
func (s *span) find(c plan.WindowCall, counts []int64) []int64 {
	if !skipsNulls(c) {
		return counts
	}
	return s.store.findValues(s, c.Args[0], counts)
}

// countedFrame is countBefore at the two ends of each frame.
func (s *span) countedFrame(c plan.WindowCall) (low, high []int64) {
	from, to := s.frame(c.Frame)
	return s.countBefore(c, from), s.countBefore(c, to)
}

// frameValue picks the first, the last or the nth value of each frame.
func (s *span) frameValue(c plan.WindowCall) (_ *batch.Vector, err error) {
	var places *batch.Vector
	if c.Func == plan.NthValue {
		if places, err = s.store.ownValues(s, c.Args[1]); err != nil {
			return nil, err
		}
	}
	low, high := s.countedFrame(c)
	targets, last := s.numbers(), c.Func == plan.LastValue
	for i := range targets {
		place, count := int64(1), high[i]-low[i]
		if last {
			place = count
		} else if places != nil {
			place = places.Int(i) * int64(column.Bool(!places.IsNull(i)))
		}
		if targets[i] = none; place >= 1 && place <= count {
			targets[i] = low[i] + place - 1
		}
	}
	return s.store.valuesAt(s, c.Args[0], s.find(c, targets))
}

// lead picks the value at each row's offset, or the row's default if that lies outside the partition.
func (s *span) lead(c plan.WindowCall) (*batch.Vector, error) {
	own := s.positions(0)
	offsets, err := s.store.ownValues(s, c.Args[1])
	if err != nil {
		return nil, err
	}
	before, through := s.countBefore(c, own), s.countBefore(c, s.positions(1))
	low, high := s.countBefore(c, s.first), s.countBefore(c, s.end)
	// Outside has the positions of the rows that take their default. Choices index the values reached
	// followed by the defaults.
	targets, outside, choices := s.numbers(), s.numbers(), column.Sequence(s.scratch, 0, s.count)
	reaches := column.Ordinals(s.scratch, offsets)
	for i, reach := range reaches {
		target := before[i] + max(reach, -farthest)
		if reach > 0 {
			target = through[i] + min(reach, farthest) - 1
		}
		switch targets[i], outside[i] = none, none; {
		case reach == 0 || offsets.IsNull(i):
		case target < low[i] || target >= high[i]:
			outside[i], choices[i] = own[i], int32(s.count+i)
		default:
			targets[i] = target
		}
	}
	targets = s.find(c, targets)
	for i, reach := range reaches {
		if reach == 0 && !offsets.IsNull(i) { // the row itself, even if it is a NULL that is ignored
			targets[i] = own[i]
		}
	}
	reached, err := s.store.valuesAt(s, c.Args[0], targets)
	if err != nil {
		return nil, err
	}
	defaults, err := s.store.valuesAt(s, c.Args[2], outside)
	if err != nil || defaults.NullCount() == defaults.Len {
		return reached, err
	}
	both, err := batch.Concat(s.scratch, reached.Type, reached, defaults)
	if err != nil {
		return nil, err
	}
	return batch.Gather(s.scratch, both, choices)
}
