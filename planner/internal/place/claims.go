package place

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// timing says when a node's rows are read, beside the first row of the query's result.
type timing uint8

const (
	streaming      timing = iota // some before that row, and some after
	beforeFirstRow               // all of them
	afterFirstRow                // perhaps none before
)

// trustClaims lets the GPU's scans of files use their footers' statistics as proofs, where a wrong one would be found
// in time to run the query again. It keeps a copy of the query for that, and reports whether there is such a scan.
func trustClaims(q *plan.Query) bool {
	var early []*plan.Scan
	ctes := map[*plan.CTE]timing{}
	var visit func(node plan.Node, when timing)
	visit = func(node plan.Node, when timing) {
		if scan := fileScan(node); scan != nil && !plan.IsExact(scan.Source) && scan.Device == plan.GPU && when == beforeFirstRow {
			early = append(early, scan)
		}
		if reader, ok := node.(*plan.CTEScan); ok { // its first reader computes all of it
			ctes[reader.CTE] = max(ctes[reader.CTE], when, beforeFirstRow)
		}
		for i, input := range node.Inputs() {
			visit(*input, inputTiming(node, i, when))
		}
	}
	visit(q.Root, streaming)
	for _, cte := range slices.Backward(q.CTEs) {
		visit(cte.Root, ctes[cte])
	}
	if len(early) == 0 {
		return false
	}
	unclaimed, twins := tree.CopyQuery(q)
	OnCPU(unclaimed, "")
	q.Unclaimed = &plan.Twin{Query: unclaimed, Nodes: twins}
	for _, scan := range early {
		scan.TrustsClaims = true
	}
	return true
}

func inputTiming(node plan.Node, input int, when timing) timing {
	if when != streaming {
		return when
	}
	switch node.(type) {
	case *plan.Aggregate, *plan.Sort, *plan.Window:
		return beforeFirstRow
	case *plan.Join:
		return []timing{streaming, beforeFirstRow}[input] // its table is built first
	case *plan.Union, *plan.Recursive:
		return []timing{streaming, afterFirstRow}[min(input, 1)]
	}
	return streaming
}
