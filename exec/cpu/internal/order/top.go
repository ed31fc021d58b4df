package order

import (
	"context"
	"math"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// LargestTop is the greatest limit for which a sort holds only candidates, and not its whole input.
const LargestTop = 1 << 22

// Overflow takes candidates once a worker holds more than Bytes of them.
type Overflow struct {
	Bytes   int
	NewSink func() flow.Sink
}

// Candidates runs the input and keeps a superset of its first Limit rows. An extra column holds each
// row's morsel, by which a stable sort restores the input's order. If any went to the overflow, which may
// be nil, all do, and the result is nil.
func Candidates(ctx context.Context, env *flow.Env, node *plan.Sort, input *flow.Flow, overflow *Overflow) (*batch.Batch, error) {
	columns := append(flow.Types(input.Columns), types.BigInt)
	var tops []*top
	var pieces []*batch.Batch
	defer func() {
		for _, each := range tops {
			each.buffer.Release()
			each.bound.Release()
		}
		batch.ReleaseAll(pieces)
	}()
	err := env.Run(ctx, input, node, func() (flow.Sink, error) {
		t := &top{
			ctx: ctx, env: env.Serial(), node: node, columns: input.Columns, by: slices.Concat(node.Keys, node.TieBreak),
			buffer: flow.NewBuffer(env.Memory, columns),
		}
		for _, key := range t.by {
			t.positions = append(t.positions, plan.Position(t.columns, key.Column))
		}
		if t.room = math.MaxInt; overflow != nil {
			t.room, t.overflow = overflow.Bytes, overflow.NewSink().Push
		}
		tops = append(tops, t)
		return flow.Sink{Push: t.push, Begin: func(morsel int64) { t.morsel = morsel }}, nil
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(tops, func(t *top) bool { return t.overflowed }) {
		return nil, env.Parallel(ctx, len(tops), func(_, i int) error { return tops[i].handOver() })
	}
	for _, each := range tops {
		pieces = append(pieces, each.buffer.Take())
	}
	if len(pieces) == 1 {
		return pieces[0].Retain(), nil
	}
	return batch.ConcatBatches(env.Memory, columns, pieces)
}

// top is one worker's candidates.
type top struct {
	ctx       context.Context
	env       *flow.Env
	node      *plan.Sort
	columns   []plan.Column
	by        []plan.SortKey
	positions []int // of by, among columns
	morsel    int64
	buffer    *flow.Buffer
	bound     *batch.Batch // one row: Limit rows seen so far do not come after it
	rising    bool         // most of the last batch came before the bound, as when the input is in the opposite order
	scratch   batch.Scratch

	room       int // bytes
	overflow   flow.Push
	overflowed bool
}

func (t *top) push(in *batch.Batch, sel []int32) error {
	// A few rows give a bound that spares most of the first batch from being sorted.
	sample := 8*int(t.node.Limit) + 32
	if t.bound != nil || t.buffer.Rows > 0 || flow.Count(in, sel) < 4*sample {
		return t.offer(in, sel)
	}
	if sel == nil {
		sel = column.All(in.Rows)
	}
	if err := t.keep(in.Slice(0, int(sel[sample-1])+1), sel[:sample]); err != nil {
		return err
	}
	if err := t.cut(); err != nil {
		return err
	}
	return t.offer(in, sel[sample:])
}

// offer keeps the rows that come before any bound.
func (t *top) offer(in *batch.Batch, sel []int32) error {
	t.scratch.Reset()
	if t.bound != nil {
		if sel = t.candidates(in, sel); len(sel) == 0 {
			return nil
		}
	}
	if err := t.keep(in, sel); err != nil {
		return err
	}
	if t.buffer.Rows < 2*int(t.node.Limit)+t.env.VectorRows/8 && t.buffer.Bytes <= t.room {
		return nil
	}
	if t.buffer.Rows > int(t.node.Limit) {
		if err := t.cut(); err != nil {
			return err
		}
	}
	if t.buffer.Bytes > t.room/2 {
		return t.handOver()
	}
	return nil
}

func (t *top) keep(in *batch.Batch, sel []int32) error {
	morsels := batch.Temporary[int64](&t.scratch, in.Rows)
	written := sel
	if sel == nil {
		written = column.All(in.Rows)
	}
	for _, row := range written {
		morsels[row] = t.morsel
	}
	numbered := append(slices.Clip(in.Columns), column.Of(&t.scratch, types.BigInt, types.Int64, morsels))
	return t.buffer.Push(&batch.Batch{Rows: in.Rows, Columns: numbered}, sel)
}

// handOver gives the candidates to the overflow. The bound still holds, since they are not lost.
func (t *top) handOver() (err error) {
	rows := t.buffer.Take()
	defer rows.Release()
	t.overflowed = true
	for start := 0; start < rows.Rows && err == nil; start += t.env.VectorRows {
		if err = flow.Poll(t.ctx); err == nil {
			err = t.overflow(rows.Slice(start, min(start+t.env.VectorRows, rows.Rows)), nil)
		}
	}
	return err
}

// cut keeps the first Limit rows, and makes the last of them the bound.
func (t *top) cut() error {
	rows := t.buffer.Take()
	defer rows.Release()
	sorted, err := Sort(t.ctx, t.env, rows.Rows, keysOfNode(t.node, rows, t.columns))
	if err != nil {
		return err
	}
	defer sorted.Release()
	first := sorted.Rows.Values[:t.node.Limit]
	t.bound.Release()
	if t.bound, err = batch.GatherBatch(t.env.Memory, rows, first[len(first)-1:]); err != nil {
		return err
	}
	for part := range slices.Chunk(first, t.env.VectorRows) {
		if err := t.buffer.Push(rows, part); err != nil {
			return err
		}
	}
	return nil
}
