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
	if !build.IsConstant(a[0]) { // it is then a DOUBLE, since some parts are
		return anyPart(func(b *Builder, a operands) *expr.Expr { return b.Cast(datePart(b, a), types.Double) })(b, a)
	}
	if name := b.part(a[0]); name != "" {
		return b.Call(name, a[1])
	}
	return build.Null(types.BigInt)
}

// anyPart lets the first argument, the name of a part, vary by row. It chooses among the parts that the lowering accepts.
func anyPart(lower lowering) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		if build.IsConstant(a[0]) {
			return lower(b, a)
		}
		spellings := map[string]operands{}
		for _, spelling := range slices.Sorted(maps.Keys(partNames)) {
			spellings[partNames[spelling]] = append(spellings[partNames[spelling]], build.Text(spelling))
		}
		with := func(b *Builder, part string) *expr.Expr {
			return lower(b, slices.Concat(operands{build.Text(part)}, a[1:]))
		}
		t, part := coerce.Settle(with(b, "second").Type), b.Call("lower", a[0])
		branches := operands{build.Or(build.Each(a, func(e *expr.Expr) *expr.Expr { return build.IsNull(coerce.Settled(e)) })...), build.Null(t)}
		for _, name := range slices.Sorted(maps.Keys(spellings)) {
			trial := *b
			if result := with(&trial, name); !trial.Failed() {
				branches = append(branches, b.In(part, spellings[name]), b.Cast(result, t))
			}
		}
		return build.Case(append(branches, b.Core(function.Error, t, b.Call("||", part, build.Text(" is not a part that applies here"))))...)
	}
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
