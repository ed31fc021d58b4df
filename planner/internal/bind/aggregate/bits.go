package aggregate

import (
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/planner/internal/build"
)

// bitwise aggregates each bit of an integer on its own, as a 0 or a 1, and puts the bits together again.
func bitwise(of func(*use, *expr.Expr) *expr.Expr) lowering {
	return func(u *use, a operands) *expr.Expr {
		t := a[0].Type
		signBit, _ := t.Limits()
		width := t.Bits()
		whole := build.Int(t, 0)
		for position := range width {
			worth := int128.From(1).Shl(uint(position))
			if position == width-1 && !t.IsUnsigned() {
				worth = signBit
			}
			bit := u.Cast(u.Call("&", u.Call(">>", a[0], build.Int(t, int64(position))), build.Int(t, 1)), types.TinyInt)
			whole = u.Call("|", whole, u.Call("*", u.Cast(of(u, bit), t), expr.Const(value.Value{Type: t, Int: worth})))
		}
		return whole
	}
}

func (u *use) parity(bit *expr.Expr) *expr.Expr { return u.Call("&", u.sum(bit), build.Integer(1)) }
