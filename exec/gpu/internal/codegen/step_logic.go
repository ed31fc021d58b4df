package codegen

import (
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// takesAnyNumber reports the functions whose operands can be taken two at a time, from the left.
func takesAnyNumber(f *function.Function) bool {
	return f == function.Least || f == function.Greatest ||
		f != nil && slices.ContainsFunc(f.Signatures, func(s function.Signature) bool { return s.Variadic })
}

// combine applies e's operation to other operands than its own. Only the whole has e's Facts.
func (s *Stepper) combine(e *expr.Expr, whole bool, args ...Column) Column {
	part := &expr.Expr{Op: e.Op, Func: e.Func, Type: e.Type, Safe: e.Safe}
	for _, arg := range args {
		part.Args = append(part.Args, expr.Ref(0, arg.Vector.Type))
	}
	if whole {
		part.Facts = e.Facts
	}
	return s.apply(part, args...)
}

func (s *Stepper) test(f *function.Function, args ...Column) Column {
	return s.combine(&expr.Expr{Op: expr.Call, Func: f, Type: types.Boolean}, false, args...)
}

// is tests for TRUE or for FALSE, and is never NULL.
func (s *Stepper) is(c Column, truth bool) Column {
	return s.test(function.Same, c, s.constant(value.Bool(truth)))
}

// where evaluates what only the rows that meet a condition need.
func (s *Stepper) where(condition func() Column, evaluate func() Column) Column {
	outer := s.needed
	defer func() { s.needed = outer }()
	s.needed = sync.OnceValue(func() Column {
		if outer == nil {
			return condition()
		}
		return s.combine(&expr.Expr{Op: expr.And, Type: types.Boolean}, false, outer(), condition())
	})
	return evaluate()
}

// fold takes an operation's operands two at a time.
func (s *Stepper) fold(e *expr.Expr) Column {
	result := s.Expr(e.Args[0])
	if len(e.Args) == 1 { // it still gives plain strings, as the fused kernel does
		return s.combine(&expr.Expr{Op: expr.Coalesce, Type: e.Type}, false, result, result)
	}
	for i, operand := range e.Args[1:] {
		sofar, evaluate := result, func() Column { return s.Expr(operand) }
		var next Column
		switch e.Op {
		case expr.And, expr.Or:
			next = s.where(func() Column { return s.test(function.Not, s.is(sofar, e.Op == expr.Or)) }, evaluate)
		case expr.Coalesce:
			next = s.where(func() Column { return s.test(function.IsNull, sofar) }, evaluate)
		default:
			next = evaluate()
		}
		result = s.combine(e, i == len(e.Args)-2, sofar, next)
	}
	return result
}

func (s *Stepper) caseOf(e *expr.Expr) Column {
	codes, dict, err := s.env.labelled(e)
	if s.Queue.Fail(err); codes == nil {
		return s.branches(e, e.Args)
	}
	labels := s.branches(codes, codes.Args).as(e.Type)
	labels.Vector.Dict = dict
	return labels
}

// branches takes a CASE's operands from some WHEN on.
func (s *Stepper) branches(e *expr.Expr, args []*expr.Expr) Column {
	if len(args) == 1 {
		return s.Expr(args[0])
	}
	when := s.Expr(args[0])
	taken := sync.OnceValue(func() Column { return s.is(when, true) })
	then := s.where(taken, func() Column { return s.Expr(args[1]) })
	rest := s.where(func() Column { return s.test(function.Not, taken()) }, func() Column { return s.branches(e, args[2:]) })
	return s.combine(e, len(args) == len(e.Args), when, then, rest)
}
