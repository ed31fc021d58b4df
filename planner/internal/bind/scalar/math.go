package scalar

import (
	"math"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func mathFunctions() []*definition {
	scaled := func(factor float64) lowering { return like("*", build.Double(factor)) }
	always := func(answer bool) lowering {
		return func(_ *Builder, a operands) *expr.Expr { return build.When(build.NotNull(a[0]), build.Bool(answer)) }
	}
	return []*definition{
		define("abs", "The magnitude").on("number", keepingType(function.Abs)),
		define("sign", "-1, 0 or 1").on("number", calls(function.Sign, types.TinyInt)),
		define("floor", "Rounds down").on("number", whole(function.Floor)),
		define("ceil ceiling", "Rounds up").on("number", whole(function.Ceil)),
		define("round", "Rounds to that many decimal places, halves away from zero").
			on("number", like("round", build.Integer(0))).on("number integer", round),
		define("trunc", "Rounds towards zero, to that many decimal places").
			on("number", like("trunc", build.Integer(0))).on("number integer", truncate),
		define("round_even roundbankers", "Rounds to that many decimal places, halves to the even digit").
			on("number integer", roundEven),
		define("even", "Rounds away from zero to an even number").on("double", func(b *Builder, a operands) *expr.Expr {
			two := build.Double(2)
			return b.Call("*", b.Call("ceil", b.Call("/", b.Call("abs", a[0]), two)), b.Call("*", b.Call("sign", a[0]), two))
		}),
		define("fdiv", "Divides and rounds down").on("double double", func(b *Builder, a operands) *expr.Expr {
			return b.Call("floor", b.Call("/", a...))
		}),
		define("fmod", "The remainder, with the sign of the divisor").on("double double", func(b *Builder, a operands) *expr.Expr {
			return b.Call("-", a[0], b.Call("*", a[1], b.Call("fdiv", a...)))
		}),
		core(function.Sqrt), core(function.Cbrt), core(function.Exp), core(function.Pow, "power", "**"), core(function.Ln), core(function.Log2), core(function.Log10),
		define("log", "The logarithm to base 10, or to the base given first").
			on("double", like("log10")).
			on("double double", func(b *Builder, a operands) *expr.Expr {
				return b.Call("/", b.Call("log10", a[1]), b.Call("log10", a[0]))
			}),
		define("pi", "The number π").on("", func(*Builder, operands) *expr.Expr { return build.Double(math.Pi) }),
		define("degrees", "Radians as degrees").on("double", scaled(180/math.Pi)),
		define("radians", "Degrees as radians").on("double", scaled(math.Pi/180)),
		core(function.Sin), core(function.Cos), core(function.Tan),
		define("cot", "The cotangent").on("double", func(b *Builder, a operands) *expr.Expr {
			return b.Call("/", build.Double(1), b.Call("tan", a[0]))
		}),
		core(function.Asin), core(function.Acos), core(function.Atan), core(function.Atan2), core(function.Sinh), core(function.Cosh), core(function.Tanh),
		core(function.Asinh), core(function.Acosh), core(function.Atanh), core(function.Gamma), core(function.LGamma), core(function.GCD, "greatest_common_divisor"),
		define("lcm least_common_multiple", "The least common multiple").on("bigint bigint", func(b *Builder, a operands) *expr.Expr {
			return b.Call("abs", b.Call("*", b.Call("//", a[0], b.Call("greatest", b.Call("gcd", a...), build.Integer(1))), a[1]))
		}),
		define("factorial", "1 * 2 * ... * n, as a HUGEINT").on("integer", factorial),
		core(function.IsNaN), core(function.IsInf).on("timestamp", always(false)), core(function.IsFinite).on("timestamp", always(true)),
		core(function.SignBit), core(function.Random),
	}
}

func factorial(b *Builder, a operands) *expr.Expr {
	args := operands{build.IsNull(a[0]), build.Null(types.HugeInt)}
	for n, product, fits := 0, int128.From(1), true; fits; n++ {
		args = append(args, b.Compare(function.Equal, a[0], build.Integer(n)), expr.Const(value.Value{Type: types.HugeInt, Int: product}))
		product, fits = product.MulChecked(int128.From(int64(n + 1)))
	}
	return build.Case(append(args, b.Raise(types.HugeInt, "factorial takes a number from 0 to 33"))...)
}

func whole(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		t := a[0].Type
		switch {
		case t.IsInteger():
			return b.Cast(a[0], types.Double)
		case t.ID == types.DecimalID && t.Scale == 0:
			return a[0]
		}
		t.Scale = 0
		return b.Core(f, t, a[0])
	}
}

func round(b *Builder, a operands) *expr.Expr {
	if t := a[0].Type; t.IsFloat() {
		return b.Cast(b.Core(function.Round, types.Double, b.Cast(a[0], types.Double), a[1]), t)
	}
	return b.roundExact(a[0], a[1], true)
}

func truncate(b *Builder, a operands) *expr.Expr {
	t := a[0].Type
	switch {
	case !t.IsFloat():
		return b.roundExact(a[0], a[1], false)
	case expr.Equal(a[1], build.Integer(0)):
		return b.Core(function.Trunc, t, a[0])
	}
	x, unit := b.Cast(a[0], types.Double), b.Cast(b.Call("||", build.Text("1e"), a[1]), types.Double)
	cut := b.Call("/", b.Call("trunc", b.Call("*", x, unit)), unit)
	return b.Cast(build.Case(build.Not(b.Call("isfinite", cut)), x, cut), t)
}

// roundExact rounds an integer or a decimal to the nearest, or else towards zero.
func (b *Builder) roundExact(x, places *expr.Expr, nearest bool) *expr.Expr {
	if x.Type.IsUnsigned() { // 255 rounds to 260
		x = b.Cast(x, types.CommonInteger(x.Type, types.BigInt))
	}
	t := x.Type
	if t.IsInteger() && !build.IsConstant(places) {
		unit := b.Cast(b.Call("rpad", build.Text("1"), b.Call("-", build.Integer(1), b.Call("least", places, build.Integer(0))), build.Text("0")), types.HugeInt)
		return build.When(build.NotNull(places), b.toMultiple(x, unit, nearest))
	}
	given := b.Constant(places, "the number of decimal places")
	scale := int(given.Int.Int64())
	switch {
	case given.Null:
		return build.Null(t)
	case scale >= int(t.Scale):
		return coerce.Fixed(x)
	case scale >= 0 && nearest:
		return b.Cast(x, types.Decimal(int(t.Precision), scale))
	case scale >= 0:
		return b.Core(function.Trunc, types.Decimal(int(t.Precision), scale), x)
	case t.ID == types.DecimalID && t.Scale > 0:
		x = b.Core(function.Trunc, types.Decimal(int(t.Precision), 0), x)
	case t.ID == types.DecimalID && nearest && -scale <= int(t.Precision): // 995 rounds to 1000
		x = b.Cast(x, types.Decimal(min(int(t.Precision)+1, types.MaxPrecision), 0))
	}
	if -scale > types.MaxPrecision {
		return build.When(build.NotNull(x), build.Int(x.Type, 0))
	}
	return b.toMultiple(x, expr.Const(value.Value{Type: types.HugeInt, Int: int128.Pow10(-scale)}), nearest)
}

// toMultiple rounds a whole number to a multiple of unit, a HUGEINT.
func (b *Builder) toMultiple(x, unit *expr.Expr, nearest bool) *expr.Expr {
	wide := b.Cast(x, types.HugeInt)
	if nearest {
		wide = b.Call("+", wide, b.Call("*", b.Call("sign", wide), b.Call("//", unit, build.Integer(2))))
	}
	return b.Cast(b.Call("*", b.Call("//", wide, unit), unit), x.Type)
}

// roundEven rounds a halfway value x as 2 * round(x / 2), which is its even neighbour: 2.5 gives 2 * round(1.25) = 2.
func roundEven(b *Builder, a operands) *expr.Expr {
	rounded, cut, two := round(b, a), truncate(b, a), build.Integer(2)
	if b.Failed() {
		return rounded
	}
	halfway := build.And(b.Compare(function.NotEqual, rounded, cut), b.Compare(function.Equal, b.Call("*", a[0], two), b.Call("+", rounded, cut)))
	half := b.Call("*", a[0], build.Int(types.Decimal(1, 1), 5))
	return build.Case(halfway, b.Cast(b.Call("*", b.Call("round", half, a[1]), two), rounded.Type), rounded)
}
