package jsondoc

import (
	"encoding/binary"
	"math/bits"
)

func byteAt(s []byte, at int) byte {
	if uint(at) < uint(len(s)) {
		return s[at]
	}
	return 0
}

func isDigit(c byte) bool { return c-'0' < 10 }

func digitsEnd(s []byte, at int) int {
	for uint(at) < uint(len(s)) && isDigit(s[at]) {
		at++
	}
	return at
}

var spaces = [256]bool{' ': true, '\n': true, '\r': true, '\t': true}

func isSpace(c byte) bool { return spaces[c] }

func skipSpace(s []byte, at int) int {
	for uint(at) < uint(len(s)) && isSpace(s[at]) {
		at++
	}
	return at
}

// plainBytes counts the bytes from a position on that come before a quote, a backslash or a control character, up to
// eight. Near the end it gives 0. A subtraction sets a byte's top bit if the byte was less, and can only mark later
// bytes wrongly.
func plainBytes(s []byte, at int) int {
	const ones = 0x0101010101010101
	if at+8 > len(s) {
		return 0
	}
	word := binary.LittleEndian.Uint64(s[at : at+8])
	// Flipping one bit puts the quote just above the control characters.
	return bits.TrailingZeros64(((word^2*ones-0x21*ones)|(word^'\\'*ones-ones))&^word&(0x80*ones)) >> 3
}

var endsPlain = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

// wordEnd is plainEnd a byte at a time. That is faster for keys, whose lengths the processor learns to predict.
func wordEnd(s []byte, at int) int {
	for uint(at) < uint(len(s)) && !endsPlain[s[at]] {
		at++
	}
	return at
}

// plainEnd finds the next quote, backslash or control character, or the end.
func plainEnd(s []byte, at int) int {
	for ; at+8 <= len(s); at += 8 {
		if count := plainBytes(s, at); count < 8 {
			return at + count
		}
	}
	return wordEnd(s, at)
}

// nextChild steps over an opening bracket or a comma, to where the next child starts. It gives -1 if none does.
func nextChild(s []byte, at int) int {
	if byteAt(s, at)|0x20 == '}' {
		return -1
	}
	if at = skipSpace(s, at+1); at >= len(s) || s[at]|0x20 == '}' {
		return -1
	}
	return at
}

// readKey gives the key that starts at a position, and where its value starts.
func readKey(s []byte, at int) (key Value, value int) {
	end := stringEnd(s, at)
	return s[at:end], min(skipSpace(s, skipSpace(s, end)+1), len(s))
}

func stringEnd(s []byte, at int) int {
	if end := at + 1 + plainBytes(s, at+1); byteAt(s, end) == '"' {
		return end + 1
	}
	for at = plainEnd(s, at+1); at < len(s) && s[at] != '"'; {
		at = plainEnd(s, at+2)
	}
	return min(at+1, len(s))
}

var endsScalar = [256]bool{',': true, ']': true, '}': true, ' ': true, '\n': true, '\r': true, '\t': true}

func scalarEnd(s []byte, at int) int {
	for at < len(s) && !endsScalar[s[at]] {
		at++
	}
	return at
}

func valueEnd(s []byte, at int) int {
	switch first := byteAt(s, at); {
	case first == '"':
		return stringEnd(s, at)
	case first|0x20 != '{':
		return scalarEnd(s, at)
	}
	for depth := 0; at < len(s); at++ {
		switch c := s[at]; {
		case c == '"':
			at = stringEnd(s, at) - 1
		case c|0x20 == '{':
			depth++
		case c|0x20 == '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(s)
}
