package join

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// boundsToSearch gives the join's bounds, if a key is likely to have enough rows to be worth searching.
func (t *Table) boundsToSearch() []plan.JoinBound {
	perKey := float64(t.count)
	for _, key := range t.node.Keys {
		if key.Right.Facts.Distinct == 0 {
			return nil
		}
		perKey /= key.Right.Facts.Distinct
	}
	if perKey < plan.SearchedFrom {
		return nil
	}
	return t.node.Bounds()
}

// buildRanges makes a RangeIndex of join_ranges.cuh, and puts the build rows in its order.
func (t *Table) buildRanges(q *device.Queue) error {
	scope := q.Scope()
	defer scope.Close()
	output := t.node.Right.Output()
	s := codegen.NewStepper(codegen.Env{Queue: scope, Evaluator: t.evaluator}, scope, t.count, func(id expr.ColumnID) codegen.Column {
		return codegen.Column{Vector: t.rows.Columns[plan.Position(output, id)]}
	})
	keys := make([]codegen.Column, len(t.keys))
	for i, key := range t.keys {
		keys[i] = codegen.Column{Vector: key}
	}
	measured := make([]*batch.Vector, 3)
	for i := range measured {
		measured[i] = &batch.Vector{Type: types.BigInt, Storage: types.Int64, Len: t.count, Values: scope.Alloc(8 * t.count)}
	}
	layout := t.layout(scope, keys)
	t.addBounds(&layout, s, func(bound plan.JoinBound) *expr.Expr { return bound.Right })
	abi.MeasureBounds.LaunchOver(scope, t.count, abi.MeasureBoundsParams{
		Rows: t.count, Table: layout, Groups: measured[0].Values.Address(), Firsts: measured[1].Values.Address(), Seconds: measured[2].Values.Address(),
	})
	by := []sorting.Key{{Vector: measured[0]}, {Vector: measured[1]}}
	if len(keys) == 0 {
		by[0].Facts = expr.Facts{Bounded: true, Max: int128.From(1)}
	}
	if order := sorting.Sort(scope, by, t.count).Rows; order.Len() > 0 {
		sorted := columns.Gather(q, slices.Concat(t.rows.Columns, t.keys), order, t.count, false)
		t.rows, t.keys = &batch.Batch{Rows: t.count, Columns: sorted[:len(output)]}, sorted[len(output):]
		measured = columns.Gather(scope, measured, order, t.count, false)
	}

	leaves := 1 << bits.Len(uint(t.count))
	least := q.Zeroed(16 * leaves) // the leaves past the last row are never searched
	q.Copy(columns.From(least, 8*leaves), measured[2].Values)
	for width := leaves / 2; width > 0; width /= 2 {
		abi.RaiseTree.LaunchOver(q, width, abi.RaiseTreeParams{Least: least.Address(), Width: width})
	}
	t.ranges = abi.RangeIndex{
		Groups: q.Keep(measured[0].Values).Address(), Firsts: q.Keep(measured[1].Values).Address(), Least: least.Address(), Rows: t.count, Leaves: leaves,
	}
	return q.Err()
}

// addBounds evaluates one side of the bounds for the ready kernels.
func (t *Table) addBounds(layout *abi.JoinTable, s *codegen.Stepper, side func(plan.JoinBound) *expr.Expr) {
	if len(t.bounds) == 0 {
		return
	}
	bounds := make([]abi.JoinBound, len(t.bounds))
	for i, bound := range t.bounds {
		bounds[i] = abi.JoinBound{Given: s.Expr(side(bound)).View(), Lower: abi.Flag(bound.Lower), Strict: abi.Flag(bound.Strict)}
	}
	layout.Bounds, layout.BoundCount, layout.Ranges = s.Queue.Put(mem.Of(bounds).Bytes()).Address(), len(bounds), t.ranges
}

// searchRanges writes a row's first candidate, and gives the format of the one after another.
func (t *Table) searchRanges(row *pipeline.Row, keys []codegen.Value) (first, next string) {
	k := row.Kernel
	k.Include("join_ranges.cuh")
	limits, none := [2]string{1: "greatest_ordinal"}, t.anyNull(keys)
	for i, bound := range t.bounds {
		v := k.Text(row.Expr(bound.Left))
		limits[i] = declare(k, "const i64", "limit", fmt.Sprintf("limit_of(rough_ordinal(%s), %s, %t, %t)", v.Code, k.Failed(v), bound.Lower, bound.Strict))
		none += fmt.Sprintf(" || (%s && !%s)", v.Null, k.Failed(v))
	}
	index, group := codegen.StructParam(k, t.ranges), pipeline.HashKeys(k, keys)
	return fmt.Sprintf("(%s ? -1 : %s.last(%s, %s, %s))", none, index, group, limits[0], limits[1]),
		fmt.Sprintf("%s.before(%%s, %s, %s)", index, group, limits[1])
}
