package eval

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// cutPart splits off the first part. An empty separator makes each character a part.
func cutPart(s, separator []byte) (first, rest []byte, more bool) {
	if len(separator) > 0 {
		return bytes.Cut(s, separator)
	}
	size := skipChars(s, 1)
	return s[:size], s[size:], size < len(s)
}

// splitPart finds the parts from the left, even to count them from the right.
func splitPart(c *call) {
	operand, separators, positions := c.textArg(0), c.textArg(1), c.intArg(2)
	c.writeStrings(func(dst []byte, row int32) []byte {
		s, separator, position := operand.at(row), separators.at(row), positions[row]
		if position < 0 {
			position++
			for rest, more := s, true; more; position++ {
				_, rest, more = cutPart(rest, separator)
			}
		}
		for more := true; more && position > 0; position-- {
			var first []byte
			if first, s, more = cutPart(s, separator); position == 1 {
				return c.appendText(dst, first)
			}
		}
		return dst
	})
}

func stringSplit(c *call) {
	operand, separators := c.textArg(0), c.textArg(1)
	if c.out.Validity = c.args[0].Validity; c.args[1].constant && len(separators.at(0)) == 1 {
		c.splitAtByte(operand, separators.at(0)[0])
		return
	}
	c.writeStringLists(func(add func([]byte), row int32) {
		for s, more := operand.at(row), true; more && c.err == nil; {
			first := s
			if more = !c.args[1].IsNull(int(row)); more {
				first, s, more = cutPart(s, separators.at(row))
			}
			add(first)
		}
	})
}

// splitAtByte copies and searches eight bytes at a time, since parts are mostly too short to repay a call.
func (c *call) splitAtByte(operand *texts, separator byte) {
	size := 0
	for _, row := range c.live() {
		size += len(operand.at(row))
	}
	if !c.roomFor(size) {
		return
	}
	lists, valid := temporary[int64](c.workspace, c.rows+1), c.out.valid()
	data, ends := slices.Grow(c.takeBuffer(), size+8)[:size+8], append(c.partEnds[:0], 0)
	lists[0] = 0
	for row := range c.rows {
		if isValid(valid, row) && c.err == nil {
			s := operand.at(int32(row))
			if cap(ends)-len(ends) <= len(s) {
				parts := bytes.Count(s, []byte{separator}) + 1
				if !c.roomFor(size + 16*(len(ends)+parts)) {
					return
				}
				ends = slices.Grow(ends, parts)
			}
			ends = appendParts(ends, data, s, separator)
		}
		lists[row+1] = int64(len(ends) - 1)
	}
	c.partEnds = ends
	offsets := append(temporary[int64](c.workspace, len(ends))[:0], ends...)
	c.setList(lists, &batch.Vector{Type: c.out.Type.Element(), Storage: types.Bytes, Len: len(ends) - 1, Offsets: mem.Of(offsets), Values: c.keepBuffer(data[:ends[len(ends)-1]])})
}

// appendParts copies the parts of s to data, after the last of ends, and adds their own ends.
func appendParts(ends []int64, data, s []byte, separator byte) []int64 {
	used, pattern := int(ends[len(ends)-1]), uint64(separator)*eachByte
	for at := 0; at < len(s); {
		word := leadingWord(s[at:])
		binary.LittleEndian.PutUint64(data[used:], word)
		differing := word ^ pattern
		before, step := bits.TrailingZeros64((differing-eachByte)&^differing&highBits)/8, min(len(s)-at, 8)
		if before >= step {
			at, used = at+step, used+step
		} else {
			at, used = at+before+1, used+before
			ends = append(ends, int64(used))
		}
	}
	return append(ends, int64(used))
}

// leadingWord is the first eight bytes of s. Any past its end are arbitrary.
func leadingWord(s []byte) uint64 {
	if cap(s) >= 8 {
		return binary.LittleEndian.Uint64(s[:8])
	}
	var padded [8]byte
	copy(padded[:], s)
	return binary.LittleEndian.Uint64(padded[:])
}
