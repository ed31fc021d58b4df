package csv

import (
	"encoding/binary"
	"math/bits"
)

// slots gives each field's column in a group, or -1. It is nil if regularRecord cannot read the data.
func (f *file) slots(data []byte, ordinals []int) []int {
	if f.trailingComment(data) >= 0 || len(f.delimiter) != 1 || f.delimiter[0] == ' ' || f.padded || f.skipEmptyRows || len(f.nulls) > 0 || f.width < 2 {
		return nil
	}
	slots := make([]int, f.width)
	for field := range slots {
		slots[field] = -1
	}
	for column, ordinal := range ordinals {
		if slots[ordinal] >= 0 {
			return nil
		}
		slots[ordinal] = column
	}
	return slots
}

// regularRecord is the fast way to read a record that has a field for each slot and nothing unusual.
// It fills that row of the columns. For any other record it returns false and stays where it was.
func (t *tokenizer) regularRecord(slots []int, columns [][][]byte, row int) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	data, at, delimiter, quote := t.data, t.at, t.delimiter[0], t.quote
	delimiters, first := ones*uint64(delimiter), t.at
	for field, slot := range slots {
		if len(data)-at < 8 {
			return false
		}
		var cell []byte
		if c := data[at]; (c == quote || c == ' ') && t.opensQuote(at) {
			if c != quote {
				return false
			}
			var err error
			cell, err = t.quoted(at + 1)
			if at, t.at = t.at, first; err != nil || len(cell) == 0 || at == len(data) {
				return false
			}
		} else {
			start := at
			for found := uint64(0); found == 0; at += bits.TrailingZeros64(found) >> 3 {
				if len(data)-at < 8 {
					return false
				}
				// The lowest flag marks the first byte that is the delimiter, or CR or below.
				word := binary.LittleEndian.Uint64(data[at:])
				other := word ^ delimiters
				found = ((other-ones)&^other | (word-ones*('\r'+1))&^word) & tops
			}
			if at > start {
				cell = data[start:at]
			}
		}
		if slot >= 0 {
			columns[slot][row] = cell
		}
		if field == len(slots)-1 {
			break
		}
		if data[at] != delimiter {
			return false
		}
		at++
	}
	if !isLineEnd(data[at]) {
		return false
	}
	t.at = at
	t.endLine()
	return true
}

// opensQuote reports whether the field at that position is quoted, perhaps after spaces.
func (t *tokenizer) opensQuote(at int) bool {
	for at < len(t.data) && t.data[at] == ' ' {
		at++
	}
	return at < len(t.data) && t.data[at] == t.quote && t.quote != 0
}
