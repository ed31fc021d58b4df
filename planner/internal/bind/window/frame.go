package window

import (
	"cmp"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
	"github.com/gsql/gsql/planner/internal/bind/build"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/tree"
)

// Bound is one end of a frame as it was written. Offset is set for Preceding and Following.
type Bound struct {
	Kind   plan.BoundKind
	Offset *expr.Expr
}

// SetFrame gives the spec a frame, once it has its order.
func (s *Spec) SetFrame(b *scalar.Builder, unit plan.FrameUnit, start, end Bound) {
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
	amount := b.Constant(offset, "a frame's offset")
	sign := value.Compare(amount, value.Value{Type: amount.Type})
	switch {
	case amount.Null || sign < 0:
		b.Fail(sqlerr.Data, "a frame's offset cannot be negative or NULL")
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
	case types.TinyIntID, types.SmallIntID, types.IntegerID:
		return b.Cast(key, types.BigInt)
	case types.BigIntID:
		return b.Cast(key, types.HugeInt)
	case types.TimeID:
		return build.Relabel(key, types.Timestamp)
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
	if key.Type.ID == types.BigIntID && offset.Type.IsInteger() && offset.Value.Int.BitLen() > 62 {
		key = b.Cast(key, types.HugeInt)
	}
	return b.Call(operator, key, offset)
}

func (s *Spec) unifyEdges(b *scalar.Builder) {
	key := s.Order[0]
	key.Expr = s.wideKey(b)
	unified := b.Unify("a RANGE frame", key.Expr, cmp.Or(s.startEdge, key.Expr), cmp.Or(s.endEdge, key.Expr))
	key.Expr = unified[0]
	s.Order = []tree.Key{key}
	if s.startEdge != nil {
		s.startEdge = unified[1]
	}
	if s.endEdge != nil {
		s.endEdge = unified[2]
	}
}
