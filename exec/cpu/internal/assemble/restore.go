package assemble

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// leaveOrderToJoins reports whether a sort that restores the order of rows can be left out. It can if the rows
// start in that order and only stream through the left sides of joins, which are then told to keep it.
func (a *Assembler) leaveOrderToJoins(n *plan.Sort) bool {
	if !n.Restores || n.Limit > 0 || len(n.Keys) != 1 {
		return false
	}
	joins, key := map[*plan.Join]plan.SortKey{}, n.Keys[0]
	for node := n.Input; node.About().Device == plan.CPU && plan.Position(node.Output(), key.Column) >= 0; node = *node.Inputs()[0] {
		switch node := node.(type) {
		case *plan.Filter:
		case *plan.Project:
			e := node.Exprs[plan.Position(node.Columns, key.Column)]
			if e.Op != expr.Column {
				return false
			}
			key.Column = e.Column
		case *plan.Join:
			if !slices.Contains(drivenByLeft, node.Kind) {
				return false
			}
			joins[node] = key
		default:
			if !isSortedBy(node, key) {
				return false
			}
			if a.orderedJoins == nil {
				a.orderedJoins = map[*plan.Join]*plan.SortKey{}
			}
			for join, key := range joins {
				a.orderedJoins[join] = &key
			}
			return true
		}
	}
	return false
}

// drivenByLeft is the kinds of join that have a left row in each of their own.
var drivenByLeft = []plan.JoinKind{plan.InnerJoin, plan.LeftJoin, plan.SemiJoin, plan.AntiJoin, plan.MarkJoin}

// isSortedBy reports whether the CPU gives a node's rows in the order of one of its columns.
func isSortedBy(node plan.Node, key plan.SortKey) bool {
	switch n := node.(type) {
	case *plan.Range:
		return key.Descending == (n.Step < 0)
	case *plan.Scan:
		stats := n.Source.Stats(n.Ordinals[plan.Position(n.Columns, key.Column)])
		return stats.Exact && stats.Ascending && stats.Unique && !key.Descending
	case *plan.Window:
		return n.OnlyNumbers() && n.Calls[0].Result.ID == key.Column && !key.Descending
	}
	return false
}
