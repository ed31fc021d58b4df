// Package hostcache keeps decoded columns of files and of stored tables in host memory, for as long as queries can spare it.
package hostcache

import (
	"container/list"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Turn numbers the readers that a cache serves, from 1, in the order of their starting. A reader is a statement's
// source of files, or the scan of one stored segment.
type Turn = uint64

// Cache holds decoded columns in the pool's spare memory, by their chunks. It is safe for concurrent use.
//
// The least recently used is evicted first. But a new column may displace only those that have not been used since the
// new one was last read from its file. Otherwise a repeated scan that does not fit would evict each column just before
// it needed that column again.
type Cache struct {
	pool  *mem.Pool
	turns atomic.Uint64

	mutex    sync.Mutex
	lastRead map[*plan.Chunk]Turn // of every chunk that is watched
	columns  map[*plan.Chunk]*Column
	byUse    list.List // of *Column, the latest first
}

// Column may be evicted at any time, even while it is being filled.
type Column struct {
	chunk  *plan.Chunk
	use    *list.Element   // nil once it is evicted
	pieces []*batch.Vector // in order, with gaps until it is whole
	starts []int64         // the first row of each piece; nil until it is whole
}

// New makes the one cache of a pool.
func New(pool *mem.Pool) *Cache {
	k := &Cache{pool: pool, lastRead: map[*plan.Chunk]Turn{}, columns: map[*plan.Chunk]*Column{}}
	pool.SetEvictor(k.evictOldest)
	return k
}

// Pool is whose spare memory the cache uses.
func (k *Cache) Pool() *mem.Pool { return k.pool }

// NextTurn starts a reader.
func (k *Cache) NextTurn() Turn { return k.turns.Add(1) }

// NoteRead records that a reader has decoded a chunk.
func (k *Cache) NoteRead(chunk *plan.Chunk, by Turn) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if chunk.Watch(k) {
		k.lastRead[chunk] = by
	}
}

// LastReader is the last reader that decoded the chunk, or 0 if none has.
func (k *Cache) LastReader(chunk *plan.Chunk) Turn {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.lastRead[chunk]
}

// From gives a column from that row to the end of a piece, or nil if it is not kept. The caller releases it soon,
// since evicting it frees nothing until then.
func (k *Cache) From(chunk *plan.Chunk, row int64, by Turn) *batch.Vector {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	column := k.columns[chunk]
	if column == nil || column.starts == nil {
		return nil
	}
	k.lastRead[chunk] = by
	k.byUse.MoveToFront(column.use)
	at, exact := slices.BinarySearch(column.starts, row)
	if !exact {
		at--
	}
	piece := column.pieces[at]
	return piece.Slice(int(row-column.starts[at]), piece.Len).Retain()
}

// MakeRoom reports whether that many bytes fit. It may evict only the columns whose last use was before the given
// turn.
func (k *Cache) MakeRoom(bytes int64, before Turn) bool {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for k.pool.Spare()+bytes > k.pool.SpareLimit() {
		oldest := k.byUse.Back()
		if oldest == nil || bytes > k.pool.SpareLimit() || k.lastRead[oldest.Value.(*Column).chunk] >= before {
			return false
		}
		k.evict(oldest.Value.(*Column))
	}
	return true
}

// Begin starts a column, unless it is kept or being filled already. Call Finish or Abandon.
func (k *Cache) Begin(chunk *plan.Chunk, by Turn) *Column {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.columns[chunk] != nil || !chunk.Watch(k) {
		return nil
	}
	column := &Column{chunk: chunk}
	column.use, k.columns[chunk], k.lastRead[chunk] = k.byUse.PushFront(column), column, by
	return column
}

// Add takes over the piece at that position, which has rows. It reports false if the column has been evicted.
func (k *Cache) Add(column *Column, position int, piece *batch.Vector) bool {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if column.use == nil {
		piece.Release()
		return false
	}
	for len(column.pieces) <= position {
		column.pieces = append(column.pieces, nil)
	}
	column.pieces[position] = piece
	return true
}

// Finish says that all of a column's pieces have been added.
func (k *Cache) Finish(column *Column) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	column.pieces = slices.DeleteFunc(column.pieces, func(piece *batch.Vector) bool { return piece == nil })
	if len(column.pieces) == 0 {
		k.evict(column)
		return
	}
	var rows int64
	for _, piece := range column.pieces {
		column.starts, rows = append(column.starts, rows), rows+int64(piece.Len)
	}
	column.chunk.Decoded.Store(true)
}

// Abandon drops a column that will not be finished. It ignores nil.
func (k *Cache) Abandon(column *Column) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.evict(column)
}

// Forget implements plan.Watcher.
func (k *Cache) Forget(chunk *plan.Chunk) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.evict(k.columns[chunk])
	delete(k.lastRead, chunk)
}

func (k *Cache) evictOldest() bool {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	oldest := k.byUse.Back()
	if oldest != nil {
		k.evict(oldest.Value.(*Column))
	}
	return oldest != nil
}

// evict ignores a column that is nil or has gone.
func (k *Cache) evict(column *Column) {
	if column == nil || column.use == nil {
		return
	}
	k.byUse.Remove(column.use)
	delete(k.columns, column.chunk)
	column.chunk.Decoded.Store(false)
	for _, piece := range column.pieces {
		piece.Release()
	}
	*column = Column{}
}

// Memory is a batch.Allocator for a column that was last read in the given turn.
type Memory struct {
	Cache    *Cache
	LastRead Turn
}

// Alloc evicts what MakeRoom may, and otherwise fails with mem.ErrNoSpare.
func (m Memory) Alloc(size int) (mem.Span, error) {
	if !m.Cache.MakeRoom(int64(mem.SizeClass(size)), m.LastRead) {
		return mem.Span{}, mem.ErrNoSpare
	}
	return m.Cache.pool.AllocSpare(size)
}
