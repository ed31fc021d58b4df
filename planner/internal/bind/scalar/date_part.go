package scalar

import (
	"maps"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func datePart(b *Builder, a operands) *expr.Expr {
	if !build.IsConstant(a[0]) {
		return varyingPart(b, a[0], a[1])
	}
	if name := b.part(a[0]); name != "" {
		return b.Call(name, a[1])
	}
	return build.Null(types.BigInt)
}

// varyingPart chooses by row among the parts that the argument's type has. It is a DOUBLE, since some of those are.
func varyingPart(b *Builder, part, x *expr.Expr) *expr.Expr {
	spellings := map[string]operands{}
	for _, spelling := range slices.Sorted(maps.Keys(partNames)) {
		spellings[partNames[spelling]] = append(spellings[partNames[spelling]], build.Text(spelling))
	}
	part = b.Call("lower", part)
	branches := operands{build.Or(build.IsNull(part), build.IsNull(coerce.Settled(x))), build.Null(types.Double)}
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		trial := *b
		if field := trial.Call(name, x); !trial.Failed() {
			branches = append(branches, b.In(part, spellings[name]), b.Cast(field, types.Double))
		}
	}
	message := b.Call("||", part, build.Text(" is not a part of "+x.Type.String()))
	return build.Case(append(branches, b.Core(function.Error, types.Double, message))...)
}

func dateParts(b *Builder, a operands) *expr.Expr {
	var fields []types.Field
	var values operands
	for _, part := range b.Constant(a[0], "a list of parts").Children {
		if part.Null || coerce.FieldIndex(types.Struct(fields...), part.Str) >= 0 {
			return b.Fail(sqlerr.Type, "a list of parts cannot hold NULL, or a part twice")
		}
		field := coerce.Settled(b.Call("date_part", expr.Const(part), a[1]))
		fields, values = append(fields, types.Field{Name: part.Str, Type: field.Type}), append(values, field)
	}
	if len(fields) == 0 {
		return b.Fail(sqlerr.Type, "a list of parts cannot be empty")
	}
	return build.When(build.NotNull(coerce.Settled(a[1])), b.Core(function.StructPack, types.Struct(fields...), values...))
}
