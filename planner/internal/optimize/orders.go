package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// dropOrders sets AnyOrder on the nodes whose order of rows cannot affect the result, and removes the sorts among them.
//
//	before: SELECT sum(units) FROM (SELECT * FROM sales ORDER BY price)
//	after:  SELECT sum(units) FROM sales
//
// The sort must stay under an aggregate that depends on order:
//
//	SELECT string_agg(city, ',') FROM (SELECT * FROM stores ORDER BY city)
func dropOrders(o *optimizer) {
	d := orderDropper{observedCTEs: map[*plan.CTE]bool{}}
	q := o.query
	// If one arm of a Union is unordered, the query counts as unordered, but the user still sees the order of the
	// other arms.
	q.Root = d.node(q.Root, q.Ordered || tree.Any(q.Root, is[*plan.Union]))
	for _, cte := range slices.Backward(q.CTEs) {
		cte.Root = d.node(cte.Root, d.observedCTEs[cte])
	}
}

type orderDropper struct{ observedCTEs map[*plan.CTE]bool }

func (d orderDropper) node(node plan.Node, observed bool) plan.Node {
	node.About().AnyOrder = !observed
	switch n := node.(type) {
	case *plan.CTEScan:
		d.observedCTEs[n.CTE] = d.observedCTEs[n.CTE] || observed
	case *plan.Sort:
		if !observed && n.Limit == 0 || tree.OneRow(n.Input) {
			return d.node(n.Input, false)
		}
		observed = !shuffled(n.Input)
	case *plan.Window:
		observed = observed || slices.ContainsFunc(n.Calls, plan.WindowCall.SeesTies) && !shuffled(n.Input) && !ordersByRowNumber(n)
	case *plan.Aggregate:
		observed = slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return call.Func.SeesOrder })
	case *plan.Limit, *plan.Recursive:
		observed = true
	case *plan.Join:
		observed = false
	}
	for input := range tree.Inputs(node) {
		*input = d.node(*input, observed)
	}
	return node
}

// ordersByRowNumber reports a window that has no ties, since an earlier one of the same partitions numbered its rows.
func ordersByRowNumber(n *plan.Window) bool {
	isOrderKey := func(call plan.WindowCall) bool {
		return call.Func == plan.RowNumber && call.Quantiles == nil &&
			slices.ContainsFunc(n.Order, func(key plan.SortKey) bool { return key.Column == call.Result.ID })
	}
	for below := n.Input; is[*plan.Window](below) || is[*plan.Project](below); below = tree.Input(below) {
		if earlier, ok := below.(*plan.Window); ok && slices.ContainsFunc(earlier.Calls, isOrderKey) {
			return slices.Equal(earlier.Partition, n.Partition)
		}
	}
	return false
}

// shuffled reports that no part of a node's rows has an order.
func shuffled(node plan.Node) bool {
	switch node.(type) {
	case *plan.Aggregate, *plan.Join:
		return true
	case *plan.Filter, *plan.Project, *plan.Window:
		return shuffled(tree.Input(node))
	}
	return false
}
