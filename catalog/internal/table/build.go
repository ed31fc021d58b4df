package table

import (
	"context"
	"slices"
	"sync"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

const (
	chunkRows = 1 << 17

	// A last chunk below this size is always rebuilt with the rows that are appended to it.
	tinyChunkRows = 128
)

// builder makes the next version of a table.
type builder struct {
	parallel.Resources
	table     *Table
	interners []*interner // by column; nil for those that are not strings

	pending     []*batch.Batch // owned, and less than a chunk in all
	pendingRows int
	fresh       int // the table's chunks from this one on are the builder's own

	sketchMutex sync.Mutex
}

// Append returns a new version, with one reference, that holds t's rows and then the stream's.
// It may be called only on the newest version, and by one writer at a time.
func (t *Table) Append(ctx context.Context, resources parallel.Resources, rows execution.Stream) (*Table, error) {
	b := newBuilder(t, resources)
	defer b.close()
	if err := b.consume(ctx, rows); err != nil {
		return nil, err
	}
	if err := b.settleDictionaries(ctx, b.table.rows-t.rows); err != nil {
		return nil, err
	}
	if err := b.table.takeIndexes(ctx, resources.Pool, t); err != nil {
		return nil, err
	}
	b.table.Retain()
	return b.table, nil
}

func newBuilder(previous *Table, resources parallel.Resources) *builder {
	next := New(previous.definition)
	next.rows, next.chunks = previous.rows, slices.Clone(previous.chunks)
	for _, each := range next.chunks {
		each.references.Add(1)
	}
	b := &builder{Resources: resources, table: next, fresh: len(next.chunks), interners: make([]*interner, len(next.fields))}
	for ordinal, old := range previous.columns {
		next.columns[ordinal].credit, next.columns[ordinal].distinct = old.credit, new(sketch)
		if old.distinct != nil {
			*next.columns[ordinal].distinct = *old.distinct
		}
		if next.fields[ordinal].Type.Physical() == types.Bytes {
			b.interners[ordinal] = newInterner(previous.rows >= judgedRows && previous.chunks[0].Batch.Columns[ordinal].Dict != nil)
		}
	}
	return b
}

func (b *builder) close() {
	batch.ReleaseAll(b.pending)
	b.table.Release()
}

// consume cuts the stream into chunks, which other goroutines encode.
func (b *builder) consume(ctx context.Context, rows execution.Stream) (err error) {
	workers := parallel.NewGroup(ctx, b.Threads)
	defer func() {
		if failure := workers.Wait(); failure != nil {
			err = failure
		}
	}()
	for workers.Running() {
		next, err := rows.Next()
		if err != nil {
			return err
		}
		if next == nil {
			if b.pendingRows == 0 {
				return nil
			}
			b.reopenTail()
			return b.cut()()
		}
		b.add(next, workers)
	}
	return nil
}

func (b *builder) add(rows *batch.Batch, workers *parallel.Group) {
	defer rows.Release()
	b.table.rows += int64(rows.Rows)
	for start := 0; start < rows.Rows; {
		end := min(rows.Rows, start+chunkRows-b.pendingRows)
		b.pending = append(b.pending, rows.Slice(start, end).Retain())
		b.pendingRows += end - start
		start = end
		if b.pendingRows == chunkRows {
			workers.Go(b.cut())
		}
	}
}

// reopenTail puts the last chunks back among the pending rows while they are no larger. As in a
// binary counter, n small inserts leave log n small chunks and rebuild each row log n times.
func (b *builder) reopenTail() {
	for b.fresh > 0 && b.fresh == len(b.table.chunks) {
		last := b.table.chunks[b.fresh-1]
		if rows := last.Batch.Rows; rows > max(2*b.pendingRows, tinyChunkRows) || rows+b.pendingRows > chunkRows {
			return
		}
		b.pending = slices.Insert(b.pending, 0, last.Batch.Retain())
		b.pendingRows += last.Batch.Rows
		b.fresh--
		b.table.chunks = b.table.chunks[:b.fresh]
		last.release()
	}
}

// cut adds a chunk for the pending rows, and returns the work of filling it.
func (b *builder) cut() func() error {
	pieces, width := b.pending, len(b.table.fields)
	target := newChunk(&batch.Batch{Rows: b.pendingRows, Columns: make([]*batch.Vector, width)}, make([]plan.Stats, width))
	b.table.chunks = append(b.table.chunks, target)
	b.pending, b.pendingRows = nil, 0
	return func() error {
		defer batch.ReleaseAll(pieces)
		for ordinal := range width {
			if err := b.fill(target, ordinal, pieces); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *builder) fill(target *chunk, ordinal int, pieces []*batch.Batch) error {
	definition := b.table.definition.Columns[ordinal]
	e := encoder{
		pool:   b.Pool,
		result: &batch.Vector{Type: definition.Type, Storage: definition.Type.Physical(), Len: target.Batch.Rows},
		stats:  &target.Stats[ordinal],
	}
	target.Batch.Columns[ordinal] = e.result // the chunk owns whatever is allocated, even on failure
	for _, piece := range pieces {
		e.pieces = append(e.pieces, piece.Columns[ordinal])
		e.stats.Nulls += int64(piece.Columns[ordinal].NullCount())
	}
	if definition.NotNull && e.stats.Nulls > 0 {
		return sqlerr.New(sqlerr.Constraint, "NOT NULL constraint failed: %s.%s", b.table.Name(), definition.Name)
	}
	if err := e.encode(b.interners[ordinal]); err != nil {
		return err
	}
	b.sketchMutex.Lock()
	defer b.sketchMutex.Unlock()
	b.table.columns[ordinal].distinct.merge(&e.distinct)
	return nil
}
