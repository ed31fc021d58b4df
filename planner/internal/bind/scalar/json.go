package scalar

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func jsonFunctions() []*definition {
	const atPaths, anywhere = "json varchar | json integral | json list", "json | json varchar | json integral | json list"
	reader := func(f *function.Function) lowering { return alongPaths(calls(f, f.Signatures[0].Result)) }
	return []*definition{
		define("-> json_extract json_extract_path", "The value at a path. A list of paths, or one with a wildcard, gives a list").on(atPaths, reader(function.JSONExtract)),
		define("->> json_extract_string json_extract_path_text", function.JSONExtractString.Doc).on(atPaths, reader(function.JSONExtractString)),
		define("json_value", "The JSON text of the scalar at a path, or NULL").on(atPaths, alongPaths(func(b *Builder, a operands) *expr.Expr {
			scalar := build.Not(b.In(b.Core(function.JSONType, types.Varchar, a...), build.Each([]string{"OBJECT", "ARRAY", "NULL"}, build.Text)))
			return build.When(scalar, b.Cast(b.Core(function.JSONExtract, types.JSON, a...), types.Varchar))
		})),
		define("json_exists", "Whether there is a value at a path").on(atPaths, alongPaths(func(b *Builder, a operands) *expr.Expr {
			return b.unlessNull(a[0], b.unlessNull(a[1], build.NotNull(b.Core(function.JSONType, types.Varchar, a...))))
		})),
		define("json_type", function.JSONType.Doc).on(anywhere, reader(function.JSONType)),
		define("json_keys", function.JSONKeys.Doc).on(anywhere, reader(function.JSONKeys)),
		define("json_array_length", function.JSONArrayLength.Doc).on(anywhere, reader(function.JSONArrayLength)),
		define("json_valid", "Whether the text is a document").on("varchar", func(b *Builder, a operands) *expr.Expr {
			return b.unlessNull(a[0], build.NotNull(b.TryCast(a[0], types.JSON)))
		}),
		core(function.JSONContains), core(function.JSONStructure),

		define("to_json json_quote array_to_json row_to_json", "Any value as JSON; a text becomes a string").on("any", func(b *Builder, a operands) *expr.Expr { return b.ToJSON(a[0]) }),
		define("json_array", "An array of the arguments").on(" | any...", func(b *Builder, a operands) *expr.Expr {
			if len(a) == 0 {
				return b.ToJSON(listValue(b, a))
			}
			return b.ToJSON(b.Call("row", a...))
		}),
		define("json_object", "An object of keys and values in turn").on(" | any...", jsonObject).onCPU(),
		define("json_transform from_json", "The document as the type that a structure such as json_structure's describes, with NULL for each part that does not convert").
			on("json varchar", jsonTransform(function.JSONTransform)).onCPU(),
		define("json_transform_strict from_json_strict", function.JSONTransformStrict.Doc).on("json varchar", jsonTransform(function.JSONTransformStrict)).onCPU(),

		core(function.JSONCompact), core(function.JSONPretty), core(function.JSONNormalize), core(function.JSONStripNulls),
		core(function.JSONSet), core(function.JSONInsert), core(function.JSONReplace), core(function.JSONRemove),
		define("json_merge_patch", function.JSONMergePatch.Doc).on("json json...", merges(function.JSONMergePatch)),
		define("json_deep_merge", function.JSONDeepMerge.Doc).on("json json...", merges(function.JSONDeepMerge)),
		define("json_merge_patch_diff", function.JSONMergePatchDiff.Doc).on("json json", merges(function.JSONMergePatchDiff)),
	}
}

// alongPaths extends a function of a document and one plain path to no path, an index, a list of paths and a wildcard.
func alongPaths(at lowering) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		document, root := a[0], build.Text("$")
		switch {
		case len(a) == 1:
			return at(b, operands{document, root})
		case a[1].Type.ID == types.ListID:
			return b.unlessNull(document, b.Transform(a[1], func(path, _ *expr.Expr) *expr.Expr { return at(b, operands{document, b.jsonPath(path)}) }))
		}
		path := b.folded(b.jsonPath(a[1]))
		if parsed, _ := jsondoc.ParsePath(path.Value.Str); !parsed.HasWildcard() {
			return at(b, operands{document, path})
		}
		return b.Transform(b.Core(function.JSONExtractAll, types.List(types.JSON), document, path), func(found, _ *expr.Expr) *expr.Expr { return at(b, operands{found, root}) })
	}
}

// jsonPath spells an integer as the path to that element.
func (b *Builder) jsonPath(path *expr.Expr) *expr.Expr {
	if path.Type.IsInteger() {
		return b.Core(function.Concatenate, types.Varchar, build.Text("$["), b.Cast(path, types.Varchar), build.Text("]"))
	}
	return b.Cast(path, types.Varchar)
}

// ToJSON differs from a cast in taking a text for a string, and not for a document.
func (b *Builder) ToJSON(e *expr.Expr) *expr.Expr {
	switch e.Type.ID {
	case types.JSONID:
		return b.Core(function.JSONCompact, types.JSON, e)
	case types.VarcharID:
		return b.Core(function.JSONQuote, types.JSON, coerce.Fixed(e))
	}
	return b.Cast(coerce.Settled(e), types.JSON)
}

// JSONMember is an entry for JSONObject.
func (b *Builder) JSONMember(key, held *expr.Expr) *expr.Expr {
	return b.Entry(build.Coalesce(b.Cast(key, types.Varchar), b.Raise(types.Varchar, "a JSON object's key cannot be NULL")), b.ToJSON(held))
}

// JSONObject makes an object of a list of members, whose keys may repeat.
func (b *Builder) JSONObject(members *expr.Expr) *expr.Expr {
	return b.Cast(b.AsMap(members), types.JSON)
}

func jsonObject(b *Builder, a operands) *expr.Expr {
	if len(a)%2 != 0 {
		return b.Fail(sqlerr.Type, "json_object takes keys and values in pairs")
	}
	// With constant keys the object is a struct, whose values are written just once.
	record := b.Core(function.StructPack, types.Struct())
	for pair := range slices.Chunk(a, 2) {
		if key, held := pair[0], coerce.Settled(pair[1]); coerce.IsText(key) && key.Value.Str != "" {
			record.Type.Fields, record.Args = append(record.Type.Fields, types.Field{Name: key.Value.Str, Type: held.Type}), append(record.Args, held)
		}
	}
	if len(a) > 0 && 2*len(record.Args) == len(a) {
		return expr.Convert(record, types.JSON)
	}
	members := b.Core(function.ListValue, types.List(types.Map(types.Varchar, types.JSON).Element()))
	for pair := range slices.Chunk(a, 2) {
		members.Args = append(members.Args, b.JSONMember(pair[0], pair[1]))
	}
	return b.JSONObject(members)
}

// merges applies a function to each document in turn. A NULL on its left counts as null, and one on its right gives NULL.
func merges(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		merged := a[0]
		for _, next := range a[1:] {
			merged = b.Core(f, types.JSON, build.Coalesce(merged, b.Cast(build.Text("null"), types.JSON)), next)
		}
		return merged
	}
}

func jsonTransform(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		structure := b.Constant(b.Cast(a[1], types.JSON), "the structure of "+f.Name)
		if structure.Null {
			return build.Null(types.Null)
		}
		return b.Core(f, coerce.Settle(b.describedType(jsondoc.Root([]byte(structure.Str)))), a[0])
	}
}

// describedType reads a structure such as {"a": ["INTEGER"]}.
func (b *Builder) describedType(structure jsondoc.Value) types.Type {
	if name := string(structure.Text()); structure.IsString() && !strings.EqualFold(name, "null") {
		t, err := b.ParseType(name)
		if err != nil {
			b.Fail(sqlerr.Type, "the structure names %q, which is not a type", name)
		}
		return t
	}
	described := types.Struct()
	for key, child := range structure.Children() {
		name := string(key.Text())
		if structure.IsObject() && (name == "" || coerce.FieldIndex(described, name) >= 0) {
			b.Fail(sqlerr.Name, "the structure has an empty or repeated key, %q", name)
		}
		described.Fields = append(described.Fields, types.Field{Name: name, Type: b.describedType(child)})
	}
	switch {
	case structure.IsArray() && len(described.Fields) == 1:
		return types.List(described.Fields[0].Type)
	case structure.IsObject() && len(described.Fields) > 0:
		return described
	case !structure.IsString():
		b.Fail(sqlerr.Type, "each part of a structure must be a type's name, an array of one part, or an object with keys")
	}
	return types.Null
}
