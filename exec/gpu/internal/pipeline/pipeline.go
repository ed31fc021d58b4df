// Package pipeline fuses a run of filters, projections and join probes into one kernel, which takes
// each source row through all of them in registers and hands what survives to a sink.
//
// A Pipeline only describes that work. Run launches it for a sink; Materialize runs it into a batch.
//
// Until the fused kernel has been compiled, Run does the same work in steps, with the ready kernels. So stages and sinks
// have two forms: one writes code for a Row, and the other launches kernels over a Frame of rows. Both leave the same
// tables and buffers behind, so the fused kernel can take over between two frames.
package pipeline

import (
	"maps"
	"math"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Pipeline is a source batch and the stages that follow it. It is immutable, and borrows its vectors.
type Pipeline struct {
	evaluator plan.Evaluator
	rows      int
	maxRows   float64
	tries     float64 // an estimate of the side rows visited for each source row
	origins   map[expr.ColumnID]origin
	stages    []Stage
	lastTemp  expr.ColumnID
}

// origin says where a column's values come from: a vector, an expression, or a side's row number.
type origin struct {
	vector     *batch.Vector
	side       *Side // nil for the source
	facts      expr.Facts
	definition *expr.Expr
}

// Side is a batch other than the source, such as a join's build side. A stage picks a row of it for each source
// row, and later stages can then read that row's columns.
type Side struct {
	MayMiss bool    // row -1 stands for all NULLs
	Fanout  int     // the most rows picked for one source row
	Tries   float64 // an estimate of the rows looked at for one
}

// Stage is one step of a pipeline.
type Stage interface {
	// Emit writes the stage's code. The rest of the pipeline goes inside the blocks that it leaves open.
	Emit(row *Row)

	// Step does the same to a frame, and hands what comes out to next, in any number of frames.
	Step(frame *Frame, next func(*Frame) error) error

	// Exprs lists everything that the stage evaluates for each row that reaches it.
	Exprs() []*expr.Expr

	// Prefilters lists tests that every surviving row passes, and that may be moved ahead of earlier stages.
	Prefilters() []*Prefilter

	// Keeps estimates how many rows the stage gives for each one that passed its prefilters.
	Keeps() float64
}

// Prefilter is a test that drops rows, such as a term of a filter or a join's Bloom filter. It cannot fail and
// has no side effect, so it may run at the start of the pipeline. Keeps estimates the share of rows that pass.
type Prefilter struct {
	Exprs []*expr.Expr
	Keeps float64
	Test  func(row *Row) string
	Bits  func(frame *Frame) mem.Span // the same test, as a bit for each row
}

// New starts a pipeline over a device batch that holds those columns.
func New(evaluator plan.Evaluator, source *batch.Batch, columns []plan.Column, facts map[expr.ColumnID]expr.Facts) *Pipeline {
	p := &Pipeline{evaluator: evaluator, rows: source.Rows, maxRows: float64(source.Rows), tries: 1, origins: map[expr.ColumnID]origin{}}
	for i, column := range columns {
		p.origins[column.ID] = origin{vector: source.Columns[i], facts: facts[column.ID]}
	}
	return p
}

// Over starts a pipeline on the batch that this one materialised from exprs, and returns the
// expressions that read it.
func (p *Pipeline) Over(materialized *batch.Batch, exprs []*expr.Expr) (*Pipeline, []*expr.Expr) {
	next := New(p.evaluator, materialized, nil, nil)
	refs := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		refs[i] = next.define(e.Type, origin{vector: materialized.Columns[i], facts: e.Facts})
	}
	return next, refs
}

// define adds a column that the plan does not have. Such columns count down from -1.
func (p *Pipeline) define(t types.Type, from origin) *expr.Expr {
	p.lastTemp--
	p.origins[p.lastTemp] = from
	ref := expr.Ref(p.lastTemp, t)
	ref.Facts = from.facts
	return ref
}

func (p *Pipeline) clone() *Pipeline {
	next := *p
	next.origins, next.stages = maps.Clone(p.origins), slices.Clip(p.stages)
	return &next
}

// Then appends a stage.
func (p *Pipeline) Then(stage Stage) *Pipeline {
	next := p.clone()
	next.stages = append(next.stages, stage)
	return next
}

// WithVector adds a vector of the source's length, and returns the expression that reads it.
func (p *Pipeline) WithVector(vector *batch.Vector) (*Pipeline, *expr.Expr) {
	next := p.clone()
	return next, next.define(vector.Type, origin{vector: vector})
}

// WithSide makes a side's columns readable after the stage that picks its row. It also returns the
// INTEGER expression for that row.
func (p *Pipeline) WithSide(side *Side, rows *batch.Batch, columns []plan.Column, facts map[expr.ColumnID]expr.Facts) (*Pipeline, *expr.Expr) {
	next := p.clone()
	for i, column := range columns {
		known := facts[column.ID]
		known.NotNull = known.NotNull && !side.MayMiss
		next.origins[column.ID] = origin{vector: rows.Columns[i], side: side, facts: known}
	}
	next.maxRows *= float64(max(side.Fanout, 1))
	next.tries *= max(side.Tries, 1)
	return next, next.define(types.Integer, origin{side: side})
}

// Head is the pipeline over only the first rows of its source.
func (p *Pipeline) Head(rows int) *Pipeline {
	next := p.clone()
	next.rows = rows
	for id, from := range next.origins {
		if from.vector != nil && from.side == nil {
			from.vector = from.vector.Slice(0, rows)
			next.origins[id] = from
		}
	}
	return next
}

// Rows is the number of source rows.
func (p *Pipeline) Rows() int { return p.rows }

// MaxRows bounds the rows that reach the sink.
func (p *Pipeline) MaxRows() int64 { return int64(min(p.maxRows, math.MaxInt64/2)) }

// Expected estimates the rows that reach the sink.
func (p *Pipeline) Expected() float64 {
	rows := float64(p.rows)
	for _, stage := range p.stages {
		rows *= stage.Keeps()
		for _, prefilter := range stage.Prefilters() {
			rows *= prefilter.Keeps
		}
	}
	return min(rows, p.maxRows)
}

// IsPlain reports whether nearly every source row reaches the sink, with no look-up or text, so that
// running the pipeline costs little more than reading its source.
func (p *Pipeline) IsPlain() bool {
	for _, from := range p.origins {
		if from.side != nil || from.vector != nil && from.vector.Storage == types.Bytes {
			return false
		}
	}
	return p.Expected() >= plainKeeps*float64(p.rows)
}

// Env is what a kernel of this pipeline needs to run on that queue.
func (p *Pipeline) Env(q *device.Queue) codegen.Env {
	return codegen.Env{Queue: q, Evaluator: p.evaluator}
}

// SourceVector is the source's vector that e merely reads, or nil if e is anything else.
func (p *Pipeline) SourceVector(e *expr.Expr) *batch.Vector {
	for e.Op == expr.Column {
		from := p.origins[e.Column]
		if from.definition == nil {
			if from.side == nil {
				return from.vector
			}
			break
		}
		e = from.definition
	}
	return nil
}

// Describe says how the sink will receive each expression: its storage, facts, dictionary and
// whether it can be NULL. The values' code belongs to no kernel.
func (p *Pipeline) Describe(q *device.Queue, exprs []*expr.Expr) []codegen.Value {
	row := p.newRow(codegen.New(p.Env(q)), "row")
	row.describing = true
	return row.Exprs(exprs)
}

// trace visits the origin of every column that the expressions read, through definitions too.
func (p *Pipeline) trace(exprs []*expr.Expr, seen map[expr.ColumnID]bool, visit func(expr.ColumnID, origin)) {
	for _, id := range expr.Columns(exprs...) {
		if seen[id] {
			continue
		}
		seen[id] = true
		from := p.origins[id]
		if from.definition != nil {
			p.trace([]*expr.Expr{from.definition}, seen, visit)
		}
		visit(id, from)
	}
}

// Refs are the expressions that read those columns.
func Refs(columns []plan.Column) []*expr.Expr {
	refs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		refs[i] = column.Ref()
	}
	return refs
}
