package tree

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// IsKey reports whether the plan's shape proves that no two of the node's rows agree in all those columns.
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
	case *plan.Limit:
		return n.Count == 1 || IsKey(n.Input, columns)
	case *plan.Filter, *plan.Sort, *plan.Window:
		return IsKey(Input(n), columns)
	case *plan.Join:
		return !GivesRight(n.Kind) && IsKey(n.Left, columns) || !GivesLeft(n.Kind) && IsKey(n.Right, columns)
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
			return true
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

// HoldsInterval reports a type whose equal values can be told apart, as 1 month and 30 days can.
func HoldsInterval(t types.Type) bool {
	return t.ID == types.IntervalID || slices.ContainsFunc(t.Fields, func(field types.Field) bool { return HoldsInterval(field.Type) })
}
