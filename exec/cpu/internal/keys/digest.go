package keys

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// A key's strings have a digest among its words, so that keys are hashed by their words alone, and those
// that differ are nearly always told apart without reading a string. The digest of one short string
// spells it out, as its bytes below its length. Any other is a hash, below hashedDigest.
const (
	longestSpelled = 7
	hashedDigest   = 1 << 59
	greatestDigest = 2*hashedDigest - 1
)

// digestTexts puts each row's digest in its slot, and notes whether all of them are spelled out.
func (p *Packed) digestTexts(at slot) {
	words, shift := p.Words[at.word], at.shift&63
	if len(p.Texts) > 1 {
		for row := range words {
			var hash uint64
			for t := range p.Texts {
				hash = bits.RotateLeft64(hash, 23) + xxh3.Hash(p.Texts[t].At(row))
			}
			words[row] |= (hash%hashedDigest | hashedDigest) << shift
		}
		return
	}
	data, offsets := p.Texts[0].Data, p.Texts[0].Offsets[:len(words)+1]
	var all uint64
	for row := range words {
		var digest uint64
		if start, end := int(offsets[row]), int(offsets[row+1]); uint(end-start-8) <= 8 { // two words cost less than a call
			high, low := bits.Mul64(wordAt(data, start)^0xa0761d6478bd642f, wordAt(data, end-8)^0xe7037ed1a0b428db)
			digest = (high^low+uint64(end-start))%hashedDigest | hashedDigest
		} else if end-start > longestSpelled {
			digest = xxh3.Hash(data[start:end])%hashedDigest | hashedDigest
		} else {
			digest = spell(data[start:], uint64(end-start))
		}
		words[row] |= digest << shift
		all |= digest
	}
	p.spelled = all < hashedDigest
}

// spell is the digest of the first few bytes of data.
func spell(data []byte, size uint64) uint64 {
	if len(data) < 8 {
		var padded [8]byte
		copy(padded[:], data)
		data = padded[:]
	}
	return size<<(8*longestSpelled) | binary.LittleEndian.Uint64(data)&(1<<(8*size)-1)
}
