package window

import (
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Reads lists the input columns that a node's windows and calls need.
func Reads(node *plan.Window) []expr.ColumnID {
	ids := slices.Clone(node.Partition)
	for _, key := range slices.Concat(node.Order, node.TieBreak) {
		ids = append(ids, key.Column)
	}
	for _, call := range node.Calls {
		ids = append(append(ids, call.Args...), call.Frame.Start.Edge, call.Frame.End.Edge)
	}
	return ids
}

// store answers questions about the sorted rows. Answers lie in the span's scratch, unless it says otherwise.
type store interface {
	// keptColumns is the span's rows in the input columns that the node hands on.
	keptColumns(s *span) (*batch.Batch, error)

	// valuesAt reads a column at some positions. None gives NULL.
	valuesAt(s *span, id expr.ColumnID, positions []int64) (*batch.Vector, error)

	// ownValues reads a column at the span's rows.
	ownValues(s *span, id expr.ColumnID) (*batch.Vector, error)

	// partitionBounds gives, for each row of the span, its partition's first position and the one past its last.
	partitionBounds(s *span) (first, end []int64)

	// peerGroups numbers the peer group of count positions from start. Groups count from 0, across partitions.
	peerGroups(s *span, start int64, count int) []int64

	// groupStarts finds the first position of the group that lies that many after each of some groups. Beyond
	// the first or the last group, it is that end of the rows.
	groupStarts(s *span, groups []int64, offset int64) []int64

	// countValues counts a column's values that are not NULL before each position. It may return positions.
	countValues(s *span, id expr.ColumnID, positions []int64) []int64

	// findValues undoes countValues: it finds the value that has each count before it. None stays none. It may
	// return counts.
	findValues(s *span, id expr.ColumnID, counts []int64) []int64

	// searchEdges finds, for each row of the span, the first position in its partition whose order key
	// compares with the row's edge as at least past.
	searchEdges(s *span, edge expr.ColumnID, past int) []int64
}

// none stands for a position, a count or a page that is not wanted.
const none = -1

// cursor aggregates frames, each from a position up to another. It keeps its state from one call to the next.
type cursor func(scratch *batch.Scratch, from, to []int64) (*batch.Vector, error)

// aggregate starts a cursor, and adds the cursor's memory to held.
type aggregate func(held *resources) cursor

// resources is memory that is released together.
type resources []interface{ Release() }

func (r *resources) add(resource interface{ Release() }) { *r = append(*r, resource) }

// Release releases each, and leaves none.
func (r *resources) Release() {
	for _, each := range *r {
		each.Release()
	}
	*r = nil
}

// window is what both stores know of one run of a node.
type window struct {
	ctx     context.Context
	env     *flow.Env
	node    *plan.Window
	columns []plan.Column // of the input
	held    resources

	rowCount       int64
	longestResults int64 // the result of resultBytes, for the longest values
}

func (w *window) columnOf(rows *batch.Batch, id expr.ColumnID) *batch.Vector {
	return rows.Columns[plan.Position(w.columns, id)]
}

// resultBytes adds up the longest value among some rows that each call could repeat in all its results.
func (w *window) resultBytes(rows *batch.Batch) (bytes int64, err error) {
	for _, c := range w.node.Calls {
		if !hasVariableWidth(c) {
			continue
		}
		v, longest := w.columnOf(rows, c.Args[0]), make([]int64, w.env.Threads)
		if v.Dict != nil && v.Dict.Len < v.Len {
			v = v.Dict
		}
		err = w.env.Ranges(w.ctx, v.Len, func(slot, start, end int) error {
			longest[slot] = max(longest[slot], v.Slice(start, end).LongestValue())
			return nil
		})
		if err != nil {
			return 0, err
		}
		bytes += slices.Max(longest) + int64(len(c.Separator))
	}
	return bytes, nil
}

// compute emits the rows from one position up to another. Cursors has an entry for each call, which is
// nil unless the call is an aggregate.
func (w *window) compute(scratch *batch.Scratch, rows store, cursors []cursor, start, end int64, emit flow.Emit) error {
	for start < end {
		scratch.Reset()
		s := w.newSpan(scratch, rows, start, end)
		out, err := rows.keptColumns(s)
		for i := 0; err == nil && i < len(cursors); i++ {
			var result *batch.Vector
			result, err = s.result(w.node.Calls[i], cursors[i])
			out.Columns = append(out.Columns, result)
		}
		if err == nil {
			err = emit(out)
		}
		if err != nil {
			return err
		}
		start += int64(s.count)
	}
	return nil
}
