package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Materialize runs a flow for node, and returns its rows in order as one batch that the caller owns.
func (e *Env) Materialize(ctx context.Context, f *Flow, node plan.Node) (*batch.Batch, error) {
	pieces, err := e.Collect(ctx, f, node)
	if err != nil {
		return nil, err
	}
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	defer batch.ReleaseAll(pieces)
	defer e.Time(node)()
	whole := &batch.Batch{Columns: make([]*batch.Vector, len(f.Columns))}
	for _, piece := range pieces {
		whole.Rows += piece.Rows
	}
	if whole.Rows > batch.MaxRows {
		return nil, sqlerr.New(sqlerr.Resource, "a sort, a window or a join's smaller side is limited to %d rows, and this one has %d", batch.MaxRows, whole.Rows)
	}
	vectors := make([]*batch.Vector, len(pieces))
	for i, each := range f.Columns {
		for p, piece := range pieces {
			vectors[p], piece.Columns[i] = piece.Columns[i], nil
		}
		whole.Columns[i], err = e.concat(ctx, each.Type, vectors, whole.Rows)
		// Freeing column by column keeps the peak near one copy of the rows.
		for _, v := range vectors {
			v.Release()
		}
		if err != nil {
			whole.Release()
			return nil, err
		}
	}
	return whole, nil
}

// concat is batch.Concat on all cores. It may replace pieces, which the caller owns, by plain ones.
func (e *Env) concat(ctx context.Context, t types.Type, pieces []*batch.Vector, rows int) (*batch.Vector, error) {
	if rows <= e.TaskRows() {
		return batch.Concat(e.Memory, t, pieces...)
	}
	if t.IsNested() {
		return e.concatNested(ctx, t, pieces, rows)
	}
	if slices.ContainsFunc(pieces, func(v *batch.Vector) bool { return v.Dict != pieces[0].Dict }) {
		err := e.Parallel(ctx, len(pieces), func(_, p int) error {
			plain, err := batch.Plain(e.Memory, pieces[p])
			pieces[p].Release()
			pieces[p] = plain
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	whole := &batch.Vector{Type: t, Len: rows}
	if pieces[0].Dict != nil {
		whole.Dict = pieces[0].Dict.Retain()
	}
	err := e.concatValidity(whole, pieces)
	if err == nil {
		err = e.concatValues(ctx, whole, pieces)
	}
	if err != nil {
		whole.Release()
		return nil, err
	}
	return whole, nil
}

func (e *Env) concatNested(ctx context.Context, t types.Type, pieces []*batch.Vector, rows int) (*batch.Vector, error) {
	builder := batch.NewBuilder(e.Memory, t)
	defer builder.Release()
	builder.Expect(rows)
	for _, v := range pieces {
		if err := cmp.Or(Poll(ctx), builder.Append(v)); err != nil {
			return nil, err
		}
	}
	return builder.Finish(), nil
}

func (e *Env) concatValidity(whole *batch.Vector, pieces []*batch.Vector) (err error) {
	if !slices.ContainsFunc(pieces, (*batch.Vector).Nullable) {
		return nil
	}
	if whole.Validity, err = e.Memory.Alloc(batch.BitmapBytes(whole.Len)); err != nil {
		return err
	}
	row := 0
	for _, v := range pieces {
		batch.CopyValidity(whole.Validity.Bytes(), row, v, 0, v.Len)
		row += v.Len
	}
	return nil
}

func (e *Env) concatValues(ctx context.Context, whole *batch.Vector, pieces []*batch.Vector) (err error) {
	firstRows, firstBytes := make([]int, len(pieces)+1), make([]int64, len(pieces)+1)
	for p, v := range pieces {
		whole.Storage = max(whole.Storage, v.Storage)
		firstRows[p+1] = firstRows[p] + v.Len
		if v.Storage == types.Bytes {
			firstBytes[p+1] = firstBytes[p] + v.Positions()[v.Len] - v.Positions()[0]
		}
	}
	width := whole.Storage.Width()
	if whole.Values, err = e.Memory.Alloc(whole.Len*width + int(firstBytes[len(pieces)])); err != nil {
		return err
	}
	if width > 0 {
		return e.Parallel(ctx, len(pieces), func(_, p int) error {
			batch.Convert(whole.Values.Slice(firstRows[p]*width, firstRows[p+1]*width), whole.Storage, pieces[p])
			return nil
		})
	}
	if whole.Offsets, err = e.Memory.Alloc(8 * (whole.Len + 1)); err != nil {
		return err
	}
	whole.Positions()[0] = 0
	return e.Parallel(ctx, len(pieces), func(_, p int) error {
		positions, ends := pieces[p].Positions(), whole.Positions()[firstRows[p]+1:]
		copy(whole.Values.Bytes()[firstBytes[p]:firstBytes[p+1]], pieces[p].Values.Bytes()[positions[0]:])
		shift := firstBytes[p] - positions[0]
		for i, position := range positions[1:] {
			ends[i] = position + shift
		}
		return nil
	})
}
