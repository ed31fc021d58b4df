package scalar

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// vectorFunctions measure lists of numbers. They compute with doubles, and give a FLOAT for two lists of FLOAT.
func vectorFunctions() []*definition {
	dot := func(b *Builder, a operands) *expr.Expr { return b.Core(function.ListInnerProduct, types.Double, a...) }
	cosine := func(b *Builder, a operands) *expr.Expr {
		ratio := b.Call("/", dot(b, a), b.Call("sqrt", b.Call("*", dot(b, operands{a[0], a[0]}), dot(b, operands{a[1], a[1]}))))
		return b.Case(b.Call("isfinite", ratio), b.Call("greatest", b.Call("least", ratio, build.Double(1)), build.Double(-1)),
			b.Compare(function.Greater, b.Call("length", a[0]), build.BigInt(0)), ratio, build.Null(types.Double))
	}
	measure := func(names, doc string, of lowering) *definition {
		return define(names, doc).on("list list", func(b *Builder, a operands) *expr.Expr {
			t := floatOf(a)
			return b.Cast(of(b, operands{b.Cast(a[0], types.List(t)), b.Cast(a[1], types.List(t))}), t)
		})
	}
	return []*definition{
		measure("list_inner_product list_dot_product array_inner_product array_dot_product", "The sum of the products of two lists' elements", dot),
		measure("list_negative_inner_product list_negative_dot_product array_negative_inner_product array_negative_dot_product", "Likewise, negated",
			func(b *Builder, a operands) *expr.Expr { return b.Call("-", dot(b, a)) }),
		measure("list_distance array_distance", "a <-> b: the Euclidean distance", func(b *Builder, a operands) *expr.Expr {
			return b.Call("sqrt", b.Core(function.ListSquaredDistance, types.Double, a...))
		}),
		measure("list_cosine_similarity array_cosine_similarity", "The cosine of the angle between two lists", cosine),
		measure("list_cosine_distance array_cosine_distance", "a <=> b: 1 less that cosine", func(b *Builder, a operands) *expr.Expr {
			return b.Call("-", build.Double(1), cosine(b, a))
		}),
		define("array_cross_product", "The cross product of two lists of three numbers").on("list list", crossProduct),
	}
}

func floatOf(lists operands) types.Type {
	if common, _ := coerce.Common(lists[0].Type.Element(), lists[1].Type.Element()); common.ID == types.FloatID {
		return common
	}
	return types.Double
}

func crossProduct(b *Builder, a operands) *expr.Expr {
	vector := types.List(floatOf(a))
	vector.Length = 3
	x, y := b.Cast(a[0], vector), b.Cast(a[1], vector)
	term := func(i, j int64) *expr.Expr {
		product := b.Call("*", b.Call("list_extract", x, build.BigInt(i)), b.Call("list_extract", y, build.BigInt(j)))
		return b.Call("coalesce", product, b.Raise(vector.Element(), "array_cross_product cannot take a NULL element"))
	}
	minor := func(i, j int64) *expr.Expr { return b.Call("-", term(i, j), term(j, i)) }
	return b.unlessNull(x, b.unlessNull(y, b.Call("array_value", minor(2, 3), minor(3, 1), minor(1, 2))))
}
