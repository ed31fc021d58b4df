package regex

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// interpreter runs a pattern that has no tables.
type interpreter struct {
	*regexp.Regexp

	// adjoining matches one character and then the pattern. It is set only for ExtractAll.
	adjoining *regexp.Regexp
}

func newInterpreter(p *Pattern) (r interpreter, err error) {
	if r.Regexp, err = regexp.Compile(p.source); err == nil && p.kind == ExtractAll && mayMatchEmpty(p.tree) {
		r.adjoining, err = regexp.Compile(`\A(?s:.)(?:` + p.source + `)`)
	}
	return r, err
}

// everyMatch includes the empty matches that adjoin another, which Go's package leaves out.
func (r interpreter) everyMatch(s []byte) (matches [][]int) {
	found := r.FindAllSubmatchIndex(s, -1)
	if r.adjoining == nil {
		return found
	}
	for i, match := range found {
		matches = append(matches, match)
		end := match[1]
		if match[0] == end || i+1 < len(found) && found[i+1][0] == end {
			continue
		}
		// Starting a character early lets \b and ^ see what comes before.
		_, size := utf8.DecodeLastRune(s[:end])
		if empty := r.adjoining.FindSubmatchIndex(s[end-size:]); empty != nil {
			for j := range empty {
				if empty[j] >= 0 {
					empty[j] = end
				}
			}
			matches = append(matches, empty)
		}
	}
	return matches
}

func mayMatchEmpty(pattern *syntax.Regexp) bool {
	switch pattern.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(pattern.Sub, mayMatchEmpty)
	case syntax.OpRepeat:
		return pattern.Min == 0 || mayMatchEmpty(pattern.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(pattern.Sub, func(part *syntax.Regexp) bool { return !mayMatchEmpty(part) })
	}
	return true
}
