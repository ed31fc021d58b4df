package table

import (
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// chunk is one column of a segment. It is reference-counted by the segments that share it.
type chunk struct {
	*plan.Chunk
	rows       *rowSet
	dictionary *dictionary // if set, scans get its codes
	file       *file       // where its base is, unless that is in memory
	references atomic.Int64

	mutex  sync.Mutex
	recipe recipe // in memory, the first scan replaces it by its result
}

// recipe says how to compute a chunk: take its rows from a base, which may hold more, and lay a patch over them.
type recipe struct {
	held  *rowSet     // the base's rows
	stats *plan.Stats // and its statistics

	// The base is either a vector, or stored in a file.
	vector *batch.Vector
	stored *store.Chunk
	file   *file

	patch *patch // may be nil
}

// patch is the new values of a few rows, some of which may have been deleted since. Its strings are plain.
type patch struct {
	rows   *rowSet
	values *batch.Vector
	stats  *plan.Stats
}

func (r recipe) retain() recipe {
	if r.vector != nil {
		r.vector.Retain()
	}
	if r.patch != nil {
		r.patch.values.Retain()
	}
	r.file.retain()
	return r
}

func (r recipe) release() {
	r.vector.Release()
	if r.patch != nil {
		r.patch.values.Release()
	}
	r.file.release()
}

// newChunk takes over the recipe's references.
func newChunk(from recipe, rows *rowSet, codes *dictionary) *chunk {
	c := &chunk{rows: rows, dictionary: codes.retain(), file: from.file, recipe: from}
	c.references.Store(1)
	switch {
	case from.patch != nil || rows.count < from.held.count:
		c.Chunk = plan.NewChunk(nil, from.bounds(rows))
	case from.stored != nil:
		c.Chunk = from.stored.Chunk
	case codes == nil || codes.is(from.vector.Dict):
		c.Chunk = plan.NewChunk(from.vector, from.stats)
	default:
		c.Chunk = plan.NewChunk(nil, from.stats)
	}
	return c
}

// idChunk holds nothing, since listing the ids is as quick as reading them.
func idChunk(rows *rowSet) *chunk {
	c := &chunk{rows: rows, Chunk: plan.NewChunk(nil, &plan.Stats{
		Exact: true, HasRange: true, Min: value.Int(types.BigInt, rows.first), Max: value.Int(types.BigInt, rows.end-1),
		Ascending: true, Unique: true, Bytes: 4 * int64(rows.count),
	})}
	c.references.Store(1)
	return c
}

// release does nothing for nil, which a segment that was never filled has for its chunks.
func (c *chunk) release() {
	if c != nil && c.references.Add(-1) == 0 {
		c.Retire()
		c.recipe.release()
		c.dictionary.release()
	}
}

// borrow gives the recipe, which the caller must release.
func (c *chunk) borrow() recipe {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.recipe.retain()
}

// resolve gives the caller the values of a chunk in memory. They become its base, so the old one can be freed.
func (c *chunk) resolve(pool *mem.Pool) (*batch.Vector, error) {
	if c.Vector != nil {
		return c.Vector.Retain(), nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.Decoded.Load() {
		values, err := c.recipe.compute(pool, store.Label{}, c.rows, c.dictionary)
		if err != nil {
			return nil, err
		}
		c.recipe.release()
		c.recipe = recipe{held: c.rows, stats: c.Stats(), vector: values}
		c.Decoded.Store(true)
	}
	return c.recipe.vector.Retain(), nil
}

// bounds is what can be said of the result without computing it.
func (r recipe) bounds(rows *rowSet) *plan.Stats {
	stats := new(*r.stats)
	gone := int64(r.held.count - rows.count)
	stats.Loose, stats.NullsUnknown = true, stats.NullsUnknown || stats.Nulls > 0
	stats.Bytes -= stats.Bytes * gone / int64(r.held.count)
	if r.patch != nil {
		gone += int64(r.patch.rows.count)
		stats.Ascending, stats.Unique = false, false
		stats.NullsUnknown = stats.NullsUnknown || r.patch.stats.Nulls > 0
		stats.Widen(r.patch.stats)
	}
	if stats.Nulls = max(stats.Nulls-gone, 0); r.stored != nil {
		stats.CoreBytes = stats.Bytes
	}
	return stats
}

// compute gives the caller some of the rows. Strings come as codes of the dictionary, if one is given.
func (r recipe) compute(pool *mem.Pool, label store.Label, rows *rowSet, codes *dictionary) (*batch.Vector, error) {
	base, err := r.base(pool, label, rows)
	if err != nil {
		return nil, err
	}
	patched := noRows
	if r.patch != nil {
		patched = r.patch.rows.intersect(rows)
	}
	if patched.count == 0 && codes == nil {
		return base, nil
	}
	defer base.Release()
	if patched.count == 0 {
		return codes.encode(pool, base)
	}
	values, err := subset(pool, r.patch.values, r.patch.rows, patched)
	if err != nil {
		return nil, err
	}
	defer values.Release()
	return overlay(pool, base, rows.positions(patched), values, codes)
}

// base is those rows, without the patch.
func (r recipe) base(pool *mem.Pool, label store.Label, rows *rowSet) (*batch.Vector, error) {
	if r.stored == nil {
		return subset(pool, r.vector, r.held, rows)
	}
	if 2*rows.count < r.held.count {
		return r.stored.Gather(pool, label, r.held.positions(rows))
	}
	whole, err := r.stored.Read(pool, label)
	if err != nil {
		return nil, err
	}
	defer whole.Release()
	return subset(pool, whole, r.held, rows)
}
