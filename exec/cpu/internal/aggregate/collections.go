package aggregate

import (
	"context"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/order"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// collections serve list and string_agg. They keep every row, and sort them by group at the end.
type collections struct {
	ctx    context.Context // set by finish
	call   plan.AggregateCall
	inputs []int // the value, then the order's keys
	filter int
	size   int
	rows   *flow.Buffer // the inputs, then the group

	values *batch.Vector
	sorted *order.Sorted
	starts column.Array[int32] // by group, in sorted
}

func (s *collections) extend(size int) error {
	s.size = max(s.size, size)
	return nil
}

func (s *collections) add(scratch *batch.Scratch, in *batch.Batch, to assignment) error {
	wanted := batch.Temporary[int32](scratch, in.Rows)[:0]
	for row, group := range to.groups {
		if group != 0 && (s.filter == absent || !in.Columns[s.filter].IsNull(row) && in.Columns[s.filter].Int(row) != 0) {
			wanted = append(wanted, int32(row))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	kept := in.Select(s.inputs)
	kept.Columns = append(kept.Columns, column.Of(scratch, types.Integer, types.Int32, to.groups))
	return s.rows.Push(kept, wanted)
}

// finish must come between the last add and the first result.
func (s *collections) finish(ctx context.Context, env *flow.Env) (err error) {
	rows := s.rows.Take()
	defer rows.Release()
	s.ctx, s.values = ctx, rows.Columns[0].Retain()
	groups := rows.Columns[len(s.inputs)]
	by := []order.Key{{Vector: groups}}
	for i, key := range s.call.OrderBy {
		by = append(by, order.Key{Vector: rows.Columns[1+i], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	if s.sorted, err = order.Sort(ctx, env, rows.Rows, by); err != nil {
		return err
	}
	if err = s.starts.Zeroed(env.Memory, s.size+1); err != nil {
		return err
	}
	starts := s.starts.Values
	for _, group := range batch.Values[int32](groups) {
		starts[group+1]++
	}
	for group := range s.size {
		starts[group+1] += starts[group]
	}
	return nil
}

func (s *collections) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	starts, offsets := s.starts.Values, batch.Temporary[int64](scratch, len(groups)+1)
	offsets[0] = 0
	for i, group := range groups {
		offsets[i+1] = offsets[i] + int64(starts[group+1]-starts[group])
	}
	rows := batch.Temporary[int32](scratch, int(offsets[len(groups)]))
	for i, group := range groups {
		copy(rows[offsets[i]:], s.sorted.Rows.Values[starts[group]:starts[group+1]])
	}
	if s.call.Func == plan.List {
		return column.Lists(s.ctx, scratch, s.call.Result.Type, s.values, rows, offsets)
	}
	return column.Joined(s.ctx, scratch, s.values, s.call.Args[1].Value.Str, rows, offsets)
}

func (s *collections) release() {
	s.rows.Release()
	s.values.Release()
	s.starts.Release()
	if s.sorted != nil {
		s.sorted.Release()
	}
}
