package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// inlineCTEs puts a CTE's body in place of its readers, so that filters can move into it. That is done where it
// has one reader, or is cheaper to repeat than to store.
//
//	before: WITH g AS (SELECT store, sum(units) AS total FROM sales GROUP BY store) SELECT total FROM g
//	after:  SELECT total FROM (SELECT store, sum(units) AS total FROM sales GROUP BY store)
//
// A CTE that a recursion reads in each round stays. So must a volatile one, as both readers must see the same x here:
//
//	WITH r AS (SELECT random() AS x FROM stores) SELECT * FROM r a, r b
func inlineCTEs(o *optimizer) {
	const mostCopied = 100_000 // columns, since each reader gets all of them until they are pruned
	readers, repeated := cteReaders(o.query)
	inlined := map[*plan.CTE]bool{}
	for _, cte := range o.query.CTEs {
		inlined[cte] = !repeated[cte] && !tree.Volatile(cte.Root) && (readers[cte] == 1 || cheap(cte.Root) && readers[cte]*len(cte.Root.Output()) <= mostCopied)
	}
	o.rewrite(func(node plan.Node) plan.Node {
		scan, ok := node.(*plan.CTEScan)
		if !ok || !inlined[scan.CTE] {
			return node
		}
		body := scan.CTE.Root
		if readers[scan.CTE] > 1 { // copying for a lone reader would copy a chain of CTEs again at each link
			body, _ = tree.Duplicate(body, o.query.Columns)
		}
		return &plan.Project{Input: body, Columns: scan.Columns, Exprs: build.Refs(pick(body.Output(), scan.Ordinals))}
	})
	o.query.CTEs = slices.DeleteFunc(o.query.CTEs, func(cte *plan.CTE) bool { return inlined[cte] })
}

// cteReaders counts each CTE's readers, and finds those that are read in each round of a recursion.
func cteReaders(q *plan.Query) (readers map[*plan.CTE]int, repeated map[*plan.CTE]bool) {
	readers, repeated = map[*plan.CTE]int{}, map[*plan.CTE]bool{}
	tree.Walk(q, func(node plan.Node) {
		switch n := node.(type) {
		case *plan.CTEScan:
			readers[n.CTE]++
		case *plan.Recursive:
			tree.Each(n.Step, func(node plan.Node) {
				if scan, ok := node.(*plan.CTEScan); ok {
					repeated[scan.CTE] = true
				}
			})
		}
	})
	return readers, repeated
}

// cheap reports a subplan that only streams rows held in memory through a little arithmetic.
func cheap(node plan.Node) bool {
	const costliest = 24
	cost := 0.0
	return !tree.Any(node, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Scan:
			return !plan.IsExact(n.Source)
		case *plan.Filter, *plan.Project, *plan.Range:
			tree.Exprs(n, func(e **expr.Expr) { cost += tree.Cost(*e) })
			return cost > costliest
		}
		return true
	})
}
