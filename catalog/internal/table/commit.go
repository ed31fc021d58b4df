package table

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// history is how a version came from the last one that was committed.
type history struct {
	since    *commit
	firstNew int64 // the rows from this id on were inserted since
	edits    *edit // the latest, or nil
}

// edit is what one statement did, other than inserting.
type edit struct {
	earlier          *edit
	deleted, updated []*rowSet
	ordinals         []int // that it updated
	altered          bool
}

// commit points to later ones only, so it is freed once no version is as old. It need not list deleted rows, since
// they are missing from the newest version.
type commit struct {
	edits *edit
	next  *commit
}

// Commit makes the version that publishes t's changes. Newest is the one that is published now, or nil if the table is
// new. If others have committed since t's changes began, these are made again on newest, or fail with a Conflict error.
// Calls for one table must not overlap. If the result is not published, it is as if there had been no call.
func (t *Table) Commit(ctx context.Context, resources parallel.Resources, newest *Table) (next *Table, err error) {
	if newest == nil || newest.history.since == t.history.since {
		next = t.clone()
	} else if next, err = t.replay(ctx, resources, newest); err != nil {
		return nil, err
	}
	made := &commit{edits: next.history.edits}
	if newest != nil {
		newest.history.since.next = made
	}
	next.history = history{since: made, firstNew: next.nextID}
	return next, nil
}

func (t *Table) conflict(format string, args ...any) error {
	err := sqlerr.New(sqlerr.Conflict, "transaction conflict in table %q: another transaction "+format, append([]any{t.Name()}, args...)...)
	err.Hint = "The transaction was rolled back. Run it again."
	return err
}

// replay makes t's changes on a newer version. It deletes, then updates and then inserts, so that each step leaves a
// subset of the final rows, whose keys are unique if the final ones are.
func (t *Table) replay(ctx context.Context, resources parallel.Resources, newest *Table) (*Table, error) {
	next := newest.clone()
	if t.history.edits == nil && t.nextID == t.history.firstNew {
		return next, nil
	}
	steps, err := t.changesFor(newest, reader{t, resources.Pool})
	for i := 0; i < len(steps) && err == nil; i++ {
		var after *Table
		if after, _, err = next.Apply(ctx, resources, steps[i]); err == nil {
			next.Release()
			next = after
		}
	}
	if err == nil {
		return next, nil
	}
	if next.Release(); sqlerr.Is(err, sqlerr.Constraint) {
		return nil, t.conflict("added the same key: %s", err)
	}
	return nil, err
}

// changesFor gives t's changes as streams, unless they conflict with those that led to newest.
func (t *Table) changesFor(newest *Table, r reader) ([]change.Stream, error) {
	old := rowRange(0, t.history.firstNew)
	touched := slices.Repeat([]*rowSet{noRows}, len(newest.segments)) // by position in newest
	var ordinals []int
	for e := t.history.edits; e != nil; e = e.earlier {
		if e.altered {
			return nil, t.conflict("changed the table that this one alters")
		}
		for _, rows := range slices.Concat(e.deleted, e.updated) {
			rows = rows.intersect(old)
			missing := rows.count
			for position, common := range newest.overlapping(rows) {
				touched[position], missing = touched[position].union(common), missing-common.count
			}
			if missing > 0 {
				return nil, t.conflict("deleted a row that this one changes")
			}
		}
		if len(e.updated) > 0 {
			ordinals = append(ordinals, e.ordinals...)
		}
	}
	if err := t.checkCommits(newest, touched); err != nil {
		return nil, err
	}

	var deleted, updated, inserted []selection
	for _, rows := range touched {
		gone := rows
		for position, kept := range t.overlapping(rows) {
			updated, gone = append(updated, selection{t.segments[position], kept}), gone.without(kept)
		}
		if gone.count > 0 {
			deleted = append(deleted, selection{rows: gone})
		}
	}
	for position, rows := range t.overlapping(rowRange(t.history.firstNew, t.nextID)) {
		inserted = append(inserted, selection{t.segments[position], rows})
	}
	slices.Sort(ordinals)
	ordinals, rowID := slices.Compact(ordinals), []int{len(t.columns)}
	return []change.Stream{
		{Action: change.Delete, Rows: &selections{r, rowID, deleted}},
		{Action: change.Update, Rows: &selections{r, append(rowID, ordinals...), updated}, Updated: ordinals},
		{Action: change.Insert, Rows: &selections{r, t.ordinals(), inserted}},
	}, nil
}

// checkCommits looks for a conflict in the commits that t has not seen.
func (t *Table) checkCommits(newest *Table, touched []*rowSet) error {
	for c := t.history.since; c != newest.history.since; {
		if c = c.next; c == nil {
			return t.conflict("replaced the table")
		}
		for e := c.edits; e != nil; e = e.earlier {
			if e.altered {
				return t.conflict("altered the table")
			}
			for _, rows := range e.updated {
				for position, common := range newest.overlapping(rows) {
					if touched[position].intersect(common).count > 0 {
						return t.conflict("updated a row that this one changes")
					}
				}
			}
		}
	}
	return nil
}

// selection is some rows of a segment.
type selection struct {
	segment *segment
	rows    *rowSet
}

// selections is a backend.Stream of columns of those rows. For their ids alone no segment is needed.
type selections struct {
	reader   reader
	ordinals []int
	left     []selection
}

func (s *selections) Next() (*batch.Batch, error) {
	if len(s.left) == 0 {
		return nil, nil
	}
	next := s.left[0]
	s.left = s.left[1:]
	return s.reader.batch(next.segment, s.ordinals, next.rows)
}

func (*selections) Close() {}
