package table

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Apply makes the version that has the changes. It checks NOT NULL and the keys.
func (t *Table) Apply(ctx context.Context, resources parallel.Resources, changes change.Stream) (*Table, change.Counts, error) {
	d := newDraft(ctx, resources, t.clone())
	a := &applier{draft: d, previous: t, changes: changes, inserts: appender{writer: d.newWriter()}}
	err := a.apply()
	batch.ReleaseAll(a.waiting)
	next, err := d.result(cmp.Or(a.inserts.close(), err))
	if err != nil {
		return nil, change.Counts{}, err
	}
	return next, a.counts, nil
}

// applier is one call of Apply. Segments keep their positions until the stream has ended.
type applier struct {
	*draft
	previous *Table
	changes  change.Stream
	counts   change.Counts
	inserts  appender
	scratch  batch.Scratch

	marks  []*marks // by position; nil for a segment that is untouched
	latest *marks

	// The values of updates that are yet to be made, with a column for each of changes.Updated.
	waiting      []*batch.Batch
	waitingRows  int
	waitingBytes int64
}

// marks is the changes to one segment's rows.
type marks struct {
	rows             *rowSet
	deleted, updated rowBits
	waiting          []uint64 // a row's id, less the segment's first, above its place among the waiting values
}

func (a *applier) apply() error {
	made := &edit{earlier: a.history.edits, ordinals: a.changes.Updated}
	if a.changes.Rows == nil && a.changes.Action == change.Delete {
		for _, each := range a.segments {
			made.deleted = append(made.deleted, each.rows)
		}
	} else if a.changes.Rows != nil {
		if err := a.consume(); err != nil {
			return err
		}
	}
	for _, m := range a.marks {
		if m != nil {
			made.deleted, made.updated = appendAny(made.deleted, m.deleted.set()), appendAny(made.updated, m.updated.set())
		}
	}
	if len(made.deleted) > 0 || len(made.updated) > 0 {
		a.history.edits = made
	}
	a.counts.Deleted, a.counts.Inserted = a.delete(made.deleted), a.nextID-a.previous.nextID
	if err := a.inserts.end(); err != nil {
		return err
	}
	if err := a.reclaimAfter(a.previous, len(made.deleted) > 0); err != nil {
		return err
	}
	for _, key := range a.definition.Keys {
		var suspects []*rowSet
		if shareAny(key.Ordinals, made.ordinals) {
			suspects = slices.Clone(made.updated)
		}
		if err := a.checkKey(key, appendAny(suspects, rowRange(a.previous.nextID, a.nextID))); err != nil {
			return err
		}
	}
	return nil
}

func appendAny(sets []*rowSet, rows *rowSet) []*rowSet {
	if rows.count == 0 {
		return sets
	}
	return append(sets, rows)
}

func shareAny(a, b []int) bool {
	return slices.ContainsFunc(a, func(ordinal int) bool { return slices.Contains(b, ordinal) })
}

func (a *applier) consume() error {
	for {
		if err := parallel.Canceled(a.ctx); err != nil {
			return err
		}
		rows, err := a.changes.Rows.Next()
		if err != nil {
			return err
		}
		if rows == nil {
			return a.update()
		}
		err = a.take(rows)
		if rows.Release(); err == nil && (a.waitingBytes > bufferBytes(a.pool) || a.waitingRows > batch.MaxRows/2) {
			err = a.update()
		}
		if err != nil {
			return err
		}
	}
}

// take borrows one batch of the stream.
func (a *applier) take(rows *batch.Batch) error {
	if a.scratch.Reset(); a.changes.Action == change.Insert {
		return a.inserts.add(rows)
	}
	if a.changes.Action != change.Mixed {
		for row, id := range a.integers(rows.Columns[0]) {
			if err := a.mark(a.changes.Action, id, row); err != nil {
				return err
			}
		}
		if a.changes.Action == change.Delete {
			return nil
		}
		return a.hold(&batch.Batch{Rows: rows.Rows, Columns: rows.Columns[1:]})
	}
	var chosen [change.Mixed][]int32
	ids, values := a.integers(rows.Columns[1]), &batch.Batch{Rows: rows.Rows, Columns: rows.Columns[2:]}
	for row, action := range a.integers(rows.Columns[0]) {
		if change.Action(action) != change.Insert {
			if err := a.mark(change.Action(action), ids[row], len(chosen[change.Update])); err != nil {
				return err
			}
		}
		chosen[action] = append(chosen[action], int32(row))
	}
	if err := a.withRows(values.Select(a.changes.Updated), chosen[change.Update], a.hold); err != nil {
		return err
	}
	return a.withRows(values, chosen[change.Insert], a.inserts.add)
}

func (a *applier) integers(v *batch.Vector) []int64 {
	wide := batch.Temporary[int64](&a.scratch, v.Len)
	batch.Convert(mem.Of(wide), types.Int64, v)
	return wide
}

// withRows lends some rows of a batch, if there are any.
func (a *applier) withRows(all *batch.Batch, rows []int32, use func(*batch.Batch) error) error {
	switch len(rows) {
	case 0:
		return nil
	case all.Rows:
		return use(all)
	}
	some, err := batch.GatherBatch(a.pool, all, rows)
	if err != nil {
		return err
	}
	defer some.Release()
	return use(some)
}

// mark notes a row's deletion or update, unless it has been changed already. An update's values are to be at that row of
// the next batch that is held.
func (a *applier) mark(action change.Action, id int64, row int) error {
	m := a.latest
	if m == nil || id < m.rows.first || id >= m.rows.end {
		m = a.marksAt(a.previous.locate(id))
		a.latest = m
	}
	switch {
	case m == nil || !m.rows.has(id):
		return sqlerr.New(sqlerr.Internal, "internal error: %s has no row with the id %d", a.Name(), id)
	case m.deleted.has(id) || m.updated.has(id):
	case action == change.Delete:
		m.deleted.add(id)
	default:
		m.updated.add(id)
		m.waiting = append(m.waiting, uint64(id-m.rows.first)<<32|uint64(a.waitingRows+row))
		a.counts.Updated++
	}
	return nil
}

func (a *applier) marksAt(position int) *marks {
	if position == len(a.segments) {
		return nil
	}
	if a.marks == nil {
		a.marks = make([]*marks, len(a.segments))
	}
	if a.marks[position] == nil {
		rows := a.segments[position].rows
		a.marks[position] = &marks{rows: rows, deleted: newRowBits(rows.first, rows.end), updated: newRowBits(rows.first, rows.end)}
	}
	return a.marks[position]
}

// hold keeps the values of updates until they are made.
func (a *applier) hold(values *batch.Batch) error {
	a.waiting = append(a.waiting, values.Slice(0, values.Rows).Retain())
	a.waitingRows, a.waitingBytes = a.waitingRows+values.Rows, a.waitingBytes+weigh(values)+8*int64(values.Rows)
	return nil
}

// delete takes sets that each lie within one segment, and counts their rows.
func (d *draft) delete(sets []*rowSet) (deleted int64) {
	if len(sets) == 0 {
		return 0
	}
	position := d.locate(sets[0].first)
	for _, rows := range sets {
		for d.segments[position].rows.end <= rows.first {
			position++
		}
		if each := d.segments[position]; rows.count < each.rows.count {
			d.own(position).keep(each.rows.without(rows))
		} else {
			each.release()
			d.segments[position] = nil
		}
		position, deleted = position+1, deleted+int64(rows.count)
	}
	d.segments = slices.DeleteFunc(d.segments, func(each *segment) bool { return each == nil })
	d.rows -= deleted
	return deleted
}
