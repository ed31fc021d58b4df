package cells

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
)

const (
	maxBigInt     = "9223372036854775807"
	hugeIntDigits = 39

	// centDigits is the most digits before the point that leave a DOUBLE room for hundredths.
	centDigits = 13
)

// withoutMinus removes a leading minus sign: the ASCII one, or the typographic U+2212.
func withoutMinus(cell []byte) []byte {
	if len(cell) > 0 && cell[0] == '-' {
		return cell[1:]
	}
	return bytes.TrimPrefix(cell, []byte("\u2212"))
}

// isPlainFraction reports whether rest is a point followed by digits that cannot be a group of thousands.
func isPlainFraction(rest []byte) bool {
	return len(rest) > 1 && len(rest) != len(".000") && rest[0] == '.' && countDigits(rest[1:]) == len(rest)-1
}

// parseBigInt parses as CAST does, but is faster for numbers that need all 64 bits.
func parseBigInt(cell []byte) (int64, bool) {
	if len(cell) >= len(maxBigInt) {
		if number, err := strconv.ParseInt(unsafe.String(&cell[0], len(cell)), 10, 64); err == nil {
			return number, true
		}
	}
	return text.ParseInt(cell)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func countDigits(cell []byte) (count int) {
	for count+8 <= len(cell) && notDigits(word(cell[count:])^zeros) == 0 {
		count += 8
	}
	for count < len(cell) && isDigit(cell[count]) {
		count++
	}
	return count
}

// classifyNumber is stricter than CAST: 007 and +44 are labels, whose spelling must be kept.
func (o *Options) classifyNumber(cell []byte) (fits reading, seen feature) {
	unsigned := withoutMinus(cell)
	digits := countDigits(unsigned)
	if len(cell)-len(unsigned) > 1 {
		seen = hasLocalForm
	}
	switch {
	case digits > 1 && unsigned[0] == '0':
		return 0, 0
	case digits == len(unsigned) && digits > 0 && isBelow2To53(unsigned):
		return asPoint | asComma, seen
	case o.decimal != ',' && digits <= centDigits && isPlainFraction(unsigned[digits:]):
		return asDouble, seen | hasPoint
	case digits == 0 && isWord(unsigned, "nan", "inf", "infinity"):
		return asDouble | asCommaDouble, seen
	}
	if o.decimal != ',' {
		fits = o.sizeIn(asPoint, cell, unsigned, digits)
	}
	if o.decimal != '.' {
		fits |= o.sizeIn(asComma, cell, unsigned, digits) << commaShift
	}
	if fits == 0 {
		return 0, 0
	}
	for _, c := range unsigned[digits:] {
		switch c {
		case '.':
			seen |= hasPoint
		case ',':
			seen |= hasComma
		}
	}
	if seen&hasComma != 0 && fits&asPoint != 0 && (digits < 3 || seen&hasPoint != 0 || bytes.Contains(unsigned, []byte(",0"))) {
		seen |= hasGroups
	}
	if seen&hasComma != 0 && fits&asComma == 0 {
		seen |= hasOnlyPoint
	} else if seen&hasPoint != 0 && fits&asPoint == 0 {
		seen |= hasOnlyComma
	}
	if fits&(asHugeInt|asCommaHugeInt) == 0 && len(unsigned) > centDigits {
		style := asPoint
		if fits&asPoint == 0 {
			style = asComma
		}
		var buffer [64]byte
		if IsTooLargeForItsFraction(o.respell(buffer[:0], unsigned, style)) {
			seen |= hasLostCents
		}
	}
	return fits, seen
}

func (o *Options) separators(style reading) (decimal, thousands byte) {
	decimal, thousands = '.', ','
	if style == asComma {
		decimal, thousands = ',', '.'
	}
	if o.thousands != 0 {
		thousands = o.thousands
	}
	return decimal, thousands
}

// cutNoBreakSpace returns what follows a leading no-break space, or nil if there is none. Such a space may separate
// thousands if the options name a space as the separator, or if the style has a decimal comma.
func (o *Options) cutNoBreakSpace(rest []byte, style reading) []byte {
	if o.thousands == ' ' || o.thousands == 0 && style == asComma {
		for _, space := range [...]string{"\u00a0", "\u202f"} {
			if after, found := bytes.CutPrefix(rest, []byte(space)); found {
				return after
			}
		}
	}
	return nil
}

// sizeIn says which of asBigInt, asHugeInt and asDouble can hold the number, when it is read in the given style.
func (o *Options) sizeIn(style reading, cell, unsigned []byte, digits int) reading {
	decimal, thousands := o.separators(style)
	rest := unsigned[digits:]
	if digits >= 1 && digits <= 3 && unsigned[0] != '0' {
		for len(rest) >= len(",000") {
			group := rest[1:]
			if rest[0] != thousands {
				group = o.cutNoBreakSpace(rest, style)
			}
			if countDigits(group) != 3 {
				break
			}
			rest, digits = group[3:], digits+3
		}
	}
	if len(rest) == 0 && digits > 0 {
		if digits > hugeIntDigits && unsigned[0] != '0' {
			return 0
		}
		var buffer [64]byte
		whole, ok := text.ParseInt128(o.respell(buffer[:0], cell, style))
		if !ok {
			return 0
		}
		fits := asHugeInt
		if whole.IsInt64() {
			fits |= asBigInt
		}
		if SurvivesAsDouble(whole) {
			fits |= asDouble
		}
		return fits
	}
	if len(rest) > 0 && rest[0] == decimal {
		places := countDigits(rest[1:])
		rest, digits = rest[1+places:], digits+places
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		if rest = rest[1:]; len(rest) > 1 && (rest[0] == '-' || rest[0] == '+') {
			rest = rest[1:]
		}
		rest = rest[countDigits(rest):]
	}
	if len(rest) > 0 || digits == 0 {
		return 0
	}
	return asDouble
}

// isBelow2To53 is a quick test of some digits. A DOUBLE holds every whole number that passes it.
func isBelow2To53(digits []byte) bool {
	return len(digits) < 16 || len(digits) == 16 && digits[0] < '9'
}

// SurvivesAsDouble reports whether a whole number is a DOUBLE, or else the shortest digits of one and then zeros, as
// JavaScript prints those.
func SurvivesAsDouble(whole int128.Int) bool {
	nearest := whole.Float64()
	if exact, _ := int128.FromFloat64(nearest); exact == whole {
		return true
	}
	return strconv.FormatFloat(nearest, 'f', -1, 64) == whole.String()
}

// IsTooLargeForItsFraction reports a number such as 12345678901234567.89, of which a DOUBLE would change the hundredths.
// One that was printed from a DOUBLE is not such a number. Nor is a small one with many places, such as a third,
// whose last digits nobody expects to keep.
func IsTooLargeForItsFraction(number []byte) bool {
	number = withoutMinus(number)
	digits := countDigits(number)
	places := len(number) - digits - 1
	if digits <= centDigits || places < 1 || number[digits] != '.' || countDigits(number[digits+1:]) != places {
		return false
	}
	written := string(number)
	nearest, _ := strconv.ParseFloat(written, 64)
	shortest := strings.TrimSuffix(strings.TrimRight(written, "0"), ".")
	return strconv.FormatFloat(nearest, 'f', -1, 64) != shortest && strconv.FormatFloat(nearest, 'f', places, 64) != written
}

// respell appends a well-formed number to dst, rewritten in the form that CAST reads.
func (o *Options) respell(dst, cell []byte, style reading) []byte {
	decimal, thousands := o.separators(style)
	if unsigned := withoutMinus(cell); len(unsigned) < len(cell) {
		dst, cell = append(dst, '-'), unsigned
	}
	for _, c := range cell {
		if c == decimal {
			dst = append(dst, '.')
		} else if c != thousands && c < utf8.RuneSelf {
			dst = append(dst, c)
		}
	}
	return dst
}

// wellFormed reports whether a number's separators are all in places that the style allows.
func (o *Options) wellFormed(cell []byte, style reading) bool {
	unsigned := withoutMinus(bytes.TrimPrefix(cell, []byte{'+'}))
	return o.sizeIn(style, cell, unsigned, countDigits(unsigned)) != 0
}

// PlainNumber respells a number that has the separators of the options as CAST reads it. It leaves other cells alone.
func (o *Options) PlainNumber(cell []byte) []byte {
	if number, style := trim(cell), o.Plain().style; len(number) > 0 && style != 0 && o.wellFormed(number, style) {
		return o.respell(nil, number, style)
	}
	return cell
}
