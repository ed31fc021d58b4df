package window

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// marks is a set of sorted rows, such as those that start a partition.
type marks struct {
	bitmap, beforeWord, positions mem.Span
	count                         int
}

func (m *marks) params() abi.Marks {
	return abi.Marks{Bitmap: m.bitmap.Address(), BeforeWord: m.beforeWord.Address(), Positions: m.positions.Address(), Count: m.count}
}

// counted adds prefix counts to a bitmap, so that kernels can count the marks before any row in constant time.
// An absent bitmap marks every row.
func (w *window) counted(bitmap mem.Span) *marks {
	if bitmap.Len() == 0 {
		return &marks{count: w.in.Rows}
	}
	words := bitmap.Len() / 4
	counts := w.q.Alloc(4 * words)
	abi.CountMarks.LaunchOver(w.q, words, abi.CountMarksParams{Bitmap: bitmap.Address(), Words: words, Counts: counts.Address()})
	beforeWord, total := columns.Offsets(w.q, counts, words)
	if int(total) == w.in.Rows {
		return &marks{count: w.in.Rows}
	}
	return &marks{bitmap: bitmap, beforeWord: beforeWord, count: int(total)}
}

// listed adds the list of marked positions, so that kernels can also find the nth mark in constant time.
func (w *window) listed(m *marks) *marks {
	if m.bitmap.Len() > 0 && m.positions.Len() == 0 {
		m.positions, _ = columns.SelectBits(w.q, m.bitmap, w.in.Rows)
	}
	return m
}

func (w *window) mark(starts mem.Span) *marks { return w.listed(w.counted(starts)) }

func (w *window) peerStarts() *marks {
	if w.peers == nil {
		w.peers = w.partitions
		if len(w.node.Order) > 0 {
			w.peers = w.mark(w.order.Starts(w.q, len(w.node.Partition)+len(w.node.Order)))
		}
	}
	return w.peers
}

// valuesOf marks the sorted rows in which a column is not NULL.
func (w *window) valuesOf(id expr.ColumnID) *marks {
	if w.values[id] != nil {
		return w.values[id]
	}
	var bitmap mem.Span
	if (sorting.Key{Vector: w.inputColumn(id), Facts: w.node.Input.About().Facts[id]}).Nullable() {
		column := w.sortedColumn(id).Vector
		bitmap = w.q.Alloc(batch.BitmapBytes(w.in.Rows))
		abi.MarkValues.LaunchOver(w.q, w.in.Rows,
			abi.MarkValuesParams{Validity: column.Validity.Address(), ValidityOffset: column.ValidityOffset, Count: w.in.Rows, Bitmap: bitmap.Address()})
	}
	w.values[id] = w.counted(bitmap)
	return w.values[id]
}

var wholePartition = plan.Frame{End: plan.Bound{Kind: plan.UnboundedFollowing}}

// frames describes a frame to a kernel. It includes the peers if the frame needs them or they are known.
func (w *window) frames(q *device.Queue, frame plan.Frame) abi.Frames {
	start, end := w.bound(q, frame.Unit, frame.Start, false), w.bound(q, frame.Unit, frame.End, true)
	peers := &marks{}
	if w.peers != nil {
		peers = w.peers
	}
	return abi.Frames{Count: w.in.Rows, Partitions: w.partitions.params(), Peers: peers.params(), Start: start, End: end}
}

func (w *window) bound(q *device.Queue, unit plan.FrameUnit, bound plan.Bound, isEnd bool) abi.Bound {
	offset := int(min(bound.Offset, batch.MaxRows))
	switch bound.Kind {
	case plan.UnboundedPreceding, plan.UnboundedFollowing:
		return abi.Bound{Kind: abi.BoundPartitionEdge}
	case plan.CurrentRow:
		offset = 0
	case plan.Preceding:
		offset = -offset
	}
	switch {
	case unit == plan.RowsFrame:
		return abi.Bound{Kind: abi.BoundByRows, Offset: offset}
	case unit == plan.GroupsFrame || bound.Kind == plan.CurrentRow:
		w.peerStarts()
		return abi.Bound{Kind: abi.BoundByPeers, Offset: offset}
	}
	return abi.Bound{Kind: abi.BoundListed, Listed: w.searchEdges(q, bound.Edge, isEnd).Address()}
}

// searchEdges finds a RANGE bound for each row, by binary search for its edge: the value, such as key - 5, at
// which its frame starts or ends. The sorted keys and the edges are concatenated into one column, so that they
// compare just as in the sort. A NULL key's edge is NULL, and so finds the other NULLs.
func (w *window) searchEdges(q *device.Queue, edge expr.ColumnID, isEnd bool) mem.Span {
	found := q.Alloc(4 * w.in.Rows)
	scope := q.Scope()
	defer scope.Close()
	order := w.node.Order[0]
	both := w.oneAfterAnother(scope, w.sortedColumn(order.Column).Vector, w.sortedColumn(edge).Vector)
	key := sorting.Key{Vector: both, Descending: order.Descending, NullsFirst: order.NullsFirst}
	abi.FindRangeBounds.LaunchOver(scope, w.in.Rows,
		abi.RangeBoundParams{Frames: w.frames(scope, wholePartition), Keys: key.Comparer(scope), IsEnd: abi.Flag(isEnd), Listed: found.Address()})
	return found
}

func (w *window) oneAfterAnother(q *device.Queue, first, second *batch.Vector) *batch.Vector {
	halves := []*batch.Batch{{Rows: w.in.Rows, Columns: []*batch.Vector{first}}, {Rows: w.in.Rows, Columns: []*batch.Vector{second}}}
	return columns.Concat(q, halves).Columns[0]
}

// holdsOwnRow reports whether a frame is never empty.
func holdsOwnRow(frame plan.Frame) bool {
	return frame.Start.Kind <= plan.CurrentRow && frame.End.Kind >= plan.CurrentRow
}
