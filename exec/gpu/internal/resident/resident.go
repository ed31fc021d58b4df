// Package resident keeps tables' columns in device memory between queries.
//
// A resident column is contiguous, with one width and one dictionary, so that one launch covers all
// its chunks. Columns that no query is using give way, least recently used first, when an
// allocation needs room, and a table's go when it is retired.
package resident

import (
	"sync"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

// Cache is safe for concurrent use.
type Cache struct {
	mutex  sync.Mutex
	tables map[uint64]map[int]*column // by version, then ordinal
	clock  int64
}

type column struct {
	loading sync.Mutex // held by the one query that uploads it

	// Guarded by the cache's mutex.
	vector  *batch.Vector // nil while it is not resident
	users   int
	lastUse int64
	retired bool
}

// New makes the device's cache, before its first query.
func New(d *device.Device) *Cache {
	c := &Cache{tables: map[uint64]map[int]*column{}}
	d.OnPressure(c.evict)
	return c
}

// Has reports whether a column is resident.
func (c *Cache) Has(table plan.Table, ordinal int) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := c.tables[table.Version()][ordinal]
	return entry != nil && entry.vector != nil
}

// Columns gives whole columns of a table, and uploads those that are not resident. They belong to
// the scope, and are not evicted until it closes.
func (c *Cache) Columns(q *device.Queue, table plan.Table, ordinals []int) *batch.Batch {
	out := &batch.Batch{Columns: make([]*batch.Vector, len(ordinals))}
	for _, chunk := range table.Chunks() {
		out.Rows += chunk.Batch.Rows
	}
	if out.Rows > batch.MaxRows {
		q.Fail(sqlerr.New(sqlerr.Resource, "%d rows are more than the %d that a column on the GPU holds", out.Rows, batch.MaxRows))
	}
	if q.Scouting() { // it needs only their form, and must not touch the cache
		if out.Rows == 0 {
			q.Fail(device.ErrScouted)
			return out
		}
		return columns.Upload(q, selected(table.Chunks(), ordinals))
	}
	// All are claimed first, so that uploading one does not evict another.
	for i, entry := range c.claim(q, table, ordinals) {
		out.Columns[i] = c.fetch(q, entry, func(q *device.Queue) *batch.Vector {
			if q.Err() != nil || out.Rows == 0 {
				return columns.Nulls(q, table.Schema()[ordinals[i]].Type, out.Rows)
			}
			return columns.Upload(q, selected(table.Chunks(), ordinals[i:i+1])).Columns[0]
		})
	}
	return out
}

func selected(chunks []*plan.Chunk, ordinals []int) []*batch.Batch {
	batches := make([]*batch.Batch, len(chunks))
	for i, chunk := range chunks {
		batches[i] = chunk.Batch.Select(ordinals)
	}
	return batches
}

func (c *Cache) claim(q *device.Queue, table plan.Table, ordinals []int) []*column {
	version, entries := table.Version(), make([]*column, len(ordinals))
	c.mutex.Lock()
	byOrdinal, known := c.tables[version]
	if !known {
		byOrdinal = map[int]*column{}
		c.tables[version] = byOrdinal
	}
	for i, ordinal := range ordinals {
		if byOrdinal[ordinal] == nil {
			byOrdinal[ordinal] = &column{}
		}
		entries[i] = byOrdinal[ordinal]
		c.clock++
		entries[i].lastUse = c.clock
		entries[i].users++
	}
	c.mutex.Unlock()

	if !known {
		table.OnRetire(func() { c.retire(version) })
	}
	q.Defer(func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, entry := range entries {
			entry.users--
		}
	})
	return entries
}

func (c *Cache) fetch(q *device.Queue, entry *column, upload func(*device.Queue) *batch.Vector) *batch.Vector {
	entry.loading.Lock()
	defer entry.loading.Unlock()
	c.mutex.Lock()
	v := entry.vector
	if v != nil {
		q.KeepVector(v)
	}
	c.mutex.Unlock()
	if v != nil {
		return v
	}

	v = upload(q) // without the mutex, which eviction needs
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if q.Err() == nil && !entry.retired {
		entry.vector = v.Retain()
	}
	return v
}

func (c *Cache) evict() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var oldest *column
	for _, byOrdinal := range c.tables {
		for _, entry := range byOrdinal {
			if entry.vector != nil && entry.users == 0 && (oldest == nil || entry.lastUse < oldest.lastUse) {
				oldest = entry
			}
		}
	}
	if oldest == nil {
		return false
	}
	oldest.vector.Release()
	oldest.vector = nil
	return true
}

func (c *Cache) retire(version uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.drop(version)
}

func (c *Cache) drop(version uint64) {
	for _, entry := range c.tables[version] {
		entry.vector.Release()
		entry.vector, entry.retired = nil, true
	}
	delete(c.tables, version)
}

// Close gives every column up. Those that scopes still hold stay valid.
func (c *Cache) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for version := range c.tables {
		c.drop(version)
	}
}
