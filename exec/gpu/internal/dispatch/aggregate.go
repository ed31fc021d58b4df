package dispatch

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/aggregate"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// aggregate fuses into its input's pipeline. An input that comes in pieces is aggregated piece by
// piece, and the results are then merged.
func (w *walker) aggregate(q *device.Queue, n *plan.Aggregate, emit emitter) error {
	if n.Collects() {
		return w.collect(q, n, emit)
	}
	lowered := w.fusableAggregate(n)
	scope := q.Scope()
	defer scope.Close()
	var result *batch.Batch
	var partial *plan.Aggregate
	var partials *store
	err := w.pipelines(q, lowered.Input, true, func(p *pipeline.Pipeline, only bool) (err error) {
		if only {
			var strategy string
			result, strategy, err = aggregate.Run(scope, p, lowered)
			w.clock.note(n, strategy)
			return withoutRow(err)
		}
		if partial == nil {
			partial = partialOf(lowered)
			partials = w.newStore(q, n, partial)
			scope.Defer(partials.close)
			w.clock.note(n, "in pieces")
		}
		return addPartial(q, p, partial, partials)
	})
	if err != nil {
		return err
	}
	if result != nil {
		return emit(result)
	}
	if partials.onHost == nil {
		return partials.applyWhole(w.merge(n, partial, 1), emit)
	}
	count := partials.parts()
	parts, err := w.splitByHash(q, n, partials.onHost, pipeline.Refs(n.Groups), count)
	defer releaseAll(parts)
	if partials.onHost.release(); err != nil {
		return err
	}
	// With no keys, a part with no rows would still give a row.
	parts = slices.DeleteFunc(slices.Clone(parts), func(part *stored) bool { return len(part.batches) == 0 })
	return w.applyToParts(q, parts, w.merge(n, partial, count), emit)
}

// partialOf keeps the node's columns, but none of what is known of their final values.
func partialOf(n *plan.Aggregate) *plan.Aggregate {
	partial := *n
	partial.Calls, partial.Facts = slices.Clone(n.Calls), map[expr.ColumnID]expr.Facts{}
	for i, call := range partial.Calls {
		if call.Func == plan.SumError {
			partial.Calls[i].Func = plan.Sum
		}
	}
	for _, group := range n.Groups {
		known := n.Facts[group.ID]
		known.Unique = false
		partial.Facts[group.ID] = known
	}
	return &partial
}

func addPartial(q *device.Queue, p *pipeline.Pipeline, partial *plan.Aggregate, to *store) error {
	scope := q.Scope()
	defer scope.Close()
	results, err := aggregate.RunPartial(scope, p, partial)
	for i := 0; i < len(results) && err == nil; i++ {
		err = to.add(results[i])
	}
	return withoutRow(err)
}

// merge gives the final values of one of so many parts of the partial results.
func (w *walker) merge(n, partial *plan.Aggregate, parts int) operation {
	merging := &plan.Aggregate{Info: plan.Info{Rows: n.Rows / float64(parts)}, Groups: n.Groups, Keys: pipeline.Refs(n.Groups)}
	for i, key := range merging.Keys {
		key.Facts = partial.Facts[n.Groups[i].ID]
	}
	final := pipeline.Refs(n.Output())
	for i, call := range n.Calls {
		call.Args = []*expr.Expr{call.Result.Ref()}
		if call.Func.Counts {
			call.Func, call.Result.Type = plan.Sum, types.HugeInt
			final[len(n.Groups)+i] = expr.Convert(call.Result.Ref(), types.BigInt)
		}
		merging.Calls = append(merging.Calls, call)
	}
	return func(q *device.Queue, rows *batch.Batch) (*batch.Batch, error) {
		merged, _, err := aggregate.Run(q, w.start(rows, partial), merging)
		if err != nil {
			return nil, err
		}
		return w.start(merged, merging).Materialize(q, final, pipeline.AllRows)
	}
}
