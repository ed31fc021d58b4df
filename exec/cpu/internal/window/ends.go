package window

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

const mostScannedPartitions = 1 << 20

// readsOnlyEnds reports that every call gives the first or the last value of its whole partition, as those of arg_min do.
func (w *inMemory) readsOnlyEnds() bool {
	return !slices.ContainsFunc(w.node.Calls, func(c plan.WindowCall) bool {
		whole := c.Frame.Start.Kind == plan.UnboundedPreceding && c.Frame.End.Kind == plan.UnboundedFollowing
		return !whole || c.Func != plan.FirstValue && c.Func != plan.LastValue
	})
}

// ends gives the rows in the input's order. It finds the row that each call reads in one pass, and sorts nothing.
func (d *densePartitions) ends(passed *batch.Batch) (*flow.Source, error) {
	defer d.env.Time(d.node)()
	d.env.Note(d.node, "scanned, not sorted")
	chosen := make([][]int32, len(d.node.Calls))
	for i, c := range d.node.Calls {
		var err error
		if chosen[i], err = d.newContest(c).run(); err != nil {
			return nil, err
		}
	}
	return d.env.Metered(d.input.Rows, func(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
		partitions, err := d.numbers(scratch, start, end)
		out, rows := passed.Slice(start, end), batch.Temporary[int32](scratch, end-start)
		for i := 0; err == nil && i < len(chosen); i++ {
			for row, partition := range partitions {
				rows[row] = chosen[i][partition]
			}
			var result *batch.Vector
			result, err = batch.Gather(scratch, d.column(d.node.Calls[i].Args[0]), rows)
			out.Columns = append(out.Columns, result)
		}
		return out, err
	}), nil
}

// contest finds the first or the last row of each partition.
type contest struct {
	*densePartitions
	last     bool
	eligible *batch.Vector // if set, rows in which it is NULL take no part
	order    []plan.SortKey
	columns  []*batch.Vector // for each of order
}

// leader is the best row so far, plus one. Its score is from the first key, and a lower score loses to it.
type leader struct {
	score uint64
	row   int32
}

func (d *densePartitions) newContest(call plan.WindowCall) *contest {
	c := &contest{densePartitions: d, last: call.Func == plan.LastValue, order: slices.Concat(d.node.Order, d.node.TieBreak)}
	if v := d.column(call.Args[0]); call.IgnoreNulls && v.Nullable() {
		c.eligible = v
	}
	for _, key := range c.order {
		c.columns = append(c.columns, d.column(key.Column))
	}
	return c
}

// canScore reports that the first key settles most comparisons quickly.
func (w *inMemory) canScore() bool {
	order := slices.Concat(w.node.Order, w.node.TieBreak)
	return len(order) == 0 || hasOrdinals(w.column(order[0].Column))
}

// run gives each partition's row, or none.
func (c *contest) run() ([]int32, error) {
	var leaders column.Array[leader] // by stripe and partition
	defer leaders.Release()
	if err := leaders.Zeroed(c.env.Memory, c.stripes*c.count); err != nil {
		return nil, err
	}
	err := c.scan(func(scratch *batch.Scratch, stripe, start int, partitions []uint64) {
		own := leaders.Values[stripe*c.count:]
		for i, score := range c.scores(scratch, start, len(partitions)) {
			if best := &own[partitions[i]]; score >= best.score && (c.eligible == nil || !c.eligible.IsNull(start+i)) {
				c.challenge(best, leader{score, int32(start + i + 1)})
			}
		}
	})
	if err != nil {
		return nil, err
	}
	rows, err := allocate[int32](c.inMemory, c.count)
	if err != nil {
		return nil, err
	}
	return rows, c.env.Ranges(c.ctx, c.count, func(_, start, end int) error {
		for partition := start; partition < end; partition++ {
			var best leader
			for at := partition; at < len(leaders.Values); at += c.count {
				if other := leaders.Values[at]; other.row > 0 && other.score >= best.score {
					c.challenge(&best, other)
				}
			}
			rows[partition] = best.row - 1
		}
		return nil
	})
}

// scores go by the rows' order in the input, if there is no key.
func (c *contest) scores(scratch *batch.Scratch, start, count int) []uint64 {
	if len(c.order) > 0 {
		return scoresOf(scratch, scratch.Slice(c.columns[0], start, start+count), c.order[0], c.last)
	}
	return scoresOf(scratch, column.Of(scratch, types.Integer, types.Int32, column.Sequence(scratch, start, start+count)), plan.SortKey{}, c.last)
}

// challenge takes a later row whose score is no lower.
func (c *contest) challenge(best *leader, next leader) {
	if best.row > 0 && next.score == best.score {
		sign := 0
		for i := 0; sign == 0 && i < len(c.order); i++ {
			sign = column.CompareAs(c.order[i], c.columns[i], int(next.row-1), c.columns[i], int(best.row-1))
		}
		if sign < 0 == c.last {
			return
		}
	}
	*best = next
}
