// Package place decides which device runs each operator, records why an operator stays on the CPU,
// and puts a Transfer wherever rows change device.
package place

import (
	"errors"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/facts"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Options is what placement goes by, as planner.Options describes it.
type Options struct {
	Settings    settings.Settings
	Accelerator plan.Accelerator // nil if there is none
	History     *History         // may be nil
	Warm        func([]*plan.Scan)
}

// Place annotates an analysed query, whose root then delivers host batches.
func Place(q *plan.Query, options Options) error {
	switch options.Settings.Device {
	case settings.CPU:
		OnCPU(q, "the device setting is cpu")
		return nil
	case settings.GPU, settings.Sim:
		if options.Accelerator == nil {
			return sqlerr.New(sqlerr.Device, "%s", noGPU)
		}
		card, err := options.Accelerator.Capabilities()
		if errors.Is(err, plan.ErrDeviceLost) && options.Settings.Fallback {
			OnCPU(q, noGPU+": "+err.Error())
			return nil
		}
		if err != nil {
			return err
		}
		assign(q, card, options.Settings)
		if err := forbidFallback(q, options.Settings); err != nil {
			return err
		}
	default:
		if err := choose(q, options); err != nil {
			return err
		}
	}
	connect(q)
	return nil
}

const noGPU = "there is no usable GPU"

// OnCPU puts every operator of a query that has no Transfers on the CPU.
func OnCPU(q *plan.Query, reason string) {
	tree.Walk(q, func(node plan.Node) {
		info := node.About()
		info.Device, info.Reason, info.Exempt = plan.CPU, reason, exempt(node)
	})
}

// assign puts on the GPU every operator that the card can run.
func assign(q *plan.Query, card plan.Capabilities, limits settings.Settings) {
	if limits.GPUMemoryLimit.Bytes > 0 {
		card.Memory = min(card.Memory, limits.GPUMemoryLimit.Bytes)
	}
	a := assigner{card: card, inRecursion: map[*plan.CTE]bool{}}
	tree.Walk(q, func(node plan.Node) {
		if recursive, ok := node.(*plan.Recursive); ok {
			plan.Walk(recursive.Step, func(node plan.Node) {
				if scan, ok := node.(*plan.CTEScan); ok {
					a.inRecursion[scan.CTE] = true
				}
			})
		}
	})
	for _, cte := range q.CTEs {
		a.node(cte.Root, a.inRecursion[cte])
	}
	a.node(q.Root, false)
}

type assigner struct {
	card        plan.Capabilities
	inRecursion map[*plan.CTE]bool
}

// node assigns a device to a subplan. It reports whether each dictionary-encoded column in it has stayed on the GPU
// since its scan, so that all its batches still share one dictionary.
func (a *assigner) node(node plan.Node, inRecursion bool) (dictionaries bool) {
	dictionaries = true
	recursive, _ := node.(*plan.Recursive)
	for input := range tree.Inputs(node) {
		dictionaries = a.node(*input, inRecursion || recursive != nil && input == &recursive.Step) && dictionaries
	}
	info := node.About()
	info.Device, info.Reason, info.Exempt = plan.CPU, obstacle(node, a.card, dictionaries), exempt(node)
	if scan, ok := node.(*plan.CTEScan); ok && scan.CTE.Root.About().Device == plan.CPU {
		info.Reason = scan.CTE.Name + " is computed on the CPU"
	} else if inRecursion && !info.Exempt {
		info.Reason = capability.Of("Recursive").CPUOnly
	}
	if info.Reason == "" {
		info.Device = plan.GPU
	}
	return dictionaries && (info.Device == plan.GPU || !hasDictionary(node))
}

func hasDictionary(node plan.Node) bool {
	for _, known := range node.About().Facts {
		if known.Dictionary {
			return true
		}
	}
	return false
}

// forbidFallback names the first operator, from the leaves up, that needs the CPU against the setting.
func forbidFallback(q *plan.Query, limits settings.Settings) (err error) {
	if limits.Fallback {
		return nil
	}
	for _, root := range tree.Roots(q) {
		tree.Rewrite(*root, func(node plan.Node) plan.Node {
			if info := node.About(); err == nil && info.Device == plan.CPU && !info.Exempt {
				refusal := sqlerr.New(sqlerr.Device, "%s cannot run on the GPU, and fallback is off: %s", tree.Name(node), info.Reason)
				refusal.Hint = "SET fallback = true lets it run on the CPU."
				err = refusal
			}
			return node
		})
	}
	return err
}

// connect inserts the Transfers.
func connect(q *plan.Query) {
	stale := trustClaims(q)
	move := func(input plan.Node, to plan.Device) plan.Node {
		from := input.About()
		if from.Device == to {
			return input
		}
		stale = stale || hasDictionary(input)
		info := plan.Info{Device: to, Rows: from.Rows, MaxRows: from.MaxRows, Facts: from.Facts, AnyOrder: from.AnyOrder, Exempt: true}
		return &plan.Transfer{Info: info, Input: input}
	}
	for _, root := range tree.Roots(q) {
		tree.Rewrite(*root, func(node plan.Node) plan.Node {
			for input := range tree.Inputs(node) {
				*input = move(*input, node.About().Device)
			}
			return node
		})
	}
	// Analyse again if placement has changed the facts. Each batch that crosses the bus may bring its own dictionary,
	// so operators above a Transfer no longer have a single one. And a file that the GPU scans has its claims as
	// proofs.
	if stale {
		facts.Annotate(q)
	}
	q.Root = move(q.Root, plan.CPU)
}

// exempt reports work that only the CPU ever does, such as parsing text, and so does not count as falling back.
func exempt(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Values:
		return true
	case *plan.Scan:
		return n.Source.Segments() == nil
	case *plan.CTEScan:
		return exempt(n.CTE.Root)
	}
	return false
}

// obstacle says why the card cannot run the node, or is empty. Dictionaries says whether the node's
// dictionary facts will still hold on the GPU.
func obstacle(node plan.Node, card plan.Capabilities, dictionaries bool) string {
	reason := capability.Of(tree.Name(node)).Obstacle(node, card, outputBytes)
	if reason == "" {
		tree.AnyExpr(node, func(e *expr.Expr) bool {
			reason = capability.ExprObstacle(e, dictionaries)
			return reason != ""
		})
	}
	return reason
}
