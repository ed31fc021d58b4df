package tree

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// IsKey reports whether the plan's shape proves that no two of the node's rows agree in all those
// columns. With no columns, it reports whether there is at most one row.
func IsKey(node plan.Node, columns Set) bool {
	switch n := node.(type) {
	case *plan.Aggregate:
		return !slices.ContainsFunc(n.Groups, func(group plan.Column) bool { return !columns.Has(group.ID) })
	case *plan.Project:
		var sources Set
		for i, e := range n.Exprs {
			if e.Op == expr.Column && columns.Has(n.Columns[i].ID) {
				sources.Add(e.Column)
			}
		}
		return IsKey(n.Input, sources)
	case *plan.Values:
		return len(n.Data) <= 1
	case *plan.Range:
		return columns.Has(n.Column.ID)
	case *plan.Limit:
		return n.Count == 0 || n.Count == 1 || IsKey(n.Input, columns)
	case *plan.Filter, *plan.Sort:
		return IsKey(Input(n), columns)
	case *plan.Window:
		numbered := slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool {
			return call.Func == plan.RowNumber && call.Quantiles == nil && columns.Has(call.Result.ID)
		})
		return numbered && !slices.ContainsFunc(n.Partition, func(id expr.ColumnID) bool { return !columns.Has(id) }) || IsKey(n.Input, columns)
	case *plan.Join:
		// A padded row of a full join can agree with one of the other side.
		return n.Kind != plan.FullJoin && (!GivesRight(n.Kind) || IsKey(n.Right, columns)) && (!GivesLeft(n.Kind) || IsKey(n.Left, columns))
	}
	return false
}

// Ordered reports whether the node's rows have an order.
func Ordered(node plan.Node) bool {
	checked := map[*plan.CTE]bool{}
	var unordered func(*plan.Node) bool
	unordered = func(place *plan.Node) bool {
		switch n := (*place).(type) {
		case *plan.Sort:
			return false
		case *plan.Aggregate, *plan.Join, *plan.Recursive, *plan.WorkingScan:
			return !IsKey(n, Set{})
		case *plan.CTEScan:
			again := checked[n.CTE]
			checked[n.CTE] = true
			return !again && unordered(&n.CTE.Root)
		}
		return slices.ContainsFunc((*place).Inputs(), unordered)
	}
	return !unordered(&node)
}

// OneRow reports whether the node always gives exactly one row.
func OneRow(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Values:
		return len(n.Data) == 1
	case *plan.Project, *plan.Sort, *plan.Window:
		return OneRow(Input(n))
	case *plan.Limit:
		return n.Count != 0 && n.Offset == 0 && OneRow(n.Input)
	case *plan.CTEScan:
		// Following CTEs that each read the one before twice would take exponential time.
		readsAnother := Any(n.CTE.Root, func(under plan.Node) bool {
			_, reads := under.(*plan.CTEScan)
			return reads
		})
		return !readsAnother && OneRow(n.CTE.Root)
	case *plan.Join:
		unconditional := n.Residual == nil && len(n.Keys) == 0 && (n.Kind == plan.InnerJoin || n.Kind == plan.LeftJoin)
		return OneRow(n.Left) && (n.Kind == plan.MarkJoin || unconditional && OneRow(n.Right))
	}
	return false
}

// Defined is the columns that the nodes of a subplan make.
func Defined(root plan.Node) (defined Set) {
	Each(root, func(node plan.Node) { Listed(node, func(column *plan.Column) { defined.Add(column.ID) }) })
	return defined
}

// Free is the columns of enclosing queries that a subplan reads.
func Free(root plan.Node) (free Set) {
	var read Set
	Each(root, func(node plan.Node) { Exprs(node, func(e **expr.Expr) { read.AddReads(*e) }) })
	if read.Empty() {
		return free
	}
	defined := Defined(root)
	for id := range read.All() {
		if !defined.Has(id) {
			free.Add(id)
		}
	}
	return free
}

// SelfContained reports whether a subplan reads nothing from an enclosing query or recursion.
func SelfContained(root plan.Node) bool {
	var recursions []int
	return Free(root).Empty() && !Any(root, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Recursive:
			recursions = append(recursions, n.ID)
		case *plan.WorkingScan:
			return !slices.Contains(recursions, n.ID)
		}
		return false
	})
}

// HoldsInterval reports a type whose equal values can be told apart, as 1 month and 30 days can.
func HoldsInterval(t types.Type) bool {
	return t.ID == types.IntervalID || slices.ContainsFunc(t.Fields, func(field types.Field) bool { return HoldsInterval(field.Type) })
}
