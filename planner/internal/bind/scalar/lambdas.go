package scalar

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// Lambda is one that the user wrote. Bind gives its body, for the values of as many parameters as it has.
type Lambda struct {
	Parameters int
	Bind       func(values ...*expr.Expr) *expr.Expr
}

// lambdaFunctions only lists them. No expression suits the parameter "lambda", so their calls go through CallLambda.
func lambdaFunctions() []*definition {
	return []*definition{
		define("list_transform array_transform list_apply array_apply apply", "The value of `lambda x: ...` for each element; a second parameter is its position").on("list lambda", nil).onCPU(),
		define("list_filter array_filter filter", "The elements for which the lambda is true").on("list lambda", nil).onCPU(),
		define("list_reduce array_reduce reduce", "The elements combined by `lambda so_far, x: ...`, from the first or from a third argument").on("list lambda | list lambda any", nil).onCPU(),
	}
}

// CallLambda applies a function that Exists to a list, a lambda and any further arguments.
func (b *Builder) CallLambda(name string, list *expr.Expr, lambda Lambda, more ...*expr.Expr) *expr.Expr {
	d, fewest := byName[name], 1
	if d.Names[0] == "list_reduce" {
		fewest = 2
	}
	switch {
	case d.Signatures[0] != "list lambda":
		return b.Fail(sqlerr.Type, "%s does not take a lambda", name)
	case len(more) >= fewest:
		return b.Fail(sqlerr.Type, "%s has too many arguments", name)
	case lambda.Parameters != fewest && lambda.Parameters != fewest+1:
		return b.Fail(sqlerr.Type, "the lambda of %s takes %d or %d parameters", name, fewest, fewest+1)
	case list.Type.ID == types.NullID:
		return list
	case list.Type.ID != types.ListID:
		return b.Fail(sqlerr.Type, "%s takes a list, not %s", name, list.Type)
	case fewest == 2:
		return b.reduce(b.anyLength(list), lambda, more)
	}
	body := func(element, position *expr.Expr) *expr.Expr {
		if list.Type.Element().ID == types.NullID { // which suits any function, as the INTEGER that it settles to would not
			element = build.Null(types.Null)
		}
		return lambda.Bind(element, position)
	}
	if d.Names[0] == "list_filter" {
		return b.filter(list, body)
	}
	return b.Transform(list, body)
}

// Transform is build.Transform, for a list and a body whose types may not be settled.
func (b *Builder) Transform(list *expr.Expr, body func(element, position *expr.Expr) *expr.Expr) *expr.Expr {
	return build.Transform(coerce.Settled(list), func(element, position *expr.Expr) *expr.Expr { return coerce.Settled(body(element, position)) })
}

func (b *Builder) filter(list *expr.Expr, test func(element, position *expr.Expr) *expr.Expr) *expr.Expr {
	return build.Filter(coerce.Settled(list), func(element, position *expr.Expr) *expr.Expr { return b.Cast(test(element, position), types.Boolean) })
}

// fieldOfEach lists one field of a list of structs.
func (b *Builder) fieldOfEach(list *expr.Expr, index int) *expr.Expr {
	return b.Transform(list, func(record, _ *expr.Expr) *expr.Expr { return build.Field(record, index) })
}

// reduce gives the accumulator a type that also holds the body's, if there is one, as for a sum of halves.
func (b *Builder) reduce(list *expr.Expr, lambda Lambda, given operands) *expr.Expr {
	list = coerce.Settled(list)
	first, skipped := b.Call("list_first", list), int64(1)
	if len(given) > 0 {
		first, skipped = given[0], 0
	}
	l := build.Over(list)
	bind := func(t types.Type) *expr.Expr {
		l.Accumulator = build.Parameter(coerce.Settle(t))
		return lambda.Bind(l.Accumulator, l.Element, b.Call("+", l.Position, build.BigInt(skipped)))
	}
	t, mixes := coerce.Common(first.Type, l.Element.Type)
	if !mixes {
		t = first.Type
	}
	body := bind(t)
	if wider, ok := coerce.Common(t, body.Type); ok && !wider.Equal(t) {
		body = bind(wider)
	}
	t = l.Accumulator.Type
	if first = b.Cast(first, t); skipped > 0 {
		empty := b.Compare(function.Equal, b.Call("length", list), build.BigInt(0))
		first = build.Case(empty, b.Raise(t, "list_reduce needs a first value for an empty list"), first)
		list = b.Call("array_pop_front", list)
	}
	return l.Close(function.ListReduce, t, b.Cast(body, t), list, first)
}

// anyLength makes an array of fixed length an ordinary list.
func (b *Builder) anyLength(list *expr.Expr) *expr.Expr {
	if list.Type.Length == 0 {
		return list
	}
	return b.Cast(list, types.List(list.Type.Element()))
}
