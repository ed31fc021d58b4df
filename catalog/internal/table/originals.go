package table

import (
	"bytes"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	// The table is expected to be half full, and then no probe is this long. One that is ends the attempt.
	longestProbe = 512

	// This many rows are looked up together, in steps, so that the cache misses of each step overlap.
	overlappedRows = 256
)

// originals is a hash table that threads fill without a lock. It names one row, the original, for each string. A slot is
// half of a hash above a rowRef plus one, or 0.
type originals []atomic.Uint64

// findOriginals sets every row's link. It returns up to that many originals, in the hash table's order and so at random,
// or nil if the estimate was far too low. A NULL is treated as the bytes under it.
func (c *largeCoder) findOriginals(sampled int) (sample []rowRef, err error) {
	span, err := c.pool.Alloc(8 * (2*c.estimate + longestProbe))
	if err != nil {
		return nil, err
	}
	defer span.Release()
	// Fresh pages that were first read would fault again when written.
	if err := c.inStripes(span.Len(), func(_, from, to int) { clear(span.Bytes()[from:to]) }); err != nil {
		return nil, err
	}
	table := originals(mem.View[atomic.Uint64](span))
	var overfull atomic.Bool
	err = c.each(len(c.chunks), c.rows, func(at int) error {
		step := &lookupStep{largeCoder: c, table: table}
		for links, row := c.chunks[at].links, 0; row < len(links) && !overfull.Load(); row += overlappedRows {
			if !step.link(rowRef(at*segmentRows+row), links[row:min(row+overlappedRows, len(links))]) {
				overfull.Store(true)
			}
		}
		return nil
	})
	if err != nil || overfull.Load() {
		return nil, err
	}
	for i := 0; i < len(table) && len(sample) < sampled; i++ {
		if entry := table[i].Load(); entry != 0 {
			sample = append(sample, rowRef(entry)-1)
		}
	}
	return sample, nil
}

// home is where the probe for a hash starts. No probe passes the table's end.
func (t originals) home(hash uint64) int {
	return int(hash & (1<<32 - 1) * uint64(len(t)-longestProbe) >> 32)
}

// claim goes through the slots from one on, to the first that has the hash or is empty, and takes that if it is empty. It
// returns the slot and its row, which is -1 if there is none within reach.
func (t originals) claim(hash uint64, slot int, ref rowRef) (int, rowRef) {
	for end := t.home(hash) + longestProbe; slot < end; slot++ {
		if t[slot].Load() == 0 && t[slot].CompareAndSwap(0, hash>>32<<32|uint64(ref+1)) {
			return slot, ref
		}
		if entry := t[slot].Load(); entry>>32 == hash>>32 {
			return slot, rowRef(entry) - 1
		}
	}
	return slot, -1
}

// lookupStep is one thread's state.
type lookupStep struct {
	*largeCoder
	table originals

	hashes  [overlappedRows]uint64
	slots   [overlappedRows]int
	found   [overlappedRows][]byte
	touched uint64 // keeps the loads that fetch slots and strings from being optimised away
}

// link sets the links of some consecutive rows. It returns false if the table is too full.
func (s *lookupStep) link(first rowRef, links []int32) bool {
	hashes, touched := s.hashes[:len(links)], uint64(0)
	for i := range hashes {
		hashes[i] = xxh3.Hash(s.text(first + rowRef(i)))
	}
	for _, hash := range hashes {
		touched += s.table[s.table.home(hash)].Load()
	}
	for i, hash := range hashes {
		if s.slots[i], links[i] = s.table.claim(hash, s.table.home(hash), first+rowRef(i)); links[i] < 0 {
			return false
		}
	}
	for i, original := range links {
		s.found[i] = s.text(original)
	}
	s.touched += touched + uint64(touch(s.found[:len(links)]))
	for i, hash := range hashes {
		ref := first + rowRef(i)
		for found := s.found[i]; !bytes.Equal(found, s.text(ref)); found = s.text(links[i]) {
			if s.slots[i], links[i] = s.table.claim(hash, s.slots[i]+1, ref); links[i] < 0 {
				return false
			}
		}
		if links[i] == ref {
			links[i] = -1
		}
	}
	return true
}
