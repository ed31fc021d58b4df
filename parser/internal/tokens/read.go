// Package tokens holds one statement's tokens, with brackets matched, and a cursor over them.
package tokens

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const (
	maxStatementBytes = 64 << 20
	maxNesting        = 1000
	maxParameter      = 1 << 20
)

// Token is one token of a statement.
type Token struct {
	Kind     lexer.Kind
	reserved bool
	Pos      sqlerr.Pos
	Key      string // a word in lower case, or a symbol; empty for any other kind
	Text     string // a name's or a string's value; a number without its underscores
	// Link is the distance from an opening bracket to the one that closes it, or a parameter's number.
	Link int
}

// IsName reports a quoted name, or a word that is not reserved.
func (t *Token) IsName() bool {
	return t.Kind == lexer.QuotedName || t.Kind == lexer.Word && !t.reserved
}

// IsLabel reports a quoted name or any word, which is enough after AS or a dot.
func (t *Token) IsLabel() bool { return t.Kind == lexer.QuotedName || t.Kind == lexer.Word }

type reader struct {
	Cursor
	open       []int // the brackets not yet closed
	parameters int
	named      map[string]int  // the number of each named parameter
	lowered    strings.Builder // holds the keys of the words that have capitals
}

// ReadStatement reads from offset to the next semicolon, and returns the offset after it.
func ReadStatement(source string, offset int) (cursor *Cursor, next int, err error) {
	r := &reader{Cursor: Cursor{source: source, tokens: make([]Token, 0, likelyTokens(source[offset:]))}}
	raw := lexer.Next(source, offset)
	for ; raw.Kind != lexer.End && source[raw.Start] != ';' && r.err == nil; raw = lexer.Next(source, raw.End) {
		switch {
		case raw.End-offset > maxStatementBytes:
			r.Fail(sqlerr.Pos(offset+1), sqlerr.Resource, "the statement is longer than %d MiB", maxStatementBytes>>20)
		case raw.Kind != lexer.Comment:
			r.add(raw)
		}
	}
	if len(r.open) > 0 {
		unclosed := r.tokens[r.open[len(r.open)-1]]
		r.Fail(unclosed.Pos, sqlerr.Syntax, "syntax error: this %q is never closed", unclosed.Key)
	}
	r.end = len(r.tokens)
	r.tokens = append(r.tokens, Token{Kind: lexer.End, Pos: sqlerr.Pos(raw.Start + 1)})
	if r.end > 0 {
		r.tokens[r.end].Pos = sqlerr.Pos(r.endOffset(r.end-1) + 1)
	}
	return &r.Cursor, raw.End, r.Err()
}

// likelyTokens guesses how many tokens the first statement has, from where words and symbols begin.
func likelyTokens(source string) int {
	const farthest = 1 << 14
	count, inWord := 1, false
	for _, c := range []byte(source[:min(len(source), farthest)]) {
		if c == ';' {
			break
		}
		letter := c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c >= utf8.RuneSelf
		if c > ' ' && (!letter || !inWord) {
			count++
		}
		inWord = letter
	}
	return count
}

// lower is strings.ToLower, with one buffer for all of a statement's words.
func (r *reader) lower(word string) string {
	capitals := false
	for _, c := range []byte(word) {
		if c >= utf8.RuneSelf {
			return strings.ToLower(word)
		}
		capitals = capitals || c-'A' < 26
	}
	if !capitals {
		return word
	}
	const room = 128
	if r.lowered.Cap()-r.lowered.Len() < len(word) {
		r.lowered.Reset()
		r.lowered.Grow(max(room, len(word)))
	}
	for _, c := range []byte(word) {
		if c-'A' < 26 {
			c |= 0x20
		}
		r.lowered.WriteByte(c)
	}
	return r.lowered.String()[r.lowered.Len()-len(word):]
}

func (r *reader) add(raw lexer.Token) {
	text := r.source[raw.Start:raw.End]
	token := Token{Kind: raw.Kind, Pos: sqlerr.Pos(raw.Start + 1), Text: text}
	switch raw.Kind {
	case lexer.Word:
		token.Key = r.lower(text)
		token.reserved = lexer.IsReserved(token.Key)
	case lexer.Symbol:
		token.Key = text
		r.matchBracket(token)
	case lexer.Number:
		token.Text = strings.ReplaceAll(text, "_", "")
	case lexer.String, lexer.QuotedName:
		var ok bool
		if token.Text, ok = lexer.Unquote(text); !ok {
			r.Fail(token.Pos, sqlerr.Syntax, "syntax error: the string has a bad backslash escape")
		}
		if raw.Kind == lexer.QuotedName && token.Text == "" {
			r.Fail(token.Pos, sqlerr.Syntax, "syntax error: a quoted name cannot be empty")
		}
	case lexer.Parameter:
		token.Link = r.numberParameter(token)
	case lexer.Unterminated:
		r.Fail(token.Pos, sqlerr.Syntax, "syntax error: this %s is never closed", unterminatedKind(text))
	default:
		r.failNear(token.Pos, text, "")
		if text == "`" {
			r.Hint(`Quote names with double quotes: "name".`)
		}
	}
	if !utf8.ValidString(token.Text) {
		r.Fail(token.Pos, sqlerr.Syntax, "syntax error: the text is not valid UTF-8")
	}
	if len(r.tokens) == cap(r.tokens) {
		r.tokens = slices.Grow(r.tokens, min(len(r.tokens), 1<<20)) // Doubling copies far less than append does.
	}
	r.tokens = append(r.tokens, token)
}

func unterminatedKind(text string) string {
	switch text[0] {
	case '"':
		return "quoted name"
	case '/':
		return "comment"
	}
	return "string"
}

func (r *reader) matchBracket(token Token) {
	switch token.Key {
	case "(", "[", "{":
		if r.open = append(r.open, len(r.tokens)); len(r.open) > maxNesting {
			r.Fail(token.Pos, sqlerr.Resource, "brackets are nested more than %d deep", maxNesting)
		}
	case ")", "]", "}":
		last := len(r.open) - 1
		if last < 0 || strings.Index("([{", r.tokens[r.open[last]].Key) != strings.Index(")]}", token.Key) {
			r.failNear(token.Pos, token.Key, "")
			return
		}
		r.tokens[r.open[last]].Link = len(r.tokens) - r.open[last]
		r.open = r.open[:last]
	}
}

// numberParameter gives a bare ? or a new name the number after the greatest so far.
func (r *reader) numberParameter(token Token) int {
	number, written := r.parameters+1, token.Text[1:]
	isName := written != "" && written[0] > '9'
	switch {
	case r.parameters > 0 && isName != (r.named != nil):
		r.Fail(token.Pos, sqlerr.Syntax, "a statement cannot mix named and numbered parameters")
	case isName:
		if r.named == nil {
			r.named = map[string]int{}
		}
		number = cmp.Or(r.named[strings.ToLower(written)], number)
		r.named[strings.ToLower(written)] = number
	case written != "":
		number, _ = strconv.Atoi(written) // 0 or a huge number on failure, both refused below
	}
	if number < 1 || number > maxParameter {
		r.Fail(token.Pos, sqlerr.Syntax, "parameters are numbered from 1 to %d", maxParameter)
	}
	r.parameters = max(r.parameters, number)
	return number
}
