package place

import (
	"math"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Costs are in nanoseconds. The device's figures were measured on an H100 over PCIe 5.
const (
	startCost     = 400e6 // loading the driver and NVRTC, and creating a context
	compileCost   = 400e6 // the ready kernels of one pipeline, where the disk has none
	readySlowdown = 4     // how many times as long the ready kernels take as the fused ones
	queryCost     = 100e3 // the last pipeline and its download, beyond what any query costs
	pipelineCost  = 50e3  // launching one pipeline's kernels and waiting for them
	transferCost  = 30e3
	byteCost      = 1.0 / 20 // across the bus, staging included
	coresPerGPU   = 600      // how many cores a GPU is worth on large inputs
	rowsPerThread = 25e3     // fewer do not keep another core busy
	serialCost    = 1.5e6    // this much of a node's work is done before the other cores have woken
	wakeCost      = 12e3     // one more core that starts on a node and finds no rows left
)

// work is the time that one core needs for the node itself.
func work(node plan.Node) (nanos, rows float64) {
	for input := range tree.Inputs(node) {
		rows += (*input).About().Rows
	}
	out := node.About().Rows
	perRow := 0.0
	tree.Exprs(node, func(e **expr.Expr) { perRow += tree.Cost(*e) / 2 })
	if scan := fileScan(node); scan != nil {
		return decodeWork(scan), out
	}
	switch n := node.(type) {
	case *plan.Scan, *plan.Range, *plan.CTEScan:
		return outputBytes(n) / 10, out
	case *plan.Aggregate:
		perRow += 2*float64(len(n.Calls)) + float64(min(len(n.Keys), 1))*tableCost(out)
	case *plan.Join:
		build := n.Right.About().Rows
		if len(n.Keys) == 0 && len(n.Bounds()) > 0 {
			perRow += 5 * math.Log2(build+2)
		} else if len(n.Keys) == 0 {
			rows = build * n.Left.About().Rows
		}
		return (rows+build)*(perRow+tableCost(build)) + 2*out, rows
	case *plan.Sort:
		perRow += 2
		if n.Limit == 0 {
			perRow += 4 * math.Log2(rows+2)
		}
	case *plan.Window:
		perRow += 3*math.Log2(rows+2) + 5*float64(len(n.Calls))
	case *plan.ToRows, *plan.Unnest:
		perRow += 10
	}
	return rows * perRow, rows
}

// tableCost is the time of one look-up in a hash table, which grows as the table outgrows each cache.
func tableCost(entries float64) float64 { return 3 + 5*max(0, math.Log2(entries+1)-14) }

// cpuModel gives the costs of one query's nodes on the CPU.
type cpuModel struct {
	threads int
	skipped map[plan.Node]float64 // the share of a node's rows in segments that are not read; the GPU is charged for all
}

func newCPUModel(q *plan.Query, threads int) cpuModel {
	m := cpuModel{threads, map[plan.Node]float64{}}
	tree.Walk(q, func(node plan.Node) {
		for input := range tree.Inputs(node) {
			if scan, direct := (*input).(*plan.Scan); direct && len(scan.Hints) > 0 {
				m.skipped[scan] = plan.SkippedShare(scan.Source, scan.Hints)
				m.skipped[node] = m.skipped[scan]
			}
		}
	})
	tree.Walk(q, func(node plan.Node) {
		if limit, ok := node.(*plan.Limit); ok {
			nodes, share := limitedShare(limit)
			for _, below := range nodes {
				m.skipped[below] = max(m.skipped[below], 1-share)
			}
		}
	})
	return m
}

func (m cpuModel) cost(node plan.Node) float64 {
	nanos, rows := work(node)
	read := 1 - m.skipped[node]
	nanos, rows = nanos*read, rows*read
	serial := min(nanos, serialCost)
	return serial + (nanos-serial)/max(1, min(float64(m.threads), rows/rowsPerThread))
}

// resumeCost is what a CPU operator wastes when its input comes from the GPU. It cannot know how many rows will come,
// so it wakes as many cores as the node's MaxRows could keep busy.
func (m cpuModel) resumeCost(node plan.Node) float64 {
	others := float64(m.threads - 1)
	if bound := node.About().MaxRows; bound > 0 {
		others = min(others, float64(bound)/rowsPerThread)
	}
	return others * wakeCost
}

func gpuCost(node plan.Node) float64 {
	if fileScan(node) != nil {
		return 0
	}
	nanos, _ := work(node)
	if total, ok := node.(*plan.Aggregate); ok && len(total.Keys) == 0 {
		return nanos / coresPerGPU // ending in one row costs no more than writing the rows out
	}
	if top, ok := node.(*plan.Sort); ok && top.Limit > 0 {
		return nanos/coresPerGPU + pipelineCost
	}
	return nanos/coresPerGPU + pipelines(node)*pipelineCost
}

// pipelines is how many separately launched stages the node adds.
func pipelines(node plan.Node) float64 {
	switch node.(type) {
	case *plan.Aggregate, *plan.Join, *plan.ToRows, *plan.Unnest:
		return 1
	case *plan.Sort, *plan.Window:
		return 2
	}
	return 0
}

func moveCost(node plan.Node) float64 { return transferCost + byteCost*outputBytes(node) }

// outputBytes estimates the size of all the node's rows.
func outputBytes(node plan.Node) float64 {
	const (
		codeBytes   = 2
		stringBytes = 32
	)
	info, width := node.About(), 0
	for _, column := range node.Output() {
		switch known, form := info.Facts[column.ID], column.Type.Physical(); {
		case known.Dictionary:
			width += codeBytes
		case known.Bounded:
			width += types.Narrowest(known.Min, known.Max).Width()
		case form.Width() == 0:
			width += stringBytes
		default:
			width += form.Width()
		}
	}
	return info.Rows * float64(width)
}

// StageRows is how many rows the device that will probably run a query could probe in the time that
// launching and waiting for one more join takes it. On the CPU that is next to none.
func StageRows(options Options) float64 {
	const onGPU = 2e6
	switch device := options.Settings.Device; {
	case device == settings.GPU:
		return onGPU
	case device == settings.Auto && options.Accelerator != nil && options.Accelerator.Started():
		if _, err := options.Accelerator.Capabilities(); err == nil {
			return onGPU
		}
	}
	return 0
}
