package table

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
)

// unite gives the column's new and patched chunks the dictionary of the others, or leaves the column without one. If
// all chunks are new it starts afresh.
func (d *draft) unite(ordinal int, allNew bool) error {
	col := &d.columns[ordinal]
	old := col.dictionary
	defer func() { old.release() }()
	if col.dictionary = nil; allNew {
		old.release()
		if old = nil; d.segments[0].chunks[ordinal].isCoded() {
			old = newDictionary(d.pool, d.segments[0].chunks[ordinal].Vector.Dict)
		}
	}
	if old == nil {
		return nil
	}
	var added []*batch.Vector
	for _, each := range d.segments {
		if each.isShared() { // so this write has not touched it
			continue
		}
		switch c := each.chunks[ordinal]; {
		case c.dictionary == old:
		case c.recipe.patch != nil && c.file == nil: // no other version has it, so it needs no lock
			added = append(added, c.recipe.patch.values)
		case !c.isCoded():
			return nil
		case !old.is(c.Vector.Dict) && !slices.Contains(added, c.Vector.Dict):
			added = append(added, c.Vector.Dict)
		}
	}
	before, _ := old.size()
	united, err := old.with(added...)
	if err != nil {
		return err
	}
	if entries, bytes := united.size(); entries > before && (!worthCoding(entries, d.rows) || bytes > maxDictionaryBytes) {
		united.release()
		return nil
	}
	col.dictionary = united
	for position, each := range d.segments {
		if united == old && each.isShared() {
			continue
		}
		if c := each.chunks[ordinal]; c.dictionary != united {
			recoded := newChunk(c.borrow(), c.rows, united)
			d.own(position).set(ordinal, recoded)
		}
	}
	return nil
}

func (c *chunk) isCoded() bool { return c.Vector != nil && c.Vector.Dict != nil }
