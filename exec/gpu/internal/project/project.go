// Package project writes the results of expressions to device vectors, one thread a row.
//
// Scalars come from one generated kernel, and a second where there are strings to write once their
// lengths are known. A list or a struct that an expression builds is made first, from projections
// of its parts, and then read like any other input. The failures of those parts stay pending, as a
// flag a row, so that a row that does not need the value raises nothing.
package project

import (
	"errors"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
)

// Input is where a column's values come from.
type Input = codegen.Input

// projection is the state of one call of Run.
type projection struct {
	env    codegen.Env // its queue is a scope for temporaries
	rows   int
	inputs map[expr.ColumnID]Input
	lastID expr.ColumnID // built inputs count down from the least ID in use
}

// Run evaluates expressions for that many rows. The results belong to env.Queue's scope. Integers
// are narrowed, and a result that cannot be NULL has no validity. A row's failure is returned as a
// *codegen.RowError, by output row.
func Run(env codegen.Env, rows int, inputs map[expr.ColumnID]Input, exprs []*expr.Expr) ([]*batch.Vector, error) {
	results := make([]*batch.Vector, len(exprs))
	if rows == 0 {
		for i, e := range exprs {
			results[i] = columns.Empty(env.Queue, e.Type)
		}
		return results, env.Queue.Err()
	}
	scope := env.Queue.Scope()
	defer scope.Close()
	p := newProjection(codegen.Env{Queue: scope, Evaluator: env.Evaluator}, rows, inputs)
	computed, _, err := p.evaluate(exprs, raiseFailures)
	if failure := (*codegen.RowError)(nil); errors.As(err, &failure) && errors.Is(failure.Err, codegen.ErrInherited) {
		err = p.errorAt(failure.Row, exprs)
	}
	if err != nil {
		return nil, err
	}
	for i, v := range computed {
		results[i] = env.Queue.KeepVector(v)
	}
	return results, nil
}

func newProjection(env codegen.Env, rows int, inputs map[expr.ColumnID]Input) *projection {
	p := &projection{env: env, rows: rows, inputs: map[expr.ColumnID]Input{}}
	for id, input := range inputs {
		p.inputs[id], p.lastID = input, min(p.lastID, id)
	}
	return p
}

// evaluate computes expressions. Unless it raises their failures, it flags the rows for which any
// of them failed, in a vector that is nil if none can.
func (p *projection) evaluate(exprs []*expr.Expr, mode failureMode) (results []*batch.Vector, failed *batch.Vector, err error) {
	exprs = slices.Clone(exprs)
	for i, e := range exprs {
		if exprs[i], err = p.lower(e); err != nil {
			return nil, nil, err
		}
	}
	results = make([]*batch.Vector, len(exprs))
	if failed, err = p.compute(exprs, results, mode); err != nil {
		return nil, nil, err
	}
	p.passOn(exprs, results)
	return results, failed, p.env.Queue.Err()
}

// passOn fills in the results that are columns, with one gather for those that share positions.
func (p *projection) passOn(exprs []*expr.Expr, results []*batch.Vector) {
	for i, e := range exprs {
		if results[i] != nil {
			continue
		}
		input := p.inputs[e.Column]
		if input.Rows.Len() == 0 {
			if results[i] = input.Vector; input.Vector.Len != p.rows {
				results[i] = input.Vector.Slice(0, p.rows)
			}
			continue
		}
		var places []int
		var vectors []*batch.Vector
		for j := i; j < len(exprs); j++ {
			other := p.inputs[exprs[j].Column]
			if results[j] == nil && other.Rows.Address() == input.Rows.Address() && other.MayMiss == input.MayMiss {
				places, vectors = append(places, j), append(vectors, other.Vector)
			}
		}
		for j, gathered := range columns.Gather(p.env.Queue, vectors, input.Rows, p.rows, input.MayMiss) {
			results[places[j]] = gathered
		}
	}
}

// errorAt gets the message for a failure inside a list or a struct that an earlier kernel built. It downloads
// the row's inputs, and has the CPU evaluate the whole expressions on them.
func (p *projection) errorAt(row int64, exprs []*expr.Expr) error {
	values := map[expr.ColumnID]value.Value{}
	for _, id := range expr.Columns(exprs...) {
		var err error
		if values[id], err = codegen.ValueAt(p.env.Queue, p.inputs[id].Column(0), int(row)); err != nil {
			return err
		}
	}
	return p.env.ErrorAt(row, codegen.WithValues(exprs, values)...)
}
