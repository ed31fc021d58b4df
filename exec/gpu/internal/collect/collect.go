// Package collect computes the aggregates that keep all of a group's values: list and string_agg.
//
// Rows are sorted, stably, by the group's keys and then by the call's ORDER BY. A group's values are then
// neighbours, so a list needs only offsets and a gather, and joined text one more copy. Every sort puts the
// groups in the same order, which lines up the results of several calls.
package collect

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// collection is one run of an Aggregate.
type collection struct {
	node *plan.Aggregate
	in   *batch.Batch

	groups int
	starts mem.Span // the int32 position of each group's first sorted row; absent if each row is a group
}

// Run aggregates a batch that holds the node's input, and gives the groups in ascending order of their keys.
// All calls must collect, and their operands, their filters and the keys must be columns.
func Run(q *device.Queue, in *batch.Batch, node *plan.Aggregate) *batch.Batch {
	if in.Rows == 0 {
		out := &batch.Batch{Rows: abi.Flag(len(node.Keys) == 0)}
		for _, column := range node.Output() {
			out.Columns = append(out.Columns, columns.Nulls(q, column.Type, out.Rows))
		}
		return out
	}
	scope := q.Scope()
	defer scope.Close()
	c := &collection{node: node, in: in}
	keys := make([]plan.SortKey, len(node.Keys))
	for i, key := range node.Keys {
		keys[i].Column = key.Column
	}
	results := make([]*batch.Vector, len(node.Calls))
	var groups []*batch.Vector
	for i, call := range node.Calls {
		if results[i] != nil {
			continue
		}
		sorted := scope.Scope()
		order := sorting.Sort(sorted, sorting.Keys(in, node.Input, slices.Concat(keys, call.OrderBy)), in.Rows)
		if i == 0 {
			c.findGroups(scope, order)
			groups = c.keys(q, order.Rows)
		}
		for j, other := range node.Calls {
			if slices.Equal(other.OrderBy, call.OrderBy) {
				results[j] = c.collect(q, other, order.Rows)
			}
		}
		sorted.Close()
	}
	return &batch.Batch{Rows: c.groups, Columns: append(groups, results...)}
}

// InKeyOrder sorts the result of other aggregates over the same rows, so that its groups line up with those of Run.
func InKeyOrder(q *device.Queue, result *batch.Batch, node *plan.Aggregate) *batch.Batch {
	keys := make([]plan.SortKey, len(node.Groups))
	for i, group := range node.Groups {
		keys[i].Column = group.ID
	}
	return sorting.Run(q, result, &plan.Sort{Input: node, Keys: keys})
}

func (c *collection) findGroups(q *device.Queue, order *sorting.Order) {
	if len(c.node.Keys) == 0 {
		c.starts, c.groups = q.Zeroed(4), 1
	} else if marks := order.Starts(q, len(c.node.Keys)); marks.Len() > 0 {
		c.starts, c.groups = columns.SelectBits(q, marks, c.in.Rows)
	} else {
		c.groups = c.in.Rows
	}
}

// keys takes each group's keys from its first row.
func (c *collection) keys(q *device.Queue, order mem.Span) (keys []*batch.Vector) {
	scratch := q.Scope()
	defer scratch.Close()
	for _, key := range c.node.Keys {
		keys = append(keys, c.column(key))
	}
	firsts := order
	switch {
	case order.Len() > 0 && c.starts.Len() > 0:
		firsts = columns.Gather(scratch, []*batch.Vector{columns.Positions(order, c.in.Rows)}, c.starts, c.groups, false)[0].Values
	case c.starts.Len() > 0:
		firsts = c.starts
	case order.Len() == 0:
		for i, key := range keys {
			keys[i] = q.KeepVector(key)
		}
		return keys
	}
	return columns.Gather(q, keys, firsts, c.groups, false)
}

func (c *collection) column(e *expr.Expr) *batch.Vector {
	return c.in.Columns[plan.Position(c.node.Input.Output(), e.Column)]
}

// collect computes one call, given the input row at each sorted position.
func (c *collection) collect(q *device.Queue, call plan.AggregateCall, order mem.Span) *batch.Vector {
	scratch := q.Scope()
	defer scratch.Close()
	rows, values := c.in.Rows, codegen.Column{Vector: c.column(call.Args[0]), Positions: order}
	kept := scratch.Alloc(4 * rows)
	marking := abi.KeptRowsParams{
		Rows: rows, Values: values.View(), KeepsNull: abi.Flag(call.Func == plan.List || !values.Vector.Nullable()), Kept: kept.Address(),
	}
	if call.Filter != nil {
		marking.Filter = codegen.Column{Vector: c.column(call.Filter), Positions: order}.View()
	}
	abi.MarkKeptRows.LaunchOver(q, rows, marking)
	keptBefore, total := columns.Offsets(scratch, kept, rows)
	count := int(total)
	elements := scratch.Alloc(4 * count)
	abi.ListKeptRows.LaunchOver(q, rows, abi.ListElementsParams{Rows: rows, Order: values.Rows(), KeptBefore: keptBefore.Address(), Elements: elements.Address()})

	out := &batch.Vector{
		Type: call.Result.Type, Storage: call.Result.Type.Physical(), Len: c.groups,
		Offsets: q.Alloc(8 * (c.groups + 1)), Validity: q.Alloc(batch.BitmapBytes(c.groups)),
	}
	abi.BoundGroups.LaunchOver(q, c.groups, abi.GroupBoundsParams{
		Rows: rows, Groups: c.groups, Starts: codegen.Column{Positions: c.starts}.Rows(), KeptBefore: keptBefore.Address(),
		Offsets: out.Offsets.Address(), Validity: out.Validity.Address(),
	})
	if out.Storage == types.Items {
		out.Children = columns.Gather(q, []*batch.Vector{values.Vector}, elements, count, false)
	} else {
		join(q, out, codegen.Column{Vector: values.Vector, Positions: elements}, count, call.Args[1].Value.Str)
	}
	return out
}

// join writes the bytes of a result whose offsets count elements, and makes them count bytes.
func join(q *device.Queue, out *batch.Vector, elements codegen.Column, count int, separator string) {
	scratch := q.Scope()
	defer scratch.Close()
	addresses, lengths := scratch.Alloc(8*2*count), scratch.Alloc(4*2*count)
	abi.ListPieces.LaunchOver(q, count, abi.JoinPiecesParams{
		Elements: count, Values: elements.View(), Separator: scratch.Put([]byte(separator)).Address(), SeparatorLength: len(separator),
		Addresses: addresses.Address(), Lengths: lengths.Address(),
	})
	groups := abi.JoinGroupsParams{Groups: out.Len, Offsets: out.Offsets.Address(), Lengths: lengths.Address()}
	abi.DropFirstSeparators.LaunchOver(q, out.Len, groups)
	pieceOffsets, bytes := columns.JoinStrings(scratch, addresses, lengths, 2*count)
	out.Values, groups.PieceOffsets = q.Keep(bytes), pieceOffsets.Address()
	abi.BoundJoinedText.LaunchOver(q, out.Len+1, groups)
}
