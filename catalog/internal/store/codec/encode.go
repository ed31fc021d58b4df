package codec

import (
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Encode appends a host vector's chunk, whose size is a multiple of 8, as the length of to must be. Of a vector with a
// dictionary it stores only the codes, and no vector within a nested one may have a dictionary.
func Encode(to []byte, v *batch.Vector) []byte { return appendZeros(appendChunk(to, v), slack) }

type encoder struct {
	header
	v     *batch.Vector
	out   []byte
	start int // of the chunk, in out
	used  int // of the header's parts
}

func appendChunk(to []byte, v *batch.Vector) []byte {
	e := &encoder{header: header{width: uint8(v.Storage.Width()), rows: v.Len}, v: v, out: appendZeros(to, headerBytes), start: len(to)}
	if v.NullCount() > 0 {
		e.validity, e.out = headerBytes, appendZeros(e.out, batch.BitmapBytes(v.Len))
		batch.CopyBits(e.out[e.start+e.validity:], 0, v.Validity.Bytes(), v.ValidityOffset, v.Len)
	}
	switch v.Storage {
	case types.Float32:
		encodeFloats[float32](e)
	case types.Float64:
		encodeFloats[float64](e)
	case types.Int128, types.Months:
		e.pairs()
	case types.Bytes:
		e.strings()
	case types.Items:
		first := e.offsets()
		e.encoding = Lists
		e.startPart()
		e.out = appendChunk(e.out, v.Children[0].Slice(first, first+e.contents))
	case types.Record:
		e.structs()
	default:
		e.integers()
	}
	e.put(e.out[e.start:])
	return e.out
}

func (e *encoder) startPart() {
	e.parts[e.used] = len(e.out) - e.start
	e.used++
}

// values appends a number for each row. A NULL repeats a neighbour, so it neither widens a frame nor breaks a run.
func (e *encoder) values(load func(into []int64, start int)) {
	e.startPart()
	e.out = appendNumbers(e.out, e.rows, func(into []int64, start int) {
		if load(into, start); e.validity != 0 {
			fillNulls(into, e.v.Validity.Bytes(), e.v.ValidityOffset+start)
		}
	})
}

func fillNulls(values []int64, validity []byte, firstBit int) {
	var last int64
	for i, each := range values {
		if batch.Bit(validity, firstBit+i) != 0 {
			last = each
			break
		}
	}
	for i, each := range values {
		last ^= (last ^ each) & -int64(batch.Bit(validity, firstBit+i))
		values[i] = last
	}
}

// integers takes the bits of floats too.
func (e *encoder) integers() {
	e.encoding = Integers
	e.values(func(into []int64, start int) {
		width := int(e.width)
		batch.Convert(mem.Of(into), types.Int64, &batch.Vector{
			Storage: integerForm(width), Len: len(into), Values: e.v.Values.Slice(width*start, width*(start+len(into))),
		})
	})
}

func integerForm(width int) types.Physical {
	form := types.Int8
	for form < types.Int128 && form.Width() < width {
		form++
	}
	return form
}

func (e *encoder) pairs() {
	e.encoding = Pairs
	pairs := batch.Values[[2]int64](e.v)
	for word := range 2 {
		e.values(func(into []int64, start int) {
			for i := range into {
				into[i] = pairs[start+i][word]
			}
		})
	}
}

func encodeFloats[T float](e *encoder) {
	const sampled = 256
	floats, before := batch.Values[T](e.v), *e
	sample := make([]T, 0, sampled+1)
	for row := 0; row < len(floats); row += len(floats)/sampled | 1 {
		if !e.v.IsNull(row) {
			sample = append(sample, floats[row])
		}
	}
	var found bool
	if e.exponent, found = chooseExponent(sample); found {
		scale := math.Pow10(int(e.exponent))
		e.encoding = Decimals
		e.values(func(into []int64, start int) {
			for i, each := range floats[start:][:len(into)] {
				into[i] = digitsOf(each, scale)
			}
		})
		e.values(func(into []int64, start int) {
			for i, each := range floats[start:][:len(into)] {
				into[i] = correctionOf(each, scale)
			}
		})
		if len(e.out)-len(before.out) <= int(e.width)*e.rows {
			return
		}
	}
	*e = before
	e.integers()
}

// offsets appends those of strings or lists, so that they start at zero, and returns where they did start.
func (e *encoder) offsets() (first int) {
	positions := []int64{0} // a vector with no rows may have no offsets
	if e.rows > 0 {
		positions = e.v.Positions()
	}
	e.contents = int(positions[e.rows] - positions[0])
	e.startPart()
	e.out = appendNumbers(e.out, len(positions), func(into []int64, start int) {
		for i, each := range positions[start:][:len(into)] {
			into[i] = each - positions[0]
		}
	})
	return int(positions[0])
}

func (e *encoder) strings() {
	first := e.offsets()
	text := e.v.Values.Bytes()[first:][:e.contents]
	before := *e
	if e.symbols(text) {
		return
	}
	*e = before
	e.encoding = Text
	e.startPart()
	e.out = padToWord(append(e.out, text...))
}

func (e *encoder) structs() {
	e.encoding = Structs
	e.startPart()
	e.out = appendZeros(e.out, 8*len(e.v.Children))
	for i, field := range e.v.Children {
		le.PutUint64(e.out[e.start+e.parts[0]+8*i:], uint64(len(e.out)-e.start))
		e.out = appendChunk(e.out, field.Slice(0, e.rows))
	}
}
