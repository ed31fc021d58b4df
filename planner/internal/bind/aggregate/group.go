// Package aggregate lowers SQL's aggregate functions, DISTINCT arguments and grouping sets onto the
// few aggregates that executors compute: counts, exact sums, min, max, string_agg and list. What
// needs a row's rank within its group, such as a median, gets it from a Window below the Aggregate.
package aggregate

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Group collects the keys and calls of one GROUP BY, and then builds its operators.
type Group struct {
	b   *scalar.Builder
	ids *plan.ColumnIDs

	keys   build.Replacer // maps each key's expression to its output column
	groups []plan.Column
	sets   [][]int // positions in keys; nil for one set of them all

	calls         []call
	distincts     []named    // the DISTINCT arguments; calls read their columns
	ranks         window.Set // the window calls below the Aggregate; each grouping set partitions them by its keys
	groupingCalls []groupingCall

	callFinder     expr.Finder[call]
	distinctFinder expr.Finder[named]
}

// call is a call of a core aggregate.
type call struct {
	plan.AggregateCall
	order    []compose.Key
	distinct expr.ColumnID // the DISTINCT argument that Args read, if any
}

type named struct {
	column plan.Column
	value  *expr.Expr
}

// groupingCall is a call of GROUPING.
type groupingCall struct {
	column plan.Column
	keys   []int
}

// New starts a group with no keys.
func New(b *scalar.Builder, ids *plan.ColumnIDs) *Group { return &Group{b: b, ids: ids} }

// Key adds a key, unless it is one already, and gives its position.
func (g *Group) Key(e *expr.Expr, name string) int {
	e = coerce.Settled(e)
	if i := g.keys.Find(e); i >= 0 {
		return i
	}
	g.groups = append(g.groups, g.ids.New(name, e.Type))
	g.keys.Add(e, g.groups[len(g.groups)-1].Ref())
	return len(g.groups) - 1
}

// Value is the output for the key at a position.
func (g *Group) Value(position int) *expr.Expr { return g.keys.To[position] }

// Over rewrites an expression to read the keys' outputs wherever it computes a key.
func (g *Group) Over(e *expr.Expr) *expr.Expr { return g.keys.Replace(e) }

// OverNoRows rewrites an expression of the calls' results to what it is for a group with no rows.
func (g *Group) OverNoRows(e *expr.Expr) *expr.Expr {
	return build.Replace(e, build.Refs(results(g.calls)), build.Each(g.calls, func(c call) *expr.Expr {
		if c.Func.Counts {
			return build.BigInt(0)
		}
		return build.Null(c.Result.Type)
	}))
}

// SetSets gives the grouping sets, as positions of keys. It comes after every Key and before any call.
func (g *Group) SetSets(sets [][]int) {
	if len(sets) > 1 {
		g.sets = sets
	}
}

// Grouping is GROUPING(args): a bit for each argument, set where the row's grouping set lacks it.
func (g *Group) Grouping(args []*expr.Expr) *expr.Expr {
	keys := build.Each(args, func(arg *expr.Expr) int {
		return max(g.keys.Find(arg), plan.Position(g.groups, arg.Column))
	})
	switch {
	case len(keys) == 0 || len(keys) > 63:
		return g.b.Fail(sqlerr.Type, "GROUPING takes from 1 to 63 arguments")
	case slices.Contains(keys, -1):
		return g.b.Fail(sqlerr.Type, "each argument of GROUPING must be a key of GROUP BY")
	case g.sets == nil:
		return build.BigInt(0)
	}
	i := slices.IndexFunc(g.groupingCalls, func(m groupingCall) bool { return slices.Equal(m.keys, keys) })
	if i < 0 {
		i, g.groupingCalls = len(g.groupingCalls), append(g.groupingCalls, groupingCall{g.ids.New("grouping", types.BigInt), keys})
	}
	return g.groupingCalls[i].column.Ref()
}

func (m groupingCall) in(set []int) *expr.Expr {
	var bits int64
	for _, key := range m.keys {
		bits <<= 1
		if !slices.Contains(set, key) {
			bits |= 1
		}
	}
	return build.BigInt(bits)
}

// add gives the result of a core call, which it shares with any identical one.
func (g *Group) add(c call, result types.Type) *expr.Expr {
	i := g.callFinder.Find(g.calls, c, func(c call) uint64 { return expr.Hash(c.operands()...) }, func(c, other call) bool {
		return c.Func == other.Func && c.distinct == other.distinct && slices.EqualFunc(c.Args, other.Args, expr.Equal) &&
			expr.Equal(c.Filter, other.Filter) && compose.SameKeys(c.order, other.order)
	})
	if i < 0 {
		c.Result = g.ids.New(c.Func.Name, result)
		i, g.calls = len(g.calls), append(g.calls, c)
	}
	return g.calls[i].Result.Ref()
}

// distinct is the column that holds each value of e once in each group.
func (g *Group) distinct(e *expr.Expr) *expr.Expr {
	i := g.distinctFinder.Find(g.distincts, named{value: e}, func(d named) uint64 { return expr.Hash(d.value) },
		func(a, b named) bool { return expr.Equal(a.value, b.value) })
	if i < 0 {
		i, g.distincts = len(g.distincts), append(g.distincts, named{g.ids.New("distinct", e.Type), e})
	}
	return g.distincts[i].column.Ref()
}

// Build makes the operators. Their output holds the keys' values and the calls' results.
func (g *Group) Build(input plan.Node) plan.Node {
	switch {
	case g.sets != nil:
		return g.buildSets(input)
	case len(g.groups)+len(g.calls) == 0:
		return compose.OneRow()
	}
	return g.buildOne(input, g.keys.From, g.groups)
}

func (g *Group) buildOne(input plan.Node, keys []*expr.Expr, groups []plan.Column) plan.Node {
	if parts := g.parts(); len(parts) > 1 && tree.SelfContained(input) && tree.Outputs(input).Includes(tree.Reads(keys...)) {
		return g.inParts(input, keys, groups, parts)
	}
	return g.passes(input, keys, groups)
}

// passes builds the operators for one grouping set: the windows that rank the rows, whatever removes the repeats of
// DISTINCT arguments, and the Aggregate.
func (g *Group) passes(input plan.Node, keys []*expr.Expr, groups []plan.Column) plan.Node {
	ordered := slices.ContainsFunc(g.calls, func(c call) bool { return c.Func.SeesOrder })
	partition := build.Each(keys, g.b.Key)
	input = g.ranks.Within(partition).Apply(g.b, g.ids, input)
	switch {
	case len(g.distincts) == 0:
		return g.operator(input, keys, groups, g.calls)
	case len(g.distincts) == 1 && !slices.ContainsFunc(g.calls, func(c call) bool { return c.distinct == 0 && !merges(c) }):
		return g.twoLevels(input, keys, groups)
	case ordered || !g.ranks.Empty():
		return g.operator(g.maskRepeats(input, partition), keys, groups, g.calls)
	}
	return g.branches(input, keys, groups)
}

// operator is one Aggregate. Intervals such as 1 month and 30 days are equal but stored differently, so they are
// grouped by their length, and one of them is shown for the group. So it is with collated text.
func (g *Group) operator(input plan.Node, keys []*expr.Expr, groups []plan.Column, calls []call) plan.Node {
	node, below := &plan.Aggregate{Calls: make([]plan.AggregateCall, 0, len(calls))}, compose.Extend(g.ids, input)
	for i, key := range keys {
		group := groups[i]
		if key.Type.ID == types.IntervalID {
			node.Calls = append(node.Calls, plan.AggregateCall{Func: plan.Min, Args: []*expr.Expr{key}, Result: group})
			key, group = g.b.Length(key), g.ids.New(group.Name, types.HugeInt)
		} else if group.Type.IsCollated() {
			node.Calls = append(node.Calls, plan.AggregateCall{Func: plan.Min, Args: []*expr.Expr{key}, Result: group})
			key, group = build.Collated(key, group.Type.Collation()), g.ids.New(group.Name, types.Varchar)
		}
		node.Keys, node.Groups = append(node.Keys, g.b.Key(key)), append(node.Groups, group)
	}
	for _, c := range calls {
		c.OrderBy = below.SortKeys(c.order)
		node.Calls = append(node.Calls, c.AggregateCall)
	}
	node.Input = below.Node()
	return node
}

func (g *Group) fresh(columns []plan.Column) []plan.Column {
	return build.Each(columns, func(column plan.Column) plan.Column { return g.ids.New(column.Name, column.Type) })
}

func results(calls []call) []plan.Column {
	return build.Each(calls, func(c call) plan.Column { return c.Result })
}

// merges reports whether a call's result follows from its results over parts of a group. A sum of
// floats would be rounded twice, and a part of a wide sum could overflow where the whole does not.
func merges(c call) bool {
	switch {
	case c.distinct != 0:
		return false
	case c.Func == plan.Sum:
		t := c.Args[0].Type
		return !t.IsFloat() && coerce.AsDecimal(t).Precision < types.MaxPrecision-10
	}
	return c.Func.Counts || c.Func == plan.Min || c.Func == plan.Max
}

// merge gives the calls that combine the results of partial calls, and the final values.
func (g *Group) merge(partials []call) (finals []call, values []*expr.Expr) {
	for _, partial := range partials {
		final := plan.AggregateCall{Func: partial.Func, Args: []*expr.Expr{partial.Result.Ref()}}
		if partial.Func.Counts {
			final.Func, final.Result = plan.Sum, g.ids.New(partial.Func.Name, types.HugeInt)
			values = append(values, build.Coalesce(coerce.To(final.Result.Ref(), types.BigInt), build.BigInt(0)))
		} else {
			final.Result = g.ids.New(partial.Func.Name, partial.Result.Type)
			values = append(values, final.Result.Ref())
		}
		finals = append(finals, call{AggregateCall: final})
	}
	return finals, values
}

// buildSets is a Union of one Aggregate for each grouping set. Where the calls allow it, the input
// is aggregated once by all the keys, and the sets are made from that.
func (g *Group) buildSets(input plan.Node) plan.Node {
	rollsUp := len(g.groups) > 0 && g.ranks.Empty() && !slices.ContainsFunc(g.calls, func(c call) bool { return !merges(c) })
	keys := g.keys.From
	if rollsUp {
		input, keys = g.operator(input, g.keys.From, g.groups, g.calls), build.Refs(g.groups)
	}
	input = compose.Template(g.ids, "groups", input)

	union := &plan.Union{Columns: slices.Concat(g.groups, results(g.calls), build.Each(g.groupingCalls, func(m groupingCall) plan.Column { return m.column }))}
	for _, set := range g.sets {
		setKeys := build.Each(set, func(key int) *expr.Expr { return keys[key] })
		groups := build.Each(set, func(key int) plan.Column { return g.groups[key] })
		node, values := input, build.Refs(results(g.calls))
		switch {
		case len(set)+len(g.calls) == 0:
			node = compose.OneRow()
		case !rollsUp:
			node = g.buildOne(input, setKeys, groups)
		case len(set) < len(keys):
			var finals []call
			finals, values = g.merge(g.calls)
			groups = g.fresh(groups)
			node = g.operator(input, setKeys, groups, finals)
		}
		row := build.Each(g.groups, func(group plan.Column) *expr.Expr { return build.Null(group.Type) })
		for i, key := range set {
			row[key] = groups[i].Ref()
		}
		row = slices.Concat(row, values, build.Each(g.groupingCalls, func(m groupingCall) *expr.Expr { return m.in(set) }))
		union.Arms = append(union.Arms, compose.Copy(g.ids, compose.Project(g.ids, node, row, nil)))
	}
	return union
}
