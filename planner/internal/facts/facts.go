// Package facts works out, from the leaves up, what is known of each node and expression.
//
// A fact is either a proof or an estimate. Proofs (ranges, NULLs, uniqueness, bounds on rows) come from statistics
// that gsql measured, and executors rely on them without a check. Estimates (rows, distinct values) only guide choices.
//
// The statistics in a file's footer are only claims. They become proofs once placement sets a scan's TrustsClaims,
// as the GPU then checks them in time. No rewrite rests on them, so if one is false the plan can still run on the CPU.
package facts

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Depth is how much an analysis works out.
type Depth uint8

// The depths. Each includes those before it.
const (
	Proofs    Depth = iota // only proofs; Rows and Distinct mean nothing
	Estimates              // also estimates, which take most of the time
	annotated              // the plan itself holds the results
)

// Analysis fills in the Rows and MaxRows of nodes. It holds the facts of their columns, and remembers
// where each came from.
type Analysis struct {
	workspace
	depth   Depth
	nodes   map[*plan.Info]Known
	origins []origin // by column ID
}

// origin describes a column where it is defined, before any filter.
type origin struct {
	facts     expr.Facts
	rows      float64 // of the defining node; 0 for a column that was not analysed
	nullShare float64

	// The values probably lie from low to high, in the units in which they are stored.
	ranged    bool
	low, high float64
	outliers  float64 // the share of values that may lie outside that range
}

// Annotate fills in the Info of every node, and replaces each expression outside a Values by a copy
// that has its Facts and Safe. No expression may move afterwards.
func Annotate(q *plan.Query) {
	a, nodes, roots := New(annotated), 0, 0
	count := func(*expr.Expr) bool {
		nodes++
		return false
	}
	tree.Walk(q, func(node plan.Node) {
		if _, constant := node.(*plan.Values); constant {
			return
		}
		tree.Exprs(node, func(e **expr.Expr) {
			roots++
			(*e).Any(count)
		})
	})
	a.lasting = slabs{make([]expr.Expr, 0, nodes), make([]*expr.Expr, 0, nodes-roots)}
	a.Query(q)
	a.Release()
}

// Query analyses every node, and leaves expressions alone.
func (a *Analysis) Query(q *plan.Query) {
	a.origins = slices.Grow(a.origins, q.Columns.Count()+1-len(a.origins))
	for _, root := range tree.Roots(q) {
		a.Tree(*root)
	}
}

// Tree analyses a subplan afresh.
func (a *Analysis) Tree(node plan.Node) {
	for input := range tree.Inputs(node) {
		a.Tree(*input)
	}
	a.Node(node)
}

// Safe reports whether e cannot fail on any values that its columns have where they are defined, so
// that it may move below filters and joins.
func (a *Analysis) Safe(e *expr.Expr) bool {
	var scope Known
	for _, id := range expr.Columns(e) {
		if from := a.origin(id); from != nil {
			scope = append(scope, ColumnFacts{id, expr.Facts{Bounded: from.facts.Bounded, Min: from.facts.Min, Max: from.facts.Max}})
		}
	}
	return !a.Of(e, scope).CanFail()
}

// Of is a copy of e in which each node has its Facts and Safe. It lasts until a node is next analysed.
func (a *Analysis) Of(e *expr.Expr, scope Known) *expr.Expr { return a.copyOf(e, scope, &a.slabs) }

func (a *Analysis) copyOf(e *expr.Expr, scope Known, into *slabs) *expr.Expr {
	// The fields are copied one by one, to skip Value: it is half of an Expr, and only a constant has one.
	clone := &take(&into.exprs, 1)[0]
	clone.Op, clone.Safe, clone.Column, clone.Func, clone.Type, clone.Pos = e.Op, e.Safe, e.Column, e.Func, e.Type, e.Pos
	clone.Body = e.Body
	switch e.Op {
	case expr.Column:
		clone.Args, clone.Facts = nil, scope.Of(e.Column)
	case expr.Constant:
		clone.Args, clone.Value, clone.Facts = nil, e.Value, ofConstant(&e.Value)
	default:
		clone.Args = take(&into.args, len(e.Args))
		for i, arg := range e.Args {
			clone.Args[i] = a.copyOf(arg, scope, into)
		}
		if derive(clone); a.depth >= Estimates {
			estimateDistinct(clone)
		}
	}
	return clone
}

// expr analyses the expression that a node holds in that place.
func (a *Analysis) expr(place **expr.Expr, scope Known) *expr.Expr {
	if a.depth < annotated {
		return a.Of(*place, scope)
	}
	*place = a.copyOf(*place, scope, &a.lasting)
	return *place
}

// origin is nil for a column that was not analysed.
func (a *Analysis) origin(id expr.ColumnID) *origin {
	if int(id) >= len(a.origins) || a.origins[id].rows == 0 {
		return nil
	}
	return &a.origins[id]
}

// slot is where a column's origin is kept. The pointer is valid only until the next call, which may grow the list.
func (a *Analysis) slot(id expr.ColumnID) *origin {
	if missing := int(id) + 1 - len(a.origins); missing > 0 {
		a.origins = append(a.origins, make([]origin, missing)...)
	}
	return &a.origins[id]
}

// pass records a column that is another under a new ID.
func (a *Analysis) pass(known *Known, id, source expr.ColumnID, facts expr.Facts) {
	*known = append(*known, ColumnFacts{id, facts})
	if id != source {
		from := *a.slot(source)
		*a.slot(id) = from
	}
}

// define records a new column of a node that has that many rows.
func (a *Analysis) define(known *Known, rows float64, id expr.ColumnID, facts expr.Facts) *origin {
	if a.depth >= Estimates {
		capDistinct(&facts, rows)
	}
	*known = append(*known, ColumnFacts{id, facts})
	from := a.slot(id)
	*from = origin{facts: facts, rows: max(1, rows), nullShare: defaultNullShare}
	return from
}

// capDistinct keeps the estimate within what the rows and the range allow.
func capDistinct(facts *expr.Facts, rows float64) {
	if facts.Bounded {
		span := facts.Max.Float64() - facts.Min.Float64() + 1
		if facts.Distinct == 0 || span < facts.Distinct && facts.Min.IsInt64() && facts.Max.IsInt64() {
			facts.Distinct = span
		}
	}
	if facts.Distinct > 0 {
		facts.Distinct = max(1, min(facts.Distinct, rows))
	}
}
