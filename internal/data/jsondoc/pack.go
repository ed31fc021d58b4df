package jsondoc

import (
	"encoding/binary"
	"slices"
)

// Pack lays out a path with no wildcard as kernels/json_scan.cuh reads it: the number of steps, and then for each whether
// it reads an object, whether it counts from an array's end, its index, its key's length, and its key in whole words.
func (p Path) Pack() []int64 {
	packed := []int64{int64(len(p))}
	for _, s := range p {
		var readsObject, countsBack int64
		if s.readsObject() {
			readsObject = 1
		}
		switch s.kind {
		case byKey:
			s.index = -1
		case fromEnd, byEndToken:
			countsBack = 1
		}
		packed = append(packed, readsObject, countsBack, int64(s.index), int64(len(s.key)))
		for part := range slices.Chunk([]byte(s.key), 8) {
			var word [8]byte
			copy(word[:], part)
			packed = append(packed, int64(binary.LittleEndian.Uint64(word[:])))
		}
	}
	return packed
}
