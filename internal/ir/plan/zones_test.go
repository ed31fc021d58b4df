package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
)

// span is a segment of one column, which holds each number from least to greatest, or a NULL if there is none.
type span struct {
	Segment
	least, greatest int64
}

func (s span) Rows() int { return int(max(s.greatest-s.least+1, 1)) }

func (s span) Chunk(int) *Chunk {
	if s.least > s.greatest {
		return NewChunk(nil, &Stats{Exact: true, Nulls: 1})
	}
	return NewChunk(nil, &Stats{Exact: true, HasRange: true, Min: value.Int(types.BigInt, s.least), Max: value.Int(types.BigInt, s.greatest)})
}

func TestUnskippedListsJustTheSegmentsWithAMatch(t *testing.T) {
	comparisons := []struct {
		function *function.Function
		holds    func(a, b int64) bool
	}{
		{function.Equal, func(a, b int64) bool { return a == b }},
		{function.Less, func(a, b int64) bool { return a < b }},
		{function.LessEqual, func(a, b int64) bool { return a <= b }},
		{function.Greater, func(a, b int64) bool { return a > b }},
		{function.GreaterEqual, func(a, b int64) bool { return a >= b }},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		list := make([]Segment, random.IntN(6))
		for i := range list {
			list[i] = span{least: random.Int64N(6), greatest: 3 + random.Int64N(8)}
		}
		segments := NewSegments(list, 1, true)
		for range 3 * hintsBeforeZones {
			comparison, bound := comparisons[random.IntN(len(comparisons))], random.Int64N(12)
			var want []int32
			for position, segment := range list {
				for v := segment.(span).least; v <= segment.(span).greatest; v++ {
					if comparison.holds(v, bound) {
						want = append(want, int32(position))
						break
					}
				}
			}
			got := segments.Unskipped([]Hint{{Compare: comparison.function, Value: value.Int(types.BigInt, bound)}})
			if !slices.Equal(got, want) {
				t.Fatalf("%s %d over %v: got %v, want %v", comparison.function, bound, list, got, want)
			}
		}
	}
}
