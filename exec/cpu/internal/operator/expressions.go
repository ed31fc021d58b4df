// Package operator holds the sources and the stages that keep little or no state.
package operator

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/eval"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// upToError runs a step that evaluates expressions. If a row fails, it runs the step again on the rows
// before that one, so that they come out before the error does.
func upToError(step func(in *batch.Batch, sel []int32) (failed, downstream error)) flow.Push {
	return func(in *batch.Batch, sel []int32) error {
		var first error
		for {
			failed, downstream := step(in, sel)
			if failed == nil {
				return cmp.Or(downstream, first)
			}
			rowError, ok := errors.AsType[*eval.RowError](failed)
			if !ok {
				return failed
			}
			if first = rowError.Err; sel == nil {
				sel = column.All(in.Rows)
			}
			before, _ := slices.BinarySearch(sel, int32(rowError.Row))
			if before == 0 || before == len(sel) {
				return first
			}
			sel = sel[:before]
		}
	}
}

// Unwrap turns an evaluator's error into the user's.
func Unwrap(err error) error {
	if rowError, ok := errors.AsType[*eval.RowError](err); ok {
		return rowError.Err
	}
	return err
}

// Pass hands on the rows kept, if there are any.
func Pass(next flow.Push, in *batch.Batch, kept []int32) error {
	switch len(kept) {
	case 0:
		return nil
	case in.Rows:
		return next(in, nil)
	}
	return next(in, kept)
}

// Filter keeps the rows for which the predicate, which is part or all of the node's, is TRUE.
func Filter(env *flow.Env, input *flow.Flow, node *plan.Filter, predicate *expr.Expr) *flow.Flow {
	columns, sharedCache := input.Columns, eval.NewSharedCache(env.Memory, node.Input.About().Rows)
	return input.Then(flow.Stage{Node: node, Start: func(worker *flow.Worker, next flow.Push) (flow.Push, error) {
		filter, err := sharedCache.CompileFilter(worker.Context, predicate, columns)
		if err != nil {
			return nil, err
		}
		return filter.Metered(env).Split(upToError(func(in *batch.Batch, sel []int32) (failed, downstream error) {
			kept, err := filter.Select(in, sel)
			if err != nil {
				return err, nil
			}
			return nil, Pass(next, in, kept)
		})), nil
	}}, columns).OnClose(sharedCache.Release)
}

// Project computes columns from expressions. If they only name columns, no row is copied.
func Project(env *flow.Env, input *flow.Flow, node plan.Node, exprs []*expr.Expr, columns []plan.Column) *flow.Flow {
	if !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Op != expr.Column }) {
		from := make([]plan.Column, len(exprs))
		for i, e := range exprs {
			from[i] = plan.Column{ID: e.Column, Type: e.Type}
		}
		return input.Rename(from, columns)
	}
	available, sharedCache := input.Columns, eval.NewSharedCache(env.Memory, inputRows(node))
	return input.Then(flow.Stage{Node: node, Start: func(worker *flow.Worker, next flow.Push) (flow.Push, error) {
		program, err := sharedCache.Compile(worker.Context, exprs, available)
		if err != nil {
			return nil, err
		}
		out := &batch.Batch{}
		return program.Metered(env).Split(upToError(func(in *batch.Batch, sel []int32) (failed, downstream error) {
			if out.Columns, failed = program.Run(in, sel); failed != nil {
				return failed, nil
			}
			out.Rows = flow.Count(in, sel)
			return nil, next(out, nil)
		})), nil
	}}, columns).OnClose(sharedCache.Release)
}

// inputRows estimates the rows over which a node's expressions are computed.
func inputRows(node plan.Node) float64 {
	if aggregate, ok := node.(*plan.Aggregate); ok {
		return aggregate.Input.About().Rows
	}
	return node.About().Rows
}

// ToRows turns each row into a BLOB.
func ToRows(env *flow.Env, input *flow.Flow, node *plan.ToRows) *flow.Flow {
	layout := rowformat.NewLayout(flow.Types(input.Columns))
	return input.Then(flow.Stage{Node: node, Start: func(worker *flow.Worker, next flow.Push) (flow.Push, error) {
		var scratch batch.Scratch
		return env.WithinBytes(worker, func(in *batch.Batch, sel []int32) (err error) {
			scratch.Reset()
			if in, err = flow.Dense(&scratch, in, sel); err != nil {
				return err
			}
			rows, err := layout.Encode(&scratch, in, &scratch)
			if err != nil {
				return err
			}
			return next(&batch.Batch{Rows: in.Rows, Columns: []*batch.Vector{rows}}, nil)
		}), nil
	}}, node.Output())
}
