package table

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// The functions here fill a result whose Len is set, in an encoding that the caller has chosen. Whatever they allocate
// is stored in the result, even on failure, so its owner only has to release it.

// bitmap is validity that starts at bit 0. An empty one has no NULLs.
type bitmap []uint64

func validityOf(v *batch.Vector) bitmap { return mem.View[uint64](v.Validity) }

func (b bitmap) isNull(row int) bool { return len(b) > 0 && b[row>>6]>>(row&63)&1 == 0 }

// codeForm is the narrowest form for the codes of a dictionary.
func codeForm(entries int) types.Physical {
	return types.Narrowest(int128.From(0), int128.From(int64(entries-1)))
}

func joinValidity(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	if result.Validity, err = pool.Zeroed(batch.BitmapBytes(result.Len)); err != nil {
		return err
	}
	at := 0
	for _, piece := range pieces {
		batch.CopyValidity(result.Validity.Bytes(), at, piece, 0, piece.Len)
		at += piece.Len
	}
	return nil
}

func joinValues(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	width := result.Storage.Width()
	if result.Values, err = pool.Alloc(result.Len * width); err != nil {
		return err
	}
	at := 0
	for _, piece := range pieces {
		batch.Convert(result.Values.Slice(at*width, (at+piece.Len)*width), result.Storage, piece)
		at += piece.Len
	}
	return nil
}

// joinStrings gives plain strings, whatever the pieces' encodings.
func joinStrings(pool *mem.Pool, pieces []*batch.Vector, result *batch.Vector) (err error) {
	result.Storage = types.Bytes
	if result.Offsets, err = pool.Alloc(8 * (result.Len + 1)); err != nil {
		return err
	}
	offsets := result.Positions()
	offsets[0] = 0
	for _, piece := range pieces {
		continueOffsets(offsets, piece)
		offsets = offsets[piece.Len:]
	}
	if result.Values, err = pool.Alloc(int(offsets[0])); err != nil {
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

// continueOffsets appends a piece's strings to a list of offsets. Offsets[0] is where they start, and their ends are
// written after it.
func continueOffsets(offsets []int64, piece *batch.Vector) {
	if piece.Dict == nil {
		shift := offsets[0] - piece.Positions()[0]
		for row, position := range piece.Positions() {
			offsets[row] = position + shift
		}
		return
	}
	for row := range piece.Len {
		offsets[row+1] = offsets[row]
		if !piece.IsNull(row) {
			offsets[row+1] += int64(len(piece.Bytes(row)))
		}
	}
}
