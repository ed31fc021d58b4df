package table

import (
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/internal/ir/plan"
)

const summarySegments = 32

// summary has the statistics of some neighbouring segments. Versions share it while they share those segments, so a
// statement that follows a small change visits few segments, however many there are.
type summary struct {
	segments []*segment // with no references, since it serves only versions that have them
	rows     int64
	stored   bool // some chunk is in a file
	columns  []atomic.Pointer[plan.Stats]
}

// summarise must not be called before a draft has stopped changing.
func (t *Table) summarise() (summaries []*summary) {
	for segments := range slices.Chunk(t.segments, summarySegments) {
		if at := len(summaries); at < len(t.inherited) && slices.Equal(t.inherited[at].segments, segments) {
			summaries = append(summaries, t.inherited[at])
			continue
		}
		made := &summary{segments: slices.Clone(segments), columns: make([]atomic.Pointer[plan.Stats], len(t.fields))}
		for _, each := range segments {
			made.rows, made.stored = made.rows+int64(each.rows.count), made.stored || t.storage != nil && each.isStored()
		}
		summaries = append(summaries, made)
	}
	t.inherited = nil
	return summaries
}

func (s *summary) stats(ordinal int) *plan.Stats {
	total := s.columns[ordinal].Load()
	if total == nil {
		total = noValues()
		for _, each := range s.segments {
			extend(total, each.chunks[ordinal].Stats())
		}
		s.columns[ordinal].Store(total)
	}
	return total
}

// unskipped lists the segments that the hints do not rule out.
func (t *Table) unskipped(hints []plan.Hint) (segments []*segment) {
	excluded := func(stats func(ordinal int) *plan.Stats, rows int64) bool {
		for i := range hints {
			if hints[i].ExcludesClaimed(stats(hints[i].Ordinal), rows) {
				return true
			}
		}
		return false
	}
	for _, each := range t.summarised() {
		if excluded(each.stats, each.rows) {
			continue
		}
		for _, s := range each.segments {
			if !excluded(func(ordinal int) *plan.Stats { return s.chunks[ordinal].Stats() }, int64(s.rows.count)) {
				segments = append(segments, s)
			}
		}
	}
	return segments
}
