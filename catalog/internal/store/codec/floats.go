package codec

import (
	"math"
	"math/bits"
	"unsafe"
)

// Most floats in tables were once written in decimal. Such a float is digits / 10^exponent exactly, since both are
// exact as doubles and division rounds correctly on every device. A correction to the bits covers all other floats: it
// is tiny for one that is a few roundings off, and costs nothing in a tile that needs none.

const (
	greatestExponent = 18
	exactDigits      = 1 << 53
)

type float interface{ float32 | float64 }

// bitsOf is sign-extended for a float32.
func bitsOf[T float](x T) int64 {
	if unsafe.Sizeof(x) == 4 {
		return int64(*(*int32)(unsafe.Pointer(&x)))
	}
	return *(*int64)(unsafe.Pointer(&x))
}

func digitsOf[T float](x T, scale float64) int64 {
	if digits := math.RoundToEven(float64(x) * scale); math.Abs(digits) < exactDigits {
		return int64(digits)
	}
	return 0
}

func correctionOf[T float](x T, scale float64) int64 {
	return bitsOf(x) - bitsOf(T(float64(digitsOf(x, scale))/scale))
}

// chooseExponent finds the exponent under which a sample takes the fewest bits. It reports false if none saves much.
func chooseExponent[T float](sample []T) (exponent uint8, found bool) {
	fewest := 7 * int(unsafe.Sizeof(T(0)))
	for tried := range uint8(greatestExponent + 1) {
		scale := math.Pow10(int(tried))
		var leastDigits, greatestDigits int64 = exactDigits, -exactDigits
		var corrections uint64
		for _, each := range sample {
			if digits := digitsOf(each, scale); digits != 0 || math.Abs(float64(each)) < math.MaxFloat32 && each != 0 {
				correction := correctionOf(each, scale)
				leastDigits, greatestDigits = min(leastDigits, digits), max(greatestDigits, digits)
				corrections |= uint64(correction<<1 ^ correction>>63)
			}
		}
		// A correction counts double, since decoding skips them where there are none.
		if cost := bits.Len64(uint64(max(greatestDigits-leastDigits, 0))) + 2*bits.Len64(corrections); cost < fewest {
			exponent, found, fewest = tried, true, cost
		}
	}
	return exponent, found
}

// unpackDecimals takes one buffer both as floats and as their bits.
func unpackDecimals[T float, Bits int32 | int64](into []T, patterns []Bits, c *Chunk, row int) {
	var buffer [TileRows]int64
	scale, digits, corrections := math.Pow10(int(c.exponent)), c.numbers(0), c.numbers(1)
	for len(into) > 0 {
		some := buffer[:min(len(into), TileRows-row%TileRows)]
		unpack(some, digits, row)
		for i, each := range some {
			into[i] = T(float64(each) / scale)
		}
		if t := corrections.tile(row); t.base != 0 || t.slope != 0 || t.width != 0 {
			unpack(some, corrections, row)
			for i, each := range some {
				patterns[i] += Bits(each)
			}
		}
		into, patterns, row = into[len(some):], patterns[len(some):], row+len(some)
	}
}
