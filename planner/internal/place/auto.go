package place

import (
	"cmp"
	"hash/maphash"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

const (
	smallReason = "too little work to pay for the GPU"
	coldReason  = "starting the GPU, compiling and uploading would take longer than it saves"
)

// idealCard stands for the device until a query is worth starting it.
var idealCard = plan.Capabilities{ComputeCapability: 1000, SharedMemory: 1 << 30, Memory: 1 << 60}

// choose places by cost. The device is started only for a query that gains more than it costs to
// get ready, counting what earlier queries like it would have gained.
func choose(q *plan.Query, options Options) error {
	if !options.Settings.Fallback {
		assign(q, idealCard, options.Settings)
		if err := forbidFallback(q, options.Settings); err != nil {
			return err
		}
	}
	if options.Accelerator == nil {
		OnCPU(q, noGPU)
		return nil
	}
	onCPU := 0.0
	tree.Walk(q, func(node plan.Node) { onCPU += cpuCost(node, options.Settings.Threads) })
	if onCPU <= pipelineCost+transferCost {
		OnCPU(q, smallReason)
		return nil
	}
	card := idealCard
	started := options.Accelerator.Started()
	if started && !ask(q, options.Accelerator, &card) {
		return nil
	}
	gain := onCPU - split(q, card, options)
	if gain <= 0 {
		OnCPU(q, smallReason)
		return nil
	}
	if !options.Rehearsal && !worthPreparing(q, gain, options) {
		OnCPU(q, coldReason)
		return nil
	}
	if !started && ask(q, options.Accelerator, &card) {
		split(q, card, options)
	}
	return nil
}

// ask learns the card's capabilities, or leaves the query on the CPU if there is no card.
func ask(q *plan.Query, accelerator plan.Accelerator, card *plan.Capabilities) bool {
	var err error
	if *card, err = accelerator.Capabilities(); err != nil {
		OnCPU(q, noGPU+": "+err.Error())
	}
	return err == nil
}

// worthPreparing reports whether the query should wait for a cold device, and may ask for a rehearsal instead.
func worthPreparing(q *plan.Query, gain float64, options Options) bool {
	history := cmp.Or(options.History, &History{})
	readsFiles := false // which a rehearsal would read again, on the cores that queries need
	tree.Walk(q, func(node plan.Node) {
		_, scan := node.(*plan.Scan)
		readsFiles = readsFiles || scan && exempt(node)
	})
	needed := preparations(q, options.Accelerator)
	decision := history.decide(gain, needed, options.Rehearse != nil && !readsFiles)
	if decision == rehearse {
		options.Rehearse(func() { history.rehearsed(needed) })
	}
	return decision == pay
}

// split places the query for a warm device, and returns its cost.
func split(q *plan.Query, card plan.Capabilities, options Options) (cost float64) {
	assign(q, card, options.Settings)
	s := splitter{threads: options.Settings.Threads, cheaperOnCPU: map[plan.Node]bool{}}
	for _, cte := range q.CTEs {
		_, assigned := s.costs(cte.Root)
		cost += assigned
		s.settle(cte.Root, cte.Root.About().Device)
	}
	toHost, _ := s.costs(q.Root)
	s.settle(q.Root, plan.CPU)
	return cost + toHost
}

// splitter finds where rows should come back to the host. Under an operator on the GPU, all that
// can run there does, so that tables become resident instead of crossing the bus for each query.
type splitter struct {
	threads      int
	cheaperOnCPU map[plan.Node]bool // for a consumer on the host
}

// costs is the least cost of having the node's rows on the host, and on its assigned device.
func (s *splitter) costs(node plan.Node) (toHost, assigned float64) {
	onCPU, onGPU := cpuCost(node, s.threads), gpuCost(node)
	for input := range tree.Inputs(node) {
		inputToHost, inputAssigned := s.costs(*input)
		onCPU += inputToHost
		onGPU += inputAssigned
		if (*input).About().Device == plan.CPU {
			onGPU += moveCost(*input)
		}
	}
	if node.About().Device == plan.CPU {
		return onCPU, onCPU
	}
	downloaded := onGPU + pipelineCost + moveCost(node)
	if _, shared := node.(*plan.CTEScan); shared || downloaded < onCPU {
		return downloaded, onGPU
	}
	s.cheaperOnCPU[node] = true
	return onCPU, onGPU
}

func (s *splitter) settle(node plan.Node, consumer plan.Device) {
	info := node.About()
	if consumer == plan.CPU && s.cheaperOnCPU[node] {
		info.Device, info.Reason = plan.CPU, "cheaper on the CPU"
	}
	for input := range tree.Inputs(node) {
		s.settle(*input, info.Device)
	}
}

var shapeSeed = maphash.MakeSeed()

// preparations lists the one-off costs of running the query as it is placed.
func preparations(q *plan.Query, accelerator plan.Accelerator) []preparation {
	var needed []preparation
	if !accelerator.Started() {
		needed = append(needed, preparation{subject{}, startCost})
	}
	var shape maphash.Hash
	shape.SetSeed(shapeSeed)
	kernels := 1.0
	tree.Walk(q, func(node plan.Node) {
		if node.About().Device != plan.GPU {
			return
		}
		kernels += pipelines(node)
		hashShape(&shape, node)
		if scan, ok := node.(*plan.Scan); ok {
			table := scan.Source.(plan.Table)
			for _, ordinal := range scan.Ordinals {
				if !accelerator.Resident(table, ordinal) {
					cost := byteCost * float64(table.Stats(ordinal).Bytes)
					needed = append(needed, preparation{subject{table: table.Version(), column: ordinal + 1}, cost})
				}
			}
		}
	})
	return append(needed, preparation{subject{shape: shape.Sum64()}, kernels * compileCost})
}

// hashShape leaves out the values of constants, which are arguments of a kernel.
func hashShape(shape *maphash.Hash, node plan.Node) {
	maphash.WriteComparable(shape, tree.Name(node))
	for _, called := range calls(node) {
		maphash.WriteComparable(shape, called)
	}
	tree.Listed(node, func(column *plan.Column) { maphash.WriteComparable(shape, column.Type.ID) })
	tree.AnyExpr(node, func(e *expr.Expr) bool {
		return e.Any(func(e *expr.Expr) bool {
			maphash.WriteComparable(shape, [2]uint8{uint8(e.Op), uint8(e.Type.ID)})
			maphash.WriteComparable(shape, e.Func)
			return false
		})
	})
}
