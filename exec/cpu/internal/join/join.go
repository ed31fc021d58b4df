// Package join runs plan.Join: it keeps the right side's rows, indexes their keys, and probes the index
// with a vector of left rows at a time. Columns are gathered only for the pairs that match.
package join

import (
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Join is one run of a node.
type Join struct {
	env     *flow.Env
	node    *plan.Join
	filters []*SemiJoinFilter

	keepsOrder bool

	built   bool
	rows    *batch.Batch // the right side
	index   index
	ranges  *rangeIndex          // nil unless the chains are searched
	matched column.Array[uint64] // by right row, for the kinds that need to know

	// Positions in the batches of either side.
	rightKeys                   []int
	leftOutput, rightOutput     []int
	leftResidual, rightResidual []int

	leftColumns     []plan.Column
	residualColumns []plan.Column
}

// New prepares a node.
func New(env *flow.Env, node *plan.Join) *Join {
	j := &Join{env: env, node: node}
	keyFails := slices.ContainsFunc(node.Keys, func(key plan.JoinKey) bool { return key.Left.CanFail() })
	if j.keepsLoneLeft() || keyFails {
		return j
	}
	for i, key := range node.Keys {
		// Of strings a filter can only list a few, for a lookup by key.
		form := key.Left.Type.Physical()
		if key.Left.Op == expr.Column && !key.NullsEqual && (form.IsInteger() || form == types.Bytes && node.Right.About().Rows <= plan.MostKeys) {
			j.filters = append(j.filters, &SemiJoinFilter{key.Left.Column, &keySet{key: i}})
		}
	}
	return j
}

// SemiJoinFilters may be applied anywhere on the left side where dropping a row hides no error.
func (j *Join) SemiJoinFilters() []*SemiJoinFilter { return j.filters }

func (j *Join) is(kinds ...plan.JoinKind) bool { return slices.Contains(kinds, j.node.Kind) }

func (j *Join) keepsLoneLeft() bool {
	return j.is(plan.LeftJoin, plan.FullJoin, plan.AntiJoin, plan.MarkJoin)
}

func (j *Join) givesPairs() bool {
	return j.is(plan.InnerJoin, plan.LeftJoin, plan.RightJoin, plan.FullJoin)
}

func (j *Join) givesOnlyLeft() bool { return j.is(plan.SemiJoin, plan.AntiJoin, plan.MarkJoin) }

// needsRows reports whether it matters which right rows match, and not only that one does.
func (j *Join) needsRows() bool { return !j.givesOnlyLeft() || j.node.Residual != nil }

func (j *Join) tracksRight() bool {
	return j.is(plan.RightJoin, plan.FullJoin, plan.RightSemiJoin, plan.RightAntiJoin)
}

// Flow is the node's rows, with at least the columns wanted. The right flow has its keys at rightKeys.
func (j *Join) Flow(left, right *flow.Flow, rightKeys []int, wanted func([]plan.Column) []plan.Column) *flow.Flow {
	j.leftColumns, j.rightKeys = left.Columns, rightKeys
	var leftOutput, rightOutput []plan.Column
	if j.givesPairs() {
		leftOutput = wanted(j.node.Left.Output())
	}
	if !j.givesOnlyLeft() {
		rightOutput = wanted(j.node.Right.Output())
	}
	j.leftOutput, j.rightOutput = flow.Positions(left.Columns, leftOutput), flow.Positions(right.Columns, rightOutput)
	j.placeResidual(left.Columns, right.Columns)
	columns := slices.Concat(leftOutput, rightOutput)
	if j.is(plan.MarkJoin) {
		columns = append(slices.Clip(left.Columns), j.node.Mark)
	} else if j.givesOnlyLeft() {
		columns = left.Columns
	}
	left.Then(flow.Stage{Node: j.node, Start: j.newProbe, Prepare: func(ctx context.Context) (int64, error) {
		if err := j.build(ctx, right); err != nil {
			return 0, err
		}
		if j.index.unique || !j.givesPairs() && j.node.Residual == nil {
			return 1, nil
		}
		return int64(j.index.mostMatches(j.rows.Rows)), nil
	}}, columns)
	if j.tracksRight() {
		left.Append(flow.From(j.node, columns, func(context.Context) (*flow.Source, error) { return j.rightRows(leftOutput), nil }))
	}
	return left.OnClose(j.release)
}

func (j *Join) placeResidual(left, right []plan.Column) {
	var fromRight []plan.Column
	for _, id := range expr.Columns(j.node.Residual) {
		if position := plan.Position(left, id); position >= 0 {
			j.leftResidual, j.residualColumns = append(j.leftResidual, position), append(j.residualColumns, left[position])
		} else {
			position = plan.Position(right, id)
			j.rightResidual, fromRight = append(j.rightResidual, position), append(fromRight, right[position])
		}
	}
	j.residualColumns = append(j.residualColumns, fromRight...)
}

func (j *Join) build(ctx context.Context, right *flow.Flow) (err error) {
	if j.built {
		return nil
	}
	j.built = true
	if j.rows, err = j.env.Materialize(ctx, right, j.node); err != nil {
		return err
	}
	defer j.env.Time(j.node)()
	keyColumns := j.rows.Select(j.rightKeys).Columns
	if err = j.index.build(ctx, j.env, j.node, j.rows.Rows, keyColumns, j.needsRows()); err != nil {
		return err
	}
	if j.index.exact {
		j.env.Note(j.node, "indexed by key")
	} else {
		j.env.Note(j.node, "hashed")
	}
	if bounds := j.node.Bounds(); len(bounds) > 0 && j.index.hasLongChains(j.rows.Rows) {
		j.ranges = &rangeIndex{bounds: bounds}
		if err = j.ranges.build(ctx, j.env, &j.index, j.rows, right.Columns); err != nil {
			return err
		}
		j.env.Note(j.node, "sorted and searched")
	}
	for _, filter := range j.filters {
		if err = filter.fill(ctx, j.env, &j.index, keyColumns); err != nil {
			return err
		}
	}
	if j.tracksRight() {
		return j.matched.Zeroed(j.env.Memory, (j.rows.Rows+63)/64)
	}
	return nil
}

// rightRows gives the right rows that matched, for a semi join, or else those that did not.
func (j *Join) rightRows(left []plan.Column) *flow.Source {
	wanted, output := uint64(column.Bool(j.is(plan.RightSemiJoin))), j.rows.Select(j.rightOutput)
	return j.env.Generated(j.rows.Rows, func(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
		rows, count := batch.Temporary[int32](scratch, end-start), 0
		for row := start; row < end; row++ {
			rows[count] = int32(row)
			count += column.Bool(j.matched.Values[row>>6]>>(row&63)&1 == wanted)
		}
		out, err := batch.GatherBatch(scratch, output, rows[:count])
		for i := 0; err == nil && i < len(left); i++ {
			var nulls *batch.Vector
			nulls, err = batch.Nulls(scratch, left[i].Type, count)
			out.Columns = slices.Insert(out.Columns, i, nulls)
		}
		return out, err
	})
}

func (j *Join) release() {
	j.rows.Release()
	j.index.release()
	if j.ranges != nil {
		j.ranges.release()
	}
	j.matched.Release()
	for _, filter := range j.filters {
		filter.owned.Release()
	}
}
