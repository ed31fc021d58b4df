package eval

import (
	"context"
	"errors"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// Evaluator implements plan.Evaluator. It is safe for concurrent use.
type Evaluator struct{ ctx context.Context }

// Within implements plan.Evaluator.
func (Evaluator) Within(ctx context.Context) plan.Evaluator { return Evaluator{ctx} }

// Err implements plan.Evaluator.
func (v Evaluator) Err() error {
	if v.ctx == nil {
		return nil
	}
	return flow.Poll(v.ctx)
}

// maxConstantItems bounds the elements and fields of a constant, each of which takes a Value.
const maxConstantItems = 1 << 20

// Constant implements plan.Evaluator.
func (v Evaluator) Constant(e *expr.Expr) (value.Value, error) {
	if e.Op == expr.Constant {
		return e.Value, nil
	}
	p, err := Compile(v.ctx, []*expr.Expr{e}, nil)
	if err != nil {
		return value.Value{}, err
	}
	results, err := p.Run(&batch.Batch{Rows: 1}, nil)
	if failure, ok := errors.AsType[*RowError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return value.Value{}, err
	}
	if countItems(results[0], 0, 1) > maxConstantItems {
		return value.Value{}, sqlerr.New(sqlerr.Resource, "a list that must be a constant can have at most %d elements", maxConstantItems)
	}
	return results[0].Value(0), nil
}

// countItems counts the elements and fields of some rows, at any depth.
func countItems(v *batch.Vector, start, end int) (count int) {
	if v.Storage == types.Items {
		start, end = int(v.Positions()[start]), int(v.Positions()[end])
	}
	for _, child := range v.Children {
		count += end - start + countItems(child, start, end)
	}
	return count
}

// Each implements plan.Evaluator. The result is plain.
func (v Evaluator) Each(e *expr.Expr, input *batch.Vector) (*batch.Vector, []int32, error) {
	var columns []plan.Column
	if ids := expr.Columns(e); len(ids) > 0 {
		columns = []plan.Column{{ID: ids[0], Type: input.Type}}
	}
	root, err := newCompiler(v.ctx, columns).compile(e)
	if err != nil {
		return nil, nil, err
	}
	return evalEach(v.ctx, root, input)
}

// evalEach evaluates a node whose only column is the first for each row of input.
func evalEach(ctx context.Context, root *node, input *batch.Vector) (result *batch.Vector, failed []int32, err error) {
	const step = 4096
	w := workspace{ctx: ctx}
	var heap batch.Scratch
	var pieces []*batch.Vector
	for start := 0; start < input.Len && w.err == nil; start += step {
		w.reset()
		piece := input.Slice(start, min(start+step, input.Len))
		values := w.frame(&batch.Batch{Rows: piece.Len, Columns: []*batch.Vector{piece}}, nil).eval(root)
		rows := temporary[int32](&w, piece.Len)
		copy(rows, w.sequence(piece.Len))
		for row, found := range values.faults {
			if found.raised() {
				rows[row], failed = -1, append(failed, int32(start+row))
			}
		}
		pieces = append(pieces, w.take(&heap, w.plain(values), rows))
	}
	if w.err != nil {
		return nil, nil, w.err
	}
	result, err = batch.Concat(faultingAllocator{&w, &heap}, root.source.Type, pieces...)
	if err == nil {
		result, err = batch.Plain(&batch.Scratch{}, result)
	}
	return result, failed, err
}
