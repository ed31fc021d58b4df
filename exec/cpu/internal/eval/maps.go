package eval

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// mapFromEntries also finishes a cast to a MAP, whose keys may have become NULL or equal.
func mapFromEntries(c *call) {
	c.share(c.args[0])
	c.checkKeys()
}

func (c *call) checkKeys() {
	if c.err != nil {
		return
	}
	keys := &column{Vector: c.out.Vector}
	keys.Children = keys.Children[0].Children[:1]
	var sorted []int32
	for i, row := range c.live() {
		if c.stopsAt(i) {
			return
		}
		sorted = c.sortedItems(sorted[:0], keys, int(row))
		if countValues(keys.Children[0], sorted) < len(sorted) {
			c.fail(int(row), "a map's key is NULL")
		} else if len(slices.CompactFunc(sorted, sameItems(keys.Children[0]))) < len(sorted) {
			c.fail(int(row), "a map's key is repeated")
		}
	}
}

func sameItems(items *batch.Vector) func(i, j int32) bool {
	return func(i, j int32) bool { return compareAt(items, int(i), items, int(j)) == 0 }
}

func listCounts(c *call) {
	type run struct{ first, count int32 }
	list, items := c.args[0], c.args[0].Children[0]
	offsets, same := zeroed[int64](c.workspace, c.rows+1), sameItems(items)
	var sorted []int32
	var runs []run
	for row := 0; row < c.rows && !c.stopsAt(row); row++ {
		if !c.out.IsNull(row) {
			sorted = c.sortedItems(sorted[:0], list, row)
			for i, item := range sorted[:countValues(items, sorted)] {
				if i == 0 || !same(sorted[i-1], item) {
					runs = append(runs, run{first: item})
				}
				runs[len(runs)-1].count++
			}
			slices.SortFunc(runs[offsets[row]:], func(a, b run) int { return int(a.first - b.first) })
		}
		offsets[row+1] = int64(len(runs))
		c.roomFor(20 * len(runs))
	}
	if c.err != nil {
		return
	}
	firsts, counts := temporary[int32](c.workspace, len(runs)), temporary[int64](c.workspace, len(runs))
	for i, each := range runs {
		firsts[i], counts[i] = each.first, int64(each.count)
	}
	c.setRecords(offsets, c.take(&c.scratch, items, firsts), bigInts(counts))
}

func bigInts(values []int64) *batch.Vector {
	return &batch.Vector{Type: types.BigInt, Storage: types.Int64, Len: len(values), Values: mem.Of(values)}
}

// setRecords makes the result a list of structs that have those fields, and of which none is NULL.
func (c *call) setRecords(offsets []int64, fields ...*batch.Vector) {
	c.setList(offsets, &batch.Vector{Type: c.out.Type.Element(), Storage: types.Record, Len: fields[0].Len, Children: fields})
}
