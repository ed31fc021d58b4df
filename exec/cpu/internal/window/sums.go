package window

import (
	"context"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/exactsum"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// slider follows a frame as it moves.
type slider struct{ from, to int32 }

// stride is how far each end of a frame moves between polls.
const stride = 256

// slide moves to another frame, and has change add (with sign 1) or remove (-1) the rows between.
// Reset takes all rows out; if it is nil, change does that.
func (s *slider) slide(ctx context.Context, from, to int32, reset func(), change func(start, end int32, sign int)) error {
	if from >= s.to || to <= s.from {
		if reset != nil {
			reset()
		} else if err := s.reach(ctx, s.from, s.from, change); err != nil {
			return err
		}
		s.from, s.to = from, from
	}
	if uint32(from-s.from)|uint32(to-s.to) < stride {
		s.step(from, to, change)
		return nil
	}
	return s.reach(ctx, from, to, change)
}

// reach moves to a frame that overlaps or touches this one. Frames that jump about can take all of a
// partition for each row, so it polls once a stride.
func (s *slider) reach(ctx context.Context, from, to int32, change func(start, end int32, sign int)) error {
	for {
		start, end := s.from+min(max(from-s.from, -stride), stride), s.to+min(max(to-s.to, -stride), stride)
		if s.step(start, end, change); start == from && end == to {
			return nil
		}
		if err := flow.Poll(ctx); err != nil {
			return err
		}
	}
}

func (s *slider) step(from, to int32, change func(start, end int32, sign int)) {
	if to > s.to {
		change(s.to, to, 1)
	} else if to < s.to {
		change(to, s.to, -1)
	}
	if from > s.from {
		change(s.from, from, -1)
	} else if from < s.from {
		change(from, s.from, 1)
	}
	s.from, s.to = from, to
}

// sum starts cursors that keep the sum of their frame, exactly, so that rows can leave it again.
func (w *window) sum(c plan.WindowCall, arg *argument) (call, error) {
	values, err := w.inOrder(arg)
	if err != nil {
		return nil, err
	}
	fits := exactsum.FitsInt64(w.node.Input.About().Facts[c.Args[0]], values.Type, int64(values.Len))
	return func() (cursor, func()) {
		var sums summer
		switch {
		case values.Storage == types.Float64:
			sums = floatSummer(batch.Values[float64](values), c.Func == plan.SumError)
		case values.Storage == types.Int8:
			sums = narrowSummer(batch.Values[int8](values), c.Result.Type)
		case values.Storage == types.Int16:
			sums = narrowSummer(batch.Values[int16](values), c.Result.Type)
		case values.Storage == types.Int32:
			sums = narrowSummer(batch.Values[int32](values), c.Result.Type)
		case values.Storage == types.Int64 && fits:
			sums = narrowSummer(batch.Values[int64](values), c.Result.Type)
		default:
			sums = wideSummer(values, c.Result.Type)
		}
		return func(scratch *batch.Scratch, s *span) (*batch.Vector, error) {
			from, to := s.frame(c.Frame)
			result, err := sums(s.ctx, scratch, from, to)
			if err != nil {
				return nil, err
			}
			return column.NullWhereZero(scratch, result, arg.counts(scratch, from, to)), nil
		}, nil
	}, nil
}

// summer sums each of a series of frames.
type summer func(ctx context.Context, scratch *batch.Scratch, from, to []int32) (*batch.Vector, error)

// narrowSummer serves sums that fit 64 bits. It is slide written out, since this is the common case.
func narrowSummer[T column.Integer](values []T, t types.Type) summer {
	var frame slider
	var total int64
	return func(ctx context.Context, scratch *batch.Scratch, from, to []int32) (*batch.Vector, error) {
		sums, start, end, sum := batch.Temporary[int64](scratch, len(from)), frame.from, frame.to, total
		for i, first := range from {
			if (first < start || to[i] < end) && ctx.Err() != nil { // only going back can repeat work
				return nil, flow.Poll(ctx)
			}
			if first >= end {
				start, end, sum = first, first, 0
			}
			for ; end < to[i]; end++ {
				sum += int64(values[end])
			}
			for ; end > to[i]; end-- {
				sum -= int64(values[end-1])
			}
			for ; start < first; start++ {
				sum -= int64(values[start])
			}
			for ; start > first; start-- {
				sum += int64(values[start-1])
			}
			sums[i] = sum
		}
		frame, total = slider{start, end}, sum
		return column.Of(scratch, t, types.Int64, sums), nil
	}
}

func wideSummer(values *batch.Vector, t types.Type) summer {
	var frame slider
	var total exactsum.Int192
	reset := func() { total = exactsum.Int192{} }
	change := func(start, end int32, sign int) {
		for position := int(start); position < int(end); position++ {
			total = total.Change(exactsum.Widen(column.WideAt(values, position)), sign)
		}
	}
	least, greatest := t.Limits()
	return func(ctx context.Context, scratch *batch.Scratch, from, to []int32) (*batch.Vector, error) {
		sums := batch.Temporary[int128.Int](scratch, len(from))
		for i := range sums {
			if err := frame.slide(ctx, from[i], to[i], reset, change); err != nil {
				return nil, err
			}
			var fits bool
			if sums[i], fits = total.Within(least, greatest); !fits {
				return nil, execution.SumOverflow(t)
			}
		}
		return column.Shrunk(scratch, t, sums), nil
	}
}

func floatSummer(values []float64, remainder bool) summer {
	var frame slider
	var total exactsum.Sliding
	reset := total.Reset
	change := func(start, end int32, sign int) { total.Change(values[start:end], sign) }
	var sum float64
	return func(ctx context.Context, scratch *batch.Scratch, from, to []int32) (*batch.Vector, error) {
		sums := batch.Temporary[float64](scratch, len(from))
		for i := range sums {
			if frame != (slider{from[i], to[i]}) {
				if err := frame.slide(ctx, from[i], to[i], reset, change); err != nil {
					return nil, err
				}
				sum = total.Round(remainder)
			}
			sums[i] = sum
		}
		return column.Of(scratch, types.Double, types.Float64, sums), nil
	}
}
