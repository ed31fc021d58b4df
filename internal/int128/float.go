package int128

import (
	"math"
	"math/bits"
)

// Float64 is the nearest float64, with ties to even.
func (a Int) Float64() float64 {
	top, scale := a.reduce()
	return float64(top) * scale
}

// Float32 is the nearest float32, with ties to even.
func (a Int) Float32() float32 {
	top, scale := a.reduce()
	return float32(top) * float32(scale)
}

// reduce writes a as top * scale, for a power of two. The lowest bit of top records whether
// anything was shifted out, so that rounding top rounds as a would.
func (a Int) reduce() (top int64, scale float64) {
	if a.IsInt64() {
		return a.Int64(), 1
	}
	shift := uint(bits.Len64(uint64(a.Hi^a.Hi>>63))) + 1
	top = a.Shr(shift).Int64()
	if a.Lo<<(64-shift) != 0 {
		top |= 1
	}
	return top, math.Float64frombits(uint64(1023+shift) << 52)
}

// FromFloat64 truncates v towards zero, and reports whether it fits. Round v first to choose
// another rule.
func FromFloat64(v float64) (Int, bool) {
	if math.Abs(v) < 0x1p63 {
		return From(int64(v)), true
	}
	if !(v >= -0x1p127 && v < 0x1p127) {
		return Int{}, false
	}
	fraction, exponent := math.Frexp(v)
	return From(int64(fraction * 0x1p53)).Shl(uint(exponent - 53)), true
}
