package decode

import (
	"maps"
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// Each chunk of a column has its own dictionary. The CPU merges them into one only if they are small enough, by
// these limits, that merging takes no longer than reading the column's codes.
const (
	rowsPerEntry      = 64
	alwaysShared      = 4096 // entries in all the segments
	mostSharedEntries = 1 << 17
	mostSharedBytes   = 16 << 20
)

// sharedDictionary stands for the dictionaries of all a column's chunks. Its entries ascend, so that the codes
// compare, sort and group as the strings do.
type sharedDictionary struct {
	entries *batch.Vector // on the Go heap
	codes   []int128.Int  // for each entry of each chunk's own dictionary, its code in entries
	firsts  []int         // where each segment's entries start in codes
}

// shareDictionary merges the dictionaries of a column's chunks. It returns nil if the column should be decoded
// to plain strings instead.
func (l *load) shareDictionary(c *column) (*sharedDictionary, error) {
	if c.t.Physical() != types.Bytes {
		return nil, nil
	}
	shared := &sharedDictionary{firsts: make([]int, len(c.chunks)+1)}
	for i, chunk := range c.chunks {
		first := &chunk.Pages[0]
		if !first.IsDictionary || first.Bytes > mostSharedBytes ||
			slices.ContainsFunc(chunk.Pages[1:], func(page pages.Page) bool { return page.Encoding != pages.Indexes }) {
			return nil, nil
		}
		shared.firsts[i+1] = shared.firsts[i] + first.Count
	}
	total := shared.firsts[len(c.chunks)]
	if total == 0 || total > max(l.rows()/rowsPerEntry, alwaysShared) {
		return nil, nil
	}
	shared.codes = make([]int128.Int, total)
	seen := &numbering{numbers: map[string]uint64{}}
	err := l.inParallel(len(c.chunks), func(i int) error {
		if seen.isFull() {
			return nil
		}
		own, err := c.chunks[i].Dictionary(l.Context, l.Memory)
		if err != nil {
			return l.decodeError(i)
		}
		defer own.Release()
		seen.number(own, shared.codes[shared.firsts[i]:shared.firsts[i+1]])
		return nil
	})
	if err != nil || seen.isFull() {
		return nil, err
	}
	ranks, sorted := make([]uint64, len(seen.numbers)), make([]value.Value, len(seen.numbers))
	for rank, text := range slices.Sorted(maps.Keys(seen.numbers)) {
		ranks[seen.numbers[text]], sorted[rank] = uint64(rank), value.Value{Type: c.t, Str: text}
	}
	for i := range shared.codes {
		shared.codes[i].Lo = ranks[shared.codes[i].Lo]
	}
	shared.entries = batch.FromValues(c.t, sorted)
	shared.entries.Ascending = true
	return shared, nil
}

// numbering gives different strings different numbers, for many goroutines.
type numbering struct {
	mutex   sync.RWMutex
	numbers map[string]uint64
	bytes   int
}

func (n *numbering) isFull() bool {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	return len(n.numbers) > mostSharedEntries || n.bytes > mostSharedBytes
}

func (n *numbering) number(strings *batch.Vector, numbers []int128.Int) {
	var unknown []int
	n.mutex.RLock()
	for i := range numbers {
		number, known := n.numbers[string(strings.Bytes(i))]
		if numbers[i].Lo = number; !known {
			unknown = append(unknown, i)
		}
	}
	n.mutex.RUnlock()
	if len(unknown) == 0 {
		return
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, i := range unknown {
		text := string(strings.Bytes(i))
		if _, known := n.numbers[text]; !known {
			n.numbers[text], n.bytes = uint64(len(n.numbers)), n.bytes+len(text)
		}
		numbers[i].Lo = n.numbers[text]
	}
}
