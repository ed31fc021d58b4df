package plan

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
)

// Segment is an immutable run of a source's rows: a table's, or a row group of a Parquet file. It is
// the unit of skipping, of reading and of caching, and is safe for concurrent use.
//
// A segment's rows never change, so whatever is cached of it stays true. A version of a table that deletes or
// updates some of them has another segment in its place, with new chunks for the columns that differ.
type Segment interface {
	Rows() int

	// Chunk is one column, by its position in the source's schema.
	Chunk(ordinal int) *Chunk

	// Read is the segment's Part. The cores do the decoding.
	Read(ctx context.Context, request ScanRequest, emit func(*batch.Batch) error) error

	// Weight is about the host memory that Read holds.
	Weight(ctx context.Context, request ScanRequest) (int64, error)

	// Pages describes the columns as they are stored, for a device to decode. It gives nil for each
	// that only Read can decode, or that is damaged, since Read then words the error.
	Pages(ctx context.Context, ordinals []int) ([]*pages.Chunk, error)
}

// Chunk is one column of one segment. Its address is its identity, by which caches know it: the same values
// keep the same Chunk through writes to other rows, and whatever the column's name or position.
type Chunk struct {
	// Vector holds the values if they were in host memory from the start. Otherwise the segment's Read decodes or
	// computes them. Chunks of one column may differ in encoding.
	Vector *batch.Vector

	// Stored is set if the values are in a database's file. Only the catalog knows what it is.
	Stored any

	// Decoded says that the values have been decoded or computed, and are in host memory for now.
	Decoded atomic.Bool

	stats atomic.Pointer[Stats]

	mutex    sync.Mutex
	retired  bool
	watchers []Watcher
}

// Watcher is a cache of chunks.
type Watcher interface {
	// Forget is called once no statement can read the chunk any more.
	Forget(chunk *Chunk)
}

// NewChunk takes statistics that nobody changes once the chunk is in use. The vector may be nil.
func NewChunk(vector *batch.Vector, stats *Stats) *Chunk {
	created := &Chunk{Vector: vector}
	created.stats.Store(stats)
	return created
}

// Stats must not be changed.
func (c *Chunk) Stats() *Stats { return c.stats.Load() }

// Revise replaces what a file claimed, or left unsaid, by what decoding it has shown.
func (c *Chunk) Revise(stats *Stats) { c.stats.Store(stats) }

// Watch asks to hear of the chunk's retirement, and reports false if that is past. Asking twice is as asking once.
func (c *Chunk) Watch(watcher Watcher) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.retired && !slices.Contains(c.watchers, watcher) {
		c.watchers = append(c.watchers, watcher)
	}
	return !c.retired
}

// Retire is called by the chunk's owner.
func (c *Chunk) Retire() {
	c.mutex.Lock()
	watchers := c.watchers
	c.retired, c.watchers = true, nil
	c.mutex.Unlock()
	for _, watcher := range watchers {
		watcher.Forget(c)
	}
}
