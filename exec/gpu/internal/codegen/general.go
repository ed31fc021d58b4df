package codegen

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

const rowThreads = 256

// generalKernel computes one operation, from ColumnViews into a ColumnOut. Its source depends on nothing but the operation
// and its types.
type generalKernel struct {
	*Kernel
	passesOn bool // the result is the first operand, unchanged
}

// operands is what a general kernel is launched on.
type operands struct {
	rows     int
	views    []abi.ColumnView
	elements abi.ColumnView // of the first operand, if that is a list
	needed   abi.ColumnView // if it has a length: the rows that are not FALSE here, or have failed, need the result
	out      abi.ColumnOut
}

// newGeneralKernel writes the kernel of e, whose first operands are read from the views. Any others are constants.
func newGeneralKernel(env Env, e *expr.Expr, given operands) (generalKernel, error) {
	k := New(env)
	k.general, k.elements = true, given.elements
	k.Label("step_" + operationName(e))
	k.Include("column_view.cuh")
	k.openRows(given.rows)

	operation := &expr.Expr{Op: e.Op, Type: e.Type, Func: e.Func, Args: make([]*expr.Expr, len(e.Args))}
	copy(operation.Args, e.Args)
	c := &compiler{Kernel: k, columns: map[expr.ColumnID]Value{}, needed: always}
	for i, view := range given.views {
		operation.Args[i] = expr.Ref(expr.ColumnID(i), e.Args[i].Type)
		c.columns[expr.ColumnID(i)] = k.viewed(e.Args[i].Type, view)
	}
	if e.Type.Physical() == types.Bytes {
		needed := StructParam(k, given.needed)
		c.needed = k.let("bool", needed+".length == 0 || "+needed+".has_failed(row) || "+needed+".integer("+needed+".locate(row))")
	}
	v := c.operation(operation)

	out := StructParam(k, given.out)
	truth := never
	if v.Storage.IsInteger() {
		truth = v.Code + " != 0"
	}
	k.Line("%s.mark(slot, live, %s, %s, %s);", out, v.Null, truth, k.Failed(v))
	k.Line("if (live && %s) %s.store(row, %s);", k.ScratchSufficed(), out, v.Code)
	k.Line("}")
	first := c.columns[0]
	return generalKernel{k, len(given.views) == 1 && v.Code == first.Code && v.Null == first.Null && v.failure.code == first.failure.code}, c.abandoned
}

// viewedOperands is how many of e's operands its general kernel reads as columns. The rest are constants that the host
// makes a table of.
func viewedOperands(e *expr.Expr) int {
	last := len(e.Args) - 1
	switch {
	case e.Op == expr.In || pattern.IsTakenBy(e.Func) || capability.TakesPath(e.Func):
		return 1
	case (e.Is(function.InZone) || e.Is(function.AddInZone) || e.Is(function.Strftime) && last == 2) && e.Args[last].Op == expr.Constant:
		if _, isKnown := zone.Find([]byte(e.Args[last].Value.Str)); isKnown {
			return last
		}
	}
	return len(e.Args)
}

func operationName(e *expr.Expr) string {
	if e.Op == expr.Call {
		return e.Func.Name
	}
	return [...]string{expr.Cast: "cast", expr.TryCast: "try_cast", expr.And: "and", expr.Or: "or", expr.Case: "case", expr.Coalesce: "coalesce", expr.In: "in"}[e.Op]
}

// viewed reads the row's value of a ColumnView.
func (k *Kernel) viewed(t types.Type, passed abi.ColumnView) Value {
	view := StructParam(k, passed)
	at := k.let("i32", view+".locate(row)")
	var v Value
	switch form := t.Physical(); {
	case t.IsNested():
		v = Value{Type: t, Storage: form, Vector: &batch.Vector{Children: make([]*batch.Vector, 1)}, Row: at}
		k.buffers[bufferKey{v.Vector, offsetsBuffer}] = view + ".offsets"
	case form == types.Bytes:
		v = k.scalar(t, view+".text("+at+")")
	case form == types.Int128:
		v = k.scalar(t, view+".wide("+at+")")
	case form.IsInteger():
		v = k.scalar(t, view+".integer("+at+")")
	default:
		v = k.scalar(t, view+".fixed<"+CType(form)+">("+at+")")
	}
	v.Null = k.let("bool", at+" < 0")
	return k.Inherit(v, view+".has_failed(row)")
}
