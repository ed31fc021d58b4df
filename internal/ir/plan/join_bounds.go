package plan

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// SearchedFrom is the number of right rows with equal keys from which searching them beats trying each.
const SearchedFrom = 32

// JoinBound is a term of a join's Residual that bounds an expression of the right side by one of the left.
type JoinBound struct {
	Left, Right *expr.Expr
	Lower       bool // Right is at least Left, and otherwise at most

	// Strict says that they may not be equal. It is set only for values of up to 64 bits, which an index holds whole.
	Strict bool
}

// Bounds finds up to two bounds by which an executor may sort the right side, and search it for each left row.
//
// The search only finds candidates: the whole Residual is still tested. It may leave out a pair for which a bound is FALSE
// or NULL, since no other term's failure is then raised, but not one for which the bound's own evaluation fails.
func (n *Join) Bounds() (bounds []JoinBound) {
	if most := n.Left.About().MaxRows; n.Residual == nil || most > 0 && most < SearchedFrom {
		return nil
	}
	left, right := n.Left.Output(), n.Right.Output()
	for _, term := range expr.Conjuncts(n.Residual) {
		if !term.Func.IsComparison() || term.Is(function.Equal) || term.Is(function.NotEqual) || term.Args[0].Type.IsNested() {
			continue
		}
		compare, a, b := term.Func, term.Args[0], term.Args[1]
		if isBoundOver(a, left) {
			compare, a, b = compare.Mirrored, b, a
		}
		if isBoundOver(a, right) && isBoundOver(b, left) {
			width := a.Type.Physical().Width()
			strict := (compare == function.Less || compare == function.Greater) && width > 0 && width <= 8
			bounds = append(bounds, JoinBound{b, a, compare == function.Greater || compare == function.GreaterEqual, strict})
		}
	}
	if len(bounds) <= 2 {
		return bounds
	}
	// Bounds from both ends leave the fewest candidates.
	other := max(slices.IndexFunc(bounds, func(b JoinBound) bool { return b.Lower != bounds[0].Lower }), 1)
	return []JoinBound{bounds[0], bounds[other]}
}

// isBoundOver reports whether e reads those columns and no others. It must also be safe to compute for rows that no
// pair may need, so it makes no strings or lists.
func isBoundOver(e *expr.Expr, columns []Column) bool {
	return len(expr.Columns(e)) > 0 && !e.Volatile() && !e.Any(func(node *expr.Expr) bool {
		if node.Op == expr.Column {
			return Position(columns, node.Column) < 0
		}
		return node.Op != expr.Constant && (node.Type.IsNested() || node.Type.Physical() == types.Bytes)
	})
}
