package pipeline

import (
	"errors"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/internal/ir/expr"
)

// ErrEnough is how a sink's Take says that it wants no more rows.
var ErrEnough = errors.New("the sink has all that it needs")

// A stage needs about this many bytes for each row: its position in the source and in a side, before and after.
const stageBytes = 16

// runSteps takes the source rows from first up to end through the ready kernels. If it may stop early, so that the fused
// kernel can take over, it does that after one frame. It says where it stopped.
func (p *Pipeline) runSteps(env codegen.Env, sink Sink, first, end int, mayStop bool) (int, error) {
	rowBytes := p.stepBytes(sink)
	for {
		last := min(first+env.Queue.StepRows(first, rowBytes), end)
		err := p.step(env, first, last, sink.Take)
		if errors.Is(err, ErrEnough) {
			return p.rows, nil
		}
		if err != nil {
			return last, p.earliestFailure(env, sink, first, err)
		}
		if first = last; mayStop || first == end {
			return first, nil
		}
	}
}

// earliestFailure looks for a row before the one that failed, which would fail at a later stage.
func (p *Pipeline) earliestFailure(env codegen.Env, sink Sink, first int, err error) error {
	check := func(f *Frame) error {
		_, err := f.Needed(sink.Exprs())
		return err
	}
	for {
		failed, isRow := errors.AsType[*codegen.RowError](err)
		if !isRow || int(failed.Row) == first {
			return err
		}
		earlier := p.step(env, first, int(failed.Row), check)
		if earlier == nil {
			return err
		}
		err = earlier
	}
}

func (p *Pipeline) step(env codegen.Env, first, end int, take func(*Frame) error) error {
	scope := env.Queue.Scope()
	defer scope.Close()
	var from func(stages []Stage, f *Frame) error
	from = func(stages []Stage, f *Frame) error {
		switch {
		case f == nil || scope.Err() != nil:
			return scope.Err()
		case len(stages) == 0:
			return take(f)
		}
		return stages[0].Step(f, func(f *Frame) error { return from(stages[1:], f) })
	}
	frame := p.newFrame(env, scope, end-first, codegen.Column{First: first})
	if err := from(p.stages, frame.Require(p.earlyPrefilters()...)); err != nil {
		return err
	}
	return scope.Err()
}

// stepBytes estimates the memory that each source row takes on its way through the ready kernels.
func (p *Pipeline) stepBytes(sink Sink) int {
	exprs := append([]*expr.Expr{}, sink.Exprs()...)
	for _, stage := range p.stages {
		exprs = append(exprs, stage.Exprs()...)
		for _, prefilter := range stage.Prefilters() {
			exprs = append(exprs, prefilter.Exprs...)
		}
	}
	textBytes := 0
	var definitions []*expr.Expr
	p.trace(exprs, map[expr.ColumnID]bool{}, func(_ expr.ColumnID, from origin) {
		if from.definition != nil {
			definitions = append(definitions, from.definition)
		} else if from.vector != nil {
			textBytes += codegen.TextBytes(from.vector)
		}
	})
	return stageBytes*(1+len(p.stages)) + codegen.StepBytes(textBytes, append(exprs, definitions...)...)
}
