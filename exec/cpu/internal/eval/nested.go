package eval

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

func (c *call) setList(offsets []int64, items *batch.Vector) {
	c.out.Storage, c.out.Offsets, c.out.Children = types.Items, mem.Of(offsets), []*batch.Vector{items}
}

// writeLists makes the result from the positions in items that choose appends for each row that is
// not NULL.
func (c *call) writeLists(items *batch.Vector, choose func(chosen []int32, row int) []int32) {
	offsets := zeroed[int64](c.workspace, c.rows+1)
	chosen := c.chosen[:0]
	for row := range c.rows {
		if !c.out.IsNull(row) && !c.stopsAt(row) {
			chosen = choose(chosen, row)
		}
		offsets[row+1] = int64(len(chosen))
	}
	if c.chosen = chosen; c.err == nil {
		c.setList(offsets, c.take(&c.scratch, items, chosen))
	}
}

func listValue(c *call) {
	items, width := c.concatenate(c.out.Type.Element(), c.args), len(c.args)
	if !c.roomFor(4 * c.rows * width) {
		return
	}
	offsets, chosen := temporary[int64](c.workspace, c.rows+1), temporary[int32](c.workspace, c.rows*width)
	for row := range offsets {
		offsets[row] = int64(row * width)
	}
	for i := range width {
		for row, first := 0, i*c.rows; row < c.rows; row++ {
			chosen[row*width+i] = int32(first + row)
		}
	}
	c.setList(offsets, c.take(&c.scratch, items, chosen))
}

// span finds a row's elements among the list's offsets, for a kernel whose rows may share lists.
func (v *column) span(offsets []int64, row int) (start, end int64) {
	if v.owners != nil {
		row = int(v.owners[row])
	}
	row = min(row, len(offsets)-2)
	return offsets[row], offsets[row+1]
}

func listExtract(c *call) {
	list, positions := c.args[0], c.intArg(1)
	offsets, items := list.Positions(), temporary[int32](c.workspace, c.rows)
	for row, position := range positions {
		start, end := list.span(offsets, row)
		size := end - start
		if position < 0 {
			position += size + 1
		}
		if items[row] = -1; position >= 1 && position <= size && !c.out.IsNull(row) {
			items[row] = int32(start + position - 1)
		}
	}
	c.share(c.adopt(c.take(&c.scratch, list.Children[0], items)))
}

func listLength(c *call) {
	offsets := c.args[0].Positions()
	eachPair(c.outInts(), offsets[1:], offsets, func(end, start int64) int64 { return end - start })
}

func listContains(c *call) {
	list, wanted, out := c.args[0], c.args[1], c.outBools()
	offsets := list.Positions()
	for i, row := range c.live() {
		if out[row] = 0; c.stopsAt(i) {
			return
		}
		for item, end := list.span(offsets, int(row)); item < end && out[row] == 0; item++ {
			out[row] = flag(compareAt(list.Children[0], int(item), &wanted.Vector, int(row)) == 0)
		}
	}
}

// listSlice includes both bounds, which count from 1, or from the end if negative.
func listSlice(c *call) {
	offsets, firsts, lasts := c.args[0].Positions(), c.intArg(1), c.intArg(2)
	c.writeLists(c.args[0].Children[0], func(chosen []int32, row int) []int32 {
		start, end := c.args[0].span(offsets, row)
		size, first, last := end-start, firsts[row], lasts[row]
		if first < 0 {
			first += size + 1
		}
		if last < 0 {
			last += size + 1
		}
		return c.appendSpan(chosen, start+min(max(first, 1)-1, size), start+min(max(last, 0), size))
	})
}

// listConcat takes a NULL as an empty list.
func listConcat(c *call) {
	joined := c.concatenate(c.out.Type, c.args)
	offsets := joined.Positions()
	c.writeLists(joined.Children[0], func(chosen []int32, row int) []int32 {
		for ; row < joined.Len; row += c.rows {
			if !joined.IsNull(row) {
				chosen = c.appendSpan(chosen, offsets[row], offsets[row+1])
			}
		}
		return chosen
	})
}

const maxRangeItems = maxResultBytes / 8

// listRange fails if its last element would overflow.
func listRange(c *call) {
	starts, steps, counts := c.intArg(0), c.intArg(1), c.intArg(2)
	offsets := zeroed[int64](c.workspace, c.rows+1)
	for row, count := range counts {
		switch {
		case count <= 0 || c.out.IsNull(row):
			count = 0
		case count > maxRangeItems:
			c.fail(row, "list too long")
			count = 0
		case !int128.Mul64(steps[row], count-1).Add(int128.From(starts[row])).IsInt64():
			c.fail(row, overflow)
			count = 0
		}
		offsets[row+1] = offsets[row] + count
	}
	if !c.roomFor(8 * int(offsets[c.rows])) {
		return
	}
	items := temporary[int64](c.workspace, int(offsets[c.rows]))
	for row, start := range starts {
		list := items[offsets[row]:offsets[row+1]]
		for i := range list {
			list[i], start = start, start+steps[row]
		}
	}
	c.setList(offsets, &batch.Vector{Type: types.BigInt, Storage: types.Int64, Len: len(items), Values: mem.Of(items)})
}

// listJoin gives NULL for a list of only NULLs, but an empty string for an empty list.
func listJoin(c *call) {
	offsets, items, separators := c.args[0].Positions(), c.args[0].Children[0], c.textArg(1)
	c.writeStrings(func(dst []byte, row int32) []byte {
		var separator []byte
		found := offsets[row] == offsets[row+1]
		for item := int(offsets[row]); item < int(offsets[row+1]) && c.err == nil; item++ {
			if !items.IsNull(item) {
				dst, separator, found = c.appendText(c.appendText(dst, separator), items.Bytes(item)), separators.at(row), true
			}
		}
		if !found {
			c.setNull(int(row))
		}
		return dst
	})
}

func structPack(c *call) {
	c.out.Storage = types.Record
	for _, field := range c.args {
		c.out.Children = append(c.out.Children, c.export(field))
	}
}

func structExtract(c *call) {
	c.share(c.adopt(c.args[0].Children[c.source.Args[1].Value.Int.Lo]))
}
