package aggregate

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

// needsFrameAsList reports a call over a window that executors cannot keep up to date as its frame moves.
func (u *use) needsFrameAsList(d *definition, c Call) bool {
	distinct := (c.Distinct || d.traits&alwaysDistinct != 0) && d.traits&ignoresRepeats == 0
	switch {
	case u.over.Frame == window.Whole:
		return false
	case d.traits&needsWhole != 0, d.traits&seesOrder != 0 && len(c.OrderBy) > 0:
		return true
	case u.over.Excludes:
		return distinct || d.traits&picks == ranksRows
	}
	return distinct && d.traits&counts == 0 && u.over.Frame.Start.Kind != plan.UnboundedPreceding
}

func (u *use) overFrameAsList(d *definition, c Call, args operands) *expr.Expr {
	if d.values != 1 || u.descending {
		return u.Fail(sqlerr.Unsupported, "this form of %s is supported as a window function only over a whole partition", c.Name)
	}
	list := u.over.Listed(coerce.Settled(args[0]), c.Filter, c.OrderBy)
	if all := list; c.Distinct {
		list = build.Filter(all, func(element, position *expr.Expr) *expr.Expr {
			return u.Compare(function.Equal, u.Call("list_position", all, element), position)
		})
	}
	return OfList(u.Builder, c.Name, slices.Concat(operands{list}, args[1:])...)
}
