package codegen

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Input is where a column's values come from.
type Input struct {
	Vector  *batch.Vector
	Rows    mem.Span // the int32 position in Vector of each output row, or absent for 0, 1, 2, ...
	MayMiss bool     // a position of -1 gives NULL
	PastEnd bool     // with no Rows, there is one row more than Vector has, which is NULL
	Facts   expr.Facts
	Failed  *batch.Vector // BOOLEANs, set for the output rows whose evaluation failed; nil if none can
}

// Column is the input from an output row on.
func (in Input) Column(first int) Column {
	c := Column{Vector: in.Vector, Positions: columns.From(in.Rows, 4*first), MayMiss: in.MayMiss || in.PastEnd}
	if in.Rows.Len() == 0 {
		c.First = first
	}
	if in.Failed != nil {
		c.Failed = columns.From(in.Failed.Values, first)
	}
	return c
}

// RowKernel computes expressions for each of some rows, and stores parts of their results in buffers that belong to its
// queue. Each Store adds to the fused kernel, and notes how the ready kernels do the same.
type RowKernel struct {
	k       *Kernel
	rows    int
	input   func(expr.ColumnID) Input
	columns map[expr.ColumnID]Value

	exprs, raised []*expr.Expr
	stores        []func(s *Stepper, first int)
}

// Result is an expression of a RowKernel.
type Result struct {
	Value
	e *expr.Expr
}

// NewRowKernel starts a kernel over at least one row.
func NewRowKernel(env Env, label string, rows int, input func(expr.ColumnID) Input) *RowKernel {
	k := New(env)
	k.Label(label)
	k.openRows(rows)
	return &RowKernel{k: k, rows: rows, input: input, columns: map[expr.ColumnID]Value{}}
}

// openRows starts the loop over rows. Bitmaps are written a word at a time by a warp-wide ballot, which needs every lane.
// So the body also runs for the slots from the last row to the end of the bitmap; those recompute the last row, with
// `live` false so that they store nothing.
func (k *Kernel) openRows(count int) {
	rows, slots := k.Param("i64", uint64(count)), k.Param("i64", uint64(8*batch.BitmapBytes(count)))
	k.Line("for (i64 slot = global_thread(); slot < %s; slot += grid_threads()) {", slots)
	k.Line("const bool live = slot < %s;", rows)
	k.Line("const i64 row = live ? slot : %s - 1;", rows)
	k.BeginRow()
}

func (r *RowKernel) column(id expr.ColumnID) Value {
	k, input, position, missing := r.k, r.input(id), "row", never
	if input.Rows.Len() > 0 {
		position = k.let("i32", k.Pointer("const i32", input.Rows)+"[row]")
	}
	if input.MayMiss && input.Rows.Len() > 0 {
		missing = "(" + position + " < 0)"
	} else if input.PastEnd {
		missing = "(row == " + k.Param("i64", uint64(input.Vector.Len)) + ")"
	}
	v := k.Load(input.Vector, position, missing, input.Facts)
	if input.Failed != nil {
		v = k.Inherit(v, k.Load(input.Failed, "row", never, expr.Facts{}).Code)
	}
	r.columns[id] = v
	return v
}

// Results computes expressions. It is called once.
func (r *RowKernel) Results(exprs []*expr.Expr) []Result {
	r.exprs = exprs
	results := make([]Result, len(exprs))
	for i, v := range r.k.Exprs(exprs, r.column) {
		results[i] = Result{v, exprs[i]}
	}
	return results
}

// Raise makes a result's failure the kernel's error.
func (r *RowKernel) Raise(v Result) {
	if r.k.Raise(v.Value, "row"); v.failure.possible() {
		r.raised = append(r.raised, v.e)
	}
}

// store writes that code for each row, which is that part of the result.
func (r *RowKernel) store(v Result, part int, storage types.Physical, code string) mem.Span {
	width := storage.Width()
	stored := r.k.env.Queue.Alloc(r.rows * width)
	r.k.Line("if (live) %s[row] = %s;", r.k.Pointer(CType(storage), stored), code)
	r.stores = append(r.stores, func(s *Stepper, first int) {
		column := s.Expr(v.e)
		if part == abi.CopyValues {
			s.Queue.Fail(column.Agrees(v.Dict))
		}
		s.Copy(column, part, abi.ColumnOut{Values: columns.From(stored, first*width).Address(), Width: width})
	})
	return stored
}

// Agrees checks that a column has codes if the fused kernel's value has a dictionary.
func (c Column) Agrees(fused *batch.Vector) error {
	if fused != nil && c.Vector.Dict == nil {
		return sqlerr.New(sqlerr.Internal, "the two tiers of kernels encode a string differently")
	}
	return nil
}

// StoreValues writes fixed-width values or codes, in that form.
func (r *RowKernel) StoreValues(v Result, storage types.Physical) mem.Span {
	return r.store(v, abi.CopyValues, storage, v.Code)
}

// StorePositions writes the int32 position of each list or struct in v.Vector, or -1 for NULL.
func (r *RowKernel) StorePositions(v Result) mem.Span {
	return r.store(v, abi.CopyPositions, types.Int32, choose(v.Null, "-1", v.Row))
}

// StoreLengths writes the int32 length of each string.
func (r *RowKernel) StoreLengths(v Result) mem.Span {
	return r.store(v, abi.CopyStrings, types.Int32, v.Code+".length")
}

// StoreNullFlags writes whether each row is NULL, or gives nil if none can be.
func (r *RowKernel) StoreNullFlags(v Result) *batch.Vector {
	if v.Null == never {
		return nil
	}
	return columns.Booleans(r.store(v, abi.CopyNullFlags, types.Int8, v.Null), r.rows)
}

// StoreStrings writes the bytes of a vector that has its offsets.
func (r *RowKernel) StoreStrings(v Result, into *batch.Vector) {
	k := r.k
	k.Include("words.cuh")
	k.Line("if (live && %s) copy_string(%s + %s[row], %s);", k.ScratchSufficed(), k.Pointer("u8", into.Values), k.Pointer("const i64", into.Offsets), v.Code)
	r.stores = append(r.stores, func(s *Stepper, first int) {
		s.Copy(s.Expr(v.e), abi.CopyStrings, abi.ColumnOut{Values: into.Values.Address(), Offsets: columns.From(into.Offsets, 8*first).Address()})
	})
}

// StoreValidity writes a validity bitmap, unless no row can be NULL.
func (r *RowKernel) StoreValidity(v Result) mem.Span {
	if v.Null == never {
		return mem.Span{}
	}
	k := r.k
	bitmap := k.env.Queue.Alloc(batch.BitmapBytes(r.rows))
	votes := k.let("u32", "__ballot_sync(full_warp, live && !"+v.Null+")")
	k.Line("if (slot %% 32 == 0) %s[slot / 32] = %s;", k.Pointer("u32", bitmap), votes)
	r.stores = append(r.stores, func(s *Stepper, first int) {
		s.Copy(s.Expr(v.e), abi.CopyPositions, abi.ColumnOut{Validity: columns.From(bitmap, first/8).Address()})
	})
	return bitmap
}

// StoreFailures flags the rows for which any result failed, or that are flagged already in earlier, which may be nil.
// It gives nil if there can be none.
func (r *RowKernel) StoreFailures(earlier *batch.Vector, results ...Result) *batch.Vector {
	k, failed := r.k, never
	for _, v := range results {
		failed = either(failed, k.Failed(v.Value))
	}
	if failed == never {
		return earlier
	}
	q := k.env.Queue
	flags := q.Zeroed(r.rows)
	if earlier != nil {
		q.Copy(flags, earlier.Values)
	}
	k.Line("if (live && %s && %s) %s[row] = 1;", k.ScratchSufficed(), failed, k.Pointer("i8", flags))
	r.stores = append(r.stores, func(s *Stepper, first int) {
		for _, v := range results {
			if v.failure.possible() {
				s.Copy(s.Expr(v.e), abi.CopyFailureFlags, abi.ColumnOut{Values: columns.From(flags, first).Address()})
			}
		}
	})
	return columns.Booleans(flags, r.rows)
}

// Run fills the buffers. A row's failure is returned as a *RowError.
func (r *RowKernel) Run() error {
	k, q := r.k, r.k.env.Queue
	k.Line("}")
	fused := k.IsWorthRunning(rowThreads, float64(r.rows))
	if q.NoteRun(fused); fused {
		return k.Run(device.Grid{Blocks: q.Spread(r.rows, rowThreads), Threads: rowThreads}, nil)
	}
	textBytes := 0
	for id := range r.columns {
		textBytes += TextBytes(r.input(id).Vector)
	}
	for first, rowBytes := 0, 8+StepBytes(textBytes, r.exprs...); first < r.rows; {
		count := min(q.StepRows(first, rowBytes), r.rows-first)
		if err := r.step(first, count); err != nil {
			return err
		}
		first += count
	}
	return nil
}

func (r *RowKernel) step(first, count int) error {
	scope := r.k.env.Queue.Scope()
	defer scope.Close()
	s := NewStepper(r.k.env, scope, count, func(id expr.ColumnID) Column { return r.input(id).Column(first) })
	if _, err := s.Needed(r.raised, Column{First: first}.Rows()); err != nil {
		return err
	}
	for _, store := range r.stores {
		store(s, first)
	}
	return scope.Err()
}
