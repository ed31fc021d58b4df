package eval

import (
	"encoding/binary"
	"math"
)

const hashMultiplier = 0xd6e8feb86659fd93

func mix(x uint64) uint64 { return (x ^ x>>32) * hashMultiplier }

func scramble(x uint64) int64 {
	x = mix(mix(x))
	return int64(x ^ x>>32)
}

func hashBits(c *call) {
	switch t := c.args[0].Type; {
	case t.IsInteger():
		each(c.outInts(), c.intArg(0), func(v int64) int64 { return scramble(uint64(v)) })
	case t.IsFloat():
		each(c.outInts(), c.doubleArg(0), func(v float64) int64 {
			if math.IsNaN(v) {
				return scramble(0x7ff8 << 48)
			}
			return scramble(math.Float64bits(v))
		})
	default:
		operand, out := c.textArg(0), c.outInts()
		for _, row := range c.live() {
			out[row] = hashBytes(operand.at(row))
		}
	}
}

func hashBytes(s []byte) int64 {
	hash := 0xe17a1465 ^ uint64(len(s))*0xc6a4a7935bd1e995
	for len(s) > 0 {
		var word [8]byte
		s = s[copy(word[:], s):]
		hash = (hash ^ binary.LittleEndian.Uint64(word[:])) * hashMultiplier
	}
	return scramble(hash)
}

func hashCombine(c *call) {
	eachPair(c.outInts(), c.intArg(0), c.intArg(1), func(first, second int64) int64 { return int64(mix(uint64(first))) ^ second })
}
