package spool

import (
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// piece is one batch, in memory or in the file.
type piece struct {
	rows   *batch.Batch // nil if it is in the file
	count  int
	bytes  int64
	offset int64
}

// Rows is batches in order, each in memory or in a file. Many may read it at once. Call Release.
type Rows struct {
	Columns []plan.Column
	Count   int64
	Bytes   int64 // about what all of them take in memory

	file   *File
	pieces []piece
}

// newRows takes over the pieces.
func (f *File) newRows(columns []plan.Column, pieces []piece) *Rows {
	r := &Rows{Columns: columns, file: f.retain(), pieces: pieces}
	for _, each := range pieces {
		r.Count, r.Bytes = r.Count+int64(each.count), r.Bytes+each.bytes
	}
	return r
}

// Release frees the rows. It may be called again, and on nil.
func (r *Rows) Release() {
	if r == nil || r.file == nil {
		return
	}
	for _, each := range r.pieces {
		each.rows.Release()
	}
	r.file.Release()
	r.file, r.pieces = nil, nil
}

// ReleaseAll releases each.
func ReleaseAll(all []*Rows) {
	for _, each := range all {
		each.Release()
	}
}

// Batches is the number of batches.
func (r *Rows) Batches() int { return len(r.pieces) }

// RowsIn is the length of one batch.
func (r *Rows) RowsIn(index int) int { return r.pieces[index].count }

// Read returns one batch, which the caller owns.
func (r *Rows) Read(index int) (*batch.Batch, error) {
	if held := r.pieces[index].rows; held != nil {
		return held.Slice(0, held.Rows).Retain(), nil
	}
	return r.file.load(r.pieces[index], r.Columns)
}

// Slice is the batches from start up to end, which the caller releases.
func (r *Rows) Slice(start, end int) *Rows {
	pieces := slices.Clone(r.pieces[start:end])
	for _, each := range pieces {
		if each.rows != nil {
			each.rows.Retain()
		}
	}
	return r.file.newRows(r.Columns, pieces)
}

// Flow reads the rows, which must outlast it.
func (r *Rows) Flow() *flow.Flow {
	return flow.From(r.file.node, r.Columns, func(context.Context) (*flow.Source, error) {
		return r.source(r.Read, handOn), nil
	})
}

func handOn(_ *flow.Worker, rows *batch.Batch, _ int64, emit flow.Emit) error { return emit(rows) }

// Picked is Flow with only the columns at those positions, under other names. It does not touch the
// others where they are in memory, which matters to the many narrow readers of a wide CTE.
func (r *Rows) Picked(positions []int, columns []plan.Column) *flow.Flow {
	read := func(index int) (*batch.Batch, error) {
		rows := r.pieces[index].rows
		if rows == nil {
			var err error
			if rows, err = r.Read(index); err != nil {
				return nil, err
			}
			defer rows.Release()
		}
		return rows.Select(positions).Slice(0, rows.Rows).Retain(), nil
	}
	return flow.From(r.file.node, columns, func(context.Context) (*flow.Source, error) { return r.source(read, handOn), nil })
}

// Numbered is Flow with a last column, which counts the rows from 0.
func (r *Rows) Numbered(number plan.Column) *flow.Flow { return r.NumberedFrom(0, number) }

// NumberedFrom is Numbered with another first number.
func (r *Rows) NumberedFrom(start int64, number plan.Column) *flow.Flow {
	return flow.From(r.file.node, append(slices.Clip(r.Columns), number), func(context.Context) (*flow.Source, error) {
		source := r.source(r.Read, func(worker *flow.Worker, rows *batch.Batch, first int64, emit flow.Emit) error {
			worker.Scratch.Reset()
			numbers := batch.Temporary[int64](&worker.Scratch, rows.Rows)
			for i := range numbers {
				numbers[i] = start + first + int64(i)
			}
			numbered := append(slices.Clip(rows.Columns), column.Of(&worker.Scratch, types.BigInt, types.Int64, numbers))
			return emit(&batch.Batch{Rows: rows.Rows, Columns: numbered})
		})
		source.Retainable = false
		return source, nil
	})
}

func (r *Rows) source(read func(index int) (*batch.Batch, error), pass func(worker *flow.Worker, rows *batch.Batch, first int64, emit flow.Emit) error) *flow.Source {
	var next int
	var before int64
	return &flow.Source{Rows: r.Count, Retainable: true, Next: func(_ context.Context, wanted int) (flow.Morsel, error) {
		start, first := next, before
		for next < len(r.pieces) && before-first < int64(wanted) {
			next, before = next+1, before+int64(r.pieces[next].count)
		}
		if start == next {
			return nil, nil
		}
		end := next
		return func(worker *flow.Worker, emit flow.Emit) error {
			for i := start; i < end; i++ {
				rows, err := read(i)
				if err != nil {
					return err
				}
				err = pass(worker, rows, first, emit)
				if rows.Release(); err != nil {
					return err
				}
				first += int64(rows.Rows)
			}
			return nil
		}, nil
	}}
}

// Drain is a flow that takes the rows over, and so must be run.
func (r *Rows) Drain() *flow.Flow {
	if slices.ContainsFunc(r.pieces, func(each piece) bool { return each.rows == nil }) {
		return r.Flow().OnClose(r.Release)
	}
	batches := make([]*batch.Batch, len(r.pieces))
	for i, each := range r.pieces {
		batches[i] = each.rows
	}
	r.pieces = nil
	r.Release()
	return flow.Owned(r.Columns, batches)
}
