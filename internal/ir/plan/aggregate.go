package plan

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
)

// Function is an aggregate or a window function. Like a scalar one, it is compared by its address.
type Function struct {
	Name         string
	Counts       bool // it counts rows or values, so it is 0 over none and partial results add up
	SeesOrder    bool // its result depends on the order of the rows, even of those that tie
	IgnoresFrame bool // as a window function, it reads the whole partition
}

func (f *Function) String() string { return f.Name }

// The aggregate functions that executors compute. All but CountRows and List ignore NULLs, and all
// but the counts give NULL over no values.
var (
	CountRows = &Function{Name: "count_star", Counts: true} // no arguments; BIGINT
	Count     = &Function{Name: "count", Counts: true}      // BIGINT

	// Sum of integers is a HUGEINT and of decimals a DECIMAL(38, s); it overflows only if its final
	// value does. Sum of DOUBLEs is the exact sum rounded once, and never -0.0.
	Sum = &Function{Name: "sum"}

	// SumError is the exact sum of DOUBLEs less Sum, rounded once; 0 where Sum is not finite.
	SumError = &Function{Name: "sum_error"}

	Min = &Function{Name: "min"} // of any type
	Max = &Function{Name: "max"}

	StringAgg = &Function{Name: "string_agg", SeesOrder: true} // a VARCHAR and a constant separator
	List      = &Function{Name: "list", SeesOrder: true}
)

// AggregateCall is one aggregate of an Aggregate.
type AggregateCall struct {
	Func   *Function
	Args   []*expr.Expr
	Result Column

	// Only StringAgg and List use these. Rows that OrderBy leaves tied keep the input's order.
	Filter  *expr.Expr
	OrderBy []SortKey
}

// Collects reports whether the result holds all of a group's values.
func (c AggregateCall) Collects() bool { return c.Func == StringAgg || c.Func == List }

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

// Collects reports whether any call does.
func (n *Aggregate) Collects() bool { return slices.ContainsFunc(n.Calls, AggregateCall.Collects) }

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// Called lists the aggregate or window functions of a node.
func Called(node Node) (called []*Function) {
	switch n := node.(type) {
	case *Aggregate:
		for _, call := range n.Calls {
			called = append(called, call.Func)
		}
	case *Window:
		for _, call := range n.Calls {
			called = append(called, call.Func)
		}
	}
	return called
}
