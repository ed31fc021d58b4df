package table

import (
	"math/bits"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// maxSpan bounds the range of one segment's row ids, and so the size of its bitmap.
const maxSpan = 8 * segmentRows

// rowSet is an immutable set of row ids. A row's position is the number of ids below its own.
type rowSet struct {
	first, end int64 // the least id, and one past the greatest
	count      int
	words      []uint64 // a bit for each id, from first rounded down to 64; nil if no id in the range is missing
}

var noRows = &rowSet{}

func rowRange(first, end int64) *rowSet {
	return &rowSet{first: first, end: end, count: int(end - first)}
}

// rowBits gathers a rowSet.
type rowBits struct {
	firstWord int64
	words     []uint64
}

// newRowBits has room for the ids from first up to end.
func newRowBits(first, end int64) rowBits {
	return rowBits{firstWord: first >> 6, words: make([]uint64, (end+63)>>6-first>>6)}
}

func (b rowBits) add(id int64) { b.words[id>>6-b.firstWord] |= 1 << (id & 63) }

func (b rowBits) has(id int64) bool { return b.words[id>>6-b.firstWord]>>(id&63)&1 != 0 }

func (b rowBits) set() *rowSet {
	start := slices.IndexFunc(b.words, func(word uint64) bool { return word != 0 })
	if start < 0 {
		return noRows
	}
	end := len(b.words)
	for b.words[end-1] == 0 {
		end--
	}
	s := &rowSet{
		first: (b.firstWord+int64(start))<<6 + int64(bits.TrailingZeros64(b.words[start])),
		end:   (b.firstWord+int64(end))<<6 - int64(bits.LeadingZeros64(b.words[end-1])),
	}
	for _, word := range b.words[start:end] {
		s.count += bits.OnesCount64(word)
	}
	if int64(s.count) < s.end-s.first {
		s.words = slices.Clone(b.words[start:end])
	}
	return s
}

// word has the bits of the ids from 64 times index on.
func (s *rowSet) word(index int64) uint64 {
	start := index << 6
	switch {
	case start >= s.end || start+64 <= s.first:
		return 0
	case s.words != nil:
		return s.words[index-s.first>>6]
	}
	return ^uint64(0) << max(s.first-start, 0) & (^uint64(0) >> max(start+64-s.end, 0))
}

func (s *rowSet) has(id int64) bool { return s.word(id>>6)>>(id&63)&1 != 0 }

func combine(first, end int64, word func(index int64) uint64) *rowSet {
	if first >= end {
		return noRows
	}
	b := newRowBits(first, end)
	for i := range b.words {
		b.words[i] = word(b.firstWord + int64(i))
	}
	return b.set()
}

func (s *rowSet) intersect(other *rowSet) *rowSet {
	if other.words == nil && other.first <= s.first && s.end <= other.end {
		return s
	}
	return combine(max(s.first, other.first), min(s.end, other.end), func(i int64) uint64 { return s.word(i) & other.word(i) })
}

func (s *rowSet) without(other *rowSet) *rowSet {
	return combine(s.first, s.end, func(i int64) uint64 { return s.word(i) &^ other.word(i) })
}

func (s *rowSet) union(other *rowSet) *rowSet {
	switch {
	case s.count == 0:
		return other
	case other.count == 0:
		return s
	}
	return combine(min(s.first, other.first), max(s.end, other.end), func(i int64) uint64 { return s.word(i) | other.word(i) })
}

// all yields the ids in order.
func (s *rowSet) all(yield func(id int64) bool) {
	for index := s.first >> 6; index<<6 < s.end; index++ {
		for word := s.word(index); word != 0; word &= word - 1 {
			if !yield(index<<6 + int64(bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// positions finds the rows of a subset.
func (s *rowSet) positions(subset *rowSet) []int32 {
	found := make([]int32, 0, subset.count)
	if s.words == nil {
		for id := range subset.all {
			found = append(found, int32(id-s.first))
		}
		return found
	}
	before := 0
	for i := 0; len(found) < subset.count; i++ {
		held := s.words[i]
		for word := subset.word(s.first>>6 + int64(i)); word != 0; word &= word - 1 {
			found = append(found, int32(before+bits.OnesCount64(held&(word&-word-1))))
		}
		before += bits.OnesCount64(held)
	}
	return found
}

// at is the id at a position.
func (s *rowSet) at(position int) int64 {
	if s.words == nil {
		return s.first + int64(position)
	}
	i := 0
	for ; position >= bits.OnesCount64(s.words[i]); i++ {
		position -= bits.OnesCount64(s.words[i])
	}
	word := s.words[i]
	for range position {
		word &= word - 1
	}
	return (s.first>>6+int64(i))<<6 + int64(bits.TrailingZeros64(word))
}

// vector is the ids as BIGINTs.
func (s *rowSet) vector(pool *mem.Pool) (_ *batch.Vector, err error) {
	storage := max(types.Int32, types.Narrowest(int128.From(0), int128.From(s.end)))
	v := &batch.Vector{Type: types.BigInt, Storage: storage, Len: s.count}
	if v.Values, err = pool.Alloc(s.count * storage.Width()); err != nil {
		return nil, err
	}
	if storage == types.Int32 {
		listIDs(batch.Values[int32](v), s)
	} else {
		listIDs(batch.Values[int64](v), s)
	}
	return v, nil
}

func listIDs[T int32 | int64](into []T, s *rowSet) {
	if s.words == nil {
		for i := range into {
			into[i] = T(s.first) + T(i)
		}
		return
	}
	into = into[:0]
	for id := range s.all {
		into = append(into, T(id))
	}
}
