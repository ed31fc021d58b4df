package codegen

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	maxComparedChoices = 8       // a longer list is searched
	maxBitmapChoices   = 1 << 16 // the widest range of integers that gets a bitmap
)

func (c *call) in() Value {
	v, choices := c.args[0], c.e.Args[1:]
	if len(choices) <= maxComparedChoices && !c.general {
		if v.Dict != nil {
			v = c.Text(v)
			v.Code = c.let("Str", v.Code)
		}
		found := never
		for _, choice := range choices {
			found = either(found, c.Equal(v, c.emit(choice)))
		}
		return c.result(found)
	}
	sorted := make([]value.Value, len(choices))
	for i, choice := range choices {
		sorted[i] = choice.Value
	}
	slices.SortFunc(sorted, value.Compare)
	c.Include("in_list.cuh")
	return c.result(c.search(v, sorted))
}

// search is the condition that v is one of the sorted constants.
func (c *call) search(v Value, sorted []value.Value) string {
	if v.isInteger() {
		span, fits := sorted[len(sorted)-1].Int.SubChecked(sorted[0].Int)
		if fits && span.Less(int128.From(maxBitmapChoices)) {
			return c.searchBitmap(v, sorted, span.Lo+1)
		}
	}
	table := batch.FromValues(v.Type, sorted)
	count := c.Param("i32", uint64(len(sorted)))
	if isText(v) {
		return c.onlyIfNeeded("in_sorted_strings(" + c.arg(0) + ", " + c.pooled("u8", table.Values.Bytes()) + ", " +
			c.pooled("i64", table.Offsets.Bytes()) + ", " + count + ")")
	}
	return "in_sorted(" + c.As(v, table.Storage) + ", " + c.pooled(CType(table.Storage), table.Values.Bytes()) + ", " + count + ")"
}

func (c *call) searchBitmap(v Value, sorted []value.Value, size uint64) string {
	least := sorted[0].Int
	words := make([]uint32, (size+31)/32)
	for _, choice := range sorted {
		position := choice.Int.Sub(least).Lo
		words[position/32] |= 1 << (position % 32)
	}
	storage := max(v.Storage, bounds{least, sorted[len(sorted)-1].Int}.storage())
	return "in_bitmap(" + c.As(v, storage) + ", " + c.literal(least, storage) + ", " + c.Param("u32", size) + ", " +
		c.pooled("u32", mem.Of(words).Bytes()) + ")"
}
