package scalar

import (
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func utilityFunctions() []*definition {
	return []*definition{
		define("try", "The argument, or NULL where computing it fails").on("any", try),
		define("hash", "A 64-bit hash of the arguments, which is the same for equal values of one type").on("any...", hash),
		define("assert_true", "NULL if the condition is true, and otherwise an error with that message").
			on("boolean", like("assert_true", build.Null(types.Varchar))).
			on("boolean varchar", func(b *Builder, a operands) *expr.Expr {
				message := build.Coalesce(b.Call("||", build.Text("Assertion: "), a[1]), build.Text("Assertion failed"))
				return b.Case(a[0], build.Null(types.Null), b.Call("error", message))
			}),
		define("switch", "The value that a map has for the first argument, or else a default").
			on("any map", like("switch", build.Null(types.Null))).
			on("any map any", func(b *Builder, a operands) *expr.Expr {
				return b.Case(b.Call("map_contains", a[1], a[0]), b.Call("map_extract_value", a[1], a[0]), a[2])
			}),
		define("constant_or_null", "The first argument, or NULL if any other is").on("any any...", func(_ *Builder, a operands) *expr.Expr {
			a = build.Each(a, coerce.Settled)
			return build.When(build.And(build.Each(a[1:], build.NotNull)...), a[0])
		}),
		define("cast_to_type", "The first argument, cast to the type of the second").on("any any", func(b *Builder, a operands) *expr.Expr {
			if a[1].Type.ID == types.NullID {
				return b.Fail(sqlerr.Type, "cast_to_type cannot cast to the type of a bare NULL")
			}
			return b.Cast(a[0], coerce.Settle(a[1].Type))
		}),
		define("can_cast_implicitly", "Whether the first argument's type widens to the second's").on("any any", func(_ *Builder, a operands) *expr.Expr {
			common, ok := coerce.Common(a[0].Type, a[1].Type)
			return build.Bool(ok && common.Equal(a[1].Type))
		}),
	}
}

// try leaves to the GPU what cannot fail, and plain casts.
func try(b *Builder, a operands) *expr.Expr {
	switch e := coerce.Settled(a[0]); {
	case !e.CanFail() && e.Op != expr.Column:
		return coerce.Fixed(a[0])
	case e.Op == expr.Cast && !e.Type.IsNested() && !e.Args[0].CanFail():
		return b.TryCast(e.Args[0], e.Type)
	default:
		return b.Core(function.Try, e.Type, e)
	}
}

func countingFunctions() []*definition {
	return []*definition{
		core(function.Binomial),
		define("bit_count", "The number of bits that are set").on("integral", bitCount),
		define("nextafter", "The next float after the first, in the direction of the second").
			on("double double", calls(function.NextAfter, types.Double)).
			on("float float | integral float | float integral", func(b *Builder, a operands) *expr.Expr {
				return b.Core(function.NextAfter, types.Float, coerce.All(a, types.Float)...)
			}),
		define("decimal_division", "The quotient as a decimal, with halves rounded to even, to that many places or at least 6").
			on("number number | number number integer", decimalDivision),
	}
}

func bitCount(b *Builder, a operands) *expr.Expr {
	count := func(v *expr.Expr) *expr.Expr { return b.Core(function.BitCount, types.BigInt, b.Cast(v, types.BigInt)) }
	if a[0].Type.ID == types.UBigIntID {
		return ofBits("bit_count")(b, a)
	}
	width := uint(a[0].Type.Bits())
	if width == 128 {
		high, low := b.halves(b.Cast(a[0], types.HugeInt))
		return b.Cast(b.Call("+", count(high), count(low)), types.SmallInt)
	}
	bits := a[0]
	if width < 64 {
		bits = b.Call("&", bits, lowBits(width))
	}
	return b.Cast(count(bits), types.TinyInt)
}

func decimalDivision(b *Builder, a operands) *expr.Expr {
	if a[0].Type.IsFloat() || a[1].Type.IsFloat() {
		return b.Fail(sqlerr.Type, "decimal_division takes decimals or integers")
	}
	x, y := coerce.AsDecimal(a[0].Type), coerce.AsDecimal(a[1].Type)
	whole := int(x.Precision - x.Scale + y.Scale)
	scale := max(6, min(int(x.Scale+y.Precision)+1, types.MaxPrecision-whole))
	if len(a) > 2 {
		scale = int(b.Constant(a[2], "the number of decimal places").Int.Int64())
	}
	shift := scale - int(x.Scale) + int(y.Scale)
	if scale < 0 || max(scale, shift) > types.MaxPrecision {
		return b.Fail(sqlerr.Type, "the quotient of %s and %s cannot have %d decimal places", x, y, scale)
	}
	digits := func(v *expr.Expr, t types.Type, zeros int) *expr.Expr {
		return b.Call("*", build.Relabel(b.Cast(v, t), types.HugeInt), expr.Const(value.Value{Type: types.HugeInt, Int: int128.Pow10(max(zeros, 0))}))
	}
	return b.DecimalQuotient(digits(a[0], x, shift), digits(a[1], y, -shift), types.Decimal(max(min(whole+scale, types.MaxPrecision), 1), scale))
}

// DecimalQuotient divides HUGEINTs, with halves rounded to even, and takes the result as the digits of a decimal.
func (b *Builder) DecimalQuotient(x, y *expr.Expr, result types.Type) *expr.Expr {
	quotient, rest := b.Call("//", x, y), b.Call("abs", b.Call("%", x, y))
	lacking := b.Call("-", b.Call("-", b.Call("abs", y), rest), b.Call("&", quotient, build.Integer(1)))
	rounded := build.Case(b.Compare(function.Greater, rest, lacking), b.Call("+", quotient, b.Call("*", b.Call("sign", x), b.Call("sign", y))), quotient)
	return build.Relabel(b.Cast(rounded, types.Decimal(int(result.Precision), 0)), result)
}
