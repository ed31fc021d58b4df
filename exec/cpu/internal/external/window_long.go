package external

import (
	"context"
	"slices"
	"sort"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/spool"
	"github.com/gsql/gsql/exec/cpu/internal/window"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// longWindow computes one partition that does not fit in memory. It sorts the rows into a file, and runs
// the in-memory operator on a stretch at a time, with the rows around it that frames reach. That gets
// wrong only what counts from the partition's start, which is carried from one stretch to the next.
type longWindow struct {
	env      *flow.Env
	node     *plan.Window
	local    plan.Window // for a stretch: a running call becomes the count of its frame's rows
	calls    []longCall
	kept     []plan.Column
	overhead spool.Overhead

	before, after           int64 // the rows that frames and offsets reach
	peersBefore, peersAfter bool

	sorted      *spool.Rows
	unread      int          // the next batch
	rows        *batch.Batch // the stretch and the rows around it
	first, done int64        // the positions of the first of those, and of the first not yet emitted
}

type longCall struct {
	plan.WindowCall
	running  running // nil unless the frame starts at the partition's first row
	taken    int64   // the values that running has had
	previous int64   // a rank's last result
}

// newLongWindow returns nil if some call may need rows at any distance.
func newLongWindow(env *flow.Env, node *plan.Window, kept []plan.Column, overhead spool.Overhead) *longWindow {
	w := &longWindow{env: env, node: node, local: *node, kept: kept, overhead: overhead, before: 1}
	w.local.Partition, w.local.TieBreak, w.local.AnyOrder, w.local.Calls = nil, nil, false, nil
	for _, call := range node.Calls {
		long := longCall{WindowCall: call}
		switch start, end := call.Frame.Start, call.Frame.End; {
		case isRanking(call) || call.Func == plan.Lead && !call.IgnoreNulls:
		case call.Func == plan.Lead || call.Func == plan.CountDistinct:
			return nil
		case start.Kind == plan.UnboundedPreceding:
			long.running, call = newRunning(call), plan.WindowCall{Func: plan.CountRows, Frame: call.Frame, Result: plan.Column{ID: call.Result.ID, Type: types.BigInt}}
			if long.running == nil || end.Kind != plan.UnboundedFollowing && !w.reach(call.Frame.Unit, end, &w.peersAfter) {
				return nil
			}
		case !w.reach(call.Frame.Unit, start, &w.peersBefore) || !w.reach(call.Frame.Unit, end, &w.peersAfter):
			return nil
		}
		w.calls, w.local.Calls = append(w.calls, long), append(w.local.Calls, call)
	}
	return w
}

func isRanking(call plan.WindowCall) bool {
	return call.Func == plan.RowNumber || call.Func == plan.Rank || call.Func == plan.DenseRank
}

// reach notes how far a bound lies from its row, and reports whether that is known.
func (w *longWindow) reach(unit plan.FrameUnit, bound plan.Bound, peers *bool) bool {
	switch {
	case bound.Kind == plan.CurrentRow:
		*peers = *peers || unit != plan.RowsFrame
	case unit == plan.RowsFrame && bound.Kind == plan.Preceding:
		w.before = max(w.before, bound.Offset)
	case unit == plan.RowsFrame && bound.Kind == plan.Following:
		w.after = max(w.after, bound.Offset)
	default:
		return false
	}
	return true
}

// flow takes over the rows.
func (w *longWindow) flow(rows *spool.Rows) *flow.Flow {
	output := slices.Concat(w.kept, w.node.Output()[len(w.node.Kept):])
	return flow.Deferred(output, func(ctx context.Context) (_ *flow.Flow, err error) {
		if err := w.sort(ctx, rows); err != nil {
			return nil, err
		}
		if one, err := w.isOnePartition(); err != nil {
			return nil, err
		} else if !one {
			return windowInMemory(w.env, w.node, w.sorted, w.kept), nil
		}
		if err := w.survey(ctx); err != nil {
			return nil, err
		}
		return flow.Series(output, func(ctx context.Context) (*flow.Flow, error) {
			if w.done == w.sorted.Count {
				return nil, nil
			}
			stretch, err := w.next(ctx)
			if err != nil {
				return nil, err
			}
			return flow.Owned(output, []*batch.Batch{stretch}), nil
		}), nil
	}).OnClose(func() {
		rows.Release()
		w.sorted.Release()
		w.rows.Release()
	})
}

func (w *longWindow) partitionKeys() (keys []plan.SortKey) {
	for _, id := range w.node.Partition {
		keys = append(keys, plan.SortKey{Column: id})
	}
	return keys
}

func (w *longWindow) sort(ctx context.Context, rows *spool.Rows) (err error) {
	by := slices.Concat(w.partitionKeys(), w.node.Order)
	if len(by)+len(w.node.TieBreak) == 0 {
		w.sorted = rows
		return nil
	}
	s, batchBytes := sorting{w.env, w.node, &plan.Sort{Keys: by, TieBreak: w.node.TieBreak}}, spool.Free(w.env, 0)/64
	runs, err := s.runs(ctx, rows)
	if err != nil {
		return err
	}
	file := spool.NewFile(w.env, w.node)
	defer file.Release()
	w.sorted, err = file.Store(ctx, s.merge(runs, rows.Columns), batchBytes)
	return err
}

// isOnePartition is false only where different keys have one hash.
func (w *longWindow) isOnePartition() (bool, error) {
	first, err := w.sorted.Read(0)
	if err != nil {
		return false, err
	}
	defer first.Release()
	last, err := w.sorted.Read(w.sorted.Batches() - 1)
	defer last.Release()
	return err == nil && w.equal(w.partitionKeys(), first, 0, last, last.Rows-1), err
}

func (w *longWindow) equal(keys []plan.SortKey, a *batch.Batch, i int, b *batch.Batch, j int) bool {
	return !slices.ContainsFunc(keys, func(key plan.SortKey) bool {
		position := plan.Position(w.sorted.Columns, key.Column)
		return column.Compare(a.Columns[position], i, b.Columns[position], j) != 0
	})
}

// argument is one of a call's columns or, if it has none, a vector with nothing but a length.
func (w *longWindow) argument(call *longCall, number int, rows *batch.Batch) *batch.Vector {
	if len(call.Args) == 0 {
		return &batch.Vector{Len: rows.Rows}
	}
	return rows.Columns[plan.Position(w.sorted.Columns, call.Args[number])]
}

func (c *longCall) isWhole() bool {
	return c.running != nil && c.Frame.End.Kind == plan.UnboundedFollowing
}

// survey reads all the rows first, if some call takes in all of them or has offsets to be measured.
func (w *longWindow) survey(ctx context.Context) error {
	if !slices.ContainsFunc(w.calls, func(c longCall) bool { return c.isWhole() || c.Func == plan.Lead }) {
		return nil
	}
	return w.env.Serial().Run(ctx, w.sorted.Flow(), w.node, func() (flow.Sink, error) {
		var scratch batch.Scratch
		return flow.Sink{Push: func(in *batch.Batch, _ []int32) (err error) {
			for i := 0; i < len(w.calls) && err == nil; i++ {
				scratch.Reset()
				if call := &w.calls[i]; call.isWhole() {
					_, err = call.running(&scratch, w.argument(call, 0, in), nil)
				} else if call.Func == plan.Lead {
					w.measure(&scratch, w.argument(call, 1, in))
				}
			}
			return err
		}}, nil
	})
}

func (w *longWindow) measure(scratch *batch.Scratch, offsets *batch.Vector) {
	for row, offset := range column.Ordinals(scratch, offsets) {
		if !offsets.IsNull(row) {
			w.before, w.after = max(w.before, -max(offset, -w.sorted.Count)), max(w.after, offset)
		}
	}
}

// firstPeer is the first of a row's peers among the rows in memory.
func (w *longWindow) firstPeer(row int) int {
	return sort.Search(row, func(other int) bool { return w.equal(w.node.Order, w.rows, other, w.rows, row) })
}

// advance drops the rows that no frame needs any more and reads on, until some rows have all that theirs need.
func (w *longWindow) advance(ctx context.Context) (start, end int, err error) {
	for end <= start {
		if err := flow.Poll(ctx); err != nil {
			return 0, 0, err
		}
		dropped := int(max(w.done-w.first-w.before, 0))
		if w.peersBefore && dropped > 0 {
			dropped = min(dropped, w.firstPeer(int(w.done-w.first-1)))
		}
		if err := w.readOn(dropped); err != nil {
			return 0, 0, err
		}
		if start, end = int(w.done-w.first), w.rows.Rows; w.unread < w.sorted.Batches() {
			if end = int(max(int64(end)-w.after, 0)); w.peersAfter {
				end = min(end, w.firstPeer(w.rows.Rows-1))
			}
		}
	}
	return start, end, nil
}

func (w *longWindow) readOn(dropped int) (err error) {
	var pieces []*batch.Batch
	defer func() { batch.ReleaseAll(pieces) }()
	if w.rows != nil {
		pieces, w.rows, w.first = append(pieces, w.rows.Slice(dropped, w.rows.Rows)), nil, w.first+int64(dropped)
	}
	for end := w.sorted.Fitting(w.unread, 2*w.overhead); w.unread < end; w.unread++ {
		read, err := w.sorted.Read(w.unread)
		if err != nil {
			return err
		}
		pieces = append(pieces, read)
	}
	w.rows, err = batch.ConcatBatches(w.env.Memory, flow.Types(w.sorted.Columns), pieces)
	return err
}

// next gives the output of one stretch, which the caller owns.
func (w *longWindow) next(ctx context.Context) (*batch.Batch, error) {
	start, end, err := w.advance(ctx)
	if err != nil {
		return nil, err
	}
	input := flow.Owned(w.sorted.Columns, []*batch.Batch{w.rows.Slice(0, w.rows.Rows).Retain()})
	computed, err := w.env.Materialize(ctx, window.Flow(w.env, &w.local, input, nil).Holding(input), w.node)
	if err != nil {
		return nil, err
	}
	defer computed.Release()
	out := w.rows.Select(flow.Positions(w.sorted.Columns, w.kept)).Slice(start, end).Retain()
	for i, local := range computed.Columns {
		result, err := w.result(ctx, &w.calls[i], local, start, end)
		if err != nil {
			out.Release()
			return nil, err
		}
		out.Columns = append(out.Columns, result)
	}
	w.done += int64(end - start)
	return out, nil
}

// result turns what the in-memory operator gave for a call into its true values.
func (w *longWindow) result(ctx context.Context, call *longCall, local *batch.Vector, start, end int) (*batch.Vector, error) {
	if call.running == nil && !isRanking(call.WindowCall) {
		return local.Slice(start, end).Retain(), nil
	}
	var scratch batch.Scratch
	builder := batch.NewBuilder(w.env.Memory, call.Result.Type)
	defer builder.Release()
	builder.Expect(end - start)
	for ; start < end; start += w.env.VectorRows {
		scratch.Reset()
		stop := min(start+w.env.VectorRows, end)
		numbers := batch.Temporary[int64](&scratch, stop-start)
		copy(numbers, column.Ordinals(&scratch, local.Slice(start, stop)))
		part, err := column.Of(&scratch, types.BigInt, types.Int64, numbers), flow.Poll(ctx)
		if call.running == nil {
			call.rank(numbers, local, start, w.first)
		} else if err == nil {
			part, err = w.run(&scratch, call, numbers)
		}
		if err == nil {
			err = builder.Append(part)
		}
		if err != nil {
			return nil, err
		}
	}
	return builder.Finish(), nil
}

// rank corrects the ranks from start on, which were counted from the position first.
func (c *longCall) rank(ranks []int64, local *batch.Vector, start int, first int64) {
	var last int64
	if start > 0 {
		last = local.Int(start - 1)
	}
	for i, rank := range ranks {
		if c.Func == plan.DenseRank {
			c.previous += rank - last
		} else if rank != last {
			c.previous = first + rank
		}
		ranks[i], last = c.previous, rank
	}
}

// run gives a running call's results for frames that end at those rows in memory.
func (w *longWindow) run(scratch *batch.Scratch, call *longCall, ends []int64) (*batch.Vector, error) {
	var from, to int
	if call.isWhole() {
		clear(ends)
	} else {
		from, to = int(call.taken-w.first), int(ends[len(ends)-1])
		for i := range ends {
			ends[i] -= int64(from)
		}
		call.taken = w.first + int64(to)
	}
	return call.running(scratch, w.argument(call, 0, w.rows.Slice(from, to)), ends)
}
