package join

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/eval"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/exec/cpu/internal/simd"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// probe is one worker's side of a join.
type probe struct {
	*Join
	worker   *flow.Worker
	next     flow.Push
	leftKeys *eval.Program
	residual *eval.Filter
	limits   *boundReader // made once the join turns out to have a rangeIndex

	// A row that has matched needs no more pairs, or likewise the right row that it has reached.
	leftSettles, rightSettles bool

	// Of the batch in hand. Its selected rows are numbered from 0.
	in          *batch.Batch
	sel         []int32
	hit         []uint8    // by selected row, for the kinds that need to know
	equal       []uint8    // for pair
	searches    []search   // by selected row, if there is a rangeIndex
	left, right []int32    // pairs with equal keys that are still to be handled
	runs        []int32    // if set, left has runs of equal keys and not rows: the first row of each, and then the end
	spelledOut  [2][]int32 // room for the pairs that runs stand for
	held        pairs      // that have matched, if the join keeps the order

	scratch, output batch.Scratch

	residualMeter, outputMeter *flow.Meter
}

func (j *Join) newProbe(worker *flow.Worker, next flow.Push) (_ flow.Push, err error) {
	p := &probe{Join: j, worker: worker, next: next}
	p.leftSettles = j.givesOnlyLeft() && !j.node.Residual.CanFail()
	p.rightSettles = j.is(plan.RightSemiJoin, plan.RightAntiJoin) && j.node.Residual == nil
	exprs := make([]*expr.Expr, len(j.node.Keys))
	for i, key := range j.node.Keys {
		exprs[i] = key.Left
	}
	if p.leftKeys, err = eval.Compile(worker.Context, exprs, j.leftColumns); err != nil {
		return nil, err
	}
	if j.node.Residual != nil {
		if p.residual, err = eval.CompileFilter(worker.Context, j.node.Residual, j.residualColumns); err != nil {
			return nil, err
		}
		p.residualMeter = p.residual.Metered(j.env)
	}
	p.outputMeter = j.env.NewMeter(j.env.VectorRows)
	return j.env.WithinBytes(worker, p.leftKeys.Metered(j.env).Split(p.push)), nil
}

func (p *probe) push(in *batch.Batch, sel []int32) error {
	p.scratch.Reset()
	count := flow.Count(in, sel)
	columns, err := p.leftKeys.Run(in, sel)
	if err != nil {
		return operator.Unwrap(err)
	}
	packed, found, err := p.index.lookup(&p.scratch, count, columns)
	if err != nil {
		return err
	}
	p.in, p.sel, p.hit = in, sel, nil
	if p.keepsLoneLeft() || p.givesOnlyLeft() {
		p.hit = batch.Temporary[uint8](&p.scratch, count)
		clear(p.hit)
	}
	if p.index.exact && !p.needsRows() {
		for _, row := range found {
			p.hit[row] = 1
		}
	} else if packed, found, err = p.byRuns(packed, found); err != nil {
		return err
	} else if err := p.walk(packed, found); err != nil {
		return err
	}
	if err := p.finish(); err != nil {
		return err
	}
	return p.emitHeld(count)
}

// walk advances all the rows along their chains together, a link at a time.
func (p *probe) walk(packed *keys.Packed, rows []int32) error {
	x, size := &p.index, p.env.VectorRows
	links := batch.Temporary[int32](&p.scratch, len(rows))
	if err := p.startChains(x.buckets(&p.scratch, packed, rows), rows, links); err != nil {
		return err
	}
	if x.exact && x.unique {
		for i := range links {
			links[i]--
		}
		p.left, p.right = rows, links
		return p.flush()
	}
	p.equal = batch.Temporary[uint8](&p.scratch, len(rows))
	room := min(size, len(rows)*p.rows.Rows)
	p.left, p.right = batch.Temporary[int32](&p.scratch, room)[:0], batch.Temporary[int32](&p.scratch, room)[:0]
	for rounds := 1; ; rounds++ {
		if rows, links = p.unfinished(rows, links); len(rows) == 0 {
			return p.flush()
		}
		// Flushing early lets settled rows leave. Doing so ever more rarely bounds its cost.
		if len(p.left)+len(rows) > room || p.leftSettles && rounds&(rounds-1) == 0 {
			if err := p.flush(); err != nil {
				return err
			}
		} else if rounds%size == 0 {
			if err := p.worker.Poll(); err != nil {
				return err
			}
		}
		p.pair(packed, rows, links)
		p.advance(rows, links)
	}
}

func (p *probe) startChains(buckets []uint32, rows, links []int32) (err error) {
	if p.ranges == nil {
		for i, bucket := range buckets {
			links[i] = p.index.heads.Values[bucket]
		}
		return nil
	}
	if p.limits == nil {
		if p.limits, err = newBoundReader(p.worker.Context, p.ranges.bounds, p.leftColumns, false); err != nil {
			return err
		}
	}
	p.searches = batch.Temporary[search](&p.scratch, flow.Count(p.in, p.sel))
	if err = p.limits.read(p.in, p.sel, p.searches); err == nil {
		p.ranges.start(&p.scratch, p.searches, rows, buckets, links)
	}
	return err
}

func (p *probe) advance(rows, links []int32) {
	if r := p.ranges; r != nil {
		for i, link := range links {
			links[i] = r.before(&p.searches[rows[i]], r.places.Values[link])
		}
		return
	}
	for i, link := range links {
		links[i] = p.index.next.Values[link]
	}
}

// unfinished drops the rows that have come to the end of their chain, or need go no further.
func (p *probe) unfinished(rows, links []int32) ([]int32, []int32) {
	if p.leftSettles {
		for i, row := range rows {
			links[i] &= int32(p.hit[row]) - 1
		}
	}
	return simd.KeepRange(rows, rows, links, 1, math.MaxInt32), simd.KeepRange(links, links, links, 1, math.MaxInt32)
}

// pair queues each row with the right row that it has reached, if their keys are equal.
func (p *probe) pair(packed *keys.Packed, rows, links []int32) {
	x, count := &p.index, len(p.left)
	left, right := p.left[:count+len(rows)], p.right[:count+len(rows)]
	switch {
	case p.rightSettles:
		// Whoever marked a right row goes on to mark the rest of its chain, so the others can stop.
		for i, row := range rows {
			if other := int(links[i] - 1); x.exact || packed.Equal(int(row), &x.keys, other) {
				mask := uint64(1) << (other & 63)
				if word := &p.matched.Values[other>>6]; atomic.LoadUint64(word)&mask != 0 || atomic.OrUint64(word, mask)&mask != 0 {
					links[i] = 0
				}
			}
		}
	case x.exact:
		for i, row := range rows {
			left[count+i], right[count+i] = row, links[i]-1
		}
		count += len(rows)
	default:
		p.markEqual(packed, rows, links)
		count += p.keepEqual(left[count:], right[count:], rows, links)
	}
	p.left, p.right = left[:count], right[:count]
}

// markEqual compares a word at a time, with no branch to keep the cache misses from overlapping.
func (p *probe) markEqual(packed *keys.Packed, rows, links []int32) {
	equal, others := p.equal[:len(rows)], &p.index.keys
	words, stored := packed.Words[0], others.Words[0]
	for i, row := range rows {
		equal[i] = uint8(column.Bool(words[row] == stored[links[i]-1]))
	}
	for w := 1; w < len(packed.Words); w++ {
		words, stored = packed.Words[w], others.Words[w]
		for i, row := range rows {
			equal[i] &= uint8(column.Bool(words[row] == stored[links[i]-1]))
		}
	}
	if len(packed.Unspelled()) == 0 {
		return
	}
	for i, row := range rows {
		if equal[i] != 0 {
			equal[i] = uint8(column.Bool(packed.Equal(int(row), others, int(links[i]-1))))
		}
	}
}

func (p *probe) keepEqual(left, right, rows, links []int32) int {
	simd.KeepMarked(left, rows, p.equal, 1)
	right = simd.KeepMarked(right, links, p.equal, 1)
	for i := range right {
		right[i]--
	}
	return len(right)
}

// flush tests the queued pairs, and records and emits those that match.
func (p *probe) flush() error {
	left, right := p.left, p.right
	if p.left, p.right = left[:0], right[:0]; len(left) == 0 {
		return nil
	}
	if p.runs != nil {
		return p.handleRuns(left, right)
	}
	return p.handle(left, right)
}

func (p *probe) handle(left, right []int32) error {
	if err := p.worker.Poll(); err != nil {
		return err
	}
	if p.residual != nil {
		count, err := p.keepMatching(left, right)
		if err != nil {
			return err
		}
		left, right = left[:count], right[:count]
	}
	if p.hit != nil {
		for _, row := range left {
			p.hit[row] = 1
		}
	}
	if p.tracksRight() {
		for _, row := range right {
			setWord(&p.matched.Values[row>>6], 1<<(row&63), p.env.Threads > 1)
		}
	}
	if !p.givesPairs() {
		return nil
	}
	return p.give(left, right)
}

// keepMatching moves to the front the pairs that pass the residual, and counts them.
func (p *probe) keepMatching(left, right []int32) (count int, err error) {
	p.output.Meter = p.residualMeter
	err = p.residualMeter.Pieces(len(left), func(start, end int) error {
		pairs, err := p.gather(left[start:end], right[start:end], p.leftResidual, p.rightResidual)
		if err != nil {
			return err
		}
		kept, err := p.residual.Select(pairs, nil)
		for i, pair := range kept {
			left[count+i], right[count+i] = left[start+int(pair)], right[start+int(pair)]
		}
		count += len(kept)
		return operator.Unwrap(err)
	})
	return count, err
}

func (p *probe) emit(left, right []int32) error {
	p.output.Meter = p.outputMeter
	return p.outputMeter.Pieces(len(left), func(start, end int) error {
		out, err := p.gather(left[start:end], right[start:end], p.leftOutput, p.rightOutput)
		if err = cmp.Or(err, p.worker.Poll()); err != nil {
			return err
		}
		return p.next(out, nil)
	})
}

// gather makes a batch of those columns of the pairs.
func (p *probe) gather(left, right []int32, leftColumns, rightColumns []int) (*batch.Batch, error) {
	p.output.Reset()
	out := p.in.Select(leftColumns)
	if len(leftColumns) > 0 && (p.sel != nil || !slices.Equal(left, column.All(p.in.Rows))) {
		var err error
		if out, err = batch.GatherBatch(&p.output, out, p.positions(&p.output, left)); err != nil {
			return nil, err
		}
	}
	others, err := batch.GatherBatch(&p.output, p.rows.Select(rightColumns), right)
	if err != nil {
		return nil, err
	}
	out.Rows, out.Columns = len(left), append(out.Columns, others.Columns...)
	return out, nil
}

// positions finds selected rows in the batch.
func (p *probe) positions(scratch *batch.Scratch, rows []int32) []int32 {
	if p.sel == nil {
		return rows
	}
	positions := batch.Temporary[int32](scratch, len(rows))
	for i, row := range rows {
		positions[i] = p.sel[row]
	}
	return positions
}

// finish emits what depends on whether each left row matched at all.
func (p *probe) finish() error {
	if p.hit == nil {
		return nil
	}
	if p.is(plan.MarkJoin) {
		marks := batch.Temporary[uint8](&p.scratch, p.in.Rows)
		clear(marks)
		for i, position := range p.positions(&p.scratch, column.All(len(p.hit))) {
			marks[position] = p.hit[i]
		}
		columns := append(slices.Clip(p.in.Columns), column.Of(&p.scratch, types.Boolean, types.Int8, marks))
		return p.next(&batch.Batch{Rows: p.in.Rows, Columns: columns}, p.sel)
	}
	rows := simd.KeepMarked(batch.Temporary[int32](&p.scratch, len(p.hit)), column.All(len(p.hit)), p.hit, uint8(column.Bool(p.is(plan.SemiJoin))))
	if p.givesOnlyLeft() {
		return operator.Pass(p.next, p.in, p.positions(&p.scratch, rows))
	}
	absent := batch.Temporary[int32](&p.scratch, len(rows))
	for i := range absent {
		absent[i] = -1
	}
	return p.give(rows, absent)
}
