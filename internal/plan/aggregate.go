package plan

import "github.com/gsql/gsql/internal/expr"

// The aggregate functions that executors compute. All but CountRows and List ignore NULLs, and all
// but the counts give NULL over no values.
const (
	CountRows = "count_star" // no arguments; BIGINT
	Count     = "count"      // BIGINT

	// Sum of integers is a HUGEINT and of decimals a DECIMAL(38, s); it overflows only if its final
	// value does. Sum of DOUBLEs is the exact sum rounded once, and never -0.0.
	Sum = "sum"

	// SumError is the exact sum of DOUBLEs less Sum, rounded once; 0 where Sum is not finite.
	SumError = "sum_error"

	Min = "min" // of any type
	Max = "max"

	// These depend on their input's order, and run only on the CPU.
	StringAgg = "string_agg" // a VARCHAR and a constant separator
	List      = "list"
)

// AggregateCall is one aggregate of an Aggregate.
type AggregateCall struct {
	Func   string
	Args   []*expr.Expr
	Result Column

	// Only StringAgg and List use these. Rows that OrderBy leaves tied keep the input's order.
	Filter  *expr.Expr
	OrderBy []SortKey
}

// Aggregate gives one row for each distinct value of Keys, or exactly one row if there are none.
// NULLs group together. An INTERVAL key stands for its whole group, so the planner normalises it first.
type Aggregate struct {
	Info
	Input  Node
	Keys   []*expr.Expr
	Groups []Column // the output column of each key
	Calls  []AggregateCall
}

// Output implements Node: the groups, then the calls' results.
func (n *Aggregate) Output() []Column {
	columns := append(make([]Column, 0, len(n.Groups)+len(n.Calls)), n.Groups...)
	for i := range n.Calls {
		columns = append(columns, n.Calls[i].Result)
	}
	return columns
}

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// SeesOrder reports whether the call's result depends on the order of its input.
func (call AggregateCall) SeesOrder() bool {
	return call.Func == StringAgg || call.Func == List
}
