package scalar

import (
	"math"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func enumFunctions() []*definition {
	end := func(position func(count int) int) lowering {
		return ofEnum(func(_ *Builder, t types.Type, _ operands) *expr.Expr {
			if t.Labels().Len() == 0 {
				return build.Null(types.Varchar)
			}
			return build.Text(string(t.Labels().At(position(t.Labels().Len()))))
		})
	}
	return []*definition{
		define("enum_first", "The first label of the argument's ENUM").on("enum", end(func(int) int { return 0 })),
		define("enum_last", "The last label").on("enum", end(func(count int) int { return count - 1 })),
		define("enum_range", "All the labels").on("enum", ofEnum(func(_ *Builder, t types.Type, _ operands) *expr.Expr { return labelList(t) })),
		define("enum_range_boundary", "The labels from one value to another, where NULL stands for an end").on("enum enum", ofEnum(labelRange)),
		define("enum_code", "The position of the value's label, from 0").on("enum", ofEnum(func(b *Builder, t types.Type, a operands) *expr.Expr {
			width := types.UInteger
			if count := t.Labels().Len(); count <= math.MaxUint8 {
				width = types.UTinyInt
			} else if count <= math.MaxUint16 {
				width = types.USmallInt
			}
			return b.Cast(build.Relabel(a[0], types.Integer), width)
		})),
	}
}

func ofEnum(lower func(b *Builder, enum types.Type, a operands) *expr.Expr) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		t, misfit := coerce.Unify(a...)
		if t.ID != types.EnumID || misfit != nil {
			return b.Fail(sqlerr.Type, "this function takes values of one ENUM")
		}
		return lower(b, t, coerce.All(a, t))
	}
}

func labelList(enum types.Type) *expr.Expr {
	list := value.Value{Type: types.List(types.Varchar)}
	for position := range enum.Labels().Len() {
		list.Children = append(list.Children, value.Varchar(string(enum.Labels().At(position))))
	}
	return expr.Const(list)
}

func labelRange(b *Builder, enum types.Type, a operands) *expr.Expr {
	ordinal := func(v *expr.Expr, ifNull int) *expr.Expr {
		return build.Coalesce(b.Call("+", build.Relabel(v, types.Integer), build.Integer(1)), build.Integer(ifNull))
	}
	return b.Call("list_slice", labelList(enum), ordinal(a[0], 1), ordinal(a[1], enum.Labels().Len()))
}

// isLabel reports whether e is sure to convert to an ENUM. A test for equality then needs no text.
func isLabel(e *expr.Expr, enum types.Type) bool {
	if e.Type.ID != types.VarcharID {
		return true
	}
	_, found := enum.Labels().Find([]byte(e.Value.Str))
	return e.Op == expr.Constant && found
}
