package join

import (
	"context"
	"encoding/binary"
	"errors"
	"math"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/eval"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// unmatchable is the start of a search whose row has a NULL bound.
const unmatchable = -1

// boundReader turns one side of a join's bounds into the integers that a rangeIndex compares.
type boundReader struct {
	bounds  []plan.JoinBound
	program *eval.Program
	isRight bool
	scratch batch.Scratch
}

func newBoundReader(ctx context.Context, bounds []plan.JoinBound, columns []plan.Column, isRight bool) (*boundReader, error) {
	exprs := make([]*expr.Expr, len(bounds))
	for i, bound := range bounds {
		if exprs[i] = bound.Left; isRight {
			exprs[i] = bound.Right
		}
	}
	program, err := eval.Compile(ctx, exprs, columns)
	return &boundReader{bounds: bounds, program: program, isRight: isRight}, err
}

// read fills in a search for each selected row. If some row fails, all are made to meet any bound, and the residual decides.
func (b *boundReader) read(in *batch.Batch, sel []int32, into []search) error {
	always := int64(math.MaxInt64)
	if b.isRight {
		always = math.MinInt64
	}
	for i := range into {
		into[i] = search{limits: [2]int64{always, always}}
	}
	vectors, err := b.program.Run(in, sel)
	if _, failed := errors.AsType[*eval.RowError](err); failed {
		return nil
	}
	b.scratch.Reset()
	for i, v := range vectors {
		bound := b.bounds[i]
		flip, step := -int64(column.Bool(bound.Lower)), bound.Strict && !b.isRight
		for row, ordinal := range roughOrdinals(&b.scratch, v)[:len(into)] {
			if ordinal ^= flip; step && ordinal > math.MinInt64 {
				ordinal--
			}
			into[row].limits[i] = ordinal
		}
		column.EachNull(v, func(row int) { into[row].start = unmatchable })
	}
	return err
}

// roughOrdinals maps values to integers that never reverse their order, though those of over 64 bits may tie.
func roughOrdinals(scratch *batch.Scratch, v *batch.Vector) []int64 {
	form := v.Type.Physical()
	if form != types.Bytes && v.Storage.Width() <= 8 {
		return column.Ordinals(scratch, v)
	}
	ordinals := batch.Temporary[int64](scratch, v.Len)
	saturated := func(x int128.Int) int64 {
		return int128.Greater(int128.Lesser(x, int128.From(math.MaxInt64)), int128.From(math.MinInt64)).Int64()
	}
	for row := range ordinals {
		switch {
		case v.IsNull(row):
		case form == types.Bytes:
			var prefix [8]byte
			copy(prefix[:], v.Bytes(row))
			ordinals[row] = int64(binary.BigEndian.Uint64(prefix[:]) ^ 1<<63)
		case form == types.Months:
			ordinals[row] = saturated(batch.Values[types.IntervalValue](v)[row].Length())
		default:
			ordinals[row] = saturated(column.WideAt(v, row))
		}
	}
	return ordinals
}
