package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Where a table's key is joined to a few constants, as by a small upsert, a filter on them is inferred. The scan then looks
// those rows up. If buyer_id is a primary key:
//
//	before: SELECT age FROM (VALUES (7), (9)) v(id) LEFT JOIN buyers ON buyer_id = id
//	after:  SELECT age FROM (VALUES (7), (9)) v(id) LEFT JOIN (FROM buyers WHERE buyer_id IN (7, 9)) ON buyer_id = id
//
// A join on age gets no filter, which would only repeat the join's work.
const mostLookedUp = plan.MostKeys / 2

// isInTableKey reports whether an output column is part of a key that its scan can look up.
func isInTableKey(node plan.Node, id expr.ColumnID) bool {
	scan := scanOf(node, id)
	if scan == nil || !plan.IsExact(scan.Source) {
		return false
	}
	index := scan.Source.Segments().Index
	return index != nil && index.InKey(scan.Ordinals[plan.Position(scan.Columns, id)])
}

// constantsOf lists a few constants among which each value of an output column is, or gives nil.
func constantsOf(node plan.Node, id expr.ColumnID) []*expr.Expr {
	switch n := node.(type) {
	case *plan.Values:
		if at := plan.Position(n.Columns, id); at >= 0 && len(n.Data) <= mostLookedUp {
			return build.Each(n.Data, func(row []*expr.Expr) *expr.Expr { return row[at] })
		}
	case *plan.Project:
		if at := plan.Position(n.Columns, id); at >= 0 && n.Exprs[at].Op == expr.Column {
			return constantsOf(n.Input, n.Exprs[at].Column)
		} else if at >= 0 {
			return n.Exprs[at : at+1]
		}
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Window:
		return constantsOf(tree.Input(n), id)
	case *plan.Join:
		if !tree.PadsLeft(n.Kind) {
			return constantsOf(n.Left, id)
		}
	}
	return nil
}

// amongConstants is the test that a column is one of the items, or nothing if some item is NULL or not a constant.
func amongConstants(column *expr.Expr, items []*expr.Expr) []*expr.Expr {
	if len(items) == 0 || slices.ContainsFunc(items, func(item *expr.Expr) bool { return item.Op != expr.Constant || item.Value.Null }) {
		return nil
	}
	if items = addNew(nil, items...); len(items) == 1 {
		return []*expr.Expr{build.Test(function.Equal, column, items[0])}
	}
	return []*expr.Expr{{Op: expr.In, Type: types.Boolean, Args: slices.Insert(items, 0, column)}}
}
