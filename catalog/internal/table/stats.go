package table

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

// measure combines the chunks' statistics of one column.
func (t *Table) measure(ordinal int) plan.Stats {
	total := plan.Stats{Exact: true, Ascending: true, NoNegativeZero: true}
	if len(t.segments) == 0 {
		return total
	}
	for _, each := range t.segments {
		part := each.chunks[ordinal].Stats()
		total.Nulls, total.NullsUnknown, total.Loose = total.Nulls+part.Nulls, total.NullsUnknown || part.NullsUnknown, total.Loose || part.Loose
		total.Bytes, total.FileBytes, total.CoreBytes = total.Bytes+part.Bytes, total.FileBytes+part.FileBytes, total.CoreBytes+part.CoreBytes
		total.Ascending = total.Ascending && part.Ascending && (!total.HasRange || value.Compare(total.Max, part.Min) <= 0)
		widen(&total, part)
	}
	total.Distinct = float64(t.rows)
	if total.Unique = t.isKey(ordinal) || total.Ascending && t.strictlyAscends(ordinal); !total.Unique {
		total.Distinct = t.estimateDistinct(ordinal, &total)
	}
	if entries, bytes := t.dictionarySize(ordinal); entries > 0 {
		total.Dictionary, total.Distinct, total.Bytes = true, float64(entries), total.Bytes+bytes
	}
	total.Distinct = min(total.Distinct, float64(t.rows-total.Nulls))
	return total
}

// dictionarySize is zero unless all of a column's chunks give codes of one dictionary.
func (t *Table) dictionarySize(ordinal int) (entries int, bytes int64) {
	if t.fields[ordinal].Type.Physical() != types.Bytes {
		return 0, 0
	}
	if stored := t.listed().stored; stored != nil {
		if united := stored.Dictionary(ordinal); united != nil {
			return united.Len, united.Size()
		}
	} else if own := t.columns[ordinal].dictionary; own != nil {
		return own.size()
	}
	return 0, 0
}

// widen makes a range hold the values of another.
func widen(total, part *plan.Stats) {
	if !part.HasRange {
		return
	}
	if !total.HasRange || value.Compare(part.Min, total.Min) < 0 {
		total.Min = part.Min
	}
	if !total.HasRange || value.Compare(part.Max, total.Max) > 0 {
		total.Max = part.Max
	}
	total.HasRange, total.NoNegativeZero = true, (total.NoNegativeZero || !total.HasRange) && part.NoNegativeZero
}

// isKey reports whether a key makes the column unique. It is false for floats, because a setting can make 0.0 and -0.0
// equal.
func (t *Table) isKey(ordinal int) bool {
	return t.comparesPlainly(ordinal) && slices.ContainsFunc(t.definition.Keys, func(key schema.Key) bool {
		return len(key.Ordinals) == 1 && key.Ordinals[0] == ordinal
	})
}

// comparesPlainly reports whether value.Compare and SQL agree on which of a column's values are equal.
func (t *Table) comparesPlainly(ordinal int) bool {
	column := t.fields[ordinal].Type
	return !column.IsFloat() && !column.IsNested()
}

func (t *Table) strictlyAscends(ordinal int) bool {
	var before *plan.Stats
	for _, each := range t.segments {
		part := each.chunks[ordinal].Stats()
		if !part.Unique || !part.Ascending || before != nil && !before.Max.Int.Less(part.Min.Int) {
			return false
		}
		before = part
	}
	return true
}

func (t *Table) estimateDistinct(ordinal int, stats *plan.Stats) float64 {
	estimate := t.columns[ordinal].distinct.estimate()
	if stats.HasRange && t.fields[ordinal].Type.Physical().IsInteger() {
		if span, fits := stats.Max.Int.SubChecked(stats.Min.Int); fits && span.IsInt64() {
			return min(estimate, float64(span.Int64())+1)
		}
	}
	return estimate
}
