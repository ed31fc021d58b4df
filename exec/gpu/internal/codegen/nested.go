package codegen

import (
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

// part finishes with a row of a child vector, or with NULL where it is missing.
// A general kernel gives only the row's position, or -1.
func (c *call) part(child *batch.Vector, row, missing string) Value {
	if c.general {
		position := c.integer(types.Integer, choose(missing, "-1", row), between(-1, math.MaxInt32))
		position.failure = c.failure
		return position
	}
	v := c.Load(child, row, missing, expr.Facts{})
	v.failure = c.failure
	if !v.Type.IsNested() {
		v.Vector, v.Row = nil, ""
	}
	return v
}

// items gives the position of a list's first element, and its length. A NULL list has none.
func (c *call) items(list Value) (first, length string) {
	offsets := c.buffer(list.Vector, offsetsBuffer)
	first = c.let("i64", choose(list.Null, "0", offsets+"["+list.Row+"]"))
	return first, c.let("i64", choose(list.Null, "0", offsets+"[("+list.Row+") + 1] - "+first))
}

func listLength(c *call) Value {
	_, length := c.items(c.args[0])
	return c.ranged(length, between(0, math.MaxInt64))
}

func listExtract(c *call) Value {
	first, length := c.items(c.args[0])
	n := c.arg(1)
	index := c.let("i64", n+" < 0 ? "+length+" + "+n+" : "+n+" - 1")
	missing := c.let("bool", either(c.null, "((u64)"+index+" >= (u64)"+length+")"))
	return c.part(c.args[0].Vector.Children[0], c.let("i64", choose(missing, "0", first+" + "+index)), missing)
}

func structExtract(c *call) Value {
	record := c.args[0]
	return c.part(record.Vector.Children[c.e.Args[1].Value.Int.Int64()], record.Row, record.Null)
}
