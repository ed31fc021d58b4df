package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// splitters is the first string of each bucket but the first, in order. Their prefixes lie together as numbers, so that a
// search stays in the cache, and no branch depends on a comparison.
type splitters struct {
	texts    [][]byte
	prefixes []prefix
	firstTie []int32 // the first splitter that has the same prefix
}

// prefix is a string's leading bytes, padded with zeros.
type prefix [4]uint64

func prefixOf(text []byte) prefix {
	var padded [32]byte
	if len(text) < len(padded) {
		copy(padded[:], text)
		text = padded[:]
	}
	order := binary.BigEndian
	return prefix{order.Uint64(text), order.Uint64(text[8:]), order.Uint64(text[16:]), order.Uint64(text[24:])}
}

func (s *splitters) add(text []byte) {
	own, first := prefixOf(text), int32(len(s.texts))
	if first > 0 && s.prefixes[first-1] == own {
		first = s.firstTie[first-1]
	}
	s.texts, s.prefixes, s.firstTie = append(s.texts, text), append(s.prefixes, own), append(s.firstTie, first)
}

// bucketOf counts the splitters that are not above a string.
func (s *splitters) bucketOf(text []byte) (bucket int) {
	own := prefixOf(text)
	for left := len(s.prefixes) + 1; left > 1; left -= left / 2 {
		other := &s.prefixes[bucket+left/2-1]
		_, below := bits.Sub64(own[3], other[3], 0)
		_, below = bits.Sub64(own[2], other[2], below)
		_, below = bits.Sub64(own[1], other[1], below)
		_, below = bits.Sub64(own[0], other[0], below)
		bucket += left / 2 & int(below-1)
	}
	if bucket == 0 || s.prefixes[bucket-1] != own {
		return bucket
	}
	first := int(s.firstTie[bucket-1])
	for left := bucket - first + 1; left > 1; left -= left / 2 {
		first += left / 2 &^ (bytes.Compare(text, s.texts[first+left/2-1]) >> 1)
	}
	return first
}
