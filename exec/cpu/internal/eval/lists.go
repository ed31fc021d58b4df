package eval

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/exactsum"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

// sortedItems appends the positions of a row's elements in ascending order, with NULLs last.
func (c *call) sortedItems(chosen []int32, list *column, row int) []int32 {
	start, items := len(chosen), list.Children[0]
	chosen = c.appendSpan(chosen, list.Positions()[row], list.Positions()[row+1])
	slices.SortFunc(chosen[start:], func(i, j int32) int { return cmp.Or(compareAt(items, int(i), items, int(j)), int(i-j)) })
	return chosen
}

// countValues is the number of sorted items before the first NULL.
func countValues(items *batch.Vector, sorted []int32) int {
	count := len(sorted)
	for count > 0 && items.IsNull(int(sorted[count-1])) {
		count--
	}
	return count
}

func listSort(c *call) {
	items, descending, nullsFirst := c.args[0].Children[0], c.intArg(1), c.intArg(2)
	c.writeLists(items, func(chosen []int32, row int) []int32 {
		start := len(chosen)
		chosen = c.sortedItems(chosen, c.args[0], row)
		sorted := chosen[start:]
		if descending[row] != nullsFirst[row] {
			slices.Reverse(sorted[:countValues(items, sorted)])
		}
		if nullsFirst[row] != 0 {
			slices.Reverse(sorted)
		}
		return chosen
	})
}

// listExtreme picks the least element, for the sign -1, or the greatest.
func listExtreme(sign int) kernel {
	return func(c *call) {
		offsets, items, picked := c.args[0].Positions(), c.args[0].Children[0], temporary[int32](c.workspace, c.rows)
		for row := range picked {
			best := -1
			for item := int(offsets[row]); item < int(offsets[row+1]); item++ {
				if !items.IsNull(item) && (best < 0 || sign*compareAt(items, item, items, best) > 0) {
					best = item
				}
			}
			if picked[row] = int32(best); c.out.IsNull(row) {
				picked[row] = -1
			}
		}
		c.share(c.adopt(c.take(&c.scratch, items, picked)))
	}
}

// listIntersect walks both lists in ascending order.
func listIntersect(c *call) {
	items, others := c.args[0].Children[0], c.args[1].Children[0]
	var own, other []int32
	c.writeLists(items, func(chosen []int32, row int) []int32 {
		own, other = c.sortedItems(own[:0], c.args[0], row), c.sortedItems(other[:0], c.args[1], row)
		start, next := len(chosen), 0
		for _, item := range own[:countValues(items, own)] {
			shared := false
			for ; next < len(other); next++ {
				order := compareAt(others, int(other[next]), items, int(item))
				if order > 0 {
					break
				}
				shared = order == 0
			}
			if shared {
				chosen = append(chosen, item)
			}
		}
		slices.Sort(chosen[start:])
		return chosen
	})
}

func listReverse(c *call) {
	offsets := c.args[0].Positions()
	c.writeLists(c.args[0].Children[0], func(chosen []int32, row int) []int32 {
		start := len(chosen)
		chosen = c.appendSpan(chosen, offsets[row], offsets[row+1])
		slices.Reverse(chosen[start:])
		return chosen
	})
}

func flatten(c *call) {
	offsets, lists := c.args[0].Positions(), c.args[0].Children[0]
	inner := lists.Positions()
	c.writeLists(lists.Children[0], func(chosen []int32, row int) []int32 {
		for list := offsets[row]; list < offsets[row+1] && c.err == nil; list++ {
			if !lists.IsNull(int(list)) {
				chosen = c.appendSpan(chosen, inner[list], inner[list+1])
			}
		}
		return chosen
	})
}

func listPosition(c *call) {
	list, wanted, out := c.args[0], c.args[1], c.outInts()
	offsets := list.Positions()
	for row := 0; row < len(out) && !c.stopsAt(row); row++ {
		start, end := list.span(offsets, row)
		out[row] = 0
		for item := start; item < end && out[row] == 0 && !list.IsNull(row); item++ {
			if compareAt(list.Children[0], int(item), &wanted.Vector, row) == 0 {
				out[row] = item - start + 1
			}
		}
		if out[row] == 0 {
			c.setNull(row)
		}
	}
}

func listSum(c *call) {
	offsets := c.args[0].Positions()
	items := c.adopt(c.args[0].Children[0].Slice(int(offsets[0]), int(offsets[c.rows])))
	eachValue := func(row int32, add func(item int64)) {
		found := false
		for item := offsets[row] - offsets[0]; item < offsets[row+1]-offsets[0]; item++ {
			if !items.IsNull(int(item)) {
				add(item)
				found = true
			}
		}
		if !found {
			c.setNull(int(row))
		}
	}
	if c.out.Type.IsFloat() {
		terms, out := values[float64](items), c.outDoubles()
		var total exactsum.Sliding
		for _, row := range c.live() {
			total.Reset()
			eachValue(row, func(item int64) { total.Change(terms[item:item+1], 1) })
			out[row] = total.Round(c.source.Is(function.ListSumError))
		}
		return
	}
	terms, out := c.wides(items), c.outWides()
	least, greatest := c.out.Type.Limits()
	for _, row := range c.live() {
		var total exactsum.Int192
		eachValue(row, func(item int64) { total = total.Plus(exactsum.Widen(terms[item])) })
		var fits bool
		if out[row], fits = total.Within(least, greatest); !fits {
			c.fail(int(row), overflow)
		}
	}
}

// listMoments takes each step from the moment before, since months differ in length.
func listMoments(c *call) {
	const longest = 1 << 20
	starts, stops, steps, inclusive := c.intArg(0), c.intArg(1), c.intervalArg(2), c.intArg(3)
	offsets := zeroed[int64](c.workspace, c.rows+1)
	var items []int64
	zones := c.zones(4)
	for row, step := range steps {
		direction := step.Length().Cmp(int128.Int{})
		if direction == 0 {
			c.fail(row, "the step is zero")
		}
		for at, exists := starts[row], true; exists && !c.out.IsNull(row); at, exists = movedIn(zones[row], at, step) {
			if ahead := cmp.Compare(stops[row], at); ahead != direction && (ahead != 0 || inclusive[row] == 0) {
				break
			}
			if items = append(items, at); int64(len(items))-offsets[row] > longest {
				c.fail(row, "list too long")
				items = items[:offsets[row]]
			}
		}
		if offsets[row+1] = int64(len(items)); c.stopsAt(row) || !c.roomFor(8*len(items)) {
			return
		}
	}
	c.setList(offsets, &batch.Vector{Type: c.out.Type.Element(), Storage: types.Int64, Len: len(items), Values: mem.Of(items)})
}
