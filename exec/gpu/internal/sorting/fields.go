package sorting

import (
	"math"
	"unsafe"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Key is a column to sort by.
type Key struct {
	Vector                 *batch.Vector
	Facts                  expr.Facts
	Descending, NullsFirst bool
}

// Keys finds sort keys in a batch that holds input's columns.
func Keys(rows *batch.Batch, input plan.Node, keys []plan.SortKey) []Key {
	found := make([]Key, len(keys))
	for i, key := range keys {
		vector := rows.Columns[plan.Position(input.Output(), key.Column)]
		found[i] = Key{Vector: vector, Facts: input.About().Facts[key.Column], Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return found
}

// field is a part of a sort key that compares as one unsigned integer of at most 64 bits, or as a string. A wide
// key, such as a nullable 128-bit integer, takes several.
type field struct {
	abi.Field
	bits int
	key  int
}

// Nullable reports whether a value may be NULL.
func (key Key) Nullable() bool { return key.Vector.Nullable() && !key.Facts.NotNull }

// Range is the proven range of an integer, or of the codes of a dictionary that orders them.
func (key Key) Range() (least, greatest int128.Int, ok bool) {
	v := key.Vector
	if v.Dict != nil {
		return least, int128.From(int64(max(v.Dict.Len-1, 0))), v.Dict.Ascending
	}
	if !v.Storage.IsInteger() {
		return least, greatest, false
	}
	least, greatest = key.Facts.Range(v.Type)
	low, high := v.Storage.Limits()
	least, greatest = int128.Greater(least, low), int128.Lesser(greatest, high)
	if greatest.Less(least) { // there are only NULLs
		greatest = least
	}
	return least, greatest, true
}

// coded makes the field for raw values from least to greatest, which must be less than 2^64 apart. It maps them
// to unsigned codes from 0 up, in the key's direction. With ranksNulls, NULL gets a code of its own, before or
// after all of those.
func (key Key) coded(kind int, least, greatest int128.Int, ranksNulls bool) field {
	v := key.Vector
	f := field{Field: abi.Field{Kind: kind, Values: v.Values.Address(), Width: v.Storage.Width(), Addend: -least.Lo}}
	if key.Nullable() {
		f.Validity, f.ValidityOffset = v.Validity.Address(), v.ValidityOffset
	}
	if key.Descending {
		f.Flip, f.Addend = math.MaxUint64, greatest.Lo+1
	}
	top := greatest.Sub(least)
	if ranksNulls {
		if top = top.Add(int128.From(1)); key.NullsFirst {
			f.Addend++
		} else {
			f.NullCode = top.Lo
		}
	}
	f.bits = top.BitLen()
	return f
}

// fields splits a key into fields, most significant first.
func (key Key) fields() []field {
	v := key.Vector
	var zero int128.Int
	least64, greatest64 := types.Int64.Limits()
	allOnes := int128.Int{Lo: math.MaxUint64}
	var values []field
	switch least, greatest, isInteger := key.Range(); {
	case isInteger:
		kind := abi.FieldInteger
		if v.Storage == types.Int128 {
			kind = abi.FieldWideLow
		}
		span, fits := greatest.SubChecked(least)
		if fits && span.Less(allOnes) {
			return []field{key.coded(kind, least, greatest, key.Nullable())}
		} else if fits && span == allOnes {
			values = []field{key.coded(kind, least, greatest, false)}
			break
		}
		values = []field{key.coded(abi.FieldWideHigh, int128.From(least.Hi), int128.From(greatest.Hi), false), key.coded(abi.FieldWideLow, zero, allOnes, false)}
	case v.Storage == types.Float32:
		least32, greatest32 := types.Int32.Limits()
		return []field{key.coded(abi.FieldFloat32, least32, greatest32, key.Nullable())}
	case v.Storage == types.Float64:
		// No float's key is the least integer, so one code is left for NULL.
		return []field{key.coded(abi.FieldFloat64, least64.Add(int128.From(1)), greatest64, key.Nullable())}
	case v.Storage == types.Months:
		// 2^31 months and days are under 2^73 microseconds.
		values = []field{key.coded(abi.FieldIntervalHigh, int128.From(-512), int128.From(511), false), key.coded(abi.FieldIntervalLow, zero, allOnes, false)}
	default:
		values = []field{key.textField()}
	}
	if !key.Nullable() {
		return values
	}
	return append([]field{key.coded(abi.FieldNullFlag, zero, zero, true)}, values...)
}

func (key Key) textField() field {
	f := key.coded(abi.FieldText, int128.Int{}, int128.Int{}, false)
	strings := key.Vector.Dict
	if strings == nil {
		strings, f.Values = key.Vector, 0
	}
	f.Text, f.Offsets, f.bits = strings.Values.Address(), strings.Offsets.Address(), math.MaxInt32
	return f
}

// Code gives the key as a single field, whose unsigned code orders the values and is 0 for NULL. ok is false if
// the key needs more than one field, or if the value cannot be recovered from the code.
func (key Key) Code() (layout abi.Field, ok bool) {
	if key.Vector.Type.IsNested() {
		return layout, false
	}
	key.NullsFirst = true
	fields := key.fields()
	least, greatest, _ := key.Range()
	return fields[0].Field, len(fields) == 1 && fields[0].Kind != abi.FieldText && least.IsInt64() && greatest.IsInt64()
}

// Word is a field that gives an integer's low or high 64 bits, or a DOUBLE's order key. NULL is 0.
func (key Key) Word(high bool) abi.Field {
	kind := abi.FieldInteger
	switch storage := key.Vector.Storage; {
	case storage == types.Float64:
		kind = abi.FieldFloat64
	case storage == types.Int128 && high:
		kind = abi.FieldWideHigh
	case storage == types.Int128:
		kind = abi.FieldWideLow
	}
	return key.coded(kind, int128.Int{}, int128.Int{}, false).Field
}

// Comparer uploads the fields by which a kernel compares rows in the key's order.
func (key Key) Comparer(q *device.Queue) abi.Fields { return newFieldList(q, []Key{key}).from(0) }

// fieldList is some keys' fields, on the host and on the device.
type fieldList struct {
	fields   []field
	uploaded mem.Span
}

func newFieldList(q *device.Queue, keys []Key) fieldList {
	var list fieldList
	var layouts []abi.Field
	for i, key := range keys {
		if key.Vector.Type.IsNested() {
			key.Vector = columns.Sortable(q, key.Vector)
		}
		for _, f := range key.fields() {
			if f.key = i; f.bits > 0 {
				list.fields, layouts = append(list.fields, f), append(layouts, f.Field)
			}
		}
	}
	if len(layouts) > 0 {
		list.uploaded = q.Put(mem.Of(layouts).Bytes())
	}
	return list
}

// from is the fields from that position on, as a kernel takes them.
func (l fieldList) from(position int) abi.Fields {
	return abi.Fields{First: l.uploaded.Address() + uint64(position)*uint64(unsafe.Sizeof(abi.Field{})), Count: len(l.fields) - position}
}

// upTo is the list of only the first fields.
func (l fieldList) upTo(end int) fieldList { return fieldList{l.fields[:end], l.uploaded} }

// countOf is the number of fields that the first keys have.
func (l fieldList) countOf(keys int) (count int) {
	for count < len(l.fields) && l.fields[count].key < keys {
		count++
	}
	return count
}
