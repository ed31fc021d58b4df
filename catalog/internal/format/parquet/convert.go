package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/widedecimal"
)

// conversion names what turns a leaf's stored values into those of its SQL type. After any conversion, check tests that
// the result is in that type's range.
type conversion uint8

const (
	asStored        conversion = iota // none; a DECIMAL may be stored narrower than its type
	toSmallInteger                    // INT32 keeps its low 8 or 16 bits
	fromUnsigned32                    // INT32 is extended with zeros
	fromUnsigned64                    // INT64 is extended with zeros
	fromMillis                        // INT32 or INT64 times 1,000; an overflow is an error
	fromInt96                         // 8 bytes of nanoseconds in the day, and 4 of a Julian day number; they must make whole microseconds
	fromInt96Nanos                    // the same to nanoseconds
	fromFloat16                       // 2 bytes to a FLOAT
	fromInterval                      // months, days and milliseconds, in 4 bytes each
	fromUUID                          // 16 bytes, with the first bit flipped
	fromBigEndian                     // bytes of two's complement, to a DECIMAL's digits
	fromWideDecimal                   // the same for a column of over 38 digits, by widedecimal.Convert

	// Dates and timestamps in Spark's hybrid calendar. They are read as above, and then old ones are rebased.
	fromHybridDays
	fromHybridMicros
	fromHybridMillis
	fromHybridInt96
)

// convert fills a plain vector from stored values.
func (l logical) convert(to batch.Allocator, result, stored *batch.Vector) (err error) {
	if l.conversion == fromWideDecimal {
		return widedecimal.Convert(to, result, l.scale, stored.Bytes)
	}
	length := result.Storage.Width()
	if l.conversion == fromBigEndian {
		result.Storage, length = types.Int128, 16 // narrowed once the range has been checked
	}
	if result.Values, err = to.Alloc(result.Len * length); err != nil {
		return err
	}
	switch l.conversion {
	case asStored, toSmallInteger, fromHybridMicros:
		batch.Convert(result.Values, result.Storage, stored)
	case fromUnsigned32:
		mapValues(result, stored, func(x uint32) int64 { return int64(x) })
	case fromUnsigned64:
		mapValues(result, stored, func(x uint64) int128.Int { return int128.Int{Lo: x} })
	case fromMillis, fromHybridMillis:
		err = scaleMillis(result, stored)
	case fromInt96, fromHybridInt96, fromInt96Nanos:
		err = readInt96(result, stored)
	case fromFloat16:
		mapBytes(result, stored, func(half []byte) float32 { return types.WidenHalf(binary.LittleEndian.Uint16(half)) })
	case fromInterval:
		mapBytes(result, stored, readInterval)
	case fromUUID:
		mapBytes(result, stored, text.UUIDOf)
	case fromBigEndian:
		mapBytes(result, stored, readBigEndian)
	case fromHybridDays:
		mapValues(result, stored, func(days int32) int32 { return int32(rebaseDays(int64(days))) })
	}
	if err == nil && l.zone != nil {
		return l.zone.rebase(batch.Values[int64](result))
	}
	return err
}

func mapValues[From, To any](result, stored *batch.Vector, each func(From) To) {
	converted := batch.Values[To](result)
	for row, x := range batch.Values[From](stored) {
		converted[row] = each(x)
	}
}

func mapBytes[To any](result, stored *batch.Vector, each func([]byte) To) {
	converted, data, offsets := batch.Values[To](result), stored.Values.Bytes(), stored.Positions()
	for row := range converted {
		converted[row] = each(data[offsets[row]:offsets[row+1]])
	}
}

func scaleMillis(result, stored *batch.Vector) error {
	batch.Convert(result.Values, types.Int64, stored)
	micros := batch.Values[int64](result)
	for row, millis := range micros {
		if micros[row] = millis * 1000; micros[row]/1000 != millis {
			return fmt.Errorf("a timestamp of %d milliseconds is out of range", millis)
		}
	}
	return nil
}

func readInterval(stored []byte) types.IntervalValue {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(stored[4*i:]) }
	return types.IntervalValue{Months: int32(part(0)), Days: int32(part(1)), Micros: int64(part(2)) * 1000}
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

// readBigEndian gives a value that no DECIMAL holds if the digits pass 128 bits.
func readBigEndian(digits []byte) (x int128.Int) {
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
}
