package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// parameter is a name that a lambda gives to a value.
type parameter struct {
	name  string
	value *expr.Expr
}

// nestedCall binds a call of a scalar function whose arguments are not all plain values. It gives nil for any other.
func (e *env) nestedCall(node *ast.Call) *expr.Expr {
	switch name := node.Name; {
	case len(node.Args) > 1 && isLambda(node.Args[1]):
		list, more := e.expression(node.Args[0]), e.expressions(node.Args[2:]...)
		return e.at(node).CallLambda(name, list, e.lambda(node.Args[1].(*ast.Lambda)), more...)
	case takesFields(name) && len(node.Named) > 0:
		args := append(e.expressions(node.Args...), e.structOf(node, node.Named))
		return e.at(node).Call(name, args...)
	case scalar.NamesAggregate(name) && len(node.Args) > 1:
		args := e.expressions(node.Args...)
		named := e.at(node).Constant(e.Cast(args[1], types.Varchar), "the name of an aggregate")
		return aggregate.OfList(e.Builder, strings.ToLower(named.Str), slices.Delete(args, 1, 2)...)
	case !scalar.Exists(name):
		args := e.expressions(node.Args...)
		return aggregate.OfList(e.at(node), aggregate.OfListNamed(name), args...)
	}
	return nil
}

func isLambda(node ast.Expr) bool {
	_, ok := node.(*ast.Lambda)
	return ok
}

// takesFields reports a function whose named arguments are the fields of a struct.
func takesFields(name string) bool { return name == "struct_insert" || name == "struct_update" }

// lambda binds a body. No operator of the plan can read its parameters, since they have a value for each element.
func (e *env) lambda(node *ast.Lambda) scalar.Lambda {
	return scalar.Lambda{Parameters: len(node.Parameters), Bind: func(values ...*expr.Expr) *expr.Expr {
		body := e.in("a lambda")
		body.allowsUnnests, body.hoists = false, false
		body.parameters = slices.Clone(e.parameters)
		for i, name := range node.Parameters {
			body.parameters = append(body.parameters, parameter{name, values[i]})
		}
		if anyPart(node.Body, isSubquery) {
			return e.at(node).Fail(sqlerr.Type, "a subquery cannot stand in a lambda")
		}
		return body.expression(node.Body)
	}}
}

// findParameter resolves a name that starts with a lambda's parameter, unless it is a table's column: in x.a, a
// parameter x hides a table x only if it has fields.
func (e *env) findParameter(name *ast.Column) *expr.Expr {
	for _, p := range slices.Backward(e.parameters) {
		if t := p.value.Type; sameName(p.name, name.Parts[0]) && (len(name.Parts) == 1 || t.IsNested() || t.ID == types.JSONID || len(e.ofTable(p.name).columns) == 0) {
			return p.value
		}
	}
	return nil
}

// slice binds x[from:to:step]. A bound that is left out is the end where the step starts or stops.
func (e *env) slice(node *ast.Slice) *expr.Expr {
	operand, first, last := e.expression(node.Operand), build.BigInt(1), build.BigInt(-1)
	if node.Step == nil {
		from, to := e.optional(node.From, first), e.optional(node.To, last)
		return e.at(node).Call("list_slice", operand, from, to)
	}
	step := e.Cast(e.expression(node.Step), types.BigInt)
	backwards := e.at(node).Compare(function.Less, step, build.BigInt(0))
	from, to := e.optional(node.From, build.Case(backwards, last, first)), e.optional(node.To, build.Case(backwards, first, last))
	return e.at(node).Call("list_slice", operand, from, to, step)
}
