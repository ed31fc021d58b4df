package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/civil"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/types"
)

// logical says how a leaf's stored values become those of its SQL type.
type logical struct {
	// convert fills a plain vector from stored values. It is nil where they are right as they are.
	convert func(to batch.Allocator, result, stored *batch.Vector) error

	unsigned bool
}

func (n *node) annotate(annotation schema.LogicalType) error {
	// The library checks this only for some ways of writing a schema.
	if _, decimal := annotation.(schema.DecimalLogicalType); !decimal && !annotation.IsApplicable(n.physical, int32(n.width)) {
		return corrupt("a column of %s claims to be %s", n.physical, annotation)
	}
	switch about := annotation.(type) {
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		n.t = types.Varchar
	case schema.DateLogicalType:
		n.t = types.Date
	case schema.TimeLogicalType:
		n.t, n.convert = types.Time, toMicros(about.TimeUnit())
	case schema.TimestampLogicalType:
		n.t, n.convert = types.Timestamp, toMicros(about.TimeUnit())
		if about.IsAdjustedToUTC() && !about.IsFromConvertedType() {
			n.t = types.TimestampTZ
		}
	case schema.IntLogicalType:
		n.annotateInteger(about)
	case schema.DecimalLogicalType:
		return n.annotateDecimal(int(about.Precision()), int(about.Scale()))
	case schema.UUIDLogicalType:
		n.t, n.convert = types.Varchar, fromUUID
	case schema.IntervalLogicalType:
		n.t, n.convert = types.Interval, fromInterval
	case schema.Float16LogicalType:
		n.t, n.convert = types.Float, fromFloat16
	}
	return nil
}

func (n *node) annotateInteger(about schema.IntLogicalType) {
	ladder := []types.Type{types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.HugeInt}
	step := map[int8]int{8: 0, 16: 1, 32: 2, 64: 3}[about.BitWidth()]
	if n.unsigned = !about.IsSigned(); n.unsigned {
		step++
	}
	switch n.t = ladder[step]; {
	case n.t.Physical().Width() < n.width:
		n.convert = func(to batch.Allocator, result, stored *batch.Vector) (err error) {
			if result.Values, err = to.Alloc(result.Len * result.Storage.Width()); err == nil {
				batch.Convert(result.Values, result.Storage, stored)
			}
			return err
		}
	case n.t.ID == types.HugeIntID:
		n.convert = mapValues(func(x uint64) int128.Int { return int128.Int{Lo: x} })
	case n.t.Physical().Width() > n.width:
		n.convert = mapValues(func(x uint32) int64 { return int64(x) })
	}
}

func (n *node) annotateDecimal(precision, scale int) error {
	asInteger := n.physical == parquet.Types.Int32 || n.physical == parquet.Types.Int64
	asBytes := n.physical == parquet.Types.ByteArray || n.physical == parquet.Types.FixedLenByteArray
	if precision < 1 || scale < 0 || scale > min(precision, 300) || !asBytes && (!asInteger || precision > types.MaxPrecision) {
		return corrupt("a column of %s claims to be DECIMAL(%d,%d)", n.physical, precision, scale)
	}
	if precision > types.MaxPrecision {
		n.t, n.convert = types.Double, mapBytes(func(stored []byte) float64 { return wideDecimal(stored, scale) })
		return nil
	}
	if n.t = types.Decimal(precision, scale); asBytes {
		n.convert = fromBigEndian
	}
	return nil
}

func mapValues[From, To any](each func(From) To) func(batch.Allocator, *batch.Vector, *batch.Vector) error {
	return func(to batch.Allocator, result, stored *batch.Vector) (err error) {
		if result.Values, err = to.Alloc(result.Len * result.Storage.Width()); err != nil {
			return err
		}
		converted := batch.Values[To](result)
		for row, x := range batch.Values[From](stored) {
			converted[row] = each(x)
		}
		return nil
	}
}

func mapBytes[To any](each func([]byte) To) func(batch.Allocator, *batch.Vector, *batch.Vector) error {
	return func(to batch.Allocator, result, stored *batch.Vector) (err error) {
		if result.Values, err = to.Alloc(result.Len * result.Storage.Width()); err != nil {
			return err
		}
		converted, data, offsets := batch.Values[To](result), stored.Values.Bytes(), stored.Positions()
		for row := range converted {
			converted[row] = each(data[offsets[row]:offsets[row+1]])
		}
		return nil
	}
}

func toMicros(unit schema.TimeUnitType) func(batch.Allocator, *batch.Vector, *batch.Vector) error {
	switch unit {
	case schema.TimeUnitNanos:
		return mapValues(func(nanos int64) int64 {
			micros, _ := civil.FloorDiv(nanos, 1000)
			return micros
		})
	case schema.TimeUnitMillis:
		return fromMillis
	}
	return nil
}

func fromMillis(to batch.Allocator, result, stored *batch.Vector) (err error) {
	if result.Values, err = to.Alloc(8 * result.Len); err != nil {
		return err
	}
	batch.Convert(result.Values, types.Int64, stored)
	micros := batch.Values[int64](result)
	for row, millis := range micros {
		if micros[row] = millis * 1000; micros[row]/1000 != millis {
			return fmt.Errorf("a timestamp of %d milliseconds is out of range", millis)
		}
	}
	return nil
}

const julianDayOfEpoch = 2440588

var (
	// The sum wraps on purpose: Spark writes late dates with the same wrap.
	fromInt96 = mapBytes(func(stored []byte) int64 {
		days := int64(int32(binary.LittleEndian.Uint32(stored[8:]))) - julianDayOfEpoch
		return days*types.MicrosPerDay + int64(binary.LittleEndian.Uint64(stored))/1000
	})
	fromFloat16  = mapBytes(func(stored []byte) float32 { return float16.FromLEBytes(stored).Float32() })
	fromInterval = mapBytes(func(stored []byte) types.IntervalValue {
		part := func(i int) uint32 { return binary.LittleEndian.Uint32(stored[4*i:]) }
		return types.IntervalValue{Months: int32(part(0)), Days: int32(part(1)), Micros: int64(part(2)) * 1000}
	})
)

func fromUUID(to batch.Allocator, result, stored *batch.Vector) (err error) {
	const length = 36
	if result.Values, err = to.Alloc(length * result.Len); err != nil {
		return err
	}
	for row := range result.Len {
		id := stored.Bytes(row)
		_ = fmt.Appendf(result.Values.Bytes()[:length*row], "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	}
	return evenOffsets(to, result, length)
}

func evenOffsets(to batch.Allocator, result *batch.Vector, length int) (err error) {
	if result.Offsets, err = to.Alloc(8 * (result.Len + 1)); err != nil {
		return err
	}
	for row := range result.Positions() {
		result.Positions()[row] = int64(row * length)
	}
	return nil
}

func fromBigEndian(to batch.Allocator, result, stored *batch.Vector) error {
	result.Storage = types.Int128 // narrowed once the range has been checked
	return mapBytes(func(digits []byte) (x int128.Int) {
		if len(digits) > 0 {
			x = int128.From(int64(int8(digits[0])) >> 7)
		}
		for _, each := range digits {
			if top := x.Hi >> 55; top != 0 && top != -1 {
				return int128.Max
			}
			x = int128.Int{Lo: x.Lo<<8 | uint64(each), Hi: x.Hi<<8 | int64(x.Lo>>56)}
		}
		return x
	})(to, result, stored)
}

func wideDecimal(digits []byte, scale int) float64 {
	whole := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	nearest, _ := new(big.Float).SetInt(whole).Float64()
	return nearest / math.Pow10(scale)
}

// interpret gives stored values, which it takes over, the leaf's type.
func (n *node) interpret(to batch.Allocator, stored *batch.Vector) (*batch.Vector, error) {
	result, err := stored, error(nil)
	if result.Type = n.t; n.convert != nil {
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
	switch v.Type.ID {
	case types.VarcharID:
		return checkText(v)
	case types.DecimalID, types.DateID, types.TimeID, types.TimestampID, types.TimestampTZID:
	default:
		return nil
	}
	least, greatest := v.Type.ValidRange()
	fits := true
	switch v.Storage {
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

func within[T int32 | int64](values []T, least, greatest int64) bool {
	for _, each := range values {
		if uint64(int64(each)-least) > uint64(greatest-least) {
			return false
		}
	}
	return true
}

func checkText(v *batch.Vector) error {
	offsets := v.Positions()
	data := v.Values.Bytes()[:offsets[v.Len]]
	valid := utf8.Valid(data)
	for _, start := range offsets {
		valid = valid && (int(start) == len(data) || utf8.RuneStart(data[start]))
	}
	if !valid {
		return errors.New("a string is not valid UTF-8")
	}
	return nil
}
