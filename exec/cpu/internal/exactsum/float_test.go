package exactsum

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(values []float64) (sum, remainder float64) {
	total := new(big.Float).SetPrec(2300)
	for _, x := range values {
		total.Add(total, big.NewFloat(x))
	}
	if sum, _ = total.Float64(); !math.IsInf(sum, 0) {
		remainder, _ = total.Sub(total, big.NewFloat(sum)).Float64()
	}
	return sum, remainder
}

// Few significant bits make ties and cancellations common; the bases reach both ends of the range.
func TestSlidingSumIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		base := []int{-1074, -1030, -60, 960, 971}[random.IntN(5)]
		spread, digits := []int{1, 54, 120, 2100}[random.IntN(4)], []int{1, 3, 53}[random.IntN(3)]
		values := make([]float64, 1+random.IntN(20))
		for i := range values {
			significand := float64(random.Int64N(1<<digits)) * float64(2*random.IntN(2)-1)
			values[i] = math.Ldexp(significand, min(base+random.IntN(spread), 1024-digits))
		}
		var sum Sliding
		sum.Change(values, 1)
		for ; len(values) > 0; values = values[1:] {
			want, wantRemainder := exact(values)
			if got := sum.Round(false); got != want || got == 0 && math.Signbit(got) {
				t.Fatalf("%x: got %x, want %x", values, got, want)
			}
			if got := sum.Round(true); got != wantRemainder {
				t.Fatalf("%x: got remainder %x, want %x", values, got, wantRemainder)
			}
			sum.Change(values[:1], -1)
		}
	}
}

func TestSpecialValuesCanLeave(t *testing.T) {
	values := []float64{math.NaN(), math.Inf(-1), math.Inf(1), 2}
	var sum Sliding
	sum.Change(values, 1)
	for i, want := range []float64{math.NaN(), math.NaN(), math.Inf(1), 2, 0} {
		if got := sum.Round(false); cmp.Compare(got, want) != 0 {
			t.Fatalf("%v: got %v, want %v", values[i:], got, want)
		}
		sum.Change(values[i:min(i+1, len(values))], -1)
	}
}
