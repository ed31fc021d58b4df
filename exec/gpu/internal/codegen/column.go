package codegen

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Column is the ready tier's counterpart of a Value: the results for all the rows of a step, in device memory.
type Column struct {
	Vector *batch.Vector

	// A row's position in Vector is First, plus its int32 in Positions or, if that is absent, its own number. A position
	// outside the vector gives NULL.
	Positions mem.Span
	First     int
	MayMiss   bool // some position may be outside it

	Failed mem.Span // a byte for each row, set where its evaluation failed; absent if none can

	repeated bool     // all rows are at First
	truths   mem.Span // a bit for each row that is TRUE, if the kernel that computed a BOOLEAN left that
}

// Rows is the column's positions, as kernels take them.
func (c Column) Rows() abi.RowList {
	return abi.RowList{Positions: c.Positions.Address(), First: c.First, Stride: abi.Flag(!c.repeated)}
}

// View is the column as kernels take it.
func (c Column) View() abi.ColumnView {
	v := c.Vector
	view := abi.ColumnView{
		Rows: c.Rows(), Length: v.Len, Validity: columns.ValidityOf(v), Held: heldAs(v.Type), Values: v.Values.Address(), Width: v.Storage.Width(),
		Bytes: v.Values.Address(), Offsets: v.Offsets.Address(), Failed: c.Failed.Address(),
	}
	if v.Dict != nil {
		view.Bytes, view.Offsets = v.Dict.Values.Address(), v.Dict.Offsets.Address()
	}
	return view
}

func heldAs(t types.Type) int {
	switch t.Physical() {
	case types.Int128:
		return abi.HeldAsI128
	case types.Float32:
		return abi.HeldAsF32
	case types.Float64:
		return abi.HeldAsF64
	case types.Months:
		return abi.HeldAsInterval
	case types.Bytes:
		return abi.HeldAsText
	case types.Items, types.Record:
		return abi.HeldAsNested
	}
	return abi.HeldAsI64
}

// as is the same stored values, as another type.
func (c Column) as(t types.Type) Column {
	retyped := *c.Vector
	retyped.Type, c.Vector = t, &retyped
	return c
}
