package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func check[T Narrow](t *testing.T, random *rand.Rand) {
	values, rows := make([]T, random.IntN(70)), []int32{}
	low, span := int32(T(random.Uint32())), random.Uint32N(300)
	bitmap := make([]uint64, span/64+1)
	for i := range bitmap {
		bitmap[i] = random.Uint64()
	}
	var inRange, members, others []int32
	for i := range values {
		values[i], rows = T(low+random.Int32N(400)-50), append(rows, int32(3*i))
		if bit := uint32(int32(values[i]) - low); bit <= span {
			if inRange = append(inRange, rows[i]); bitmap[bit/64]>>(bit%64)&1 != 0 {
				members = append(members, rows[i])
			}
		}
		if int32(values[i]) != low {
			others = append(others, rows[i])
		}
	}
	if got := KeepRange(make([]int32, len(rows)), rows, values, low, span); !slices.Equal(got, inRange) {
		t.Fatalf("range: got %v, want %v", got, inRange)
	}
	if got := KeepRange(make([]int32, len(rows)), rows, values, low+1, math.MaxUint32-1); !slices.Equal(got, others) {
		t.Fatalf("all but one: got %v, want %v", got, others)
	}
	if got := KeepMembers(rows, rows, values, low, span, bitmap); !slices.Equal(got, members) {
		t.Fatalf("members, in place: got %v, want %v", got, members)
	}
}

func TestKeep(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		check[int8](t, random)
		check[int16](t, random)
		check[int32](t, random)
	}
}
