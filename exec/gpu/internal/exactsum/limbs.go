// Package exactsum decides how kernels/exact_sum.cuh splits a sum so that it loses nothing. Each value is cut
// into pieces of a few dozen bits, and each piece is added into its own 64-bit word, a limb, whose spare high
// bits collect the carries.
package exactsum

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

// Limbs is how a sum is split among 64-bit words.
type Limbs struct {
	Count, Bits int
	Base        int  // floats: the lowest bit is worth 2^Base
	MayOverflow bool // integers: the sum might not fit 38 digits
}

// limbBits is how much of a value each limb takes, so that it has room for 2^rowBits of them.
func limbBits(rowBits int) int { return min(32, 63-rowBits) }

// OfIntegers splits a sum of fewer than 2^rowBits values in that range. The last limb takes all that is left.
func OfIntegers(least, greatest int128.Int, rowBits int) Limbs {
	valueBits := max(least.Abs().BitLen(), greatest.Abs().BitLen())
	split := Limbs{Count: 1, Bits: limbBits(rowBits), MayOverflow: valueBits+rowBits > 126}
	for valueBits-(split.Count-1)*split.Bits+rowBits > 63 && split.Count*split.Bits < 128 {
		split.Count++
	}
	return split
}

// Storage is the form that holds any such sum of integers.
func (l Limbs) Storage() types.Physical {
	if l.Count == 1 {
		return types.Int64
	}
	return types.Int128
}

// Exponents is the range of bits that some doubles use, as ExponentRange in exact_sum.cuh measures it. The
// lowest set bit is worth 2^(bias-Depth), and all values are below 2^(Height-bias). Both are zero if there are
// no such bits.
type Exponents struct{ Depth, Height uint64 }

// OfFloats splits a sum of fewer than 2^rowBits doubles with those exponents.
func OfFloats(found Exponents, rowBits int) Limbs {
	split := Limbs{Count: 1, Bits: limbBits(rowBits)}
	if found.Height != 0 {
		split.Base = abi.ExponentBias - int(found.Depth)
		split.Count = (int(found.Height) - abi.ExponentBias - split.Base + split.Bits - 1) / split.Bits
	}
	return split
}
