package arrowio

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// maxRecordBytes also keeps a record of several rows far within Arrow's offsets of 32 bits.
const maxRecordBytes = 64 << 20

// manyStringBytes take far longer to copy than it takes to ask how the collector is doing.
const manyStringBytes = 256 << 10

// Split views a host batch as pieces to export. Their strings will lie on the Go heap, which the
// pool does not count, so each is small beside its limit.
func Split(pool *mem.Pool, rows *batch.Batch) []*batch.Batch {
	return rows.Split(min(maxRecordBytes, pool.Limit()/16))
}

func usedChildren(v *batch.Vector) []*batch.Vector {
	if v.Storage == types.Items {
		return []*batch.Vector{v.Children[0].Slice(int(v.Positions()[0]), int(v.Positions()[v.Len]))}
	}
	return v.Children
}

// Export borrows a host batch and makes a record of it, which the caller releases. Fixed-width
// values are widened if need be, and otherwise shared: the record keeps their buffers alive.
// Strings are copied to the Go heap, because Arrow's accessors hand them out without a copy, and
// programs keep them long after releasing the record.
func Export(pool *mem.Pool, schema *arrow.Schema, rows *batch.Batch) (arrow.RecordBatch, error) {
	if rows.RoughVariableBytes() >= manyStringBytes {
		mem.AwaitCollector(pool.Limit() / 2)
	}
	return exporter{pool: pool, rest: &batch.Scratch{}}.record(schema, rows)
}

// Lend is Export for a reader that keeps nothing once it has released the record, as one in another language does.
// Strings are shared too, and all else comes from the pool, so releasing frees it without the collector.
func Lend(pool *mem.Pool, schema *arrow.Schema, rows *batch.Batch) (arrow.RecordBatch, error) {
	return exporter{pool: pool, rest: pool, sharesStrings: true}.record(schema, rows)
}

type exporter struct {
	pool          *mem.Pool       // for widened values
	rest          batch.Allocator // for all else that cannot be shared
	sharesStrings bool
}

func (e exporter) record(schema *arrow.Schema, rows *batch.Batch) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, len(rows.Columns))
	for i, column := range rows.Columns {
		data, err := e.export(schema.Field(i).Type, column)
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(data)
		defer columns[i].Release()
		data.Release()
	}
	return array.NewRecordBatch(schema, columns, int64(rows.Rows)), nil
}

func (e exporter) export(t arrow.DataType, v *batch.Vector) (arrow.ArrayData, error) {
	buffers, err := e.valueBuffers(v)
	for _, buffer := range buffers {
		defer buffer.Release()
	}
	if err != nil {
		return nil, err
	}
	var children []arrow.ArrayData
	for i, child := range usedChildren(v) {
		data, err := e.export(t.(arrow.NestedType).Fields()[i].Type, child)
		if err != nil {
			return nil, err
		}
		defer data.Release()
		children = append(children, data)
	}
	validity, nulls := []*memory.Buffer{nil}, v.NullCount()
	if nulls > 0 {
		validity, err = filled(e.rest, batch.BitmapBytes(v.Len), func(bits []byte) {
			clear(bits)
			batch.CopyBits(bits, 0, v.Validity.Bytes(), v.ValidityOffset, v.Len)
		})
		if err != nil {
			return nil, err
		}
		defer validity[0].Release()
	}
	buffers = append(validity, buffers...)
	if v.Type.ID != types.EnumID {
		return array.NewData(t, v.Len, buffers, children, nulls, 0), nil
	}
	labels, err := e.export(arrow.BinaryTypes.String, batch.LabelsOf(v.Type))
	if err != nil {
		return nil, err
	}
	defer labels.Release()
	return array.NewDataWithDictionary(t, v.Len, buffers, nulls, 0, labels.(*array.Data)), nil
}

// valueBuffers gives buffers to release, even with an error.
func (e exporter) valueBuffers(v *batch.Vector) ([]*memory.Buffer, error) {
	form := v.Type.Physical()
	switch v.Type.ID {
	case types.StructID:
		return nil, nil
	case types.ListID, types.MapID, types.VarcharID, types.JSONID, types.BlobID:
		return e.variableWidth(v)
	case types.BooleanID:
		return filled(e.rest, batch.BitmapBytes(v.Len), func(bits []byte) {
			clear(bits)
			for row, each := range batch.Values[uint8](v) {
				bits[row>>3] |= each & 1 << (row & 7)
			}
		})
	case types.IntervalID:
		return e.intervals(v)
	case types.UUIDID:
		return filled(e.rest, v.Len, func(ids [][16]byte) {
			for row := range ids {
				ids[row] = text.UUIDBytes(v.Value(row).Int)
			}
		})
	case types.UTinyIntID, types.USmallIntID, types.UIntegerID, types.UBigIntID:
		form-- // the low half
	case types.DecimalID:
		form = types.Int128
	}
	if v.Storage == form {
		return adopt(v.Values.Slice(0, v.Len*form.Width()).Retain()), nil
	}
	return filled(e.pool, v.Len*form.Width(), func(widened []byte) { batch.Convert(mem.Of(widened), form, v) })
}

func (e exporter) variableWidth(v *batch.Vector) (_ []*memory.Buffer, err error) {
	if v.Dict != nil {
		if v, err = batch.Plain(e.rest, v); err != nil {
			return nil, err
		}
		if e.sharesStrings {
			defer v.Release()
		}
		e.sharesStrings = true // nothing else has them
	}
	positions := v.Positions()
	first, last := positions[0], positions[v.Len]
	if last-first > math.MaxInt32 {
		return nil, sqlerr.New(sqlerr.Resource, "a column of an Arrow record cannot hold more than 2 GiB of strings or 2^31 list elements")
	}
	buffers, err := filled(e.rest, v.Len+1, func(offsets []int32) {
		for row, position := range positions {
			offsets[row] = int32(position - first)
		}
	})
	if err != nil || v.Storage == types.Items {
		return buffers, err
	}
	data := v.Values.Slice(int(first), int(last))
	if !e.sharesStrings {
		data = mem.Of(append([]byte{}, data.Bytes()...))
	}
	return append(buffers, adopt(data.Retain())...), nil
}

func (e exporter) intervals(v *batch.Vector) ([]*memory.Buffer, error) {
	var tooLong error
	buffers, err := filled(e.rest, v.Len, func(converted []arrow.MonthDayNanoInterval) {
		for row, each := range batch.Values[types.IntervalValue](v) {
			converted[row] = arrow.MonthDayNanoInterval{Months: each.Months, Days: each.Days, Nanoseconds: each.Micros * 1000}
			if converted[row].Nanoseconds/1000 != each.Micros && !v.IsNull(row) {
				tooLong = sqlerr.New(sqlerr.Data, "an interval of %d microseconds is too long for Arrow, which counts nanoseconds", each.Micros)
				return
			}
		}
	})
	return buffers, cmp.Or(err, tooLong)
}

// filled makes a buffer of count values, all of which fill writes.
func filled[T any](from batch.Allocator, count int, fill func([]T)) ([]*memory.Buffer, error) {
	var one T
	span, err := from.Alloc(count * int(unsafe.Sizeof(one)))
	if err != nil {
		return nil, err
	}
	fill(mem.View[T](span))
	return adopt(span), nil
}

// adopt takes over a reference to a span, and gives it up when the buffer is released.
func adopt(span mem.Span) []*memory.Buffer {
	if span.Len() == 0 {
		span.Release()
		return []*memory.Buffer{memory.NewBufferBytes([]byte{})}
	}
	return []*memory.Buffer{memory.NewBufferWithAllocator(span.Bytes(), spanOwner{span: span})}
}

// spanOwner is only ever asked to free, since the buffer cannot be resized.
type spanOwner struct {
	memory.Allocator
	span mem.Span
}

func (o spanOwner) Free([]byte) { o.span.Release() }
