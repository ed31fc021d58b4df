package regex

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// probe is the bits that some byte of every match has. So it can stand for a letter in either case, or for a class.
type probe struct {
	offset      int
	mask, value byte
}

// prefilter is the most telling probes of one run of bytes. Texts that hold them nowhere have no match.
type prefilter [4]probe

// rarity guesses how many bits of information a probe has in everyday text.
func (p probe) rarity() int {
	rarity := bits.OnesCount8(p.mask) - 3
	if p.value >= 0xc0 {
		rarity = 1
	} else if strings.IndexByte("etaoinsr ./", p.value|0x20) >= 0 {
		rarity--
	}
	return max(rarity, 0)
}

// newPrefilter gives nil where too many texts would pass.
func newPrefilter(tree *syntax.Regexp) (best *prefilter) {
	highest := 10
	var run []probe
	endRun := func() {
		for i := range run {
			run[i].offset = i
		}
		slices.SortStableFunc(run, func(a, b probe) int { return cmp.Compare(b.rarity(), a.rarity()) })
		found, rarity := &prefilter{}, 0
		for _, p := range run[:copy(found[:], run)] {
			rarity += p.rarity()
		}
		if run = run[:0]; rarity > highest {
			best, highest = found, rarity
		}
	}
	add := func(ranges []rune) {
		if shared := sharedBits(ranges); shared != nil {
			run = append(run, shared...)
		} else {
			endRun()
		}
	}
	var visit func(re *syntax.Regexp)
	visit = func(re *syntax.Regexp) {
		switch {
		case re.Op == syntax.OpLiteral:
			for _, char := range re.Rune {
				add(spellings(char, re.Flags))
			}
		case re.Op == syntax.OpCharClass:
			add(re.Rune)
		case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture:
			for _, part := range re.Sub {
				visit(part)
			}
		case re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0:
			visit(re.Sub[0])
			endRun()
		default:
			endRun()
		}
	}
	visit(tree)
	endRun()
	return best
}

// sharedBits gives a probe for each byte of a few characters, if they are all of one length.
func sharedBits(ranges []rune) (shared []probe) {
	const most = 16
	count := 0
	for i := 0; i < len(ranges); i += 2 {
		for char := ranges[i]; char <= ranges[i+1]; char++ {
			spelled := utf8.AppendRune(nil, char)
			if count++; count == 1 {
				for _, b := range spelled {
					shared = append(shared, probe{mask: 0xff, value: b})
				}
			}
			if count > most || len(spelled) != len(shared) {
				return nil
			}
			for j, b := range spelled {
				shared[j].mask &^= shared[j].value ^ b
				shared[j].value &= shared[j].mask
			}
		}
	}
	return shared
}

// next gives a position from that one on, before which the run does not start. It tests eight at once.
func (f *prefilter) next(s []byte, at int) int {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	var masks, values [len(f)]uint64
	reach := 0
	for i, p := range f {
		masks[i], values[i], reach = uint64(p.mask)*eachByte, uint64(p.value)*eachByte, max(reach, p.offset+8)
	}
	if at+reach > len(s) {
		return at
	}
	a, b, c, d := s[f[0].offset:], s[f[1].offset:], s[f[2].offset:], s[f[3].offset:]
	for last := len(s) - reach; at <= last; at += 8 {
		differs := (wordAt(a, at)&masks[0] ^ values[0]) | (wordAt(b, at)&masks[1] ^ values[1]) |
			(wordAt(c, at)&masks[2] ^ values[2]) | (wordAt(d, at)&masks[3] ^ values[3])
		if zeros := (differs - eachByte) &^ differs & highBits; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	return at
}

// wordAt has no check of bounds.
func wordAt(s []byte, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), at))[:])
}

// Prefilter clears the flags of texts that surely have no match, and sets the others. The texts lie end to end. It
// declines for a pattern with no rare part, and for a while after most texts have passed.
func (m *Matcher) Prefilter(flags, data []byte, offsets []int64) (done bool) {
	if m.automaton == nil || m.automaton.prefilter == nil {
		return false
	}
	if m.unfiltered > 0 {
		m.unfiltered--
		return false
	}
	clear(flags)
	data, passed := data[:offsets[len(flags)]], 0
	for row := 0; row < len(flags); row++ {
		at := int64(m.automaton.prefilter.next(data, int(offsets[row])))
		for row < len(flags)-1 && offsets[row+1] <= at {
			row++
		}
		flags[row] = 1
		passed++
	}
	if 2*passed > len(flags) {
		m.unfiltered = 15
	}
	return true
}
