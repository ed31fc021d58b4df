package eval

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// nestedCast converts a list's elements, a map's entries, or a struct's fields by position. Under TRY_CAST only the
// element that fails becomes NULL.
func nestedCast(from, to types.Type, castPart func(from, to types.Type) kernel) kernel {
	kernels := make([]kernel, len(to.Fields))
	for i, field := range to.Fields {
		if kernels[i] = castPart(from.Fields[i].Type, field.Type); kernels[i] == nil {
			return nil
		}
	}
	return func(c *call) {
		if to.ID == types.StructID {
			c.castChildren(kernels, nil, c.args[0].Children)
			return
		}
		offsets, items := c.elements(c.args[0])
		c.castChildren(kernels, offsets, []*batch.Vector{items})
	}
}

// elements gives just the elements that a column's lists span, and their offsets, which the caller may change.
func (w *workspace) elements(list *column) (offsets []int64, items *batch.Vector) {
	stored := list.Positions()
	offsets, first := temporary[int64](w, len(stored)), stored[0]
	each(offsets, stored, func(offset int64) int64 { return offset - first })
	return offsets, list.Children[0].Slice(int(first), int(stored[list.Len]))
}

// castChildren makes the result of children that each kernel converts. A struct has no offsets.
func (c *call) castChildren(kernels []kernel, offsets []int64, children []*batch.Vector) {
	to := c.out.Type
	c.out.Storage, c.out.Offsets = to.Physical(), mem.Of(offsets)
	for row := 0; to.Length > 0 && row < c.rows; row++ {
		if offsets[row+1]-offsets[row] != int64(to.Length) {
			c.fail(row, "its length differs")
		}
	}
	for i, child := range children {
		source := &expr.Expr{Op: c.source.Op, Type: to.Fields[i].Type, Pos: c.source.Pos}
		c.out.Children = append(c.out.Children, c.castItems(kernels[i], source, child, func(item int, found fault) { c.raiseOnOwner(offsets, item, found) }))
	}
	if to.ID == types.MapID {
		c.checkKeys()
	}
}

// raiseOnOwner passes an element's fault on to the row whose list has it, or with no offsets a field's to its struct.
func (c *call) raiseOnOwner(offsets []int64, item int, found fault) {
	row := item
	if offsets != nil {
		after, _ := slices.BinarySearch(offsets, int64(item)+1)
		row = after - 1
	}
	if !c.out.IsNull(row) {
		c.raise(row, found)
	}
}

// castItems converts a vector of any length. It gives nil if the evaluation stops.
func (w *workspace) castItems(convert kernel, source *expr.Expr, items *batch.Vector, failed func(item int, found fault)) *batch.Vector {
	var inner call
	inner.begin(w, source, []*column{w.adopt(items)}, items.Len, true)
	if w.roomFor(items.Len * max(source.Type.Physical().Width(), 8)) {
		convert(&inner)
	}
	if w.err != nil {
		return nil
	}
	for item, found := range inner.out.faults {
		if found.raised() {
			failed(item, found)
		}
	}
	return w.export(inner.out)
}
