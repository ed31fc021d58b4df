package eval

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// index is bytes.Index for a long text. That stops at every occurrence of the needle's first byte;
// this tests its first, middle and last bytes at sixteen places at once, and so stops far less.
func index(s, needle []byte) int {
	if len(needle) < 2 {
		return bytes.Index(s, needle)
	}
	at := 0
	for stops := 0; stops < 8+at/32; stops++ { // many stops could take quadratic time, which bytes.Index avoids
		if at = skipToCandidate(s, needle, at); at+len(needle) > len(s) {
			return -1
		}
		if bytes.HasPrefix(s[at:], needle) {
			return at
		}
		at++
	}
	if found := bytes.Index(s[at:], needle); found >= 0 {
		return at + found
	}
	return -1
}

// skipToCandidate moves past places at which the needle cannot start. Near the end it moves no further.
func skipToCandidate(s, needle []byte, at int) int {
	middle, last := len(needle)/2, len(needle)-1
	a, b, c := uint64(needle[0])*eachByte, uint64(needle[middle])*eachByte, uint64(needle[last])*eachByte
	start := unsafe.Pointer(unsafe.SliceData(s))
	// The loop's condition keeps these reads inside s.
	word := func(offset int) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, offset))[:]) }
	for end := len(s) - last - 16; at <= end; at += 16 {
		low := (word(at) ^ a) | (word(at+middle) ^ b) | (word(at+last) ^ c)
		high := (word(at+8) ^ a) | (word(at+8+middle) ^ b) | (word(at+8+last) ^ c)
		low, high = (low-eachByte)&^low, (high-eachByte)&^high // the lowest zero byte sets the lowest high bit
		if (low|high)&highBits == 0 {
			continue
		}
		if low&highBits != 0 {
			return at + bits.TrailingZeros64(low&highBits)/8
		}
		return at + 8 + bits.TrailingZeros64(high&highBits)/8
	}
	return at
}
