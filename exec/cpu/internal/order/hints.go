package order

import (
	"slices"

	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/value"
)

// Hints lets a top-N straight over a table skip the chunks that cannot reach its result. The chunks whose
// worst first key is best hold Limit rows between them, and no row past that key is needed.
func Hints(node *plan.Sort) []plan.Hint {
	scan, direct := node.Input.(*plan.Scan)
	if !direct || node.Limit == 0 || len(node.Keys) == 0 || len(scan.Hints) > 0 {
		return nil
	}
	table, inMemory := scan.Source.(plan.Table)
	if !inMemory || len(table.Chunks()) < 2 {
		return nil
	}
	key := node.Keys[0]
	position := plan.Position(scan.Columns, key.Column)
	if scan.Columns[position].Type.IsFloat() { // statistics tell the zeros apart, which a setting may make equal
		return nil
	}
	hint, sign := plan.Hint{Ordinal: scan.Ordinals[position], Compare: "le"}, 1
	if key.Descending {
		hint.Compare, sign = "ge", -1
	}
	type promise struct {
		worst *value.Value
		rows  int64
	}
	var promises []promise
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
	slices.SortFunc(promises, func(a, b promise) int { return sign * value.Compare(*a.worst, *b.worst) })
	wanted := node.Limit
	for _, each := range promises {
		if wanted -= each.rows; wanted <= 0 {
			hint.Value = *each.worst
			return []plan.Hint{hint}
		}
	}
	return nil
}
