package eval

import (
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

func bitAnd(c *call) {
	out, x, y := c.bitwise()
	eachPair(out, x, y, func(a, b int64) int64 { return a & b })
}

func bitOr(c *call) {
	out, x, y := c.bitwise()
	eachPair(out, x, y, func(a, b int64) int64 { return a | b })
}

func bitXor(c *call) {
	out, x, y := c.bitwise()
	eachPair(out, x, y, func(a, b int64) int64 { return a ^ b })
}

// bitwise gives the words of the result and of the operands. A wide integer is two words.
func (c *call) bitwise() (out, x, y []int64) {
	a, b := c.args[0], c.args[1]
	form := max(a.Storage, b.Storage, types.Int64)
	out = temporary[int64](c.workspace, c.rows*form.Width()/8)
	c.out.Storage, c.out.Values, c.out.bits = form, mem.Of(out), max(a.bits, b.bits)
	return out, mem.View[int64](c.convert(a, form).Values)[:len(out)], mem.View[int64](c.convert(b, form).Values)
}

// shiftLeft fails on a negative operand, and if a set bit would leave the type's range.
func shiftLeft(c *call) {
	a, b, out := c.wides(c.args[0]), c.wides(c.args[1]), c.outWides()
	_, greatest := c.out.Type.Limits()
	width := greatest.BitLen() + 1
	for row, v := range a {
		switch by := b[row]; {
		case v.Hi < 0 || by.Hi < 0:
			c.fail(row, "negative operand")
		case v == int128.Int{}:
			out[row] = v
		case !by.Less(int128.From(int64(width - v.BitLen()))):
			c.fail(row, overflow)
		default:
			out[row] = v.Shl(uint(by.Lo))
		}
	}
}

// shiftRight keeps the sign, but gives 0 for a count that is negative or not below the type's width.
func shiftRight(c *call) {
	a, b, width := c.args[0], c.args[1], uint64(c.out.Type.Bits())
	if a.isSmall() && b.isSmall() {
		eachPair(c.outInts(), c.ints(a), c.ints(b), func(v, by int64) int64 { return v >> uint64(by) & -int64(flag(uint64(by) < width)) })
	} else {
		eachPair(c.outWides(), c.wides(a), c.wides(b), func(v, by int128.Int) int128.Int {
			if by.Hi != 0 || by.Lo >= width {
				return int128.Int{}
			}
			return v.Shr(uint(by.Lo))
		})
	}
	c.out.bits = a.bits
}
