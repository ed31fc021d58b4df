package aggregate

import (
	"bytes"
	"context"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/value"
)

// textExtremes serve strings, and lists and structs by their comparable form.
type textExtremes struct {
	plain[textExtreme]
	extremeOf
	ctx    context.Context
	arena  column.Array[byte]
	nested []nestedExtreme // by group

	// While there is one group, offered has a bit for each entry of dict that it has been offered.
	dict    *batch.Vector
	offered column.Array[uint64]
}

// nestedExtreme is a Value, unless that would be too large.
type nestedExtreme struct {
	short value.Value
	long  *batch.Vector // one row, on the Go heap
}

func keepNested(v *batch.Vector, row, comparableBytes int) (kept nestedExtreme, err error) {
	const long = 64 << 10
	if comparableBytes < long {
		return nestedExtreme{short: v.Value(row)}, nil
	}
	if kept.long, err = batch.Copy(&batch.Scratch{}, v.Slice(row, row+1)); err == nil {
		kept.long, err = batch.Plain(&batch.Scratch{}, kept.long)
	}
	return kept, err
}

func (s *textExtremes) nestedResult(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	var pieces []*batch.Vector
	short := make([]value.Value, 0, len(groups))
	for _, group := range groups {
		if kept := &s.nested[group]; kept.long == nil {
			short = append(short, kept.short)
		} else {
			pieces, short = append(pieces, batch.FromValues(s.t, short), kept.long), short[:0]
		}
	}
	if pieces == nil {
		return batch.FromValues(s.t, short), nil
	}
	return batch.Concat(scratch, s.t, append(pieces, batch.FromValues(s.t, short))...)
}

// textExtreme is a place in the arena. It doubles when outgrown, which bounds the waste.
type textExtreme struct {
	start, size int
	room        int // 0 for no rows
}

func (s *textExtremes) extend(size int) error {
	for s.t.IsNested() && len(s.nested) < size {
		s.nested = append(s.nested, nestedExtreme{short: value.Null(s.t)})
	}
	return s.plain.extend(size)
}

// valueBytes is roughly what the values take, beside the cells.
func (s *textExtremes) valueBytes() int {
	if s.t.IsNested() {
		const decodedPerByte = 12
		return decodedPerByte * len(s.arena.Values)
	}
	return s.arena.Bytes()
}

func (s *textExtremes) best(group int32) []byte {
	cell := s.cells.Values[group]
	return s.arena.Values[cell.start : cell.start+cell.size]
}

func (s *textExtremes) offer(group int32, text []byte) (taken bool, err error) {
	cell := &s.cells.Values[group]
	if cell.room > 0 && !s.beats(bytes.Compare(text, s.best(group))) {
		return false, nil
	}
	if cell.room < max(len(text), 1) {
		start, room := len(s.arena.Values), max(len(text), 2*cell.room, 1)
		if err := s.arena.Extend(s.memory, start+room); err != nil {
			return false, err
		}
		cell.start, cell.room = start, room
	}
	cell.size = copy(s.arena.Values[cell.start:], text)
	return true, nil
}

func (s *textExtremes) add(scratch *batch.Scratch, in *batch.Batch, to assignment) (err error) {
	v := in.Columns[s.input]
	texts := v
	if s.t.IsNested() {
		if texts, err = column.Comparable(s.ctx, scratch, v); err != nil {
			return err
		}
	} else if v.Dict != nil && v.Dict.IsBeyondCache() {
		if len(s.cells.Values) == 2 {
			return s.addNewEntries(scratch, v, to.groups)
		}
		if texts, err = batch.Plain(scratch, v); err != nil {
			return err
		}
	}
	for row, group := range to.groups {
		if group == 0 {
			continue
		}
		if taken, err := s.offer(group, texts.Bytes(row)); err != nil {
			return err
		} else if taken && s.t.IsNested() {
			if s.nested[group], err = keepNested(v, row, len(texts.Bytes(row))); err != nil {
				return err
			}
		}
	}
	return nil
}

// addNewEntries is add for one group and a large dictionary, each of whose strings is a cache miss to read.
func (s *textExtremes) addNewEntries(scratch *batch.Scratch, v *batch.Vector, groups []int32) error {
	if v.Dict != s.dict {
		if err := s.offered.Zeroed(s.memory, (v.Dict.Len+63)/64); err != nil {
			return err
		}
		s.dict = v.Dict
	}
	codes, count := batch.Codes(batch.Temporary[int32](scratch, v.Len), v), 0
	for row, code := range codes {
		if groups[row] != 0 {
			word := &s.offered.Values[code>>6]
			codes[count] = code
			count += int(^*word >> (code & 63) & 1)
			*word |= 1 << (code & 63)
		}
	}
	texts, err := batch.Gather(scratch, v.Dict, codes[:count])
	for i := 0; err == nil && i < count; i++ {
		_, err = s.offer(1, texts.Bytes(i))
	}
	return err
}

func (s *textExtremes) merge(other state, from, into []int32) error {
	source := other.(*textExtremes)
	for i, group := range into {
		if source.cells.Values[from[i]].room == 0 {
			continue
		}
		if taken, err := s.offer(group, source.best(from[i])); err != nil {
			return err
		} else if taken && s.t.IsNested() {
			s.nested[group] = source.nested[from[i]]
		}
	}
	return nil
}

func (s *textExtremes) result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error) {
	if s.t.IsNested() {
		return s.nestedResult(scratch, groups)
	}
	text := column.Text{Offsets: batch.Temporary[int64](scratch, len(groups)+1)}
	text.Offsets[0] = 0
	for i, group := range groups {
		text.Offsets[i+1] = text.Offsets[i] + int64(s.cells.Values[group].size)
	}
	text.Data = batch.Temporary[byte](scratch, int(text.Offsets[len(groups)]))
	for i, group := range groups {
		copy(text.At(i), s.best(group))
	}
	return text.Vector(scratch, s.t), nil
}

func (s *textExtremes) release() {
	s.cells.Release()
	s.arena.Release()
	s.offered.Release()
}
