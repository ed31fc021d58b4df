package parquet

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	library "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

// shredder turns vectors into the levels and values of their leaves.
type shredder struct {
	ctx                      context.Context
	definitions, repetitions []int16
	present                  []int32 // the leaf's rows that have a value
	strings                  []parquet.ByteArray
	scratch                  batch.Scratch
	withNaN                  []bool // by leaf
}

func (s *shredder) column(group library.BufferedRowGroupWriter, firstLeaf int, v *batch.Vector) error {
	for i, path := range leafPaths(v) {
		s.definitions, s.repetitions, s.present = s.definitions[:0], s.repetitions[:0], s.present[:0]
		s.scratch.Reset()
		for row := range v.Len {
			s.shred(path, row, 0, 0, 0)
		}
		if err := parallel.Canceled(s.ctx); err != nil {
			return err
		}
		target, err := group.Column(firstLeaf + i)
		if err == nil {
			err = s.write(target, firstLeaf+i, path[len(path)-1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// leafPaths lists the vectors from v down to each of its leaves.
func leafPaths(v *batch.Vector) (paths [][]*batch.Vector) {
	for _, child := range v.Children {
		for _, rest := range leafPaths(child) {
			paths = append(paths, append([]*batch.Vector{v}, rest...))
		}
	}
	if paths == nil {
		return [][]*batch.Vector{{v}}
	}
	return paths
}

// shred adds the entries of one row of path[0], which lies inside that many lists.
func (s *shredder) shred(path []*batch.Vector, row int, definition, repetition, lists int16) {
	switch v := path[0]; {
	case v.IsNull(row):
	case len(path) == 1:
		s.present, definition = append(s.present, int32(row)), definition+1
	case v.Storage == types.Record:
		s.shred(path[1:], row, definition+1, repetition, lists)
		return
	case v.Positions()[row] == v.Positions()[row+1]:
		definition++
	default:
		for item := v.Positions()[row]; item < v.Positions()[row+1]; item++ {
			if item%rowsBetweenPolls == 0 && s.ctx.Err() != nil {
				return
			}
			s.shred(path[1:], int(item), definition+2, repetition, lists+1)
			repetition = lists + 1
		}
		return
	}
	s.definitions, s.repetitions = append(s.definitions, definition), append(s.repetitions, repetition)
}

func (s *shredder) write(target library.ColumnChunkWriter, number int, leaf *batch.Vector) error {
	values, err := batch.Gather(&s.scratch, leaf, s.present)
	if err != nil {
		return err
	}
	switch typed := target.(type) {
	case *library.BooleanColumnChunkWriter:
		_, err = typed.WriteBatch(batch.Values[bool](values), s.definitions, s.repetitions)
	case *library.Int32ColumnChunkWriter:
		_, err = typed.WriteBatch(resized[int32](s, values, types.Int32), s.definitions, s.repetitions)
	case *library.Int64ColumnChunkWriter:
		_, err = typed.WriteBatch(resized[int64](s, values, types.Int64), s.definitions, s.repetitions)
	case *library.Float32ColumnChunkWriter:
		s.withNaN[number] = s.withNaN[number] || hasNaN(batch.Values[float32](values))
		_, err = typed.WriteBatch(batch.Values[float32](values), s.definitions, s.repetitions)
	case *library.Float64ColumnChunkWriter:
		s.withNaN[number] = s.withNaN[number] || hasNaN(batch.Values[float64](values))
		_, err = typed.WriteBatch(batch.Values[float64](values), s.definitions, s.repetitions)
	case *library.ByteArrayColumnChunkWriter:
		_, err = typed.WriteBatch(s.byteArrays(values), s.definitions, s.repetitions)
	case *library.FixedLenByteArrayColumnChunkWriter:
		var encoded []parquet.FixedLenByteArray
		if encoded, err = s.fixedLength(values); err == nil {
			_, err = typed.WriteBatch(encoded, s.definitions, s.repetitions)
		}
	}
	return err
}

func hasNaN[T float32 | float64](values []T) bool {
	return slices.ContainsFunc(values, func(x T) bool { return math.IsNaN(float64(x)) })
}

func resized[T any](s *shredder, v *batch.Vector, form types.Physical) []T {
	values := batch.Temporary[T](&s.scratch, v.Len)
	batch.Convert(mem.Of(values), form, v)
	return values
}

// byteArrays copies the strings, because the library's statistics keep pointing at them.
func (s *shredder) byteArrays(v *batch.Vector) []parquet.ByteArray {
	size := 0
	for row := range v.Len {
		size += len(v.Bytes(row))
	}
	copied := make([]byte, 0, size)
	s.strings = s.strings[:0]
	for row := range v.Len {
		start := len(copied)
		copied = append(copied, v.Bytes(row)...)
		s.strings = append(s.strings, copied[start:])
	}
	return s.strings
}

func (s *shredder) fixedLength(v *batch.Vector) ([]parquet.FixedLenByteArray, error) {
	encoded, data := make([]parquet.FixedLenByteArray, v.Len), make([]byte, 0, 16*v.Len)
	if v.Type.ID == types.IntervalID {
		for row, each := range batch.Values[types.IntervalValue](v) {
			millis := each.Micros / 1000
			if each.Months < 0 || each.Days < 0 || millis < 0 || millis > math.MaxUint32 || millis*1000 != each.Micros {
				return nil, cannotHold(v, row, "its intervals are whole milliseconds and never negative")
			}
			for _, part := range [...]uint32{uint32(each.Months), uint32(each.Days), uint32(millis)} {
				data = binary.LittleEndian.AppendUint32(data, part)
			}
			encoded[row] = data[12*row:]
		}
		return encoded, nil
	}
	least, greatest := types.Decimal(types.MaxPrecision, 0).Limits()
	for row, each := range resized[int128.Int](s, v, types.Int128) {
		if each.Less(least) || greatest.Less(each) {
			return nil, cannotHold(v, row, "a HUGEINT is written as DECIMAL(38,0)")
		}
		data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, uint64(each.Hi)), each.Lo)
		encoded[row] = data[16*row:]
	}
	return encoded, nil
}

func cannotHold(v *batch.Vector, row int, reason string) error {
	return sqlerr.New(sqlerr.Data, "Parquet cannot hold %s: %s; cast the column to VARCHAR", text.Format(v.Value(row)), reason)
}
