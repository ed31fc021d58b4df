package pipeline

import (
	"math"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

type filter struct {
	prefilters []*Prefilter
	fallible   []*expr.Expr
	keeps      float64
}

// Filter keeps the rows for which predicate is TRUE; keeps estimates their share.
func (p *Pipeline) Filter(predicate *expr.Expr, keeps float64) *Pipeline {
	terms := expr.Conjuncts(predicate)
	eachKeeps := math.Pow(min(keeps, 1), 1/float64(len(terms)))
	stage := &filter{keeps: 1}
	for _, term := range terms {
		if term.CanFail() {
			stage.fallible = append(stage.fallible, term)
			stage.keeps *= eachKeeps
			continue
		}
		test := func(row *Row) string { return IsTrue(row.Expr(term)) }
		bits := func(frame *Frame) mem.Span { return frame.Truths(frame.Expr(term)) }
		stage.prefilters = append(stage.prefilters, &Prefilter{Exprs: []*expr.Expr{term}, Keeps: eachKeeps, Test: test, Bits: bits})
	}
	return p.Then(stage)
}

func (f *filter) Exprs() []*expr.Expr      { return f.fallible }
func (f *filter) Prefilters() []*Prefilter { return f.prefilters }
func (f *filter) Keeps() float64           { return f.keeps }

func (f *filter) Emit(row *Row) {
	for _, prefilter := range f.prefilters {
		row.Require(prefilter)
	}
	row.requireFallible(f.fallible)
}

func (f *filter) Step(frame *Frame, next func(*Frame) error) error {
	frame, err := frame.Require(f.prefilters...).Where(f.fallible...)
	if err != nil {
		return err
	}
	return next(frame)
}

// Where drops the row unless predicate is TRUE, by the rule of a plan.Filter.
func (r *Row) Where(predicate *expr.Expr) {
	var fallible []*expr.Expr
	for _, term := range expr.Conjuncts(predicate) {
		if term.CanFail() {
			fallible = append(fallible, term)
		} else {
			r.Open("if %s", IsTrue(r.Expr(term)))
		}
	}
	r.requireFallible(fallible)
	r.requireScratch()
}

// requireFallible applies the filter terms that can fail. A term's failure is raised only if no other term
// rejects the row.
func (r *Row) requireFallible(terms []*expr.Expr) {
	if len(terms) == 0 {
		return
	}
	values := r.Exprs(terms)
	unsettled := make([]string, len(values))
	for i, term := range values {
		unsettled[i] = "((" + r.Kernel.Failed(term) + ") || " + IsTrue(term) + ")"
	}
	r.Open("if (%s)", strings.Join(unsettled, " && "))
	r.raise(values)
}

// projection evaluates only what can fail; the rest waits until it is used.
type projection struct {
	defined  []expr.ColumnID
	fallible []*expr.Expr // references to the defined columns
}

// Project defines columns.
func (p *Pipeline) Project(columns []plan.Column, exprs []*expr.Expr) *Pipeline {
	stage := &projection{}
	next := p.Then(stage)
	for i, column := range columns {
		e := exprs[i]
		if e.Op == expr.Column && e.Column == column.ID {
			continue
		}
		next.origins[column.ID] = origin{definition: e}
		stage.defined = append(stage.defined, column.ID)
		if e.CanFail() {
			stage.fallible = append(stage.fallible, column.Ref())
		}
	}
	return next
}

func (s *projection) Exprs() []*expr.Expr      { return s.fallible }
func (s *projection) Prefilters() []*Prefilter { return nil }
func (s *projection) Keeps() float64           { return 1 }
func (s *projection) Emit(row *Row)            { row.Needed(s.fallible) }

func (s *projection) Step(frame *Frame, next func(*Frame) error) error {
	definitions := make([]*expr.Expr, len(s.fallible)) // from which the CPU can word an error
	for i, ref := range s.fallible {
		definitions[i] = frame.pipeline.origins[ref.Column].definition
	}
	if _, err := frame.Needed(definitions); err != nil {
		return err
	}
	return next(frame)
}

func canFail(stage Stage) bool {
	if projected, is := stage.(*projection); is {
		return len(projected.fallible) > 0
	}
	return slices.ContainsFunc(stage.Exprs(), (*expr.Expr).CanFail)
}
