package scalar

import (
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func structFunctions() []*definition {
	return []*definition{
		define("struct_concat", "The fields of all the structs").on("struct...", structConcat),
		define("struct_insert", "The struct with more fields, given as name := value").on("struct struct", structConcat),
		define("struct_update", "Likewise, but a field that it has already is replaced").on("struct struct", func(b *Builder, a operands) *expr.Expr {
			names, values := takeApart(a[0])
			newNames, newValues := takeApart(a[1])
			for i, name := range newNames {
				if old := coerce.FieldIndex(a[0].Type, name); old >= 0 {
					names[old], values[old] = name, newValues[i]
				} else {
					names, values = append(names, name), append(values, newValues[i])
				}
			}
			return b.Struct(names, values)
		}),
		define("struct_extract_at", "A struct's field, by position from 1").on("struct bigint", structExtract),
		define("struct_keys", "The names of the fields").on("struct", func(b *Builder, a operands) *expr.Expr {
			names, _ := takeApart(a[0])
			return b.unlessNull(a[0], listValue(b, build.Each(names, build.Text)))
		}),
		define("struct_values", "The fields, without their names").on("struct", func(b *Builder, a operands) *expr.Expr {
			_, values := takeApart(a[0])
			return b.unlessNull(a[0], b.Struct(make([]string, len(values)), values))
		}),
		define("struct_position struct_indexof", "The first field that has the value, from 1, or NULL").on("struct any", structPosition),
		define("struct_contains struct_has", "Whether a field has the value").on("struct any", func(b *Builder, a operands) *expr.Expr {
			return b.unlessNull(a[0], b.unlessNull(a[1], build.NotNull(structPosition(b, a))))
		}),
	}
}

// unlessNull is a result, or NULL where an operand is.
func (b *Builder) unlessNull(operand, result *expr.Expr) *expr.Expr {
	return build.When(build.NotNull(coerce.Settled(operand)), coerce.Settled(result))
}

func takeApart(record *expr.Expr) (names []string, values operands) {
	for i, field := range record.Type.Fields {
		names, values = append(names, field.Name), append(values, coerce.Field(record, i))
	}
	return names, values
}

func structConcat(b *Builder, a operands) *expr.Expr {
	var names []string
	var values operands
	for _, record := range a {
		ownNames, ownValues := takeApart(record)
		if names, values = append(names, ownNames...), append(values, ownValues...); (ownNames[0] == "") != (names[0] == "") {
			return b.Fail(sqlerr.Type, "fields that have names cannot join fields that have none")
		}
	}
	return b.Struct(names, values)
}

// structPosition passes over the fields whose types do not mix with the value's.
func structPosition(b *Builder, a operands) *expr.Expr {
	var branches operands
	_, values := takeApart(a[0])
	for i, field := range values {
		if _, misfit := coerce.Unify(field, a[1]); misfit == nil && (field.Type.ID == types.VarcharID || !coerce.IsText(a[1]) || !text.TryParse(a[1].Value.Str, coerce.Settle(field.Type)).Null) {
			branches = append(branches, b.Compare(function.Same, field, a[1]), build.Integer(i+1))
		}
	}
	if len(branches) == 0 {
		return build.Null(types.Integer)
	}
	return b.unlessNull(a[0], build.Case(append(branches, build.Null(types.Integer))...))
}
