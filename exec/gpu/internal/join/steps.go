package join

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	// One launch of walk_chains looks at no more than this many pairs, so that a cancellation is soon noticed.
	stepsPerWalk = 1 << 28

	// A walk that needs only one match for each row starts with this many steps, and doubles them.
	firstSteps = 4

	// A frame of pairs has room for at least this many, memory permitting.
	leastPairs = 1 << 22
	pairBytes  = 128 // a guess at what each takes in the rest of the pipeline
)

// layout describes the table to the ready kernels, beside the keys of a frame's rows.
func (t *Table) layout(q *device.Queue, given []codegen.Column) abi.JoinTable {
	keys := make([]abi.JoinKey, len(given))
	for i, key := range given {
		keys[i] = abi.JoinKey{Given: key.View(), NullsEqual: abi.Flag(t.node.Keys[i].NullsEqual)}
		if t.dense != nil {
			keys[i].Least, keys[i].Size = int(t.dense.least[i]), int(t.dense.sizes[i])
		} else {
			keys[i].Stored = codegen.Column{Vector: t.keys[i]}.View()
		}
	}
	return abi.JoinTable{
		Keys: q.Put(mem.Of(keys).Bytes()).Address(), KeyCount: len(keys), Dense: abi.Flag(t.dense != nil),
		Slots: t.slots, FilterWords: t.slots / slotsPerFilterWord,
		Present: unless(t.complete, t.present).Address(), Heads: unless(t.inPlace, t.heads).Address(), Chain: t.chain.Address(),
	}
}

func (s *keySink) Take(frame *pipeline.Frame) error {
	keys, err := frame.Needed(s.keys)
	if err != nil {
		return err
	}
	table := s.table.layout(frame.Queue, keys)
	table.Present, table.Heads = s.table.present.Address(), s.table.heads.Address()
	abi.BuildJoin.LaunchOver(frame.Queue, frame.Rows,
		abi.BuildJoinParams{Rows: frame.Rows, Source: frame.Source(), Table: table, Kind: s.kind, Findings: s.findings.Address()})
	return nil
}

// layoutFor evaluates keys that cannot fail, or whose failures have been raised.
func (s *probe) layoutFor(frame *pipeline.Frame) abi.JoinTable {
	keys := make([]codegen.Column, len(s.probeKeys))
	for i, key := range s.probeKeys {
		keys[i] = frame.Expr(key)
	}
	layout := s.layout(frame.Queue, keys)
	s.addBounds(&layout, frame.Stepper, func(bound plan.JoinBound) *expr.Expr { return bound.Left })
	return layout
}

// test is the prefilter's Bits.
func (s *probe) test(frame *pipeline.Frame) mem.Span {
	kept := frame.Queue.Alloc(batch.BitmapBytes(frame.Rows))
	abi.TestJoin.LaunchOver(frame.Queue, frame.Rows,
		abi.TestJoinParams{Rows: frame.Rows, Table: s.layoutFor(frame), KeepAbsent: abi.Flag(s.node.Kind == plan.AntiJoin), Kept: kept.Address()})
	return kept
}

func (s *probe) firstCandidates(frame *pipeline.Frame) mem.Span {
	candidates := frame.Queue.Alloc(4 * frame.Rows)
	abi.StartChains.LaunchOver(frame.Queue, frame.Rows,
		abi.StartChainsParams{Rows: frame.Rows, Table: s.layoutFor(frame), BuildRows: s.count, Candidates: candidates.Address()})
	return candidates
}

// Step follows Emit.
func (s *probe) Step(frame *pipeline.Frame, next func(*pipeline.Frame) error) error {
	if frame = frame.Require(s.Prefilters()...); frame == nil || s.prefilterSuffices {
		return next(frame)
	}
	if _, err := frame.Needed(s.probeKeys); err != nil {
		return err
	}
	nextWhere := func(terms ...*expr.Expr) error {
		kept, err := frame.Where(terms...)
		if err != nil {
			return err
		}
		return next(kept)
	}
	kind := s.node.Kind
	if kind == plan.InnerJoin && s.unique() && s.prefilter != nil {
		frame.PickLater(s.side, s.firstCandidates)
		return nextWhere(expr.Conjuncts(s.node.Residual)...)
	}
	w := walk{probe: s, frame: frame, candidates: s.firstCandidates(frame)}
	if kind == plan.RightSemiJoin || kind == plan.RightAntiJoin {
		return w.run()
	}
	if s.side.Fanout > 1 {
		w.eachPair = next
	}
	if err := w.findMatches(); err != nil || s.side.Fanout > 1 && !s.side.MayMiss {
		return err
	}
	frame.Pick(s.side, w.matches)
	switch {
	case kind == plan.AntiJoin || s.side.Fanout > 1: // the matches have gone on already
		return nextWhere(s.missed)
	case s.dropsMisses():
		return nextWhere(s.found)
	}
	return next(frame)
}

// walk follows the chains of a frame's rows.
type walk struct {
	*probe
	frame      *pipeline.Frame
	candidates mem.Span
	matches    mem.Span                    // for each row, a build row that matches it or -1; absent if nobody asks
	eachPair   func(*pipeline.Frame) error // if set, takes all the pairs that match
}

func (w *walk) findMatches() error {
	q := w.frame.Queue
	if w.eachPair == nil && w.node.Residual == nil && (w.dense != nil || len(w.probeKeys) == 0) {
		w.matches = w.candidates
	} else {
		if w.eachPair == nil || w.side.MayMiss {
			w.matches = q.Alloc(4 * w.frame.Rows)
			q.Fill(w.matches, 0xff)
		}
		if err := w.run(); err != nil || w.givesFrames() {
			return err
		}
	}
	if w.GivesBuildRows() {
		abi.NoteMatches.LaunchOver(q, w.frame.Rows, abi.NoteMatchesParams{Pairs: w.frame.Rows, PairMatches: w.matches.Address(), Marked: w.matched.Address()})
	}
	return nil
}

// givesFrames reports whether the pairs with equal keys have to be listed.
func (w *walk) givesFrames() bool { return w.eachPair != nil || w.node.Residual != nil }

func (w *walk) run() error {
	q, rows := w.frame.Queue, w.frame.Rows
	params := abi.WalkChainsParams{Rows: rows, Table: w.layoutFor(w.frame), Candidates: w.candidates.Address()}
	mostSteps := max(stepsPerWalk/max(rows, 1<<12), firstSteps)
	params.MostSteps = mostSteps
	// If the residual can fail, stopping at the first match would make the error depend on the order of the chain.
	if w.eachPair == nil && !w.node.Residual.CanFail() {
		if params.Matches = w.matches.Address(); w.matches.Len() == 0 {
			params.Marked = w.matched.Address()
		}
		if w.givesFrames() {
			params.MostSteps = firstSteps
		}
	}
	if w.givesFrames() {
		params.Capacity = min(max(rows, leastPairs), q.StepRows(1, pairBytes), rows*max(w.count, 1))
	}
	for ; ; params.MostSteps = min(2*params.MostSteps, mostSteps) {
		if unfinished, err := w.advance(params); err != nil || !unfinished {
			return err
		}
	}
}

func (w *walk) advance(params abi.WalkChainsParams) (unfinished bool, err error) {
	q := w.frame.Queue.Scope()
	defer q.Close()
	progress, rows, matches := q.Zeroed(16), q.Alloc(4*params.Capacity), q.Alloc(4*params.Capacity)
	params.Progress, params.PairRows, params.PairMatches = progress.Address(), rows.Address(), matches.Address()
	abi.WalkChains.LaunchOver(q, params.Rows, params)
	found, err := device.Words(q, progress)
	pairs := w.frame.At(q, rows, min(int(found[0]), params.Capacity))
	if err != nil || pairs == nil {
		return found[1] != 0, err
	}
	probing := &pipeline.Side{} // carries each pair's row of the frame past the residual
	if pairs.Pick(w.side, matches); w.matches.Len() > 0 {
		pairs.Pick(probing, rows)
	}
	if pairs, err = pairs.Where(expr.Conjuncts(w.node.Residual)...); err != nil || pairs == nil {
		return found[1] != 0, err
	}
	if w.matches.Len() > 0 || w.GivesBuildRows() {
		abi.NoteMatches.LaunchOver(q, pairs.Rows, abi.NoteMatchesParams{
			Pairs: pairs.Rows, PairRows: pairs.Picked(probing).Address(), PairMatches: pairs.Picked(w.side).Address(),
			Matches: w.matches.Address(), Marked: w.matched.Address(),
		})
	}
	if w.eachPair != nil {
		err = w.eachPair(pairs)
	}
	return found[1] != 0, err
}
