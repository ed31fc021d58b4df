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

// wholeList gives a ColumnView of the elements of the first operand's column, and the list's place among them.
func (c *call) wholeList() []string {
	view := c.elements
	if !c.general {
		view = Column{Vector: c.args[0].Vector.Children[0]}.View()
	}
	first, length := c.items(c.args[0])
	return []string{StructParam(c.Kernel, view), first, length}
}

// positionInList is the position of the second operand in the first, or 0.
func (c *call) positionInList() string {
	return c.let("i64", c.invoke("lists.cuh", "list_position", costly, append(c.wholeList(), c.arg(1), c.args[1].Null)...))
}

func listContains(c *call) Value { return c.result("(" + c.positionInList() + " != 0)") }

func listPosition(c *call) Value {
	c.null = c.args[0].Null // a NULL is sought like any other value
	position := c.positionInList()
	return c.nullIf(c.ranged(position, lengths), "("+position+" == 0)")
}

func listJoin(c *call) Value {
	onlyNulls := c.flag("only_nulls")
	return c.nullIf(c.result(c.invoke("lists.cuh", "list_join", allocates, append(c.wholeList(), c.arg(1), onlyNulls)...)), onlyNulls)
}

func structExtract(c *call) Value {
	record := c.args[0]
	return c.part(record.Vector.Children[c.e.Args[1].Value.Int.Int64()], record.Row, record.Null)
}
