package table

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

const segmentRows = 1 << 17

// segment is a run of a table's rows. It is reference-counted by the versions that share it, so a write takes one
// reference for each segment, and not one for each buffer. Only a version that has it alone may change it.
type segment struct {
	rows       *rowSet
	written    int      // how many rows it had when it was written; the others have been deleted
	chunks     []*chunk // one for each column, and then that of the row ids
	references atomic.Int64

	mutex   sync.Mutex
	indexes []keyIndex
}

// newSegment has no chunks for the columns yet.
func newSegment(rows *rowSet, columns int) *segment {
	s := &segment{rows: rows, written: rows.count, chunks: make([]*chunk, columns+1)}
	s.chunks[columns] = idChunk(rows)
	s.references.Store(1)
	return s
}

func (s *segment) clone() *segment {
	copied := &segment{rows: s.rows, written: s.written, chunks: slices.Clone(s.chunks)}
	copied.references.Store(1)
	for _, each := range copied.chunks {
		each.references.Add(1)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	copied.indexes = slices.Clone(s.indexes)
	for _, index := range copied.indexes {
		index.slots.Retain()
	}
	return copied
}

func (s *segment) release() {
	if s.references.Add(-1) > 0 {
		return
	}
	for _, each := range s.chunks {
		each.release()
	}
	for _, index := range s.indexes {
		index.slots.Release()
	}
}

func (s *segment) isShared() bool { return s.references.Load() > 1 }

// set replaces a chunk, and takes over the new one's reference.
func (s *segment) set(ordinal int, c *chunk) {
	s.chunks[ordinal].release()
	s.chunks[ordinal] = c
}

// keep deletes all rows but those.
func (s *segment) keep(rows *rowSet) {
	s.rows = rows
	last := len(s.chunks) - 1
	for ordinal, old := range s.chunks[:last] {
		s.set(ordinal, newChunk(old.borrow(), rows, old.dictionary))
	}
	s.set(last, idChunk(rows))
}

func (s *segment) isStored() bool {
	return slices.ContainsFunc(s.chunks, func(c *chunk) bool { return c.file != nil })
}

// bytes is about what its columns take in memory.
func (s *segment) bytes() (total int64) {
	for _, each := range s.chunks[:len(s.chunks)-1] {
		total += each.Stats().Bytes
	}
	return total
}

// reader reads one version's chunks.
type reader struct {
	table *Table
	pool  *mem.Pool
}

func (r reader) label(ordinal int) store.Label {
	return store.Label{Table: r.table.Name(), Column: r.table.fields[ordinal].Name}
}

// column gives the caller some of a segment's rows. It leaves the chunk as it is, so strings come in any encoding.
func (r reader) column(s *segment, ordinal int, rows *rowSet) (*batch.Vector, error) {
	if ordinal == len(r.table.columns) {
		return rows.vector(r.pool)
	}
	from := s.chunks[ordinal].borrow()
	defer from.release()
	return from.compute(r.pool, r.label(ordinal), rows, nil)
}

// batch is column for several.
func (r reader) batch(s *segment, ordinals []int, rows *rowSet) (*batch.Batch, error) {
	return collect(rows.count, ordinals, func(ordinal int) (*batch.Vector, error) { return r.column(s, ordinal, rows) })
}

func collect(rows int, ordinals []int, column func(ordinal int) (*batch.Vector, error)) (_ *batch.Batch, err error) {
	result := &batch.Batch{Rows: rows, Columns: make([]*batch.Vector, len(ordinals))}
	for i, ordinal := range ordinals {
		if result.Columns[i], err = column(ordinal); err != nil {
			result.Release()
			return nil, err
		}
	}
	return result, nil
}

// scannedSegment implements plan.Segment.
type scannedSegment struct {
	*segment
	table *Table
}

func (s *scannedSegment) Rows() int { return s.rows.count }

func (s *scannedSegment) Chunk(ordinal int) *plan.Chunk { return s.chunks[ordinal].Chunk }

func (s *scannedSegment) Read(_ context.Context, request plan.ScanRequest, emit func(*batch.Batch) error) error {
	r := reader{s.table, request.Memory}
	rows, err := collect(s.rows.count, request.Ordinals, func(ordinal int) (*batch.Vector, error) {
		if c := s.chunks[ordinal]; c.file == nil && ordinal < len(s.table.columns) {
			return c.resolve(r.pool)
		}
		return r.column(s.segment, ordinal, s.rows)
	})
	if err != nil {
		return err
	}
	defer rows.Release()
	return emit(rows)
}

func (s *scannedSegment) Weight(context.Context, plan.ScanRequest) (int64, error) { return 0, nil }

func (s *scannedSegment) Pages(_ context.Context, ordinals []int) ([]*pages.Chunk, error) {
	return make([]*pages.Chunk, len(ordinals)), nil
}
