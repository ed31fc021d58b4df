package table

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

// Stats implements plan.Source.
func (t *Table) Stats(ordinal int) plan.Stats {
	stats := t.Bounds(ordinal)
	if entries, bytes := t.dictionarySize(ordinal); entries > 0 {
		stats.Dictionary, stats.Bytes = true, stats.Bytes+bytes
		stats.Distinct = min(float64(entries), float64(t.rows-stats.Nulls))
	}
	return stats
}

// Bounds implements plan.Table.
func (t *Table) Bounds(ordinal int) plan.Stats {
	m := &t.measured[ordinal]
	m.once.Do(func() {
		if m.stats = *t.combined(ordinal); t.rows == 0 {
			m.stats.Unique = false
			return
		}
		m.stats.Distinct = float64(t.rows)
		if m.stats.Unique = m.stats.Unique || t.isKey(ordinal); !m.stats.Unique {
			m.stats.Distinct = t.estimateDistinct(ordinal, &m.stats)
		}
		m.stats.Distinct = min(m.stats.Distinct, float64(t.rows-m.stats.Nulls))
	})
	return m.stats
}

// combined is the statistics of all of a column's chunks.
func (t *Table) combined(ordinal int) *plan.Stats {
	total := noValues()
	for _, each := range t.summarised() {
		extend(total, each.stats(ordinal))
	}
	return total
}

func noValues() *plan.Stats {
	return &plan.Stats{Exact: true, Ascending: true, Unique: true, NoNegativeZero: true}
}

// extend adds the statistics of the rows that come next. Unique then says that integers strictly ascend.
func extend(total, part *plan.Stats) {
	total.Nulls, total.NullsUnknown, total.Loose = total.Nulls+part.Nulls, total.NullsUnknown || part.NullsUnknown, total.Loose || part.Loose
	total.Bytes, total.FileBytes, total.CoreBytes = total.Bytes+part.Bytes, total.FileBytes+part.FileBytes, total.CoreBytes+part.CoreBytes
	order := -1
	if total.Ascending = total.Ascending && part.Ascending; total.Ascending && total.HasRange {
		order = value.Compare(total.Max, part.Min)
	}
	total.Ascending, total.Unique = total.Ascending && order <= 0, total.Ascending && order < 0 && total.Unique && part.Unique
	total.Widen(part)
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

func (t *Table) estimateDistinct(ordinal int, stats *plan.Stats) float64 {
	estimate := t.columns[ordinal].distinct.estimate()
	if stats.HasRange && t.fields[ordinal].Type.Physical().IsInteger() {
		if span, fits := stats.Max.Int.SubChecked(stats.Min.Int); fits && span.IsInt64() {
			return min(estimate, float64(span.Int64())+1)
		}
	}
	return estimate
}
