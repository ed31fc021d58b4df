package plan

import "github.com/gsql/gsql/internal/ir/expr"

// The window functions that executors compute, beside the aggregates. The planner builds ntile,
// percent_rank and cume_dist from these and from counts.
var (
	RowNumber = &Function{Name: "row_number", SeesOrder: true, IgnoresFrame: true}
	Rank      = &Function{Name: "rank", IgnoresFrame: true}
	DenseRank = &Function{Name: "dense_rank", IgnoresFrame: true}

	// Lead takes a value, a BIGINT offset (negative for lag) and a default of the value's type.
	Lead = &Function{Name: "lead", SeesOrder: true, IgnoresFrame: true}

	FirstValue = &Function{Name: "first_value", SeesOrder: true}
	LastValue  = &Function{Name: "last_value", SeesOrder: true}
	NthValue   = &Function{Name: "nth_value", SeesOrder: true} // a value and a BIGINT position, from 1

	// These take a value and WindowCall.Fraction. The continuous form takes DOUBLEs.
	QuantileCont = &Function{Name: "quantile_cont"}
	QuantileDisc = &Function{Name: "quantile_disc"}

	// CountDistinct takes the dense rank of a value within its partition, or NULL.
	CountDistinct = &Function{Name: "count_distinct"}
)

// FrameUnit is what a frame's bounds count.
type FrameUnit uint8

// The frame units.
const (
	RangeFrame FrameUnit = iota
	RowsFrame
	GroupsFrame
)

// BoundKind is the kind of one end of a frame.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind

	// Offset is how many rows or groups a Preceding or Following bound reaches: 0 or more.
	Offset int64

	// Edge serves a RANGE frame instead. It is an input column of the one order key's type, in which
	// the planner has computed key ± offset. The frame starts at the first row whose key is not
	// before the edge in the window's order, or ends at the last that is not after it. The edge is
	// NULL where the key is.
	Edge expr.ColumnID
}

// Frame is the rows that a call reads.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
}

// WindowCall is one function of a Window. Its arguments are input columns.
type WindowCall struct {
	Func        *Function
	Args        []expr.ColumnID
	Frame       Frame // unused if Func.IgnoresFrame
	IgnoreNulls bool  // Lead and the three value functions
	Fraction    float64
	Separator   string // StringAgg
	Result      Column

	// Quantiles is set on a RowNumber, and on a Count of the one order key, that are read only at those fractions.
	// Of a partition's n values that are not NULL, these are the rows numbered floor((n-1) * fraction) + 1 and the
	// one after. Any other row may get 0 from both calls, and rows that tie may be numbered in any order.
	Quantiles []float64
}

// Window appends the results of calls that share a partitioning and an order. Rows that Order and
// TieBreak leave tied keep the input's order; peers are rows equal in Order alone. The output is
// in the input's order, unless AnyOrder is set.
type Window struct {
	Info
	Input     Node
	Partition []expr.ColumnID
	Order     []SortKey
	TieBreak  []SortKey // as in Sort
	Calls     []WindowCall

	// Kept are the input columns that come out, before the calls' results.
	Kept []Column

	// Ordinal says that the one call numbers the rows only so that their order can be restored. Gaps
	// would do no harm, so a filter may move below.
	Ordinal bool
}

// Output implements Node.
func (n *Window) Output() []Column {
	columns := append(make([]Column, 0, len(n.Kept)+len(n.Calls)), n.Kept...)
	for i := range n.Calls {
		columns = append(columns, n.Calls[i].Result)
	}
	return columns
}

// Inputs implements Node.
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }

// OnlyNumbers reports whether the node does nothing but number the rows as they come.
func (n *Window) OnlyNumbers() bool {
	return len(n.Partition)+len(n.Order)+len(n.TieBreak) == 0 && len(n.Calls) == 1 && n.Calls[0].Func == RowNumber
}

// SeesTies reports whether the call's result depends on the order of peers.
func (call WindowCall) SeesTies() bool {
	whole := call.Frame.Start.Kind == UnboundedPreceding && call.Frame.End.Kind == UnboundedFollowing
	return call.Func.SeesOrder || !call.Func.IgnoresFrame && call.Frame.Unit == RowsFrame && !whole
}
