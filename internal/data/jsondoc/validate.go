// Package jsondoc reads and rewrites JSON documents in place, as text, without building a tree.
//
// Validate checks a document once. Everything else takes a valid document on trust, and so can skip over what it
// does not need. On other text the results are arbitrary, but nothing reads out of bounds.
//
// The grammar is DuckDB's: that of RFC 8259, with trailing commas, NaN and Infinity.
package jsondoc

import (
	"bytes"
	"fmt"
	"unicode/utf16"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

// SyntaxError says where and why a text is not a document.
type SyntaxError struct {
	Offset int
	Reason string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("malformed JSON at byte %d: %s", e.Offset, e.Reason)
}

// Validate checks that UTF-8 text is one document. An error is a *SyntaxError.
func Validate(s []byte) error {
	v := validator{text: s}
	if end := v.value(skipSpace(s, 0), 0); end >= 0 {
		if end = skipSpace(s, end); end == len(s) {
			return nil
		}
		v.fail(end, "text follows the document")
	}
	return new(v.mistake)
}

// validator's methods take the position where something starts, and give that after it, or -1 for a mistake.
type validator struct {
	text    []byte
	mistake SyntaxError
}

func (v *validator) fail(at int, reason string) int {
	if at >= len(v.text) {
		at, reason = len(v.text), "the text ends too soon"
	}
	v.mistake = SyntaxError{at, reason}
	return -1
}

// value is one loop that takes a child a turn, since a call for each would cost as much as reading it.
func (v *validator) value(at, depth int) int {
	var few [16]byte
	s, outer, closing := v.text, few[:0], byte(0) // the brackets that will close the open containers; 0 outside them all
	for {
		if closing == '}' {
			if at = v.key(at); at < 0 {
				return at
			}
		}
		switch first := byteAt(s, at); {
		case first == '"':
			if end := at + 1 + plainBytes(s, at+1); byteAt(s, end) == '"' {
				at = end + 1
			} else {
				at = v.string(at)
			}
		case isDigit(first), first == '-' && isDigit(byteAt(s, at+1)):
			at = v.number(at)
		case first|0x20 != '{':
			at = v.word(at)
		case depth+len(outer) == MaxDepth:
			return v.fail(at, fmt.Sprintf("it nests more than %d levels deep", MaxDepth))
		default:
			outer, closing = append(outer, closing), first+2 // ] and } are two after [ and {
			if at = skipSpace(s, at+1); byteAt(s, at) != closing {
				continue
			}
		}
		for ; at >= 0 && closing != 0; at, closing, outer = at+1, outer[len(outer)-1], outer[:len(outer)-1] {
			if at = skipSpace(s, at); byteAt(s, at) == ',' {
				if at = skipSpace(s, at+1); byteAt(s, at) != closing {
					break
				}
			} else if byteAt(s, at) != closing {
				return v.fail(at, "expected a comma or "+string(closing))
			}
		}
		if at < 0 || closing == 0 {
			return at
		}
	}
}

// key also reads the colon, and the space after it.
func (v *validator) key(at int) int {
	s := v.text
	if byteAt(s, at) != '"' {
		return v.fail(at, "expected a key in double quotes")
	}
	if end := wordEnd(s, at+1); byteAt(s, end) == '"' {
		at = end + 1
	} else if at = v.string(at); at < 0 {
		return at
	}
	if at = skipSpace(s, at); byteAt(s, at) != ':' {
		return v.fail(at, "expected a colon")
	}
	return skipSpace(s, at+1)
}

func (v *validator) string(at int) int {
	s := v.text
	for at++; ; {
		switch at = plainEnd(s, at); byteAt(s, at) {
		case '"':
			return at + 1
		case '\\':
			_, size := readEscape(s[at:])
			if size == 0 {
				return v.fail(at, "a string has an invalid escape")
			}
			at += size
		default:
			return v.fail(at, "a string has an unescaped control character")
		}
	}
}

func (v *validator) number(at int) int {
	s := v.text
	if s[at] == '-' {
		at++
	}
	end := digitsEnd(s, at)
	if s[at] == '0' && end > at+1 {
		return v.fail(at, "a number has a leading zero")
	}
	if byteAt(s, end) == '.' {
		at = end + 1
		if end = digitsEnd(s, at); end == at {
			return v.fail(at, "expected a digit")
		}
	}
	if byteAt(s, end)|0x20 == 'e' {
		if at = end + 1; byteAt(s, at) == '+' || byteAt(s, at) == '-' {
			at++
		}
		if end = digitsEnd(s, at); end == at {
			return v.fail(at, "expected a digit")
		}
	}
	return end
}

func (v *validator) word(at int) int {
	end := scalarEnd(v.text, at)
	switch word := v.text[at:end]; string(word) {
	case "true", "false", "null":
		return end
	default:
		word = bytes.TrimPrefix(word, []byte("-"))
		for _, special := range [...]string{"nan", "inf", "infinity"} {
			if len(word) == len(special) && bytes.EqualFold(word, []byte(special)) {
				return end
			}
		}
	}
	return v.fail(at, "expected a value")
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// readEscape decodes the escape that s starts with. Its size is 0 if it is invalid, as half a surrogate pair is.
func readEscape(s []byte) (char rune, size int) {
	if short := shortEscapes[byteAt(s, 1)]; short != 0 {
		return rune(short), 2
	}
	switch char = codeUnit(s); {
	case char < 0:
		return 0, 0
	case !utf16.IsSurrogate(char):
		return char, 6
	}
	if char = utf16.DecodeRune(char, codeUnit(s[6:])); char > 0xffff {
		return char, 12
	}
	return 0, 0
}

// codeUnit reads \uXXXX, or gives -1.
func codeUnit(s []byte) (unit rune) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	for _, c := range s[2:6] {
		switch letter := c | 0x20 - 'a'; {
		case isDigit(c):
			unit = unit<<4 | rune(c-'0')
		case letter < 6:
			unit = unit<<4 | rune(letter+10)
		default:
			return -1
		}
	}
	return unit
}
