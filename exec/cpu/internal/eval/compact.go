package eval

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"

	vectors "github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// entryWorker is one goroutine's memory while it computes the pieces of an entryResults.
type entryWorker struct {
	workspace
	uncompacted batch.Scratch
}

// compact copies a piece's plain results to the heap in a small form, since rows will read them at random: integers are
// narrowed, and strings become codes.
func (w *entryWorker) compact(v *batch.Vector) (*batch.Vector, error) {
	switch v.Storage {
	case types.Bytes:
		coded, err := w.distinctStrings(v)
		if err != nil {
			return nil, err
		}
		v = coded
	case types.Int16, types.Int32, types.Int64:
		ordinals := vectors.Ordinals(&w.uncompacted, v)
		narrowed := vectors.Narrowed(&w.uncompacted, v.Type, ordinals, vectors.Extent{Least: slices.Min(ordinals), Greatest: slices.Max(ordinals)})
		narrowed.Validity, narrowed.ValidityOffset, v = v.Validity, v.ValidityOffset, narrowed
	}
	return batch.Copy(&batch.Scratch{}, v)
}

// distinctStrings gives codes of a dictionary that is on the heap. The results of ascending entries often come in runs.
func (w *entryWorker) distinctStrings(v *batch.Vector) (*batch.Vector, error) {
	scratch, text := &w.uncompacted, vectors.TextOf(v)
	slots := batch.Temporary[uint16](scratch, 4*min(v.Len, entriesPerPiece)) // a code plus one, or 0
	clear(slots)
	codes, firstRows := batch.Temporary[int16](scratch, v.Len), batch.Temporary[int32](scratch, v.Len)[:0]
	for row := range codes {
		s := text.At(row)
		if row > 0 && bytes.Equal(s, text.At(row-1)) {
			codes[row] = codes[row-1]
			continue
		}
		at := int(xxh3.Hash(s) >> 32 * uint64(len(slots)) >> 32)
		for slots[at] != 0 && !bytes.Equal(s, text.At(int(firstRows[slots[at]-1]))) {
			at = (at + 1) % len(slots)
		}
		if slots[at] == 0 {
			firstRows = append(firstRows, int32(row))
			slots[at] = uint16(len(firstRows))
		}
		codes[row] = int16(slots[at] - 1)
	}
	dict, err := batch.Gather(&batch.Scratch{}, text.Vector(scratch, v.Type), firstRows)
	return &batch.Vector{Type: v.Type, Storage: types.Int16, Len: v.Len, Validity: v.Validity, ValidityOffset: v.ValidityOffset, Values: mem.Of(codes), Dict: dict}, err
}

func codeForm(entries int) types.Physical {
	return types.Narrowest(int128.From(0), int128.From(int64(entries)))
}

func shiftCodes(codes mem.Span, form types.Physical, by int) {
	switch form {
	case types.Int8:
		addToEach(mem.View[int8](codes), int8(by))
	case types.Int16:
		addToEach(mem.View[int16](codes), int16(by))
	default:
		addToEach(mem.View[int32](codes), int32(by))
	}
}

func addToEach[T integer](numbers []T, by T) {
	for i := range numbers {
		numbers[i] += by
	}
}
