package plan

import (
	"slices"
	"sort"

	"github.com/gsql/gsql/internal/value"
)

// Zones lists the positions of a table's chunks by the statistics of one column, so that a bound on
// it is held against a few chunks and not all.
type Zones struct {
	ByMin, ByMax []int32 // the chunks that have a range, in ascending order of each end
	AllNull      []int32
}

// NewZones orders chunks by one column.
func NewZones(chunks []*Chunk, ordinal int) *Zones {
	z := &Zones{}
	stats := func(position int32) *Stats { return &chunks[position].Stats[ordinal] }
	for position := range int32(len(chunks)) {
		if stats(position).HasRange {
			z.ByMin = append(z.ByMin, position)
		} else if stats(position).Nulls == int64(chunks[position].Batch.Rows) {
			z.AllNull = append(z.AllNull, position)
		}
	}
	z.ByMax = slices.Clone(z.ByMin)
	slices.SortFunc(z.ByMin, func(a, b int32) int { return value.Compare(stats(a).Min, stats(b).Min) })
	slices.SortFunc(z.ByMax, func(a, b int32) int { return value.Compare(stats(a).Max, stats(b).Max) })
	return z
}

// Hinted is the table's chunks, with nil for each that a hint rules out.
func Hinted(table Table, hints []Hint) []*Chunk {
	chunks := table.Chunks()
	if len(hints) == 0 || len(chunks) == 0 {
		return chunks
	}
	hinted := slices.Clone(chunks)
	for _, hint := range hints {
		z := table.Zones(hint.Ordinal)
		low := sort.Search(len(z.ByMax), func(i int) bool { return !hint.tooLow(chunks[z.ByMax[i]].Stats[hint.Ordinal].Max) })
		high := sort.Search(len(z.ByMin), func(i int) bool { return hint.tooHigh(chunks[z.ByMin[i]].Stats[hint.Ordinal].Min) })
		for _, excluded := range [][]int32{z.AllNull, z.ByMax[:low], z.ByMin[high:]} {
			for _, position := range excluded {
				hinted[position] = nil
			}
		}
	}
	return hinted
}

// SkippedShare is the share of a table's rows in chunks that the hints rule out.
func SkippedShare(table Table, hints []Hint) float64 {
	var skipped int
	chunks := table.Chunks()
	for position, chunk := range Hinted(table, hints) {
		if chunk == nil {
			skipped += chunks[position].Batch.Rows
		}
	}
	rows, _ := table.Rows()
	return float64(skipped) / float64(max(rows, 1))
}
