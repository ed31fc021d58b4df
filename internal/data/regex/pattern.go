package regex

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
)

// Kind is what a function does with its pattern.
type Kind uint8

// The kinds. Those up to ILike only test a text.
const (
	Matches Kind = iota
	FullMatch
	ILike // the pattern is LIKE's, with no escape character
	Extract
	ExtractAll
	Split
	Replace
)

// lastGroup is the highest that a replacement, or an extraction of one match, may name.
const lastGroup = 9

// Pattern is a parsed pattern with its options, or what is wrong with them. It is never changed.
type Pattern struct {
	Problem       string
	KeepUnmatched bool // an extraction with no match gives the whole text

	kind   Kind
	global bool   // every match counts, and not only the first
	source string // in Go's syntax, with the options spelled out
	tree   *syntax.Regexp
	groups int
}

// Parse reads a pattern, and the letters of its options.
func Parse(kind Kind, spelled, options string) *Pattern {
	p := &Pattern{kind: kind, global: kind == ExtractAll || kind == Split}
	var ignoreCase, dotAll, literal bool
	for _, option := range options {
		switch {
		case option == 'i' || option == 'c':
			ignoreCase = option == 'i'
		case strings.ContainsRune("smnp", option):
			dotAll = option == 's'
		case option == 'l':
			literal = true
		case option == 'g' && kind == Replace:
			p.global = true
		case option == 'k' && kind == Extract:
			p.KeepUnmatched = true
		case !unicode.IsSpace(option):
			p.Problem = fmt.Sprintf("unknown option %q", option)
			return p
		}
	}
	if kind == ILike {
		spelled = fromILike(spelled)
	} else if literal {
		spelled = regexp.QuoteMeta(spelled)
	}
	if !p.parse(spelled) { // checked alone, so that it cannot close the group below
		return p
	}
	if strings.Contains(spelled, `\Q`) {
		if _, err := syntax.Parse(spelled+`\E`, syntax.Perl); err == nil { // a quotation left open would take in the end of a group
			spelled += `\E`
		}
	}
	if kind == FullMatch {
		spelled = `\A(?:` + spelled + `)\z`
	}
	if ignoreCase {
		spelled = "(?i)" + spelled
	}
	if dotAll {
		spelled = "(?s)" + spelled
	}
	if spelled != p.source {
		p.parse(spelled)
	}
	return p
}

func (p *Pattern) parse(source string) bool {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		p.Problem = err.Error()
		return false
	}
	p.source, p.tree, p.groups = source, tree, tree.MaxCap()
	return true
}

// GroupProblem says why that group cannot be extracted, or is empty.
func (p *Pattern) GroupProblem(group int) string {
	switch {
	case p.kind == Extract && (group < 0 || group > lastGroup):
		return "group is not from 0 to 9"
	case p.kind == ExtractAll && (group < 0 || group > p.groups):
		return "the pattern has no such group"
	}
	return ""
}

// Piece is a part of a replacement: some text, and then a group unless that is NoGroup.
type Piece struct {
	Text  []byte
	Group int
}

// NoGroup is the Group of a Piece that is only text.
const NoGroup = -1

// AppendPieces reads \0 to \9 in a replacement as groups, and \\ as a backslash. The pieces point into it.
func (p *Pattern) AppendPieces(pieces []Piece, replacement []byte) (_ []Piece, problem string) {
	for len(replacement) > 0 {
		before, after, found := bytes.Cut(replacement, []byte{'\\'})
		switch {
		case !found:
			return append(pieces, Piece{before, NoGroup}), ""
		case len(after) > 0 && after[0] == '\\':
			pieces = append(pieces, Piece{replacement[:len(before)+1], NoGroup})
		case len(after) > 0 && int(after[0]-'0') <= min(p.groups, lastGroup):
			pieces = append(pieces, Piece{before, int(after[0] - '0')})
		default:
			return pieces, "invalid replacement"
		}
		replacement = after[1:]
	}
	return pieces, ""
}

// fromILike spells lower(s) LIKE lower(pattern) as a regular expression. That differs from (?i), under which
// σ matches ς, and i does not match İ.
func fromILike(pattern string) string {
	var source strings.Builder
	source.WriteString("(?s)")
	if !strings.HasPrefix(pattern, "%") {
		source.WriteString(`\A`)
	}
	for _, char := range strings.Trim(pattern, "%") {
		switch lower := unicode.ToLower(char); lower {
		case '%':
			source.WriteString(".*")
		case '_':
			source.WriteString(".")
		default:
			fmt.Fprintf(&source, `[\x{%x}`, lower)
			for _, upper := range loweredFrom()[lower] {
				fmt.Fprintf(&source, `\x{%x}`, upper)
			}
			source.WriteString("]")
		}
	}
	if !strings.HasSuffix(pattern, "%") {
		source.WriteString(`\z`)
	}
	return source.String()
}

// loweredFrom lists, for each character, the others whose lower case it is.
var loweredFrom = sync.OnceValue(func() map[rune][]rune {
	from := map[rune][]rune{}
	for _, letters := range unicode.CaseRanges {
		for char := rune(letters.Lo); char <= rune(letters.Hi); char++ {
			if lower := unicode.ToLower(char); lower != char {
				from[lower] = append(from[lower], char)
			}
		}
	}
	return from
})
