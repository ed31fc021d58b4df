package files

import (
	"container/list"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Records lie on the Go heap, which the pool does not count. So they may take 1/recordsShare of memory_limit, and at
// most maxRecordBytes.
const (
	recordsShare   = 32
	maxRecordBytes = 512 << 20
)

// Cache remembers an engine's files for as long as they are unchanged, so their columns need not be found again. It
// also keeps their plan.Chunks, which are the keys of decoded columns both here and in the GPU's cache. It is safe for
// concurrent use.
type Cache struct {
	pool *mem.Pool
	kept *hostcache.Cache

	mutex   sync.Mutex
	records map[recordKey]*list.Element
	byUse   list.List // of *record, the latest first
	bytes   int64
}

type recordKey struct {
	path, options string
	ofSource      bool // so path is all of those that a statement names
}

// record is one cache entry: a version of an indexed file, the types inferred for a CSV file, or all the sequential
// files of a source. It is reference-counted.
type record struct {
	format.Indexed
	findings format.Findings
	files    []*knownFile
	key      recordKey
	identity access.Identity
	bytes    int64

	references atomic.Int64
	mutex      sync.Mutex
	columns    map[columnKey][]*plan.Chunk // by segment
}

// columnKey identifies one column of a file, across all the sources that include the file. The type is part of it,
// since each source may widen the column differently.
type columnKey struct {
	ordinal            int // in the file's schema, or one of the constants below
	typeName, constant string
}

const (
	missing    = -1
	fromPath   = -2
	unreadable = -3
)

// NewCache makes an empty cache.
func NewCache(pool *mem.Pool) *Cache {
	return &Cache{pool: pool, kept: hostcache.New(pool), records: map[recordKey]*list.Element{}}
}

// Kept is where decoded columns lie. Stored tables share it.
func (c *Cache) Kept() *hostcache.Cache { return c.kept }

func newRecord(contents format.Indexed) *record {
	const chunkBytes = int64(unsafe.Sizeof(plan.Chunk{}) + unsafe.Sizeof(plan.Stats{}))
	r := &record{Indexed: contents, columns: map[columnKey][]*plan.Chunk{}}
	r.bytes = r.Size() + chunkBytes*int64(r.Segments()*len(r.Schema()))
	r.references.Store(1)
	return r
}

// find returns a new reference to the record of exactly this version of a file, or nil.
func (c *Cache) find(file *access.File, options string) *record {
	identity, cacheable := file.Identity()
	return c.findIf(recordKey{path: file.Path, options: options}, func(r *record) bool { return cacheable && r.identity == identity })
}

// findIf returns a reference to a record, or drops it if it is not current.
func (c *Cache) findIf(key recordKey, current func(*record) bool) *record {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	element := c.records[key]
	if element == nil {
		return nil
	}
	found := element.Value.(*record)
	if !current(found) {
		c.drop(element)
		return nil
	}
	c.byUse.MoveToFront(element)
	found.references.Add(1)
	return found
}

// add caches a new record, unless the file has changed since it was found, or could change without notice.
func (c *Cache) add(file *access.File, options string, r *record) {
	identity, cacheable := file.Identity()
	if !cacheable || file.Unchanged() != nil {
		return
	}
	r.key, r.identity = recordKey{path: file.Path, options: options}, identity
	c.insert(r)
}

func (c *Cache) insert(r *record) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.records[r.key] != nil {
		return
	}
	r.references.Add(1)
	c.records[r.key], c.bytes = c.byUse.PushFront(r), c.bytes+r.bytes
	for c.bytes > min(c.pool.Limit()/recordsShare, maxRecordBytes) {
		c.drop(c.byUse.Back())
	}
}

func (c *Cache) addFindings(file *access.File, options string, found format.Findings) {
	c.add(file, options, &record{findings: found, bytes: found.Size() + int64(unsafe.Sizeof(record{})) + int64(len(file.Path)+len(options))})
}

func (c *Cache) drop(element *list.Element) {
	r := c.byUse.Remove(element).(*record)
	delete(c.records, r.key)
	c.bytes -= r.bytes
	r.release()
}

// Clear forgets every file. Statements that are reading one go on.
func (c *Cache) Clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.byUse.Len() > 0 {
		c.drop(c.byUse.Back())
	}
}

// chunks gives a column's chunks, which it makes on first use.
func (r *record) chunks(key columnKey, claims func(segment int) plan.Stats) []*plan.Chunk {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	chunks, made := r.columns[key]
	if !made {
		chunks = make([]*plan.Chunk, r.Segments())
		stats := make([]plan.Stats, len(chunks))
		for segment := range chunks {
			stats[segment] = claims(segment)
			chunks[segment] = plan.NewChunk(nil, &stats[segment])
		}
		r.columns[key] = chunks
	}
	return chunks
}

// release ignores a nil record.
func (r *record) release() {
	if r == nil || r.references.Add(-1) > 0 {
		return
	}
	for _, chunks := range r.columns {
		for _, chunk := range chunks {
			chunk.Retire()
		}
	}
	for _, file := range r.files {
		for _, chunk := range file.chunks {
			chunk.Retire()
		}
	}
}
