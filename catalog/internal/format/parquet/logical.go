package parquet

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	fastutf8 "github.com/segmentio/asm/utf8"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/widedecimal"
)

// logical says how a leaf's stored values become those of its SQL type.
type logical struct {
	conversion conversion
	scale      int         // for fromWideDecimal
	zone       *writerZone // for the timestamps of the hybrid calendar

	unsigned bool
	untyped  bool // it holds only NULLs, as INTEGER
}

func (n *node) annotate(annotation schema.LogicalType) error {
	// The library checks this only for some ways of writing a schema.
	if _, decimal := annotation.(schema.DecimalLogicalType); !decimal && !annotation.IsApplicable(n.physical, int32(n.width)) {
		return corrupt("a column of %s claims to be %s", n.physical, annotation)
	}
	switch about := annotation.(type) {
	case schema.StringLogicalType, schema.EnumLogicalType:
		n.t = types.Varchar
	case schema.JSONLogicalType:
		n.t = types.JSON
	case schema.NullLogicalType:
		n.untyped = n.physical == parquet.Types.Int32
	case schema.DateLogicalType:
		n.t = types.Date
	case schema.TimeLogicalType:
		n.annotateTime(types.Time, about.TimeUnit())
	case schema.TimestampLogicalType:
		t := types.Timestamp
		if about.IsAdjustedToUTC() && !about.IsFromConvertedType() {
			t = types.TimestampTZ
		}
		n.annotateTime(t, about.TimeUnit())
	case schema.IntLogicalType:
		n.annotateInteger(about)
	case schema.DecimalLogicalType:
		return n.annotateDecimal(int(about.Precision()), int(about.Scale()))
	case schema.UUIDLogicalType:
		n.t, n.conversion = types.UUID, fromUUID
	case schema.IntervalLogicalType:
		n.t, n.conversion = types.Interval, fromInterval
	case schema.Float16LogicalType:
		n.t, n.conversion = types.Float, fromFloat16
	}
	return nil
}

func (n *node) annotateTime(t types.Type, unit schema.TimeUnitType) {
	switch n.t = t; unit {
	case schema.TimeUnitMillis:
		n.conversion = fromMillis
	case schema.TimeUnitNanos:
		n.t = t.InNanos()
	}
}

func (n *node) annotateInteger(about schema.IntLogicalType) {
	ladder := []types.Type{types.TinyInt, types.SmallInt, types.Integer, types.BigInt}
	step := map[int8]int{8: 0, 16: 1, 32: 2, 64: 3}[about.BitWidth()]
	if n.unsigned = !about.IsSigned(); n.unsigned {
		ladder = []types.Type{types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt}
	}
	switch n.t = ladder[step]; {
	case n.t.Physical().Width() < n.width:
		n.conversion = toSmallInteger
	case n.t.ID == types.UBigIntID:
		n.conversion = fromUnsigned64
	case n.t.Physical().Width() > n.width:
		n.conversion = fromUnsigned32
	}
}

func (n *node) annotateDecimal(precision, scale int) error {
	asInteger := n.physical == parquet.Types.Int32 || n.physical == parquet.Types.Int64
	asBytes := n.physical == parquet.Types.ByteArray || n.physical == parquet.Types.FixedLenByteArray
	if precision < 1 || scale < 0 || scale > min(precision, widedecimal.MaxScale) || !asBytes && (!asInteger || precision > types.MaxPrecision) {
		return corrupt("a column of %s claims to be DECIMAL(%d,%d)", n.physical, precision, scale)
	}
	if precision > types.MaxPrecision {
		n.t, n.conversion, n.scale = widedecimal.Type(scale, types.Null), fromWideDecimal, scale
		return nil
	}
	if n.t = types.Decimal(precision, scale); asBytes {
		n.conversion = fromBigEndian
	}
	return nil
}

// interpret converts stored values to the leaf's SQL type. It takes ownership of stored.
func (n *node) interpret(to batch.Allocator, stored *batch.Vector) (*batch.Vector, error) {
	result, err := stored, error(nil)
	if result.Type = n.t; n.conversion != asStored {
		defer stored.Release()
		result = &batch.Vector{Type: n.t, Storage: n.t.Physical(), Len: stored.Len}
		err = n.convert(to, result, stored)
	}
	if err == nil {
		err = check(result)
	}
	if err != nil {
		result.Release()
		return nil, err
	}
	if result.Storage == types.Int128 && n.t.Physical() == types.Int64 {
		batch.Convert(result.Values, types.Int64, result) // in place, from the front
		result.Storage, result.Values = types.Int64, result.Values.Slice(0, 8*result.Len)
	}
	return result, nil
}

// check refuses values that their type cannot hold, since operators rely on that without a test.
func check(v *batch.Vector) error {
	switch {
	case v.Type.ID == types.VarcharID:
		return checkText(v)
	case v.Type.ID == types.JSONID:
		return checkDocuments(v)
	case v.Type.ID != types.DecimalID && !v.Type.IsTemporal() && v.Type.ID != types.UTinyIntID && v.Type.ID != types.USmallIntID:
		return nil
	}
	least, greatest := v.Type.ValidRange()
	if low, high := v.Storage.Limits(); !low.Less(least) && !greatest.Less(high) {
		return nil
	}
	fits := true
	switch v.Storage {
	case types.Int16:
		fits = within(batch.Values[int16](v), least.Int64(), greatest.Int64())
	case types.Int32:
		fits = within(batch.Values[int32](v), least.Int64(), greatest.Int64())
	case types.Int64:
		fits = within(batch.Values[int64](v), least.Int64(), greatest.Int64())
	default:
		for _, each := range batch.Values[int128.Int](v) {
			fits = fits && !each.Less(least) && !greatest.Less(each)
		}
	}
	if !fits {
		return fmt.Errorf("a value is out of range for %s", v.Type)
	}
	return nil
}

func within[T int16 | int32 | int64](values []T, least, greatest int64) bool {
	for _, each := range values {
		if uint64(int64(each)-least) > uint64(greatest-least) {
			return false
		}
	}
	return true
}

func checkDocuments(v *batch.Vector) error {
	var validator jsondoc.Validator
	err := checkText(v)
	for row := 0; row < v.Len && err == nil; row++ {
		if !v.IsNull(row) {
			err = validator.Validate(v.Bytes(row))
		}
	}
	return err
}

func checkText(v *batch.Vector) error {
	offsets := v.Positions()
	data := v.Values.Bytes()[:offsets[v.Len]]
	kind := fastutf8.Validate(data)
	if kind.IsASCII() {
		return nil
	}
	valid := kind.IsUTF8()
	for _, start := range offsets {
		valid = valid && (int(start) == len(data) || utf8.RuneStart(data[start]))
	}
	if !valid {
		return errors.New("a string is not valid UTF-8")
	}
	return nil
}
