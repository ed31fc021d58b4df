package codegen

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Stepper evaluates expressions over some rows with the ready kernels, one operation at a time. A result has the
// dictionary that the fused kernel's would have. Any error but a row's is left in the queue.
type Stepper struct {
	Queue *device.Queue // owns the results
	Rows  int           // at least one

	env    Env // its scope outlasts this step, so that the next finds the dictionaries' tables
	source func(expr.ColumnID) Column
	known  []stepped

	// needed gives a BOOLEAN that is FALSE for rows that do not need the expression at hand, or is nil. It is computed
	// only for an operation that makes strings, which could be of any size. skipped counts those.
	needed  func() Column
	skipped int
}

type stepped struct {
	e      *expr.Expr
	column Column
}

// NewStepper calls source whenever it needs a column.
func NewStepper(env Env, q *device.Queue, rows int, source func(expr.ColumnID) Column) *Stepper {
	return &Stepper{Queue: q, Rows: rows, env: env, source: source}
}

// Expr evaluates e. Failures stay pending in the column.
func (s *Stepper) Expr(e *expr.Expr) Column {
	if e.Op == expr.Column {
		return s.source(e.Column)
	}
	if at := slices.IndexFunc(s.known, func(known stepped) bool { return known.e.Func == e.Func && expr.Equal(known.e, e) }); at >= 0 {
		return s.known[at].column
	}
	before := s.skipped
	column := s.operation(e)
	if s.skipped == before {
		s.known = append(s.known, stepped{e, column})
	}
	return column
}

// Define evaluates a column's definition, which all rows need, wherever it is first read.
func (s *Stepper) Define(e *expr.Expr) Column {
	outer := s.needed
	defer func() { s.needed = outer }()
	s.needed = nil
	return s.Expr(e)
}

func (s *Stepper) operation(e *expr.Expr) Column {
	if e.Op == expr.Constant {
		return s.constant(e.Value)
	}
	if column, done := s.perEntry(e); done {
		return column
	}
	switch {
	case capability.HostOnly(e):
		return s.onHost(e)
	case e.Op == expr.Case:
		return s.caseOf(e)
	case e.Op == expr.And || e.Op == expr.Or || e.Op == expr.Coalesce || takesAnyNumber(e.Func):
		return s.fold(e)
	case (e.Op == expr.Cast || e.Op == expr.TryCast) && e.Args[0].Type.ID == types.NullID:
		return s.constant(value.Null(e.Type))
	case e.Is(function.StructExtract): // a field is NULL wherever its struct is
		field := s.Expr(e.Args[0])
		field.Vector = field.Vector.Children[e.Args[1].Value.Int.Int64()]
		return field
	}
	args := make([]Column, viewedOperands(e))
	for i := range args {
		args[i] = s.Expr(e.Args[i])
	}
	switch {
	case e.Is(function.ListExtract):
		found := s.apply(&expr.Expr{Op: e.Op, Func: e.Func, Type: types.Integer, Args: e.Args, Facts: expr.Facts{NotNull: true}}, args...)
		return Column{Vector: args[0].Vector.Children[0], Positions: found.Vector.Values, MayMiss: true, Failed: found.Failed}
	case e.Is(function.Error):
		absent := s.constant(value.Null(e.Type))
		absent.Failed = s.apply(expr.Apply(e.Func, types.Boolean, e.Args...), args...).Failed
		return absent
	}
	return s.apply(e, args...)
}

func (s *Stepper) constant(c value.Value) Column {
	return Column{Vector: columns.UploadVector(s.Queue, batch.FromValues(c.Type, []value.Value{c})), repeated: true}
}

// apply launches the general kernel of e on those operands.
func (s *Stepper) apply(e *expr.Expr, args ...Column) Column {
	q := s.Queue
	given, mayFail := operands{rows: s.Rows}, e.Checked()
	for _, arg := range args {
		given.views, mayFail = append(given.views, arg.View()), mayFail || arg.Failed.Len() > 0
	}
	if len(args) > 0 && args[0].Vector.Storage == types.Items {
		given.elements = Column{Vector: args[0].Vector.Children[0]}.View()
	}
	storage := e.Type.Physical()
	if storage.IsInteger() {
		storage = min(storage, types.Narrowest(e.Facts.Range(e.Type)))
	}
	if e.Op == expr.Cast || e.Op == expr.TryCast { // one that changes nothing keeps its operand's dictionary
		if k, err := newGeneralKernel(s.env, e, given); err == nil && k.passesOn {
			return args[0].as(e.Type)
		}
	}
	if storage == types.Bytes && s.needed != nil {
		given.needed = s.needed().View()
		s.skipped++
	}
	result, out := s.allocate(e.Type, storage, !e.Facts.NotNull, mayFail)
	given.out = out
	s.launch(e, given)
	if v := result.Vector; storage == types.Bytes {
		offsets, total := columns.Offsets(q, v.Values, s.Rows)
		v.Offsets, v.Values = offsets, q.Alloc(int(total))
		given.out = abi.ColumnOut{Values: v.Values.Address(), Offsets: offsets.Address()}
		s.launch(e, given)
	}
	return result
}

// allocate makes room for results. Strings get room only for their lengths.
func (s *Stepper) allocate(t types.Type, storage types.Physical, nullable, mayFail bool) (Column, abi.ColumnOut) {
	q, width := s.Queue, storage.Width()
	if storage == types.Bytes {
		width = 4
	}
	optional := func(wanted bool, bytes int) (span mem.Span) {
		if wanted {
			span = q.Alloc(bytes)
		}
		return span
	}
	bitmap := batch.BitmapBytes(s.Rows)
	v := &batch.Vector{Type: t, Storage: storage, Len: s.Rows, Values: q.Alloc(s.Rows * width), Validity: optional(nullable, bitmap)}
	c := Column{Vector: v, Failed: optional(mayFail, s.Rows), truths: optional(t.ID == types.BooleanID, bitmap)}
	return c, abi.ColumnOut{
		Values: v.Values.Address(), Width: width, Validity: v.Validity.Address(), Truths: c.truths.Address(), Failed: c.Failed.Address(),
	}
}

func (s *Stepper) launch(e *expr.Expr, given operands) {
	k, err := newGeneralKernel(s.env, e, given)
	if err == nil {
		err = k.Run(device.Grid{Blocks: s.Queue.Spread(s.Rows, rowThreads), Threads: rowThreads}, nil)
	}
	s.Queue.Fail(err)
}

// Truths is a bitmap of the rows for which a BOOLEAN is TRUE.
func (s *Stepper) Truths(c Column) mem.Span {
	if c.truths.Len() == 0 {
		c.truths = s.Queue.Alloc(batch.BitmapBytes(s.Rows))
		s.Copy(c, abi.CopyValues, abi.ColumnOut{Truths: c.truths.Address()})
	}
	return c.truths
}

// Copy writes out some part of a column, which is one of the abi.Copy kinds.
func (s *Stepper) Copy(c Column, part int, to abi.ColumnOut) {
	abi.CopyColumn.LaunchOver(s.Queue, s.Rows, abi.CopyColumnParams{Rows: s.Rows, Kind: part, From: c.View(), To: to})
}

// StepBytes estimates the memory that evaluating expressions takes for each row, if their strings are about that long.
func StepBytes(textBytes int, exprs ...*expr.Expr) (bytes int) {
	for _, e := range exprs {
		e.Any(func(node *expr.Expr) bool {
			switch form := node.Type.Physical(); {
			case node.Op == expr.Column || node.Op == expr.Constant:
			case form == types.Bytes:
				bytes += len(node.Args) * (16 + textBytes)
			default:
				bytes += max(len(node.Args)-1, 1) * (2 + form.Width())
			}
			return false
		})
	}
	return bytes
}

// TextBytes is the mean length of a vector's strings, or 0 if it has none.
func TextBytes(v *batch.Vector) int {
	if v.Dict != nil {
		v = v.Dict
	}
	if v.Storage != types.Bytes {
		return 0
	}
	return v.Values.Len() / max(v.Len, 1)
}
