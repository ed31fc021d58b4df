// Package codec turns a vector into the bytes of a stored chunk, and back. docs/format.md describes those bytes, and
// kernels/unpack.cu reads them too.
//
// Nothing in a chunk depends on what comes before it by more than a tile of numbers or a piece of text. So the CPU
// decodes only the rows that a scan wants, and the GPU decodes all the tiles at once.
package codec

import (
	"encoding/binary"
	"errors"
)

// Encoding is how a chunk holds its values. The numbers are part of the format.
type Encoding uint8

// The encodings, with what each keeps in the header's parts.
const (
	Integers Encoding = iota + 1 // the values; also dictionary codes, and the bits of floats
	Pairs                        // the first and the second word of 16-byte values
	Decimals                     // floats as digits, and what must be added to the bits of digits / 10^exponent
	Text                         // offsets, and the bytes
	Symbols                      // offsets, where each piece's codes start, and the symbol table followed by the codes
	Lists                        // offsets, and the chunk of the elements
	Structs                      // the position of each field's chunk
)

const (
	headerBytes = 48

	// slack is the zeros that end a chunk, since decoders load whole words and registers.
	slack = 32
)

// ErrMalformed is bytes that no encoder wrote.
var ErrMalformed = errors.New("the chunk is malformed")

// header starts a chunk. Positions count bytes from its own start, and are multiples of 8.
type header struct {
	encoding Encoding
	width    uint8 // of a decoded value, in bytes; 0 if that is not fixed
	exponent uint8
	rows     int
	contents int // the bytes of all the strings, or the elements of all the lists
	validity int // 0 if no row is NULL
	parts    [3]int
}

var le = binary.LittleEndian

func (h *header) put(to []byte) {
	to[0], to[1], to[2], to[3] = byte(h.encoding), h.width, h.exponent, 0
	le.PutUint32(to[4:], uint32(h.rows))
	for i, each := range []int{h.contents, h.validity, h.parts[0], h.parts[1], h.parts[2]} {
		le.PutUint64(to[8+8*i:], uint64(each))
	}
}

// readHeader reports false unless every position lies within the data, after the header.
func readHeader(data []byte) (h header, ok bool) {
	if len(data) < headerBytes+slack {
		return h, false
	}
	h = header{encoding: Encoding(data[0]), width: data[1], exponent: data[2], rows: int(le.Uint32(data[4:])), contents: int(le.Uint64(data[8:]))}
	ok = h.contents >= 0
	for i, field := range []*int{&h.validity, &h.parts[0], &h.parts[1], &h.parts[2]} {
		*field = int(le.Uint64(data[16+8*i:]))
		ok = ok && (*field == 0 || *field >= headerBytes && *field%8 == 0 && *field <= len(data)-slack)
	}
	return h, ok
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func appendZeros(to []byte, count int) []byte { return append(to, make([]byte, count)...) }

func padToWord(to []byte) []byte { return appendZeros(to, -len(to)&7) }
