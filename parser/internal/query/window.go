package query

import (
	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/sqlerr"
)

// direction consumes what may follow a sort key.
func (t *translator) direction() (item ast.OrderItem) {
	if !t.Accept("asc") {
		item.Descending = t.Accept("desc")
	}
	if t.Accept("nulls") {
		item.Nulls = ast.NullsFirst
		if !t.Accept("first") {
			t.Expect("last")
			item.Nulls = ast.NullsLast
		}
	}
	return item
}

// carriedOrder consumes what follows ORDER, as arguments of a carrier.
func (t *translator) carriedOrder(c *carrier, items *[]ast.OrderItem) {
	t.Expect("by")
	t.List(func() {
		index := len(*items)
		t.argument(c, func(e ast.Expr) { (*items)[index].Expr = e })
		*items = append(*items, t.direction())
	})
}

var frameUnits = map[string]ast.FrameUnit{"rows": ast.Rows, "range": ast.Range, "groups": ast.Groups}

// window consumes a window in parentheses, as arguments of a carrier.
func (t *translator) window(c *carrier) *ast.Window {
	window := &ast.Window{At: t.At()}
	t.Expect("(")
	if t.Peek().IsName() && !t.IsAny("partition", "rows", "range", "groups") {
		window.Base = t.Ident()
	}
	if t.Accept("partition") {
		t.Expect("by")
		t.List(func() { t.argument(c, onto(&window.PartitionBy)) })
	}
	if t.Accept("order") {
		t.carriedOrder(c, &window.OrderBy)
	}
	if unit, found := frameUnits[t.Peek().Key]; found {
		window.Frame = &ast.Frame{At: ast.At{Pos: t.Next().Pos}, Unit: unit}
		t.frame(c, window.Frame)
	}
	t.Expect(")")
	return window
}

func (t *translator) frame(c *carrier, frame *ast.Frame) {
	frame.End.Kind = ast.CurrentRow
	between := t.Accept("between")
	t.bound(c, &frame.Start)
	if between {
		t.Expect("and")
		t.bound(c, &frame.End)
	}
	if start, end := frame.Start.Kind, frame.End.Kind; start > end || start == ast.UnboundedFollowing || end == ast.UnboundedPreceding {
		t.Fail(frame.Pos, sqlerr.Syntax, "syntax error: the frame starts after it ends")
	}
	if !t.Accept("exclude") {
		return
	}
	switch {
	case t.Accept("current", "row"):
		frame.Exclude = ast.ExcludeCurrentRow
	case t.Accept("group"):
		frame.Exclude = ast.ExcludeGroup
	case t.Accept("ties"):
		frame.Exclude = ast.ExcludeTies
	case !t.Accept("no", "others"):
		t.Unexpected("CURRENT ROW, GROUP, TIES or NO OTHERS")
	}
}

func (t *translator) bound(c *carrier, bound *ast.Bound) {
	switch {
	case t.Accept("unbounded", "preceding"):
		bound.Kind = ast.UnboundedPreceding
	case t.Accept("unbounded", "following"):
		bound.Kind = ast.UnboundedFollowing
	case t.Accept("current", "row"):
		bound.Kind = ast.CurrentRow
	default:
		t.argument(c, into(&bound.Offset))
		if t.Accept("preceding") {
			bound.Kind = ast.Preceding
		} else if bound.Kind = ast.Following; !t.Accept("following") {
			t.Unexpected("PRECEDING or FOLLOWING")
		}
	}
}
