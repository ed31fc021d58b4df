package codegen

import (
	"math/bits"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

// operator is one of +, - and *.
type operator struct {
	name   string // as the functions in arithmetic.cuh spell it
	symbol string
	exact  func(a, b int128.Int) (int128.Int, bool)
}

var (
	plus  = operator{"add", " + ", int128.Int.AddChecked}
	minus = operator{"subtract", " - ", int128.Int.SubChecked}
	times = operator{"multiply", " * ", int128.Int.MulChecked}
)

func arithmetic(op operator) form {
	return func(c *call) Value {
		switch a, b := c.args[0], c.args[1]; {
		case c.e.Type.IsFloat():
			return c.result(a.Code + op.symbol + b.Code)
		case c.e.Type.ID == types.IntervalID:
			return c.result(c.invoke("interval.cuh", op.name+"_intervals", fails, a.Code, b.Code))
		default:
			return c.finish(c.checkedInteger(op, a, b))
		}
	}
}

// checkedInteger computes an operator in the narrowest registers that serve, and fails outside the
// result's type unless the operands' ranges rule that out.
func (c *call) checkedInteger(op operator, a, b Value) Value {
	c.Include("arithmetic.cuh")
	limits := boundsOf(c.e.Type.Limits())
	exact, fits := a.bounds().combine(b.bounds(), op.exact)
	wrapping := func(storage types.Physical) string {
		return "wrapping_" + op.name + "(" + c.As(a, storage) + ", " + c.As(b, storage) + ")"
	}
	if !c.checked() || fits && limits.covers(exact) && !c.general {
		// The low bits of a result depend only on the low bits of its operands.
		proven := exact.within(boundsOf(c.e.Facts.Range(c.e.Type)))
		return c.integer(c.e.Type, wrapping(proven.storage()), proven)
	}
	if fits {
		return c.fitted(c.integer(c.e.Type, wrapping(c.storageFor(exact)), exact))
	}
	code := c.invoke("arithmetic.cuh", "checked_"+op.name, fails, c.As(a, types.Int128), c.As(b, types.Int128))
	return c.fitted(c.integer(c.e.Type, code, unbounded))
}

// fitted adds an overflow check: the row fails if v is outside the range of the result's type.
func (c *call) fitted(v Value) Value { return c.confined(v, boundsOf(c.e.Type.Limits())) }

// confined makes the row fail if v is outside limits, and returns v as the result's type. It leaves out the
// checks that v's proven range makes needless.
func (c *call) confined(v Value, limits bounds) Value {
	proven := v.bounds()
	if c.checked() {
		if proven.least.Less(limits.least) || c.general {
			storage := max(v.Storage, bounds{limits.least, limits.least}.storage())
			c.failIf("(" + c.As(v, storage) + " < " + c.literal(limits.least, storage) + ")")
		}
		if limits.greatest.Less(proven.greatest) || c.general {
			storage := max(v.Storage, bounds{limits.greatest, limits.greatest}.storage())
			c.failIf("(" + c.As(v, storage) + " > " + c.literal(limits.greatest, storage) + ")")
		}
	}
	return c.integer(c.e.Type, v.Code, proven.within(limits))
}

// exactly is a constant that the code generator needs, such as a power of ten, and that is not in the query.
func (k *Kernel) exactly(t types.Type, x int128.Int) Value {
	proven := bounds{x, x}
	v := Value{Type: t, Storage: k.storageFor(proven), Null: never}
	v.Code, v.Facts = k.literal(x, v.Storage), proven.onto(v.Facts)
	return v
}

func negate(c *call) Value {
	switch v := c.args[0]; {
	case v.Type.IsFloat():
		return c.result("-" + v.Code)
	case v.Type.ID == types.IntervalID:
		return c.result(c.invoke("interval.cuh", "subtract_intervals", fails, "Interval{}", v.Code))
	default:
		return c.finish(c.checkedInteger(minus, c.exactly(v.Type, zero), v))
	}
}

func absolute(c *call) Value {
	v := c.args[0]
	if v.Type.IsFloat() {
		return c.result("(" + CType(v.Storage) + ")fabs((double)" + v.Code + ")")
	}
	if !v.bounds().negative() {
		return c.finish(v)
	}
	c.Include("arithmetic.cuh")
	if least := v.bounds().least; v.Type.IsInteger() && least == boundsOf(v.Type.Limits()).least {
		c.failIf("(" + v.Code + " == " + c.literal(least, v.Storage) + ")")
	}
	proven := bounds{zero, v.bounds().magnitude()}.within(boundsOf(v.Type.Limits()))
	return c.ranged("magnitude("+v.Code+")", proven)
}

func sign(c *call) Value {
	code := c.args[0].Code
	return c.ranged("("+code+" > 0) - ("+code+" < 0)", between(-1, 1))
}

func divide(c *call) Value { return c.result(c.args[0].Code + " / " + c.args[1].Code) }

// divided is a / b, rounded towards zero. It is arbitrary, but harmless, where b is zero or the
// quotient does not fit.
func (k *Kernel) divided(a, b Value) (code string, storage types.Physical) {
	k.Include("arithmetic.cuh")
	storage = max(a.Storage, b.Storage)
	divisor := b.bounds()
	if divisor.least != divisor.greatest || storage == types.Int128 || divisor.magnitude().Less(int128.From(2)) {
		return "divide(" + k.As(a, storage) + ", " + k.As(b, storage) + ")", storage
	}
	// With m = ceil(2^(width-1+l) / d) and l = ceil(log2 d), the high half of n * m, shifted right
	// by l - 1, is n / d for every n up to 2^(width-1).
	d, width := divisor.least.Abs().Lo, uint(8*storage.Width())
	l := uint(bits.Len64(d - 1))
	multiplier, _ := one.Shl(width - 1 + l).Sub(one).QuoRem64(d)
	unsigned := "u" + CType(storage)[1:]
	by := k.Param(unsigned, multiplier.Lo+1) + ", " + k.Param("i32", uint64(l-1)) + ")"
	if !a.bounds().negative() && !divisor.negative() {
		return "(" + CType(storage) + ")divide_unsigned((" + unsigned + ")" + a.Code + ", " + by, storage
	}
	return "divide_signed(" + k.As(a, storage) + ", " + k.As(b, storage) + ", " + by, storage
}

// quotientBounds bounds a / b, but for the quotient that overflows 128 bits.
func quotientBounds(a, b bounds) bounds {
	if zero.Less(b.least) {
		proven, _ := a.combine(b, func(x, y int128.Int) (int128.Int, bool) {
			quotient, _ := x.QuoRem(y)
			return quotient, true
		})
		return proven
	}
	return bounds{int128.Lesser(a.least, a.magnitude().Neg()), a.magnitude()}
}

// checkDivision fails for a zero divisor, and for the least integer over -1.
func (c *call) checkDivision(a, b Value) {
	if !c.checked() {
		return
	}
	if b.bounds().has(zero) {
		c.failIf("(" + b.Code + " == 0)")
	}
	if least, _ := c.e.Type.Limits(); c.e.Type.IsInteger() && a.bounds().has(least) && b.bounds().has(minusOne) {
		c.failIf("(" + b.Code + " == -1 && " + a.Code + " == " + c.literal(least, a.Storage) + ")")
	}
}

func quotient(c *call) Value {
	a, b := c.args[0], c.args[1]
	c.checkDivision(a, b)
	proven := quotientBounds(a.bounds(), b.bounds()).within(boundsOf(c.e.Type.Limits()))
	if storage := proven.storage(); a.Storage < storage {
		a.Code, a.Storage = c.As(a, storage), storage
	}
	code, _ := c.divided(a, b)
	return c.ranged(code, proven)
}

func modulo(c *call) Value {
	a, b := c.args[0], c.args[1]
	if c.e.Type.IsFloat() {
		return c.result("(" + CType(a.Storage) + ")fmod((double)" + a.Code + ", (double)" + b.Code + ")")
	}
	c.checkDivision(a, b)
	limit := b.bounds().magnitude()
	if b.bounds().least != int128.Min && limit != zero {
		limit = limit.Sub(one)
	}
	code, storage := c.divided(a, b)
	return c.ranged("remainder_of("+c.As(a, storage)+", "+c.As(b, storage)+", "+code+")",
		a.bounds().union(bounds{}).within(bounds{limit.Neg(), limit}))
}

// rounding names a function of arithmetic.cuh that adjusts a quotient which was rounded towards zero.
type rounding string

const (
	towardsZero rounding = ""
	downwards   rounding = "round_down"
	upwards     rounding = "round_up"
	halvesAway  rounding = "round_half_away"
)

// scaledDown divides an integer by a positive constant.
func (k *Kernel) scaledDown(v Value, divisor int128.Int, mode rounding) Value {
	if divisor == one {
		return v
	}
	by := k.exactly(v.Type, divisor)
	code, storage := k.divided(v, by)
	proven := quotientBounds(v.bounds(), by.bounds())
	if mode != towardsZero {
		code = string(mode) + "(" + k.As(v, storage) + ", " + k.As(by, storage) + ", " + code + ")"
		if mode != upwards && v.bounds().negative() {
			proven.least = proven.least.Sub(one)
		}
		if mode != downwards {
			proven.greatest = proven.greatest.Add(one)
		}
	}
	return k.integer(v.Type, code, proven)
}

// rounder is floor, ceil or trunc.
func rounder(function string, mode rounding) form {
	return func(c *call) Value {
		v := c.args[0]
		if v.Type.IsFloat() {
			return c.result("(" + CType(v.Storage) + ")" + function + "((double)" + v.Code + ")")
		}
		return c.finish(c.scaledDown(v, int128.Pow10(int(v.Type.Scale-c.e.Type.Scale)), mode))
	}
}

// spanned is the range of all integers that need no more bits than those within b.
func spanned(b bounds) bounds {
	width := b.greatest.BitLen()
	if b.greatest.Hi < 0 {
		width = 0
	}
	if b.negative() {
		width = max(width, minusOne.Sub(b.least).BitLen())
	}
	greatest := one.Shl(uint(width)).Sub(one)
	if b.negative() {
		return bounds{minusOne.Sub(greatest), greatest}
	}
	return bounds{zero, greatest}
}

func bitwise(symbol string) form {
	return func(c *call) Value {
		a, b := c.args[0], c.args[1]
		proven := spanned(a.bounds().union(b.bounds()))
		for _, mask := range []bounds{a.bounds(), b.bounds()} {
			if symbol == "&" && !mask.negative() {
				proven = proven.within(bounds{zero, mask.greatest})
			}
		}
		return c.ranged(a.Code+" "+symbol+" "+b.Code, proven)
	}
}

// typeBits counts a bit for the sign, even where the type has none.
func (c *call) typeBits() string {
	_, greatest := c.e.Type.Limits()
	return c.Param("i32", uint64(greatest.BitLen()+1))
}

func shiftLeft(c *call) Value {
	return c.result(c.invoke("arithmetic.cuh", "shift_left", fails, c.arg(0), c.arg(1), c.typeBits()))
}

func shiftRight(c *call) Value {
	code := c.invoke("arithmetic.cuh", "shift_right", 0, c.args[0].Code, c.args[1].Code, c.typeBits())
	return c.ranged(code, c.args[0].bounds().union(bounds{}))
}

func relabel(c *call) Value {
	return c.ranged(c.args[0].Code, c.args[0].bounds().within(boundsOf(c.e.Type.Limits())))
}
