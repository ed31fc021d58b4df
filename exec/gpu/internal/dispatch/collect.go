package dispatch

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/aggregate"
	"github.com/gsql/gsql/exec/gpu/internal/collect"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// collect runs an Aggregate that has a list or a string_agg. Those need a whole group at once, so an input
// that does not fit is split by its keys. With no keys it must fit or fail.
func (w *walker) collect(q *device.Queue, n *plan.Aggregate, emit emitter) error {
	lowered := w.overColumns(n)
	w.clock.note(n, "sorted")
	input := w.newStore(q, n, lowered.Input)
	defer input.close()
	if err := input.fill(len(n.Keys) > 0); err != nil {
		return err
	}
	if input.onHost == nil {
		return input.applyWhole(w.collecting(lowered), emit)
	}
	parts, err := w.splitByHash(q, n, input.onHost, lowered.Keys, input.parts())
	defer releaseAll(parts)
	if input.onHost.release(); err != nil {
		return err
	}
	return w.applyToParts(q, parts, w.collecting(lowered), emit)
}

// overColumns moves all of an Aggregate's expressions into a Project, which gives only what the Aggregate reads.
func (w *walker) overColumns(n *plan.Aggregate) *plan.Aggregate {
	input := n.Input.Output()
	below := &plan.Project{Info: *n.Input.About(), Input: n.Input}
	below.Facts = map[expr.ColumnID]expr.Facts{}
	asColumn := func(e *expr.Expr) *expr.Expr {
		at := slices.IndexFunc(below.Exprs, func(known *expr.Expr) bool { return expr.Equal(known, e) && !e.Volatile() })
		if at < 0 {
			column, facts := w.helperColumn(e.Type), e.Facts
			if e.Op == expr.Column {
				facts = n.Input.About().Facts[e.Column]
			}
			at, below.Facts[column.ID] = len(below.Exprs), facts
			below.Columns, below.Exprs = append(below.Columns, column), append(below.Exprs, e)
		}
		return below.Columns[at].Ref()
	}
	lowered := *n
	lowered.Input, lowered.Keys, lowered.Calls = below, slices.Clone(n.Keys), slices.Clone(n.Calls)
	for i, key := range n.Keys {
		lowered.Keys[i] = asColumn(key)
	}
	for i := range lowered.Calls {
		call := &lowered.Calls[i]
		if call.Args = slices.Clone(call.Args); len(call.Args) > 0 {
			call.Args[0] = asColumn(call.Args[0])
		}
		if call.Filter != nil {
			call.Filter = asColumn(call.Filter)
		}
		call.OrderBy = slices.Clone(call.OrderBy)
		for j, key := range call.OrderBy {
			call.OrderBy[j].Column = asColumn(input[plan.Position(input, key.Column)].Ref()).Column
		}
	}
	return &lowered
}

// collecting computes the calls that collect apart from the others, and puts the results side by side.
func (w *walker) collecting(n *plan.Aggregate) operation {
	collected, others := *n, *n
	collected.Calls = slices.DeleteFunc(slices.Clone(n.Calls), func(call plan.AggregateCall) bool { return !call.Collects() })
	others.Calls = slices.DeleteFunc(slices.Clone(n.Calls), plan.AggregateCall.Collects)
	return func(q *device.Queue, rows *batch.Batch) (*batch.Batch, error) {
		out := collect.Run(q, rows, &collected)
		if len(others.Calls) == 0 || q.Err() != nil {
			return out, q.Err()
		}
		rest, _, err := aggregate.Run(q, w.start(rows, n.Input), &others)
		if err != nil {
			return nil, withoutRow(err)
		}
		vectors := slices.Concat(out.Columns, collect.InKeyOrder(q, rest, &others).Columns)
		shape := slices.Concat(collected.Output(), others.Output())
		out.Columns = nil
		for _, column := range n.Output() {
			out.Columns = append(out.Columns, vectors[plan.Position(shape, column.ID)])
		}
		return out, nil
	}
}
