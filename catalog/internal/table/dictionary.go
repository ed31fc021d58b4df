package table

import (
	"bytes"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// dictionary is the strings of a whole column, which may include some that no row has any more.
//
// It ascends, so a new string changes the codes in every segment. That work is left to the first scan: a write only
// starts a new dictionary, and later ones add to that until a scan has sealed it by using its codes.
type dictionary struct {
	references atomic.Int64
	pool       *mem.Pool

	mutex  sync.Mutex
	parts  []*batch.Vector // each ascends, and no two share a string; there is only one once it is sealed
	sealed bool
	codes  map[*batch.Vector][]int32 // for the entries of other dictionaries
}

// newDictionary is sealed.
func newDictionary(pool *mem.Pool, entries *batch.Vector) *dictionary {
	return (&dictionary{pool: pool, parts: []*batch.Vector{entries.Retain()}, sealed: true}).retain()
}

func (d *dictionary) retain() *dictionary {
	if d != nil {
		d.references.Add(1)
	}
	return d
}

func (d *dictionary) release() {
	if d != nil && d.references.Add(-1) == 0 {
		for _, part := range d.parts {
			part.Release()
		}
	}
}

// is reports whether codes of those entries are its own.
func (d *dictionary) is(entries *batch.Vector) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.sealed && d.parts[0] == entries
}

func (d *dictionary) size() (entries int, bytes int64) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, part := range d.parts {
		entries, bytes = entries+part.Len, bytes+part.Size()
	}
	return entries, bytes
}

// search finds where a string is or belongs in ascending entries.
func search(entries *batch.Vector, text []byte) (int, bool) {
	return sort.Find(entries.Len, func(i int) int { return bytes.Compare(text, entries.Bytes(i)) })
}

// with gives a reference to a dictionary that also has the vectors' strings. That may be d itself.
func (d *dictionary) with(vectors ...*batch.Vector) (*dictionary, error) {
	different := newInterner(false)
	for _, v := range vectors {
		for row := range v.Len {
			if !v.IsNull(row) {
				different.insert(v.Bytes(row), uint32(xxh3.Hash(v.Bytes(row))))
			}
		}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	var missing []int32
	for code := range int32(different.len()) {
		if !slices.ContainsFunc(d.parts, func(part *batch.Vector) bool { _, found := search(part, different.entry(code)); return found }) {
			missing = append(missing, code)
		}
	}
	if len(missing) == 0 {
		return d.retain(), nil
	}
	unsorted, _ := batch.Gather(&batch.Scratch{}, different.view(d.parts[0].Type), missing) // which cannot fail
	added, _, err := sortDictionary(d.pool, unsorted)
	if err != nil {
		return nil, err
	}
	if d.sealed {
		return (&dictionary{pool: d.pool, parts: []*batch.Vector{d.parts[0].Retain(), added}}).retain(), nil
	}
	// As in a binary counter, n small writes leave log n parts.
	d.parts = append(d.parts, added)
	for last := len(d.parts) - 1; last > 0 && d.parts[last-1].Len <= 2*d.parts[last].Len; last-- {
		if err := d.mergeLast(); err != nil {
			return nil, err
		}
	}
	return d.retain(), nil
}

func (d *dictionary) mergeLast() error {
	last := len(d.parts) - 1
	a, b := d.parts[last-1], d.parts[last]
	order := make([]int32, 0, a.Len+b.Len)
	taken := 0
	for row := range b.Len + 1 {
		upTo := a.Len
		if row < b.Len {
			upTo, _ = search(a, b.Bytes(row))
		}
		for ; taken < upTo; taken++ {
			order = append(order, int32(taken))
		}
		if row < b.Len {
			order = append(order, int32(a.Len+row))
		}
	}
	merged, err := interleave(d.pool, a, b, order)
	if err != nil {
		return err
	}
	a.Release()
	b.Release()
	merged.Ascending, d.parts = true, append(d.parts[:last-1], merged)
	return nil
}

// seal gives the entries, and the code of each entry of another dictionary, which may be nil.
func (d *dictionary) seal(other *batch.Vector) (entries *batch.Vector, codes []int32, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for len(d.parts) > 1 {
		if err := d.mergeLast(); err != nil {
			return nil, nil, err
		}
	}
	d.sealed, entries = true, d.parts[0]
	if codes = d.codes[other]; codes != nil || other == nil || other == entries {
		return entries, codes, nil
	}
	if d.codes == nil {
		d.codes = map[*batch.Vector][]int32{}
	}
	d.codes[other] = codesOf(entries, other)
	return entries, d.codes[other], nil
}

// codesOf finds strings among entries that have them all. A NULL gets the code 0.
func codesOf(entries, strings *batch.Vector) []int32 {
	codes, next := make([]int32, strings.Len), 0
	for row := range codes {
		if strings.IsNull(row) {
			continue
		}
		if text := strings.Bytes(row); next == entries.Len || !bytes.Equal(text, entries.Bytes(next)) {
			next, _ = search(entries, text)
		}
		codes[row] = int32(next)
		next++
	}
	return codes
}

// encodeRows gives the caller a vector's strings, which are all in the dictionary, as its codes.
func (d *dictionary) encodeRows(pool *mem.Pool, v *batch.Vector) (*batch.Vector, error) {
	entries, _, err := d.seal(nil)
	if err != nil {
		return nil, err
	}
	return withCodes(pool, v, entries, codesOf(entries, v))
}

// encode is encodeRows for a chunk, all the entries of whose own dictionary are in this one too.
func (d *dictionary) encode(pool *mem.Pool, v *batch.Vector) (*batch.Vector, error) {
	entries, codes, err := d.seal(v.Dict)
	switch {
	case err != nil:
		return nil, err
	case v.Dict == entries:
		return v.Retain(), nil
	case v.Dict == nil:
		return d.encodeRows(pool, v)
	}
	scratch, err := pool.Alloc(4 * v.Len)
	if err != nil {
		return nil, err
	}
	defer scratch.Release()
	rows := batch.Codes(mem.View[int32](scratch), v)
	for row, old := range rows {
		rows[row] = codes[max(old, 0)]
	}
	return withCodes(pool, v, entries, rows)
}

// withCodes makes a vector of the codes, with the type and the NULLs of v.
func withCodes(pool *mem.Pool, v, entries *batch.Vector, codes []int32) (*batch.Vector, error) {
	result := &batch.Vector{Type: v.Type, Storage: codeForm(entries.Len), Len: v.Len}
	if err := joinValues(pool, []*batch.Vector{{Storage: types.Int32, Len: v.Len, Values: mem.Of(codes)}}, result); err != nil {
		return nil, err
	}
	result.Validity, result.ValidityOffset, result.Dict = v.Validity.Retain(), v.ValidityOffset, entries.Retain()
	return result, nil
}
