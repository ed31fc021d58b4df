package columns

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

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
	params := abi.ToRowsParams{
		Columns: table.Address(), ColumnCount: len(b.Columns), Rows: b.Rows, FixedSize: layout.FixedSize,
		Nan32: rowformat.NaN32, Nan64: rowformat.NaN64, HasStrings: len(layout.Variable),
	}

	out := &batch.Vector{Type: types.Blob, Storage: types.Bytes, Len: b.Rows}
	total := b.Rows * layout.FixedSize
	if len(layout.Variable) == 0 {
		out.Offsets = q.Alloc(8 * (b.Rows + 1))
	} else {
		out.Offsets, total = measureRows(q, abi.SizeParams{Columns: params.Columns, ColumnCount: params.ColumnCount, Rows: b.Rows, FixedSize: layout.FixedSize})
	}
	out.Values = q.Alloc(total)
	params.Offsets, params.Out = out.Offsets.Address(), out.Values.Address()
	abi.ToRows.Launch(q, tiled(b.Rows+1, threads, threads), params)
	return &batch.Batch{Rows: b.Rows, Columns: []*batch.Vector{out}}
}

func describeColumns(b *batch.Batch, layout *rowformat.Layout) []abi.RowColumn {
	described, order := make([]abi.RowColumn, len(b.Columns)), make([]int, len(b.Columns))
	for i, v := range b.Columns {
		column := abi.RowColumn{
			Kind: abi.RowColumnKindInteger, Validity: ValidityOf(v),
			Values: v.Values.Address(), StoredWidth: v.Storage.Width(),
			FieldOffset: layout.Fields[i].Offset, FieldWidth: layout.Fields[i].Width,
		}
		if layout.Fields[i].Variable {
			strings := cmp.Or(v.Dict, v)
			column.Kind, column.Offsets, column.Bytes = abi.RowColumnKindString, strings.Offsets.Address(), strings.Values.Address()
		} else if v.Type.IsFloat() {
			column.Kind = abi.RowColumnKindFloat
		}
		described[i], order[i] = column, i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(described[a].FieldOffset, described[b].FieldOffset) })
	for i, column := range order {
		described[i].NthField = column
	}
	return described
}

func measureRows(q *device.Queue, params abi.SizeParams) (offsets mem.Span, total int) {
	scratch := q.Scope()
	defer scratch.Close()
	sizes, results := scratch.Alloc(4*params.Rows), scratch.Zeroed(16)
	params.MaxSize, params.Sizes, params.Excessive = rowformat.MaxRowSize, sizes.Address(), results.Address()
	abi.MeasureRows.Launch(q, tiled(params.Rows, threads, threads), params)
	offsets = sumLengths(q, sizes, params.Rows, From(results, 8))
	counts := readCounts(q, results, 2)
	if excessive := counts[0]; excessive != 0 {
		q.Fail(sqlerr.New(sqlerr.Resource, "a result row takes %d bytes, and the limit is %d", excessive, int64(rowformat.MaxRowSize)))
	}
	return offsets, int(counts[1])
}
