package place

import (
	"hash/maphash"
	"math/bits"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// worthPreparing reports whether the query should wait for whatever is cold, and may have that warmed for later ones instead.
func worthPreparing(q *plan.Query, gain float64, options Options) bool {
	var scans []*plan.Scan
	needed := preparationFor(q, options, func(scan *plan.Scan) {
		scans = append(scans, &plan.Scan{Source: scan.Source, Ordinals: scan.Ordinals, Hints: scan.Hints})
	})
	switch options.History.decide(gain, needed, options.Warm != nil) {
	case pay:
		q.Shape = needed.shape
		return true
	case wake:
		options.Warm(nil)
	case preload:
		options.Warm(scans)
	}
	return false
}

func usesGPU(q *plan.Query) (used bool) {
	tree.Walk(q, func(node plan.Node) { used = used || node.About().Device == plan.GPU })
	return used
}

var shapeSeed = maphash.MakeSeed()

// preparationFor prices running the query as it is placed, and visits the scans whose columns would stay resident.
func preparationFor(q *plan.Query, options Options, visit func(*plan.Scan)) (needed preparation) {
	if !options.Accelerator.Started() {
		needed.start = startCost
	}
	stages := 1.0
	var shape maphash.Hash
	shape.SetSeed(shapeSeed)
	tree.Walk(q, func(node plan.Node) {
		if node.About().Device != plan.GPU {
			return
		}
		stages += pipelines(node)
		needed.unfused += (readySlowdown - 1) * gpuCost(node)
		hashShape(&shape, node)
		if scan, ok := node.(*plan.Scan); ok {
			maphash.WriteComparable(&shape, scan.Source.Name())
			for _, ordinal := range scan.Ordinals {
				maphash.WriteComparable(&shape, ordinal)
			}
			if options.Settings.FileCache || fileScan(scan) == nil { // or else it is part of each run's cost
				needed.upload += loadingCost(scan, options.Accelerator, options.Settings.Threads)
				visit(scan)
			}
		}
	})
	if !options.Accelerator.Compiled() {
		needed.compile = stages * compileCost
	}
	needed.shape = shape.Sum64() | 1
	return needed
}

// hashShape hashes what a node's kernels may depend on. Constants are only arguments of kernels, and are left out. But
// they can change the widths of results, and the row counts by which strategies are chosen, so those are hashed.
func hashShape(shape *maphash.Hash, node plan.Node) {
	maphash.WriteComparable(shape, tree.Name(node))
	maphash.WriteComparable(shape, bits.Len64(uint64(min(node.About().Rows, 1e18)))/4)
	for _, called := range plan.Called(node) {
		maphash.WriteComparable(shape, called)
	}
	switch n := node.(type) {
	case *plan.Join:
		maphash.WriteComparable(shape, n.Kind)
	case *plan.Sort:
		maphash.WriteComparable(shape, [2]int{len(n.Keys), bits.Len64(uint64(n.Limit)) / 4})
	}
	tree.Listed(node, func(column *plan.Column) { maphash.WriteComparable(shape, column.Type.ID) })
	tree.AnyExpr(node, func(e *expr.Expr) bool {
		return e.Any(func(e *expr.Expr) bool {
			traits := [5]int{int(e.Op), int(e.Type.ID), len(e.Args)}
			if e.Op == expr.Column {
				traits[3] = int(e.Column)
			} else if e.Op != expr.Constant && e.Facts.Bounded {
				traits[4] = types.Narrowest(e.Facts.Min, e.Facts.Max).Width()
			}
			maphash.WriteComparable(shape, traits)
			maphash.WriteComparable(shape, e.Func)
			return false
		})
	})
}
