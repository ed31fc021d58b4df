package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/cpu"
)

func total(values []float64) *big.Float {
	sum := new(big.Float).SetPrec(2300)
	for _, x := range values {
		sum.Add(sum, big.NewFloat(x))
	}
	return sum
}

func TestSumExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		values, spread := make([]float64, lanes+random.IntN(60)), []int{1, 40, 70, 1000}[random.IntN(4)]
		for i := range values {
			values[i] = math.Ldexp(float64(1<<52+random.Int64N(1<<52))*float64(2*random.IntN(2)-1), -random.IntN(spread))
		}
		var sums PartialSums
		done := SumExactly(&sums, values)
		if done > 0 && total(sums[:]).Cmp(total(values[:done])) != 0 {
			t.Fatalf("%x do not add up to %x", sums, values[:done])
		}
		if done == 0 && spread <= 40 && cpu.X86.HasAVX2 {
			t.Fatalf("%x were declined", values)
		}
		values[random.IntN(lanes)] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[random.IntN(3)]
		if SumExactly(&sums, values) != 0 {
			t.Fatalf("%x were summed", values)
		}
	}
}
