package plan

import (
	"math"
	"slices"
	"sort"

	"github.com/gsql/gsql/internal/data/value"
)

// Zones is a column's zone map. It lists the positions of the segments by their statistics, so that a
// bound is held against a few of them and not all.
type Zones struct {
	ByMin, ByMax []int32 // the segments that have a range, in ascending order of each end
	AllNull      []int32
}

// Zones is for segments that are Exact, which outlast many queries.
func (s *Segments) Zones(ordinal int) *Zones {
	column := &s.columns[ordinal]
	column.zoning.Do(func() {
		z, chunks := &Zones{}, s.Chunks(ordinal)
		for position, chunk := range chunks {
			if chunk.Stats().HasRange {
				z.ByMin = append(z.ByMin, int32(position))
			} else if chunk.Stats().Nulls == int64(s.List[position].Rows()) {
				z.AllNull = append(z.AllNull, int32(position))
			}
		}
		z.ByMax = slices.Clone(z.ByMin)
		slices.SortFunc(z.ByMin, func(a, b int32) int { return value.Compare(chunks[a].Stats().Min, chunks[b].Stats().Min) })
		slices.SortFunc(z.ByMax, func(a, b int32) int { return value.Compare(chunks[a].Stats().Max, chunks[b].Stats().Max) })
		column.zones = z
		column.bounded.Store(hintsBeforeZones) // the sorting is paid for, so the next hint may as well gain by it
	})
	return column.zones
}

// narrowest is the ends of a column's chunks that a bound passes first. Where the values come in no order, each chunk
// spans nearly all of them, and these two show that a hint skips nothing.
type narrowest struct {
	greatestMin, leastMax *value.Value // nil if no chunk has a range
	someAllNull           bool
}

// skipsNone is for segments that are Exact. It may be false though the hint skips none.
func (s *Segments) skipsNone(hint Hint) bool {
	column := &s.columns[hint.Ordinal]
	n := &column.narrowest
	column.narrowing.Do(func() {
		for position, chunk := range s.Chunks(hint.Ordinal) {
			stats := chunk.Stats()
			if n.someAllNull = n.someAllNull || stats.Nulls == int64(s.List[position].Rows()); !stats.HasRange {
				continue
			}
			if n.greatestMin == nil || value.Compare(stats.Min, *n.greatestMin) > 0 {
				n.greatestMin = &stats.Min
			}
			if n.leastMax == nil || value.Compare(stats.Max, *n.leastMax) < 0 {
				n.leastMax = &stats.Max
			}
		}
	})
	return hint.Among == nil && !n.someAllNull && (n.leastMax == nil || !hint.tooHigh(*n.greatestMin) && !hint.tooLow(*n.leastMax))
}

// hintsBeforeZones keeps a version of a table that only one statement reads from sorting its segments.
const hintsBeforeZones = 16

// Unskipped lists the positions of the segments that no hint rules out.
func (s *Segments) Unskipped(hints []Hint) []int32 {
	if len(hints) == 0 {
		return AllPositions(len(s.List))
	}
	skipped := make([]bool, len(s.List))
	for _, hint := range hints {
		if s.Exact && s.skipsNone(hint) {
			continue
		}
		if s.Exact && s.columns[hint.Ordinal].bounded.Add(1) > hintsBeforeZones {
			s.skipByZones(hint, skipped)
			continue
		}
		for position, chunk := range s.Chunks(hint.Ordinal) {
			skipped[position] = skipped[position] || hint.ExcludesClaimed(chunk.Stats(), int64(s.List[position].Rows()))
		}
	}
	positions := make([]int32, 0, len(s.List))
	for position, skip := range skipped {
		if !skip {
			positions = append(positions, int32(position))
		}
	}
	return positions
}

func (s *Segments) skipByZones(hint Hint, skipped []bool) {
	z, chunks := s.Zones(hint.Ordinal), s.Chunks(hint.Ordinal)
	low := sort.Search(len(z.ByMax), func(i int) bool { return !hint.tooLow(chunks[z.ByMax[i]].Stats().Max) })
	high := sort.Search(len(z.ByMin), func(i int) bool { return hint.tooHigh(chunks[z.ByMin[i]].Stats().Min) })
	for _, excluded := range [][]int32{z.AllNull, z.ByMax[:low], z.ByMin[high:]} {
		for _, position := range excluded {
			skipped[position] = true
		}
	}
}

// ExcludesClaimed reports whether what a file says of that many rows shows that none satisfies the hint.
func (h Hint) ExcludesClaimed(stats *Stats, rows int64) bool {
	if stats.Nulls == rows {
		return true
	}
	if !stats.HasRange || !h.Excludes(stats.Min, stats.Max) {
		return false
	}
	nan := value.Value{Type: h.Value.Type, Float: math.NaN()} // which a file's range leaves out
	return stats.Exact || !nan.Type.IsFloat() || h.Excludes(nan, nan)
}

// RowsAt counts the rows of the segments at those positions.
func (s *Segments) RowsAt(positions []int32) (rows int64) {
	starts := s.Starts()
	for _, position := range positions {
		rows += starts[position+1] - starts[position]
	}
	return rows
}

// SkippedShare is the share of a source's rows in segments that the hints rule out, as far as it lists them.
func SkippedShare(source Source, hints []Hint) float64 {
	segments := source.Segments()
	if segments == nil || len(hints) == 0 || len(segments.List) == 0 {
		return 0
	}
	rows, _ := source.Rows()
	if segments.FindsByKey(hints) {
		return 1 - 1/float64(max(rows, 1))
	}
	return 1 - float64(segments.RowsAt(segments.Unskipped(hints)))/float64(max(rows, 1))
}
