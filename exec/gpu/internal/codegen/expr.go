package codegen

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/pattern"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// compiler emits the expressions of one call of Exprs.
type compiler struct {
	*Kernel
	source  func(expr.ColumnID) Value
	columns map[expr.ColumnID]Value

	// needed is a C++ condition that is true for every row that needs the expression being emitted; inside a CASE
	// branch, for example, it is that the branch is taken. Only costly operations test it. skipped counts how often
	// such a guarded result has been used, so that emit can tell which values depend on one.
	needed  string
	skipped int

	known []computed

	abandoned error // why a general kernel cannot be written
}

// computed is a subexpression that has been emitted.
type computed struct {
	e     *expr.Expr
	value Value

	// partial says that the value is right only for the rows that needed it then.
	partial bool
}

// Exprs emits several expressions, and computes what they have in common once. It calls column at the point of use,
// always in the current C++ scope.
func (k *Kernel) Exprs(es []*expr.Expr, column func(expr.ColumnID) Value) []Value {
	c := &compiler{Kernel: k, source: column, columns: map[expr.ColumnID]Value{}, needed: always}
	values := make([]Value, len(es))
	for i, e := range es {
		values[i] = c.emit(e)
	}
	return values
}

func (c *compiler) column(id expr.ColumnID) Value {
	v, found := c.columns[id]
	if !found {
		v = c.source(id)
		c.columns[id] = v
	}
	return v
}

func (c *compiler) emit(e *expr.Expr) Value {
	switch e.Op {
	case expr.Column:
		return c.tightened(c.column(e.Column), e.Facts)
	case expr.Constant:
		v, found := c.constants[e]
		if !found {
			v = c.constant(e.Value)
			c.constants[e] = v
		}
		return v
	}
	for i := range c.known {
		if known := &c.known[i]; known.e.Func == e.Func && expr.Equal(known.e, e) {
			if known.partial {
				c.skipped++
			}
			return known.value
		}
	}
	before := c.skipped
	v := c.tightened(c.operation(e), e.Facts)
	if e.Facts.NotNull && v.Dict == nil && !e.Type.IsNested() {
		v.Null = never
	}
	v.Facts.NotNull, v.Facts.Dictionary, v.Facts.Distinct = v.Null == never, v.Dict != nil, e.Facts.Distinct
	c.known = append(c.known, computed{e, v, c.skipped != before})
	return v
}

// emitWhere emits an operand that only the rows which meet a condition need.
func (c *compiler) emitWhere(condition string, e *expr.Expr) Value {
	outer, first := c.needed, len(c.known)
	c.needed = both(outer, condition)
	v := c.emit(e)
	c.needed = outer
	kept := slices.DeleteFunc(c.known[first:], func(known computed) bool { return known.partial })
	c.known = c.known[:first+len(kept)]
	return v
}

func (c *compiler) operation(e *expr.Expr) Value {
	if v, done := c.perEntry(e); done {
		return v
	}
	switch {
	case capability.HostOnly(e):
		return c.onHost(e)
	case capability.Builds(e) || capability.ComparesNested(e):
		return c.unsupported(e)
	case e.Op == expr.And || e.Op == expr.Or:
		return c.connective(e)
	case e.Op == expr.Case:
		return c.caseOf(e)
	case e.Op == expr.Coalesce:
		return c.coalesce(e)
	case e.Op == expr.In:
		return c.start(e, e.Args[:1]).in()
	case e.Op == expr.Cast || e.Op == expr.TryCast:
		return c.start(e, e.Args).cast()
	}
	form, found := forms[e.Func]
	if !found {
		return c.unsupported(e)
	}
	if pattern.IsTakenBy(e.Func) || capability.TakesPath(e.Func) {
		return form(c.start(e, e.Args[:1]))
	}
	return form(c.start(e, e.Args))
}

// unsupported fails the queue over an expression that placement should have kept on the CPU.
func (c *compiler) unsupported(e *expr.Expr) Value {
	reason := cmp.Or(capability.ExprObstacle(e, false), "it is not computed in registers")
	return c.abandon(e, sqlerr.At(e.Pos, sqlerr.Internal, "an expression that gives %s reached a kernel, but %s", e.Type, reason))
}
