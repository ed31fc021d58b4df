package external

import (
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/spool"
	"github.com/gsql/gsql/exec/cpu/internal/window"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Window is a node's rows: the input columns kept, then the calls' results.
func Window(env *flow.Env, node *plan.Window, input *flow.Flow, kept []plan.Column) *flow.Flow {
	results := node.Output()[len(node.Kept):]
	output, overhead := slices.Concat(kept, results), sortOverhead+spool.Overhead(24*len(node.Calls))
	return flow.Deferred(output, func(ctx context.Context) (*flow.Flow, error) {
		rows, err := spool.Collect(ctx, env, node, input, overhead)
		if err != nil {
			return nil, err
		}
		if node.OnlyNumbers() {
			return rows.NumberedFrom(1, results[0]).Select(output).OnClose(rows.Release), nil
		}
		if rows.Fits(overhead) {
			return windowInMemory(env, node, rows, kept), nil
		}
		if !node.AnyOrder {
			kept = append(slices.Clip(kept), rowNumber)
		}
		operator := byKey{env: env, node: node, overhead: overhead, apply: func(rows *spool.Rows) (*flow.Flow, error) {
			if !rows.Fits(overhead) {
				return longWindow(env, node, rows, kept), nil
			}
			return windowInMemory(env, node, rows, kept), nil
		}}
		for _, id := range node.Partition {
			operator.keys = append(operator.keys, plan.Position(input.Columns, id))
		}
		computed := operator.flow(rows, !node.AnyOrder, slices.Concat(kept, results))
		if node.AnyOrder {
			return computed, nil
		}
		restore := sorting{env, node, &plan.Sort{Keys: []plan.SortKey{{Column: rowNumber.ID}}}}
		return restore.flow(computed, output).Holding(computed), nil
	})
}

func windowInMemory(env *flow.Env, node *plan.Window, rows *spool.Rows, kept []plan.Column) *flow.Flow {
	drained := rows.Drain()
	return window.Flow(env, node, drained, kept).Holding(drained)
}
