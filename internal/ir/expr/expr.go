// Package expr is the typed scalar expression form that the planner builds and both executors
// evaluate. The binder has already coerced every operand, so an executor never converts a type
// unless a Cast tells it to.
//
// # Errors
//
// A row raises a Data error only if it needs the failing value. Case and Coalesce need only the
// operands that they reach. And and Or need none once any operand, on either side, settles them.
// Everything else needs all its operands, even beside a NULL. An operation on a NULL cannot fail.
package expr

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// ColumnID names a column. Each is defined once in a plan, so moving an expression never renumbers it.
type ColumnID int32

// Op is the kind of an expression.
type Op uint8

// The kinds of expression.
const (
	Column   Op = iota
	Constant    // Value
	Call        // Func(Args...)
	Cast        // Args[0] as Type; a value that does not convert is a Data error
	TryCast     // likewise, but it is NULL
	And         // two or more BOOLEANs, three-valued
	Or          // likewise
	Case        // when, then, when, then, ..., else; the else is always present
	Coalesce    // the first of Args that is not NULL
	In          // Args[0] IN (Args[1:]), which are Constants of its type and never NULL
)

// Expr is a node of an expression tree. It is immutable and may be shared: a rewrite copies it.
type Expr struct {
	Op Op

	// Safe says that this operation itself cannot fail on these operands, so it needs no check. Range
	// analysis fills in Safe and Facts last. Their zero values claim nothing.
	Safe bool

	// What a walk reads comes first, and the whole is kept small: a plan is mostly these nodes.
	Column ColumnID
	Args   []*Expr
	Func   *function.Function // nil but in a Call
	Body   *Expr              // of a lambda, in a Call of a function that takes one; no walk enters it
	Type   types.Type
	Value  value.Value
	Pos    sqlerr.Pos
	Facts  Facts
}

// Ref reads a column.
func Ref(id ColumnID, t types.Type) *Expr { return &Expr{Op: Column, Type: t, Column: id} }

// Const is a constant.
func Const(v value.Value) *Expr { return &Expr{Op: Constant, Type: v.Type, Value: v} }

// Apply calls a function whose arguments already have the types that it declares.
func Apply(f *function.Function, result types.Type, args ...*Expr) *Expr {
	return &Expr{Op: Call, Type: result, Func: f, Args: args}
}

// Convert casts e, unless it has the type already.
func Convert(e *Expr, to types.Type) *Expr {
	if e.Type.Equal(to) {
		return e
	}
	return &Expr{Op: Cast, Type: to, Args: []*Expr{e}, Pos: e.Pos}
}

// All is the AND of terms, or nil if there are none.
func All(terms ...*Expr) *Expr {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return &Expr{Op: And, Type: types.Boolean, Args: terms}
}

// Conjuncts undoes All, through any depth of AND. The caller may change the list.
func Conjuncts(e *Expr) []*Expr {
	if e != nil && e.Op != And {
		return []*Expr{e} // on the caller's stack, as long as this function is inlined
	}
	return flatten(e)
}

func flatten(and *Expr) []*Expr {
	if and == nil {
		return nil
	}
	return appendTerms(make([]*Expr, 0, countTerms(and)), and)
}

func countTerms(e *Expr) (count int) {
	if e.Op != And {
		return 1
	}
	for _, arg := range e.Args {
		count += countTerms(arg)
	}
	return count
}

func appendTerms(terms []*Expr, e *Expr) []*Expr {
	if e.Op != And {
		return append(terms, e)
	}
	for _, arg := range e.Args {
		terms = appendTerms(terms, arg)
	}
	return terms
}

// Is reports whether e calls that function.
func (e *Expr) Is(f *function.Function) bool { return e.Func == f }
