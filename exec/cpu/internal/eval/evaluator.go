package eval

import (
	"context"
	"errors"
	"math"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Evaluator implements plan.Evaluator. It is safe for concurrent use.
type Evaluator struct {
	Env *flow.Env // whose memory limit holds for long values; may be nil
	ctx context.Context
}

// Within implements plan.Evaluator.
func (v Evaluator) Within(ctx context.Context) plan.Evaluator { return Evaluator{v.Env, ctx} }

func (v Evaluator) newMeter(mostRows int) *flow.Meter {
	if v.Env == nil {
		return nil
	}
	return v.Env.NewMeter(mostRows)
}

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
	var results []*batch.Vector
	p.meter = v.newMeter(1)
	err = p.meter.Pieces(1, func(int, int) (err error) {
		results, err = p.Run(&batch.Batch{Rows: 1}, nil)
		return err
	})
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
	most := int64(math.MaxInt64)
	if v.Env != nil {
		most = v.Env.Memory.Limit() / 2
	}
	w := &workspace{ctx: v.ctx, meter: v.newMeter(flow.MaxVectorRows)}
	return w.evalEach(&batch.Scratch{}, e, input, most)
}

// evalEach evaluates an expression of one column for each row of input. It fails if the results take
// more than most bytes.
func (w *workspace) evalEach(to *batch.Scratch, e *expr.Expr, input *batch.Vector, most int64) (result *batch.Vector, failed []int32, err error) {
	var columns []plan.Column
	if ids := expr.Columns(e); len(ids) > 0 {
		columns = []plan.Column{{ID: ids[0], Type: input.Type}}
	}
	root, err := newCompiler(w.ctx, columns).compile(e)
	if err != nil {
		return nil, nil, err
	}
	var pieces []*batch.Vector
	var bytes int64
	err = w.meter.Pieces(input.Len, func(start, end int) error {
		w.reset()
		piece := input.Slice(start, end)
		values := w.frame(&batch.Batch{Rows: piece.Len, Columns: []*batch.Vector{piece}}, nil).eval(root)
		rows, failedSoFar := append(temporary[int32](w, piece.Len)[:0], w.sequence(piece.Len)...), failed
		for row, found := range values.faults {
			if found.raised() {
				rows[row], failedSoFar = -1, append(failedSoFar, int32(start+row))
			}
		}
		kept := w.take(to, w.plain(values), rows)
		if w.err != nil {
			return w.err
		}
		if bytes += kept.OwnBytes(); bytes > most {
			return sqlerr.New(sqlerr.Resource, "out of memory: a function of a dictionary's strings takes more than %d bytes", most)
		}
		pieces, failed = append(pieces, kept), failedSoFar
		return nil
	})
	if err == nil {
		result, err = batch.Concat(to, e.Type, pieces...)
	}
	if err == nil {
		result, err = batch.Plain(to, result)
	}
	return result, failed, err
}
