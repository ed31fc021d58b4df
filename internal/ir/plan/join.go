package plan

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
)

// JoinKind says which rows a Join gives.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin      // each left row that has a match
	AntiJoin      // each left row that has none
	RightSemiJoin // each right row that has a match
	RightAntiJoin // each right row that has none
	MarkJoin      // each left row, and whether it has a match, which is never NULL
)

// JoinKey is an equality between the two sides, whose types are the same.
type JoinKey struct {
	Left, Right *expr.Expr
	NullsEqual  bool // IS NOT DISTINCT FROM
}

// Join builds a table of Right and probes it with Left. A pair matches if all Keys are equal and
// Residual, if present, is TRUE. With no keys and no Bounds, every pair is tried. Keys are evaluated for every row
// of their side; Residual, for every pair whose keys are equal.
type Join struct {
	Info
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	Residual    *expr.Expr
	Mark        Column // MarkJoin

	// Dependent says that Right reads Left's columns, as a correlated subquery does. The optimiser
	// removes every such join, so no executor sees one.
	Dependent bool

	// Subquery says that the join stands for a subquery in an expression, and so gives each left row once.
	// SQL keeps their order, which the binder restores with a Sort wherever it can be seen.
	Subquery bool

	// Fixed says that the binder has chosen the join's place among those around it, so it is not reordered.
	Fixed bool
}

// Output implements Node.
func (n *Join) Output() []Column {
	// A chain of joins is gathered whole, or each would copy the columns of all those below it.
	var few [16][]Column
	parts := appendOutputs(few[:0], n)
	if len(parts) == 1 {
		return parts[0]
	}
	return slices.Concat(parts...)
}

func appendOutputs(parts [][]Column, node Node) [][]Column {
	switch n := node.(type) {
	case *Filter:
		return appendOutputs(parts, n.Input)
	case *Join:
		switch n.Kind {
		case SemiJoin, AntiJoin:
			return appendOutputs(parts, n.Left)
		case RightSemiJoin, RightAntiJoin:
			return appendOutputs(parts, n.Right)
		case MarkJoin:
			return append(appendOutputs(parts, n.Left), []Column{n.Mark})
		}
		return appendOutputs(appendOutputs(parts, n.Left), n.Right)
	}
	return append(parts, node.Output())
}

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }
