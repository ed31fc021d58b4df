package eval

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// frame is a set of input rows. Every column that is computed in it is dense over those rows.
type frame struct {
	*workspace
	input *batch.Batch
	rows  []int32 // or nil for all
	count int

	parent   *frame
	inParent []int32

	scope *scope // within a lambda, whose input has no columns
}

func (w *workspace) frame(in *batch.Batch, rows []int32) *frame {
	f := &frame{workspace: w, input: in, rows: rows, count: in.Rows}
	if rows != nil {
		f.count = len(rows)
	}
	return f
}

func (f *frame) inputRows() []int32 {
	if f.rows == nil {
		return f.sequence(f.count)
	}
	return f.rows
}

// subset is the frame of some of f's rows, of which there is at least one.
func (f *frame) subset(positions []int32) *frame {
	if len(positions) == f.count {
		return f
	}
	rows := positions
	if f.rows != nil {
		rows = lookUp(f.workspace, f.rows, positions)
	}
	return &frame{workspace: f.workspace, input: f.input, rows: rows, count: len(rows), parent: f, inParent: positions, scope: f.scope}
}

// eval computes a node, unless this frame or one around it has done so.
func (f *frame) eval(n *node) *column {
	if n.resultIn == f {
		return n.result
	}
	if len(n.args) > 0 {
		for outer := f.parent; outer != nil; outer = outer.parent {
			if n.resultIn == outer {
				return f.gather(n.result, f.positionsIn(outer))
			}
		}
	}
	result := n.compute(f, n)
	result.bits = min(result.bits, n.bits)
	if result.Storage == types.Int128 && result.bits <= 64 {
		result = f.convert(result, types.Int64)
	}
	n.result, n.resultIn = result, f
	return result
}

// evalShared gives one row of a list that all rows have, unless it is NULL or fails.
func (f *frame) evalShared(n *node) *column {
	if one := f.subset(f.sequence(1)).eval(n); !one.IsNull(0) && !one.failedAt(0) {
		shared := f.clone(one)
		shared.Validity, shared.faults = mem.Span{}, nil
		return shared
	}
	return f.eval(n)
}

func (f *frame) positionsIn(outer *frame) []int32 {
	positions := f.inParent
	for between := f.parent; between != outer; between = between.parent {
		positions = lookUp(f.workspace, between.inParent, positions)
	}
	return positions
}

// load reads an input column.
func (f *frame) load(n *node) *column {
	stored := f.input.Columns[n.position]
	switch {
	case f.rows == nil:
		return f.adopt(stored)
	case stored.Storage != types.Bytes:
		return f.adopt(f.take(&f.scratch, stored, f.rows))
	}
	return f.view(stored, f.rows)
}
