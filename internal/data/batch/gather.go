package batch

import (
	"runtime"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Gather copies those rows of a host vector, in that order; -1 gives NULL. The result has v's
// encoding and shares only its dictionaries.
func Gather(to Allocator, v *Vector, rows []int32) (*Vector, error) {
	return gather(to, v, rows, anyAbsent(rows))
}

// GatherBatch gathers every column.
func GatherBatch(to Allocator, b *Batch, rows []int32) (*Batch, error) {
	absent := anyAbsent(rows)
	return eachColumn(to, len(rows), len(b.Columns), func(i int) (*Vector, error) {
		return gather(to, b.Columns[i], rows, absent)
	})
}

func anyAbsent(rows []int32) bool {
	var signs int32
	for ; len(rows) >= 4; rows = rows[4:] {
		signs |= rows[0] | rows[1] | rows[2] | rows[3]
	}
	for _, row := range rows {
		signs |= row
	}
	return signs < 0
}

func gather(to Allocator, v *Vector, rows []int32, absent bool) (*Vector, error) {
	result := newVector(to, Vector{Type: v.Type, Storage: v.Storage, Len: len(rows), Dict: share(to, v.Dict)})
	return finished(to, result, gatherInto(to, result, v, rows, absent))
}

func gatherInto(to Allocator, result, v *Vector, rows []int32, absent bool) (err error) {
	if absent || v.Nullable() {
		if result.Validity, err = to.Alloc(BitmapBytes(len(rows))); err != nil {
			return err
		}
		gatherValidity(mem.View[uint64](result.Validity), v, rows)
	}
	switch v.Storage {
	case types.Bytes:
		return gatherStrings(to, result, v, rows)
	case types.Items:
		return gatherLists(to, result, v, rows)
	case types.Record:
		for _, field := range v.Children {
			child, err := gather(to, field, rows, absent)
			if err != nil {
				return err
			}
			result.Children = append(result.Children, child)
		}
		return nil
	}
	if result.Values, err = to.Alloc(len(rows) * v.Storage.Width()); err != nil {
		return err
	}
	switch v.Storage.Width() {
	case 1:
		gatherFixed(Values[int8](result), Values[int8](v), rows, absent)
	case 2:
		gatherFixed(Values[int16](result), Values[int16](v), rows, absent)
	case 4:
		gatherFixed(Values[int32](result), Values[int32](v), rows, absent)
	case 8:
		gatherFixed(Values[int64](result), Values[int64](v), rows, absent)
	default:
		gatherFixed(Values[int128.Int](result), Values[int128.Int](v), rows, absent)
	}
	return nil
}

func gatherFixed[T any](to, from []T, rows []int32, absent bool) {
	to = to[:len(rows)]
	if !absent {
		for i, row := range rows {
			to[i] = from[row]
		}
		return
	}
	for i, row := range rows {
		var picked T
		if row >= 0 {
			picked = from[row]
		}
		to[i] = picked
	}
}

func gatherValidity(words []uint64, v *Vector, rows []int32) {
	bitmap, offset := v.Validity.Bytes(), v.ValidityOffset
	for w := range words {
		var word uint64
		group := rows[w*64 : min(w*64+64, len(rows))]
		if len(bitmap) == 0 {
			for i, row := range group {
				word |= uint64(^uint32(row)>>31) << (i & 63)
			}
		} else {
			for i, row := range group {
				if row >= 0 {
					word |= uint64(Bit(bitmap, int(row)+offset)) << (i & 63)
				}
			}
		}
		words[w] = word
	}
}

// gatherOffsets fills result's offsets with the lengths of those rows, and returns their total.
func gatherOffsets(to Allocator, result, v *Vector, rows []int32) (total int64, err error) {
	if result.Offsets, err = to.Alloc(8 * (len(rows) + 1)); err != nil {
		return 0, err
	}
	from, offsets := mem.View[int64](v.Offsets), result.Positions()
	offsets[0] = 0
	for i, row := range rows {
		if row >= 0 {
			total += from[row+1] - from[row]
		}
		offsets[i+1] = total
	}
	return total, nil
}

func gatherStrings(to Allocator, result, v *Vector, rows []int32) error {
	total, err := gatherOffsets(to, result, v, rows)
	if err != nil {
		return err
	}
	if result.Values, err = to.Alloc(int(total)); err != nil {
		return err
	}
	starts, offsets := mem.View[int64](v.Offsets), result.Positions()
	source, target := v.Values.Bytes(), result.Values.Bytes()
	for first := 0; first < len(rows); first += warmedStrings {
		some := rows[first:min(first+warmedStrings, len(rows))]
		if len(source) > cachedBytes {
			runtime.KeepAlive(WarmStrings(source, starts, some))
		}
		copyStrings(target, offsets[first:], source, starts, some)
	}
	return nil
}

const (
	cachedBytes   = 1 << 20
	warmedStrings = 128
)

// IsBeyondCache reports a dictionary so large that it pays to decode its codes before reading their strings. A copy
// overlaps its cache misses, which other loops do not.
func (v *Vector) IsBeyondCache() bool { return v.Len > 1<<16 }

// WarmStrings loads both ends of those rows' strings, with no branch that waits for a load, so that
// their cache misses overlap. The caller keeps the result alive, or the loads may be optimised away.
func WarmStrings(data []byte, offsets []int64, rows []int32) (sum byte) {
	last := int64(len(data) - 1)
	if last < 0 {
		return 0
	}
	for _, row := range rows {
		if row >= 0 {
			sum += data[min(offsets[row], last)] + data[min(offsets[row+1], last)]
		}
	}
	return sum
}

func copyStrings(target []byte, offsets []int64, source []byte, starts []int64, rows []int32) {
	for i, row := range rows {
		if row < 0 {
			continue
		}
		from, into, size := source[starts[row]:], target[offsets[i]:], offsets[i+1]-offsets[i]
		// A fixed-size move is far cheaper than a call, and later strings overwrite its excess.
		if size <= 32 && len(from) >= 32 && len(into) >= 32 {
			low, high := [16]byte(from), [16]byte(from[16:])
			*(*[16]byte)(into), *(*[16]byte)(into[16:]) = low, high
		} else {
			copy(into[:size], from)
		}
	}
}

func gatherLists(to Allocator, result, v *Vector, rows []int32) error {
	total, err := gatherOffsets(to, result, v, rows)
	if err != nil {
		return err
	}
	if total > MaxRows {
		return tooManyRows()
	}
	span, err := to.Alloc(4 * int(total))
	if err != nil {
		return err
	}
	defer span.Release()
	starts, items := mem.View[int64](v.Offsets), mem.View[int32](span)[:0]
	for _, row := range rows {
		if row >= 0 {
			for item := starts[row]; item < starts[row+1]; item++ {
				items = append(items, int32(item))
			}
		}
	}
	child, err := gather(to, v.Children[0], items, false)
	if err == nil {
		result.Children = []*Vector{child}
	}
	return err
}

func tooManyRows() error {
	return sqlerr.New(sqlerr.Resource, "a column cannot hold more than %d rows or list elements at once", MaxRows)
}

// Nulls is a plain vector of that many NULLs.
func Nulls(to Allocator, t types.Type, rows int) (*Vector, error) {
	absent, err := to.Alloc(4 * rows)
	if err != nil {
		return nil, err
	}
	defer absent.Release()
	FillBits(absent.Bytes(), 0, 32*rows, true)
	return gather(to, FromValues(t, nil), mem.View[int32](absent), true)
}
