package eval

import (
	"math"
	"math/rand/v2"
	"strconv"
	"sync"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// doubles reads a FLOAT or a DOUBLE.
func (w *workspace) doubles(v *column) []float64 {
	if v.Storage == types.Float64 {
		return values[float64](v)
	}
	widened := temporary[float64](w, v.Len)
	each(widened, values[float32](v), func(x float32) float64 { return float64(x) })
	return widened
}

// setFloats makes those the result, rounded if it is a FLOAT.
func (c *call) setFloats(results []float64) {
	if c.out.Type.ID == types.FloatID {
		each(output[float32](c, types.Float32), results, func(x float64) float32 { return float32(x) })
	} else {
		c.out.Storage, c.out.Values = types.Float64, mem.Of(results)
	}
}

func (c *call) mapFloats(apply func(float64) float64) {
	results := temporary[float64](c.workspace, c.rows)
	each(results, c.doubles(c.args[0]), apply)
	c.setFloats(results)
}

func unaryMath(apply func(float64) float64) kernel { return func(c *call) { c.mapFloats(apply) } }

func binaryMath(apply func(a, b float64) float64) kernel {
	return func(c *call) { eachPair(c.outDoubles(), c.doubleArg(0), c.doubleArg(1), apply) }
}

func floatTest(test func(float64) bool) kernel {
	return func(c *call) { each(c.outBools(), c.doubleArg(0), func(v float64) byte { return flag(test(v)) }) }
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// toWhole is floor, ceil or trunc.
func toWhole(mode rounding) kernel {
	return func(c *call) {
		operand := c.args[0]
		if !operand.Type.IsFloat() {
			c.dropDigits(operand, int(operand.Type.Scale-c.out.Type.Scale), mode)
			return
		}
		// Each is one instruction where it is named, and a slow call where it is passed on.
		in, results := c.doubles(operand), temporary[float64](c.workspace, c.rows)
		switch mode {
		case down:
			each(results, in, math.Floor)
		case up:
			each(results, in, math.Ceil)
		default:
			each(results, in, math.Trunc)
		}
		c.setFloats(results)
	}
}

// powersOfTen are correctly rounded, which math.Pow10's larger ones are not. The last is infinite.
var powersOfTen = sync.OnceValue(func() *[310]float64 {
	var powers [310]float64
	for n := range powers {
		powers[n], _ = text.ParseFloat64(strconv.AppendInt([]byte("1e"), int64(n), 10))
	}
	return &powers
})

// round scales by a power of ten, rounds halves away from zero and scales back. A result that is
// not finite gives the operand, except that rounding to more whole digits than a double has gives 0.
func round(c *call) {
	powers := powersOfTen()
	eachPair(c.outDoubles(), c.doubleArg(0), c.intArg(1), func(v float64, places int64) float64 {
		scale := powers[min(uint64(max(places, -places)), uint64(len(powers)-1))]
		var rounded float64
		if places >= 0 {
			rounded = math.Round(v*scale) / scale
		} else if isFinite(scale) || !isFinite(v) {
			rounded = math.Round(v/scale) * scale
		}
		if !isFinite(rounded) {
			return v
		}
		return rounded
	})
}

// A subnormal times subnormalScale is normal.
const smallestNormal, subnormalScale = 0x1p-1022, 0x1p54

// ln works round math.Log, which on amd64 is wrong for subnormals. So does pow.
func ln(v float64) float64 {
	if v > 0 && v < smallestNormal {
		return math.Log(v*subnormalScale) - math.Log(subnormalScale)
	}
	return math.Log(v)
}

func pow(v, exponent float64) float64 {
	if v > 0 && v < smallestNormal && math.Abs(exponent) < 1 {
		return math.Pow(v*subnormalScale, exponent) / math.Pow(subnormalScale, exponent)
	}
	return math.Pow(v, exponent)
}

// log10 is exact for powers of ten, where math.Log10 gives 2.9999999999999996 for 1000.
func log10(v float64) float64 {
	result := ln(v) / math.Ln10
	if whole := math.Round(result); math.Abs(whole) <= 308 && math.Abs(result-whole) < 1e-12 {
		if power := powersOfTen()[int(math.Abs(whole))]; v == power || v == 1/power {
			return whole
		}
	}
	return result
}

// log2 avoids the cancellation that math.Log2 suffers just above 1.
func log2(v float64) float64 {
	if v > 1 && v < 2 {
		return math.Log(v) / math.Ln2
	}
	return math.Log2(v)
}

// math.Asin and math.Acos lose half their digits near 1 and -1; these do not.
func asin(v float64) float64 { return math.Atan2(v, math.Sqrt((1-v)*(1+v))) }
func acos(v float64) float64 { return math.Atan2(math.Sqrt((1-v)*(1+v)), v) }

// exp works round math.Exp, which on amd64 overflows a little early.
func exp(v float64) float64 {
	if v > 709 {
		return math.Exp(v-1) * math.E
	}
	return math.Exp(v)
}

// math.Sinh and math.Cosh overflow as soon as e^v does, although half of it may fit.
func sinh(v float64) float64 {
	if math.Abs(v) > 709 {
		return math.Copysign(cosh(v), v)
	}
	return math.Sinh(v)
}

func cosh(v float64) float64 {
	if math.Abs(v) > 709 {
		return math.Exp(math.Abs(v)-2) * (math.E * math.E / 2)
	}
	return math.Cosh(v)
}

func lgamma(v float64) float64 {
	if math.IsInf(v, 0) { // Go alone gives -inf for -inf
		return math.Inf(1)
	}
	logarithm, _ := math.Lgamma(v)
	return logarithm
}

func gcd(c *call) {
	left, right, out := c.intArg(0), c.intArg(1), c.outInts()
	for _, row := range c.live() {
		a, b := left[row], right[row]
		for b != 0 {
			a, b = b, a%b
		}
		if out[row] = max(a, -a); out[row] < 0 {
			c.fail(int(row), overflow)
		}
	}
}

func random(c *call) {
	out := c.outDoubles()
	for row := range out {
		out[row] = rand.Float64()
	}
}

func productError(a, b float64) float64 { return math.FMA(a, b, -float64(a*b)) }

// comoment keeps each of its two products as a rounded part and a small rest. The conversions
// forbid fused multiply-adds, so that every device rounds alike.
func comoment(c *call) {
	n, x, xRest, y, yRest := c.doubleArg(0), c.doubleArg(1), c.doubleArg(2), c.doubleArg(3), c.doubleArg(4)
	xy, xyRest, rounded := c.doubleArg(5), c.doubleArg(6), c.doubleArg(7)
	out := c.outDoubles()
	for i := range out {
		first, second := float64(n[i]*xy[i]), float64(x[i]*y[i])
		firstRest := productError(n[i], xy[i]) + float64(n[i]*(xyRest[i]+rounded[i]))
		secondRest := productError(x[i], y[i]) + (float64(x[i]*yRest[i]) + float64(xRest[i]*y[i]))
		out[i] = (first - second) + (firstRest - secondRest)
		// Finite values whose products overflow leave a NaN. One value alone has no spread.
		switch overflows := math.IsNaN(out[i]) && isFinite(x[i]) && isFinite(y[i]); {
		case overflows && n[i] > 1:
			out[i] = xy[i] * math.Inf(1)
		case overflows || math.Abs(out[i]) < math.Abs(first)*0x1p-96:
			out[i] = 0
		}
	}
}
