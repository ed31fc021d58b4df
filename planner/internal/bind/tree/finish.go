package tree

import (
	"slices"
	"sort"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/bind/build"
)

// Finish makes a query of a plan: it lists the CTEs that are read, breaks ties where an input has no
// order, and says what verification may expect. With settleOrder it also sorts the input of each
// operator whose answer SQL would leave open.
func Finish(ids *plan.ColumnIDs, root plan.Node, names []string, settleOrder bool) *plan.Query {
	query := &plan.Query{Root: root, Names: names, Columns: ids}
	listCTEs(query, root)

	ties := tieBreaker{settleOrder: settleOrder, used: map[expr.ColumnID]bool{}, orders: orders{}}
	ties.useColumns(root.Output())
	ties.visit(root, false)
	for _, cte := range slices.Backward(query.CTEs) {
		ties.visit(cte.Root, false)
	}
	query.Ordered = orders{}.of(root)

	inexact := approximation{}
	for _, cte := range query.CTEs {
		inexact.visit(cte.Root)
	}
	inexact.visit(root)
	query.Approximate = build.Each(root.Output(), func(column plan.Column) bool { return inexact[column.ID] })
	query.Walk(func(node plan.Node) {
		query.Volatile = query.Volatile || slices.ContainsFunc(expressions(node), (*expr.Expr).Volatile)
	})
	return query
}

func listCTEs(query *plan.Query, root plan.Node) {
	plan.Walk(root, func(node plan.Node) {
		if scan, ok := node.(*plan.CTEScan); ok && !slices.Contains(query.CTEs, scan.CTE) {
			listCTEs(query, scan.CTE.Root)
			query.CTEs = append(query.CTEs, scan.CTE)
		}
	})
}

// orders remembers whether each node's rows have an order.
type orders map[plan.Node]bool

func (o orders) of(node plan.Node) bool {
	ordered, known := o[node]
	if known {
		return ordered
	}
	switch node := node.(type) {
	case *plan.Sort:
		ordered = true
	case *plan.Aggregate, *plan.Join, *plan.Recursive, *plan.WorkingScan:
		ordered = Unique(node, nil)
	case *plan.CTEScan:
		ordered = o.of(node.CTE.Root)
	default:
		ordered = !slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return !o.of(*input) })
	}
	o[node] = ordered
	return ordered
}

// tieBreaker goes down a plan, so at each node used holds the columns that the query uses above it.
type tieBreaker struct {
	settleOrder bool
	used        map[expr.ColumnID]bool
	orders      orders
}

func (t *tieBreaker) use(ids ...expr.ColumnID) {
	for _, id := range ids {
		t.used[id] = true
	}
}

func (t *tieBreaker) useColumns(columns []plan.Column) {
	for _, column := range columns {
		t.use(column.ID)
	}
}

// pass uses each of sources whose column at the same position is used.
func (t *tieBreaker) pass(columns, sources []plan.Column) {
	for i, column := range columns {
		if t.used[column.ID] {
			t.use(sources[i].ID)
		}
	}
}

func keyColumns(keys []plan.SortKey) []expr.ColumnID {
	return build.Each(keys, func(key plan.SortKey) expr.ColumnID { return key.Column })
}

// visit takes no order for granted in a correlated subquery, whose scans the optimiser will join.
func (t *tieBreaker) visit(node plan.Node, correlated bool) {
	switch node := node.(type) {
	case *plan.Project:
		for i, column := range node.Columns {
			if t.used[column.ID] {
				t.use(expr.Columns(node.Exprs[i])...)
			}
		}
	case *plan.Sort:
		t.use(keyColumns(node.Keys)...)
		node.TieBreak = t.tieBreak(node.Input, keyColumns(node.Keys), correlated)
	case *plan.Limit:
		t.settle(&node.Input)
	case *plan.Aggregate:
		t.aggregate(node)
	case *plan.Window:
		t.window(node, correlated)
	case *plan.Union:
		for _, arm := range node.Arms {
			t.pass(node.Columns, arm.Output())
		}
	case *plan.CTEScan:
		t.pass(node.Columns, node.CTE.Root.Output())
	case *plan.Unnest:
		t.use(node.Lists...)
	case *plan.Recursive:
		t.useColumns(slices.Concat(node.Seed.Output(), node.Step.Output()))
	case *plan.Join:
		t.use(expr.Columns(node.Residual)...)
		t.visit(node.Right, correlated || node.Dependent)
		t.visit(node.Left, correlated)
		return
	default:
		t.use(expr.Columns(expressions(node)...)...)
	}
	for _, input := range node.Inputs() {
		t.visit(*input, correlated)
	}
}

func (t *tieBreaker) aggregate(node *plan.Aggregate) {
	t.use(expr.Columns(node.Keys...)...)
	sensitive := false
	for _, call := range node.Calls {
		if t.used[call.Result.ID] {
			t.use(slices.Concat(expr.Columns(call.Args...), expr.Columns(call.Filter), keyColumns(call.OrderBy))...)
			sensitive = sensitive || call.SeesOrder()
		}
	}
	if sensitive {
		t.settle(&node.Input)
	}
}

func (t *tieBreaker) window(node *plan.Window, correlated bool) {
	keys := slices.Concat(node.Partition, keyColumns(node.Order))
	sensitive := false
	for _, call := range node.Calls {
		if t.used[call.Result.ID] {
			t.use(slices.Concat(keys, call.Args)...)
			sensitive = sensitive || call.SeesTies()
		}
	}
	if sensitive {
		node.TieBreak = t.tieBreak(node.Input, keys, correlated)
	}
}

// tieBreak lists the used columns that can tell apart rows of an unordered input that agree in keys.
func (t *tieBreaker) tieBreak(input plan.Node, keys []expr.ColumnID, correlated bool) []plan.SortKey {
	if !correlated && t.orders.of(input) {
		return nil
	}
	var extra []plan.SortKey
	for _, column := range input.Output() {
		if t.used[column.ID] && !slices.Contains(keys, column.ID) {
			keys, extra = append(keys, column.ID), append(extra, plan.SortKey{Column: column.ID})
		}
	}
	given := len(keys) - len(extra)
	needed := sort.Search(len(extra), func(count int) bool { return Unique(input, keys[:given+count]) })
	return extra[:needed]
}

func (t *tieBreaker) settle(input *plan.Node) {
	if !t.settleOrder {
		return
	}
	if keys := t.tieBreak(*input, nil, false); len(keys) > 0 {
		*input = &plan.Sort{Input: *input, Keys: keys}
	}
}

// approximation marks the columns that derive from a function on which devices may differ slightly.
type approximation map[expr.ColumnID]bool

func (a approximation) derive(column plan.Column, from ...*expr.Expr) {
	for _, e := range from {
		a[column.ID] = a[column.ID] || e.Any(func(node *expr.Expr) bool {
			return a[node.Column] || node.Op == expr.Call && function.Lookup(node.Func).Has(function.Approximate)
		})
	}
}

func (a approximation) pass(columns, sources []plan.Column) {
	for i, column := range columns {
		a[column.ID] = a[column.ID] || a[sources[i].ID]
	}
}

func (a approximation) visit(node plan.Node) {
	for _, input := range node.Inputs() {
		a.visit(*input)
	}
	switch node := node.(type) {
	case *plan.Project:
		for i, column := range node.Columns {
			a.derive(column, node.Exprs[i])
		}
	case *plan.Aggregate:
		for i, group := range node.Groups {
			a.derive(group, node.Keys[i])
		}
		for _, call := range node.Calls {
			a.derive(call.Result, call.Args...)
		}
	case *plan.Window:
		for _, call := range node.Calls {
			a[call.Result.ID] = slices.ContainsFunc(call.Args, func(id expr.ColumnID) bool { return a[id] })
		}
	case *plan.Unnest:
		for i, element := range node.Elements {
			a[element.ID] = a[node.Lists[i]]
		}
	case *plan.CTEScan:
		a.pass(node.Columns, node.CTE.Root.Output())
	case *plan.Union, *plan.Recursive:
		for _, input := range node.Inputs() {
			a.pass(node.Output(), (*input).Output())
		}
	}
}
