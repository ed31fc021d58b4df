package table

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
)

// A patch is copied by every update of its chunk, and recorded again. So one with more rows than this, or with more
// bytes than this and than its share of the chunk's, is merged into the chunk instead.
const (
	patchRows  = 1024
	patchBytes = 64 << 10
	patchShare = 128
)

// segmentUpdate is the waiting updates of one segment.
type segmentUpdate struct {
	position int
	marks    *marks
	rows     *rowSet
	places   []int32 // of the rows' values among those waiting
	large    []int   // the columns of the values that were too many for a patch
}

// update makes the updates that are waiting.
func (a *applier) update() error {
	var updates []*segmentUpdate
	for position, m := range a.marks {
		if m != nil && len(m.waiting) > 0 {
			updates = append(updates, &segmentUpdate{position: position, marks: m})
		}
	}
	values, err := a.joinWaiting()
	if err != nil {
		return err
	}
	defer values.Release()
	return a.run(func(w *writer) error {
		err := a.each(len(updates), values.Rows, func(i int) error { return w.patch(updates[i], a.changes.Updated, values) })
		for _, u := range updates {
			for i := 0; i < len(u.large) && err == nil; i++ {
				err = w.write(w.overlaying(u, a.changes.Updated[u.large[i]], values.Columns[u.large[i]]))
			}
		}
		return err
	})
}

func (a *applier) joinWaiting() (*batch.Batch, error) {
	waiting, joined := a.waiting, &batch.Batch{Rows: a.waitingRows}
	a.waiting, a.waitingRows, a.waitingBytes = nil, 0, 0
	defer batch.ReleaseAll(waiting)
	if len(waiting) == 0 {
		return joined, nil
	}
	joined.Columns = make([]*batch.Vector, len(a.changes.Updated))
	err := a.each(len(joined.Columns), joined.Rows, func(column int) (err error) {
		pieces := make([]*batch.Vector, len(waiting))
		for i, each := range waiting {
			pieces[i] = each.Columns[column]
		}
		joined.Columns[column], err = batch.Concat(a.pool, a.fields[a.changes.Updated[column]].Type, pieces...)
		return err
	})
	if err != nil {
		joined.Release()
		return nil, err
	}
	return joined, nil
}

// patch updates those of a segment's chunks that a patch can serve, and lists the others.
func (w *writer) patch(u *segmentUpdate, ordinals []int, values *batch.Batch) error {
	m := u.marks
	slices.Sort(m.waiting)
	ids := newRowBits(m.rows.first, m.rows.end)
	u.places = make([]int32, len(m.waiting))
	for i, each := range m.waiting {
		ids.add(m.rows.first + int64(each>>32))
		u.places[i] = int32(each)
	}
	u.rows, m.waiting = ids.set(), nil
	target := w.own(u.position)
	target.dropIndexes(func(key []int) bool { return shareAny(key, ordinals) })
	for column, ordinal := range ordinals {
		from := target.chunks[ordinal].borrow()
		merged, err := w.mergePatch(from, ordinal, u, values.Columns[column])
		if merged == nil {
			if from.release(); err != nil {
				return err
			}
			u.large = append(u.large, column)
			continue
		}
		if from.patch != nil {
			from.patch.values.Release()
		}
		from.patch = merged
		target.set(ordinal, newChunk(from, target.rows, nil))
	}
	return nil
}

// mergePatch adds updates to a recipe's patch. It gives nil if the result would be too large.
func (w *writer) mergePatch(from recipe, ordinal int, u *segmentUpdate, values *batch.Vector) (*patch, error) {
	live, kept := u.marks.rows, noRows
	if from.patch != nil {
		kept = from.patch.rows.intersect(live).without(u.rows)
	}
	if count := kept.count + u.rows.count; count > patchRows || 2*count > live.count {
		return nil, nil
	}
	merged, err := batch.Gather(w.pool, values, u.places)
	if err != nil {
		return nil, err
	}
	defer merged.Release()
	rows := kept.union(u.rows)
	if kept.count > 0 {
		order := make([]int32, rows.count)
		for i, position := range rows.positions(u.rows) {
			order[position] = int32(i)
		}
		old := from.patch.rows.positions(kept)
		for i, position := range rows.positions(kept) {
			order[position] = int32(merged.Len) + old[i]
		}
		if merged, err = interleave(w.pool, merged, from.patch.values, order); err != nil {
			return nil, err
		}
		defer merged.Release()
	}
	if merged.SpelledBytes() > max(patchBytes, from.stats.Bytes/patchShare) {
		return nil, nil
	}
	return w.newPatch(ordinal, rows, merged)
}

// newPatch borrows the values.
func (w *writer) newPatch(ordinal int, rows *rowSet, values *batch.Vector) (*patch, error) {
	encoded, stats, err := w.encode(ordinal, rows.count, []*batch.Vector{values}, nil)
	if err != nil {
		encoded.Release()
		return nil, err
	}
	return &patch{rows: rows, values: encoded, stats: stats}, nil
}

// overlaying is the job that writes a chunk again, with the updates made.
func (w *writer) overlaying(u *segmentUpdate, ordinal int, values *batch.Vector) job {
	target := w.segments[u.position]
	work := w.rewriting(target, ordinal)
	work.bytes += values.OwnBytes() / int64(values.Len) * int64(len(u.places))
	work.pieces = func(int) ([]*batch.Vector, error) {
		updated, err := batch.Gather(w.pool, values, u.places)
		if err != nil || updated.Len == target.rows.count {
			return []*batch.Vector{updated}, err
		}
		defer updated.Release()
		old, err := w.column(target, ordinal, target.rows)
		if err != nil {
			return nil, err
		}
		defer old.Release()
		result, err := overlay(w.pool, old, target.rows.positions(u.rows), updated, nil)
		return []*batch.Vector{result}, err
	}
	return work
}
