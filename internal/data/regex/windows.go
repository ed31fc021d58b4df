package regex

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// byteSet holds each byte whose low and high halves are both among its bits, which is what a vector shuffle can test.
type byteSet struct{ low, high uint16 }

var anyByte = byteSet{0xffff, 0xffff}

func (s byteSet) with(b byte) byteSet { return byteSet{s.low | 1<<(b&15), s.high | 1<<(b>>4)} }

func (s byteSet) has(b byte) bool { return s.low>>(b&15)&(s.high>>(b>>4))&1 != 0 }

// frequencies guesses each byte's share of everyday text, in any script.
var frequencies = func() (shares [256]float64) {
	for b := range shares {
		switch {
		case b >= 0xc2:
			shares[b] = 0.1
		case strings.IndexByte("etaoinsr ./", byte(b)) >= 0:
			shares[b] = 0.05
		case b >= 'a' && b <= 'z' || b >= '0' && b <= '9' || b >= utf8.RuneSelf:
			shares[b] = 0.02
		default:
			shares[b] = 0.005
		}
	}
	return shares
}()

func (s byteSet) chance() (sum float64) {
	for high := range 16 {
		for low := 0; low < 16 && s.high>>high&1 != 0; low++ {
			sum += float64(s.low>>low&1) * frequencies[high<<4|low]
		}
	}
	return min(sum, 1)
}

const (
	windowBytes = 6
	maxWindows  = 32
)

// window is a few consecutive bytes. A list of windows stands for a pattern if every match holds one of them.
type window struct {
	bytes  [windowBytes]byteSet
	length int
	closed bool    // nothing is known of the next byte
	chance float64 // that it starts at a given place
}

func (w window) then(sets []byteSet) window {
	for _, set := range sets[:min(len(sets), windowBytes-w.length)] {
		w.bytes[w.length], w.length, w.chance = set, w.length+1, w.chance*set.chance()
	}
	w.closed = w.length == windowBytes
	return w
}

func isOpen(w window) bool { return !w.closed }

func closed(windows []window) []window {
	windows = slices.Clone(windows)
	for i := range windows {
		windows[i].closed = true
	}
	return windows
}

func chanceOf(windows []window) (sum float64) {
	for _, w := range windows {
		sum += w.chance
	}
	return sum
}

// rarestWindows tries each place in a pattern that every match passes.
func rarestWindows(re *syntax.Regexp) []window {
	anywhere := []window{{bytes: [windowBytes]byteSet(slices.Repeat([]byteSet{anyByte}, windowBytes)), chance: 1}}
	best := anywhere
	try := func(windows []window) {
		if len(windows) <= maxWindows && chanceOf(windows) < chanceOf(best) {
			best = windows
		}
	}
	switch parts := sequence(re); {
	case len(parts) > 1:
		for i, part := range parts {
			try(rarestWindows(part))
			try(extend(anywhere, parts[i:]...))
		}
	case re.Op == syntax.OpAlternate:
		var union []window
		for _, choice := range re.Sub {
			union = append(union, rarestWindows(choice)...)
		}
		try(union)
	case re.Op == syntax.OpCapture || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0:
		try(rarestWindows(re.Sub[0]))
		fallthrough
	default:
		try(extend(anywhere, re))
	}
	return best
}

// sequence lists what follows one another in a pattern, down to single characters.
func sequence(re *syntax.Regexp) (parts []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, char := range re.Rune {
			parts = append(parts, &syntax.Regexp{Op: syntax.OpCharClass, Rune: spellings(char, re.Flags)})
		}
	case syntax.OpConcat:
		for _, part := range re.Sub {
			parts = append(parts, sequence(part)...)
		}
	default:
		parts = append(parts, re)
	}
	return parts
}

// extend adds to the open windows the bytes with which those patterns, one after another, may begin.
func extend(windows []window, parts ...*syntax.Regexp) []window {
	for _, re := range parts {
		open := slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return w.closed })
		if len(open) == 0 {
			break
		}
		next := append(slices.DeleteFunc(slices.Clone(windows), isOpen), extendOnce(open, re)...)
		if len(next) > maxWindows {
			return closed(windows)
		}
		windows = next
	}
	return windows
}

func extendOnce(open []window, re *syntax.Regexp) (longer []window) {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpConcat:
		return extend(open, sequence(re)...)
	case syntax.OpCapture:
		return extend(open, re.Sub[0])
	case syntax.OpPlus:
		return closed(extend(open, re.Sub[0]))
	case syntax.OpRepeat:
		if longer = extend(open, slices.Repeat(re.Sub, re.Min)...); re.Max != re.Min {
			return closed(longer)
		}
	case syntax.OpQuest:
		return slices.Concat(open, extend(open, re.Sub[0]))
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			longer = append(longer, extend(open, choice)...)
		}
	case syntax.OpCharClass:
		byLength, isSmall := encodings(re.Rune)
		if !isSmall {
			return closed(open)
		}
		for _, sets := range byLength {
			for i := 0; i < len(open) && sets != nil; i++ {
				longer = append(longer, open[i].then(sets))
			}
		}
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return open
	default:
		return closed(open)
	}
	return longer
}

// encodings gives the bytes of a small class's characters, apart for each length.
func encodings(ranges []rune) (byLength [utf8.UTFMax + 1][]byteSet, isSmall bool) {
	const most = 100
	count := 0
	for i := 0; i < len(ranges); i += 2 {
		for char := ranges[i]; char <= ranges[i+1]; char++ {
			if count++; count > most {
				return byLength, false
			}
			spelled := string(char)
			if byLength[len(spelled)] == nil {
				byLength[len(spelled)] = make([]byteSet, len(spelled))
			}
			for j, set := range byLength[len(spelled)] {
				byLength[len(spelled)][j] = set.with(spelled[j])
			}
		}
	}
	return byLength, true
}
