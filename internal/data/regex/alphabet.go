package regex

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// alphabet divides the characters into classes that a program cannot tell apart.
type alphabet struct {
	starts   []rune   // of the intervals of characters, ascending from 0
	classOf  []int    // for each interval
	examples []rune   // a member of each class
	accepted [][]int  // for each instruction, the classes that it consumes
	decoder  []uint32 // its nodes, the root first
	nodes    map[[nodeSize]uint32]uint32
}

// What \b and (?m) look at, as the ends of ranges.
var (
	wordCharacters = []rune{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}
	newline        = []rune{'\n', '\n'}
)

const (
	lineEnds = syntax.EmptyBeginLine | syntax.EmptyEndLine
	wordEnds = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
)

// newAlphabet gives nil if the budget runs out.
func newAlphabet(prog *syntax.Prog, assertions syntax.EmptyOp, work *budget) *alphabet {
	sets, setOf := characterSets(prog)
	if assertions&wordEnds != 0 {
		sets = append(sets, wordCharacters)
	}
	if assertions&lineEnds != 0 {
		sets = append(sets, newline)
	}
	a := &alphabet{starts: []rune{0}}
	for _, set := range sets {
		if !work.spend(len(set)) {
			return nil
		}
		for i := 0; i < len(set); i += 2 {
			a.starts = append(a.starts, set[i], set[i+1]+1)
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.DeleteFunc(slices.Compact(a.starts), func(start rune) bool { return start > unicode.MaxRune })
	if !a.divide(sets, work) {
		return nil
	}
	classesOf := make([][]int, len(sets))
	for i, set := range sets {
		a.eachInterval(set, func(interval int) { classesOf[i] = append(classesOf[i], a.classOf[interval]) })
		slices.Sort(classesOf[i])
		classesOf[i] = slices.Compact(classesOf[i])
	}
	a.accepted = make([][]int, len(prog.Inst))
	for pc, set := range setOf {
		a.accepted[pc] = classesOf[set]
	}
	a.buildDecoder()
	return a
}

// characterSets lists what the instructions consume, as the ends of ranges. The copies of a repeated class share one set.
func characterSets(prog *syntax.Prog) (sets [][]rune, setOf map[int]int) {
	type identity struct {
		first *rune
		count int
		flags uint32
	}
	known, setOf := map[identity]int{}, map[int]int{}
	for pc, inst := range prog.Inst {
		if len(inst.Rune) == 0 {
			continue
		}
		id := identity{&inst.Rune[0], len(inst.Rune), inst.Arg}
		if _, found := known[id]; !found {
			set := inst.Rune
			if len(set) == 1 {
				set = spellings(set[0], syntax.Flags(inst.Arg))
			}
			known[id], sets = len(sets), append(sets, set)
		}
		setOf[pc] = known[id]
	}
	return sets, setOf
}

// spellings gives the ranges that a literal character matches.
func spellings(char rune, flags syntax.Flags) []rune {
	set := []rune{char, char}
	for other := unicode.SimpleFold(char); flags&syntax.FoldCase != 0 && other != char; other = unicode.SimpleFold(other) {
		set = append(set, other, other)
	}
	return set
}

// divide gives two intervals the same class if each set has both or neither.
func (a *alphabet) divide(sets [][]rune, work *budget) bool {
	a.classOf = make([]int, len(a.starts))
	last := 0
	for _, set := range sets {
		inside := map[int]int{}
		a.eachInterval(set, func(interval int) {
			work.spend(1)
			class := a.classOf[interval]
			if inside[class] == 0 {
				last++
				inside[class] = last
			}
			a.classOf[interval] = inside[class]
		})
		if !work.spend(1) {
			return false
		}
	}
	numbers := map[int]int{}
	for interval, class := range a.classOf {
		if _, found := numbers[class]; !found {
			numbers[class], a.examples = len(a.examples), append(a.examples, a.starts[interval])
		}
		a.classOf[interval] = numbers[class]
	}
	return true
}

func (a *alphabet) intervalOf(char rune) int {
	at, starts := slices.BinarySearch(a.starts, char)
	if !starts {
		at--
	}
	return at
}

func (a *alphabet) eachInterval(set []rune, visit func(interval int)) {
	for i := 0; i < len(set); i += 2 {
		for at := a.intervalOf(set[i]); at < len(a.starts) && a.starts[at] <= set[i+1]; at++ {
			visit(at)
		}
	}
}

const (
	rootSize          = 256
	nodeSize          = 64 // an entry for each continuation byte
	firstContinuation = 0x80
)

// buildDecoder makes a trie over UTF-8. A character's class is given at the first of its bytes that settles it, and
// its other bytes give the idle column.
func (a *alphabet) buildDecoder() {
	a.decoder, a.nodes = make([]uint32, rootSize), map[[nodeSize]uint32]uint32{}
	for b := range rune(rootSize) {
		entry := uint32(idleColumn)
		switch {
		case b < utf8.RuneSelf:
			entry = a.decode(b, 0, 0)
		case b >= 0xc2 && b < 0xe0:
			entry = a.decode(b&0x1f<<6, 6, 0x80)
		case b >= 0xe0 && b < 0xf0:
			entry = a.decode(b&0x0f<<12, 12, 0x800)
		case b >= 0xf0 && b < 0xf5:
			entry = a.decode(b&0x07<<18, 18, 0x10000)
		}
		a.decoder[b] = entry
	}
	// In malformed text any byte may follow, and must find some entry.
	a.decoder = append(a.decoder, slices.Repeat([]uint32{idleColumn}, nodeSize)...)
}

// decode gives the entry for the characters from first on, of which that many low bits are still to be read.
// Those below least would have a shorter encoding.
func (a *alphabet) decode(first rune, unread int, least rune) uint32 {
	if interval := a.intervalOf(max(first, least)); unread == 0 || interval >= a.intervalOf(first+1<<unread-1) {
		return uint32(firstClassColumn + a.classOf[interval])
	}
	var node [nodeSize]uint32
	for i := range node {
		node[i] = a.decode(first+rune(i)<<(unread-6), unread-6, least)
	}
	if a.nodes[node] == 0 {
		a.nodes[node] = uint32(len(a.decoder)-firstContinuation)<<columnBits | idleColumn
		a.decoder = append(a.decoder, node[:]...)
	}
	return a.nodes[node]
}
