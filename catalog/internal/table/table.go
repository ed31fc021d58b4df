// Package table keeps tables in host memory, as immutable versions made of immutable chunks.
//
// A write builds the next version beside the current one, sharing the chunks that it leaves alone,
// so readers need no lock and a failed write changes nothing. Chunks are encoded on all cores while
// the rows stream in: integers narrowed, repetitive strings as codes, statistics measured.
package table

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/schema"
	"github.com/gsql/gsql/internal/types"
)

var lastVersion atomic.Uint64

// Table is one version of a table. It is reference-counted and implements plan.Table.
type Table struct {
	definition *schema.Definition
	fields     []types.Field
	version    uint64
	rows       int64
	chunks     []*chunk
	columns    []column
	listed     func() []*plan.Chunk // chunks, as planning asks for them many times

	// indexes belong to the newest version alone, and only its one writer touches them.
	indexes []*keyIndex

	references atomic.Int64
	mutex      sync.Mutex // guards the two below
	retired    bool
	onRetire   []func()
}

// column is what a version knows of a column beyond its chunks.
type column struct {
	distinct *sketch // nil until the column has rows
	credit   int64   // how many rows may be recoded to keep one dictionary
	stats    func() plan.Stats
	zones    func() *plan.Zones
}

// chunk counts the versions that share it, so that a write costs one count a chunk, not one a buffer.
type chunk struct {
	plan.Chunk
	references atomic.Int64
}

func newChunk(rows *batch.Batch, stats []plan.Stats) *chunk {
	created := &chunk{Chunk: plan.Chunk{Batch: rows, Stats: stats}}
	created.references.Store(1)
	return created
}

func (c *chunk) release() {
	if c.references.Add(-1) == 0 {
		c.Batch.Release()
	}
}

// New makes an empty table with one reference.
func New(definition *schema.Definition) *Table {
	t := &Table{
		definition: definition,
		fields:     definition.Fields(),
		version:    lastVersion.Add(1),
		columns:    make([]column, len(definition.Columns)),
	}
	t.listed = sync.OnceValue(t.list)
	for ordinal := range t.columns {
		t.columns[ordinal].stats = sync.OnceValue(func() plan.Stats { return t.measure(ordinal) })
		t.columns[ordinal].zones = sync.OnceValue(func() *plan.Zones { return plan.NewZones(t.Chunks(), ordinal) })
	}
	t.references.Store(1)
	return t
}

// Retain takes a reference.
func (t *Table) Retain() { t.references.Add(1) }

// Release gives a reference up. The last one retires the version.
func (t *Table) Release() {
	if t.references.Add(-1) > 0 {
		return
	}
	t.mutex.Lock()
	t.retired = true
	t.mutex.Unlock()
	for _, retired := range t.onRetire {
		retired()
	}
	for _, each := range t.chunks {
		each.release()
	}
	for _, index := range t.indexes {
		index.slots.Release()
	}
}

// OnRetire implements plan.Table.
func (t *Table) OnRetire(retired func()) {
	t.mutex.Lock()
	late := t.retired
	if !late {
		t.onRetire = append(t.onRetire, retired)
	}
	t.mutex.Unlock()
	if late {
		retired()
	}
}

// Name implements plan.Source.
func (t *Table) Name() string { return t.definition.Name }

// Schema implements plan.Source.
func (t *Table) Schema() []types.Field { return t.fields }

// Rows implements plan.Source.
func (t *Table) Rows() (count int64, exact bool) { return t.rows, true }

// Stats implements plan.Source.
func (t *Table) Stats(ordinal int) plan.Stats { return t.columns[ordinal].stats() }

// Version implements plan.Table.
func (t *Table) Version() uint64 { return t.version }

// Chunks implements plan.Table.
func (t *Table) Chunks() []*plan.Chunk { return t.listed() }

func (t *Table) list() []*plan.Chunk {
	chunks := make([]*plan.Chunk, len(t.chunks))
	for i, each := range t.chunks {
		chunks[i] = &each.Chunk
	}
	return chunks
}

// Zones implements plan.Table.
func (t *Table) Zones(ordinal int) *plan.Zones { return t.columns[ordinal].zones() }

// Open implements plan.Source. Each chunk is a part.
func (t *Table) Open(_ context.Context, request plan.ScanRequest) (plan.Scanner, error) {
	return &scanner{left: plan.Hinted(t, request.Hints), request: request}, nil
}

type scanner struct {
	left    []*plan.Chunk
	request plan.ScanRequest
}

func (s *scanner) Next(context.Context) (plan.Part, error) {
	for len(s.left) > 0 {
		next := s.left[0]
		s.left = s.left[1:]
		if next != nil {
			return func(_ context.Context, emit func(*batch.Batch) error) error {
				return emit(next.Batch.Select(s.request.Ordinals))
			}, nil
		}
	}
	return nil, nil
}

func (s *scanner) Close() {}
