// Package capability decides what the GPU can run. Placement, the reasons in EXPLAIN, code generation
// and docs/functions.md all ask here, so they cannot disagree.
package capability

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Operator is one row of the capability table: what an operator needs of a GPU.
type Operator struct {
	Name              string
	ComputeCapability int
	SharedMemory      int              // bytes a block
	CPUFunctions      []*plan.Function // aggregate and window functions that have no GPU form
	FlatOnly          string           // which of its columns may not be lists or structs
	Holds             string           // what must fit in device memory
	CPUOnly           string           // why it never runs on a GPU
}

const (
	oldestCard = 60

	// Before 7.0 the threads of a warp cannot wait for each other.
	warpHandOver = 70
)

// Operators is the capability table.
var Operators = []Operator{
	{Name: "Scan", ComputeCapability: oldestCard},
	{Name: "Values", CPUOnly: "constant rows are made on the CPU"},
	{Name: "Range", ComputeCapability: oldestCard},
	{Name: "CTEScan", ComputeCapability: oldestCard},
	{Name: "Filter", ComputeCapability: oldestCard},
	{Name: "Project", ComputeCapability: oldestCard},
	{Name: "Limit", ComputeCapability: oldestCard},
	{Name: "Union", ComputeCapability: oldestCard},
	{Name: "Unnest", ComputeCapability: oldestCard},
	{Name: "Join", ComputeCapability: oldestCard, FlatOnly: "keys", Holds: "a build side with no keys"},
	{
		Name: "Aggregate", ComputeCapability: warpHandOver, SharedMemory: 16 << 10,
		FlatOnly: "keys, minima or maxima", Holds: "the input of a list or string_agg with no keys",
	},
	{Name: "Sort", ComputeCapability: warpHandOver, SharedMemory: 48 << 10},
	{
		Name: "Window", ComputeCapability: warpHandOver, SharedMemory: 48 << 10,
		CPUFunctions: []*plan.Function{plan.StringAgg, plan.List, plan.QuantileCont, plan.QuantileDisc, plan.CountDistinct},
		FlatOnly:     "partition keys", Holds: "an input with no partitions",
	},
	{Name: "ToRows", ComputeCapability: warpHandOver, SharedMemory: 48 << 10},
	{Name: "Recursive", CPUOnly: recursiveReason},
	{Name: "WorkingScan", CPUOnly: recursiveReason},
}

// FileFormat is the one format whose files come in segments, and so can be read on the GPU.
const FileFormat = "parquet"

const recursiveReason = "recursive queries run on the CPU"

// Of finds an operator by its name in EXPLAIN.
func Of(name string) *Operator {
	return &Operators[slices.IndexFunc(Operators, func(o Operator) bool { return o.Name == name })]
}

// Obstacle says why the card cannot run a node of this operator, or is empty. It leaves the node's
// expressions to ExprObstacle. OutputBytes estimates the size of a node's output on the card.
func (o *Operator) Obstacle(node plan.Node, card plan.Capabilities, outputBytes func(plan.Node) float64) string {
	scan, isScan := node.(*plan.Scan)
	shared := o.SharedMemory
	if aggregate, ok := node.(*plan.Aggregate); ok && aggregate.Collects() {
		shared = Of("Sort").SharedMemory
	}
	switch {
	case o.CPUOnly != "":
		return o.CPUOnly
	case isScan && scan.Source.Segments() == nil:
		return "only Parquet files are read on the GPU"
	case card.Unusable != "":
		return card.Unusable
	case card.ComputeCapability < o.ComputeCapability:
		return fmt.Sprintf("needs compute capability %.1f, and the card has %.1f",
			float64(o.ComputeCapability)/10, float64(card.ComputeCapability)/10)
	case card.SharedMemory < shared:
		return fmt.Sprintf("needs %d KiB of shared memory, and the card has %d KiB", shared>>10, card.SharedMemory>>10)
	}
	for _, called := range plan.Called(node) {
		if slices.Contains(o.CPUFunctions, called) {
			return called.Name + " has no GPU form"
		}
	}
	if flat := mustBeFlat(node); slices.ContainsFunc(flat, types.Type.IsNested) {
		return "the GPU takes no lists or structs as its " + o.FlatOnly
	}
	if join, isJoin := node.(*plan.Join); isJoin && join.Residual.Any(MakesNested) {
		return "the GPU builds no lists or structs in a join's condition"
	}
	if held := heldBytes(node, outputBytes); held > float64(card.Memory) {
		return fmt.Sprintf("needs about %.1f MiB of device memory for %s, and may use %.1f MiB",
			held/(1<<20), o.Holds, float64(card.Memory)/(1<<20))
	}
	if size := KernelSize(node); size > MaxKernelSize {
		return fmt.Sprintf("its kernel would be too large to compile: a size of %d, and the limit is %d", size, MaxKernelSize)
	}
	return ""
}

// mustBeFlat lists the types that the node compares.
func mustBeFlat(node plan.Node) (flat []types.Type) {
	switch n := node.(type) {
	case *plan.Join:
		for _, key := range n.Keys {
			flat = append(flat, key.Left.Type)
		}
	case *plan.Aggregate:
		for _, key := range n.Keys {
			flat = append(flat, key.Type)
		}
		for _, call := range n.Calls {
			if call.Func == plan.Min || call.Func == plan.Max {
				flat = append(flat, call.Result.Type)
			}
		}
	case *plan.Window:
		// Partitions are hashed where they must be split through host memory.
		for _, id := range n.Partition {
			flat = append(flat, n.Input.Output()[plan.Position(n.Input.Output(), id)].Type)
		}
	}
	return flat
}

// heldBytes estimates what the node must keep in device memory at once. Whatever has keys can be
// split by them through host memory.
func heldBytes(node plan.Node, outputBytes func(plan.Node) float64) float64 {
	switch n := node.(type) {
	case *plan.Join:
		if len(n.Keys) == 0 {
			return outputBytes(n.Right)
		}
	case *plan.Aggregate:
		if len(n.Keys) == 0 && n.Collects() {
			return 2 * outputBytes(n.Input)
		}
	case *plan.Window:
		if len(n.Partition) == 0 {
			return outputBytes(n.Input) + outputBytes(n)
		}
	}
	return 0
}
