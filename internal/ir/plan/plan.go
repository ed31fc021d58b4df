// Package plan is the operator tree that the binder builds, the optimiser rewrites, placement
// annotates and both executors run. It is small on purpose: the planner lowers the rest of SQL
// (set operations, grouping sets, DISTINCT aggregates, averages, subqueries) onto these operators,
// so each feature works on every device at once. A placed plan is immutable.
//
// # Order
//
// Scan, Values, Range and Sort give their rows an order. Filter, Project, Limit, Union, Window,
// Unnest, CTEScan, Transfer and ToRows keep their input's. Aggregate, Join and Recursive have none.
package plan

import (
	"sort"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

// Device is where an operator runs.
type Device uint8

// The devices. The simulator counts as the GPU.
const (
	CPU Device = iota
	GPU
)

// Column is one output of an operator.
type Column struct {
	ID   expr.ColumnID
	Name string // for people only
	Type types.Type
}

// Ref is the expression that reads the column.
func (c Column) Ref() *expr.Expr { return expr.Ref(c.ID, c.Type) }

// Position finds a column among columns, or returns -1.
func Position(columns []Column, id expr.ColumnID) int {
	// The IDs of a wide table mostly ascend.
	if len(columns) > 64 {
		if i := sort.Search(len(columns), func(i int) bool { return columns[i].ID >= id }); i < len(columns) && columns[i].ID == id {
			return i
		}
	}
	for i := range columns {
		if columns[i].ID == id {
			return i
		}
	}
	return -1
}

// Node is an operator. Its batches hold exactly its Output, in that order.
type Node interface {
	Output() []Column

	// Inputs points at the node's inputs, so that a rewrite can replace them.
	Inputs() []*Node

	About() *Info
}

// Info is what the planner has worked out about a node. Its zero value is always correct.
type Info struct {
	Device Device
	Reason string // why the node stays on the CPU

	// Exempt marks CPU work that is no fall-back: reading constant rows, and files other than Parquet.
	Exempt bool

	Rows    float64                      // an estimate
	MaxRows int64                        // a proven bound, or 0 for none
	Facts   map[expr.ColumnID]expr.Facts // of the output columns

	// AnyOrder says that nothing above observes the order of this node's rows.
	AnyOrder bool
}

// About returns the node's Info.
func (i *Info) About() *Info { return i }

// Query is a whole plan.
type Query struct {
	Root    Node
	Names   []string // of the result's columns
	CTEs    []*CTE   // each is listed after those that it reads
	Columns *ColumnIDs

	Ordered     bool   // the result's rows have an order
	Approximate []bool // by result column: derived from a function with that trait
	Volatile    bool   // two runs may differ
	ReadsClock  bool   // the time at which it was bound is among its constants

	// Shape, if not 0, names the kernels of a query that the auto device has put on the GPU.
	Shape uint64

	// Unclaimed is set where the facts rest on what a file claims, which only the GPU checks. It is the same
	// query for the CPU, as it was before those facts were added.
	Unclaimed *Twin
}

// Twin is a copy of a query with every operator on the CPU.
type Twin struct {
	Query *Query
	Nodes map[Node]Node // the copy of each of the original's, but for Transfers
}

// CTE is a subplan that runs at most once, however many CTEScans read it. It is never correlated.
type CTE struct {
	Name string
	Root Node
}

// ColumnIDs hands out a query's column IDs.
type ColumnIDs struct{ last expr.ColumnID }

// Count is how many there are, and so the greatest.
func (c *ColumnIDs) Count() int { return int(c.last) }

// New defines a column.
func (c *ColumnIDs) New(name string, t types.Type) Column {
	c.last++
	return Column{ID: c.last, Name: name, Type: t}
}

// Walk visits node and everything under it, parents first. It does not enter CTEs.
func Walk(node Node, visit func(Node)) {
	visit(node)
	for _, input := range node.Inputs() {
		Walk(*input, visit)
	}
}

// Walk visits every node of the query, its CTEs first.
func (q *Query) Walk(visit func(Node)) {
	for _, cte := range q.CTEs {
		Walk(cte.Root, visit)
	}
	Walk(q.Root, visit)
}
