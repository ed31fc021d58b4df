package order

import (
	"math/bits"
	"sync/atomic"
)

// Runs of at most this many items are sorted by insertion.
const smallRun = 20

// longestStripe bounds a task, which a cancellation waits for.
const longestStripe = 1 << 22

func insertionSort(items []uint64) {
	for i := 1; i < len(items); i++ {
		item, j := items[i], i
		for ; j > 0 && items[j-1] > item; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
	}
}

// differing has a bit set wherever an item differs from the sample.
func differing(items []uint64, sample uint64) (mask uint64) {
	for _, item := range items {
		mask |= item ^ sample
	}
	return mask
}

// topBits picks at most that many of the highest bits of a mask of differing digit bits.
func (s *sorter) topBits(differ uint64, most int) (shift uint, buckets int) {
	top := bits.Len64(differ)
	width := min(most, top-bits.TrailingZeros64(differ))
	return uint(top-width) + s.rowBits, 1 << width
}

func count(counts []int32, items []uint64, shift uint) {
	mask := uint64(len(counts) - 1)
	for _, item := range items {
		counts[item>>(shift&63)&mask]++
	}
}

// scatter moves items to their buckets, and advances each bucket's position.
func scatter(to []uint64, positions []int32, items []uint64, shift uint) {
	mask := uint64(len(positions) - 1)
	for _, item := range items {
		position := &positions[item>>(shift&63)&mask]
		to[*position] = item
		*position++
	}
}

// radixSort sorts items whose row numbers ascend, most significant bits first. Spare is as long.
func (w *worker) radixSort(items, spare []uint64) {
	if len(items) <= smallRun {
		insertionSort(items)
		return
	}
	differ := differing(items, items[0]) >> w.rowBits
	if differ == 0 {
		return
	}
	// In the cache, a bucket an item leaves little to do. Beyond it, many buckets thrash the TLB.
	width := min(bits.Len(uint(len(items))), 15)
	if len(items) > 1<<17 {
		width = 9
	}
	shift, buckets := w.topBits(differ, width)
	base := len(w.counts)
	w.counts = append(w.counts, make([]int32, buckets)...)
	ends := w.counts[base:]
	count(ends, items, shift)
	var total, largest int32
	for bucket, size := range ends {
		ends[bucket], total, largest = total, total+size, max(largest, size)
	}
	scatter(spare, ends, items, shift)
	copy(items, spare)
	if differ&(1<<(shift-w.rowBits)-1) != 0 {
		if largest > smallRun {
			var start int32
			for _, end := range ends {
				if end-start > smallRun {
					w.radixSort(items[start:end], spare[start:end])
				}
				start = end
			}
		}
		insertionSort(items)
	}
	w.counts = w.counts[:base]
}

// parallelRadixSort is radixSort on all cores.
func (s *sorter) parallelRadixSort(r run) error {
	items, spare := s.items.Values[r.start:r.end], s.spare.Values[r.start:r.end]
	stripes := max(min(4*s.env.Threads, len(items)/s.env.VectorRows+1), len(items)/longestStripe)
	stripe := func(i int) []uint64 { return items[i*len(items)/stripes : (i+1)*len(items)/stripes] }
	var differ atomic.Uint64
	err := s.env.Parallel(s.ctx, stripes, func(_, i int) error {
		differ.Or(differing(stripe(i), items[0]) >> s.rowBits)
		return nil
	})
	if err != nil || differ.Load() == 0 {
		return err
	}
	shift, buckets := s.topBits(differ.Load(), min(max(bits.Len(uint(len(items)))-14, 8), 11))
	counts := make([]int32, stripes*buckets)
	countsOf := func(i int) []int32 { return counts[i*buckets:][:buckets] }
	if err = s.env.Parallel(s.ctx, stripes, func(_, i int) error { count(countsOf(i), stripe(i), shift); return nil }); err != nil {
		return err
	}
	parts := make([]run, buckets)
	var total int32
	for bucket := range parts {
		parts[bucket].start = int(total)
		for i := range stripes {
			countsOf(i)[bucket], total = total, total+countsOf(i)[bucket]
		}
		parts[bucket].end = int(total)
	}
	if err = s.env.Parallel(s.ctx, stripes, func(_, i int) error { scatter(spare, countsOf(i), stripe(i), shift); return nil }); err != nil {
		return err
	}
	err = s.env.Parallel(s.ctx, buckets, func(slot, bucket int) error {
		part := parts[bucket]
		if copy(items[part.start:part.end], spare[part.start:part.end]) <= s.largeRun {
			s.workers[slot].radixSort(items[part.start:part.end], spare[part.start:part.end])
		}
		return nil
	})
	for _, part := range parts {
		if err == nil && part.size() > s.largeRun {
			err = s.parallelRadixSort(run{r.start + part.start, r.start + part.end})
		}
	}
	return err
}
