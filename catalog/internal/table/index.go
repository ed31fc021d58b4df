package table

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// A table has no index of its own. A key is looked for in each segment whose statistics allow it: by bisection if the
// key's first column ascends there, else through the segment's hash index, or by hashing its rows until it has one.
// An index belongs to a segment, so all the versions that share the segment share it.

const (
	scansBeforeIndex = 2

	// rowsPerProbe is how many rows can be hashed in the time of one look in an index.
	rowsPerProbe = 8

	// longestRun is the most rows that may share a value, for bisection to be of use.
	longestRun = 1024
)

// keyIndex finds a segment's rows by one key. It may also list rows that have been deleted since.
type keyIndex struct {
	ordinals []int
	scans    int // made for want of it

	slots  mem.Span // absent until it is built; each has some bits of a hash, above the row's id less origin
	origin int64
	idMask uint32
}

func (s *segment) dropIndexes(stale func(ordinals []int) bool) {
	s.indexes = slices.DeleteFunc(s.indexes, func(index keyIndex) bool {
		if !stale(index.ordinals) {
			return false
		}
		index.slots.Release()
		return true
	})
}

// match is a row whose key has the hash of one that was looked for.
type match struct {
	probe   int // the key's number
	segment int // among those searched
	id      int64

	keys *batch.Batch // has the row's key, at row
	row  int
}

// search calls found for each match in the segments, which p's hints allow. Calls for different segments may overlap.
func (d *draft) search(p *probe, segments []*segment, found func(match) error) error {
	work := len(segments) * len(p.hashes)
	for i := 0; i < len(segments) && work <= littleWork; i++ {
		if segments[i].index(p.ordinals, false).slots.Len() == 0 {
			work += segments[i].rows.count
		}
	}
	return d.each(len(segments), work, func(i int) error {
		s := segments[i]
		rows, err := d.candidates(p, s)
		if err != nil || rows.count == 0 {
			return err
		}
		return d.hashRows(s, p.ordinals, rows, func(keys *batch.Batch, hashes []uint64, ids []int64) error {
			for row, hash := range hashes {
				if row%warmedKeys == 0 && p.values == nil {
					p.warm(hashes[row:])
				}
				for number := range p.matching(hash) {
					if err := found(match{probe: number, segment: i, id: ids[row], keys: keys, row: row}); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

// hashRows lends the keys of some rows, with their hashes and ids.
func (r reader) hashRows(s *segment, ordinals []int, rows *rowSet, use func(keys *batch.Batch, hashes []uint64, ids []int64) error) error {
	keys, err := r.batch(s, ordinals, rows)
	if err != nil {
		return err
	}
	defer keys.Release()
	memory, err := r.pool.Alloc(16 * rows.count)
	if err != nil {
		return err
	}
	defer memory.Release()
	hashes, ids := mem.View[uint64](memory)[:rows.count], mem.View[int64](memory)[rows.count:]
	hashKeys(hashes, keys)
	listIDs(ids, rows)
	return use(keys, hashes, ids)
}

// candidates gives those of a segment's rows that may have one of the keys.
func (d *draft) candidates(p *probe, s *segment) (*rowSet, error) {
	if len(p.hashes)*rowsPerProbe > s.rows.count {
		return s.rows, nil
	}
	if len(p.hints) > 0 && p.hints[0].Among != nil {
		if rows, err := d.bisect(s, p.hints[0]); rows != nil || err != nil {
			return rows, err
		}
	}
	index := s.index(p.ordinals, true)
	if index.slots.Len() == 0 {
		if index.scans <= scansBeforeIndex || !d.hasRoomForIndex() {
			return s.rows, nil
		}
		if err := d.build(&index, s); err != nil {
			return nil, err
		}
		index = s.adopt(index)
	}
	var ids []int64
	slots := mem.View[uint32](index.slots)
	for _, hash := range p.hashes {
		for slot := int(hash) & (len(slots) - 1); slots[slot] != 0; slot = (slot + 1) & (len(slots) - 1) {
			if (slots[slot]^uint32(hash>>32))&^index.idMask == 0 {
				ids = append(ids, index.origin+int64(slots[slot]&index.idMask))
			}
		}
	}
	return setOf(ids).intersect(s.rows), nil
}

func setOf(ids []int64) *rowSet {
	if len(ids) == 0 {
		return noRows
	}
	b := newRowBits(slices.Min(ids), slices.Max(ids)+1)
	for _, id := range ids {
		b.add(id)
	}
	return b.set()
}

// hasRoomForIndex keeps indexes from taking the memory that queries need. A stored table may have any number of segments.
func (d *draft) hasRoomForIndex() bool {
	if d.storage != nil {
		return d.pool.Used() < d.pool.Limit()/8
	}
	return d.pool.Used() < d.pool.Limit()/4*3
}

// bisect finds the rows that have one of a hint's values. It gives nil if the column does not lend itself to that.
func (r reader) bisect(s *segment, hint plan.Hint) (*rowSet, error) {
	c := s.chunks[hint.Ordinal]
	if !c.Stats().Ascending || c.file != nil && !hint.Value.Type.Physical().IsInteger() { // strings take long to decode
		return nil, nil
	}
	from := c.borrow()
	defer from.release()
	values, err := from.base(r.pool, r.label(hint.Ordinal), from.held)
	if err != nil {
		return nil, err
	}
	defer values.Release()
	rows := noRows
	for _, wanted := range hint.Among {
		start, found := sort.Find(values.Len, func(row int) int { return value.Compare(wanted, values.Value(row)) })
		if !found {
			continue
		}
		count := sort.Search(values.Len-start, func(i int) bool { return value.Compare(wanted, values.Value(start+i)) < 0 })
		if count > longestRun {
			return nil, nil
		}
		rows = rows.union(rowRange(from.held.at(start), from.held.at(start+count-1)+1))
	}
	return rows.intersect(s.rows), nil
}

// index gives what the segment has for a key, and may count one more use.
func (s *segment) index(ordinals []int, use bool) keyIndex {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	index := s.indexOf(ordinals)
	if use {
		index.scans++
	}
	return *index
}

func (s *segment) indexOf(ordinals []int) *keyIndex {
	at := slices.IndexFunc(s.indexes, func(index keyIndex) bool { return slices.Equal(index.ordinals, ordinals) })
	if at < 0 {
		at, s.indexes = len(s.indexes), append(s.indexes, keyIndex{ordinals: ordinals})
	}
	return &s.indexes[at]
}

// adopt keeps an index, unless another statement built one meanwhile. It returns the one that is kept.
func (s *segment) adopt(built keyIndex) keyIndex {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	index := s.indexOf(built.ordinals)
	if index.slots.Len() == 0 {
		*index = built
	} else {
		built.slots.Release()
	}
	return *index
}

func (r reader) build(index *keyIndex, s *segment) error {
	return r.hashRows(s, index.ordinals, s.rows, func(_ *batch.Batch, hashes []uint64, ids []int64) (err error) {
		if index.slots, err = r.pool.Zeroed(4 << bits.Len(uint(len(ids)+len(ids)/2))); err != nil {
			return err
		}
		index.origin = s.rows.first - 1 // so that no slot in use is zero
		index.idMask = 1<<bits.Len64(uint64(s.rows.end-index.origin)) - 1
		slots := mem.View[uint32](index.slots)
		for row, hash := range hashes {
			if hash == noKey {
				continue
			}
			slot := int(hash) & (len(slots) - 1)
			for slots[slot] != 0 {
				slot = (slot + 1) & (len(slots) - 1)
			}
			slots[slot] = uint32(hash>>32)&^index.idMask | uint32(ids[row]-index.origin)
		}
		return nil
	})
}
