package operator

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Unnest gives the input columns kept, followed by the node's elements.
func Unnest(env *flow.Env, node *plan.Unnest, input *flow.Flow, kept []plan.Column) *flow.Flow {
	positions := flow.Positions(input.Columns, kept)
	var lists []int
	for _, id := range node.Lists {
		lists = append(lists, plan.Position(input.Columns, id))
	}
	return input.Then(flow.Stage{Node: node, Start: func(worker *flow.Worker, next flow.Push) (flow.Push, error) {
		u := &unnester{worker: worker, next: next, size: env.VectorRows, kept: positions, lists: lists, items: make([][]int32, len(lists))}
		u.meter = env.NewMeter(env.VectorRows)
		u.scratch.Meter = u.meter
		return u.push, nil
	}}, slices.Concat(kept, node.Elements))
}

type unnester struct {
	worker      *flow.Worker
	next        flow.Push
	size        int
	kept, lists []int

	rows    []int32   // the input row of each output row
	items   [][]int32 // likewise its element in each list, or -1
	scratch batch.Scratch
	meter   *flow.Meter
}

func (u *unnester) push(in *batch.Batch, sel []int32) error {
	if sel == nil && u.areAligned(in) {
		return u.pushAligned(in)
	}
	if sel == nil {
		sel = column.All(in.Rows)
	}
	for _, row := range sel {
		longest := 0
		for _, list := range u.lists {
			_, length := extentOf(in.Columns[list], row)
			longest = max(longest, length)
		}
		for done := 0; done < longest; {
			count := min(longest-done, u.size-len(u.rows))
			u.add(in, row, done, count)
			if done += count; len(u.rows) == u.size {
				if err := u.flush(in); err != nil {
					return err
				}
			}
		}
	}
	return u.flush(in)
}

// areAligned reports that the lists' elements are already the output columns: no list needs padding, and none lie under a NULL.
func (u *unnester) areAligned(in *batch.Batch) bool {
	first, aligned := in.Columns[u.lists[0]].Positions(), true
	for i, list := range u.lists {
		positions := in.Columns[list].Positions()
		column.EachNull(in.Columns[list], func(row int) { aligned = aligned && positions[row] == positions[row+1] })
		aligned = aligned && (i == 0 || slices.Equal(positions, first))
	}
	return aligned
}

// pushAligned copies only the kept columns.
func (u *unnester) pushAligned(in *batch.Batch) error {
	positions := in.Columns[u.lists[0]].Positions()
	first := int(positions[0])
	return u.meter.Pieces(int(positions[in.Rows])-first, func(start, end int) error {
		u.scratch.Reset()
		start, end = first+start, first+end
		out := &batch.Batch{Rows: end - start}
		if len(u.kept) > 0 {
			rows := batch.Temporary[int32](&u.scratch, end-start)
			after, _ := slices.BinarySearch(positions, int64(start)+1)
			for row, at := after-1, start; at < end; row++ {
				for ; at < min(int(positions[row+1]), end); at++ {
					rows[at-start] = int32(row)
				}
			}
			var err error
			if out, err = batch.GatherBatch(&u.scratch, in.Select(u.kept), rows); err != nil {
				return err
			}
		}
		for _, list := range u.lists {
			out.Columns = append(out.Columns, u.scratch.Slice(in.Columns[list].Children[0], start, end))
		}
		if err := u.worker.Poll(); err != nil {
			return err
		}
		return u.next(out, nil)
	})
}

func extentOf(list *batch.Vector, row int32) (start, length int) {
	if list.IsNull(int(row)) {
		return 0, 0
	}
	positions := list.Positions()
	return int(positions[row]), int(positions[row+1] - positions[row])
}

// add queues count output rows of one input row, from its element first on.
func (u *unnester) add(in *batch.Batch, row int32, first, count int) {
	for range count {
		u.rows = append(u.rows, row)
	}
	for i, list := range u.lists {
		start, length := extentOf(in.Columns[list], row)
		for element := first; element < first+count; element++ {
			u.items[i] = append(u.items[i], int32(start+element)|-int32(column.Bool(element >= length)))
		}
	}
}

func (u *unnester) flush(in *batch.Batch) error {
	err := u.meter.Pieces(len(u.rows), func(start, end int) error { return u.emit(in, start, end) })
	u.rows = u.rows[:0]
	for i := range u.items {
		u.items[i] = u.items[i][:0]
	}
	return err
}

// emit hands on a range of the queued rows.
func (u *unnester) emit(in *batch.Batch, start, end int) error {
	u.scratch.Reset()
	out, err := batch.GatherBatch(&u.scratch, in.Select(u.kept), u.rows[start:end])
	for i := 0; err == nil && i < len(u.lists); i++ {
		var elements *batch.Vector
		elements, err = batch.Gather(&u.scratch, in.Columns[u.lists[i]].Children[0], u.items[i][start:end])
		out.Columns = append(out.Columns, elements)
	}
	if err = cmp.Or(err, u.worker.Poll()); err != nil {
		return err
	}
	return u.next(out, nil)
}
