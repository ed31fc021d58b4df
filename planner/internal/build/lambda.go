package build

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// Lambda holds the parameters of a body that is being built. Until Close they are columns with negative IDs, which
// differ from the plan's and from those of any lambda around this one.
type Lambda struct{ Element, Position, Accumulator *expr.Expr }

var parametersMade atomic.Uint32

// Parameter is a new parameter of a Lambda.
func Parameter(t types.Type) *expr.Expr {
	return expr.Ref(^expr.ColumnID(parametersMade.Add(1)&math.MaxInt32), t)
}

// Over starts a lambda of a list's elements.
func Over(list *expr.Expr) Lambda {
	return Lambda{Element: Parameter(list.Type.Element()), Position: Parameter(types.BigInt)}
}

// Close calls a function with a body. Each largest part of the body that depends only on the row becomes one more
// operand, and so is computed once for all the row's elements.
func (l Lambda) Close(f *function.Function, result types.Type, body *expr.Expr, args ...*expr.Expr) *expr.Expr {
	call := expr.Apply(f, result, args...)
	parameters := []*expr.Expr{l.Element, l.Position, l.Accumulator}
	parameterOf := func(e *expr.Expr) int {
		return slices.IndexFunc(parameters, func(p *expr.Expr) bool { return p != nil && e.Op == expr.Column && p.Column == e.Column })
	}
	known := map[*expr.Expr]bool{}
	var perElement func(*expr.Expr) bool
	perElement = func(e *expr.Expr) bool {
		varies, found := known[e]
		if !found {
			varies = parameterOf(e) >= 0 || e.Varies() || slices.ContainsFunc(e.Args, perElement)
			known[e] = varies
		}
		return varies
	}
	var operands expr.Index
	var closed func(int, *expr.Expr) *expr.Expr
	closed = func(_ int, e *expr.Expr) *expr.Expr {
		switch parameter := parameterOf(e); {
		case parameter >= 0:
			return expr.Ref(expr.Element+expr.ColumnID(parameter), e.Type)
		case perElement(e):
			return e.WithEach(closed)
		case IsConstant(e):
			return e
		}
		position := operands.Find(call.Args, e)
		if position < 0 {
			position, call.Args = len(call.Args), append(slices.Clip(call.Args), e)
		}
		return expr.Ref(expr.FirstOperand+expr.ColumnID(position), e.Type)
	}
	call.Body = closed(0, body)
	return call
}

// Transform is the list of what a body makes of each element of a list.
func Transform(list *expr.Expr, body func(element, position *expr.Expr) *expr.Expr) *expr.Expr {
	l := Over(list)
	made := body(l.Element, l.Position)
	return l.Close(function.ListTransform, types.List(made.Type), made, list)
}

// Filter is the list of the elements for which a BOOLEAN body is TRUE.
func Filter(list *expr.Expr, body func(element, position *expr.Expr) *expr.Expr) *expr.Expr {
	l := Over(list)
	return l.Close(function.ListFilter, types.List(list.Type.Element()), body(l.Element, l.Position), list)
}

// Reduce starts from an accumulator, and replaces it by a body of the same type for each element of a list.
func Reduce(list, first *expr.Expr, body func(accumulator, element, position *expr.Expr) *expr.Expr) *expr.Expr {
	l := Over(list)
	l.Accumulator = Parameter(first.Type)
	return l.Close(function.ListReduce, first.Type, body(l.Accumulator, l.Element, l.Position), list, first)
}
