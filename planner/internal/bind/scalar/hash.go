package scalar

import (
	"math"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

// nullHash is the hash of a NULL, 0xbf58476d1ce4e5b9.
const nullHash = -0x40a7b892e31b1a47

func hash(b *Builder, a operands) *expr.Expr {
	return b.Cast(b.Call("&", b.Cast(b.hashOfAll(nil, a), types.HugeInt), lowBits(64)), types.UBigInt)
}

func lowBits(count uint) *expr.Expr {
	return expr.Const(value.Value{Type: types.HugeInt, Int: int128.From(1).Shl(count).Sub(int128.From(1))})
}

// hashOfAll goes on from a hash, which may be nil. A struct counts as its fields.
func (b *Builder) hashOfAll(sofar *expr.Expr, values operands) *expr.Expr {
	for _, v := range values {
		if v = b.Key(v); v.Type.ID == types.StructID {
			for i := range v.Type.Fields {
				sofar = b.hashOfAll(sofar, operands{build.Field(v, i)})
			}
		} else if own := build.Coalesce(b.hashOf(v), build.BigInt(nullHash)); sofar == nil {
			sofar = own
		} else {
			sofar = b.Core(function.HashCombine, types.BigInt, sofar, own)
		}
	}
	return sofar
}

func (b *Builder) hashOf(v *expr.Expr) *expr.Expr {
	switch t, form := v.Type, v.Type.Physical(); {
	case t.IsFloat():
		v = b.Cast(v, types.Double)
	case t.ID == types.IntervalID:
		return b.hashOf(b.Length(v))
	case t.ID == types.UBigIntID:
		v = b.sameBits(v)
	case form == types.Int128:
		high, low := b.halves(build.Relabel(v, types.HugeInt))
		return b.Call("xor", b.hashOf(high), b.hashOf(low))
	case form == types.Int64:
		v = build.Relabel(v, types.BigInt)
	case form.IsInteger():
		v = b.Call("&", build.Relabel(v, types.BigInt), build.BigInt(math.MaxUint32))
	case t.ID != types.BlobID:
		v = b.Cast(v, types.Varchar)
	}
	return b.Core(function.HashBits, types.BigInt, v)
}

// sameBits is the BIGINT that has the bits of a UBIGINT.
func (b *Builder) sameBits(v *expr.Expr) *expr.Expr {
	_, low := b.halves(b.Cast(v, types.HugeInt))
	return low
}

// ofBits applies a function of a BIGINT's bits to those of a UBIGINT.
func ofBits(name string) lowering {
	return func(b *Builder, a operands) *expr.Expr { return b.Call(name, b.sameBits(a[0])) }
}

// halves gives the bits of a HUGEINT as two BIGINTs.
func (b *Builder) halves(v *expr.Expr) (high, low *expr.Expr) {
	sign := expr.Const(value.Value{Type: types.HugeInt, Int: int128.From(1).Shl(63)})
	low = b.Call("-", b.Call("xor", b.Call("&", v, lowBits(64)), sign), sign)
	return b.Cast(b.Call(">>", v, build.Integer(64)), types.BigInt), b.Cast(low, types.BigInt)
}

// Uniform is a DOUBLE from 0 up to 1 that looks random, and depends only on a seed and a BIGINT.
func (b *Builder) Uniform(seed int64, number *expr.Expr) *expr.Expr {
	const choices = 1 << 53
	mixed := b.hashOf(b.Call("xor", b.hashOf(number), b.hashOf(build.BigInt(seed))))
	return b.Call("*", b.Call("&", mixed, build.BigInt(choices-1)), build.Double(1.0/choices))
}
