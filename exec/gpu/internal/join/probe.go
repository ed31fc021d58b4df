package join

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
)

// A Bloom filter that lets more than this share through costs more than it saves.
const filterPaysBelow = 0.6

// probe is the pipeline stage that looks each row up in a table.
type probe struct {
	*Table
	probeKeys         []*expr.Expr
	side              *pipeline.Side
	prefilter         *pipeline.Prefilter // nil if there is none
	prefilterSuffices bool                // the prefilter alone does the whole join
	nextInRange       string              // the format of the candidate after another, in the kernel being written
	found, missed     *expr.Expr          // whether a row has a build row
}

// Probe appends the join to the left input's pipeline. For a right semi or anti join, no row comes
// out: the probe only marks the build rows.
func (t *Table) Probe(left *pipeline.Pipeline) *pipeline.Pipeline {
	kind := t.node.Kind
	stage := &probe{Table: t, side: &pipeline.Side{MayMiss: kind == plan.LeftJoin || kind == plan.FullJoin, Fanout: 1}}
	for _, key := range t.node.Keys {
		stage.probeKeys = append(stage.probeKeys, key.Left)
	}
	if stage.givesPairs() && !t.unique() {
		stage.side.Fanout = t.count
	}
	if stage.side.Tries = float64(t.count); len(stage.probeKeys) > 0 {
		stage.side.Tries = stage.matchesPerRow()
	}
	if len(t.bounds) > 0 {
		stage.side.Tries = min(stage.side.Tries, plan.SearchedFrom)
	} else {
		stage.choosePrefilter()
	}

	var columns []plan.Column
	if t.rows != nil {
		columns = t.node.Right.Output()
	}
	joined, buildRow := left.WithSide(stage.side, t.rows, columns, t.node.Right.About().Facts)
	joined = joined.Then(stage)
	none := expr.Const(value.Int(types.Integer, 0))
	stage.found, stage.missed = expr.Apply(function.GreaterEqual, types.Boolean, buildRow, none), expr.Apply(function.Less, types.Boolean, buildRow, none)
	if kind == plan.MarkJoin {
		joined = joined.Project([]plan.Column{t.node.Mark}, []*expr.Expr{stage.found})
	}
	return joined
}

func (t *Table) unique() bool {
	return t.dense != nil && t.chain.Len() == 0 || len(t.node.Keys) == 0 && t.count <= 1
}

func (s *probe) givesPairs() bool { return s.node.Kind <= plan.FullJoin }

// dropsMisses reports whether a probe row with no match is of no further use.
func (s *probe) dropsMisses() bool {
	kind := s.node.Kind
	return !s.side.MayMiss && kind != plan.AntiJoin && kind != plan.MarkJoin
}

// matchesPerRow corrects the planner's estimate by the build side's real size.
func (s *probe) matchesPerRow() float64 {
	left, right := s.node.Left.About(), s.node.Right.About()
	if kind := s.node.Kind; kind == plan.InnerJoin || kind == plan.SemiJoin || len(s.probeKeys) == 0 {
		return s.node.Rows / max(left.Rows, 1) * float64(s.count) / max(right.Rows, 1)
	}
	domain := 1.0
	for _, key := range s.node.Keys {
		domain = max(domain, key.Left.Facts.Distinct, key.Right.Facts.Distinct)
	}
	return float64(s.count) / domain
}

func (s *probe) choosePrefilter() {
	if len(s.probeKeys) == 0 || slices.ContainsFunc(s.probeKeys, (*expr.Expr).CanFail) {
		return
	}
	matching := min(s.matchesPerRow(), 1)
	present := func(row *pipeline.Row) string {
		return s.isPresent(row.Kernel, s.denseSlot(row.Kernel, row.Exprs(s.probeKeys)))
	}
	switch {
	case s.dense != nil && s.dropsMisses():
		s.prefilter = &pipeline.Prefilter{Exprs: s.probeKeys, Keeps: matching, Bits: s.test, Test: present}
		s.prefilterSuffices = s.onlyTestsPresence()
	case s.dense != nil && s.node.Kind == plan.AntiJoin && s.onlyTestsPresence():
		absent := func(row *pipeline.Row) string { return "!" + present(row) }
		s.prefilter = &pipeline.Prefilter{Exprs: s.probeKeys, Keeps: max(1-matching, 0.3), Bits: s.test, Test: absent}
		s.prefilterSuffices = true
	case s.dense == nil && s.dropsMisses() && matching < filterPaysBelow:
		s.prefilter = &pipeline.Prefilter{Exprs: s.probeKeys, Keeps: matching + 0.02, Bits: s.test, Test: func(row *pipeline.Row) string {
			hash := pipeline.HashKeys(row.Kernel, row.Exprs(s.probeKeys))
			return fmt.Sprintf("filter_may_have(%s, %s)", s.filterArgs(row.Kernel), hash)
		}}
	}
}

func (s *probe) Prefilters() []*pipeline.Prefilter {
	if s.prefilter == nil {
		return nil
	}
	return []*pipeline.Prefilter{s.prefilter}
}

func (s *probe) Exprs() []*expr.Expr {
	if s.prefilterSuffices {
		return nil
	}
	return append(slices.Clip(s.probeKeys), expr.Conjuncts(s.node.Residual)...)
}

func (s *probe) Keeps() float64 {
	switch {
	case s.givesPairs() && s.prefilter == nil && s.dropsMisses():
		return s.matchesPerRow()
	case s.side.Fanout > 1:
		return max(s.matchesPerRow(), 1)
	}
	return 1
}

func (s *probe) Emit(row *pipeline.Row) {
	if s.prefilter != nil {
		row.Require(s.prefilter)
	}
	if s.prefilterSuffices {
		return
	}
	k := row.Kernel
	keys := row.Needed(s.probeKeys)
	var first string
	if len(s.bounds) > 0 {
		first, s.nextInRange = s.searchRanges(row, keys)
	} else {
		first = s.firstCandidate(k, keys)
	}
	switch kind := s.node.Kind; {
	case kind == plan.InnerJoin && s.unique() && s.prefilter != nil:
		// The prefilter has found the one match, whose row is fetched only if a column of it is read.
		row.Pick(s.side, func() string { return declare(k, "const i32", "match", first) })
		row.Where(s.node.Residual)
	case kind == plan.RightSemiJoin || kind == plan.RightAntiJoin:
		s.markMatches(row, keys, first)
		row.Open("if (false)")
	case s.side.Fanout > 1:
		s.emitEachMatch(row, keys, first)
	default:
		s.emitAnyMatch(row, keys, first)
	}
}

func declare(k *codegen.Kernel, cType, prefix, initial string) string {
	name := k.Name(prefix)
	k.Line("%s %s = %s;", cType, name, initial)
	return name
}

// firstCandidate is the head of the chain for those keys, or -1.
func (s *probe) firstCandidate(k *codegen.Kernel, keys []codegen.Value) string {
	if len(keys) == 0 {
		return "(i32)" + k.Param("i64", uint64(s.count-1))
	}
	if s.dense == nil {
		slot := s.hashedSlot(k, pipeline.HashKeys(k, keys))
		return fmt.Sprintf("(%s ? -1 : %s[%s])", s.anyNull(keys), k.Pointer("const i32", s.heads), slot)
	}
	slot := s.denseSlot(k, keys)
	head := s.head(k, slot)
	if s.prefilter != nil {
		return head
	}
	return fmt.Sprintf("(%s ? %s : -1)", s.isPresent(k, slot), head)
}

func (s *probe) nextCandidate(k *codegen.Kernel, candidate string) string {
	switch {
	case len(s.bounds) > 0:
		return fmt.Sprintf(s.nextInRange, candidate)
	case len(s.probeKeys) == 0:
		return candidate + " - 1"
	case s.unique():
		return "-1"
	}
	return fmt.Sprintf("%s[%s]", k.Pointer("const i32", s.chain), candidate)
}

// walk follows a chain from first. For each build row with equal keys it writes beforeResidual, and
// then, if the pair matches, onMatch. Either may break out.
func (s *probe) walk(row *pipeline.Row, keys []codegen.Value, first string, beforeResidual, onMatch func(candidate string)) {
	row.Within(func(inner *pipeline.Row) {
		k := inner.Kernel
		candidate := k.Name("candidate")
		more := candidate + " >= 0"
		if !s.unique() {
			more += " && " + k.NotCanceled()
		}
		inner.Open("for (i32 %s = %s; %s; %[1]s = %[4]s)", candidate, first, more, s.nextCandidate(k, candidate))
		if s.dense == nil && len(keys) > 0 {
			inner.Open("if (%s)", s.sameKeys(k, keys, candidate))
		}
		if beforeResidual != nil {
			beforeResidual(candidate)
		}
		inner.Pick(s.side, func() string { return candidate })
		inner.Where(s.node.Residual)
		onMatch(candidate)
	})
}

// search writes a walk along the chain from that candidate, and returns the variable that holds a matching build
// row, or -1. If exhaustive, it goes on after a match, so that the residual is evaluated for every pair.
//
// A walk that was cut short by cancellation also gives -1, which the caller must not treat as "no match": it
// must drop the row. Otherwise an outer or anti join could emit more rows than an earlier run of the pipeline
// counted, and overrun a sink whose buffer was sized from that count.
func (s *probe) search(row *pipeline.Row, keys []codegen.Value, from string, exhaustive bool) string {
	k := row.Kernel
	match := declare(k, "i32", "match", "-1")
	s.walk(row, keys, from, nil, func(candidate string) {
		if k.Line("%s = %s;", match, candidate); !exhaustive {
			k.Line("break;")
		}
	})
	row.Pick(s.side, func() string { return match })
	return match
}

func (s *probe) emitAnyMatch(row *pipeline.Row, keys []codegen.Value, first string) {
	// The order of a chain depends on thread timing. If the residual can fail, stopping at the first match would
	// make the error depend on it too.
	match := s.search(row, keys, first, s.node.Residual.CanFail())
	s.noteMatch(row.Kernel, match)
	if !s.dropsMisses() && !s.unique() {
		row.Open("if (!%s)", row.Kernel.SawCancel())
	}
	if s.node.Kind == plan.AntiJoin {
		row.Open("if (%s < 0)", match)
	} else if s.dropsMisses() {
		row.Open("if (%s >= 0)", match)
	}
}

func (s *probe) emitEachMatch(row *pipeline.Row, keys []codegen.Value, first string) {
	k := row.Kernel
	next := declare(k, "i32", "next", first)
	owed := declare(k, "bool", "owes_row", fmt.Sprint(s.side.MayMiss))
	row.Open("while (%s >= 0 || %s)", next, owed)
	match := s.search(row, keys, next, false)
	k.Line("if (%s < 0 && !%s) break;", match, owed)
	if s.side.MayMiss {
		k.Line("if (%s) break;", k.SawCancel())
	}
	k.Line("%s = false;", owed)
	k.Line("%s = %s < 0 ? -1 : %s;", next, match, s.nextCandidate(k, match))
	s.noteMatch(k, match)
}

func (s *probe) noteMatch(k *codegen.Kernel, match string) {
	if s.GivesBuildRows() {
		k.Line("if (%s >= 0) %s[%[1]s] = 1;", match, k.Pointer("u8", s.matched))
	}
}

func (s *probe) markMatches(row *pipeline.Row, keys []codegen.Value, first string) {
	k := row.Kernel
	matched := k.Pointer("volatile u8", s.matched)
	skipMarked := func(candidate string) {
		switch {
		case s.node.Residual == nil:
			// Whoever marked this row is marking the rest with these keys.
			k.Line("if (%s[%s]) break;", matched, candidate)
		case !s.node.Residual.CanFail():
			k.Line("if (%s[%s]) continue;", matched, candidate)
		}
	}
	s.walk(row, keys, first, skipMarked, func(candidate string) { k.Line("%s[%s] = 1;", matched, candidate) })
}
