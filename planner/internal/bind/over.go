package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

var frameUnits = map[ast.FrameUnit]plan.FrameUnit{ast.Rows: plan.RowsFrame, ast.Range: plan.RangeFrame, ast.Groups: plan.GroupsFrame}

var boundKinds = map[ast.BoundKind]plan.BoundKind{
	ast.UnboundedPreceding: plan.UnboundedPreceding, ast.Preceding: plan.Preceding, ast.CurrentRow: plan.CurrentRow,
	ast.Following: plan.Following, ast.UnboundedFollowing: plan.UnboundedFollowing,
}

func (e *env) windowCall(node *ast.Call) *expr.Expr {
	if !e.allowsWindows {
		return e.at(node).Fail(sqlerr.Type, "a window function cannot stand in %s", e.clause)
	}
	within := e.in("a window function")
	within.allowsWindows, within.allowsUnnests, within.needed, within.parameters = false, false, nil, nil
	over := &window.Over{Builder: e.Builder, IgnoreNulls: node.IgnoreNulls}
	over.Add = func(call window.Call, result types.Type) *expr.Expr {
		return e.stage.window(e.Builder, e.ids, call, result)
	}
	within.describeWindow(over, e.wholeWindow(*node.Over, e.windows))
	call := within.aggregateParts(node)
	switch {
	case window.Exists(node.Name) && len(call.OrderBy) > 0 && !node.Distinct && node.Filter == nil && (node.IgnoreNulls || !aggregate.Exists(node.Name)):
		return over.Reordered(node.Name, call.Args, call.OrderBy)
	case window.Exists(node.Name) && !hasAggregateClause(node):
		return over.Function(node.Name, call.Args)
	case !aggregate.Exists(node.Name):
		return e.Fail(sqlerr.Unsupported, "DISTINCT and FILTER are not supported within the window function %s", node.Name)
	case node.IgnoreNulls:
		return e.Fail(sqlerr.Type, "%s does not take IGNORE NULLS", node.Name)
	}
	return aggregate.Windowed(over, call)
}

// wholeWindow fills in what a window takes from the named one that it extends.
func (e *env) wholeWindow(written ast.Window, named []ast.NamedWindow) ast.Window {
	if written.Base.Name == "" {
		return written
	}
	names := build.Each(named, func(w ast.NamedWindow) string { return w.Name.Name })
	i := indexOfName(names, written.Base.Name)
	if i < 0 {
		e.at(written.Base).FailHint(scalar.Near(written.Base.Name, names), sqlerr.Name, "window %q does not exist", written.Base.Name)
		return written
	}
	base := e.wholeWindow(*named[i].Window, named[:i])
	if len(written.PartitionBy) > 0 && len(base.PartitionBy) > 0 || len(written.OrderBy) > 0 && len(base.OrderBy) > 0 || written.Frame != nil && base.Frame != nil {
		e.at(written.Base).Fail(sqlerr.Syntax, "a window cannot replace a clause of window %q", written.Base.Name)
	}
	return ast.Window{
		PartitionBy: slices.Concat(base.PartitionBy, written.PartitionBy),
		OrderBy:     slices.Concat(base.OrderBy, written.OrderBy),
		Frame:       cmp.Or(written.Frame, base.Frame),
	}
}

var exclusions = map[ast.Exclusion]window.Exclusion{
	ast.ExcludeCurrentRow: {OwnRow: true}, ast.ExcludeGroup: {OwnRow: true, Peers: true}, ast.ExcludeTies: {Peers: true},
}

func (e *env) describeWindow(over *window.Over, written ast.Window) {
	over.Spec = window.Spec{Order: e.sortKeys(written.OrderBy), Frame: window.Running}
	for _, key := range written.PartitionBy {
		over.Partition = append(over.Partition, e.Key(e.grouped(e.expression(key))))
	}
	bound := func(b ast.Bound) window.Bound {
		bound := window.Bound{Kind: boundKinds[b.Kind]}
		if b.Offset != nil {
			bound.Offset = e.grouped(e.expression(b.Offset))
		}
		return bound
	}
	if frame := written.Frame; frame != nil {
		start, end := bound(frame.Start), bound(frame.End)
		e.at(frame)
		over.SetFrame(frameUnits[frame.Unit], start, end, exclusions[frame.Exclude])
	} else if len(over.Order) == 0 {
		over.Frame = window.Whole
	}
}
