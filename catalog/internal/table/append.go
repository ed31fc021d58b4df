package table

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
)

// A last segment this small is always rebuilt with the rows that are appended to it.
const (
	tinySegmentRows  = 128
	tinySegmentBytes = 64 << 10
)

// appender cuts rows into segments. They join the draft only at the end, so the others can be changed meanwhile.
type appender struct {
	*writer
	added []*segment

	pending      []*batch.Batch // owned, and less than a segment in all
	pendingRows  int
	pendingBytes int64
}

// weigh is about what rows take once their strings are spelled out.
func weigh(rows *batch.Batch) (bytes int64) {
	for _, v := range rows.Columns {
		bytes += max(v.OwnBytes(), v.RoughVariableBytes())
	}
	return bytes
}

// add borrows the rows.
func (a *appender) add(rows *batch.Batch) error {
	rowBytes := weigh(rows)/int64(max(rows.Rows, 1)) + 1
	for start := 0; start < rows.Rows; {
		room := min(int64(segmentRows-a.pendingRows), (a.segmentBytes()-a.pendingBytes)/rowBytes+1)
		count := min(rows.Rows-start, int(room))
		a.pending = append(a.pending, rows.Slice(start, start+count).Retain())
		a.pendingRows, a.pendingBytes = a.pendingRows+count, a.pendingBytes+int64(count)*rowBytes
		a.rows, a.nextID, start = a.rows+int64(count), a.nextID+int64(count), start+count
		if count == int(room) {
			if err := a.cut(a.pendingIDs()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *appender) pendingIDs() *rowSet { return rowRange(a.nextID-int64(a.pendingRows), a.nextID) }

// cut starts a segment of the pending rows, which have those ids.
func (a *appender) cut(ids *rowSet) error {
	work := joining(newSegment(ids, len(a.columns)), a.ordinals(), a.pending, a.pendingBytes)
	a.added, a.pending, a.pendingRows, a.pendingBytes = append(a.added, work.target), nil, 0, 0
	return a.write(work)
}

// end adds the segments to the draft.
func (a *appender) end() error {
	if a.pendingRows > 0 {
		ids, err := a.reopenTail()
		if err == nil {
			err = a.cut(ids)
		}
		if err != nil {
			return err
		}
	}
	a.segments, a.added = append(a.segments, a.added...), nil
	return a.finish()
}

// reopenTail merges small segments: while the last segment is no larger than the pending rows, it moves that segment's
// rows back among them. As in a binary counter, n small inserts then leave log n small segments, and rebuild each row
// log n times.
func (a *appender) reopenTail() (ids *rowSet, err error) {
	for ids = a.pendingIDs(); len(a.added) == 0 && len(a.segments) > 0; {
		last := a.segments[len(a.segments)-1]
		rows, bytes := last.rows.count, last.bytes()
		tiny := rows <= tinySegmentRows && bytes <= tinySegmentBytes
		if rows > 2*ids.count && !tiny || !a.fits(rows+ids.count, bytes+a.pendingBytes, ids.end-last.rows.first) {
			break
		}
		reopened, err := a.batch(last, a.ordinals(), last.rows)
		if err != nil {
			return nil, err
		}
		a.pending, a.pendingBytes, ids = slices.Insert(a.pending, 0, reopened), a.pendingBytes+bytes, last.rows.union(ids)
		a.segments = a.segments[:len(a.segments)-1]
		last.release()
	}
	return ids, nil
}

// fits reports whether one segment may have that many rows and bytes, over that span of ids.
func (d *draft) fits(rows int, bytes, span int64) bool {
	return rows <= segmentRows && bytes <= d.segmentBytes() && span <= maxSpan
}

// close frees what end has not taken, and returns the first error of the writer's jobs.
func (a *appender) close() error {
	err := a.abandon()
	batch.ReleaseAll(a.pending)
	for _, each := range a.added {
		each.release()
	}
	return err
}
