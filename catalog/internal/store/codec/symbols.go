package codec

import (
	"slices"
	"unsafe"
)

// Text is compressed much as FSST does it: each byte of it is a code for a symbol of one to eight bytes. There are two
// differences. Every byte that occurs has a code of its own, so nothing is escaped, and a decoder never branches. And
// symbols run across the ends of strings, but not across those of pieces, which are all of one size.

// PieceBytes is how much text a piece holds once it is decoded.
const PieceBytes = 4096

const (
	symbolCount      = 256
	longestSymbol    = 8
	symbolTableBytes = symbolCount * (longestSymbol + 1) // the symbols, and then their lengths

	// Less text than this cannot win back its table.
	leastSymbolText = 4 * symbolTableBytes

	// expandSlack is how far past its piece expand may write.
	expandSlack = 4 * longestSymbol
)

// symbols appends the text as codes, and reports whether they are enough of a saving to be worth decoding.
func (e *encoder) symbols(text []byte) bool {
	if len(text) < leastSymbolText {
		return false
	}
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	if !t.train(text) {
		return false
	}
	e.encoding, e.parts[2] = Symbols, len(e.out)-e.start
	for _, each := range t.symbols {
		e.out = le.AppendUint64(e.out, each.bytes)
	}
	for _, each := range t.symbols {
		e.out = append(e.out, each.length)
	}
	first, starts := len(e.out), make([]int64, 1, len(text)/PieceBytes+2)
	for piece := range slices.Chunk(text, PieceBytes) {
		e.out = t.compress(e.out, piece)
		starts = append(starts, int64(len(e.out)-first))
	}
	saves := isSaving(len(e.out)-first+symbolTableBytes, len(text))
	e.out = padToWord(e.out)
	e.startPart()
	e.out = appendNumbers(e.out, len(starts), func(into []int64, start int) { copy(into, starts[start:]) })
	return saves
}

func isSaving(compressed, plain int) bool { return 8*compressed <= 7*plain }

// symbolTable is a chunk's third part.
type symbolTable []byte

func (s symbolTable) lengths() []byte { return s[symbolCount*longestSymbol : symbolTableBytes] }

func (s symbolTable) codes() []byte { return s[symbolTableBytes:] }

// expand reports whether the codes stand for exactly size bytes. No length in the table may pass longestSymbol.
func (s symbolTable) expand(into, codes []byte, size int) bool {
	symbols, lengths := (*[symbolCount][longestSymbol]byte)(unsafe.Pointer(&s[0])), (*[symbolCount]byte)(s.lengths())
	out, at := unsafe.Pointer(&into[:size+expandSlack][0]), 0
	put := func(at int, code byte) int {
		*(*[longestSymbol]byte)(unsafe.Add(out, at)) = symbols[code]
		return at + int(lengths[code])
	}
	for ; len(codes) >= 4 && at <= size; codes = codes[4:] {
		at = put(put(put(put(at, codes[0]), codes[1]), codes[2]), codes[3])
	}
	for ; len(codes) > 0 && at <= size; codes = codes[1:] {
		at = put(at, codes[0])
	}
	return at == size
}
