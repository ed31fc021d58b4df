package writer

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// A longer string is cut short where it serves as a bound.
const maxBoundBytes = 256

// bounds are a value at or below, and one at or above, all the values seen.
type bounds struct {
	least, greatest value.Value
	seen            bool
	cut             bool // either may be a string that was cut short

	// The format gives intervals no order. It lets a range leave NaN out, but readers such as DuckDB
	// then skip rows that a filter should keep.
	unbounded bool
}

// include extends the bounds by values that have been through widened, and have no NULLs and no dictionary.
func (b *bounds) include(v *batch.Vector) {
	if v.Len == 0 {
		return
	}
	if v.Type.ID == types.UIntegerID {
		b.merge(integerBounds(v.Type, batch.Values[uint32](v)))
		return
	}
	if v.Type.ID == types.UBigIntID {
		found := integerBounds(v.Type, batch.Values[uint64](v))
		found.least.Int.Hi, found.greatest.Int.Hi = 0, 0
		b.merge(found)
		return
	}
	switch v.Storage {
	case types.Int8:
		b.merge(integerBounds(v.Type, batch.Values[int8](v)))
	case types.Int32:
		b.merge(integerBounds(v.Type, batch.Values[int32](v)))
	case types.Int64:
		b.merge(integerBounds(v.Type, batch.Values[int64](v)))
	case types.Float32:
		b.merge(floatBounds(v.Type, batch.Values[float32](v)))
	case types.Float64:
		b.merge(floatBounds(v.Type, batch.Values[float64](v)))
	case types.Int128:
		values := batch.Values[int128.Int](v)
		least, greatest := slices.MinFunc(values, int128.Int.Cmp), slices.MaxFunc(values, int128.Int.Cmp)
		b.merge(bounds{least: value.Value{Type: v.Type, Int: least}, greatest: value.Value{Type: v.Type, Int: greatest}, seen: true})
	case types.Bytes:
		b.merge(stringBounds(v))
	default:
		b.unbounded = true
	}
}

func (b *bounds) merge(other bounds) {
	if b.unbounded = b.unbounded || other.unbounded; !other.seen {
		return
	}
	if !b.seen || value.Compare(other.least, b.least) < 0 {
		b.least = other.least
	}
	if !b.seen || value.Compare(other.greatest, b.greatest) > 0 {
		b.greatest = other.greatest
	}
	b.seen, b.cut = true, b.cut || other.cut
}

func integerBounds[T int8 | int32 | int64 | uint32 | uint64](t types.Type, values []T) bounds {
	least, greatest := values[0], values[0]
	for _, x := range values {
		least, greatest = min(least, x), max(greatest, x)
	}
	return bounds{least: value.Int(t, int64(least)), greatest: value.Int(t, int64(greatest)), seen: true}
}

func floatBounds[T float32 | float64](t types.Type, values []T) bounds {
	least, greatest := values[0], values[0]
	for _, x := range values {
		switch {
		case x >= least && x <= greatest:
		case x < least:
			least = x
		case x > greatest:
			greatest = x
		default:
			return bounds{unbounded: true}
		}
	}
	b := bounds{least: value.Value{Type: t, Float: float64(least)}, greatest: value.Value{Type: t, Float: float64(greatest)}, seen: true}
	// The format wants a range that ends at a zero to hold both zeros.
	if least == 0 {
		b.least.Float = math.Copysign(0, -1)
	}
	if greatest == 0 {
		b.greatest.Float = 0
	}
	return b
}

func stringBounds(v *batch.Vector) bounds {
	offsets, data := v.Positions(), v.Values.Bytes()
	least := data[offsets[0]:offsets[1]]
	greatest, low, high := least, leadingWord(least), leadingWord(least)
	for row := 1; row < v.Len; row++ {
		each := data[offsets[row]:offsets[row+1]]
		leading := leadingWord(each)
		if leading <= low && bytes.Compare(each, least) < 0 {
			least, low = each, leading
		}
		if leading >= high && bytes.Compare(each, greatest) > 0 {
			greatest, high = each, leading
		}
	}
	isText := v.Type.IsText()
	above, ok := shortAbove(greatest, isText)
	return bounds{
		least: value.Value{Type: v.Type, Str: string(shortBelow(least, isText))}, greatest: value.Value{Type: v.Type, Str: above},
		seen: true, cut: max(len(least), len(greatest)) > maxBoundBytes, unbounded: !ok,
	}
}

// leadingWord orders strings by their first eight bytes.
func leadingWord(s []byte) (word uint64) {
	if len(s) >= 8 {
		return binary.BigEndian.Uint64(s)
	}
	for i, each := range s {
		word |= uint64(each) << ((56 - 8*i) & 63)
	}
	return word
}

// shortBelow truncates a string to maxBoundBytes, for a lower bound. Text stays valid UTF-8.
func shortBelow(s []byte, isText bool) []byte {
	end := min(len(s), maxBoundBytes)
	for isText && end > 0 && end < len(s) && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

// shortAbove truncates a long string for an upper bound, and increments the last character that can be incremented. It
// fails if there is none.
func shortAbove(s []byte, isText bool) (_ string, ok bool) {
	if len(s) <= maxBoundBytes {
		return string(s), true
	}
	for s = shortBelow(s, isText); len(s) > 0; {
		if isText {
			last, size := utf8.DecodeLastRune(s)
			if s = s[:len(s)-size]; utf8.ValidRune(last + 1) {
				return string(s) + string(last+1), true
			}
			continue
		}
		last := s[len(s)-1]
		if s = s[:len(s)-1]; last < math.MaxUint8 {
			return string(s) + string([]byte{last + 1}), true
		}
	}
	return "", false
}

// encodeBound writes a bound as statistics hold it: PLAIN, but with no length before a string. It is never nil.
func encodeBound(physical parquet.Type, bound value.Value) []byte {
	switch physical {
	case parquet.Types.Boolean:
		return []byte{byte(bound.Int.Lo)}
	case parquet.Types.Int32:
		return binary.LittleEndian.AppendUint32(nil, uint32(bound.Int.Lo))
	case parquet.Types.Int64:
		return binary.LittleEndian.AppendUint64(nil, bound.Int.Lo)
	case parquet.Types.Float:
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(bound.Float)))
	case parquet.Types.Double:
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(bound.Float))
	case parquet.Types.FixedLenByteArray:
		return appendBigEndian(nil, bound.Int, bound.Type)
	}
	return append([]byte{}, bound.Str...)
}
