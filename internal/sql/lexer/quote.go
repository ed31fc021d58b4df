package lexer

import (
	"strconv"
	"strings"
)

// Unquote is the value of a String or QuotedName token. It fails only on a bad backslash escape.
func Unquote(token string) (value string, ok bool) {
	switch token[0] {
	case '\'':
		return strings.ReplaceAll(token[1:len(token)-1], "''", "'"), true
	case '"':
		return strings.ReplaceAll(token[1:len(token)-1], `""`, `"`), true
	case '$':
		tag := strings.IndexByte(token[1:], '$') + 2
		return token[tag : len(token)-tag], true
	}
	return unescape(token[2 : len(token)-1])
}

func unescape(text string) (string, bool) {
	var out []byte
	for text != "" {
		switch escaped := byteAt(text, 1); {
		case text[0] == '\\' && strings.IndexByte("bfnrtxuU01234567", escaped) >= 0:
			char, multibyte, rest, err := strconv.UnquoteChar(text, '\'')
			if err != nil {
				return "", false
			}
			if text = rest; multibyte {
				out = append(out, string(char)...)
			} else {
				out = append(out, byte(char))
			}
		case text[0] == '\\' || text[0] == '\'':
			out, text = append(out, escaped), text[2:]
		default:
			out, text = append(out, text[0]), text[1:]
		}
	}
	return string(out), true
}

// QuoteString writes text as a string literal.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// QuoteName writes a name so that it reads back the same, in quotes only where it needs them.
func QuoteName(name string) string {
	if Next(name, 0) == (Token{Word, 0, len(name)}) && !IsReserved(strings.ToLower(name)) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuotePath writes the parts of a qualified name, with dots between them.
func QuotePath(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = QuoteName(part)
	}
	return strings.Join(quoted, ".")
}
