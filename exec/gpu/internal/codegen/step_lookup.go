package codegen

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// perEntry, onHost and lookUp follow those of the compiler, and share its tables.
func (s *Stepper) perEntry(e *expr.Expr) (result Column, done bool) {
	ref := mappedColumn(e)
	if ref == nil {
		return result, false
	}
	column := s.source(ref.Column)
	dict := column.Vector.Dict
	if dict == nil {
		return result, false
	}
	build := builderFor(e, dict, column.Vector)
	if build == nil {
		return result, false
	}
	return s.lookUp(e, column, dict, build), true
}

func (s *Stepper) onHost(e *expr.Expr) Column {
	if ref := soleString(e); ref != nil {
		column := s.source(ref.Column)
		return s.lookUp(e, column, column.Vector, mapOnHost)
	}
	if len(expr.Columns(e)) > 0 {
		return s.abandon(e, sqlerr.At(e.Pos, sqlerr.Internal, "an expression with no GPU form reached a kernel"))
	}
	row, failed, err := s.env.Evaluator.Each(e, batch.FromValues(types.Boolean, []value.Value{value.Bool(true)}))
	if err != nil {
		return s.abandon(e, err)
	}
	result := Column{Vector: columns.UploadVector(s.Queue, row), repeated: true}
	if len(failed) > 0 {
		result.Failed = s.Queue.Alloc(s.Rows)
		s.Queue.Fill(result.Failed, 1)
	}
	return result
}

func (s *Stepper) abandon(e *expr.Expr, err error) Column {
	s.Queue.Fail(err)
	return s.constant(value.Null(e.Type))
}

func (s *Stepper) lookUp(e *expr.Expr, column Column, entries *batch.Vector, build tableBuilder) Column {
	mapped, err := s.env.table(e, entries, column.MayMiss || column.Vector.Nullable() && !soleString(e).Facts.NotNull, build)
	if err != nil {
		return s.abandon(e, err)
	}
	flags := func(v *batch.Vector) uint64 {
		if v == nil {
			return 0
		}
		return v.Values.Address()
	}
	params := abi.LookUpParams{
		Rows: s.Rows, Column: column.View(), Entries: entries.Len, Nulls: flags(mapped.nulls), Failed: flags(mapped.failed),
		NullForNull: abi.Flag(mapped.nullForNull), Truths: mapped.truths,
	}
	written, storage := types.Integer, types.Int32
	if e.Type.ID == types.BooleanID {
		written, storage, params.GivesBooleans, params.Booleans = e.Type, types.Int8, 1, flags(mapped.values)
	}
	var result Column
	result, params.To = s.allocate(written, storage, !e.Facts.NotNull, mapped.failed != nil || column.Failed.Len() > 0)
	abi.LookUpEntries.LaunchOver(s.Queue, s.Rows, params)
	switch {
	case e.Type.ID == types.BooleanID:
	case mapped.values.Storage == types.Bytes:
		result.Vector.Type, result.Vector.Dict = e.Type, mapped.values
	default:
		result.Vector, result.Positions, result.MayMiss = mapped.values, result.Vector.Values, true
	}
	return result
}
