package batch

import (
	"encoding/binary"
	"math/bits"
)

// Bit reads one bit of a bitmap, as 0 or 1. Bits count from the least significant.
func Bit(bitmap []byte, bit int) byte { return bitmap[bit>>3] >> (bit & 7) & 1 }

// SetBit sets one bit.
func SetBit(bitmap []byte, bit int) { bitmap[bit>>3] |= 1 << (bit & 7) }

// ClearBit clears one bit.
func ClearBit(bitmap []byte, bit int) { bitmap[bit>>3] &^= 1 << (bit & 7) }

func putBit(bitmap []byte, bit int, set byte) {
	bitmap[bit>>3] = bitmap[bit>>3]&^(1<<(bit&7)) | set<<(bit&7)
}

// FillBits sets or clears count bits from bit start on, and leaves the others alone.
func FillBits(bitmap []byte, start, count int, set bool) {
	var fill byte
	if set {
		fill = 0xff
	}
	end := start + count
	for ; start < end && start&7 != 0; start++ {
		putBit(bitmap, start, fill&1)
	}
	for ; start < end && end&7 != 0; end-- {
		putBit(bitmap, end-1, fill&1)
	}
	for i := start >> 3; i < end>>3; i++ {
		bitmap[i] = fill
	}
}

// CopyBits copies count bits between any bit offsets, and leaves the others alone.
func CopyBits(to []byte, toBit int, from []byte, fromBit, count int) {
	for ; count > 0 && toBit&7 != 0; toBit, fromBit, count = toBit+1, fromBit+1, count-1 {
		putBit(to, toBit, Bit(from, fromBit))
	}
	for ; count >= 64; toBit, fromBit, count = toBit+64, fromBit+64, count-64 {
		binary.LittleEndian.PutUint64(to[toBit>>3:], wordAt(from, fromBit))
	}
	for i := range count {
		putBit(to, toBit+i, Bit(from, fromBit+i))
	}
}

// CopyValidity writes the validity of count rows of a host vector, from row start on, to a bitmap. It sets
// every one of those bits if the vector has no bitmap of its own.
func CopyValidity(to []byte, toBit int, v *Vector, start, count int) {
	if v.Nullable() {
		CopyBits(to, toBit, v.Validity.Bytes(), v.ValidityOffset+start, count)
	} else {
		FillBits(to, toBit, count, true)
	}
}

// CountBits counts the set bits among count from bit start on.
func CountBits(bitmap []byte, start, count int) (set int) {
	for ; count >= 64; start, count = start+64, count-64 {
		set += bits.OnesCount64(wordAt(bitmap, start))
	}
	for i := range count {
		set += int(Bit(bitmap, start+i))
	}
	return set
}

// wordAt reads 64 bits, all of which must exist.
func wordAt(bitmap []byte, bit int) uint64 {
	word := binary.LittleEndian.Uint64(bitmap[bit>>3:])
	if shift := bit & 7; shift != 0 {
		word = word>>shift | uint64(bitmap[bit>>3+8])<<(64-shift)
	}
	return word
}

// NullCount counts a host vector's NULLs.
func (v *Vector) NullCount() int {
	if !v.Nullable() {
		return 0
	}
	return v.Len - CountBits(v.Validity.Bytes(), v.ValidityOffset, v.Len)
}
