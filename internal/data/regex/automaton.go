package regex

import (
	"regexp/syntax"
	"slices"
)

// automaton is one table of words, which kernels/regex.cuh reads in the same way. All positions count from its start.
//
//	decoder   at node + byte: the next node << columnBits | a column. The root is node 0
//	rows      one for each state, which is known by its row's position. Those from which nothing changes come first
//	outcomes  for each tag, the register that holds it. Tags 2i and 2i+1 are the ends of groups[i]. Then, if
//	          every match is wanted, the state in which the next search starts
//	moves     to | from << 8, with lastMove on the last of a list
//
// A row's first column is the position of its outcome << 1, or 0 if a text that ends there has no match, | 1 if
// the state has anything in registers. Its others are an action << stateBits | the next state. An action below
// registerCount stores the position in that register; a higher one does the moves from moves + action on.
type automaton struct {
	table     []uint32
	start     uint32
	firstLive uint32 // lower states are final
	moves     uint32
	groups    []int

	settlesEarly bool       // most texts need only their first bytes read
	prefilter    *prefilter // may be nil
}

const (
	columnBits = 16
	stateBits  = 18
	lastMove   = 1 << 16

	outcomeColumn    = 0
	idleColumn       = 1 // leads back to the same state
	firstClassColumn = 2

	// The registers between these two hold positions, oldest first.
	here          = 0   // the present position
	unset         = 127 // -1
	registerCount = 128
)

// contexts has an example of each kind of character that an assertion can see before it: a line's end, one of a word, any other.
// At the start of a text it sees -1.
var contexts = [...]rune{'\n', 'a', ' '}

// budget bounds the steps spent on a pattern, whose DFA may be exponentially large. It is some tens of milliseconds.
type budget int

const compileSteps = 2 << 20

func (b *budget) spend(steps int) bool {
	*b -= budget(steps)
	return *b >= 0
}

// newAutomaton gives nil if the pattern is too large. With no groups, it only tells whether there is a match.
func newAutomaton(tree *syntax.Regexp, groups []int, resumption resumption) *automaton {
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil
	}
	b := newBuilder(prog, groups, resumption)
	if b.alphabet = newAlphabet(prog, b.assertions, &b.work); b.alphabet == nil || len(b.decoder) > 1<<(32-columnBits) {
		return nil
	}
	a := &automaton{groups: groups}
	start := b.start(-1)
	if !b.explore() {
		return nil
	}
	if a.settlesEarly = b.anchored && !skipsAhead(tree); !a.settlesEarly {
		a.prefilter = newPrefilter(tree)
	}
	a.layOut(b)
	a.start = start.row
	return a
}

// skipsAhead reports a pattern with a .* or a .+ in it.
func skipsAhead(re *syntax.Regexp) bool {
	if (re.Op == syntax.OpStar || re.Op == syntax.OpPlus) && (re.Sub[0].Op == syntax.OpAnyChar || re.Sub[0].Op == syntax.OpAnyCharNotNL) {
		return true
	}
	return slices.ContainsFunc(re.Sub, skipsAhead)
}

func (a *automaton) layOut(b *builder) {
	width := firstClassColumn + len(b.examples)
	a.table = slices.Clone(b.decoder)
	for _, final := range []bool{true, false} {
		a.firstLive = uint32(len(a.table))
		for _, s := range b.states {
			if s.isFinal() == final {
				s.row, a.table = uint32(len(a.table)), append(a.table, make([]uint32, width)...)
			}
		}
	}
	for _, s := range b.states {
		a.table[s.row+idleColumn] = s.row
		for class, step := range s.steps {
			a.table[int(s.row)+firstClassColumn+class] = step.action<<stateBits | step.to.row
		}
		if s.registers > 0 {
			a.table[s.row+outcomeColumn] = 1
		}
		if s.ending.found {
			a.table[s.row+outcomeColumn] |= uint32(len(a.table)) << 1
			for _, register := range s.ending.tags[:b.tagCount] {
				a.table = append(a.table, uint32(register))
			}
			if s.ending.resume != nil {
				a.table = append(a.table, s.ending.resume.row)
			}
		}
	}
	a.moves = uint32(len(a.table) - registerCount)
	a.table = append(a.table, b.moves...)
}
