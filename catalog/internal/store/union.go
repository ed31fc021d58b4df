package store

import (
	"context"
	"weak"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Each file has dictionaries of its own, so that it is written and removed by itself. Executors want one for the whole
// column, whose codes they can group and compare. So the files' dictionaries are united when the column is first used,
// with the strings of any chunks that are in no file.
const (
	mostUnionEntries = 1 << 20

	// Unions lie on the Go heap, which the pool does not count. One, and all that it is made from, may take this share of
	// memory_limit. So may all those that a folder remembers.
	unionShare = 16

	// Plain strings are coded row by row, so they may be no more than this, nor more than the rows that are coded already.
	mostPlainRows = 1 << 17
	fewPlainRows  = 1 << 12 // which are always allowed
)

// union is the dictionary of one version of a column. It is immutable.
type union struct {
	entries *batch.Vector
	members map[any]*member // by *dictionary for stored codes, and otherwise by *plan.Chunk
	bytes   int64
}

// member says how a file's dictionary, or a chunk, maps to the union.
type member struct {
	codes translation
	count int                        // of its own entries
	byRow bool                       // codes has each row's, since the chunk is plain
	own   weak.Pointer[batch.Vector] // the dictionary that a coded chunk had
}

func memberKey(chunk *plan.Chunk) any {
	if stored := storedIn(chunk); stored != nil && stored.dictionary != nil {
		return stored.dictionary
	}
	return chunk
}

// uniter makes a union from that of an earlier version, and so reads only what is new. If that adds no string the
// entries stay the same vector, and whatever is cached of their codes stays valid.
type uniter struct {
	column  *column
	pool    *mem.Pool
	earlier *union
	next    *union
	fresh   map[*member]*batch.Vector // the entries of each that the earlier union lacks
}

// unite gives nil for a column that is better left without one dictionary. So it does for one that cannot be read, since
// a scan reports that if it needs those rows.
func (c *column) unite() *union {
	if c.t.Physical() != types.Bytes {
		return nil
	}
	u := &uniter{column: c, pool: c.folder.cache.Pool(), earlier: c.folder.lastUnion(c.label), next: &union{members: map[any]*member{}}, fresh: map[*member]*batch.Vector{}}
	if !u.mayFit() || !u.listMembers() || !u.merge() {
		return nil
	}
	c.folder.remember(c.label, u.next)
	return u.next
}

// mayFit judges by statistics and references alone. It also drops an earlier union that has grown stale.
func (u *uniter) mayFit() bool {
	var codedRows, plainRows, keptEntries int
	var bytes int64
	seen := map[any]bool{}
	for _, segment := range u.column.segments {
		chunk := segment.Chunk(u.column.ordinal)
		stored, key := storedIn(chunk), memberKey(chunk)
		if chunk.Stats().Dictionary {
			codedRows += segment.Rows()
		} else {
			plainRows += segment.Rows()
		}
		if seen[key] {
			continue
		}
		if seen[key] = true; u.earlier != nil && u.earlier.members[key] != nil {
			keptEntries += u.earlier.members[key].count
		}
		if stored != nil && stored.dictionary != nil {
			bytes += stored.dictionary.textBytes + 12*int64(stored.dictionary.rows)
		}
	}
	if u.earlier != nil && (u.earlier.entries.Len > 2*keptEntries || !u.earlier.entries.Type.Equal(u.column.t)) {
		u.earlier = nil
	}
	return plainRows <= min(max(codedRows, fewPlainRows), mostPlainRows) && bytes <= u.pool.Limit()/unionShare
}

func (u *uniter) listMembers() bool {
	for _, segment := range u.column.segments {
		chunk := segment.Chunk(u.column.ordinal)
		key := memberKey(chunk)
		m := u.next.members[key]
		if m == nil && u.earlier != nil && u.earlier.members[key] != nil {
			m = new(*u.earlier.members[key])
		}
		if m == nil {
			if m = u.newMember(segment, chunk); m == nil {
				return false
			}
		}
		u.next.members[key] = m
	}
	return true
}

func (u *uniter) newMember(segment plan.Segment, chunk *plan.Chunk) *member {
	m := &member{}
	var entries *batch.Vector
	if stored := storedIn(chunk); stored != nil && stored.dictionary != nil {
		if entries, _ = stored.entries(u.pool, u.column.label); entries == nil {
			return nil
		}
	} else {
		v, err := u.column.readWhole(context.Background(), u.pool, segment)
		if err != nil {
			return nil
		}
		defer v.Release()
		if entries = storedDictionary(v); entries != nil {
			m.own = weak.Make(entries)
			if entries, err = onHeap(entries); err != nil {
				return nil
			}
		} else if m.byRow = true; v.SpelledBytes() <= u.pool.Limit()/unionShare {
			entries, m.codes = distinctEntries(v)
		} else {
			return nil
		}
	}
	m.count, u.fresh[m] = entries.Len, entries
	if u.next.bytes += entries.Size(); u.next.bytes > u.pool.Limit()/unionShare {
		return nil
	}
	return m
}

// onHeap copies a dictionary that its chunk may free.
func onHeap(entries *batch.Vector) (*batch.Vector, error) {
	copied, err := batch.Copy(new(batch.Scratch), entries)
	if err == nil {
		copied.Ascending = true
	}
	return copied, err
}

func (u *uniter) merge() bool {
	entries := new(entryList).vector(u.column.t)
	if u.earlier != nil {
		entries = u.earlier.entries
	}
	for _, each := range u.fresh {
		if entries = mergeEntries(entries, each); entries.Len > mostUnionEntries {
			return false
		}
	}
	var shifted translation
	if u.earlier != nil {
		shifted, _ = translationOf(u.earlier.entries, entries)
	}
	u.next.entries, u.next.bytes = entries, entries.Size()
	for _, m := range u.next.members {
		next := shifted
		if own := u.fresh[m]; own != nil {
			next, _ = translationOf(own, entries)
		}
		m.codes = m.codes.then(next, m.count)
		u.next.bytes += 4 * int64(len(m.codes))
	}
	return entries.Len > 0
}

// recode gives a whole chunk as codes of the union. The caller releases the result.
func (u *union) recode(to batch.Allocator, chunk *plan.Chunk, v *batch.Vector) (*batch.Vector, error) {
	m := u.members[memberKey(chunk)]
	byRow := m.codes
	switch {
	case m.byRow:
	case memberKey(chunk) != chunk || v.Dict != nil && v.Dict == m.own.Value():
		return m.codes.apply(to, v, u.entries)
	default: // a computed chunk may come with a new dictionary each time
		if own := storedDictionary(v); own != nil {
			if codes, complete := translationOf(own, u.entries); complete {
				return codes.apply(to, v, u.entries)
			}
		}
		own, ownCodes := distinctEntries(v)
		codes, _ := translationOf(own, u.entries)
		byRow = ownCodes.then(codes, own.Len)
	}
	codes := &batch.Vector{Type: v.Type, Storage: types.Int32, Len: v.Len, Validity: v.Validity, ValidityOffset: v.ValidityOffset, Values: mem.Of(byRow)}
	return translation(nil).apply(to, codes, u.entries)
}

func (f *Folder) lastUnion(label Label) *union {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.unions[label]
}

func (f *Folder) remember(label Label, latest *union) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.unions, label)
	room := f.cache.Pool().Limit()/unionShare - latest.bytes
	for other, each := range f.unions {
		if room -= each.bytes; room < 0 {
			delete(f.unions, other)
		}
	}
	f.unions[label] = latest
}
