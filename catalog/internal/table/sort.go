package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// sortDictionary sorts distinct strings into an Ascending dictionary. It also returns each string's new position.
func sortDictionary(pool *mem.Pool, strings *batch.Vector) (*batch.Vector, []int32, error) {
	order, ranks := make([]int32, strings.Len), make([]int32, strings.Len)
	for rank, entry := range new(stringSorter).sort(strings.Len, strings.Bytes) {
		order[rank], ranks[entry.position] = entry.position, int32(rank)
	}
	dictionary, err := batch.Gather(pool, strings, order)
	if err != nil {
		return nil, nil, err
	}
	dictionary.Ascending = true
	return dictionary, ranks, nil
}

// sortEntry holds seven bytes of a string and its remaining length, capped at eight, so that a comparison need not read
// the string itself.
type sortEntry struct {
	key      uint64
	position int32
}

const (
	keyBytes     = 7
	maxKeyRounds = 8  // strings that are still tied after this many keys are compared whole
	fewEntries   = 24 // which are sorted by insertion
)

// stringSorter keeps its memory from one sort to the next.
type stringSorter struct {
	at             func(position int) []byte
	entries, spare []sortEntry
}

// sort orders distinct strings. The result lasts until the next call.
func (s *stringSorter) sort(count int, at func(position int) []byte) []sortEntry {
	s.at, s.entries, s.spare = at, slices.Grow(s.entries[:0], count)[:count], slices.Grow(s.spare[:0], count)[:count]
	for position := range s.entries {
		s.entries[position].position = int32(position)
	}
	if count > 1 {
		s.sortFrom(s.entries, 0, 0)
	}
	return s.entries
}

// sortFrom sorts strings that agree on their first depth bytes.
func (s *stringSorter) sortFrom(entries []sortEntry, depth, round int) {
	if round == maxKeyRounds {
		slices.SortFunc(entries, func(a, b sortEntry) int { return bytes.Compare(s.at(int(a.position)), s.at(int(b.position))) })
		return
	}
	depth += s.sharedBytes(entries, depth)
	for i := range entries {
		entries[i].key = sortKey(s.at(int(entries[i].position))[depth:])
	}
	sortByKey(entries, s.spare)
	for len(entries) > 0 {
		ties := 1
		for ties < len(entries) && entries[ties].key == entries[0].key {
			ties++
		}
		if ties > 1 {
			s.sortFrom(entries[:ties], depth+keyBytes, round+1)
		}
		entries = entries[ties:]
	}
}

// sharedBytes is the length of the prefix that the strings have in common past depth.
func (s *stringSorter) sharedBytes(entries []sortEntry, depth int) int {
	shared := s.at(int(entries[0].position))[depth:]
	for i := 1; i < len(entries) && len(shared) > 0; i++ {
		if text := s.at(int(entries[i].position))[depth:]; !bytes.HasPrefix(text, shared) {
			same := 0
			for same < len(text) && text[same] == shared[same] {
				same++
			}
			shared = shared[:same]
		}
	}
	return len(shared)
}

func sortKey(text []byte) uint64 {
	if len(text) > keyBytes {
		return binary.BigEndian.Uint64(text)&^0xff | (keyBytes + 1)
	}
	var key [8]byte
	key[keyBytes] = byte(copy(key[:], text))
	return binary.BigEndian.Uint64(key[:])
}

// sortByKey is a radix sort, by the leading eight bits in which the keys differ.
func sortByKey(entries, spare []sortEntry) {
	if len(entries) <= fewEntries {
		for i, each := range entries {
			for ; i > 0 && entries[i-1].key > each.key; i-- {
				entries[i] = entries[i-1]
			}
			entries[i] = each
		}
		return
	}
	var differing uint64
	for _, each := range entries {
		differing |= each.key ^ entries[0].key
	}
	if differing == 0 {
		return
	}
	shift := max(bits.Len64(differing)-8, 0) & 63
	var next [256]int32
	for _, each := range entries {
		next[uint8(each.key>>shift)]++
	}
	var start int32
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, each := range entries {
		place := &next[uint8(each.key>>shift)]
		spare[*place] = each
		*place++
	}
	copy(entries, spare)
	start = 0
	for _, end := range next {
		if end-start > 1 {
			sortByKey(entries[start:end], spare)
		}
		start = end
	}
}
