// Package tree builds, copies and inspects the plans that the binder makes, and settles their ties
// once a whole query is known.
package tree

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/bind/build"
)

// OneRow is the input of a SELECT with no FROM.
func OneRow() plan.Node { return &plan.Values{Data: [][]*expr.Expr{{}}} }

// Project computes exactly these expressions. A column that only passes through keeps its ID the
// first time. Names may be nil.
func Project(ids *plan.ColumnIDs, input plan.Node, exprs []*expr.Expr, names []string) *plan.Project {
	given := input.Output()
	unused := byID(given)
	project := &plan.Project{Input: input, Exprs: exprs, Columns: make([]plan.Column, 0, len(exprs))}
	for i, e := range exprs {
		var column plan.Column
		if at, passes := unused[e.Column]; passes {
			column = given[at]
			delete(unused, e.Column)
		} else {
			column = ids.New("", e.Type)
		}
		if names != nil {
			column.Name = names[i]
		}
		project.Columns = append(project.Columns, column)
	}
	return project
}

// byID gives each column's position.
func byID(columns []plan.Column) map[expr.ColumnID]int32 {
	index := make(map[expr.ColumnID]int32, len(columns))
	for i := range columns {
		index[columns[i].ID] = int32(i)
	}
	return index
}

// Define adds columns to those of the input.
func Define(input plan.Node, columns []plan.Column, exprs []*expr.Expr) plan.Node {
	if len(columns) == 0 {
		return input
	}
	kept := input.Output()
	return &plan.Project{Input: input, Columns: slices.Concat(kept, columns), Exprs: slices.Concat(build.Refs(kept), exprs)}
}

// Extension collects the columns that an operator needs beside those of its input.
type Extension struct {
	ids     *plan.ColumnIDs
	input   plan.Node
	present map[expr.ColumnID]int32
	Columns []plan.Column
	Exprs   []*expr.Expr
}

// Extend starts an Extension.
func Extend(ids *plan.ColumnIDs, input plan.Node) *Extension {
	return &Extension{ids: ids, input: input, present: byID(input.Output())}
}

// Column is the column that holds an expression.
func (x *Extension) Column(e *expr.Expr) expr.ColumnID {
	if _, ok := x.present[e.Column]; ok {
		return e.Column
	}
	if i := build.Index(x.Exprs, e); i >= 0 {
		return x.Columns[i].ID
	}
	column := x.ids.New("", e.Type)
	x.Columns, x.Exprs = append(x.Columns, column), append(x.Exprs, e)
	return column.ID
}

// Key orders by an expression.
type Key struct {
	Expr                   *expr.Expr
	Descending, NullsFirst bool
}

// SameKeys reports whether two orders are one.
func SameKeys(a, b []Key) bool {
	return slices.EqualFunc(a, b, func(x, y Key) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && expr.Equal(x.Expr, y.Expr)
	})
}

// KeyExprs lists the keys' expressions.
func KeyExprs(keys []Key) []*expr.Expr {
	return build.Each(keys, func(key Key) *expr.Expr { return key.Expr })
}

// SortKeys gives the keys as columns. A repeated key can decide nothing, and is left out.
func (x *Extension) SortKeys(keys []Key) []plan.SortKey {
	var sorted []plan.SortKey
	for _, key := range keys {
		id := x.Column(key.Expr)
		if !slices.ContainsFunc(sorted, func(earlier plan.SortKey) bool { return earlier.Column == id }) {
			sorted = append(sorted, plan.SortKey{Column: id, Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
	}
	return sorted
}

// Node is the input with the new columns.
func (x *Extension) Node() plan.Node { return Define(x.input, x.Columns, x.Exprs) }

// Join joins two plans on a condition, which may be nil.
func Join(kind plan.JoinKind, left, right plan.Node, on *expr.Expr) *plan.Join {
	return &plan.Join{Kind: kind, Left: left, Right: right, Residual: on, Dependent: Provides(left, Free(right))}
}

// Provides reports whether any of the columns is an output of the node.
func Provides(node plan.Node, ids []expr.ColumnID) bool {
	if len(ids) == 0 {
		return false
	}
	return slices.ContainsFunc(node.Output(), func(column plan.Column) bool { return slices.Contains(ids, column.ID) })
}

// Free lists the columns of outer queries that a plan reads.
func Free(root plan.Node) []expr.ColumnID {
	var read []*expr.Expr
	plan.Walk(root, func(node plan.Node) { read = append(read, expressions(node)...) })
	ids := expr.Columns(read...)
	if len(ids) == 0 {
		return nil
	}
	defined := map[expr.ColumnID]bool{}
	eachDefinition(root, func(column plan.Column) { defined[column.ID] = true })
	return slices.DeleteFunc(ids, func(id expr.ColumnID) bool { return defined[id] })
}

// eachDefinition visits the columns that a plan's nodes make, and may visit one again.
func eachDefinition(root plan.Node, visit func(plan.Column)) {
	plan.Walk(root, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Filter, *plan.Sort, *plan.Limit:
		case *plan.Join:
			if node.Kind == plan.MarkJoin {
				visit(node.Mark)
			}
		default:
			for _, column := range node.Output() {
				visit(column)
			}
		}
	})
}

// expressions are those that a node computes. Some may be nil.
func expressions(node plan.Node) []*expr.Expr {
	switch node := node.(type) {
	case *plan.Values:
		return slices.Concat(node.Data...)
	case *plan.Filter:
		return []*expr.Expr{node.Predicate}
	case *plan.Project:
		return node.Exprs
	case *plan.Join:
		return []*expr.Expr{node.Residual}
	case *plan.Aggregate:
		all := slices.Clone(node.Keys)
		for _, call := range node.Calls {
			all = append(append(all, call.Args...), call.Filter)
		}
		return all
	}
	return nil
}

// Unique reports whether no two of a node's rows can agree in all these columns. With no columns,
// it reports whether there is at most one row.
func Unique(node plan.Node, ids []expr.ColumnID) bool {
	has := func(id expr.ColumnID) bool { return slices.Contains(ids, id) }
	hasAll := func(wanted []expr.ColumnID) bool {
		return !slices.ContainsFunc(wanted, func(id expr.ColumnID) bool { return !has(id) })
	}
	switch node := node.(type) {
	case *plan.Values:
		return len(node.Data) <= 1
	case *plan.Range:
		return has(node.Column.ID)
	case *plan.Aggregate:
		return hasAll(build.Each(node.Groups, func(group plan.Column) expr.ColumnID { return group.ID }))
	case *plan.Filter:
		return Unique(node.Input, ids)
	case *plan.Sort:
		return Unique(node.Input, ids)
	case *plan.Limit:
		return node.Count == 0 || node.Count == 1 || Unique(node.Input, ids)
	case *plan.Window:
		numbered := slices.ContainsFunc(node.Calls, func(call plan.WindowCall) bool { return call.Func == plan.RowNumber && has(call.Result.ID) })
		return numbered && hasAll(node.Partition) || Unique(node.Input, ids)
	case *plan.Project:
		var below []expr.ColumnID
		for i, e := range node.Exprs {
			if e.Op == expr.Column && has(node.Columns[i].ID) {
				below = append(below, e.Column)
			}
		}
		return Unique(node.Input, below)
	case *plan.Join:
		switch node.Kind {
		case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
			return Unique(node.Left, ids)
		case plan.InnerJoin, plan.LeftJoin:
			return Unique(node.Left, ids) && Unique(node.Right, ids)
		}
	}
	return false
}
