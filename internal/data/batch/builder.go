package batch

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Builder copies host vectors of one type onto the end of a growing one. It keeps the narrowest
// storage that all of them fit, and dictionary codes while all share one dictionary.
type Builder struct {
	to       Allocator
	t        types.Type
	storage  types.Physical
	dict     *Vector
	started  bool // storage and dict are chosen
	rows     int
	bytes    int // of strings
	nullable bool

	// Room to make at the next growth.
	expectedRows, expectedBytes int

	validity, values, offsets mem.Span
	children                  []*Builder
	decoded                   Scratch
}

// NewBuilder starts an empty vector. Call Finish or Release.
func NewBuilder(to Allocator, t types.Type) *Builder {
	b := &Builder{to: to, t: t, storage: t.Physical()}
	for _, field := range t.Fields {
		b.children = append(b.children, NewBuilder(to, field.Type))
	}
	return b
}

// Len is the rows so far.
func (b *Builder) Len() int { return b.rows }

// Expect says how many rows there will be in all, which saves growing step by step.
func (b *Builder) Expect(rows int) {
	b.expectedRows = rows
	if b.t.ID == types.StructID {
		for _, child := range b.children {
			child.Expect(rows)
		}
	}
}

// Append copies all of v. After an error only Release may be called.
func (b *Builder) Append(v *Vector) error {
	if err := b.checkType(v); err != nil {
		return err
	}
	return b.append(v)
}

func (b *Builder) checkType(v *Vector) error {
	if !v.Type.Equal(b.t) {
		return sqlerr.New(sqlerr.Type, "cannot concatenate a column of type %s to one of type %s", v.Type, b.t)
	}
	return nil
}

func (b *Builder) append(v *Vector) (err error) {
	if v.Len == 0 {
		return nil
	}
	if b.rows+v.Len > MaxRows {
		return tooManyRows()
	}
	if err = b.admit(v); err != nil {
		return err
	}
	if v.Dict != b.dict {
		b.decoded.Reset()
		if v, err = Plain(&b.decoded, v); err != nil {
			return err
		}
	}
	if err = b.appendValidity(v); err != nil {
		return err
	}
	switch b.storage {
	case types.Bytes:
		err = b.appendStrings(v)
	case types.Items:
		positions := v.Positions()
		if err = b.appendOffsets(positions, b.children[0].rows); err == nil {
			err = b.children[0].append(v.Children[0].Slice(int(positions[0]), int(positions[v.Len])))
		}
	case types.Record:
		for i := 0; i < len(b.children) && err == nil; i++ {
			err = b.children[i].append(v.Children[i])
		}
	default:
		width := b.storage.Width()
		if err = b.grow(&b.values, b.rows*width, (b.rows+v.Len)*width, b.expectedRows*width); err == nil {
			Convert(b.values.Slice(b.rows*width, b.values.Len()), b.storage, v)
		}
	}
	b.rows += v.Len
	return err
}

// admit changes to an encoding that can hold v too.
func (b *Builder) admit(v *Vector) error {
	switch {
	case !b.started:
		b.started, b.storage, b.dict = true, v.Storage, share(b.to, v.Dict)
	case b.dict != nil && v.Dict != b.dict:
		return b.recode(types.Bytes)
	case b.storage.IsInteger() && v.Storage > b.storage:
		return b.recode(v.Storage)
	}
	return nil
}

// recode widens the rows so far, or for Bytes decodes them.
func (b *Builder) recode(storage types.Physical) (err error) {
	old := &Vector{Type: b.t, Storage: b.storage, Len: b.rows, Values: b.values, Dict: b.dict, Validity: b.validity}
	defer old.Values.Release()
	b.storage, b.values = storage, mem.Span{}
	if storage == types.Bytes {
		defer b.releaseDict()
	}
	switch {
	case b.rows == 0:
	case storage == types.Bytes:
		plain := Vector{Len: b.rows}
		err = plainInto(b.to, &plain, old)
		b.values, b.offsets, b.bytes = plain.Values, plain.Offsets, plain.Values.Len()
	default:
		if err = b.grow(&b.values, 0, b.rows*storage.Width(), b.expectedRows*storage.Width()); err == nil {
			Convert(b.values, storage, old)
		}
	}
	return err
}

func (b *Builder) releaseDict() {
	if counted(b.to) {
		b.dict.Release()
	}
	b.dict = nil
}

// grow makes a buffer hold needed bytes, keeping those used.
func (b *Builder) grow(buffer *mem.Span, used, needed, expected int) error {
	if needed <= buffer.Len() {
		return nil
	}
	size := expected
	if needed > expected {
		size = max(needed, 2*buffer.Len())
	}
	grown, err := b.to.Alloc(size)
	if err != nil {
		return err
	}
	copy(grown.Bytes(), buffer.Bytes()[:used])
	buffer.Release()
	*buffer = grown
	return nil
}

func (b *Builder) appendValidity(v *Vector) error {
	if !b.nullable && v.NullCount() == 0 {
		return nil
	}
	if err := b.grow(&b.validity, b.validity.Len(), BitmapBytes(b.rows+v.Len), BitmapBytes(b.expectedRows)); err != nil {
		return err
	}
	bitmap := b.validity.Bytes()
	if !b.nullable {
		b.nullable = true
		FillBits(bitmap, 0, b.rows, true)
	}
	CopyValidity(bitmap, b.rows, v, 0, v.Len)
	return nil
}

func (b *Builder) appendOffsets(positions []int64, base int) error {
	if err := b.grow(&b.offsets, 8*b.rows, 8*(b.rows+len(positions)), 8*(b.expectedRows+1)); err != nil {
		return err
	}
	offsets, shift := mem.View[int64](b.offsets)[b.rows:][:len(positions)], int64(base)-positions[0]
	for i, position := range positions {
		offsets[i] = position + shift
	}
	return nil
}

func (b *Builder) appendStrings(v *Vector) error {
	positions := v.Positions()
	text := v.Values.Bytes()[positions[0]:positions[v.Len]]
	if err := b.appendOffsets(positions, b.bytes); err != nil {
		return err
	}
	if err := b.grow(&b.values, b.bytes, b.bytes+len(text), b.expectedBytes); err != nil {
		return err
	}
	b.bytes += copy(b.values.Bytes()[b.bytes:], text)
	return nil
}

// View borrows the rows so far, until the builder is next changed.
func (b *Builder) View() *Vector {
	v := &Vector{Type: b.t, Storage: b.storage, Len: b.rows, Dict: b.dict}
	if b.nullable {
		v.Validity = b.validity.Slice(0, BitmapBytes(b.rows))
	}
	v.Values = b.values.Slice(0, b.bytes+b.rows*b.storage.Width())
	if b.storage == types.Bytes || b.storage == types.Items {
		if b.rows == 0 {
			v.Offsets = mem.Of([]int64{0})
		} else {
			v.Offsets = b.offsets.Slice(0, 8*(b.rows+1))
		}
	}
	for _, child := range b.children {
		v.Children = append(v.Children, child.View())
	}
	return v
}

// Finish hands the vector over, and leaves the builder empty and ready for another.
func (b *Builder) Finish() *Vector {
	v := b.View()
	b.forget()
	return v
}

// Release frees the rows so far, and leaves the builder empty.
func (b *Builder) Release() {
	b.validity.Release()
	b.values.Release()
	b.offsets.Release()
	b.releaseDict()
	for _, child := range b.children {
		child.Release()
	}
	b.forget()
}

func (b *Builder) forget() {
	*b = Builder{to: b.to, t: b.t, storage: b.t.Physical(), children: b.children, decoded: b.decoded, expectedRows: b.expectedRows}
	for _, child := range b.children {
		child.forget()
	}
}
