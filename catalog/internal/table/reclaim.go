package table

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
)

// A segment or a file is written again once this part of it is waste. The first keeps a write's cost in proportion to
// what writes have touched. The second is for Compact.
const (
	toleratedWaste = 1.0 / 2
	compactedWaste = 1.0 / 16
)

// Compact makes a version with the same rows and ids, in which small segments are merged, and deleted rows and
// replaced chunks take little space.
func (t *Table) Compact(ctx context.Context, resources parallel.Resources) (*Table, error) {
	d := newDraft(ctx, resources, t.clone())
	err := d.mergeSegments(compactedWaste, true)
	if err == nil {
		err = d.emptyFiles(compactedWaste)
	}
	return d.result(err)
}

// reclaimAfter frees the space that a write has wasted too much of.
func (d *draft) reclaimAfter(previous *Table, deleted bool) error {
	if deleted {
		if err := d.mergeSegments(toleratedWaste, false); err != nil {
			return err
		}
	}
	if len(d.segments) < len(previous.segments) || d.sketchEdition != previous.sketchEdition {
		return d.emptyFiles(toleratedWaste)
	}
	return nil
}

// mergeSegments writes again each segment of which that part has been deleted, together with such neighbours as fit. A
// neighbour joins only if that no more than triples the work, or if all small segments are to be merged.
func (d *draft) mergeSegments(waste float64, all bool) error {
	wasteful := func(s *segment) bool { return float64(s.written-s.rows.count) >= waste*float64(s.written) }
	if !all && !slices.ContainsFunc(d.segments, wasteful) {
		return nil
	}
	return d.run(func(w *writer) (err error) {
		left := d.segments
		d.segments = make([]*segment, 0, len(left))
		defer func() { d.segments = append(d.segments, left...) }()
		for len(left) > 0 && err == nil {
			count, rows, bytes, needed := 1, left[0].rows.count, left[0].bytes(), wasteful(left[0])
			for ; count < len(left); count++ {
				next := left[count]
				cheap := needed && (wasteful(next) || next.rows.count <= 2*rows) || wasteful(next) && rows <= 2*next.rows.count
				if !all && !cheap || !d.fits(rows+next.rows.count, bytes+next.bytes(), next.rows.end-left[0].rows.first) {
					break
				}
				rows, bytes, needed = rows+next.rows.count, bytes+next.bytes(), true
			}
			merged := left[0]
			if needed {
				work := w.merging(left[:count], bytes)
				merged, err = work.target, w.write(work)
			}
			d.segments, left = append(d.segments, merged), left[count:]
		}
		return err
	})
}

// merging is the job that makes one segment of the live rows of several, which it releases.
func (w *writer) merging(segments []*segment, bytes int64) job {
	ids := newRowBits(segments[0].rows.first, segments[len(segments)-1].rows.end)
	for _, each := range segments {
		for index := each.rows.first >> 6; index<<6 < each.rows.end; index++ {
			ids.words[index-ids.firstWord] |= each.rows.word(index)
		}
	}
	work := job{target: newSegment(ids.set(), len(w.columns)), ordinals: w.ordinals(), bytes: bytes}
	work.pieces = func(ordinal int) (pieces []*batch.Vector, err error) {
		pieces = make([]*batch.Vector, len(segments))
		for i := 0; i < len(segments) && err == nil; i++ {
			pieces[i], err = w.column(segments[i], ordinal, segments[i].rows)
		}
		return pieces, err
	}
	work.done = func() {
		for _, each := range segments {
			each.release()
		}
	}
	return work
}

// emptyFiles moves the chunks out of each file of which that part is no longer read, so that it can be removed.
func (d *draft) emptyFiles(waste float64) error {
	if d.storage == nil {
		return nil
	}
	used := map[*file]int64{}
	for _, each := range d.segments {
		for _, c := range each.chunks {
			if c.file != nil {
				used[c.file] += c.Stats().FileBytes
			}
		}
	}
	type place struct{ position, ordinal int }
	var moved []place
	for position, each := range d.segments {
		for ordinal, c := range each.chunks {
			if c.file != nil && float64(c.file.bytes-used[c.file]) > waste*float64(c.file.bytes) {
				moved = append(moved, place{position, ordinal})
				d.own(position)
			}
		}
	}
	return d.run(func(w *writer) (err error) {
		for i := 0; i < len(moved) && err == nil; i++ {
			err = w.write(w.rewriting(d.segments[moved[i].position], moved[i].ordinal))
		}
		return err
	})
}
