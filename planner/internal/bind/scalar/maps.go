package scalar

import (
	"math"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// mapFunctions work on a map as the list of its entries.
func mapFunctions() []*definition {
	part := func(index int) lowering {
		return func(b *Builder, a operands) *expr.Expr { return b.fieldOfEach(b.entries(a[0]), index) }
	}
	has := func(index int) lowering {
		return func(b *Builder, a operands) *expr.Expr { return b.Call("list_contains", part(index)(b, a), a[1]) }
	}
	return []*definition{
		define("map", "MAP {key: value, ...}, from a list of keys and one of values").on(" | list list", mapOfLists),
		define("map_from_entries", "A map from a list of structs of two fields").on("list", mapFromEntries).onCPU(),
		define("map_entries", "The list of STRUCT(key, value)").on("map", func(b *Builder, a operands) *expr.Expr { return b.entries(a[0]) }),
		define("map_keys", "The list of keys").on("map", part(0)),
		define("map_values", "The list of values").on("map", part(1)),
		define("cardinality", "The number of entries").on("map", func(b *Builder, a operands) *expr.Expr { return b.Call("length", b.entries(a[0])) }),
		define("map_extract_value", "m[key]: the key's value, or NULL").on("map any", func(b *Builder, a operands) *expr.Expr {
			return b.Call("list_extract", b.Call("map_values", a[0]), b.keyPosition(a[0], a[1]))
		}),
		define("map_extract element_at", "A list of the key's value, which is empty if the map lacks the key").on("map any", func(b *Builder, a operands) *expr.Expr {
			position := b.Call("coalesce", b.keyPosition(a[0], a[1]), build.BigInt(0))
			return b.Call("list_slice", b.Call("map_values", a[0]), position, position)
		}),
		define("map_contains", "Whether the map has that key").on("map any", has(0)),
		define("map_contains_value", "Whether the map has that value").on("map any", has(1)),
		define("map_contains_entry", "Whether the key has that value").on("map any any", func(b *Builder, a operands) *expr.Expr {
			return b.Compare(function.Equal, b.Call("map_extract", a[0], a[1]), listValue(b, a[2:]))
		}),
		define("map_concat", "The entries of all the maps; of two with one key, the later wins").on("map...", mapConcat),
		define("is_histogram_other_bin", "Whether a histogram's key is the one for the values in no bin").on("any", func(b *Builder, a operands) *expr.Expr {
			return b.Compare(function.Equal, a[0], expr.Const(OtherBin(coerce.Settle(a[0].Type))))
		}),
	}
}

func (b *Builder) entries(m *expr.Expr) *expr.Expr {
	m = coerce.Settled(m)
	return b.Core(function.Retype, types.List(m.Type.Element()), m)
}

// AsMap takes a list of STRUCT(key, value) for a map, with no check of its keys.
func (b *Builder) AsMap(entries *expr.Expr) *expr.Expr {
	t := entries.Type
	t.ID = types.MapID
	return b.Core(function.Retype, t, entries)
}

// Entry is a key with its value.
func (b *Builder) Entry(key, held *expr.Expr) *expr.Expr {
	return b.Struct([]string{"key", "value"}, operands{key, held})
}

func (b *Builder) keyPosition(m, key *expr.Expr) *expr.Expr {
	if m.Type.Key().ID == types.NullID {
		return build.Null(types.BigInt)
	}
	if m.Type.Key().ID == types.VarcharID {
		key = b.Cast(key, types.Varchar)
	}
	return b.Call("list_position", b.Call("map_keys", m), key)
}

func mapOfLists(b *Builder, a operands) *expr.Expr {
	if len(a) == 0 {
		a = operands{listValue(b, nil), listValue(b, nil)}
	}
	t := types.Map(a[0].Type.Element(), a[1].Type.Element())
	if a[0].Is(function.ListValue) && a[1].Is(function.ListValue) && len(a[0].Args) == len(a[1].Args) {
		// Written out like this, a NULL can still take its type from where the map is used.
		entries := b.Core(function.ListValue, types.List(t.Element()))
		for i, key := range a[0].Args {
			entries.Args = append(entries.Args, b.Entry(key, a[1].Args[i]))
		}
		return b.Core(function.MapFromEntries, t, entries)
	}
	if t = coerce.Settle(t); allBareNulls(a[:1]) || allBareNulls(a[1:]) {
		return build.Null(t)
	}
	entries := b.Transform(a[0], func(key, position *expr.Expr) *expr.Expr { return b.Entry(key, b.Call("list_extract", a[1], position)) })
	keys, values := b.Call("length", a[0]), b.Call("length", a[1])
	return build.Case(b.Compare(function.Equal, keys, values), b.Core(function.MapFromEntries, t, entries),
		b.Compare(function.NotEqual, keys, values), b.Raise(t, "a map needs as many values as keys"), build.Null(t))
}

func mapFromEntries(b *Builder, a operands) *expr.Expr {
	entry := a[0].Type.Element()
	if entry.ID == types.NullID {
		entry = types.Map(types.Null, types.Null).Element()
		a = operands{b.Cast(a[0], types.List(entry))}
	}
	if entry.ID != types.StructID || len(entry.Fields) != 2 {
		return b.Fail(sqlerr.Type, "map_from_entries takes a list of structs of two fields, not %s", a[0].Type)
	}
	entries := b.Transform(a[0], func(pair, _ *expr.Expr) *expr.Expr { return b.Entry(build.Field(pair, 0), build.Field(pair, 1)) })
	return b.Core(function.MapFromEntries, b.AsMap(entries).Type, entries)
}

func mapConcat(b *Builder, a operands) *expr.Expr {
	if a = build.Each(b.Unify("map_concat", a...), coerce.Settled); b.Failed() {
		return a[0]
	}
	all := b.Call("list_concat", build.Each(a, b.entries)...)
	latest := b.Call("list_reverse", all)
	merged := b.Transform(b.Call("list_distinct", b.fieldOfEach(all, 0)), func(key, _ *expr.Expr) *expr.Expr {
		return b.Call("list_extract", latest, b.Call("list_position", b.fieldOfEach(latest, 0), key))
	})
	return build.When(build.Or(build.Each(a, build.NotNull)...), b.AsMap(merged))
}

// Subscript is x[key], for a list, a text, a struct, a map or JSON.
func (b *Builder) Subscript(x, key *expr.Expr) *expr.Expr {
	switch x.Type.ID {
	case types.StructID:
		return b.Call("struct_extract", x, key)
	case types.MapID:
		return b.Call("map_extract_value", x, key)
	case types.JSONID:
		return b.Call("json_extract", x, key)
	}
	return b.Call("list_extract", x, key)
}

// OtherBin is a histogram's key for the values in no bin: the greatest value of the type, or where there is none the empty one.
func OtherBin(t types.Type) value.Value {
	other := value.Value{Type: t}
	switch {
	case t.IsFloat():
		other.Float = math.Inf(1)
	case t.Physical().IsInteger():
		_, other.Int = t.ValidRange()
	case t.ID == types.StructID:
		other.Children = build.Each(t.Fields, func(field types.Field) value.Value { return value.Null(field.Type) })
	}
	return other
}
