package codec

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

const (
	sampleRuns     = 64 // spread over the text
	sampleRunBytes = 256
	generations    = 5

	// Text with more different bytes than this leaves too few codes for longer symbols.
	mostSingleBytes = 224

	longSlotBits = 12
)

// symbol holds its first byte lowest.
type symbol struct {
	bytes  uint64
	length uint8
}

func (s symbol) followedBy(next symbol) symbol {
	return symbol{s.bytes | next.bytes<<(8*s.length), min(s.length+next.length, longestSymbol)}
}

// match is a symbol's length times 256, plus its code.
type match = uint16

// longSlot is for one symbol of three bytes or more. An empty one matches nothing, since its mask is 0 and its bytes are not.
type longSlot struct {
	bytes, mask uint64
	match       match
}

func longSlotOf(bytes uint64) uint32 { return uint32(bytes) << 8 * 0x9e3779b1 >> (32 - longSlotBits) }

// trainer finds a symbol table for a text, and compresses with it.
type trainer struct {
	symbols [symbolCount]symbol
	singles []byte // the bytes that occur, which have the first codes

	short [1 << 16]match // the best symbol of one or two bytes, by the next two
	long  [1 << longSlotBits]longSlot

	codes []byte
	pairs [symbolCount * symbolCount]uint16 // how often one code follows another; all zero between generations
	gains map[symbol]int
}

var trainers = sync.Pool{New: func() any { return &trainer{gains: map[symbol]int{}} }}

// train starts from single bytes. In each generation it compresses a sample, and keeps the symbols, and the joins of
// neighbours, that would cover the most. It reports false if the text will not shrink.
func (t *trainer) train(text []byte) bool {
	if t.findSingles(text); len(t.singles) > mostSingleBytes {
		return false
	}
	t.install(nil)
	for generation := 0; ; generation++ {
		sampled := 0
		t.codes = t.codes[:0]
		for at := 0; at < len(text); at += max(len(text)/sampleRuns, sampleRunBytes) {
			run := text[at:min(at+sampleRunBytes, len(text))]
			t.codes, sampled = t.compress(t.codes, run), sampled+len(run)
		}
		if generation == generations {
			return isSaving(len(t.codes), sampled)
		}
		t.install(t.candidates(generation < generations-1))
	}
}

func (t *trainer) findSingles(text []byte) {
	var occurs [256]bool
	for ; len(text) >= 4; text = text[4:] {
		occurs[text[0]], occurs[text[1]], occurs[text[2]], occurs[text[3]] = true, true, true, true
	}
	for _, each := range text {
		occurs[each] = true
	}
	t.singles = t.singles[:0]
	for each, found := range occurs {
		if found {
			t.singles = append(t.singles, byte(each))
		}
	}
}

// candidates lists symbols of more than one byte, the best first. The last generation joins few, since it cannot try them out.
func (t *trainer) candidates(joinsFreely bool) []symbol {
	var counts [symbolCount]int
	for i, code := range t.codes {
		if counts[code]++; i > 0 {
			t.pairs[int(t.codes[i-1])<<8|int(code)]++
		}
	}
	clear(t.gains)
	for code, each := range t.symbols {
		if each.length > 1 && counts[code] > 0 {
			t.gains[each] = counts[code] * int(each.length)
		}
	}
	for i := 1; i < len(t.codes); i++ {
		first, second := t.symbols[t.codes[i-1]], t.symbols[t.codes[i]]
		count := &t.pairs[int(t.codes[i-1])<<8|int(t.codes[i])]
		if joined := first.followedBy(second); *count > 2 && first.length < longestSymbol && joinsFreely {
			t.gains[joined] += int(*count) * int(joined.length)
		} else if *count > 2 && first.length < longestSymbol {
			t.gains[joined] += int(*count)
		}
		*count = 0
	}
	type ranked struct {
		symbol
		gain int
	}
	all := make([]ranked, 0, len(t.gains))
	for each, gain := range t.gains {
		all = append(all, ranked{each, gain})
	}
	slices.SortFunc(all, func(a, b ranked) int {
		return cmp.Or(b.gain-a.gain, cmp.Compare(a.bytes, b.bytes), int(a.length)-int(b.length))
	})
	best := make([]symbol, len(all))
	for i, each := range all {
		best[i] = each.symbol
	}
	return best
}

// install gives codes to the single bytes, and then to as many candidates as it can. Of long ones that start alike it takes only the first.
func (t *trainer) install(candidates []symbol) {
	clear(t.symbols[:])
	for code, each := range t.singles {
		t.symbols[code], t.short[each] = symbol{uint64(each), 1}, 1<<8|match(code)
	}
	for _, second := range t.singles {
		copy(t.short[int(second)<<8:], t.short[:256])
	}
	for i := range t.long {
		t.long[i] = longSlot{bytes: 1}
	}
	code := len(t.singles)
	for i := 0; i < len(candidates) && code < symbolCount; i++ {
		each := candidates[i]
		found, slot := match(each.length)<<8|match(code), &t.long[longSlotOf(each.bytes)]
		switch {
		case each.length == 2 && each.bytes >= 256: // the row for a second byte of 0 serves the ends of pieces
			t.short[each.bytes] = found
		case each.length > 2 && slot.mask == 0:
			*slot = longSlot{each.bytes, ^uint64(0) >> (64 - 8*each.length), found}
		default:
			continue
		}
		t.symbols[code] = each
		code++
	}
}

// longest is the best symbol for the front of eight bytes.
func (t *trainer) longest(next uint64) match {
	slot := &t.long[longSlotOf(next)]
	_, matches := bits.Sub64(next&slot.mask^slot.bytes, 1, 0) // the compiler would branch on a comparison, and often wrongly
	short := t.short[uint16(next)]
	return short ^ (short^slot.match)&-match(matches)
}

// compress appends the codes of a piece. One step must wait for the last, so it walks two halves side by side.
func (t *trainer) compress(to, piece []byte) []byte {
	var codes [2][PieceBytes / 2]byte
	middle := len(piece) / 2
	a, b, count := 0, middle, 0
	for ; a+longestSymbol <= middle && b+longestSymbol <= len(piece); count++ {
		first, second := t.longest(le.Uint64(piece[a:])), t.longest(le.Uint64(piece[b:]))
		codes[0][count%(PieceBytes/2)], codes[1][count%(PieceBytes/2)] = byte(first), byte(second)
		a, b = a+int(first>>8), b+int(second>>8)
	}
	to = t.compressRest(append(to, codes[0][:count]...), piece[a:middle])
	return t.compressRest(append(to, codes[1][:count]...), piece[b:])
}

func (t *trainer) compressRest(to, text []byte) []byte {
	for len(text) > 0 {
		var next [longestSymbol]byte
		copy(next[:], text)
		found := t.longest(le.Uint64(next[:]))
		if int(found>>8) > len(text) {
			found = t.short[text[0]]
		}
		to, text = append(to, byte(found)), text[found>>8:]
	}
	return to
}
