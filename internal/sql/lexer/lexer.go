// Package lexer cuts SQL text into tokens and statements. It never fails: what it cannot read becomes
// an Invalid or Unterminated token, so the shell can highlight text that is still being typed.
package lexer

import (
	"iter"
	"strings"
)

// Kind is a kind of token.
type Kind uint8

// The kinds of token.
const (
	End        Kind = iota // past the last token
	Word                   // a keyword or a bare name
	QuotedName             // "name"
	String                 // 'text', e'text' or $tag$text$tag$
	Number
	Parameter // ?, $1 or $name
	Symbol    // an operator or punctuation
	Comment
	Unterminated // a string, quoted name or comment that runs to the end of the text
	Invalid
)

// Token is the bytes of the text from Start up to End.
type Token struct {
	Kind       Kind
	Start, End int
}

// Tokens yields every token of text, comments included.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for token := Next(text, 0); token.Kind != End && yield(token); {
			token = Next(text, token.End)
		}
	}
}

// Next is the first token of text at or after offset.
func Next(text string, offset int) Token {
	for offset < len(text) {
		width := spaceWidth(text[offset:])
		if width == 0 {
			kind, length := scan(text[offset:])
			return Token{kind, offset, offset + length}
		}
		offset += width
	}
	return Token{End, len(text), len(text)}
}

// spaceWidth counts a byte order mark and a no-break space as space: editors and web pages add them unseen.
func spaceWidth(text string) int {
	switch c := text[0]; {
	case c == ' ' || c >= '\t' && c <= '\r':
		return 1
	case c < 0x80:
		return 0
	case strings.HasPrefix(text, "\u00a0"):
		return 2
	case strings.HasPrefix(text, "\ufeff"):
		return 3
	}
	return 0
}

func scan(text string) (Kind, int) {
	switch first, second := text[0], byteAt(text, 1); {
	case first == '\'':
		return scanQuoted(text, 0, String)
	case first == '"':
		return scanQuoted(text, 0, QuotedName)
	case first|0x20 == 'e' && second == '\'':
		return scanQuoted(text, 1, String)
	case isLetter(first):
		return Word, wordEnd(text, 0)
	case isDigit(first) || first == '.' && isDigit(second):
		return scanNumber(text)
	case first == '-' && second == '-':
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return Comment, end
		}
		return Comment, len(text)
	case first == '/' && second == '*':
		return scanBlockComment(text)
	case first == '?':
		return Parameter, digitsEnd(text, 1)
	case first == '$':
		return scanDollar(text)
	}
	return scanSymbol(text)
}

// scanQuoted reads from the quote at open. A prefix before it turns backslash escapes on.
func scanQuoted(text string, open int, kind Kind) (Kind, int) {
	quote := text[open]
	for i := open + 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && open > 0, text[i] == quote && byteAt(text, i+1) == quote:
			i++
		case text[i] == quote:
			return kind, i + 1
		}
	}
	return Unterminated, len(text)
}

func scanNumber(text string) (Kind, int) {
	end := digitsEnd(text, 0)
	if byteAt(text, end) == '.' {
		end = digitsEnd(text, end+1)
	}
	if byteAt(text, end)|0x20 == 'e' {
		digits := end + 1
		if sign := byteAt(text, digits); sign == '+' || sign == '-' {
			digits++
		}
		if isDigit(byteAt(text, digits)) {
			end = digitsEnd(text, digits)
		}
	}
	// Reading 0x10 or 1O as a number and an alias would hide a mistake.
	if isLetter(byteAt(text, end)) && spaceWidth(text[end:]) == 0 {
		return Invalid, wordEnd(text, end)
	}
	return Number, end
}

func scanBlockComment(text string) (Kind, int) {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return Comment, i + 1
			}
		}
	}
	return Unterminated, len(text)
}

func scanDollar(text string) (Kind, int) {
	if isDigit(byteAt(text, 1)) {
		return Parameter, digitsEnd(text, 1)
	}
	end := 1
	for isLetter(byteAt(text, end)) || isDigit(byteAt(text, end)) {
		end++
	}
	switch {
	case byteAt(text, end) == '$':
		tag := text[:end+1]
		if length := strings.Index(text[len(tag):], tag); length >= 0 {
			return String, length + 2*len(tag)
		}
		return Unterminated, len(text)
	case end > 1:
		return Parameter, end
	}
	return Invalid, 1
}

// longSymbols lists each symbol before its prefixes.
var longSymbols = []string{
	"!~~*", "!~~", "~~*", "~~~", "!~*", "->>", "<->", "<=>",
	"::", ":=", "=>", "->", "<=", ">=", "<>", "!=", "==", "||", "//", "**", "<<", ">>", "~~", "~*", "!~", "^@", "&&", "@>", "<@",
}

func scanSymbol(text string) (Kind, int) {
	if strings.IndexByte("()[]{},;.+%", text[0]) >= 0 {
		return Symbol, 1
	}
	for _, symbol := range longSymbols {
		if symbol[0] == text[0] && strings.HasPrefix(text, symbol) {
			return Symbol, len(symbol)
		}
	}
	if strings.IndexByte("-*/<>=~!@^&|:#", text[0]) >= 0 {
		return Symbol, 1
	}
	return Invalid, 1
}

func wordEnd(text string, i int) int {
	for i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || text[i] == '$') && spaceWidth(text[i:]) == 0 {
		i++
	}
	return i
}

// digitsEnd allows an underscore between two digits.
func digitsEnd(text string, start int) int {
	i := start
	for isDigit(byteAt(text, i)) || i > start && byteAt(text, i) == '_' && isDigit(byteAt(text, i+1)) {
		i++
	}
	return i
}

func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
