// Package scalar resolves SQL's operators and scalar functions, and lowers them onto the core
// functions that executors know. Each function is one entry of a table, which also documents it.
package scalar

import (
	"errors"
	"slices"
	"time"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// Builder builds the expressions of one statement. It keeps the first error and gives a bare NULL
// in place of whatever failed, so that calls can nest and be checked once.
type Builder struct {
	Evaluator  plan.Evaluator // nil where functions are only listed
	Now        time.Time
	ParseType  func(name string) (types.Type, error)
	Zone       *zone.Zone // the connection's; nil for UTC
	ZerosEqual bool
	ReadsClock bool // set once an expression has used Now

	pos sqlerr.Pos
	err *sqlerr.Error
}

// At sets the position of the expressions and errors that follow.
func (b *Builder) At(pos sqlerr.Pos) *Builder {
	b.pos = pos
	return b
}

// Err is the first error, or nil.
func (b *Builder) Err() *sqlerr.Error { return b.err }

// Failed reports whether there has been an error. The statement's cancellation counts as one.
func (b *Builder) Failed() bool {
	if b.err == nil && b.Evaluator != nil {
		if err := b.Evaluator.Err(); err != nil {
			b.Adopt(err)
		}
	}
	return b.err != nil
}

// convertEach is build.Each for what may be a long list. After an error the rest are NULLs of that type.
func (b *Builder) convertEach(exprs []*expr.Expr, to types.Type, convert func(*expr.Expr) *expr.Expr) []*expr.Expr {
	var null *expr.Expr
	return build.Each(exprs, func(e *expr.Expr) *expr.Expr {
		if null == nil && b.Failed() {
			null = build.Null(to)
		}
		if null != nil {
			return null
		}
		return convert(e)
	})
}

// Fail records an error.
func (b *Builder) Fail(kind sqlerr.Kind, format string, args ...any) *expr.Expr {
	return b.FailHint("", kind, format, args...)
}

// FailHint records an error and how to mend it.
func (b *Builder) FailHint(hint string, kind sqlerr.Kind, format string, args ...any) *expr.Expr {
	if b.err == nil {
		b.err = sqlerr.At(b.pos, kind, format, args...)
		b.err.Hint = hint
	}
	return build.Null(types.Null)
}

// Adopt records an error from elsewhere, at the current position.
func (b *Builder) Adopt(err error) {
	if b.err != nil {
		return
	}
	adopted := sqlerr.Error{Kind: sqlerr.Internal, Message: err.Error(), Cause: err}
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		adopted = *known
	}
	adopted.Pos = b.pos
	b.err = &adopted
}

// Core calls a core function whose arguments have the right types.
func (b *Builder) Core(f *function.Function, result types.Type, args ...*expr.Expr) *expr.Expr {
	call := expr.Apply(f, result, args...)
	call.Pos = b.pos
	return call
}

// Raise is an expression of any type that fails with a message when a row needs it.
func (b *Builder) Raise(t types.Type, message string) *expr.Expr {
	return b.Core(function.Error, t, build.Text(message))
}

// Cast is CAST(e AS to).
func (b *Builder) Cast(e *expr.Expr, to types.Type) *expr.Expr {
	if to.Innermost().IsText() {
		e = b.bytesAsText(e)
	}
	if !b.castable(e, to) {
		return build.Null(to)
	}
	converted := coerce.In(b.Zone, e, to, expr.Cast)
	if converted != e && (converted.Op == expr.Cast || converted.Is(function.InZone)) {
		converted.Pos = b.pos
	}
	return converted
}

// bytesAsText reads an argument that was given as bytes as the text that they hold.
func (b *Builder) bytesAsText(e *expr.Expr) *expr.Expr {
	if !coerce.IsBytes(e) {
		return e
	}
	text, err := e.Value.BytesAsText()
	if err != nil {
		return b.Fail(sqlerr.Data, "%v", err)
	}
	return expr.Const(text)
}

// besideText applies bytesAsText to operands, if one of them is text and not a literal.
func (b *Builder) besideText(exprs []*expr.Expr) []*expr.Expr {
	isText := func(e *expr.Expr) bool { return e.Type.Innermost().ID == types.VarcharID && !coerce.IsText(e) }
	if slices.ContainsFunc(exprs, coerce.IsBytes) && slices.ContainsFunc(exprs, isText) {
		return build.Each(exprs, b.bytesAsText)
	}
	return exprs
}

// TryCast is TRY_CAST(e AS to).
func (b *Builder) TryCast(e *expr.Expr, to types.Type) *expr.Expr {
	if !coerce.Castable(e.Type, to) {
		return build.Null(to)
	}
	return coerce.In(b.Zone, e, to, expr.TryCast)
}

func (b *Builder) castable(e *expr.Expr, to types.Type) bool {
	ok := coerce.Castable(e.Type, to)
	if !ok {
		b.Fail(sqlerr.Type, "cannot cast %s to %s", e.Type, to)
	}
	return ok
}

// Unify converts expressions to their common type. The construct's name is for the error.
func (b *Builder) Unify(construct string, exprs ...*expr.Expr) []*expr.Expr {
	exprs = b.besideText(exprs)
	common, misfit := coerce.Unify(exprs...)
	if misfit != nil {
		null := b.FailHint("Add a CAST.", sqlerr.Type, "%s cannot mix %s and %s", construct, common, misfit.Type)
		return slices.Repeat([]*expr.Expr{null}, len(exprs))
	}
	if common.IsNanos() && slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return build.IsConstant(e) && !b.fitsNanos(e, common) }) {
		return build.Each(exprs, func(e *expr.Expr) *expr.Expr { return b.wholeMicros(e, common.InMicros()) })
	}
	collation := FirstCollation(exprs)
	return b.convertEach(exprs, common, func(e *expr.Expr) *expr.Expr { return build.Collated(b.Cast(e, common), collation) })
}

// Case takes BOOLEAN conditions and results in turn, and then the ELSE.
func (b *Builder) Case(args ...*expr.Expr) *expr.Expr {
	var results []*expr.Expr
	for i := 1; i < len(args); i += 2 {
		results = append(results, args[i])
	}
	results = b.Unify("CASE", append(results, args[len(args)-1])...)
	if results[0].Type.ID == types.NullID {
		return results[0]
	}
	args = slices.Clone(args)
	for i, result := range results {
		args[min(2*i+1, len(args)-1)] = coerce.Settled(result)
	}
	return build.Case(args...)
}

// Constant computes an expression that must not depend on the row; what names it in the error.
func (b *Builder) Constant(e *expr.Expr, what string) value.Value {
	switch {
	case e.Op == expr.Constant:
		return e.Value
	case !build.IsConstant(e):
		b.Fail(sqlerr.Unsupported, "%s must be a constant", what)
	case !b.Failed():
		computed, err := b.Evaluator.Constant(coerce.Settled(e))
		if err == nil {
			return computed
		}
		b.Adopt(err)
	}
	return value.Null(e.Type)
}

// Key is e as it is compared, sorted, grouped and joined. Executors put -0.0 before 0.0, so with
// signed_zero = 'equal' a key has no -0.0. They compare text by its bytes, so collated text has a key of its own.
func (b *Builder) Key(e *expr.Expr) *expr.Expr {
	e = coerce.Settled(e)
	switch {
	case e.Type.IsCollated():
		return b.collationKey(e)
	case !b.ZerosEqual || !holdsFloat(e.Type) || e.Is(function.EqualZeros):
		return e
	case e.Op == expr.Constant && e.Value.Float != 0:
		return e
	}
	return b.Core(function.EqualZeros, e.Type, e)
}

// Ranked is Key for a function such as min, which returns the value that it picks. A plain float is left as it is,
// since either zero is a right answer. Within a list or a struct the two zeros must tie, so that the next element
// decides.
func (b *Builder) Ranked(e *expr.Expr) *expr.Expr {
	if e.Type.IsNested() {
		return b.Key(e)
	}
	return coerce.Settled(e)
}

func holdsFloat(t types.Type) bool {
	return t.IsFloat() || slices.ContainsFunc(t.Fields, func(field types.Field) bool { return holdsFloat(field.Type) })
}
