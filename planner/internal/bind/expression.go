package bind

import (
	"cmp"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// largestExpression caps the nodes of an expression, which aliases and lowering can multiply.
const largestExpression = 1 << 20

var comparisons = map[ast.Op]*function.Function{
	ast.Equal: function.Equal, ast.NotEqual: function.NotEqual, ast.Less: function.Less, ast.LessEqual: function.LessEqual, ast.Greater: function.Greater, ast.GreaterEqual: function.GreaterEqual,
	ast.NotDistinct: function.Same,
}

var patternFunctions = map[ast.MatchKind]string{ast.Like: "like", ast.ILike: "ilike", ast.SimilarTo: "regexp_full_match", ast.Glob: "glob"}

// expression binds a node. In a clause above GROUP BY the result still reads FROM's columns, until grouped rewrites it.
func (e *env) expression(node ast.Expr) *expr.Expr {
	if e.Failed() {
		return build.Null(types.Null)
	}
	if key := e.grouping.keyWrittenAs(node); key != nil {
		return key
	}
	bound := e.dispatch(node)
	if !e.Failed() && e.size(bound) > largestExpression {
		e.at(node).Fail(sqlerr.Resource, "the expression expands to more than %d operations", largestExpression)
	}
	if e.Failed() {
		return build.Null(types.Null)
	}
	return e.drawnOnce(node, bound)
}

func (b *binder) size(v *expr.Expr) int {
	const few = 32 // counting these again costs less than remembering them
	counted := 0
	if !v.Any(func(*expr.Expr) bool { counted++; return counted > few }) {
		return counted
	}
	size, known := b.sizes[v]
	if !known {
		size = 1
		for _, arg := range v.Args {
			size += b.size(arg)
		}
		b.sizes[v] = size
	}
	return size
}

func (e *env) expressions(nodes ...ast.Expr) []*expr.Expr {
	bound := make([]*expr.Expr, len(nodes))
	for i, node := range nodes {
		if i > 0 && e.Failed() {
			bound[i] = bound[i-1] // after an error any placeholder will do, so a long list reuses one
		} else {
			bound[i] = e.expression(node)
		}
	}
	return bound
}

// apply calls an operator or a scalar function.
func (e *env) apply(site ast.Node, name string, nodes ...ast.Expr) *expr.Expr {
	if name == "try" { // as in a branch, a call that Draws stays where it is, so that its errors are caught
		e = e.branch(func() *expr.Expr { return nil })
	}
	args := make([]*expr.Expr, len(nodes))
	for i, node := range nodes {
		if e.Failed() {
			return build.Null(types.Null)
		}
		if args[i] = e.expression(node); name == "coalesce" || name == "ifnull" {
			e = e.branch(func() *expr.Expr { return build.IsNull(coerce.Settled(args[i])) })
		}
	}
	return e.at(site).Call(name, args...)
}

func (e *env) dispatch(node ast.Expr) *expr.Expr {
	switch node := node.(type) {
	case *ast.Literal:
		return e.literal(node)
	case *ast.Parameter:
		return e.parameter(node)
	case *ast.Column:
		return e.column(node)
	case *ast.ColumnNumber:
		return e.placed(e.numbered(node), node)
	case *ast.Collate:
		operand := e.expression(node.Operand)
		return e.at(node).Collate(operand, node.Collation)
	case *ast.Unary:
		if node.Op == ast.Not {
			return build.Not(e.boolean(node.Operand))
		}
		return e.apply(node, string(node.Op), node.Operand)
	case *ast.Binary:
		return e.binary(node)
	case *ast.Is:
		return negatedIf(node.Not, e.is(node))
	case *ast.Between:
		operands := e.expressions(node.Operand, node.Low, node.High)
		keys := e.at(node).Comparable(false, operands...)
		return negatedIf(node.Not, build.And(build.Test(function.GreaterEqual, keys[0], keys[1]), build.Test(function.LessEqual, keys[0], keys[2])))
	case *ast.Match:
		operands := []ast.Expr{node.Operand, node.Pattern}
		if node.Escape != nil {
			operands = append(operands, node.Escape)
		}
		return negatedIf(node.Not, e.apply(node, patternFunctions[node.Kind], operands...))
	case *ast.InList:
		operand, items := e.expression(node.Operand), e.expressions(node.List...)
		return negatedIf(node.Not, e.at(node).In(operand, items))
	case *ast.InQuery, *ast.Quantified, *ast.Exists, *ast.Subquery:
		return e.subquery(node)
	case *ast.Case:
		return e.caseOf(node)
	case *ast.Cast:
		operand := e.expression(node.Operand)
		if node.Type.IsCollated() {
			return e.at(node).Collate(e.Cast(operand, types.Varchar), node.Type.Collation())
		}
		if node.Try {
			return e.at(node).TryCast(operand, e.resolved(node, node.Type))
		}
		return e.at(node).Cast(operand, e.resolved(node, node.Type))
	case *ast.Interval:
		count := e.expression(node.Value)
		return e.at(node).Interval(count, node.Unit)
	case *ast.Call:
		return e.call(node)
	case *ast.Row:
		return e.apply(node, "row", node.Items...)
	case *ast.List:
		return e.apply(node, "list_value", node.Items...)
	case *ast.Struct:
		return e.structOf(node, node.Fields)
	case *ast.Subscript:
		operands := e.expressions(node.Operand, node.Index)
		return e.at(node).Subscript(operands[0], operands[1])
	case *ast.Slice:
		return e.slice(node)
	case *ast.Field:
		operand := e.expression(node.Operand)
		return e.at(node).Field(operand, node.Name)
	}
	return e.at(node).Fail(sqlerr.Syntax, "%s cannot stand here", ast.Format(node))
}

func (e *env) optional(node ast.Expr, otherwise *expr.Expr) *expr.Expr {
	if node == nil {
		return otherwise
	}
	return e.expression(node)
}

func negatedIf(not bool, test *expr.Expr) *expr.Expr {
	if not {
		return build.Not(test)
	}
	return test
}

func (e *env) boolean(node ast.Expr) *expr.Expr {
	bound := e.expression(node)
	return e.at(node).Cast(bound, types.Boolean)
}

// condition binds a test of which only TRUE matters, so that a subquery need not tell NULL from FALSE.
func (e *env) condition(node ast.Expr) *expr.Expr {
	if e.grouping.keyWrittenAs(node) != nil {
		return e.boolean(node)
	}
	switch node := node.(type) {
	case *ast.Binary:
		if node.Op == ast.And || node.Op == ast.Or {
			return e.logical(node, trueAlone)
		}
	case *ast.Unary:
		if test, ok := quantifiedTest(node.Operand); ok && node.Op == ast.Not {
			test.negated = !test.negated
			return e.quantified(test, true)
		}
	default:
		if test, ok := quantifiedTest(node); ok {
			return e.quantified(test, true)
		}
	}
	return e.boolean(node)
}

func (e *env) binary(node *ast.Binary) *expr.Expr {
	switch {
	case node.Op == ast.And || node.Op == ast.Or:
		return e.logical(node, threeValued)
	case node.Op == ast.Distinct || comparisons[node.Op] != nil:
		left, right := e.expression(node.Left), e.expression(node.Right)
		return negatedIf(node.Op == ast.Distinct, e.at(node).Compare(cmp.Or(comparisons[node.Op], function.Same), left, right))
	}
	return e.apply(node, string(node.Op), node.Left, node.Right)
}

func (e *env) is(node *ast.Is) *expr.Expr {
	if node.Test == ast.IsNull {
		return build.IsNull(coerce.Settled(e.expression(node.Operand)))
	}
	return build.Test(function.Same, e.boolean(node.Operand), build.Bool(node.Test == ast.IsTrue))
}

func (e *env) caseOf(node *ast.Case) *expr.Expr {
	operand := e.optional(node.Operand, nil)
	var args []*expr.Expr
	for _, when := range node.Whens {
		var test *expr.Expr
		if operand == nil {
			test = e.condition(when.Condition)
		} else {
			other := e.expression(when.Condition)
			test = e.at(when.Condition).Compare(function.Equal, operand, other)
		}
		args = append(args, test, e.branch(func() *expr.Expr { return test }).expression(when.Result))
		e = e.otherwise(test)
	}
	args = append(args, e.optional(node.Else, build.Null(types.Null)))
	return e.at(node).Case(args...)
}

func (e *env) structOf(site ast.Node, fields []ast.NamedExpr) *expr.Expr {
	names := build.Each(fields, func(field ast.NamedExpr) string { return field.Name.Name })
	values := build.Each(fields, func(field ast.NamedExpr) *expr.Expr { return e.expression(field.Value) })
	return e.at(site).Struct(names, values)
}
