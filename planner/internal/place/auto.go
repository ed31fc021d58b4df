package place

import (
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

const (
	smallReason = "too little work to pay for the GPU"
	coldReason  = "starting the GPU, compiling and uploading would take longer than it saves"
)

// idealCard is assumed until a query is worth starting the GPU, since asking the real card would start it.
var idealCard = plan.Capabilities{ComputeCapability: 1000, SharedMemory: 1 << 30, Memory: 1 << 60}

// choose places by cost. A query waits for a cold device only if it gains more than that costs.
// Otherwise the device is warmed in the background, if the query is large or is seen to repeat.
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
	cpu, onCPU := newCPUModel(q, options.Settings.Threads), 0.0
	tree.Walk(q, func(node plan.Node) { onCPU += cpu.cost(node) })
	if onCPU <= 2*queryCost {
		OnCPU(q, smallReason)
		return nil
	}
	card := idealCard
	started := options.Accelerator.Started()
	if started && !ask(q, options.Accelerator, &card) {
		return nil
	}
	gain := onCPU - split(q, card, cpu, options)
	if !usesGPU(q) { // each operator has its reason
		return nil
	}
	if gain <= 0 {
		OnCPU(q, smallReason)
		return nil
	}
	if options.History == nil {
		options.History = &History{}
	}
	if !worthPreparing(q, gain, options) {
		OnCPU(q, coldReason)
		return nil
	}
	if !started && ask(q, options.Accelerator, &card) {
		split(q, card, cpu, options)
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

// split places the query for a warm device, and returns its cost.
func split(q *plan.Query, card plan.Capabilities, cpu cpuModel, options Options) (cost float64) {
	assign(q, card, options.Settings)
	s := splitter{cpu: cpu, rereads: !options.Settings.FileCache, cheaperOnCPU: map[plan.Node]bool{}}
	for _, cte := range q.CTEs {
		_, assigned := s.costs(cte.Root, 0)
		cost += assigned
		s.settle(cte.Root, cte.Root.About().Device)
	}
	toHost, _ := s.costs(q.Root, 0)
	s.settle(q.Root, plan.CPU)
	return cost + toHost
}

// splitter finds where rows should come back to the host. Under an operator on the GPU, all that
// can run there does, so that tables become resident instead of crossing the bus for each query.
type splitter struct {
	cpu          cpuModel
	rereads      bool               // files do not stay on the card
	cheaperOnCPU map[plan.Node]bool // for a consumer on the host
}

// costs gives the least cost of having the node's rows on the host, and that of having them on its assigned device.
// Resume is the resumeCost that their reader on the host pays if they come from the GPU.
func (s *splitter) costs(node plan.Node, resume float64) (toHost, assigned float64) {
	onCPU, onGPU := s.cpu.cost(node), gpuCost(node)
	if scan := fileScan(node); scan != nil && s.rereads {
		onGPU += loadingCost(scan, nil, s.cpu.threads)
	}
	for input := range tree.Inputs(node) {
		inputToHost, inputAssigned := s.costs(*input, s.cpu.resumeCost(*input))
		onCPU += inputToHost
		onGPU += inputAssigned
		if (*input).About().Device == plan.CPU {
			onGPU += moveCost(*input)
		}
	}
	if node.About().Device == plan.CPU {
		return onCPU, onCPU
	}
	downloaded := onGPU + queryCost - transferCost + moveCost(node) + resume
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
