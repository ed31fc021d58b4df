package text

import (
	"strconv"

	"github.com/gsql/gsql/internal/data/int128"
)

// AppendBool writes true or false.
func AppendBool(dst []byte, v bool) []byte { return strconv.AppendBool(dst, v) }

// ParseBool reads true, t, yes, y, 1 and their opposites, in any case and with no spaces.
func ParseBool(s []byte) (v, ok bool) {
	if isAnyWord(s, "true", "t", "1", "yes", "y") {
		return true, true
	}
	return false, isAnyWord(s, "false", "f", "0", "no", "n")
}

// AppendInt writes an integer.
func AppendInt(dst []byte, v int64) []byte { return strconv.AppendInt(dst, v, 10) }

// AppendInt128 writes a HUGEINT.
func AppendInt128(dst []byte, v int128.Int) []byte {
	if v.Hi < 0 {
		dst = append(dst, '-')
	}
	return appendUnsigned(dst, v.Abs())
}

func appendUnsigned(dst []byte, v int128.Int) []byte {
	if v.Hi == 0 {
		return strconv.AppendUint(dst, v.Lo, 10)
	}
	high, low := v.QuoRem64(1e18)
	return AppendPadded(appendUnsigned(dst, high), int64(low), 18)
}

// AppendPadded writes a number that is not negative, with zeros before it up to that width.
func AppendPadded(dst []byte, v int64, width int) []byte {
	for limit, digits := int64(10), 1; digits < width; limit, digits = limit*10, digits+1 {
		if v < limit {
			dst = append(dst, '0')
		}
	}
	return AppendInt(dst, v)
}

// AppendDecimal writes a DECIMAL(precision, scale) from its unscaled value. A type with no room for
// a whole digit gets no zero before the point.
func AppendDecimal(dst []byte, v int128.Int, precision, scale int) []byte {
	if v.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [40]byte
	digits := appendUnsigned(buffer[:0], v.Abs())
	whole := max(len(digits)-scale, 0)
	dst = append(dst, digits[:whole]...)
	if scale == 0 {
		return dst
	}
	if whole == 0 && precision > scale {
		dst = append(dst, '0')
	}
	dst = append(dst, '.')
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

// ParseInt reads what ParseInt128 does, if it fits.
func ParseInt(s []byte) (int64, bool) {
	if v, places, ok := plainNumber(s); ok && places < 0 {
		return v, true
	}
	wide, ok := ParseInt128(s)
	return wide.Int64(), ok && wide.IsInt64()
}

// ParseInt128 reads a numeral, rounding halves away from zero, or unsigned digits after 0x or 0b.
func ParseInt128(s []byte) (int128.Int, bool) {
	s = trimSpace(s)
	if len(s) > 2 && s[0] == '0' {
		switch s[1] | 0x20 {
		case 'x':
			return parseRadix(s[2:], 16)
		case 'b':
			return parseRadix(s[2:], 2)
		}
	}
	return parseScaled(s, 0)
}

func parseRadix(s []byte, radix int) (v int128.Int, ok bool) {
	for i, c := range s {
		if c == '_' && i > 0 && i < len(s)-1 && s[i-1] != '_' {
			continue
		}
		digit := hexDigit(c)
		if v, ok = v.MulChecked(int128.From(int64(radix))); !ok || digit >= radix {
			return int128.Int{}, false
		}
		v.Lo += uint64(digit)
	}
	return v, true
}

// hexDigit is 16 for anything else.
func hexDigit(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case c|0x20-'a' < 6:
		return int(c|0x20-'a') + 10
	}
	return 16
}

// ParseDecimal reads a numeral as the unscaled value of a DECIMAL(precision, scale), rounding
// halves away from zero.
func ParseDecimal(s []byte, precision, scale int) (v int128.Int, ok bool) {
	if digits, places, plain := plainNumber(s); plain && places <= scale {
		v, ok = int128.From(digits).MulChecked(int128.Pow10(scale - max(places, 0)))
	} else {
		v, ok = parseScaled(trimSpace(s), scale)
	}
	return v, ok && v != int128.Min && v.Abs().Less(int128.Pow10(precision))
}

// plainNumber reads the commonest numerals: at most 18 characters of digits with one optional point,
// after an optional minus. places is -1 where there is no point.
func plainNumber(s []byte) (digits int64, places int, ok bool) {
	negative := len(s) > 0 && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if len(s) == 0 || len(s) > 18 {
		return 0, 0, false
	}
	places = -1
	for i, c := range s {
		switch {
		case isDigit(c):
			digits = digits*10 + int64(c-'0')
		case c == '.' && places < 0 && len(s) > 1:
			places = len(s) - 1 - i
		default:
			return 0, 0, false
		}
	}
	if negative {
		digits = -digits
	}
	return digits, places, true
}

// numeral is [+-] digits [. digits] [e [+-] digits], with a digit on at least one side of the point.
// An underscore may stand between two digits.
type numeral struct {
	negative    bool
	mantissa    []byte // with its point and underscores
	wholeDigits int    // how many digits lie before the point once the exponent has moved it
}

func scanNumeral(s []byte) (n numeral, ok bool) {
	n.negative, s = cutSign(s)
	whole, rest := skipDigits(s)
	fraction := 0
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = skipDigits(rest[1:])
	}
	n.mantissa, n.wholeDigits = s[:len(s)-len(rest)], whole
	if len(rest) > 0 && rest[0]|0x20 == 'e' {
		negative, digits := cutSign(rest[1:])
		count, after := skipDigits(digits)
		if count == 0 || len(after) > 0 {
			return n, false
		}
		exponent := 0
		for _, c := range digits {
			if c != '_' {
				exponent = min(exponent*10+int(c-'0'), 1e8)
			}
		}
		if negative {
			exponent = -exponent
		}
		n.wholeDigits, rest = whole+exponent, nil
	}
	return n, whole+fraction > 0 && len(rest) == 0
}

func cutSign(s []byte) (negative bool, rest []byte) {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

func skipDigits(s []byte) (count int, rest []byte) {
	for len(s) > 0 && isDigit(s[0]) {
		count, s = count+1, s[1:]
		if len(s) > 1 && s[0] == '_' && isDigit(s[1]) {
			s = s[1:]
		}
	}
	return count, s
}

// parseScaled is a numeral times 10^scale, rounded by the first digit that is dropped.
func parseScaled(s []byte, scale int) (int128.Int, bool) {
	n, ok := scanNumeral(s)
	sign, ten := int64(1), int128.From(10)
	if n.negative {
		sign = -1
	}
	var v int128.Int
	wanted := n.wholeDigits + scale
	for _, c := range n.mantissa {
		if !ok || wanted < 0 {
			break
		}
		if !isDigit(c) {
			continue
		}
		if wanted--; wanted >= 0 {
			if v, ok = v.MulChecked(ten); ok {
				v, ok = v.AddChecked(int128.From(sign * int64(c-'0')))
			}
		} else if c >= '5' {
			v, ok = v.AddChecked(int128.From(sign))
		}
	}
	for ; ok && wanted > 0 && v != (int128.Int{}); wanted-- {
		v, ok = v.MulChecked(ten)
	}
	return v, ok
}
