package columns

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/rowformat"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

// to_rows.cu's Kind.
const (
	kindInteger = iota
	kindFloat
	kindString
)

// rowColumn is to_rows.cu's Column.
type rowColumn struct {
	kind                     int64
	validity, validityOffset uint64
	values, storedWidth      uint64
	offsets, bytes           uint64
	fieldOffset, fieldWidth  int64
	nthField                 int64
}

// ToRows turns each row into one BLOB, laid out by package rowformat. It waits only if there are
// strings, lists or structs.
func ToRows(q *device.Queue, b *batch.Batch) *batch.Batch {
	scratch := q.Scope()
	defer scratch.Close()
	columnTypes := make([]types.Type, len(b.Columns))
	b = &batch.Batch{Rows: b.Rows, Columns: slices.Clone(b.Columns)}
	for i, column := range b.Columns {
		if columnTypes[i] = column.Type; column.Type.IsNested() {
			b.Columns[i] = encodeNested(scratch, Plain(scratch, column), rowEncoding)
		}
	}
	layout := rowformat.NewLayout(columnTypes)
	table := scratch.Put(mem.Of(describeColumns(b, layout)).Bytes())
	shape := []uint64{table.Address(), uint64(len(b.Columns)), uint64(b.Rows), uint64(layout.FixedSize)}

	out := &batch.Vector{Type: types.Blob, Storage: types.Bytes, Len: b.Rows}
	total := b.Rows * layout.FixedSize
	if len(layout.Variable) == 0 {
		out.Offsets = q.Alloc(8 * (b.Rows + 1))
	} else {
		out.Offsets, total = measureRows(q, b.Rows, shape)
	}
	out.Values = q.Alloc(total)
	q.Launch(toRowsKernel, tiled(b.Rows+1, threads), append(shape,
		rowformat.NaN32, rowformat.NaN64, uint64(len(layout.Variable)), out.Offsets.Address(), out.Values.Address())...)
	return &batch.Batch{Rows: b.Rows, Columns: []*batch.Vector{out}}
}

func describeColumns(b *batch.Batch, layout *rowformat.Layout) []rowColumn {
	described, order := make([]rowColumn, len(b.Columns)), make([]int64, len(b.Columns))
	for i, v := range b.Columns {
		column := rowColumn{
			kind: kindInteger, validity: bitmapOf(v), validityOffset: uint64(v.ValidityOffset),
			values: v.Values.Address(), storedWidth: uint64(v.Storage.Width()),
			fieldOffset: int64(layout.Fields[i].Offset), fieldWidth: int64(layout.Fields[i].Width),
		}
		if layout.Fields[i].Variable {
			strings := cmp.Or(v.Dict, v)
			column.kind, column.offsets, column.bytes = kindString, strings.Offsets.Address(), strings.Values.Address()
		} else if v.Type.IsFloat() {
			column.kind = kindFloat
		}
		described[i], order[i] = column, int64(i)
	}
	slices.SortFunc(order, func(a, b int64) int { return cmp.Compare(described[a].fieldOffset, described[b].fieldOffset) })
	for i, column := range order {
		described[i].nthField = column
	}
	return described
}

func measureRows(q *device.Queue, rows int, shape []uint64) (offsets mem.Span, total int) {
	scratch := q.Scope()
	defer scratch.Close()
	q.Prepare(measureRowsKernel, lengthsKernel)
	sizes, results := scratch.Alloc(4*rows), scratch.Zeroed(16)
	q.Launch(measureRowsKernel, tiled(rows, threads), append(slices.Clip(shape), rowformat.MaxRowSize, sizes.Address(), results.Address())...)
	offsets = scan(q, lengthsKernel, rows, skip(results, 8), sizes.Address())
	counts := readCounts(q, results, 2, 0)
	if q.Scouting() {
		return offsets, 8 * rows
	}
	if excessive := counts[0]; excessive != 0 {
		q.Fail(sqlerr.New(sqlerr.Resource, "a result row takes %d bytes, and the limit is %d", excessive, int64(rowformat.MaxRowSize)))
	}
	return offsets, int(counts[1])
}
