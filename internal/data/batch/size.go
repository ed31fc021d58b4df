package batch

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

const offsetBytes = 8

// Size is the bytes that the vector's spans view. For a slice that is all the strings and list
// elements it was cut from, and its whole dictionary.
func (v *Vector) Size() (bytes int64) {
	v.EachSpan(func(span mem.Span) { bytes += int64(span.Len()) })
	return bytes
}

// OwnBytes is what a copy of the vector's rows takes, without validity or dictionaries. Offsets on a
// device cannot be read, so there a slice counts all that it was cut from.
func (v *Vector) OwnBytes() int64 { return v.rowBytes(false) }

// SpelledBytes is OwnBytes for a host vector whose dictionary codes are replaced by their strings.
func (v *Vector) SpelledBytes() int64 { return v.rowBytes(true) }

func (v *Vector) rowBytes(spelled bool) (bytes int64) {
	rows := int64(v.Len)
	switch {
	case rows == 0:
		return 0
	case v.Dict != nil && spelled:
		return offsetBytes*rows + v.codedBytes()
	case v.Offsets.OnDevice():
		bytes = offsetBytes*rows + int64(v.Values.Len())
	case v.Storage == types.Bytes:
		return offsetBytes*rows + v.Positions()[v.Len] - v.Positions()[0]
	case v.Storage == types.Items:
		return offsetBytes*rows + v.Children[0].Slice(int(v.Positions()[0]), int(v.Positions()[v.Len])).rowBytes(spelled)
	}
	for _, child := range v.Children {
		bytes += child.rowBytes(spelled)
	}
	return bytes + rows*int64(v.Storage.Width())
}

// codedBytes is the length of all the strings that the codes stand for. An average entry would not
// do, since one long entry may be that of every row.
func (v *Vector) codedBytes() int64 {
	switch v.Storage {
	case types.Int8:
		return entryBytes[int8](v)
	case types.Int16:
		return entryBytes[int16](v)
	case types.Int32:
		return entryBytes[int32](v)
	}
	return entryBytes[int64](v)
}

func entryBytes[T integer](v *Vector) (bytes int64) {
	offsets, bitmap := mem.View[int64](v.Dict.Offsets), v.Validity.Bytes()
	for row, code := range Values[T](v) {
		if len(bitmap) == 0 || Bit(bitmap, row+v.ValidityOffset) != 0 {
			bytes += offsets[int(code)+1] - offsets[code]
		}
	}
	return bytes
}

// sizeSamples is about how many rows RoughVariableBytes looks at.
const sizeSamples = 16

// RoughVariableBytes estimates the SpelledBytes of a host vector of strings, lists or structs, at a cost
// that does not grow with its rows. It is 0 for a type of fixed width.
func (v *Vector) RoughVariableBytes() (bytes int64) {
	const shortDictionary = 1 << 10
	switch {
	case v.Dict == nil && v.Storage.Width() > 0, v.Len == 0:
		return 0
	case v.Storage == types.Bytes:
		return v.spelledBetween(0, v.Len)
	case v.Dict != nil && v.Dict.Values.Len() <= shortDictionary:
		return int64(v.Len) * offsetBytes
	}
	step := v.Len/sizeSamples | 1
	if v.Dict != nil {
		bytes = v.sampleEntries(step)
	} else {
		for row := 0; row < v.Len; row += step {
			bytes += v.spelledBetween(row, row+1)
		}
	}
	return bytes / int64((v.Len+step-1)/step) * int64(v.Len)
}

// sampleEntries is the SpelledBytes of one row in every step. In a large dictionary each is a cache miss, so the
// codes are listed first, and the misses then overlap.
func (v *Vector) sampleEntries(step int) (bytes int64) {
	codes := make([]int64, 0, 2*sizeSamples)
	for row := 0; row < v.Len; row += step {
		if bytes += offsetBytes; !v.IsNull(row) {
			codes = append(codes, v.Int(row))
		}
	}
	offsets := mem.View[int64](v.Dict.Offsets)
	for _, code := range codes {
		bytes += offsets[code+1] - offsets[code]
	}
	return bytes
}

// LongestValue is the greatest SpelledBytes of one row of a host vector.
func (v *Vector) LongestValue() (bytes int64) {
	if width := v.Storage.Width(); width > 0 && v.Dict == nil {
		return int64(width)
	}
	for row := range v.Len {
		bytes = max(bytes, v.spelledBetween(row, row+1))
	}
	return bytes
}

// spelledBetween is the SpelledBytes of a slice, without making one.
func (v *Vector) spelledBetween(start, end int) (bytes int64) {
	rows := int64(end - start)
	switch {
	case rows == 0:
		return 0
	case v.Dict != nil:
		offsets := mem.View[int64](v.Dict.Offsets)
		for row := start; row < end; row++ {
			if !v.IsNull(row) {
				code := v.Int(row)
				bytes += offsets[code+1] - offsets[code]
			}
		}
		return offsetBytes*rows + bytes
	case v.Storage == types.Bytes:
		return offsetBytes*rows + v.Positions()[end] - v.Positions()[start]
	case v.Storage == types.Items:
		return offsetBytes*rows + v.Children[0].spelledBetween(int(v.Positions()[start]), int(v.Positions()[end]))
	}
	for _, child := range v.Children {
		bytes += child.spelledBetween(start, end)
	}
	return bytes + rows*int64(v.Storage.Width())
}

// Size is the sum of the columns' Size.
func (b *Batch) Size() int64 { return b.total((*Vector).Size) }

// OwnBytes is the sum of the columns' OwnBytes.
func (b *Batch) OwnBytes() int64 { return b.total((*Vector).OwnBytes) }

// RoughVariableBytes is the sum of the columns' RoughVariableBytes.
func (b *Batch) RoughVariableBytes() int64 { return b.total((*Vector).RoughVariableBytes) }

// SpelledBytes is the sum of the columns' SpelledBytes.
func (b *Batch) SpelledBytes() int64 { return b.total((*Vector).SpelledBytes) }

func (b *Batch) total(measure func(*Vector) int64) (bytes int64) {
	for _, column := range b.Columns {
		bytes += measure(column)
	}
	return bytes
}

// Split views a host batch as pieces whose SpelledBytes are at most limit, or that have one row.
func (b *Batch) Split(limit int64) (pieces []*Batch) {
	bytes := b.SpelledBytes()
	if b.Rows <= 1 || bytes <= limit {
		return []*Batch{b}
	}
	count := int(min(bytes/max(limit, 1)+1, int64(b.Rows)))
	for i := range count {
		pieces = append(pieces, b.Slice(i*b.Rows/count, (i+1)*b.Rows/count).Split(limit)...)
	}
	return pieces
}
