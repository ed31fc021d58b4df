package paged

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

// result computes a call that does not need all of a frame's values at once.
func (r *reader) result(c *call) (*batch.Vector, error) {
	var numbers []int64
	var err error
	switch c.Func {
	case plan.RowNumber:
		numbers = r.positions(1)
	case plan.Rank:
		numbers, err = r.groupStarts(0)
		clamped(numbers, 1, r.all.total())
	case plan.DenseRank:
		numbers, err = r.groups()
	case plan.Count, plan.CountRows:
		_, numbers, err = r.counts(c)
	case plan.Lead:
		return r.lead(c)
	case plan.FirstValue, plan.LastValue, plan.NthValue:
		return r.valueAt(c)
	case plan.Sum, plan.SumError:
		return r.sum(c)
	case plan.Min, plan.Max:
		return r.extreme(c)
	default:
		return nil, sqlerr.New(sqlerr.Unsupported, "the window function %s is not supported", c.Func)
	}
	return column.Of(&r.scratch, types.BigInt, types.Int64, numbers), err
}

// counts gives how many of the rows that a call steps over lie before each frame, and how many in it.
func (r *reader) counts(c *call) (before, within []int64, err error) {
	from, to, err := r.frames(c.Frame)
	if err != nil {
		return nil, nil, err
	}
	if before, err = r.countBefore(c.counted, from); err != nil {
		return nil, nil, err
	}
	within, err = r.countBefore(c.counted, to)
	for i := range within {
		within[i] -= before[i]
	}
	return before, within, err
}

func (r *reader) valueAt(c *call) (*batch.Vector, error) {
	numbers, counts, err := r.counts(c)
	if err != nil {
		return nil, err
	}
	var places *batch.Vector
	if c.Func == plan.NthValue {
		places = r.column(r.current, c.Args[1])
	}
	last := c.Func == plan.LastValue
	for i, count := range counts {
		place := int64(1)
		if last {
			place = count
		} else if places != nil {
			place = places.Int(i) * int64(column.Bool(!places.IsNull(i)))
		}
		if numbers[i] += place - 1; place < 1 || place > count {
			numbers[i] = none
		}
	}
	positions, err := r.locate(c.counted, numbers)
	if err != nil {
		return nil, err
	}
	return r.valuesAt(c.Args[0], positions)
}

func (r *reader) lead(c *call) (*batch.Vector, error) {
	offsets, defaults, total := r.column(r.current, c.Args[1]), r.column(r.current, c.Args[2]), c.counted.total()
	reaches, own, from := column.Ordinals(&r.scratch, offsets), r.positions(0), r.numbers()
	for i, reach := range reaches {
		from[i] = own[i] + int64(column.Bool(reach > 0))
	}
	numbers, err := r.countBefore(c.counted, from)
	if err != nil {
		return nil, err
	}
	// Choices index the values reached followed by the defaults.
	choices := column.Sequence(&r.scratch, 0, len(own))
	for i, reach := range reaches {
		numbers[i] += min(max(reach, -total-1), total+1) - int64(column.Bool(reach > 0))
		if offsets.IsNull(i) || reach == 0 {
			numbers[i] = none
		} else if numbers[i] < 0 || numbers[i] >= total {
			numbers[i], choices[i] = none, int32(len(own)+i)
		}
	}
	targets, err := r.locate(c.counted, numbers)
	if err != nil {
		return nil, err
	}
	for i, reach := range reaches {
		if reach == 0 && !offsets.IsNull(i) {
			targets[i] = own[i]
		}
	}
	reached, err := r.valuesAt(c.Args[0], targets)
	if err != nil || defaults.NullCount() == defaults.Len {
		return reached, err
	}
	return r.choose(choices, reached, defaults)
}

// choose gathers from vectors as if they lay end to end.
func (r *reader) choose(choices []int32, vectors ...*batch.Vector) (*batch.Vector, error) {
	all, err := batch.Concat(&r.scratch, vectors[0].Type, vectors...)
	if err != nil {
		return nil, err
	}
	return batch.Gather(&r.scratch, all, choices)
}
