// Package sorting orders device rows by any keys, stably.
//
// Up to some thousands of rows are merge-sorted. For more, the keys' leading bits are packed into a word, each
// key taking only the bits that its proven range needs, and are radix-sorted. Rows that are still tied form
// segments. Short segments are finished by a comparison sort. The long ones go to another round, or level, whose
// packed key is the segment's number followed by the keys' next bits. So only tied rows pay for later keys.
package sorting

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// From this many rows on, it pays to ask whether the input is already in the last key's order.
const checkOrderFrom = 1 << 14

// Run sorts a batch that holds the node's input.
func Run(q *device.Queue, in *batch.Batch, node *plan.Sort) *batch.Batch {
	scope := q.Scope()
	defer scope.Close()
	keys := Keys(in, node.Input, slices.Concat(node.Keys, node.TieBreak))
	count := in.Rows
	var order mem.Span
	if node.Limit > 0 && node.Limit < int64(count) {
		count = int(node.Limit)
		order = top(scope, keys, in.Rows, count)
	} else {
		order = Sort(scope, keys, count).Rows
	}
	if order.Len() == 0 {
		return in.Slice(0, count)
	}
	return &batch.Batch{Rows: count, Columns: columns.Gather(q, in.Columns, order, count, false)}
}

// Order is the outcome of a sort. It belongs to the scope that made it.
type Order struct {
	Rows mem.Span // the int32 input row at each position; absent if the input was in order

	count  int
	list   fieldList
	packed pairs // the first level's sorted keys
	ends   []int // the bits of packed up to the end of each field that lies wholly in it

	// uniqueFrom is a number of leading keys in which no two rows are equal, or 0.
	uniqueFrom int
}

// Sort orders count rows by keys.
func Sort(q *device.Queue, keys []Key, count int) *Order {
	o := &Order{count: count, list: newFieldList(q, keys)}
	for i, key := range slices.Backward(keys) {
		if key.Facts.Unique && !key.Nullable() {
			o.uniqueFrom = i + 1
		}
	}
	needed := o.list
	if o.uniqueFrom > 0 {
		needed = needed.upTo(needed.countOf(o.uniqueFrom))
	}
	needed = needed.upTo(o.fieldsOutOfOrder(q, needed))
	if len(needed.fields) > 0 && count > 1 {
		o.sort(q, needed, mem.Span{})
	}
	return o
}

// fieldsOutOfOrder returns how many leading fields must really be sorted by. If the input is already in the
// order of the last field, a stable sort by the others keeps that order, so the last can be dropped; and so on
// backwards.
func (o *Order) fieldsOutOfOrder(q *device.Queue, list fieldList) int {
	left := len(list.fields)
	for ; left > 0 && o.count >= checkOrderFrom && o.count > q.Info().MergedRows && list.fields[left-1].Kind != abi.FieldText; left-- {
		found := q.Zeroed(16)
		abi.CheckOrder.LaunchOver(q, o.count/8,
			abi.OrderCheckParams{Key: list.upTo(left).from(left - 1), Count: o.count, Descends: found.Address(), Repeats: found.Address() + 8})
		words, err := device.Words(q, found)
		if descends, repeats := words[0] != 0, words[1] != 0; descends || err != nil {
			break
		} else if !repeats {
			o.uniqueFrom = list.fields[left-1].key + 1
		}
	}
	return left
}

// Starts marks each position whose row differs from the one before in the first keys. The bitmap
// is absent if every row does.
func (o *Order) Starts(q *device.Queue, keys int) mem.Span {
	if o.uniqueFrom > 0 && keys >= o.uniqueFrom {
		return mem.Span{}
	}
	fields := o.list.countOf(keys)
	inPacked := min(fields, len(o.ends))
	packed, shift := pairs{count: o.count, rows: o.Rows}, 0
	if inPacked > 0 {
		packed.keys, packed.bits, shift = o.packed.keys, o.packed.bits, o.packed.bits-o.ends[inPacked-1]
	}
	return markStarts(q, packed, shift, o.list.upTo(fields).from(inPacked))
}

func markStarts(q *device.Queue, sorted pairs, shift int, rest abi.Fields) mem.Span {
	starts := q.Alloc(batch.BitmapBytes(sorted.count))
	abi.MarkStarts.LaunchOver(q, (sorted.count+3)/4, abi.StartsParams{
		Keys: sorted.keys.Address(), KeyWidth: keyWidth(sorted.bits), Shift: shift, Rest: rest,
		Rows: sorted.rows.Address(), Count: sorted.count, Starts: starts.Address(),
	})
	return starts
}
