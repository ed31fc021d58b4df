package store

import (
	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// A cached chunk keeps its file's dictionary alive, uncounted. So it is cached only if that is no larger than this.
const mostKeptDictionaryBytes = 64 << 10

// openColumn is a chunk while a segment is scanned. It is opened when a row of it is first wanted, and then has either
// its whole vector or its stored bytes.
type openColumn struct {
	*column
	chunk *plan.Chunk

	whole    *batch.Vector
	isCached bool
	encoded  loaded
	entries  *batch.Vector // what its codes stand for, if it is stored as codes or the column has a union
}

func (c *openColumn) close() {
	c.whole.Release()
	c.encoded.release()
}

// open prefers the cache. Caching a stored chunk means decoding even the rows that the scan would skip, into memory that
// the processor does not hold, so that waits until it is read a second time.
func (b *block) open(c *openColumn) (err error) {
	if c.whole != nil || c.encoded.Chunk != nil {
		return nil
	}
	cache, stored, united := c.folder.cache, storedIn(c.chunk), c.union()
	if united != nil {
		c.entries = united.entries
	} else if stored != nil {
		if c.entries, err = stored.entries(b.request.Memory, c.label); err != nil {
			return err
		}
	}
	if c.chunk.Vector != nil {
		return b.readWhole(c)
	}
	if b.turn == 0 {
		b.turn = cache.NextTurn()
	}
	if c.fromCache(b.turn) {
		return nil
	}
	lastRead := cache.LastReader(c.chunk)
	cache.NoteRead(c.chunk, b.turn)
	if stored == nil || united != nil && stored.dictionary == nil {
		err = b.readWhole(c)
	} else {
		c.encoded, err = stored.load(b.request.Memory, c.label, &stored.extent)
	}
	if err == nil && (lastRead != 0 || stored == nil) && (united != nil || c.entries == nil || c.entries.Size() <= mostKeptDictionaryBytes) {
		c.keep(hostcache.Memory{Cache: cache, LastRead: lastRead}, b.own.Rows(), b.turn)
	}
	return err
}

func (b *block) readWhole(c *openColumn) error {
	v, err := c.readWhole(b.ctx, b.request.Memory, b.own)
	if c.whole = v; err == nil && c.union() != nil {
		defer v.Release()
		c.whole, err = c.union().recode(b.request.Memory, c.chunk, v)
	}
	return err
}

// fromCache drops codes that were cached for another version's dictionary.
func (c *openColumn) fromCache(turn hostcache.Turn) bool {
	cached := c.folder.cache.From(c.chunk, 0, turn)
	if cached == nil {
		return false
	}
	if c.entries != nil && cached.Dict != c.entries {
		cached.Release()
		c.folder.cache.Forget(c.chunk)
		return false
	}
	c.whole, c.isCached = cached, true
	return true
}

// keep caches the chunk if there is room. An error is left for the scan to find, if it concerns its rows.
func (c *openColumn) keep(to hostcache.Memory, rows int, turn hostcache.Turn) {
	if !to.Cache.MakeRoom(c.chunk.Stats().Bytes, to.LastRead) {
		return
	}
	kept := to.Cache.Begin(c.chunk, turn)
	if kept == nil {
		return
	}
	var v *batch.Vector
	var err error
	if c.whole != nil {
		v, err = batch.Copy(to, c.whole)
	} else {
		v, err = c.decode(to, 0, rows)
	}
	if err != nil {
		to.Cache.Abandon(kept)
		return
	}
	c.close()
	c.whole, c.isCached, c.encoded = v.Retain(), true, loaded{}
	to.Cache.Add(kept, 0, v)
	to.Cache.Finish(kept)
}

// decode gives rows of the stored bytes, for the caller to release.
func (c *openColumn) decode(to batch.Allocator, start, end int) (*batch.Vector, error) {
	v, err := c.encoded.Decode(to, start, end)
	if err != nil {
		return nil, storedIn(c.chunk).failure(c.label, err)
	}
	if united := c.union(); united != nil {
		defer v.Release()
		return united.recode(to, c.chunk, v)
	}
	v.Dict = c.entries
	return v, nil
}
