package exactsum

import (
	"math"
	"math/bits"
	"slices"
)

const (
	limbBits = 32
	limbMask = 1<<limbBits - 1

	// The range of a float64 is 2098 bits, and 2^63 terms need 63 more.
	limbCount = 69

	leastExponent = -1074
	fractionBits  = 52
)

// Wide is a fixed-point number, in units of the least float64, that holds any sum of finite floats.
// Its limbs have room to put carries off. The zero value is 0.
type Wide struct {
	limbs   [limbCount]int64
	pending int64 // additions since the carries were last passed on
}

// Add adds a finite x.
func (w *Wide) Add(x float64) {
	pattern := math.Float64bits(x)
	exponent, fraction := uint(pattern>>fractionBits)&0x7ff, pattern&(1<<fractionBits-1)
	if exponent > 0 {
		exponent, fraction = exponent-1, fraction|1<<fractionBits
	}
	sign, shift := int64(pattern)>>63|1, exponent%limbBits
	limbs, upper := w.limbs[exponent/limbBits:], fraction>>(limbBits-shift)
	limbs[0] += sign * int64(fraction<<shift&limbMask)
	limbs[1] += sign * int64(upper&limbMask)
	limbs[2] += sign * int64(upper>>limbBits)
	if w.pending++; w.pending >= 1<<29 {
		w.carry()
	}
}

// Merge adds another sum.
func (w *Wide) Merge(other *Wide) { w.merge(other, 1) }

func (w *Wide) merge(other *Wide, sign int64) {
	for i, limb := range &other.limbs {
		w.limbs[i] += sign * limb
	}
	w.carry()
}

// carry leaves every limb but the last, which has the sign, within limbMask.
func (w *Wide) carry() {
	var carried int64
	for i := range limbCount - 1 {
		carried += w.limbs[i]
		w.limbs[i], carried = carried&limbMask, carried>>limbBits
	}
	w.limbs[limbCount-1] += carried
	w.pending = 0
}

// round is the nearest float, with ties to even.
func (w Wide) round() float64 {
	w.carry()
	sign := 1.0
	if w.limbs[limbCount-1] < 0 {
		sign = -1
		for i := range w.limbs {
			w.limbs[i] = -w.limbs[i]
		}
		w.carry()
	}
	top := limbCount - 1
	for top > 1 && w.limbs[top] == 0 {
		top--
	}
	leading, exponent := uint64(w.limbs[top])<<limbBits|uint64(w.limbs[top-1]), (top-1)*limbBits
	if top > 1 {
		shift, next := bits.LeadingZeros64(leading), uint64(w.limbs[top-2])<<limbBits
		leading, exponent = leading<<shift|next>>(64-shift), exponent-shift
		// One sticky bit, far below the rounding position, stands for all that is cut off.
		if next<<shift != 0 || slices.ContainsFunc(w.limbs[:top-2], func(limb int64) bool { return limb != 0 }) {
			leading |= 1
		}
	}
	// Only the conversion rounds: a result small enough to be subnormal has under 53 bits.
	return sign * math.Ldexp(float64(leading), exponent+leastExponent)
}
