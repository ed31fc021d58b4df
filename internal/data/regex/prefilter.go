package regex

import (
	"cmp"
	"regexp/syntax"
	"slices"
)

// prefilter looks for a pattern's rarest windows, many times faster than the DFA reads. They are dealt into
// eight buckets, and each bit of these masks stands for one.
type prefilter struct {
	byHalves [windowBytes][2][16]uint8 // for each place, the buckets that allow a low half of a byte, and a high half
	byBytes  [256]uint64               // its byte i has the buckets that allow that byte at place i
}

// newPrefilter gives nil where too many texts would pass.
func newPrefilter(tree *syntax.Regexp) *prefilter {
	const commonest = 1.0 / 200
	windows := rarestWindows(tree)
	if chanceOf(windows) > commonest {
		return nil
	}
	var buckets [8]window
	slices.SortStableFunc(windows, func(a, b window) int { return cmp.Compare(b.chance, a.chance) })
	for i, w := range windows {
		if i >= len(buckets) {
			i = 0
			for other, bucket := range buckets {
				if merge(bucket, w).chance-bucket.chance < merge(buckets[i], w).chance-buckets[i].chance {
					i = other
				}
			}
		}
		buckets[i] = merge(buckets[i], w)
	}
	f := &prefilter{}
	for number, bucket := range buckets {
		for place, set := range bucket.bytes {
			for half := range 16 {
				f.byHalves[place][0][half] |= uint8(set.low>>half&1) << number
				f.byHalves[place][1][half] |= uint8(set.high>>half&1) << number
			}
			for b := range f.byBytes {
				f.byBytes[b] |= uint64(flag(set.has(byte(b)))) << (8*place + number)
			}
		}
	}
	return f
}

func merge(a, b window) window {
	for place, set := range b.bytes {
		a.bytes[place] = byteSet{a.bytes[place].low | set.low, a.bytes[place].high | set.high}
	}
	return window{chance: 1}.then(a.bytes[:])
}

// next gives a position from that one on, before which no window starts. Near the end of s it does not look.
func (f *prefilter) next(s []byte, at int) int {
	at += f.skipBlocks(s[at:])
	var begun uint64 // byte i has the buckets whose first i+1 places have just been met
	for i, b := range s[at:] {
		if begun = (begun<<8 | 0xff) & f.byBytes[b]; begun>>(8*(windowBytes-1)) != 0 {
			return at + i - (windowBytes - 1)
		}
	}
	return max(at, len(s)-(windowBytes-1))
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
	if 4*passed > 3*len(flags) {
		m.unfiltered = 15
	}
	return true
}
