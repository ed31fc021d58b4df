// Package eval evaluates expressions over host batches, one operation at a time over all rows.
//
// Errors are values. An operation that fails on a row marks it with a fault and goes on. Faults
// flow up the tree as NULLs do, and CASE, COALESCE, AND and OR drop those of operands that a row
// does not need. Only a fault that reaches the top becomes an error, so skipping work, sharing it or
// doing it once for a dictionary entry never changes which rows fail.
//
// An integer is held in whatever width suits the data, which may be wider or narrower than its
// type's, along with a bound on its magnitude. Wide decimals are thus computed in 64 bits until a
// value needs more, and an overflow check is made only where the bounds leave room for one.
package eval

import (
	"context"
	"errors"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/value"
)

// RowError is the Data error of the first row that failed.
type RowError struct {
	Row int // its position in the input batch
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }

func (e *RowError) Unwrap() error { return e.Err }

// Program computes a list of expressions. It serves one goroutine.
type Program struct {
	workspace
	roots   []*node
	results []*batch.Vector
}

// Compile prepares expressions over batches that have those columns.
func Compile(ctx context.Context, exprs []*expr.Expr, input []plan.Column) (*Program, error) {
	return compileProgram(ctx, exprs, input, nil)
}

func compileProgram(ctx context.Context, exprs []*expr.Expr, input []plan.Column, team *Team) (*Program, error) {
	compiler := newCompiler(input)
	compiler.team = team
	p := &Program{workspace: workspace{ctx: ctx}, results: make([]*batch.Vector, len(exprs))}
	for _, e := range exprs {
		root, err := compiler.compile(e)
		if err != nil {
			return nil, err
		}
		p.roots = append(p.roots, compiler.perEntry(root))
	}
	return p, nil
}

// Run gives one dense vector an expression, for the rows in sel, which ascends, or for all if it is
// nil. The vectors are borrowed: they last until the next call, and no longer than the input. Their
// dictionaries never change.
func (p *Program) Run(in *batch.Batch, sel []int32) ([]*batch.Vector, error) {
	p.reset()
	f := p.frame(in, sel)
	var faults []fault
	for i, root := range p.roots {
		switch {
		case root.source.Op == expr.Column && sel == nil:
			p.results[i] = in.Columns[root.position]
		case f.count == 0:
			p.results[i] = p.must(batch.Nulls(&p.scratch, root.source.Type, 0))
		default:
			result := f.eval(root)
			p.results[i], faults = p.export(result), p.firstFaults(faults, result.faults)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	for i, found := range faults {
		if found.raised() {
			return nil, &RowError{Row: int(f.inputRows()[i]), Err: p.explain(found)}
		}
	}
	return p.results, nil
}

// Evaluator implements plan.Evaluator. It is safe for concurrent use.
type Evaluator struct{ ctx context.Context }

// Within implements plan.Evaluator.
func (Evaluator) Within(ctx context.Context) plan.Evaluator { return Evaluator{ctx} }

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
	return results[0].Value(0), nil
}

// Each implements plan.Evaluator. The result is plain.
func (v Evaluator) Each(e *expr.Expr, input *batch.Vector) (*batch.Vector, []int32, error) {
	var columns []plan.Column
	if ids := expr.Columns(e); len(ids) > 0 {
		columns = []plan.Column{{ID: ids[0], Type: input.Type}}
	}
	root, err := newCompiler(columns).compile(e)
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
	result, err = batch.Concat(&heap, root.source.Type, pieces...)
	if err == nil {
		result, err = batch.Plain(&batch.Scratch{}, result)
	}
	return result, failed, err
}
