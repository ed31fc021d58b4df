package arrowio

import (
	"math"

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

// Split views a host batch as pieces to export. Their strings will lie on the Go heap, which the
// pool does not count, so each is small beside its limit.
func Split(pool *mem.Pool, rows *batch.Batch) []*batch.Batch {
	return rows.Split(min(maxRecordBytes, pool.Limit()/16))
}

// greatestOffset is the last that exporting strings or lists would write.
func greatestOffset(v *batch.Vector) int64 {
	if v.Dict != nil {
		return v.SpelledBytes() - 8*int64(v.Len)
	}
	return v.Positions()[v.Len] - v.Positions()[0]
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
	columns := make([]arrow.Array, len(rows.Columns))
	for i, column := range rows.Columns {
		data, err := export(pool, schema.Field(i).Type, column)
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(data)
		defer columns[i].Release()
		data.Release()
	}
	return array.NewRecordBatch(schema, columns, int64(rows.Rows)), nil
}

func export(pool *mem.Pool, t arrow.DataType, v *batch.Vector) (arrow.ArrayData, error) {
	buffers, err := valueBuffers(pool, v)
	if err != nil {
		return nil, err
	}
	for _, buffer := range buffers {
		defer buffer.Release()
	}
	var children []arrow.ArrayData
	for i, child := range usedChildren(v) {
		data, err := export(pool, t.(arrow.NestedType).Fields()[i].Type, child)
		if err != nil {
			return nil, err
		}
		defer data.Release()
		children = append(children, data)
	}
	var validity *memory.Buffer
	nulls := v.NullCount()
	if nulls > 0 {
		validity = memory.NewBufferBytes(make([]byte, batch.BitmapBytes(v.Len)))
		batch.CopyBits(validity.Bytes(), 0, v.Validity.Bytes(), v.ValidityOffset, v.Len)
	}
	buffers = append([]*memory.Buffer{validity}, buffers...)
	if v.Type.ID != types.EnumID {
		return array.NewData(t, v.Len, buffers, children, nulls, 0), nil
	}
	labels, err := export(pool, arrow.BinaryTypes.String, batch.LabelsOf(v.Type))
	if err != nil {
		return nil, err
	}
	defer labels.Release()
	return array.NewDataWithDictionary(t, v.Len, buffers, nulls, 0, labels.(*array.Data)), nil
}

func valueBuffers(pool *mem.Pool, v *batch.Vector) ([]*memory.Buffer, error) {
	form := v.Type.Physical()
	switch v.Type.ID {
	case types.StructID:
		return nil, nil
	case types.ListID, types.MapID, types.VarcharID, types.JSONID, types.BlobID:
		return variableWidth(v)
	case types.BooleanID:
		bits := make([]byte, batch.BitmapBytes(v.Len))
		for row, each := range batch.Values[uint8](v) {
			bits[row>>3] |= each & 1 << (row & 7)
		}
		return onHeap(bits), nil
	case types.IntervalID:
		return intervals(v)
	case types.UUIDID:
		ids := make([][16]byte, v.Len)
		for row := range ids {
			ids[row] = text.UUIDBytes(v.Value(row).Int)
		}
		return onHeap(ids), nil
	case types.UTinyIntID, types.USmallIntID, types.UIntegerID, types.UBigIntID:
		form-- // the low half
	case types.DecimalID:
		form = types.Int128
	}
	if v.Storage == form {
		return adopt(v.Values.Slice(0, v.Len*form.Width()).Retain()), nil
	}
	widened, err := pool.Alloc(v.Len * form.Width())
	if err != nil {
		return nil, err
	}
	batch.Convert(widened, form, v)
	return adopt(widened), nil
}

func variableWidth(v *batch.Vector) (_ []*memory.Buffer, err error) {
	if greatestOffset(v) > math.MaxInt32 {
		return nil, sqlerr.New(sqlerr.Resource, "a column of an Arrow record cannot hold more than 2 GiB of strings or 2^31 list elements")
	}
	decoded := v.Dict != nil
	if decoded {
		if v, err = batch.Plain(&batch.Scratch{}, v); err != nil {
			return nil, err
		}
	}
	positions, offsets := v.Positions(), make([]int32, v.Len+1)
	for row, position := range positions {
		offsets[row] = int32(position - positions[0])
	}
	if v.Storage == types.Items {
		return onHeap(offsets), nil
	}
	data := v.Values.Bytes()[positions[0]:positions[v.Len]]
	if !decoded {
		data = append([]byte{}, data...)
	}
	return append(onHeap(offsets), onHeap(data)...), nil
}

func intervals(v *batch.Vector) ([]*memory.Buffer, error) {
	converted := make([]arrow.MonthDayNanoInterval, v.Len)
	for row, each := range batch.Values[types.IntervalValue](v) {
		converted[row] = arrow.MonthDayNanoInterval{Months: each.Months, Days: each.Days, Nanoseconds: each.Micros * 1000}
		if converted[row].Nanoseconds/1000 != each.Micros && !v.IsNull(row) {
			return nil, sqlerr.New(sqlerr.Data, "an interval of %d microseconds is too long for Arrow, which counts nanoseconds", each.Micros)
		}
	}
	return onHeap(converted), nil
}

func onHeap[T any](values []T) []*memory.Buffer {
	return []*memory.Buffer{memory.NewBufferBytes(mem.Of(values).Bytes())}
}

// adopt takes over a reference to a span, and gives it up when the buffer is released.
func adopt(span mem.Span) []*memory.Buffer {
	if span.Len() == 0 {
		span.Release()
		return onHeap([]byte{})
	}
	return []*memory.Buffer{memory.NewBufferWithAllocator(span.Bytes(), spanOwner{span: span})}
}

// spanOwner is only ever asked to free, since the buffer cannot be resized.
type spanOwner struct {
	memory.Allocator
	span mem.Span
}

func (o spanOwner) Free([]byte) { o.span.Release() }
