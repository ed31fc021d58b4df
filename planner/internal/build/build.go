// Package build has short constructors for expressions whose operands already have the right types.
package build

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Int is a constant of any type that is stored as an integer.
func Int(t types.Type, v int64) *expr.Expr { return expr.Const(value.Int(t, v)) }

// Integer is an INTEGER constant.
func Integer(v int) *expr.Expr { return Int(types.Integer, int64(v)) }

// BigInt is a BIGINT constant.
func BigInt(v int64) *expr.Expr { return Int(types.BigInt, v) }

// Double is a DOUBLE constant.
func Double(v float64) *expr.Expr { return expr.Const(value.Double(v)) }

// Text is a VARCHAR constant.
func Text(v string) *expr.Expr { return expr.Const(value.Varchar(v)) }

// Bool is a BOOLEAN constant.
func Bool(v bool) *expr.Expr { return expr.Const(value.Bool(v)) }

// Null is the NULL of a type.
func Null(t types.Type) *expr.Expr { return expr.Const(value.Null(t)) }

// Test calls a core function whose result is a BOOLEAN.
func Test(f *function.Function, args ...*expr.Expr) *expr.Expr {
	return expr.Apply(f, types.Boolean, args...)
}

// Not is NOT e.
func Not(e *expr.Expr) *expr.Expr {
	if e.Is(function.Not) {
		return e.Args[0]
	}
	return Test(function.Not, e)
}

// IsNull is e IS NULL.
func IsNull(e *expr.Expr) *expr.Expr { return Test(function.IsNull, e) }

// NotNull is e IS NOT NULL.
func NotNull(e *expr.Expr) *expr.Expr { return Not(IsNull(e)) }

// IsTrue is e IS TRUE.
func IsTrue(e *expr.Expr) *expr.Expr { return Coalesce(e, Bool(false)) }

// And is the AND of those terms that are not nil, or nil if there are none.
func And(terms ...*expr.Expr) *expr.Expr {
	return expr.All(slices.DeleteFunc(slices.Clone(terms), func(term *expr.Expr) bool { return term == nil })...)
}

// Or is the OR of terms.
func Or(terms ...*expr.Expr) *expr.Expr {
	switch len(terms) {
	case 0:
		return Bool(false)
	case 1:
		return terms[0]
	}
	return &expr.Expr{Op: expr.Or, Type: types.Boolean, Args: terms}
}

// Case takes conditions and results in turn, and then the result for when no condition holds.
func Case(args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.Case, Type: args[1].Type, Args: args}
}

// When is e where the condition is TRUE and NULL elsewhere. A nil condition always holds.
func When(condition, e *expr.Expr) *expr.Expr {
	if condition == nil {
		return e
	}
	return Case(condition, e, Null(e.Type))
}

// Coalesce is the first of its arguments that is not NULL.
func Coalesce(args ...*expr.Expr) *expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return &expr.Expr{Op: expr.Coalesce, Type: args[0].Type, Args: args}
}

// Relabel reads a stored integer as another type.
func Relabel(e *expr.Expr, t types.Type) *expr.Expr {
	if e.Type.Equal(t) {
		return e
	}
	return expr.Apply(function.Relabel, t, e)
}

// Collated is text under another collation. Anything else stays as it is.
func Collated(e *expr.Expr, c types.Collation) *expr.Expr {
	if e.Type.ID != types.VarcharID || e.Type.Collation() == c {
		return e
	}
	changed := *e
	changed.Type = types.Collated(c)
	return &changed
}

// Field is a struct's field.
func Field(e *expr.Expr, index int) *expr.Expr {
	return expr.Apply(function.StructExtract, e.Type.Fields[index].Type, e, Integer(index))
}

// Refs reads each column.
func Refs(columns []plan.Column) []*expr.Expr {
	if columns == nil {
		return nil
	}
	nodes, refs := make([]expr.Expr, len(columns)), make([]*expr.Expr, len(columns))
	for i := range columns {
		refs[i] = &nodes[i]
		refs[i].Op, refs[i].Type, refs[i].Column = expr.Column, columns[i].Type, columns[i].ID
	}
	return refs
}

// Each maps a list.
func Each[From, To any](list []From, convert func(From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// Index finds an expression of the same structure, or returns -1.
func Index(list []*expr.Expr, e *expr.Expr) int {
	return slices.IndexFunc(list, func(other *expr.Expr) bool { return expr.Equal(other, e) })
}

// Replacer puts To[i] in place of each largest part of an expression that equals From[i]. Constants stay.
// Both lists may grow between uses.
type Replacer struct {
	From, To []*expr.Expr
	index    expr.Index
}

// Find gives the position of e in From, or -1.
func (r *Replacer) Find(e *expr.Expr) int { return r.index.Find(r.From, e) }

// Add appends a pair.
func (r *Replacer) Add(from, to *expr.Expr) { r.From, r.To = append(r.From, from), append(r.To, to) }

// Replace rewrites e.
func (r *Replacer) Replace(e *expr.Expr) *expr.Expr {
	if e.Op == expr.Constant {
		return e
	}
	if i := r.Find(e); i >= 0 {
		return Collated(r.To[i], e.Type.Collation())
	}
	return e.WithEach(func(_ int, arg *expr.Expr) *expr.Expr { return r.Replace(arg) })
}

// Replace is a Replacer that is used once.
func Replace(e *expr.Expr, from, to []*expr.Expr) *expr.Expr {
	return (&Replacer{From: from, To: to}).Replace(e)
}

// IsConstant reports whether e has the same value for every row.
func IsConstant(e *expr.Expr) bool {
	return !e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column }) && !e.Volatile()
}
