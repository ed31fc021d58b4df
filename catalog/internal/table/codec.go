package table

import (
	"encoding/binary"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

func appendBytes(record, bytes []byte) []byte {
	return append(binary.AppendUvarint(record, uint64(len(bytes))), bytes...)
}

// appendRowSet gives the range, and then its bitmap as runs of equal words, or no runs if no id is missing.
func appendRowSet(record []byte, s *rowSet) []byte {
	record = binary.AppendUvarint(binary.AppendUvarint(record, uint64(s.first)), uint64(s.end-s.first))
	for words := s.words; len(words) > 0; {
		run := 1
		for run < len(words) && words[run] == words[0] {
			run++
		}
		record, words = binary.LittleEndian.AppendUint64(binary.AppendUvarint(record, uint64(run)), words[0]), words[run:]
	}
	return append(record, 0)
}

// appendVector gives a vector's validity, and then its values at their full width, or its lengths and what they count.
func appendVector(record []byte, v *batch.Vector) []byte {
	v, _ = batch.Plain(&batch.Scratch{}, v) // which cannot fail
	var validity []byte
	if v.NullCount() > 0 {
		validity = make([]byte, (v.Len+7)/8)
		batch.CopyBits(validity, 0, v.Validity.Bytes(), v.ValidityOffset, v.Len)
	}
	record = appendBytes(record, validity)
	switch {
	case v.Len == 0:
	case v.Storage == types.Record:
		for _, field := range v.Children {
			record = appendVector(record, field)
		}
	case v.Storage == types.Bytes || v.Storage == types.Items:
		offsets := v.Positions()
		for row := range v.Len {
			record = binary.AppendUvarint(record, uint64(offsets[row+1]-offsets[row]))
		}
		if v.Storage == types.Items {
			return appendVector(record, v.Children[0].Slice(int(offsets[0]), int(offsets[v.Len])))
		}
		return append(record, v.Values.Bytes()[offsets[0]:offsets[v.Len]]...)
	default:
		return append(record, v.Values.Bytes()[:v.Len*v.Storage.Width()]...)
	}
	return record
}

// decoder reads a record. Once that has proved malformed, what it gives is meaningless.
type decoder struct {
	left   []byte
	failed bool
}

func (d *decoder) uvarint() uint64 {
	number, size := binary.Uvarint(d.left)
	if size <= 0 || number >= 1<<62 {
		d.failed = true
		return 0
	}
	d.left = d.left[size:]
	return number
}

func (d *decoder) take(size uint64) []byte {
	if size > uint64(len(d.left)) {
		d.failed = true
		return nil
	}
	taken := d.left[:size]
	d.left = d.left[size:]
	return taken
}

func (d *decoder) bytes() []byte { return d.take(d.uvarint()) }

// rowSet is never empty.
func (d *decoder) rowSet() *rowSet {
	first, span := int64(d.uvarint()), int64(d.uvarint())
	if span == 0 || span > maxSpan {
		d.failed, span = true, 1
	}
	run := d.uvarint()
	if run == 0 {
		return rowRange(first, first+span)
	}
	b := newRowBits(first, first+span)
	for left := b.words; run > 0; run = d.uvarint() {
		word := d.take(8)
		if d.failed = d.failed || run > uint64(len(left)); d.failed {
			break
		}
		for i := range run {
			left[i] = binary.LittleEndian.Uint64(word)
		}
		left = left[run:]
	}
	if s := b.set(); s.first == first && s.end == first+span {
		return s
	}
	d.failed = true
	return rowRange(first, first+1)
}

// vector is on the Go heap.
func (d *decoder) vector(t types.Type, rows int) *batch.Vector {
	validity := d.bytes()
	if d.failed = d.failed || rows > len(d.left) && t.Physical() != types.Record || len(validity) != 0 && len(validity) != (rows+7)/8; d.failed || rows == 0 {
		return batch.FromValues(t, nil)
	}
	v := &batch.Vector{Type: t, Storage: t.Physical(), Len: rows, Validity: aligned(validity)}
	switch v.Storage {
	case types.Record:
		for _, field := range t.Fields {
			v.Children = append(v.Children, d.vector(field.Type, rows))
		}
	case types.Bytes, types.Items:
		offsets := make([]int64, rows+1)
		for row := range rows {
			offsets[row+1] = offsets[row] + int64(min(d.uvarint(), batch.MaxRows))
		}
		if v.Offsets = mem.Of(offsets); v.Storage == types.Items {
			v.Children = []*batch.Vector{d.vector(t.Element(), int(offsets[rows]))}
		} else {
			v.Values = mem.Of(slices.Clone(d.take(uint64(offsets[rows]))))
		}
	default:
		v.Values = aligned(d.take(uint64(rows * v.Storage.Width())))
	}
	return v
}

// aligned copies bytes into whole words.
func aligned(bytes []byte) mem.Span {
	words := mem.Of(make([]uint64, (len(bytes)+7)/8))
	copy(words.Bytes(), bytes)
	return words
}
