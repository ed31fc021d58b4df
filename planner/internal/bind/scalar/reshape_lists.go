package scalar

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// listReshapers are the functions that pick, pad and pair the elements of lists.
func listReshapers() []*definition {
	return []*definition{
		define("array_value", "An array of the arguments, whose type has their number as its length").on("any...", func(b *Builder, a operands) *expr.Expr {
			array := *listValue(b, a)
			array.Type.Length = int32(len(a))
			return &array
		}),
		define("array_push_front", "The list with one more element at its start").on("list any", swapped(like("list_prepend"))),
		define("array_pop_front", "The list without its first element").on("list", like("list_slice", build.BigInt(2), build.BigInt(-1))),
		define("array_pop_back", "The list without its last element").on("list", like("list_slice", build.BigInt(1), build.BigInt(-2))),
		define("list_select array_select", "The elements at a list of positions").on("list list", func(b *Builder, a operands) *expr.Expr {
			return b.pickEach(a, types.BigInt, func(position, _ *expr.Expr) *expr.Expr { return b.Call("greatest", position, build.BigInt(0)) })
		}),
		define("list_where array_where", "The elements where a list of BOOLEANs is true").on("list list", func(b *Builder, a operands) *expr.Expr {
			return b.pickEach(a, types.Boolean, build.When)
		}),
		define("list_resize array_resize", "The list cut or padded to a length, with NULL or a third argument").on("list bigint | list bigint any", listResize),
		define("list_zip array_zip", "A struct for each position of the lists, up to the end of the longest; or of the shortest, if the last argument is true").on("any...", listZip),
		define("list_grade_up array_grade_up grade_up", "The positions of the elements, in the order that list_sort gives them").
			on("list | list varchar | list varchar varchar", listGradeUp),
	}
}

// pickEach lists the elements of a[0] at the positions, other than NULL, that each element of a[1] stands for.
func (b *Builder) pickEach(a operands, chooser types.Type, position func(choice, own *expr.Expr) *expr.Expr) *expr.Expr {
	list := coerce.Settled(a[0])
	positions := b.Transform(b.Cast(a[1], types.List(chooser)), func(choice, own *expr.Expr) *expr.Expr {
		return build.Case(build.IsNull(choice), b.Raise(types.BigInt, "the list that chooses elements cannot hold NULL"), position(choice, own))
	})
	picked := b.Transform(b.WithoutNulls(positions), func(at, _ *expr.Expr) *expr.Expr { return b.Call("list_extract", list, at) })
	return build.When(build.NotNull(list), picked)
}

// WithoutNulls is the list of the elements that are not NULL.
func (b *Builder) WithoutNulls(list *expr.Expr) *expr.Expr {
	return b.filter(list, func(element, _ *expr.Expr) *expr.Expr { return build.NotNull(element) })
}

// eachPosition is the list of a body's values for the positions from 1 to count.
func (b *Builder) eachPosition(count *expr.Expr, body func(position *expr.Expr) *expr.Expr) *expr.Expr {
	one := build.BigInt(1)
	positions := b.Core(function.ListRange, types.List(types.BigInt), one, one, b.Cast(count, types.BigInt))
	return b.Transform(positions, func(position, _ *expr.Expr) *expr.Expr { return body(position) })
}

func listResize(b *Builder, a operands) *expr.Expr {
	list, padding := a[0], build.Null(types.Null)
	if len(a) > 2 {
		padding = a[2]
	}
	t := list.Type.Element()
	if t.ID == types.NullID {
		t = padding.Type
	}
	list, padding = b.Cast(list, types.List(coerce.Settle(t))), b.Cast(padding, coerce.Settle(t))
	size := build.Case(b.Compare(function.Less, a[1], build.BigInt(0)), b.Raise(types.BigInt, "a list's length cannot be negative"), build.Coalesce(a[1], build.BigInt(0)))
	return build.When(build.NotNull(list), b.eachPosition(size, func(position *expr.Expr) *expr.Expr {
		return b.Case(b.Compare(function.Greater, position, b.Call("length", list)), padding, b.Call("list_extract", list, position))
	}))
}

func repeatList(b *Builder, a operands) *expr.Expr {
	size := b.Call("length", a[0])
	return b.eachPosition(b.Call("*", size, a[1]), func(position *expr.Expr) *expr.Expr {
		return b.Call("list_extract", a[0], b.Call("+", b.Call("%", b.Call("-", position, build.BigInt(1)), size), build.BigInt(1)))
	})
}

func listZip(b *Builder, a operands) *expr.Expr {
	truncates := build.Bool(false)
	if last := len(a) - 1; last > 0 && a[last].Type.ID == types.BooleanID {
		a, truncates = a[:last], a[last]
	}
	lengths := build.Each(a, func(list *expr.Expr) *expr.Expr {
		return b.Call("coalesce", b.Call("array_length", list), build.BigInt(0))
	})
	return b.eachPosition(b.Case(truncates, b.Call("least", lengths...), b.Call("greatest", lengths...)), func(position *expr.Expr) *expr.Expr {
		return b.Call("row", build.Each(a, func(list *expr.Expr) *expr.Expr { return b.Call("list_extract", list, position) })...)
	})
}

// listGradeUp sorts each element with its position, which settles ties. For a descending order it sorts them all
// backwards, so the position is negated. The first field places the NULLs.
func listGradeUp(b *Builder, a operands) *expr.Expr {
	descending, nullsFirst := sortOrder(b, a[1:])
	direction := build.BigInt(1)
	if descending {
		direction = build.BigInt(-1)
	}
	records := b.Transform(a[0], func(element, position *expr.Expr) *expr.Expr {
		late := b.Compare(function.Equal, build.IsNull(element), build.Bool(descending == nullsFirst))
		return b.Call("row", late, element, b.Call("*", position, direction))
	})
	return b.Transform(sortList(b, operands{records, build.Bool(descending), build.Bool(false)}), func(record, _ *expr.Expr) *expr.Expr {
		return b.Call("abs", b.Call("struct_extract", record, build.BigInt(3)))
	})
}

// sliceByStep goes from the first bound down to the second if the step is negative.
func sliceByStep(b *Builder, a operands) *expr.Expr {
	list, from, to, step, zero := a[0], a[1], a[2], a[3], build.BigInt(0)
	forwards := b.Call("list_slice", list, from, to)
	span := b.Case(b.Compare(function.Greater, step, zero), forwards,
		b.Compare(function.Less, step, zero), b.Call("list_reverse", b.Call("list_slice", list, to, from)),
		build.And(build.NotNull(step), build.NotNull(forwards)), b.Raise(forwards.Type, "the step of a slice cannot be zero"), build.Null(types.Null))
	return b.filter(span, func(_, position *expr.Expr) *expr.Expr {
		return b.Compare(function.Equal, b.Call("%", b.Call("-", position, build.BigInt(1)), step), zero)
	})
}
