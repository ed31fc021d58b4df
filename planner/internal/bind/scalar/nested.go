package scalar

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func nestedFunctions() []*definition {
	const seriesForms = "bigint | bigint bigint | bigint bigint bigint | timestamp timestamp interval | timestamptz timestamptz interval"
	return []*definition{
		define("list_value list_pack", "[a, b, ...]").on(" | any...", listValue),
		define("row", "(a, b, ...)").on("any...", func(b *Builder, a operands) *expr.Expr { return b.Struct(make([]string, len(a)), a) }),
		define("list_extract list_element array_extract", "x[n]: an element or a character, from 1, or from the end if n is negative").
			on("list bigint", func(b *Builder, a operands) *expr.Expr {
				list := coerce.Settled(a[0])
				return b.Core(function.ListExtract, list.Type.Element(), list, a[1])
			}).
			on("varchar bigint", func(b *Builder, a operands) *expr.Expr { return sliceText(b, operands{a[0], a[1], a[1]}) }),
		define("list_slice array_slice", "x[from:to] of a list, a text or a blob, or x[from:to:step] of a list").
			on("list bigint bigint", func(b *Builder, a operands) *expr.Expr {
				return calls(function.ListSlice, coerce.Settle(a[0].Type))(b, a)
			}).
			on("list bigint bigint bigint", sliceByStep).
			on("varchar bigint bigint", sliceText).on("blob bigint bigint", sliceBytes),
		define("list_first", "The first element").on("list", like("list_extract", build.BigInt(1))),
		define("list_last", "The last element").on("list", like("list_extract", build.BigInt(-1))),
		define("array_length", "The number of elements; a dimension above 1 is that of the arrays of fixed length within").on("list", like("length")).
			on("list bigint", func(b *Builder, a operands) *expr.Expr {
				dimension, t := b.Constant(a[1], "the dimension").Int.Int64(), a[0].Type
				if dimension == 1 {
					return b.Call("length", a[0])
				}
				for ; dimension > 1 && t.ID == types.ListID; dimension-- {
					t = t.Element()
				}
				if t.Length == 0 {
					return b.Fail(sqlerr.Unsupported, "a dimension other than 1 is supported only for an array of fixed length")
				}
				return b.unlessNull(a[0], build.BigInt(int64(t.Length)))
			}),
		define("list_contains array_contains list_has array_has", "Whether the list has that element").on("list any", search(function.ListContains, types.Boolean)),
		define("list_concat list_cat array_concat array_cat", "One list after another").on("list...", listConcat),
		define("list_append array_append array_push_back", "The list with one more element at its end").on("list any", func(b *Builder, a operands) *expr.Expr {
			return listConcat(b, operands{a[0], listValue(b, a[1:])})
		}),
		define("list_prepend array_prepend", "The list with one more element at its start").on("any list", func(b *Builder, a operands) *expr.Expr {
			return listConcat(b, operands{listValue(b, a[:1]), a[1]})
		}),
		define("array_to_string list_join", "The elements as text, joined by a separator").on("list varchar", func(b *Builder, a operands) *expr.Expr {
			return b.Core(function.ListJoin, types.Varchar, b.Cast(a[0], types.List(types.Varchar)), a[1])
		}),
		define("range", "The list from a start up to a stop, by a step").on(seriesForms, seriesList(false)),
		define("generate_series", "Likewise, with the stop included").on(seriesForms, seriesList(true)),
		define("struct_extract", "A struct's field, by name or by position from 1").on("any varchar | any bigint", structExtract),
	}
}

func listValue(b *Builder, a operands) *expr.Expr {
	if len(a) == 0 {
		return b.Core(function.ListValue, types.List(types.Null))
	}
	a = b.Unify("a list", a...)
	return b.Core(function.ListValue, types.List(a[0].Type), a...)
}

// search lowers to a core function of a list and a value of its elements' type.
func search(f *function.Function, result types.Type) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		element := coerce.Settle(b.Unify(f.Name, build.Null(a[0].Type.Element()), a[1])[0].Type)
		return b.Core(f, result, b.Key(b.Cast(a[0], types.List(element))), b.Key(build.Collated(b.Cast(a[1], element), types.Collation{})))
	}
}

// allBareNulls reports whether each of these lists was a NULL of no type.
func allBareNulls(lists operands) bool {
	return !slices.ContainsFunc(lists, func(e *expr.Expr) bool {
		return e.Op != expr.Constant || !e.Value.Null || e.Type.Element().ID != types.NullID
	})
}

func listConcat(b *Builder, a operands) *expr.Expr {
	switch {
	case allBareNulls(a):
		return a[0]
	case len(a) == 1:
		a = operands{a[0], build.Null(a[0].Type)}
	}
	a = build.Each(b.Unify("list_concat", a...), coerce.Settled)
	if a[0].Is(function.ListConcat) { // a chain is one call, so that each element is copied once
		a = slices.Concat(a[0].Args, a[1:])
	}
	return b.Core(function.ListConcat, a[0].Type, a...)
}

func sliceText(b *Builder, a operands) *expr.Expr {
	zero, one := build.BigInt(0), build.BigInt(1)
	length := b.Call("length", a[0])
	place := func(n *expr.Expr) *expr.Expr {
		return build.Case(b.Compare(function.Less, n, zero), b.Call("+", b.Call("+", length, n), one), n)
	}
	atLeast := func(n, least *expr.Expr) *expr.Expr { return build.Case(b.Compare(function.Less, n, least), least, n) }
	return b.Call("substring", b.Call("left", a[0], atLeast(place(a[2]), zero)), atLeast(place(a[1]), one))
}

// Struct packs values under names, which are all empty for a row.
func (b *Builder) Struct(names []string, values []*expr.Expr) *expr.Expr {
	t := types.Struct()
	for i, name := range names {
		if name != "" && coerce.FieldIndex(t, name) >= 0 {
			return b.Fail(sqlerr.Name, "the struct has two fields named %q", name)
		}
		t.Fields = append(t.Fields, types.Field{Name: name, Type: values[i].Type})
	}
	if len(names) == 0 {
		return b.Fail(sqlerr.Unsupported, "a struct with no fields is not supported")
	}
	return b.Core(function.StructPack, t, values...)
}

// Field is e.name.
func (b *Builder) Field(e *expr.Expr, name string) *expr.Expr {
	if e.Type.ID == types.MapID || e.Type.ID == types.JSONID {
		return b.Subscript(e, coerce.Literal(value.Varchar(name), b.pos))
	}
	return structExtract(b, operands{e, build.Text(name)})
}

func structExtract(b *Builder, a operands) *expr.Expr {
	t := a[0].Type
	if t.ID == types.NullID {
		return a[0]
	}
	if t.ID != types.StructID {
		return b.Fail(sqlerr.Type, "%s has no fields: it is not a struct", t)
	}
	key := b.Constant(a[1], "a struct's field")
	index := key.Int.Int64() - 1
	if key.Type.ID == types.VarcharID {
		if index = int64(coerce.FieldIndex(t, key.Str)); index < 0 {
			names := build.Each(t.Fields, func(field types.Field) string { return field.Name })
			return b.FailHint(Near(key.Str, names), sqlerr.Name, "%s has no field %q", t, key.Str)
		}
	}
	if index < 0 || index >= int64(len(t.Fields)) {
		return b.Fail(sqlerr.Name, "%s has no field number %d", t, index+1)
	}
	return build.Field(coerce.Settled(a[0]), int(index))
}
