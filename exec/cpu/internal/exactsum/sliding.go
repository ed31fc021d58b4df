package exactsum

import "math"

// Sliding is an exact sum of floats from which values can be taken out again. The zero value is empty.
type Sliding struct {
	pair     Pair
	spilled  bool
	wide     Wide
	specials [NotANumber + 1]int // how many of each kind
}

// Reset empties the sum.
func (s *Sliding) Reset() {
	if s.spilled {
		s.wide = Wide{}
	}
	s.pair, s.spilled = Pair{}, false
	clear(s.specials[:])
}

// Change adds values, with sign 1, or takes them out, with sign -1.
func (s *Sliding) Change(values []float64, sign int) {
	for _, x := range values {
		signed := math.Float64frombits(math.Float64bits(x) ^ uint64(sign)&(1<<63))
		if sum, lost := s.pair.Plus(signed); lost == 0 {
			s.pair = sum
		} else if kind := Classify(x); kind != 0 {
			s.specials[kind] += sign
		} else {
			s.pair, s.spilled = s.pair.Spilling(signed, &s.wide), true
		}
	}
}

// Merge adds another sum, with sign 1, or takes it out, with sign -1.
func (s *Sliding) Merge(other *Sliding, sign int) {
	s.Change([]float64{other.pair.High, other.pair.Low}, sign)
	for kind, count := range other.specials {
		s.specials[kind] += sign * count
	}
	if other.spilled {
		s.wide.merge(&other.wide, int64(sign))
		s.spilled = true
	}
}

// Round is as the function of that name.
func (s *Sliding) Round(remainder bool) float64 {
	var specials Specials
	for kind := PlusInfinity; kind <= NotANumber; kind <<= 1 {
		if s.specials[kind] != 0 {
			specials |= kind
		}
	}
	if s.spilled {
		return Round(s.pair, &s.wide, specials, remainder)
	}
	return Round(s.pair, nil, specials, remainder)
}
