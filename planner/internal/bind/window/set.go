// Package window lowers window functions onto the core ones, and gathers the calls of a query into
// one Window operator for each partitioning and order.
package window

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Spec is a partitioning, an order and a frame.
type Spec struct {
	Partition []*expr.Expr
	Order     []compose.Key
	Frame     plan.Frame

	startEdge, endEdge *expr.Expr // of a RANGE frame with offsets

	// Numbered says that orderBy has replaced Order. Written is then the user's order, which still says which rows are
	// peers.
	numbered bool
	written  []compose.Key
}

// The frames that need no offsets.
var (
	Whole   = plan.Frame{Unit: plan.RowsFrame, End: plan.Bound{Kind: plan.UnboundedFollowing}}
	Running = plan.Frame{Unit: plan.RangeFrame, End: plan.Bound{Kind: plan.CurrentRow}}
)

// With is the same partitioning and order with another frame.
func (s Spec) With(frame plan.Frame) Spec {
	if s.numbered {
		s.Order = s.written
	}
	return Spec{Partition: s.Partition, Order: s.Order, Frame: frame}
}

func (s Spec) sharesSort(other Spec) bool {
	lacks := func(in []*expr.Expr) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return build.Index(in, e) < 0 }
	}
	return compose.SameKeys(s.Order, other.Order) &&
		!slices.ContainsFunc(s.Partition, lacks(other.Partition)) && !slices.ContainsFunc(other.Partition, lacks(s.Partition))
}

// sortHash is the same for specs that share a sort.
func (s Spec) sortHash() uint64 {
	var partition uint64 // its keys may come in any order, and more than once
	for _, key := range s.Partition {
		partition = max(partition, expr.Hash(key))
	}
	return partition ^ expr.Hash(compose.KeyExprs(s.Order)...)
}

// Call is a call of a core window function.
type Call struct {
	Spec
	Func        *plan.Function
	Args        []*expr.Expr
	IgnoreNulls bool
	Fraction    float64
	Separator   string
	Quantiles   []float64 // as in plan.WindowCall; calls that differ only in which are merged

	result plan.Column
}

// Reads is the columns that the call needs.
func (c Call) Reads() tree.Set {
	return tree.Reads(slices.Concat(c.Partition, compose.KeyExprs(c.Order), c.Args, []*expr.Expr{c.startEdge, c.endEdge})...)
}

func (c Call) hash() uint64 {
	return 3*c.sortHash() + expr.Hash(c.Args...) + uint64(c.Frame.Start.Offset)
}

func (c Call) equal(other Call) bool {
	return c.Func == other.Func && c.Frame == other.Frame && c.IgnoreNulls == other.IgnoreNulls && (c.Quantiles == nil) == (other.Quantiles == nil) &&
		c.Fraction == other.Fraction && c.Separator == other.Separator && slices.EqualFunc(c.Args, other.Args, expr.Equal) &&
		expr.Equal(c.startEdge, other.startEdge) && expr.Equal(c.endEdge, other.endEdge) && c.sharesSort(other.Spec)
}

// Set is the calls to compute over one input. A call may read the results of those before it.
type Set struct {
	calls  []Call // in the order of their results' IDs
	finder expr.Finder[Call]
}

// Add gives the result of a call, which it shares with any identical one.
func (s *Set) Add(ids *plan.ColumnIDs, call Call, result types.Type) *expr.Expr {
	if i := s.finder.Find(s.calls, call, Call.hash, Call.equal); i >= 0 {
		s.calls[i].Quantiles = append(s.calls[i].Quantiles, call.Quantiles...)
		return s.calls[i].result.Ref()
	}
	call.result = ids.New(call.Func.Name, result)
	s.calls = append(s.calls, call)
	return call.result.Ref()
}

// Empty reports whether there are no calls.
func (s *Set) Empty() bool { return len(s.calls) == 0 }

// Sorts numbers the different sorts that the calls need, and gives that of each call's result.
func (s *Set) Sorts() (byResult map[expr.ColumnID]int, count int) {
	byResult = map[expr.ColumnID]int{}
	var sorts []Spec
	var finder expr.Finder[Spec]
	for _, call := range s.calls {
		at := finder.Find(sorts, call.Spec, Spec.sortHash, Spec.sharesSort)
		if at < 0 {
			at, sorts = len(sorts), append(sorts, call.Spec)
		}
		byResult[call.result.ID] = at
	}
	return byResult, len(sorts)
}

func (s *Set) find(result expr.ColumnID) (int, bool) {
	return slices.BinarySearchFunc(s.calls, result, func(c Call, id expr.ColumnID) int { return int(c.result.ID - id) })
}

// Sources is what the call with that result reads, or nothing if there is no such call.
func (s *Set) Sources(result expr.ColumnID) tree.Set {
	if at, found := s.find(result); found {
		return s.calls[at].Reads()
	}
	return tree.Set{}
}

// Only is the calls whose results are among some columns.
func (s *Set) Only(results tree.Set) (only Set) {
	for id := range results.All() {
		if at, found := s.find(id); found {
			only.calls = append(only.calls, s.calls[at])
		}
	}
	return only
}

// Within is the same calls, with each partitioned by more keys.
func (s *Set) Within(keys []*expr.Expr) *Set {
	return &Set{calls: build.Each(s.calls, func(call Call) Call {
		call.Partition = slices.Concat(keys, call.Partition)
		return call
	})}
}

// Apply adds the results to the input's columns. Each sort carries the results of all those before it.
func (s *Set) Apply(b *scalar.Builder, ids *plan.ColumnIDs, input plan.Node) plan.Node {
	const mostSorts = 512
	if len(s.calls) > mostSorts {
		if _, sorts := s.Sorts(); sorts > mostSorts {
			b.Fail(sqlerr.Resource, "the windows of one SELECT can have at most %d different partitionings and orders", mostSorts)
			return input
		}
	}
	return s.apply(ids, input)
}

func (s *Set) apply(ids *plan.ColumnIDs, input plan.Node) plan.Node {
	for pending := s.calls; len(pending) > 0; {
		var now, later []Call
		var missing tree.Set
		for _, call := range pending {
			missing.Add(call.result.ID)
		}
		for _, call := range pending {
			if call.sharesSort(pending[0].Spec) && !call.Reads().Meets(missing) {
				now = append(now, call)
			} else {
				later = append(later, call)
			}
		}
		input, pending = operator(ids, input, now), later
	}
	return input
}

func operator(ids *plan.ColumnIDs, input plan.Node, calls []Call) plan.Node {
	below := compose.Extend(ids, input)
	node := &plan.Window{Kept: input.Output(), Order: below.SortKeys(calls[0].Order)}
	for _, key := range calls[0].Partition {
		if key.Op == expr.Constant {
			continue
		}
		if id := below.Column(key); !slices.Contains(node.Partition, id) {
			node.Partition = append(node.Partition, id)
		}
	}
	for _, call := range calls {
		if call.startEdge != nil {
			call.Frame.Start.Edge = below.Column(call.startEdge)
		}
		if call.endEdge != nil {
			call.Frame.End.Edge = below.Column(call.endEdge)
		}
		node.Calls = append(node.Calls, plan.WindowCall{
			Func: call.Func, Args: build.Each(call.Args, below.Column), Frame: call.Frame,
			IgnoreNulls: call.IgnoreNulls, Fraction: call.Fraction, Separator: call.Separator, Quantiles: call.Quantiles, Result: call.result,
		})
	}
	node.Input = below.Node()
	return node
}

// Number adds a column that numbers the rows of each partition from 1.
func Number(ids *plan.ColumnIDs, input plan.Node, partition []*expr.Expr, order []compose.Key) (plan.Node, *expr.Expr) {
	var set Set
	number := set.Add(ids, Call{Spec: Spec{Partition: partition, Order: order, Frame: Running}, Func: plan.RowNumber}, types.BigInt)
	return set.apply(ids, input), number
}

// First keeps the first row of each partition.
func First(ids *plan.ColumnIDs, input plan.Node, partition []*expr.Expr, order []compose.Key) plan.Node {
	numbered, number := Number(ids, input, partition, order)
	return &plan.Filter{Input: numbered, Predicate: build.Test(function.Equal, number, build.BigInt(1))}
}
