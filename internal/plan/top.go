package plan

import (
	"slices"

	"github.com/gsql/gsql/internal/value"
)

// ScanHints lets a top-N straight over a table skip the chunks that cannot reach its result. The chunks whose
// worst first key is best hold Limit rows between them, and no row past that key is needed.
func (n *Sort) ScanHints() []Hint {
	scan, direct := n.Input.(*Scan)
	if !direct || n.Limit == 0 || len(n.Keys) == 0 || len(scan.Hints) > 0 {
		return nil
	}
	table, inMemory := scan.Source.(Table)
	if !inMemory || len(table.Chunks()) < 2 {
		return nil
	}
	key := n.Keys[0]
	position := Position(scan.Columns, key.Column)
	if scan.Columns[position].Type.IsFloat() { // statistics tell the zeros apart, which a setting may make equal
		return nil
	}
	hint, sign := Hint{Ordinal: scan.Ordinals[position], Compare: "le"}, 1
	if key.Descending {
		hint.Compare, sign = "ge", -1
	}
	type promise struct {
		worst *value.Value
		rows  int64
	}
	promises := make([]promise, 0, len(table.Chunks()))
	for _, chunk := range table.Chunks() {
		stats := &chunk.Stats[hint.Ordinal]
		if !stats.Exact || key.NullsFirst && stats.Nulls > 0 {
			return nil
		}
		made := promise{&stats.Max, int64(chunk.Batch.Rows) - stats.Nulls}
		if key.Descending {
			made.worst = &stats.Min
		}
		if stats.HasRange {
			promises = append(promises, made)
		}
	}
	if len(promises) == 0 {
		return nil
	}
	compare := func(a, b promise) int { return sign * value.Compare(*a.worst, *b.worst) }
	if best := slices.MinFunc(promises, compare); best.rows >= n.Limit {
		promises = append(promises[:0], best)
	}
	slices.SortFunc(promises, compare)
	wanted := n.Limit
	for _, each := range promises {
		if wanted -= each.rows; wanted <= 0 {
			hint.Value = *each.worst
			return []Hint{hint}
		}
	}
	return nil
}
