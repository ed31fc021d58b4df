package compose

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Finish makes a query of a plan. It lists the CTEs that are read, restores the order that subqueries' joins lose,
// and adds tie-breaking keys to sorts of unordered inputs. It also records how exactly two devices' answers must
// agree. With settleOrder it sorts the input of each operator whose answer SQL leaves open, such as a bare LIMIT.
func Finish(ids *plan.ColumnIDs, root plan.Node, names []string, settleOrder bool) *plan.Query {
	query := &plan.Query{Root: root, Names: names, Columns: ids}
	listCTEs(query, root, map[*plan.CTE]bool{})
	keepOrders(query)
	root = query.Root

	ties := tieBreaker{settleOrder: settleOrder, used: tree.Outputs(root)}
	ties.visit(root, false)
	for _, cte := range slices.Backward(query.CTEs) {
		ties.visit(cte.Root, false)
	}
	query.Ordered = tree.Ordered(root)

	var inexact approximation
	traits := calledTraits(query)
	if traits&function.Approximate != 0 {
		for _, place := range tree.Roots(query) {
			inexact.visit(*place)
		}
	}
	query.Approximate = build.Each(root.Output(), func(column plan.Column) bool { return inexact.Has(column.ID) })
	query.Volatile = traits&function.Volatile != 0
	return query
}

// calledTraits unites the traits of all the functions that a query calls.
func calledTraits(query *plan.Query) (traits function.Trait) {
	var note func(*expr.Expr) bool
	note = func(e *expr.Expr) bool {
		if e.Op == expr.Call {
			traits |= e.Func.Traits
		}
		return e.Body.Any(note)
	}
	tree.Walk(query, func(node plan.Node) { tree.Exprs(node, func(e **expr.Expr) { (*e).Any(note) }) })
	return traits
}

func listCTEs(query *plan.Query, root plan.Node, listed map[*plan.CTE]bool) {
	tree.Each(root, func(node plan.Node) {
		if scan, ok := node.(*plan.CTEScan); ok && !listed[scan.CTE] {
			listed[scan.CTE] = true
			listCTEs(query, scan.CTE.Root, listed)
			query.CTEs = append(query.CTEs, scan.CTE)
		}
	})
}

// sourcesOf lists the CTE's column behind each of a reader's.
func sourcesOf(scan *plan.CTEScan) []plan.Column {
	output := scan.CTE.Root.Output()
	return build.Each(scan.Ordinals, func(ordinal int) plan.Column { return output[ordinal] })
}

// tieBreaker adds tie-breaking keys, going down a plan. At each node, used holds the columns that are read above it:
// only those need to break ties, since rows that agree in all of them cannot be told apart.
type tieBreaker struct {
	settleOrder bool
	used        tree.Set
}

func (t *tieBreaker) use(ids ...expr.ColumnID) {
	for _, id := range ids {
		t.used.Add(id)
	}
}

func (t *tieBreaker) useReads(exprs ...*expr.Expr) {
	for _, e := range exprs {
		t.used.AddReads(e)
	}
}

// pass marks sources[i] as used wherever columns[i] is.
func (t *tieBreaker) pass(columns, sources []plan.Column) {
	for i, column := range columns {
		if t.used.Has(column.ID) {
			t.use(sources[i].ID)
		}
	}
}

func keyColumns(keys []plan.SortKey) []expr.ColumnID {
	return build.Each(keys, func(key plan.SortKey) expr.ColumnID { return key.Column })
}

// visit treats every input within a correlated subquery as unordered, since the optimiser will put joins over its
// scans.
func (t *tieBreaker) visit(node plan.Node, correlated bool) {
	switch node := node.(type) {
	case *plan.Project:
		for i, column := range node.Columns {
			if t.used.Has(column.ID) {
				t.used.AddReads(node.Exprs[i])
			}
		}
	case *plan.Sort:
		if t.used.AddUses(node); node.TieBreak == nil && !node.Restores {
			node.TieBreak = t.tieBreak(node.Input, keyColumns(node.Keys), correlated)
		}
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
		t.pass(node.Columns, sourcesOf(node))
	case *plan.Unnest:
		t.use(node.Lists...)
	case *plan.Recursive:
		t.used.AddColumns(slices.Concat(node.Seed.Output(), node.Step.Output()))
	case *plan.Join:
		t.used.AddReads(node.Residual)
		t.visit(node.Right, correlated || node.Dependent)
		t.visit(node.Left, correlated)
		return
	default:
		t.used.AddUses(node)
	}
	for input := range tree.Inputs(node) {
		t.visit(*input, correlated)
	}
}

func (t *tieBreaker) aggregate(node *plan.Aggregate) {
	t.useReads(node.Keys...)
	sensitive := false
	for _, call := range node.Calls {
		if t.used.Has(call.Result.ID) {
			t.useReads(call.Args...)
			t.useReads(call.Filter)
			t.use(keyColumns(call.OrderBy)...)
			sensitive = sensitive || call.Func.SeesOrder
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
		if t.used.Has(call.Result.ID) {
			t.use(slices.Concat(keys, call.Args)...)
			sensitive = sensitive || call.SeesTies()
		}
	}
	if sensitive {
		node.TieBreak = t.tieBreak(node.Input, keys, correlated)
	}
}

// tieBreak lists the used columns that can tell apart rows of an unordered input that agree in keys.
func (t *tieBreaker) tieBreak(input plan.Node, keys []expr.ColumnID, correlated bool) (extra []plan.SortKey) {
	if !correlated && tree.Ordered(input) {
		return nil
	}
	var compared tree.Set
	for _, id := range keys {
		compared.Add(id)
	}
	for _, column := range input.Output() {
		if !t.used.Has(column.ID) || compared.Has(column.ID) {
			continue
		}
		if tree.IsKey(input, compared) {
			break
		}
		compared.Add(column.ID)
		extra = append(extra, plan.SortKey{Column: column.ID})
	}
	return extra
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
type approximation struct{ tree.Set }

func (a *approximation) markIf(inexact bool, column plan.Column) {
	if inexact {
		a.Add(column.ID)
	}
}

func (a *approximation) derive(column plan.Column, from ...*expr.Expr) {
	for _, e := range from {
		a.markIf(a.Touches(e) || e.Any(func(node *expr.Expr) bool {
			return node.Func.Has(function.Approximate)
		}), column)
	}
}

func (a *approximation) pass(columns, sources []plan.Column) {
	for i, column := range columns {
		a.markIf(a.Has(sources[i].ID), column)
	}
}

func (a *approximation) visit(node plan.Node) {
	for input := range tree.Inputs(node) {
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
			a.markIf(slices.ContainsFunc(call.Args, a.Has), call.Result)
		}
	case *plan.Unnest:
		for i, element := range node.Elements {
			a.markIf(a.Has(node.Lists[i]), element)
		}
	case *plan.CTEScan:
		a.pass(node.Columns, sourcesOf(node))
	case *plan.Union, *plan.Recursive:
		for input := range tree.Inputs(node) {
			a.pass(node.Output(), (*input).Output())
		}
	}
}
