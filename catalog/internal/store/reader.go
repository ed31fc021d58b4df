package store

import (
	"context"
	"sync"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Reader scans one version of a table that has stored chunks. It is safe for concurrent use.
type Reader struct {
	columns []column
	list    []plan.Segment
}

type column struct {
	folder   *Folder
	segments []plan.Segment // the table's own
	ordinal  int
	t        types.Type
	label    Label

	uniting sync.Once
	united  *union
}

// Reader takes the table's own segments. A chunk of theirs is stored, or has a Vector, or else is computed: the segment's
// Read then gives it, if asked for that column alone.
func (f *Folder) Reader(table string, fields []types.Field, own []plan.Segment) *Reader {
	r := &Reader{columns: make([]column, len(fields)), list: make([]plan.Segment, len(own))}
	for ordinal, field := range fields {
		r.columns[ordinal] = column{folder: f, segments: own, ordinal: ordinal, t: field.Type, label: Label{table, field.Name}}
	}
	wrappers := make([]segment, len(own))
	for i, each := range own {
		wrappers[i], r.list[i] = segment{each, r}, &wrappers[i]
	}
	return r
}

// Segments gives a plan.LateSegment for each of the table's own, with the same chunks.
func (r *Reader) Segments() []plan.Segment { return r.list }

// Dictionary is the Ascending dictionary whose codes all the Segments give for a column, or nil. The first call reads
// the dictionaries of the column's files.
func (r *Reader) Dictionary(ordinal int) *batch.Vector {
	if united := r.columns[ordinal].union(); united != nil {
		return united.entries
	}
	return nil
}

func (c *column) union() *union {
	c.uniting.Do(func() { c.united = c.unite() })
	return c.united
}

// readWhole gives one of the column's chunks as it is, for the caller to release.
func (c *column) readWhole(ctx context.Context, pool *mem.Pool, own plan.Segment) (*batch.Vector, error) {
	chunk := own.Chunk(c.ordinal)
	if stored := storedIn(chunk); stored != nil {
		return stored.Read(pool, c.label)
	}
	if chunk.Vector != nil {
		return chunk.Vector.Retain(), nil
	}
	var pieces []*batch.Vector
	defer func() { (&batch.Batch{Columns: pieces}).Release() }()
	err := own.Read(ctx, plan.ScanRequest{Ordinals: []int{c.ordinal}, Memory: pool}, func(rows *batch.Batch) error {
		pieces = append(pieces, rows.Columns[0].Slice(0, rows.Rows).Retain())
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(pieces) == 1:
		return pieces[0].Retain(), nil
	}
	return batch.Concat(pool, c.t, pieces...)
}

// segment implements plan.LateSegment.
type segment struct {
	plan.Segment
	reader *Reader
}

func (s *segment) Weight(_ context.Context, request plan.ScanRequest) (bytes int64, _ error) {
	for _, ordinal := range request.Ordinals {
		if chunk := s.Chunk(ordinal); chunk.Vector == nil {
			bytes += chunk.Stats().FileBytes + chunk.Stats().Bytes
		}
	}
	return bytes, nil
}

func (s *segment) Read(ctx context.Context, request plan.ScanRequest, emit func(*batch.Batch) error) error {
	return s.Blocks(ctx, plan.BlockRequest{ScanRequest: request, Rows: s.Rows()}, plan.WholeBlocks(len(request.Ordinals), emit))
}
