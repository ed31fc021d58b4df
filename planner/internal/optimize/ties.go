package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// dropTieBreaks shortens each TieBreak to the columns that can still tell two rows apart.
func dropTieBreaks(o *optimizer) {
	o.analyse()
	tree.Walk(o.query, func(node plan.Node) {
		var compared tree.Set
		switch n := node.(type) {
		case *plan.Sort:
			n.TieBreak = o.neededTies(n.Input, compared, n.Keys, n.TieBreak)
		case *plan.Window:
			if !slices.ContainsFunc(n.Calls, plan.WindowCall.SeesTies) {
				n.TieBreak = nil
			}
			for _, id := range n.Partition {
				compared.Add(id)
			}
			n.TieBreak = o.neededTies(n.Input, compared, n.Order, n.TieBreak)
		}
	})
}

func hasTieBreak(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Sort:
		return len(n.TieBreak) > 0
	case *plan.Window:
		return len(n.TieBreak) > 0
	}
	return false
}

func (o *optimizer) neededTies(input plan.Node, compared tree.Set, keys, ties []plan.SortKey) (needed []plan.SortKey) {
	for _, key := range keys {
		compared.Add(key.Column)
	}
	for _, tie := range ties {
		if o.identifies(input, compared) {
			break
		}
		if !compared.Has(tie.Column) {
			needed = append(needed, tie)
			compared.Add(tie.Column)
		}
	}
	return needed
}

// identifies reports whether no two rows of an analysed node agree in all those columns.
func (o *optimizer) identifies(node plan.Node, columns tree.Set) bool {
	for _, known := range o.known(node) {
		if known.Unique && known.NotNull && columns.Has(known.ID) {
			return true
		}
	}
	return tree.IsKey(node, columns)
}
