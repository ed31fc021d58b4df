package aggregate

import (
	"slices"
	"sort"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

// local is one worker's part of an aggregation.
type local struct {
	*Aggregation
	number  int
	columns []types.Type
	scratch batch.Scratch

	dense *states

	table     *table
	tableRows int  // that went into it
	filled    bool // an earlier one became full
	appending int  // tables that are to look no key up, before one tries again

	bypass  int // rows to set aside before a table is tried again
	pending *flow.Buffer
	buckets []uint8 // the partition of each pending row
	text    int     // the bytes of the pending rows' widest strings

	morsel   int64 // in hand, if the order matters
	runs     []*run
	runBytes int
}

func (a *Aggregation) newLocal(columns []types.Type) *local {
	l := &local{Aggregation: a, number: len(a.locals), columns: columns}
	a.locals = append(a.locals, l)
	return l
}

// start makes the states or the table that rows go into.
func (l *local) start() error {
	if l.denseSize > 0 {
		l.dense = l.newStates(l.env.Memory)
		return l.dense.extend(l.denseSize)
	}
	l.table, l.tableRows = l.newTable(), 0
	if l.appending > 0 {
		l.table.appends, l.appending = true, l.appending-1
		return nil
	}
	if l.filled { // so this one will too, and need not grow step by step
		return l.table.keys.Reserve(l.runRows() - 1)
	}
	if len(l.keys) > 0 {
		return nil
	}
	_, err := l.table.find(&l.scratch, &keys.Packed{Words: [][]uint64{{0}}})
	return err
}

func (l *local) push(in *batch.Batch, sel []int32) (err error) {
	l.scratch.Reset()
	if in, err = flow.Dense(&l.scratch, in, sel); err != nil {
		return err
	}
	if l.settle(in); l.bypass > 0 {
		return l.setAside(in)
	}
	if l.dense == nil && l.table == nil {
		if l.rangeSize > 0 && l.pending == nil && l.node.Rows > float64(2*l.runRows()) {
			l.bypass = 32 * l.runRows()
			return l.setAside(in)
		}
		if err := l.start(); err != nil {
			return err
		}
	}
	if l.dense != nil {
		return l.addDense(in)
	}
	if err := l.table.add(&l.scratch, in); err != nil {
		return err
	}
	l.tableRows += in.Rows
	groups := l.table.keys.Len()
	if l.seemsUnique(groups) {
		l.bypass = l.runRows()
		return l.retireTable()
	}
	if l.onlyNeighboursRepeat(groups) {
		l.table.keys.Seal()
		l.table.appends, l.appending = true, 16
	}
	if l.ordered || groups+l.env.VectorRows < l.runRows() {
		return nil
	}
	l.filled = len(l.keys) > 0 && l.env.Memory.Limit()/int64(l.env.Threads) > int64(l.runRows())<<10
	if l.tableRows < l.worthwhileReduction()*groups {
		l.bypass = 32 * l.runRows()
	}
	return l.retireTable()
}

// seemsUnique reports that a worker's first rows hardly ever repeat a key, as the planner expects of them all. A table
// would then only hash each row once more than merging does.
func (l *local) seemsUnique(groups int) bool {
	expected := l.node.Rows > float64(l.env.TaskRows()) && 2*l.node.Rows > l.node.Input.About().Rows
	return expected && !l.ordered && l.pending == nil && l.tableRows >= flow.MaxVectorRows && l.tableRows-groups <= l.tableRows/256
}

// onlyNeighboursRepeat reports that the rows come in runs of one key, but that look-ups find hardly any. The runs
// alone then reduce the rows, and the look-ups can be left to the merge.
func (l *local) onlyNeighboursRepeat(groups int) bool {
	return !l.ordered && !l.table.appends && groups >= l.runRows()/8 && l.table.sought-groups <= groups/16 &&
		l.tableRows >= 2*groups && l.node.Rows > float64(2*l.runRows())
}

// worthwhileReduction is the rows a group must stand for to repay hashing them. Merging by range is cheap.
func (a *Aggregation) worthwhileReduction() int {
	if a.rangeSize > 0 {
		return 16
	}
	return 2
}

// runRows is the groups in a full table, and the rows that are split into partitions at once.
func (a *Aggregation) runRows() int { return 2 * a.env.TaskRows() }

func (l *local) setAside(in *batch.Batch) error {
	packed, err := l.codec.Pack(&l.scratch, in.Rows, in.Columns)
	if err != nil {
		return err
	}
	if l.pending == nil {
		l.pending = flow.NewBuffer(l.env.Memory, l.columns)
		l.pending.Expect(l.runRows() + l.env.VectorRows)
	}
	if err := l.pending.Push(in, nil); err != nil {
		return err
	}
	l.buckets = l.appendBuckets(&l.scratch, l.buckets, packed)
	l.text += widestText(in)
	full := l.pending.Rows >= l.runRows() || l.text >= runTextBytes && l.pending.Rows >= l.runRows()/8
	if l.bypass -= in.Rows; l.bypass > 0 && !full {
		return nil
	}
	return l.retireRows()
}

// Arranging a run reads a column once for each partition, so its strings should stay in a core's cache.
const runTextBytes = 768 << 10

func widestText(in *batch.Batch) (size int) {
	for _, v := range in.Columns {
		if v.Storage == types.Bytes {
			size = max(size, int(v.Positions()[v.Len]-v.Positions()[0]))
		}
	}
	return size
}

func (l *local) retireRows() (err error) {
	if l.pending == nil || l.pending.Rows == 0 {
		return nil
	}
	size := l.pending.Bytes
	l.text = 0
	l.pending.Expect(l.pending.Rows + l.env.VectorRows)
	rows, r := l.pending.Take(), &run{morsel: l.morsel}
	defer rows.Release()
	l.runs = append(l.runs, r)
	buckets := l.buckets
	if l.buckets = buckets[:0]; slices.IsSorted(buckets) {
		for p := range r.starts {
			r.starts[p] = int32(sort.Search(len(buckets), func(i int) bool { return int(buckets[i]) >= p }))
		}
		r.rows = rows.Retain()
		return l.grew(size)
	}
	l.scratch.Reset()
	arranged := batch.Temporary[int32](&l.scratch, rows.Rows)
	r.arrange(arranged, buckets, 0)
	if r.rows, err = batch.GatherBatch(l.env.Memory, rows, arranged); err != nil {
		return err
	}
	return l.grew(size)
}

func (l *local) retireTable() error {
	if l.table == nil {
		return nil
	}
	r, count := &run{table: l.table}, l.table.keys.Len()
	l.runs, l.table = append(l.runs, r), nil
	r.table.keys.Seal()
	if err := r.groups.Make(l.env.Memory, count); err != nil {
		return err
	}
	l.scratch.Reset()
	buckets := batch.Temporary[uint8](&l.scratch, count)[:0]
	r.arrange(r.groups.Values, l.appendBuckets(&l.scratch, buckets, r.table.keys.Keys().Slice(1, count+1)), 1)
	// By the time that it is merged, this table will have left the cache, and each partition would fetch a line for each group.
	if !l.finished && !l.keepsText && int64(r.table.bytes()) < l.env.Memory.Limit()/int64(16*l.env.Threads) {
		if err := r.table.renumber(&l.scratch, l.env.Memory, r.groups.Values); err != nil {
			return err
		}
	}
	return l.grew(r.table.bytes())
}

func (l *local) releaseRuns() {
	for _, r := range l.runs {
		r.release()
	}
	l.runs, l.runBytes = nil, 0
}

func (l *local) release() {
	l.releaseRuns()
	l.table.release()
	if l.dense != nil {
		l.dense.release()
	}
	if l.pending != nil {
		l.pending.Release()
	}
}
