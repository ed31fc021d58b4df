package table

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Alter makes a version with another definition. From gives, for each of its columns, the ordinal of the one whose values
// and type it keeps, or -1. Values has those other columns, with a row for each of the table's, in order; it may be nil if
// there are none. New keys and NOT NULL constraints are checked.
func (t *Table) Alter(ctx context.Context, resources parallel.Resources, definition *schema.Definition, from []int, values backend.Stream) (*Table, error) {
	d := newDraft(ctx, resources, New(definition, t.storage))
	d.rows, d.nextID, d.history, d.sketchEdition = t.rows, t.nextID, t.history, t.sketchEdition
	d.history.edits = &edit{earlier: t.history.edits, altered: true}
	var added []int
	for ordinal, source := range from {
		if source < 0 {
			added = append(added, ordinal)
		} else {
			d.columns[ordinal] = column{distinct: t.columns[source].distinct, dictionary: t.columns[source].dictionary.retain()}
		}
	}
	d.rearrange(t, from)
	var err error
	if len(added) > 0 {
		err = d.run(func(w *writer) error { return w.fill(added, values) })
	}
	if err == nil {
		err = d.reclaimAfter(t, false)
	}
	if err == nil {
		err = d.checkNewConstraints(t.definition, from)
	}
	return d.result(err)
}

// rearrange gives the draft the segments of t, with those of their chunks.
func (d *draft) rearrange(t *Table, from []int) {
	if slices.Equal(from, t.ordinals()) {
		d.segments = slices.Clone(t.segments)
		for _, each := range d.segments {
			each.references.Add(1)
		}
		return
	}
	d.sketchEdition++
	for _, old := range t.segments {
		moved := newSegment(old.rows, len(from))
		moved.written, d.segments = old.written, append(d.segments, moved)
		for ordinal, source := range from {
			if source >= 0 {
				old.chunks[source].references.Add(1)
				moved.set(ordinal, old.chunks[source])
			}
		}
	}
}

// fill cuts a stream of new columns where the segments end.
func (w *writer) fill(ordinals []int, values backend.Stream) error {
	var pending []*batch.Batch
	defer func() { batch.ReleaseAll(pending) }()
	left, taken, bytes := w.segments, 0, int64(0)
	for values != nil {
		rows, err := values.Next()
		if err != nil {
			return err
		}
		if rows == nil {
			break
		}
		start := 0
		for start < rows.Rows && len(left) > 0 && err == nil {
			piece := rows.Slice(start, min(rows.Rows, start+left[0].rows.count-taken)).Retain()
			pending, start, taken, bytes = append(pending, piece), start+piece.Rows, taken+piece.Rows, bytes+weigh(piece)
			if taken == left[0].rows.count {
				err = w.write(joining(left[0], ordinals, pending, bytes))
				pending, left, taken, bytes = nil, left[1:], 0, 0
			}
		}
		if rows.Release(); err != nil {
			return err
		}
		if start < rows.Rows {
			return sqlerr.New(sqlerr.Internal, "internal error: a new column has more rows than %s", w.Name())
		}
	}
	if len(left) > 0 {
		return sqlerr.New(sqlerr.Internal, "internal error: a new column has fewer rows than %s", w.Name())
	}
	return nil
}

func (d *draft) checkNewConstraints(old *schema.Definition, from []int) error {
	for ordinal, source := range from {
		if source >= 0 && d.definition.Columns[ordinal].NotNull && !old.Columns[source].NotNull {
			if err := d.checkNotNull(ordinal); err != nil {
				return err
			}
		}
	}
	for _, key := range d.definition.Keys {
		held := slices.ContainsFunc(old.Keys, func(other schema.Key) bool {
			return key.ZerosEqual == other.ZerosEqual && slices.EqualFunc(key.Ordinals, other.Ordinals, func(a, b int) bool { return from[a] == b })
		})
		if !held {
			if err := d.checkKey(key, appendAny(nil, rowRange(0, d.nextID))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *draft) checkNotNull(ordinal int) error {
	return parallel.Each(d.ctx, d.threads, len(d.segments), func(i int) error {
		s := d.segments[i]
		stats := s.chunks[ordinal].Stats()
		nulls := stats.Nulls
		if nulls == 0 && stats.NullsUnknown {
			values, err := d.column(s, ordinal, s.rows)
			if err != nil {
				return err
			}
			defer values.Release()
			nulls = int64(values.NullCount())
		}
		if nulls > 0 {
			return d.nullViolation(ordinal)
		}
		return nil
	})
}
