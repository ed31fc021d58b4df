package text

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"
)

// AppendFloat64 writes the shortest digits that read back as v, with an exponent below 1e-4 and
// from 1e16.
func AppendFloat64(dst []byte, v float64) []byte {
	return appendFloat(dst, v, 64, math.Abs(v) < 1e-4 || math.Abs(v) >= 1e16)
}

// AppendFloat32 is AppendFloat64 for a FLOAT.
func AppendFloat32(dst []byte, v float32) []byte {
	magnitude := max(v, -v)
	if magnitude == 0x1p-12 { // the one tie that strconv does not round to even
		return strconv.AppendFloat(dst, float64(v), 'f', 11, 64)
	}
	return appendFloat(dst, float64(v), 32, magnitude < 1e-4 || magnitude >= 1e16)
}

func appendFloat(dst []byte, v float64, bits int, extreme bool) []byte {
	switch {
	case math.IsNaN(v):
		return append(dst, "nan"...)
	case math.IsInf(v, 1):
		return append(dst, "inf"...)
	case math.IsInf(v, -1):
		return append(dst, "-inf"...)
	case extreme && v != 0:
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	}
	dst = strconv.AppendFloat(dst, v, 'f', -1, bits)
	if v == math.Trunc(v) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// ParseFloat64 reads a numeral, correctly rounded, or inf, infinity or nan in any case after an
// optional sign. A numeral past the range is infinite.
func ParseFloat64(s []byte) (float64, bool) {
	// Both operands are exact, so the division rounds once. A zero would lose its sign.
	if digits, places, ok := plainNumber(s); ok && digits != 0 && max(digits, -digits) <= 1<<53 {
		return float64(digits) / math.Pow10(max(places, 0)), true
	}
	return parseFloat(s, 64)
}

// ParseFloat32 is ParseFloat64 for a FLOAT.
func ParseFloat32(s []byte) (float32, bool) {
	v, ok := parseFloat(s, 32)
	return float32(v), ok
}

func parseFloat(s []byte, bits int) (float64, bool) {
	s = trimSpace(s)
	if _, ok := scanNumeral(s); ok {
		if bytes.IndexByte(s, '_') >= 0 {
			s = bytes.ReplaceAll(s, []byte("_"), nil)
		}
		v, _ := strconv.ParseFloat(unsafe.String(&s[0], len(s)), bits) // the only error left is the range
		return v, true
	}
	negative, word := cutSign(s)
	switch {
	case !isAnyWord(word, "inf", "infinity"):
		return math.NaN(), isAnyWord(word, "nan")
	case negative:
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}
