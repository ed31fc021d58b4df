package table

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// probe is a hash set of keys to look for, which are numbered. Several goroutines may add to it at once.
type probe struct {
	ordinals []int
	hashes   []uint64 // by number
	slots    []uint64 // the top half of a hash, above the key's number plus one
	memory   mem.Span

	values [][]value.Value // by column and number; nil if there are more than plan.MostKeys
	hints  []plan.Hint     // which every key satisfies
}

// noKey is the hash of a key that has a NULL, and so equals no other.
const noKey = 0

func newProbe(pool *mem.Pool, ordinals []int, keys int) (*probe, error) {
	slots := max(1<<bits.Len(uint(keys+keys/2)), 1<<8) // a sparse set makes a miss predictable
	memory, err := pool.Zeroed(8 * (slots + keys))
	if err != nil {
		return nil, err
	}
	words := mem.View[uint64](memory)
	p := &probe{ordinals: ordinals, slots: words[:slots], hashes: words[slots:], memory: memory}
	for i := 0; i < len(ordinals) && keys <= plan.MostKeys; i++ {
		p.values = append(p.values, make([]value.Value, keys))
	}
	return p, nil
}

func (p *probe) release() { p.memory.Release() }

// add takes the keys from that number on. It tells alike of each pair that has the same hash.
func (p *probe) add(first int, keys *batch.Batch, alike func(a, b int) error) error {
	for column, values := range p.values {
		for row := range keys.Rows {
			values[first+row] = keys.Columns[column].Value(row)
		}
	}
	hashes, mask := p.hashes[first:][:keys.Rows], uint64(len(p.slots)-1)
	hashKeys(hashes, keys)
	for row, hash := range hashes {
		if row%warmedKeys == 0 {
			p.warm(hashes[row:])
		}
		for slot := hash & mask; hash != noKey; slot = (slot + 1) & mask {
			if atomic.CompareAndSwapUint64(&p.slots[slot], 0, hash>>32<<32|uint64(first+row+1)) {
				break
			}
			if found := atomic.LoadUint64(&p.slots[slot]); (found^hash)>>32 == 0 && p.hashes[uint32(found)-1] == hash {
				if err := alike(int(uint32(found)-1), first+row); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

const warmedKeys = 64

// warm loads the next keys' slots into the cache. These misses overlap, whereas those of the probes would not.
func (p *probe) warm(hashes []uint64) {
	for _, hash := range hashes[:min(len(hashes), warmedKeys)] {
		atomic.LoadUint64(&p.slots[hash&uint64(len(p.slots)-1)])
	}
}

// matching yields the number of each key with that hash, once all have been added.
func (p *probe) matching(hash uint64) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		mask := uint64(len(p.slots) - 1)
		for slot := hash & mask; p.slots[slot] != 0; slot = (slot + 1) & mask {
			if found := p.slots[slot]; (found^hash)>>32 == 0 && p.hashes[uint32(found)-1] == hash && !yield(int(uint32(found)-1)) {
				return
			}
		}
	}
}

// listValues gives hints that name the keys' values, for those columns whose statistics can be held against them.
func (p *probe) listValues(t *Table) (hints []plan.Hint) {
	for column, ordinal := range p.ordinals {
		among := slices.DeleteFunc(slices.Clone(p.values[column]), func(v value.Value) bool { return v.Null })
		if len(among) > 0 && t.comparesPlainly(ordinal) {
			slices.SortFunc(among, value.Compare)
			hints = append(hints, plan.Hint{Ordinal: ordinal, Compare: function.GreaterEqual, Value: among[0], Among: among})
		}
	}
	return hints
}

// hashKeys gives equal keys equal hashes, whatever their encodings.
func hashKeys(hashes []uint64, keys *batch.Batch) {
	clear(hashes)
	for _, v := range keys.Columns {
		switch {
		case v.Dict == nil && v.Storage == types.Int32:
			hashIntegers(hashes, batch.Values[int32](v))
		case v.Storage == types.Int64:
			hashIntegers(hashes, batch.Values[int64](v))
		default:
			for row, hash := range hashes {
				hashes[row] = extendHash(hash, hashRow(v, row))
			}
		}
	}
	for _, v := range keys.Columns {
		for row := 0; v.Nullable() && row < len(hashes); row++ {
			if v.IsNull(row) {
				hashes[row] = noKey
			}
		}
	}
}

func hashIntegers[T integer](hashes []uint64, values []T) {
	for row, each := range values[:len(hashes)] {
		hashes[row] = extendHash(hashes[row], mix(uint64(each)))
	}
}

func extendHash(hash, next uint64) uint64 {
	return max(bits.RotateLeft64(hash*0x9e3779b97f4a7c15, 31)+next, noKey+1)
}
