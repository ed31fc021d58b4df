package zone

import (
	"maps"
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/sys/mem"
)

// offsetBits of a packed step hold its offset in seconds, plus half their range. Its start in seconds is above them.
const offsetBits = 20

// Pack lays the zone out as kernels/zone.cuh reads it: the number of steps, and then a word for each.
func (z *Zone) Pack() []int64 {
	steps := []step{{offset: z.Offset(0)}}
	if z != nil && z.steps != nil {
		steps = z.steps[:len(z.steps)-1]
	}
	words := []int64{int64(len(steps))}
	for _, each := range steps {
		words = append(words, each.start/civil.Second<<offsetBits|(each.offset/civil.Second+1<<(offsetBits-1)))
	}
	return words
}

// PackAll lays out every named zone, for a kernel that meets names in its rows. The first word is their number. Each then
// has a word, in the order of their lower-case names, whose halves are the positions of its name and of what Pack gives.
// A name is a byte for its length and then its letters. The caller must not change the result.
var PackAll = sync.OnceValue(func() []int64 {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(byName())), func(name string) bool { return byName()[name]() == nil })
	words := make([]int64, 1+len(names))
	words[0] = int64(len(names))
	placed := map[string]int{} // many names share their rules
	for i, name := range names {
		packed := byName()[name]().Pack()
		key := string(mem.Of(packed).Bytes())
		if placed[key] == 0 {
			placed[key], words = len(words), append(words, packed...)
		}
		spelled := make([]int64, len(name)/8+1)
		copy(mem.Of(spelled).Bytes(), append([]byte{byte(len(name))}, name...))
		words[1+i] = int64(len(words))<<32 | int64(placed[key])
		words = append(words, spelled...)
	}
	return words
})
