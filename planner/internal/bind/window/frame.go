package window

import (
	"cmp"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// Bound is one end of a frame as it was written. Offset is set for Preceding and Following.
type Bound struct {
	Kind   plan.BoundKind
	Offset *expr.Expr
}

// SetFrame gives the window a frame, once it has its order.
func (o *Over) SetFrame(unit plan.FrameUnit, start, end Bound, excluded Exclusion) {
	excludes := excluded != Exclusion{}
	if unit != plan.RangeFrame && (start.varies() || end.varies()) || unit == plan.RowsFrame && excludes {
		// Only a RANGE frame can have edges that are computed row by row. So number the rows or groups, and use a
		// RANGE frame over that number.
		numbering := plan.RowNumber
		if unit == plan.GroupsFrame {
			numbering = plan.DenseRank
		}
		o.orderBy(o.count(numbering, Running))
		unit, start, end = plan.RangeFrame, start.whole(o.Builder), end.whole(o.Builder)
	}
	if o.setBounds(o.Builder, unit, start, end); excludes && !o.Failed() {
		o.exclude(excluded)
	}
}

func (written Bound) varies() bool { return written.Offset != nil && !build.IsConstant(written.Offset) }

func (written Bound) whole(b *scalar.Builder) Bound {
	if written.Offset != nil {
		written.Offset = b.Cast(written.Offset, types.BigInt)
	}
	return written
}

// orderBy replaces the window's order by a number that ascends in the same order, and remembers the one written.
func (s *Spec) orderBy(number *expr.Expr) {
	if !s.numbered {
		s.written, s.numbered = s.Order, true
	}
	s.Order = []compose.Key{{Expr: number}}
}

func (s *Spec) setBounds(b *scalar.Builder, unit plan.FrameUnit, start, end Bound) {
	if start.Kind == plan.UnboundedFollowing || end.Kind == plan.UnboundedPreceding || start.Kind > end.Kind {
		b.Fail(sqlerr.Syntax, "a window frame cannot start after it ends")
		return
	}
	s.Frame.Unit = unit
	s.Frame.Start, s.startEdge = s.bound(b, start)
	s.Frame.End, s.endEdge = s.bound(b, end)
	switch {
	case b.Failed():
	case s.startEdge != nil || s.endEdge != nil:
		s.unifyEdges(b)
	case s.Frame.Start.Kind == plan.UnboundedPreceding && s.Frame.End.Kind == plan.UnboundedFollowing:
		s.Frame = Whole
	case unit == plan.GroupsFrame && start.Offset == nil && end.Offset == nil:
		s.Frame.Unit = plan.RangeFrame
	}
}

func (s *Spec) bound(b *scalar.Builder, written Bound) (plan.Bound, *expr.Expr) {
	bound, offset := plan.Bound{Kind: written.Kind}, written.Offset
	if offset == nil {
		return bound, nil
	}
	ranged := s.Frame.Unit == plan.RangeFrame
	switch {
	case !ranged:
		offset = b.Cast(offset, types.BigInt)
	case len(s.Order) != 1:
		b.Fail(sqlerr.Type, "a RANGE frame with an offset needs exactly one ORDER BY key")
		return bound, nil
	case coerce.IsText(offset) && !s.Order[0].Expr.Type.IsNumeric():
		offset = b.Cast(offset, types.Interval)
	}
	const invalid = "a frame's offset cannot be negative or NULL"
	if written.varies() {
		valid := b.Compare(function.GreaterEqual, offset, expr.Const(value.Value{Type: offset.Type}))
		return bound, s.edge(b, written.Kind, build.Case(valid, offset, b.Raise(offset.Type, invalid)))
	}
	amount := b.Constant(offset, "a frame's offset")
	sign := value.Compare(amount, value.Value{Type: amount.Type})
	switch {
	case amount.Null || sign < 0:
		b.Fail(sqlerr.Data, invalid)
	case !ranged:
		bound.Offset = amount.Int.Int64()
	case sign == 0:
		bound.Kind = plan.CurrentRow
	default:
		return bound, s.edge(b, written.Kind, expr.Const(amount))
	}
	return bound, nil
}

// wideKey is the order key in a type in which adding an offset neither overflows nor wraps.
func (s *Spec) wideKey(b *scalar.Builder) *expr.Expr {
	switch key := s.Order[0].Expr; key.Type.ID {
	case types.TinyIntID, types.SmallIntID, types.IntegerID, types.UTinyIntID, types.USmallIntID, types.UIntegerID:
		return b.Cast(key, types.BigInt)
	case types.BigIntID, types.UBigIntID:
		return b.Cast(key, types.HugeInt)
	case types.TimeID:
		return build.Relabel(key, types.Timestamp)
	case types.TimeNSID:
		return build.Relabel(key, types.TimestampNS)
	default:
		return key
	}
}

func (s *Spec) edge(b *scalar.Builder, kind plan.BoundKind, offset *expr.Expr) *expr.Expr {
	key := s.wideKey(b)
	operator := "+"
	if (kind == plan.Preceding) != s.Order[0].Descending {
		operator = "-"
	}
	if span := offset.Value.Interval; key.Type.ID == types.DateID && span.Days != 0 && span.Months == 0 && span.Micros == 0 {
		offset = build.Integer(int(span.Days))
	}
	if key.Type.ID == types.BigIntID && offset.Type.IsInteger() && (offset.Op != expr.Constant || offset.Value.Int.BitLen() > 62) {
		key = b.Cast(key, types.HugeInt)
	}
	return b.Call(operator, key, offset)
}

func (s *Spec) unifyEdges(b *scalar.Builder) {
	key := s.Order[0]
	key.Expr = s.wideKey(b)
	unified := b.Unify("a RANGE frame", key.Expr, cmp.Or(s.startEdge, key.Expr), cmp.Or(s.endEdge, key.Expr))
	key.Expr = unified[0]
	s.Order = []compose.Key{key}
	if s.startEdge != nil {
		s.startEdge = unified[1]
	}
	if s.endEdge != nil {
		s.endEdge = unified[2]
	}
}
