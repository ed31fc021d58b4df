package vectors

import (
	"encoding/binary"
	"math/bits"

	"github.com/gsql/gsql/internal/batch"
)

// Nulls counts a vector's NULLs.
func Nulls(v *batch.Vector) int {
	if !v.Nullable() {
		return 0
	}
	valid := 0
	for row := 0; row < v.Len; row += 56 {
		valid += bits.OnesCount64(loadBits(v.Validity.Bytes(), v.ValidityOffset+row, min(56, v.Len-row)))
	}
	return v.Len - valid
}

// CopyValidity sets the bits of v's valid rows in a zeroed bitmap, from bit at.
func CopyValidity(bitmap []uint64, at int, v *batch.Vector) {
	for row := 0; row < v.Len; row += 56 {
		count := min(56, v.Len-row)
		word := uint64(1)<<count - 1
		if v.Nullable() {
			word = loadBits(v.Validity.Bytes(), v.ValidityOffset+row, count)
		}
		bit := at + row
		bitmap[bit>>6] |= word << (bit & 63)
		if bit&63+count > 64 {
			bitmap[bit>>6+1] |= word >> (64 - bit&63)
		}
	}
}

// loadBits reads up to 56 bits.
func loadBits(bitmap []byte, at, count int) uint64 {
	var word [8]byte
	copy(word[:], bitmap[at>>3:])
	return binary.LittleEndian.Uint64(word[:]) >> (at & 7) & (1<<count - 1)
}

// Bitmap is validity that starts at bit 0. A nil one has no NULLs.
type Bitmap []uint64

// IsNull reads one bit.
func (b Bitmap) IsNull(row int) bool { return b != nil && b[row>>6]>>(row&63)&1 == 0 }
