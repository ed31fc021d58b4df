package regex

import (
	"slices"
	"unicode/utf8"
)

// Matcher applies a pattern to texts, for one goroutine. A match is the two ends of each group, or -1s, as in package
// regexp. With tables only the groups of the Call are filled in, and a match lasts until the next is sought.
type Matcher struct {
	*Pattern
	Problem string // what is wrong with the pattern, in which case nothing may be matched

	automaton   *automaton
	interpreter interpreter
	registers   [registerCount]int
	match       []int
	resume      uint32 // the state in which to seek the next match
	unfiltered  int    // how many more times Prefilter will decline
}

// NewMatcher serves a pattern that is used too little to be worth compiling.
func NewMatcher(p *Pattern) *Matcher {
	m := &Matcher{Pattern: p, Problem: p.Problem}
	if m.Problem == "" {
		var err error
		if m.interpreter, err = newInterpreter(p); err != nil {
			m.Problem = err.Error()
		}
	}
	return m
}

// Matcher walks the program's tables, if it has any.
func (p *Program) Matcher() *Matcher {
	a := p.automaton
	if a == nil {
		return NewMatcher(p.Pattern)
	}
	m := &Matcher{Pattern: p.Pattern, automaton: a}
	if m.registers[unset] = -1; len(a.groups) > 0 {
		m.match = make([]int, 2*(slices.Max(a.groups)+1))
	}
	return m
}

// Matches tests a text, for a kind up to ILike.
func (m *Matcher) Matches(s []byte) bool {
	if m.automaton == nil {
		return m.interpreter.Match(s)
	}
	return m.automaton.finish(lane{state: m.automaton.start, rest: s})
}

// First gives the first match, or nil.
func (m *Matcher) First(s []byte) []int {
	if m.automaton == nil {
		return m.interpreter.FindSubmatchIndex(s)
	}
	return m.search(s, 0, m.automaton.start)
}

// Each visits the matches that the function uses, until visit returns false. Only for ExtractAll does an empty match
// count right after another match.
func (m *Matcher) Each(s []byte, visit func(match []int) bool) {
	switch {
	case !m.global:
		if match := m.First(s); match != nil {
			visit(match)
		}
	case m.automaton == nil:
		slices.Values(m.interpreter.everyMatch(s))(visit)
	default:
		m.resume = m.automaton.start
		for from, lastEnd := 0, -1; from <= len(s); {
			match := m.search(s, from, m.resume)
			if match == nil || (match[1] != lastEnd || m.kind == ExtractAll) && !visit(match) {
				return
			}
			if from, lastEnd = match[1], match[1]; match[0] == from {
				_, size := utf8.DecodeRune(s[from:])
				from += max(size, 1)
			}
		}
	}
}

// EachPart visits what lies between the matches, as regexp's Split gives it.
func (m *Matcher) EachPart(s []byte, visit func(part []byte)) {
	start, end := 0, 0
	m.Each(s, func(match []int) bool {
		if end = match[0]; match[1] != 0 {
			visit(s[start:end])
		}
		start = match[1]
		return true
	})
	if end != len(s) || len(s) == 0 {
		visit(s[start:])
	}
}
