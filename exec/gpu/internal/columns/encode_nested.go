package columns

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

var encodingKinds = map[types.Physical]int{
	types.Int8: abi.NestedKindInteger, types.Int16: abi.NestedKindInteger, types.Int32: abi.NestedKindInteger,
	types.Int64: abi.NestedKindInteger, types.Int128: abi.NestedKindInteger, types.Months: abi.NestedKindInterval,
	types.Float32: abi.NestedKindFloat, types.Float64: abi.NestedKindFloat,
	types.Bytes: abi.NestedKindString, types.Items: abi.NestedKindList, types.Record: abi.NestedKindStruct,
}

// A nested value is encoded for the row format, or so that it sorts.
const rowEncoding, sortableEncoding = false, true

// Sortable gives lists or structs as BLOBs that compare as they do.
func Sortable(q *device.Queue, v *batch.Vector) *batch.Vector {
	return encodeNested(q, Plain(q, v), sortableEncoding)
}

// encodeNested gives each value of a plain vector as a BLOB, which borrows the vector's validity.
func encodeNested(q *device.Queue, v *batch.Vector, sortable bool) *batch.Vector {
	scratch := q.Scope()
	defer scratch.Close()
	var children []abi.EncodedLevel
	for _, child := range v.Children {
		encoded := encodeNested(scratch, child, sortable)
		children = append(children, abi.EncodedLevel{Offsets: encoded.Offsets.Address(), Bytes: encoded.Values.Address()})
	}
	table, lengths := scratch.Put(mem.Of(children).Bytes()), scratch.Alloc(4*v.Len)
	encoded := &batch.Vector{Type: types.Blob, Storage: types.Bytes, Len: v.Len, Validity: v.Validity, ValidityOffset: v.ValidityOffset}
	launch := func() {
		abi.EncodeLevel.Launch(q, tiled(v.Len, threads, threads), abi.EncodeParams{
			Kind: encodingKinds[v.Storage], Sortable: abi.Flag(sortable), Rows: v.Len, Validity: ValidityOf(v),
			Values: v.Values.Address(), Width: v.Storage.Width(), Offsets: v.Offsets.Address(),
			Children: table.Address(), ChildCount: len(children), Nan32: rowformat.NaN32, Nan64: rowformat.NaN64,
			Lengths: lengths.Address(), OutOffsets: encoded.Offsets.Address(), Out: encoded.Values.Address(),
		})
	}
	launch()
	var total int64
	encoded.Offsets, total = Offsets(q, lengths, v.Len)
	// The kernel caps each length at the most that it can represent. If the total is below that cap, none was
	// capped.
	if total >= rowformat.MaxRowSize {
		q.Fail(sqlerr.New(sqlerr.Resource, "a batch of lists or structs takes over %d bytes when encoded", int64(rowformat.MaxRowSize)))
	}
	encoded.Values = q.Alloc(int(total))
	launch()
	return encoded
}
