package table

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Storage is where a stored table keeps its chunks. Each file holds those of one table.
type Storage struct {
	Folder *store.Folder

	// Unused is called, from any goroutine, once no version reads a file. A commit may still name it, as when the database closes.
	Unused func(store.FileID)
}

// file is reference-counted by the recipes whose base it holds.
type file struct {
	id         store.FileID
	bytes      int64 // of all the chunks that were written to it
	storage    *Storage
	references atomic.Int64
}

func (f *file) retain() *file {
	if f != nil {
		f.references.Add(1)
	}
	return f
}

func (f *file) release() {
	if f != nil && f.references.Add(-1) == 0 {
		f.storage.Unused(f.id)
	}
}

// file writes the slots' vectors to a new file, and gives their segments the stored chunks.
func (w *writer) file(slots []*slot) error {
	chunks := make([]*plan.Chunk, len(slots))
	for i, s := range slots {
		chunks[i] = plan.NewChunk(s.vector, s.stats)
	}
	stored, err := w.storage.Folder.Write(w.ctx, parallel.Resources{Pool: w.pool, Threads: w.threads}, chunks)
	if err != nil {
		return err
	}
	written := &file{id: stored[0].File(), storage: w.storage}
	for i, s := range slots {
		written.bytes += stored[i].Stats().FileBytes
		from := recipe{held: s.target.rows, stats: stored[i].Stats(), stored: stored[i], file: written.retain()}
		s.target.set(s.ordinal, newChunk(from, s.target.rows, nil))
	}
	w.filed.Store(true)
	return nil
}

// Files lists the files that the version reads.
func (t *Table) Files() []store.FileID {
	ids := map[store.FileID]bool{}
	for _, each := range t.segments {
		for _, c := range each.chunks {
			if c.file != nil {
				ids[c.file.id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

// Verify reads every stored chunk, and returns the first error of each column that has one.
func (t *Table) Verify(ctx context.Context, resources parallel.Resources) []error {
	r := reader{t, resources.Pool}
	var failures []error
	for ordinal := range t.columns {
		err := parallel.Each(ctx, resources.Threads, len(t.segments), func(i int) error {
			if c := t.segments[i].chunks[ordinal]; c.file != nil {
				return c.recipe.stored.Check(r.pool, r.label(ordinal))
			}
			return nil
		})
		if err != nil {
			failures = append(failures, err)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}
