package eval

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/data/int128"
)

// decoding is transform for a function that refuses some strings.
func decoding(reason string, apply func(dst, s []byte) ([]byte, bool)) kernel {
	return func(c *call) {
		operand := c.textArg(0)
		c.writeStrings(func(dst []byte, row int32) []byte {
			extended, ok := apply(dst, operand.at(row))
			if !ok {
				c.fail(int(row), reason)
				return dst
			}
			return extended
		})
	}
}

func fromBase64(dst, s []byte) ([]byte, bool) {
	dst, err := base64.StdEncoding.AppendDecode(dst, s)
	return dst, err == nil
}

// fromDigits reads bytes of that many digits each. The first may have fewer.
func fromDigits(base, width int) func(dst, s []byte) ([]byte, bool) {
	return func(dst, s []byte) ([]byte, bool) {
		for len(s) > 0 {
			count := (len(s)-1)%width + 1
			v, err := strconv.ParseUint(string(s[:count]), base, 8)
			if err != nil {
				return dst, false
			}
			dst, s = append(dst, byte(v)), s[count:]
		}
		return dst, true
	}
}

func inBinary(c *call) {
	if c.args[0].Type.IsInteger() {
		numbers := c.intArg(0)
		c.writeStrings(func(dst []byte, row int32) []byte { return strconv.AppendUint(dst, uint64(numbers[row]), 2) })
		return
	}
	transform(func(dst, s []byte) []byte {
		for _, b := range s {
			dst = fmt.Appendf(dst, "%08b", b)
		}
		return dst
	})(c)
}

func toBase(c *call) {
	numbers, bases, widths := c.intArg(0), c.intArg(1), c.intArg(2)
	c.writeStrings(func(dst []byte, row int32) []byte {
		if numbers[row] < 0 || bases[row] < 2 || bases[row] > 36 || widths[row] < 0 || widths[row] > 64 {
			c.fail(int(row), "argument out of range")
			return dst
		}
		return fmt.Appendf(dst, "%0*s", widths[row], strings.ToUpper(strconv.FormatInt(numbers[row], int(bases[row]))))
	})
}

func decodeText(c *call) {
	operand, modes := c.textArg(0), c.textArg(1)
	c.writeStrings(func(dst []byte, row int32) []byte {
		s, mode := operand.at(row), strings.ToLower(string(modes.at(row)))
		if utf8.Valid(s) {
			return append(dst, s...)
		}
		if mode != "replace" && mode != "ignore" {
			c.fail(int(row), "invalid UTF-8")
			return dst
		}
		for len(s) > 0 {
			char, size := utf8.DecodeRune(s)
			if char != utf8.RuneError || size > 1 {
				dst = append(dst, s[:size]...)
			} else if mode == "replace" {
				dst = append(dst, '?')
			}
			s = s[size:]
		}
		return dst
	})
}

func urlEncode(dst, s []byte) []byte {
	for _, b := range s {
		if b|0x20-'a' < 26 || b-'0' < 10 || strings.IndexByte("-._~", b) >= 0 {
			dst = append(dst, b)
		} else {
			dst = fmt.Appendf(dst, "%%%02X", b)
		}
	}
	return dst
}

// urlDecode keeps a % that starts no escape, which package url would refuse.
func urlDecode(dst, s []byte) ([]byte, bool) {
	start := len(dst)
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if extended, err := hex.AppendDecode(dst, s[i+1:i+3]); err == nil {
				dst, i = extended, i+2
				continue
			}
		}
		dst = append(dst, s[i])
	}
	return dst, utf8.Valid(dst[start:])
}

var sizeUnits = map[uint64][]string{1000: {"kB", "MB", "GB", "TB", "PB"}, 1024: {"KiB", "MiB", "GiB", "TiB", "PiB"}}

// formatSize gives one decimal place, rounded down.
func formatSize(c *call) {
	sizes, steps := c.intArg(0), c.intArg(1)
	c.writeStrings(func(dst []byte, row int32) []byte {
		size, step := uint64(sizes[row]), uint64(steps[row])
		if sizes[row] < 0 {
			dst, size = append(dst, '-'), -size
		}
		unit, tenths := "", uint64(0)
		for _, larger := range sizeUnits[step] {
			if size >= step {
				unit, size, tenths = larger, size/step, size%step*10/step
			}
		}
		switch {
		case unit != "":
			return fmt.Appendf(dst, "%d.%d %s", size, tenths, unit)
		case size == 1:
			return append(dst, "1 byte"...)
		}
		return fmt.Appendf(dst, "%d bytes", size)
	})
}

func parseSize(c *call) {
	operand, out := c.textArg(0), c.outWides()
	for _, row := range c.live() {
		spelled := strings.TrimSpace(string(operand.at(row)))
		digits := strings.TrimRightFunc(spelled, unicode.IsLetter)
		number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if number *= bytesIn(spelled[len(digits):]); err != nil || !(number >= 0 && number < 1<<64) {
			c.fail(int(row), "invalid size")
			continue
		}
		out[row], _ = int128.FromFloat64(math.Floor(number))
	}
}

// bytesIn is NaN for an unknown unit.
func bytesIn(unit string) float64 {
	if unit = strings.ToLower(unit); unit == "b" || unit == "byte" || unit == "bytes" {
		return 1
	}
	for step, units := range sizeUnits {
		if i := slices.IndexFunc(units, func(known string) bool { return strings.EqualFold(known, unit) }); i >= 0 {
			return math.Pow(float64(step), float64(i+1))
		}
	}
	return math.NaN()
}

func bar(c *call) {
	const full, widest = '█', 1000 // the seven characters after full are ever narrower eighths
	values, lows, highs, widths := c.doubleArg(0), c.doubleArg(1), c.doubleArg(2), c.doubleArg(3)
	c.writeStrings(func(dst []byte, row int32) []byte {
		v, low, high, width := values[row], lows[row], highs[row], widths[row]
		length := width * (v - low) / (high - low)
		switch {
		case !(v > low) || math.IsNaN(high):
			length = 0
		case v >= high:
			length = width
		}
		if !(width >= 1 && width <= widest) || !isFinite(length) {
			c.fail(int(row), "argument out of range")
			return dst
		}
		eighths := int(length * 8)
		for left := eighths; left > 0; left -= 8 {
			dst = utf8.AppendRune(dst, full+rune(max(8-left, 0)))
		}
		return append(dst, strings.Repeat(" ", max(int(width)-(eighths+7)/8, 0))...)
	})
}

func hexadecimal(c *call) {
	const digits = "0123456789ABCDEF"
	if c.args[0].Type.IsInteger() {
		numbers := c.intArg(0)
		c.writeStrings(func(dst []byte, row int32) []byte {
			v := uint64(numbers[row])
			for shift := (bits.Len64(v|1) - 1) &^ 3; shift >= 0; shift -= 4 {
				dst = append(dst, digits[v>>shift&15])
			}
			return dst
		})
		return
	}
	transform(func(dst, s []byte) []byte {
		for _, b := range s {
			dst = append(dst, digits[b>>4], digits[b&15])
		}
		return dst
	})(c)
}
