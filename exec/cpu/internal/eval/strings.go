package eval

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

func length(c *call) {
	s, out := c.textArg(0), c.outInts()
	if s.isPlainASCII() {
		eachPair(out, s.offsets[1:], s.offsets, func(end, start int64) int64 { return end - start })
		return
	}
	for _, row := range c.live() {
		out[row] = countChars(s.at(row))
	}
}

func octetLength(c *call) {
	s, out := c.textArg(0), c.outInts()
	for _, row := range c.live() {
		out[row] = int64(len(s.at(row)))
	}
}

func concatenate(c *call) {
	operands := make([]*texts, len(c.args))
	for i := range operands {
		operands[i] = c.textArg(i)
	}
	c.writeStrings(func(dst []byte, row int32) []byte {
		for _, operand := range operands {
			dst = c.appendText(dst, operand.at(row))
		}
		return dst
	})
}

// measure is the kernel of a function from two strings to a BIGINT.
func measure(apply func(a, b []byte) int64) kernel {
	return func(c *call) {
		a, b, out := c.textArg(0), c.textArg(1), c.outInts()
		for _, row := range c.live() {
			out[row] = apply(a.at(row), b.at(row))
		}
	}
}

func strpos(s, needle []byte) int64 {
	at := bytes.Index(s, needle)
	if at < 0 {
		return 0
	}
	return countChars(s[:at]) + 1
}

// substring takes count characters from a position, or those before it if count is negative.
// Position 0 lies just before the string, and a negative one counts from its end. Only then is the
// span cut to the string. Both numbers must lie from -2^32 up to 2^32.
func substring(c *call) {
	const limit = 1 << 32
	operand, positions := c.textArg(0), c.intArg(1)
	var counts []int64
	if len(c.args) > 2 {
		counts = c.intArg(2)
	}
	c.writeStrings(func(dst []byte, row int32) []byte {
		s, position, count := operand.at(row), positions[row], int64(limit-1)
		if counts != nil {
			count = counts[row]
		}
		if min(position, count) < -limit || max(position, count) >= limit {
			c.fail(int(row), "argument out of range")
			return dst
		}
		start := position - 1
		if position < 0 {
			start = countChars(s) + position
		}
		from, to := max(min(start, start+count), 0), max(start, start+count, 0)
		s = s[skipChars(s, from):]
		return c.appendText(dst, s[:skipChars(s, to-from)])
	})
}

func left(c *call) {
	operand, counts := c.textArg(0), c.intArg(1)
	c.writeStrings(func(dst []byte, row int32) []byte {
		s, count := operand.at(row), counts[row]
		if count < 0 {
			count += countChars(s)
		}
		return c.appendText(dst, s[:skipChars(s, count)])
	})
}

func right(c *call) {
	operand, counts := c.textArg(0), c.intArg(1)
	c.writeStrings(func(dst []byte, row int32) []byte {
		s, count := operand.at(row), counts[row]
		skipped := -max(count, -math.MaxInt64)
		if count >= 0 {
			skipped += countChars(s)
		}
		return c.appendText(dst, s[skipChars(s, skipped):])
	})
}

// transform is the kernel of a function from one string to another.
func transform(apply func(dst, s []byte) []byte) kernel {
	return func(c *call) {
		operand := c.textArg(0)
		c.writeStrings(func(dst []byte, row int32) []byte { return apply(dst, operand.at(row)) })
	}
}

// changeCase maps each character by Go's Unicode tables, and ASCII eight bytes at a time. The ASCII
// letters that change start at first.
func changeCase(first byte, change func(rune) rune) kernel {
	fromFirst, pastLast := uint64(0x80-first)*eachByte, uint64(0x80-first-26)*eachByte
	appendChanged := func(dst, s []byte) []byte {
		for len(s) > 0 {
			switch {
			case len(s) >= 8 && binary.LittleEndian.Uint64(s)&highBits == 0:
				word := binary.LittleEndian.Uint64(s)
				letters := (word + fromFirst) &^ (word + pastLast) & highBits
				dst, s = binary.LittleEndian.AppendUint64(dst, word^letters>>2), s[8:]
			case s[0] < utf8.RuneSelf:
				dst, s = append(dst, s[0]^flag(s[0]-first < 26)<<5), s[1:]
			default:
				char, size := utf8.DecodeRune(s)
				dst, s = utf8.AppendRune(dst, change(char)), s[size:]
			}
		}
		return dst
	}
	byRow := transform(appendChanged)
	return func(c *call) {
		operand := c.textArg(0)
		if !operand.isPlainASCII() {
			byRow(c)
			return
		}
		if !c.roomFor(len(operand.all())) {
			return
		}
		// No string changes its size, so they are all changed as one.
		offsets, start := temporary[int64](c.workspace, c.rows+1), operand.offsets[0]
		each(offsets, operand.offsets, func(offset int64) int64 { return offset - start })
		changed := appendChanged(slices.Grow(c.takeBuffer(), len(operand.all())), operand.all())
		c.out.Storage, c.out.Offsets, c.out.Values = types.Bytes, mem.Of(offsets), c.keepBuffer(changed)
	}
}

// toUpper adds DuckDB's capital sharp s.
func toUpper(char rune) rune {
	if char == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(char)
}

func reverse(dst, s []byte) []byte {
	for len(s) > 0 {
		if at := lastChar(s); at == len(s)-1 {
			dst, s = append(dst, s[at]), s[:at]
		} else {
			dst, s = append(dst, s[at:]...), s[:at]
		}
	}
	return dst
}

func trim(apply func(s []byte, chars string) []byte) kernel {
	return func(c *call) {
		operand, sets := c.textArg(0), c.textArg(1)
		chars := ""
		c.writeStrings(func(dst []byte, row int32) []byte {
			if chars != string(sets.at(row)) {
				chars = string(sets.at(row))
			}
			return c.appendText(dst, apply(operand.at(row), chars))
		})
	}
}

// pad fails if it needs padding and is given none.
func pad(atStart bool) kernel {
	return func(c *call) {
		operand, widths, fillers := c.textArg(0), c.intArg(1), c.textArg(2)
		c.writeStrings(func(dst []byte, row int32) []byte {
			s, filler := operand.at(row), fillers.at(row)
			s = s[:skipChars(s, widths[row])]
			missing, period := max(widths[row]-countChars(s), 0), countChars(filler)
			if missing == 0 {
				return c.appendText(dst, s)
			}
			if period == 0 {
				c.fail(int(row), "empty padding")
				return dst
			}
			if !atStart {
				dst = c.appendText(dst, s)
			}
			dst = c.appendText(c.appendRepeated(dst, filler, missing/period, row), filler[:skipChars(filler, missing%period)])
			if atStart {
				dst = c.appendText(dst, s)
			}
			return dst
		})
	}
}

func repeat(c *call) {
	operand, counts := c.textArg(0), c.intArg(1)
	c.writeStrings(func(dst []byte, row int32) []byte { return c.appendRepeated(dst, operand.at(row), counts[row], row) })
}

func (c *call) appendRepeated(dst, s []byte, count int64, row int32) []byte {
	switch {
	case count <= 0 || len(s) == 0:
	case count > maxStringBytes/int64(len(s)):
		c.fail(int(row), "string too long")
	case c.roomFor(len(dst) + int(count)*len(s)):
		start, size := len(dst), int(count)*len(s)
		// Each step doubles the text.
		for dst = append(slices.Grow(dst, size), s...); len(dst) < start+size; {
			dst = append(dst, dst[start:][:min(len(dst)-start, start+size-len(dst))]...)
		}
	}
	return dst
}

// replace changes nothing if the text to find is empty.
func replace(c *call) {
	operand, needles, replacements := c.textArg(0), c.textArg(1), c.textArg(2)
	c.writeStrings(func(dst []byte, row int32) []byte {
		s, needle, replacement := operand.at(row), needles.at(row), replacements.at(row)
		for len(needle) > 0 && c.err == nil {
			before, after, found := bytes.Cut(s, needle)
			if !found {
				break
			}
			dst, s = c.appendText(c.appendText(dst, before), replacement), after
		}
		return c.appendText(dst, s)
	})
}

func ascii(c *call) {
	operand, out := c.textArg(0), c.outInts()
	for _, row := range c.live() {
		char, size := utf8.DecodeRune(operand.at(row))
		out[row] = int64(char) * int64(flag(size > 0))
	}
}

func chr(c *call) {
	codePoints := c.intArg(0)
	c.writeStrings(func(dst []byte, row int32) []byte {
		if !utf8.ValidRune(rune(codePoints[row])) {
			c.fail(int(row), "invalid code point")
		}
		return utf8.AppendRune(dst, rune(codePoints[row]))
	})
}

// translate goes by a character's first place in the set, and drops one that has no partner.
func translate(c *call) {
	operand, sets, partners := c.textArg(0), c.textArg(1), c.textArg(2)
	c.writeStrings(func(dst []byte, row int32) []byte {
		for s := operand.at(row); len(s) > 0; {
			char := s[:skipChars(s, 1)]
			s = s[len(char):]
			if position := strpos(sets.at(row), char); position > 0 {
				char = partners.at(row)
				char = char[skipChars(char, position-1):]
				char = char[:skipChars(char, 1)]
			}
			dst = append(dst, char...)
		}
		return dst
	})
}
