package simd

// PartialSums is floats whose exact total is that of the values they came from.
type PartialSums [2 * lanes]float64

// SumExactly adds the first done values with no rounding, each lane into a pair of floats. Done is 0
// if a pair could not hold its sum, if a value is not finite, or if the processor has no such lanes.
func SumExactly(sums *PartialSums, values []float64) (done int) {
	if done = len(values) &^ (lanes - 1); done == 0 || !sumBlocks(sums, values[:done]) {
		return 0
	}
	return done
}
