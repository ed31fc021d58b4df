package jsondoc

import (
	"bytes"
	"math"
	"strconv"
)

// AppendCompact writes a value in its one spelling: with no space, the fewest escapes, and the shortest digits that
// give the same double.
func AppendCompact(dst []byte, v Value) []byte {
	for at := 0; at < len(v); {
		switch c := v[at]; {
		case isSpace(c), c == ',' && nextChild(v, at) < 0:
			at++
		case isPunctuation(c):
			dst, at = append(dst, c), at+1
		default:
			dst, at = appendScalar(dst, v, at)
		}
	}
	return dst
}

func isPunctuation(c byte) bool { return c|0x20 == '{' || c|0x20 == '}' || c == ',' || c == ':' }

// AppendPretty writes a value with a line for each child. That can be far longer than the value, so at each line it
// tells goOn the length of dst, and ends early on false.
func AppendPretty(dst []byte, v Value, goOn func(length int) bool) []byte {
	depth := 0
	newLine := func() {
		dst = append(dst, '\n')
		for range depth {
			dst = append(dst, "    "...)
		}
	}
	for at := 0; at < len(v) && goOn(len(dst)); {
		c := v[at]
		switch {
		case isSpace(c), c == ',' && nextChild(v, at) < 0:
		case c == ':':
			dst = append(dst, ": "...)
		case c|0x20 == '{' && nextChild(v, at) < 0:
			dst, at = append(dst, c, c+2), skipSpace(v, at+1)
		case c|0x20 == '{', c == ',':
			if dst = append(dst, c); c != ',' {
				depth++
			}
			newLine()
		case c|0x20 == '}':
			depth--
			newLine()
			dst = append(dst, c)
		default:
			dst, at = appendScalar(dst, v, at)
			continue
		}
		at++
	}
	return dst
}

// appendScalar writes the string, number or word that starts at a position, and gives its end.
func appendScalar(dst, s []byte, at int) (_ []byte, end int) {
	end = valueEnd(s, at)
	switch scalar := Value(s[at:end]); {
	case !scalar.IsString():
		return AppendNumber(dst, scalar), end
	case bytes.IndexByte(scalar, '\\') >= 0:
		return AppendString(dst, scalar.Text()), end
	default:
		return append(dst, scalar...), end
	}
}

// AppendNumber writes a number as AppendCompact does. Whole numbers, and any that no double holds, keep their digits.
func AppendNumber(dst, number []byte) []byte {
	if whole := digitsEnd(number, 1); whole < len(number) && isDigit(number[len(number)-1]) {
		if x, err := strconv.ParseFloat(string(number), 64); err == nil {
			return AppendFloat(dst, x)
		}
	}
	if string(number) == "-0" {
		number = number[1:]
	}
	return append(dst, number...)
}

// AppendFloat writes a double so that it does not read as a whole number.
func AppendFloat(dst []byte, x float64) []byte {
	start := len(dst)
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-6 && size < 1e21:
		if dst = strconv.AppendFloat(dst, x, 'f', -1, 64); bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, 64)
	sign := bytes.LastIndexByte(dst, 'e') + 1
	exponent, _ := strconv.Atoi(string(dst[sign:]))
	return strconv.AppendInt(dst[:sign], int64(exponent), 10)
}

var escapeLetters = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendString writes text as a string.
func AppendString(dst, text []byte) []byte {
	return append(AppendEscaped(append(dst, '"'), text), '"')
}

// AppendEscaped is AppendString without the quotes, so text may be given in pieces.
func AppendEscaped(dst, text []byte) []byte {
	const hex = "0123456789ABCDEF"
	for at := 0; ; at++ {
		end := plainEnd(text, at)
		if dst, at = append(dst, text[at:end]...), end; at == len(text) {
			return dst
		}
		if c := text[at]; escapeLetters[c] != 0 {
			dst = append(dst, '\\', escapeLetters[c])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
}

// beginChild writes the comma that a child needs, and its key unless that is nil. The container is open in dst.
func beginChild(dst []byte, key Value) []byte {
	if last := dst[len(dst)-1]; last != '{' && last != '[' {
		dst = append(dst, ',')
	}
	if key != nil {
		dst = append(AppendCompact(dst, key), ':')
	}
	return dst
}

// closing is the bracket that ends a container.
func (v Value) closing() byte { return v[0] + 2 }
