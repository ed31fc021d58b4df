// Package facts works out, from the leaves up, what is known of each node and expression.
//
// Proofs (ranges, NULLs, uniqueness, row bounds) come only from statistics that gsql measured, and
// executors rely on them without a check. Estimates (rows, distinct values) only guide choices, and
// may also use what a file claims.
package facts

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Known is the facts of some columns. A map that a node holds is never changed, so nodes share them.
type Known = map[expr.ColumnID]expr.Facts

// Analysis fills in the Info of nodes, and remembers where each column came from.
type Analysis struct {
	origins  map[expr.ColumnID]*origin
	annotate bool
}

// origin describes a column where it is defined, before any filter.
type origin struct {
	facts     expr.Facts
	rows      float64 // of the defining node
	nullShare float64

	// The values probably lie from low to high, in the units in which they are stored.
	ranged    bool
	low, high float64
}

// Annotate fills in the Info of every node, and replaces each expression by a copy that has its
// Facts and Safe. No expression may move afterwards.
func Annotate(q *plan.Query) { analyse(q, true) }

// Analyse fills in the Info of every node, and leaves expressions alone.
func Analyse(q *plan.Query) *Analysis { return analyse(q, false) }

func analyse(q *plan.Query, annotate bool) *Analysis {
	a := &Analysis{origins: map[expr.ColumnID]*origin{}, annotate: annotate}
	for _, root := range tree.Roots(q) {
		a.Tree(*root)
	}
	return a
}

// Tree analyses a subplan afresh.
func (a *Analysis) Tree(node plan.Node) {
	for _, input := range node.Inputs() {
		a.Tree(*input)
	}
	a.Node(node)
}

// Safe reports whether e cannot fail on any values that its columns have where they are defined, so
// that it may move below filters and joins.
func (a *Analysis) Safe(e *expr.Expr) bool {
	scope := Known{}
	for _, id := range expr.Columns(e) {
		if from := a.origins[id]; from != nil {
			scope[id] = expr.Facts{Bounded: from.facts.Bounded, Min: from.facts.Min, Max: from.facts.Max}
		}
	}
	return !Of(e, scope).CanFail()
}

// Of is a copy of e in which each node has its Facts and Safe.
func Of(e *expr.Expr, scope Known) *expr.Expr {
	clone := *e
	switch e.Op {
	case expr.Column:
		clone.Facts = scope[e.Column]
	case expr.Constant:
		clone.Facts = ofConstant(e.Value)
	default:
		clone.Args = make([]*expr.Expr, len(e.Args))
		for i, arg := range e.Args {
			clone.Args[i] = Of(arg, scope)
		}
		derive(&clone)
	}
	return &clone
}

// expr analyses the expression that a node holds in that place.
func (a *Analysis) expr(place **expr.Expr, scope Known) *expr.Expr {
	analysed := Of(*place, scope)
	if a.annotate {
		*place = analysed
	}
	return analysed
}

// define records a new column of a node whose Rows are known.
func (a *Analysis) define(info *plan.Info, column plan.Column, facts expr.Facts) *origin {
	facts = capDistinct(facts, info.Rows)
	info.Facts[column.ID] = facts
	from := &origin{facts: facts, rows: info.Rows, nullShare: defaultNullShare}
	a.origins[column.ID] = from
	return from
}

// capDistinct keeps the estimate within what the rows and the range allow.
func capDistinct(facts expr.Facts, rows float64) expr.Facts {
	if facts.Bounded {
		span := facts.Max.Float64() - facts.Min.Float64() + 1
		if facts.Distinct == 0 || span < facts.Distinct && facts.Min.IsInt64() && facts.Max.IsInt64() {
			facts.Distinct = span
		}
	}
	if facts.Distinct > 0 {
		facts.Distinct = max(1, min(facts.Distinct, rows))
	}
	return facts
}
