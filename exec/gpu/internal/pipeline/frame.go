package pipeline

import (
	"maps"
	"math"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Frame is the rows that have reached some point of a pipeline that runs in steps. It holds only their positions in the
// source and in the sides. A column is read through those, and a defined one is computed where it is first used.
//
// A frame with no rows is nil. Methods that drop rows leave their receiver as it is.
type Frame struct {
	*codegen.Stepper

	pipeline *Pipeline
	env      codegen.Env
	source   codegen.Column // only its positions are set
	picks    map[*Side]pick
	passed   map[*Prefilter]bool
	defined  map[expr.ColumnID]codegen.Column
}

// pick is the int32 row of a side for each row of a frame, or how to find those if they are ever needed.
type pick struct {
	rows mem.Span
	find func(*Frame) mem.Span
}

func (p *Pipeline) newFrame(env codegen.Env, q *device.Queue, rows int, source codegen.Column) *Frame {
	f := &Frame{
		pipeline: p, env: env, source: source,
		picks: map[*Side]pick{}, passed: map[*Prefilter]bool{}, defined: map[expr.ColumnID]codegen.Column{},
	}
	f.Stepper = codegen.NewStepper(env, q, rows, f.column)
	return f
}

func (f *Frame) column(id expr.ColumnID) codegen.Column {
	switch from := f.pipeline.origins[id]; {
	case from.definition != nil:
		if _, known := f.defined[id]; !known {
			f.defined[id] = f.Define(from.definition)
		}
		return f.defined[id]
	case from.side == nil:
		return codegen.Column{Vector: from.vector, Positions: f.source.Positions, First: f.source.First}
	case from.vector == nil:
		return codegen.Column{Vector: columns.Positions(f.Picked(from.side), f.Rows)}
	default:
		return codegen.Column{Vector: from.vector, Positions: f.Picked(from.side), MayMiss: from.side.MayMiss}
	}
}

// Source is the source row of each row.
func (f *Frame) Source() abi.RowList { return f.source.Rows() }

// writeSource lists the source rows as int32s.
func (f *Frame) writeSource(to mem.Span) {
	positions := f.source
	positions.Vector = columns.Positions(mem.Span{}, math.MaxInt32)
	f.Copy(positions, abi.CopyPositions, abi.ColumnOut{Values: to.Address(), Width: 4})
}

// Pick sets the int32 row of a side for each row.
func (f *Frame) Pick(side *Side, rows mem.Span) { f.picks[side] = pick{rows: rows} }

// PickLater says how to find a side's rows, in this frame or a later one. They are looked up only if something reads the side.
func (f *Frame) PickLater(side *Side, find func(*Frame) mem.Span) { f.picks[side] = pick{find: find} }

// Picked is a side's row for each row.
func (f *Frame) Picked(side *Side) mem.Span {
	if find := f.picks[side].find; find != nil {
		f.Pick(side, find(f))
	}
	return f.picks[side].rows
}

// Needed evaluates expressions that every row needs, so a failure in them is returned, as a *codegen.RowError.
func (f *Frame) Needed(exprs []*expr.Expr) ([]codegen.Column, error) {
	return f.Stepper.Needed(exprs, f.Source())
}

// At is the frame of that many rows of this one, at those int32 positions. Its buffers belong to q.
func (f *Frame) At(q *device.Queue, positions mem.Span, count int) *Frame {
	if count == 0 {
		return nil
	}
	next := f.pipeline.newFrame(f.env, q, count, codegen.Column{Positions: positions, First: f.source.First})
	next.picks, next.passed = maps.Clone(f.picks), maps.Clone(f.passed)
	var sides []*Side
	var lists []*batch.Vector
	for side, picked := range f.picks {
		if picked.find == nil {
			sides, lists = append(sides, side), append(lists, columns.Positions(picked.rows, f.Rows))
		}
	}
	if f.source.Positions.Len() > 0 {
		lists = append(lists, columns.Positions(f.source.Positions, f.Rows))
	}
	for i, gathered := range columns.Gather(q, lists, positions, count, false) {
		if i < len(sides) {
			next.Pick(sides[i], gathered.Values)
		} else {
			next.source.Positions = gathered.Values
		}
	}
	return next
}

// keep drops the rows whose bits are clear.
func (f *Frame) keep(bitmap mem.Span) *Frame {
	positions, count := columns.SelectBits(f.Queue, bitmap, f.Rows)
	if count == f.Rows {
		return f
	}
	return f.At(f.Queue, positions, count)
}

// Require drops the rows that fail a prefilter, which they may have passed already. The frame may be nil.
func (f *Frame) Require(prefilters ...*Prefilter) *Frame {
	for _, prefilter := range prefilters {
		if f != nil && !f.passed[prefilter] {
			if f = f.keep(prefilter.Bits(f)); f != nil {
				f.passed[prefilter] = true
			}
		}
	}
	return f
}

// Where drops the rows for which the terms are not all TRUE, by the rule of a plan.Filter. The frame may be nil.
func (f *Frame) Where(terms ...*expr.Expr) (*Frame, error) {
	var fallible []*expr.Expr
	for _, term := range terms {
		if term.CanFail() {
			fallible = append(fallible, term)
		} else if f != nil {
			f = f.keep(f.Truths(f.Expr(term)))
		}
	}
	if f == nil || len(fallible) == 0 {
		return f, nil
	}
	// A term that is NULL rejects the row too, so its neighbours' failures are not raised.
	for i, term := range fallible {
		if len(fallible) > 1 {
			fallible[i] = expr.Apply(function.Same, types.Boolean, term, expr.Const(value.Bool(true)))
		}
	}
	results, err := f.Needed([]*expr.Expr{expr.All(fallible...)})
	if err != nil {
		return nil, err
	}
	return f.keep(f.Truths(results[0])), nil
}
