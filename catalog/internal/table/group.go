package table

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// A group this small stays inline: in memory, and in the table's records. A file would cost two more syncs.
const (
	inlineRows  = 2048
	inlineBytes = 256 << 10
)

// group is new chunks that share their dictionaries, and their file if they get one.
type group struct {
	writer  *writer
	workers *parallel.Group
	bytes   int64

	// By ordinal.
	slots     [][]*slot
	interners []*interner // nil for columns that are not strings
}

// slot is a chunk in the making.
type slot struct {
	target  *segment
	ordinal int
	vector  *batch.Vector // until the group ends, codes are the interner's, and have no Dict
	stats   *plan.Stats
}

func (g *group) add(s *slot) {
	g.slots[s.ordinal] = append(g.slots[s.ordinal], s)
	if g.interners[s.ordinal] == nil && g.writer.fields[s.ordinal].Type.Physical() == types.Bytes {
		g.interners[s.ordinal] = newInterner(g.writer.coded[s.ordinal] && g.writer.proves)
	}
}

func (g *group) fill(s *slot, source func(ordinal int) ([]*batch.Vector, error)) error {
	pieces, err := source(s.ordinal)
	defer func() {
		for _, piece := range pieces {
			piece.Release()
		}
	}()
	if err == nil {
		s.vector, s.stats, err = g.writer.encode(s.ordinal, s.target.rows.count, pieces, g.interners[s.ordinal])
	}
	return err
}

func (g *group) release() {
	for _, s := range slices.Concat(g.slots...) {
		s.vector.Release()
	}
}

// end waits for the encoding, and puts the chunks in their segments.
func (g *group) end(tableRows int64) error {
	defer g.release()
	if err := g.workers.Wait(); err != nil {
		return err
	}
	if err := g.settleDictionaries(tableRows); err != nil {
		return err
	}
	if err := g.codeLargeColumns(tableRows); err != nil {
		return err
	}
	slots := slices.Concat(g.slots...)
	if !g.writer.inline && !fitInline(slots) {
		return g.writer.file(slots)
	}
	for _, s := range slots {
		s.target.set(s.ordinal, newChunk(recipe{held: s.target.rows, stats: s.stats, vector: s.vector.Retain()}, s.target.rows, nil))
	}
	return nil
}

func fitInline(slots []*slot) bool {
	var bytes int64
	for _, s := range slots {
		if s.vector.Len > inlineRows {
			return false
		}
		bytes += s.vector.SpelledBytes()
	}
	return bytes <= inlineBytes
}

// recoding turns one column's interned codes into those of a sorted dictionary, or into plain strings.
type recoding struct {
	interned *batch.Vector
	sorted   *batch.Vector // nil to make plain strings
	codes    []int32       // the sorted code for each interned one
}

func (g *group) settleDictionaries(tableRows int64) error {
	w := g.writer
	var ordinals []int
	var interned []*slot
	var rows int
	for ordinal, entries := range g.interners {
		before := len(interned)
		for i := 0; entries != nil && i < len(g.slots[ordinal]); i++ {
			if s := g.slots[ordinal][i]; s.vector.Storage != types.Bytes {
				interned, rows = append(interned, s), rows+s.vector.Len
			}
		}
		if len(interned) > before {
			ordinals = append(ordinals, ordinal)
		}
	}
	recodings := make([]recoding, len(g.interners))
	defer func() {
		for _, each := range recodings {
			each.sorted.Release()
		}
	}()
	err := w.each(len(ordinals), rows, func(i int) (err error) {
		recodings[ordinals[i]], err = g.planRecoding(ordinals[i], tableRows)
		return err
	})
	if err != nil {
		return err
	}
	return w.each(len(interned), rows, func(i int) error { return recodings[interned[i].ordinal].apply(w.pool, interned[i]) })
}

func (g *group) planRecoding(ordinal int, tableRows int64) (r recoding, err error) {
	entries, distinct := g.interners[ordinal], new(sketch)
	for code := range int32(entries.len()) {
		distinct.add(xxh3.Hash(entries.entry(code)))
	}
	g.writer.count(ordinal, distinct)
	if entries.len() == 0 { // a code under a NULL should still index an entry
		entries.insert(nil, uint32(xxh3.Hash(nil)))
	}
	var served int64 // the rows that the dictionary is to serve
	for _, s := range g.slots[ordinal] {
		served += int64(s.vector.Len)
	}
	if g.writer.coded[ordinal] {
		served = max(served, tableRows)
	}
	r.interned = entries.view(g.writer.fields[ordinal].Type)
	if worthCoding(entries.len(), served) && !entries.refused.Load() {
		r.sorted, r.codes, err = sortDictionary(g.writer.pool, r.interned)
	}
	return r, err
}

// apply recodes a slot, and completes its statistics.
func (r recoding) apply(pool *mem.Pool, s *slot) (err error) {
	old := s.vector
	defer old.Release()
	if s.stats.Dictionary = r.sorted != nil; s.stats.Dictionary {
		s.vector, err = r.recode(pool, old, s.stats)
	} else {
		coded := *old
		coded.Dict, s.vector = r.interned, &batch.Vector{Type: old.Type, Len: old.Len, Validity: old.Validity.Retain()}
		err = (&encoder{pool: pool, pieces: []*batch.Vector{&coded}, result: s.vector, stats: s.stats}).plainStrings()
	}
	if err == nil {
		s.stats.Ascending = s.stats.Ascending && s.stats.Nulls == 0
		s.stats.Bytes = int64(s.vector.Validity.Len() + s.vector.Values.Len() + s.vector.Offsets.Len())
	}
	return err
}

func (r recoding) recode(pool *mem.Pool, old *batch.Vector, stats *plan.Stats) (*batch.Vector, error) {
	scratch, err := pool.Alloc(4 * old.Len)
	if err != nil {
		return nil, err
	}
	defer scratch.Release()
	batch.Convert(scratch, types.Int32, old)
	if least, greatest, ascending := r.translate(mem.View[int32](scratch), validityOf(old)); stats.HasRange {
		stats.Min, stats.Max, stats.Ascending = r.sorted.Value(int(least)), r.sorted.Value(int(greatest)), ascending
	}
	return withCodes(pool, old, r.sorted, mem.View[int32](scratch))
}

func (r recoding) translate(codes []int32, validity bitmap) (least, greatest int32, ascending bool) {
	least = int32(r.sorted.Len)
	var descents int32
	for row, old := range codes {
		if validity.isNull(row) {
			codes[row] = 0
			continue
		}
		code := r.codes[old]
		least, greatest = min(least, code), max(greatest, code)
		descents |= greatest ^ code
		codes[row] = code
	}
	return least, greatest, descents == 0
}
