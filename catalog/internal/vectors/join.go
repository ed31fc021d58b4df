// Package vectors builds the host vectors of tables and file readers in pooled memory.
//
// A function that fills a result leaves in it whatever it has allocated, even when it fails, so
// that the caller's one Release is always right.
package vectors

import (
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
)

// Integer is the storage forms of up to 64 bits.
type Integer interface {
	int8 | int16 | int32 | int64
}

// Resize writes v's integers to target in another form, extending or truncating them.
func Resize(target mem.Span, form types.Physical, v *batch.Vector) {
	switch {
	case form == v.Storage:
		copy(target.Bytes(), v.Values.Bytes())
	case form == types.Int8:
		resizeTo(mem.View[int8](target), v)
	case form == types.Int16:
		resizeTo(mem.View[int16](target), v)
	case form == types.Int32:
		resizeTo(mem.View[int32](target), v)
	case form == types.Int64:
		resizeTo(mem.View[int64](target), v)
	default:
		wide := mem.View[int128.Int](target)
		for row := range v.Len {
			wide[row] = int128.From(v.Int(row))
		}
	}
}

func resizeTo[T Integer](target []T, v *batch.Vector) {
	switch v.Storage {
	case types.Int8:
		convert(target, batch.Values[int8](v))
	case types.Int16:
		convert(target, batch.Values[int16](v))
	case types.Int32:
		convert(target, batch.Values[int32](v))
	case types.Int64:
		convert(target, batch.Values[int64](v))
	default:
		for row, each := range batch.Values[int128.Int](v) {
			target[row] = T(each.Lo)
		}
	}
}

func convert[To, From Integer](target []To, source []From) {
	target = target[:len(source)]
	for row, each := range source {
		target[row] = To(each)
	}
}

// CodeForm is the narrowest form for the codes of a dictionary.
func CodeForm(entries int) types.Physical {
	return types.Narrowest(int128.From(0), int128.From(int64(entries-1)))
}

// JoinStrings fills result, whose Len is set, with the strings of the pieces, in the plain encoding.
func JoinStrings(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	result.Storage = types.Bytes
	if result.Offsets, err = pool.Alloc(8 * (result.Len + 1)); err != nil {
		return err
	}
	offsets, at := result.Positions(), 0
	offsets[0] = 0
	for _, piece := range pieces {
		if piece.Dict == nil {
			shiftOffsets(offsets[at:], piece)
		} else {
			for row := range piece.Len {
				offsets[at+row+1] = offsets[at+row]
				if !piece.IsNull(row) {
					offsets[at+row+1] += int64(len(piece.Bytes(row)))
				}
			}
		}
		at += piece.Len
	}
	if result.Values, err = pool.Alloc(int(offsets[at])); err != nil {
		return err
	}
	left := result.Values.Bytes()
	for _, piece := range pieces {
		if piece.Dict == nil {
			left = left[copy(left, piece.Values.Bytes()[piece.Positions()[0]:piece.Positions()[piece.Len]]):]
			continue
		}
		for row := range piece.Len {
			if !piece.IsNull(row) {
				left = left[copy(left, piece.Bytes(row)):]
			}
		}
	}
	return nil
}

// shiftOffsets continues offsets, whose first is set, with the lengths of piece's rows.
func shiftOffsets(offsets []int64, piece *batch.Vector) {
	shift := offsets[0] - piece.Positions()[0]
	for row, position := range piece.Positions() {
		offsets[row] = position + shift
	}
}

// JoinNested fills result, whose Len and Storage are set, with the pieces' lists or structs.
func JoinNested(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	if result.Storage == types.Items {
		if result.Offsets, err = pool.Alloc(8 * (result.Len + 1)); err != nil {
			return err
		}
		offsets := result.Positions()
		offsets[0] = 0
		for _, piece := range pieces {
			shiftOffsets(offsets, piece)
			offsets = offsets[piece.Len:]
		}
	}
	for position, field := range result.Type.Fields {
		children := make([]*batch.Vector, len(pieces))
		for i, piece := range pieces {
			children[i] = piece.Children[position]
			if result.Storage == types.Items {
				children[i] = children[i].Slice(int(piece.Positions()[0]), int(piece.Positions()[piece.Len]))
			}
		}
		child, err := Join(pool, field.Type, children)
		if err != nil {
			return err
		}
		result.Children = append(result.Children, child)
	}
	return nil
}

// Join copies the pieces into one plain vector, which the caller owns.
func Join(pool *mem.Pool, t types.Type, pieces []*batch.Vector) (*batch.Vector, error) {
	result := &batch.Vector{Type: t, Storage: t.Physical()}
	if err := join(pool, pieces, result); err != nil {
		result.Release()
		return nil, err
	}
	return result, nil
}

func join(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	nulls := 0
	for _, piece := range pieces {
		result.Len += piece.Len
		nulls += Nulls(piece)
	}
	if nulls > 0 {
		if err := JoinValidity(pool, pieces, result); err != nil {
			return err
		}
	}
	switch result.Storage {
	case types.Bytes:
		return JoinStrings(pool, pieces, result)
	case types.Items, types.Record:
		return JoinNested(pool, pieces, result)
	}
	return JoinValues(pool, pieces, result)
}

// JoinValidity gives result, whose Len is set, the validity of the pieces.
func JoinValidity(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	if result.Validity, err = pool.Zeroed(batch.BitmapBytes(result.Len)); err != nil {
		return err
	}
	at := 0
	for _, piece := range pieces {
		CopyValidity(mem.View[uint64](result.Validity), at, piece)
		at += piece.Len
	}
	return nil
}

// JoinValues fills result, whose Len and Storage are set, with the pieces' fixed-width values.
func JoinValues(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	width := result.Storage.Width()
	if result.Values, err = pool.Alloc(result.Len * width); err != nil {
		return err
	}
	at := 0
	for _, piece := range pieces {
		Resize(result.Values.Slice(at*width, (at+piece.Len)*width), result.Storage, piece)
		at += piece.Len
	}
	return nil
}
