package cells

import (
	"encoding/binary"

	"github.com/gsql/gsql/internal/civil"
)

// Nearly every cell of a large file is spelled in one of a few ways, which are recognised here at a
// fraction of the cost of a full classification.

// familiar counts the leading cells that would add nothing to the evidence.
func (e *Evidence) familiar(options *Options, cells [][]byte) int {
	if e.seen&hasValue == 0 || options.hasLayout() {
		return 0
	}
	switch open := anyReading &^ e.ruledOut; {
	case open&asComma != 0 && e.seen&hasWhole == 0:
		return 0
	case open&^(asPoint|asComma) == 0:
		fractions := open == asDouble && e.seen&hasPoint != 0 && options.decimal != ','
		for i, cell := range cells {
			if len(cell) > 0 && !isCommonNumber(cell, fractions) {
				return i
			}
		}
	case open&^asMoment == 0:
		for i, cell := range cells {
			if _, ok := isoDate(cell); !ok && len(cell) > 0 {
				return i
			}
		}
	default:
		return 0
	}
	return len(cells)
}

// isCommonNumber accepts a BIGINT with no leading zero, and then a fraction if those are allowed.
func isCommonNumber(cell []byte, fractions bool) bool {
	if cell[0] == '-' {
		cell = cell[1:]
	}
	digits := countDigits(cell)
	if digits == 0 || digits > 1 && cell[0] == '0' || digits >= len(maxBigInt) && (digits > len(maxBigInt) || string(cell[:digits]) > maxBigInt) {
		return false
	}
	rest := cell[digits:]
	return len(rest) == 0 || fractions && len(rest) > 1 && rest[0] == '.' && countDigits(rest[1:]) == len(rest)-1
}

// isoDate reads exactly YYYY-MM-DD, from the year 1 on.
func isoDate(cell []byte) (days int32, ok bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if len(cell) != len("2000-01-01") || cell[4] != '-' || cell[7] != '-' {
		return 0, false
	}
	digits := (uint64(binary.LittleEndian.Uint32(cell)) | uint64(binary.LittleEndian.Uint16(cell[5:]))<<32 |
		uint64(binary.LittleEndian.Uint16(cell[8:]))<<48) ^ ones*'0'
	if (digits|(digits+ones*(0x80-10)))&tops != 0 {
		return 0, false
	}
	pairs := 10*digits + digits>>8
	year := int64(100*(pairs&0xff) + pairs>>16&0xff)
	days, ok = civil.Date(year, int64(pairs>>32&0xff), int64(pairs>>48&0xff))
	return days, ok && year > 0
}
