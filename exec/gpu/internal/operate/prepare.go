package operate

import (
	"github.com/gsql/gsql/exec/gpu/internal/aggregate"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/exec/gpu/internal/window"
	"github.com/gsql/gsql/internal/plan"
)

// prepare starts compiling the kernels that do not depend on the query, so that they are ready by
// the time that its own have been compiled.
func prepare(q *device.Queue, root plan.Node) {
	columns.Prepare(q)
	plan.Walk(root, func(node plan.Node) {
		if node.About().Device != plan.GPU {
			return
		}
		switch n := node.(type) {
		case *plan.Aggregate:
			aggregate.Prepare(q)
		case *plan.Sort:
			sorting.Prepare(q, n.Input.About().Rows, n.Limit > 0)
		case *plan.Window:
			window.Prepare(q, n.Input.About().Rows)
		}
	})
}
