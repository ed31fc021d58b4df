package window

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// mostSelected is the most quantiles that are selected. More are found by sorting.
const mostSelected = 32

// quantilesToSelect lists the fractions that the calls are read at, in order. It gives none if the rows must be sorted.
func (w *inMemory) quantilesToSelect() (fractions []float64) {
	if len(w.node.Order) != 1 || w.node.Order[0].NullsFirst || !hasOrdinals(w.column(w.node.Order[0].Column)) {
		return nil
	}
	for _, c := range w.node.Calls {
		if c.Quantiles == nil || c.Func == plan.Count && c.Args[0] != w.node.Order[0].Column {
			return nil
		}
		fractions = append(fractions, c.Quantiles...)
	}
	slices.Sort(fractions)
	if fractions = slices.Compact(fractions); len(fractions) > mostSelected {
		return nil
	}
	return fractions
}

func hasOrdinals(v *batch.Vector) bool {
	if v.Dict != nil {
		return v.Dict.Ascending
	}
	return v.Type.IsFloat() || v.Storage.IsInteger() && v.Storage.Width() <= 8
}

// selected gives the rows in the input's order, with results only for those at some quantiles.
func (w *inMemory) selected(passed *batch.Batch, fractions []float64) (*flow.Source, error) {
	defer w.env.Time(w.node)()
	w.env.Note(w.node, "selected, not sorted")
	d, err := w.dense(mostCountedPartitions)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return w.selectedInPartitions(passed, fractions)
	}
	h, err := d.newHistogram()
	if err != nil {
		return nil, err
	}
	found, err := h.find(fractions)
	return w.sparse(passed, found), err
}

// selectedInPartitions sorts the rows by their partition alone.
func (w *inMemory) selectedInPartitions(passed *batch.Batch, fractions []float64) (*flow.Source, error) {
	var values column.Array[int64]
	defer values.Release()
	if err := w.partitionValues(&values); err != nil {
		return nil, err
	}
	numbers, counts := &column.Array[int32]{}, &column.Array[int32]{}
	w.held = append(w.held, numbers, counts)
	if err := cmp.Or(numbers.Zeroed(w.env.Memory, len(w.rows)), counts.Zeroed(w.env.Memory, len(w.rows))); err != nil {
		return nil, err
	}
	key, scratches := w.column(w.node.Order[0].Column), make([]batch.Scratch, w.env.Threads)
	hasNulls := key.NullCount() > 0
	err := w.env.Ranges(w.ctx, len(w.rows), func(slot, start, end int) error {
		var ranks []int
		var count int
		found := func(row int32, rank int) { numbers.Values[row], counts.Values[row] = int32(rank+1), int32(count) }
		for p, _ := slices.BinarySearch(w.partitions, int32(start)); int(w.partitions[p]) < end; p++ {
			partition := candidates{values.Values, w.rows}.slice(int(w.partitions[p]), int(w.partitions[p+1]))
			if hasNulls {
				partition = partition.withoutNulls(key)
			}
			count = len(partition.rows)
			ranks = appendRanks(ranks[:0], fractions, count)
			scratches[slot].Reset()
			partition.find(&scratches[slot], 0, ranks, found)
		}
		return nil
	})
	return w.withRanks(passed, func(scratch *batch.Scratch, start, end int) (_, _ *batch.Vector) {
		return column.Of(scratch, types.BigInt, types.Int32, numbers.Values[start:end]), column.Of(scratch, types.BigInt, types.Int32, counts.Values[start:end])
	}), err
}

// withRanks gives the input's rows, each with its number and its partition's count of values as the calls' results.
func (w *inMemory) withRanks(passed *batch.Batch, ranks func(scratch *batch.Scratch, start, end int) (numbers, totals *batch.Vector)) *flow.Source {
	return w.env.Generated(w.input.Rows, func(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
		out := passed.Slice(start, end)
		numbers, totals := ranks(scratch, start, end)
		for _, c := range w.node.Calls {
			results := numbers
			if c.Func == plan.Count {
				results = totals
			}
			out.Columns = append(out.Columns, results)
		}
		return out, nil
	})
}

// partitionValues sets rows and partitions, in no order within a partition, and gives each position a number that
// ascends in the window's order.
func (w *inMemory) partitionValues(values *column.Array[int64]) error {
	if err := cmp.Or(w.sort(nil, 0), values.Make(w.env.Memory, w.input.Rows)); err != nil {
		return err
	}
	key, inversion := w.column(w.node.Order[0].Column), w.inversion()
	bare, scratches := &batch.Vector{Type: key.Type, Storage: key.Storage, Len: key.Len, Values: key.Values}, make([]batch.Scratch, w.env.Threads)
	return w.env.Ranges(w.ctx, w.input.Rows, func(slot, start, end int) error {
		for scratch := &scratches[slot]; start < end; start += w.env.VectorRows {
			scratch.Reset()
			part, err := batch.Gather(scratch, bare, w.rows[start:min(start+w.env.VectorRows, end)])
			if err != nil {
				return err
			}
			for i, ordinal := range column.Ordinals(scratch, part) {
				values.Values[start+i] = ordinal ^ inversion
			}
		}
		return nil
	})
}

// inversion has all its bits set if the order descends.
func (w *inMemory) inversion() int64 { return -int64(column.Bool(w.node.Order[0].Descending)) }

// appendRanks adds the two ranks, counted from 0, around each of some ascending fractions of that many values.
func appendRanks(ranks []int, fractions []float64, count int) []int {
	next := 0
	for _, fraction := range fractions {
		lower := int(float64(count-1) * fraction)
		for next = max(next, lower); next < min(lower+2, count); next++ {
			ranks = append(ranks, next)
		}
	}
	return ranks
}
