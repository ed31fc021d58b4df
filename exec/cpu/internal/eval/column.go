package eval

import (
	"context"

	vectors "github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// column is an intermediate result. It is a vector, except that an integer's storage may be wider
// than its type's, and that its validity starts at bit 0 and fills whole words.
type column struct {
	batch.Vector
	faults   []fault // one a row, or nil
	bits     int     // every integer that is not NULL fits this many signed bits
	constant bool    // every row has one value, which is not NULL
	isView   bool    // Dict is no real dictionary, but the strings that the codes select from

	owners []int32 // if set, row i has the list that the vector holds at owners[i]; see loadIndirect
}

func (v *column) valid() []uint64 {
	if !v.Nullable() {
		return nil
	}
	return mem.View[uint64](v.Validity)
}

func (v *column) failedAt(row int32) bool { return v.faults != nil && v.faults[row].raised() }

// isSmall reports an integer that is stored in at most 64 bits.
func (v *column) isSmall() bool { return v.Storage <= types.Int64 }

func values[T any](v *column) []T { return batch.Values[T](&v.Vector) }

// workspace is the memory of one evaluation, which the next reuses.
type workspace struct {
	ctx context.Context // nil if nothing cancels it

	operations int // that one evaluation runs
	meter      *flow.Meter
	granted    int // by the meter, to the operation in hand

	scratch     batch.Scratch
	columns     []*column
	usedColumns int
	buffers     [][]byte // for strings, whose size is not known beforehand
	usedBuffers int
	ascending   []int32
	chosen      []int32 // for writeLists
	partEnds    []int64 // for splitAtByte
	sites       []site
	err         error // a failure that belongs to no row
}

func (w *workspace) reset() {
	w.scratch.Reset()
	w.usedColumns, w.usedBuffers, w.sites, w.err = 0, 0, w.sites[:0], nil
}

func temporary[T any](w *workspace, count int) []T { return batch.Temporary[T](&w.scratch, count) }

func zeroed[T any](w *workspace, count int) []T {
	made := temporary[T](w, count)
	clear(made)
	return made
}

func lookUp[T any](w *workspace, table []T, positions []int32) []T {
	found := temporary[T](w, len(positions))[:len(positions)]
	for i, position := range positions {
		found[i] = table[position]
	}
	return found
}

// sequence is 0 to count-1. Nobody writes to it.
func (w *workspace) sequence(count int) []int32 {
	if count <= flow.MaxVectorRows {
		return vectors.All(count)
	}
	for len(w.ascending) < count {
		w.ascending = append(w.ascending, int32(len(w.ascending)))
	}
	return w.ascending[:count]
}

// abandon notes an error for the end of the evaluation, which goes on with whatever values it has.
func (w *workspace) abandon(err error) {
	if w.err == nil {
		w.err = err
	}
}

// must takes the result of a helper that has no way to fail on scratch memory.
func (w *workspace) must(v *batch.Vector, err error) *batch.Vector {
	w.abandon(err)
	return v
}

// take is batch.Gather. It may give NULLs, as copying does.
func (w *workspace) take(to *batch.Scratch, v *batch.Vector, rows []int32) *batch.Vector {
	return w.copying(to, v.Type, len(rows), func() (*batch.Vector, error) { return batch.Gather(to, v, rows) })
}

// concatenate joins columns of one type into a plain vector. Like take, it may give NULLs.
func (w *workspace) concatenate(t types.Type, columns []*column) *batch.Vector {
	vectors, rows := make([]*batch.Vector, len(columns)), 0
	for i, each := range columns {
		vectors[i], rows = w.plain(each), rows+each.Len
	}
	return w.copying(&w.scratch, t, rows, func() (*batch.Vector, error) { return batch.Concat(&w.scratch, t, vectors...) })
}

func (w *workspace) clone(v *column) *column {
	if w.usedColumns == len(w.columns) {
		w.columns = append(w.columns, new(column))
	}
	made := w.columns[w.usedColumns]
	w.usedColumns++
	*made = *v
	return made
}

func (w *workspace) blank(t types.Type, rows int) *column {
	return w.clone(&column{Vector: batch.Vector{Type: t, Len: rows}, bits: 128})
}

func (w *workspace) nulls(t types.Type, rows int) *column {
	return w.adopt(w.must(batch.Nulls(&w.scratch, t, rows)))
}

func (w *workspace) adopt(v *batch.Vector) *column {
	made := w.clone(&column{Vector: *v, bits: 8 * v.Storage.Width()})
	made.Validity, made.ValidityOffset = mem.Span{}, 0
	if v.Nullable() && v.NullCount() > 0 {
		made.Validity = mem.Of(temporary[uint64](w, batch.BitmapBytes(v.Len)/8))
		batch.CopyBits(made.Validity.Bytes(), 0, v.Validity.Bytes(), v.ValidityOffset, v.Len)
	}
	return made
}

// view selects plain strings without copying them.
func (w *workspace) view(from *batch.Vector, rows []int32) *column {
	made := w.blank(from.Type, len(rows))
	made.Storage, made.Values, made.Dict, made.isView = types.Int32, mem.Of(rows), w.withoutValidity(from), true
	made.Validity = w.gatherValidity(from, rows)
	return made
}

func (w *workspace) withoutValidity(v *batch.Vector) *batch.Vector {
	bare := w.scratch.Vector(*v)
	bare.Validity, bare.ValidityOffset = mem.Span{}, 0
	return bare
}

func (w *workspace) gatherValidity(v *batch.Vector, rows []int32) mem.Span {
	if !v.Nullable() {
		return mem.Span{}
	}
	fieldless := batch.Vector{Storage: types.Record, Len: v.Len, Validity: v.Validity, ValidityOffset: v.ValidityOffset}
	return w.take(&w.scratch, &fieldless, rows).Validity
}

// gather copies some rows of a column, with their faults.
func (w *workspace) gather(v *column, rows []int32) *column {
	made := w.adopt(w.take(&w.scratch, &v.Vector, rows))
	made.bits, made.constant, made.isView = v.bits, v.constant, v.isView
	if v.faults != nil {
		made.faults = lookUp(w, v.faults, rows)
	}
	return made
}

// convert stores a column's integers or codes in another form.
func (w *workspace) convert(v *column, form types.Physical) *column {
	if v.Storage == form {
		return v
	}
	made := w.clone(v)
	made.Storage, made.Values = form, mem.Of(temporary[byte](w, v.Len*form.Width()))
	batch.Convert(made.Values, form, &v.Vector)
	return made
}

// ints reads integers that fit 64 bits.
func (w *workspace) ints(v *column) []int64 { return values[int64](w.convert(v, types.Int64)) }

func (w *workspace) wides(v *column) []int128.Int {
	return values[int128.Int](w.convert(v, types.Int128))
}

// export makes a column a proper vector.
func (w *workspace) export(v *column) *batch.Vector {
	switch form := v.Type.Physical(); {
	case v.isView:
		return w.decoded(&v.Vector)
	case form.IsInteger() && v.Storage > form:
		return &w.convert(v, form).Vector
	}
	return &v.Vector
}

func (w *workspace) plain(v *column) *batch.Vector { return w.decoded(w.export(v)) }

// decoded is batch.Plain. Like take, it may give NULLs.
func (w *workspace) decoded(v *batch.Vector) *batch.Vector {
	return w.copying(&w.scratch, v.Type, v.Len, func() (*batch.Vector, error) { return batch.Plain(&w.scratch, v) })
}
