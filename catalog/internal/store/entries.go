package store

import (
	"bytes"
	"maps"
	"slices"
	"sort"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// entryList builds an Ascending dictionary on the Go heap.
type entryList struct {
	text    []byte
	offsets []int64 // where each entry starts
}

func (l *entryList) add(entry []byte) {
	l.offsets, l.text = append(l.offsets, int64(len(l.text))), append(l.text, entry...)
}

func (l *entryList) vector(t types.Type) *batch.Vector {
	return &batch.Vector{
		Type: t, Storage: types.Bytes, Len: len(l.offsets), Ascending: true,
		Values: mem.Of(l.text), Offsets: mem.Of(append(l.offsets, int64(len(l.text)))),
	}
}

// mergeEntries unites two Ascending dictionaries. It returns the first itself if that lacks nothing.
func mergeEntries(a, b *batch.Vector) *batch.Vector {
	if _, complete := translationOf(b, a); complete {
		return a
	}
	merged := entryList{text: make([]byte, 0, a.Values.Len()+b.Values.Len()), offsets: make([]int64, 0, a.Len+b.Len+1)}
	i := 0
	for j := range b.Len {
		entry := b.Bytes(j)
		for ; i < a.Len && bytes.Compare(a.Bytes(i), entry) < 0; i++ {
			merged.add(a.Bytes(i))
		}
		if i == a.Len || !bytes.Equal(a.Bytes(i), entry) {
			merged.add(entry)
		}
	}
	for ; i < a.Len; i++ {
		merged.add(a.Bytes(i))
	}
	return merged.vector(a.Type)
}

// distinctEntries is an Ascending dictionary of a vector's strings, and each row's code in it.
func distinctEntries(v *batch.Vector) (*batch.Vector, translation) {
	codes := map[string]int32{}
	for row := range v.Len {
		if !v.IsNull(row) {
			if _, seen := codes[string(v.Bytes(row))]; !seen {
				codes[string(v.Bytes(row))] = 0
			}
		}
	}
	var entries entryList
	for code, text := range slices.Sorted(maps.Keys(codes)) {
		entries.add([]byte(text))
		codes[text] = int32(code)
	}
	byRow := make(translation, v.Len)
	for row := range byRow {
		if !v.IsNull(row) {
			byRow[row] = codes[string(v.Bytes(row))]
		}
	}
	return entries.vector(v.Type), byRow
}

// translation gives the new code for each old one. It is nil if they are all the same.
type translation []int32

// translationOf is from one Ascending dictionary to another. It gives up at the first entry that is missing.
func translationOf(from, to *batch.Vector) (codes translation, complete bool) {
	if from == to {
		return nil, true
	}
	codes = make(translation, from.Len)
	next := 0
	for code := range codes {
		entry, step := from.Bytes(code), 1
		for ; next+step <= to.Len && bytes.Compare(to.Bytes(next+step-1), entry) < 0; step *= 2 { // it is usually near
			next += step
		}
		at, found := sort.Find(min(step, to.Len-next), func(i int) int { return bytes.Compare(entry, to.Bytes(next+i)) })
		if !found {
			return nil, false
		}
		codes[code], next = int32(next+at), next+at+1
	}
	if next == len(codes) {
		return nil, true
	}
	return codes, true
}

// then is one translation of that many codes followed by another.
func (t translation) then(next translation, count int) translation {
	switch {
	case next == nil:
		return t
	case t == nil:
		return next[:count]
	}
	both := make(translation, len(t))
	for i, code := range t {
		both[i] = next[min(int(code), len(next)-1)]
	}
	return both
}

// apply gives v's rows as codes of the entries, in their narrowest form. The caller releases the result, which shares
// what it can with v.
func (t translation) apply(to batch.Allocator, v, entries *batch.Vector) (*batch.Vector, error) {
	coded := &batch.Vector{Type: v.Type, Storage: pages.CodeForm(entries), Len: v.Len, Validity: v.Validity, ValidityOffset: v.ValidityOffset, Dict: entries}
	if t == nil && coded.Storage == v.Storage {
		coded.Values = v.Values
		return coded.Retain(), nil
	}
	width := coded.Storage.Width()
	values, err := to.Alloc(v.Len * width)
	if err != nil {
		return nil, err
	}
	const step = 1024
	codes := make([]int32, min(v.Len, step))
	for start := 0; start < v.Len; start += step {
		some := codes[:min(step, v.Len-start)]
		batch.Convert(mem.Of(some), types.Int32, v.Slice(start, start+len(some)))
		for i := 0; i < len(some) && t != nil; i++ {
			some[i] = t[min(uint32(some[i]), uint32(len(t)-1))] // a code under a NULL is arbitrary
		}
		batch.Convert(values.Slice(start*width, values.Len()), coded.Storage, &batch.Vector{Storage: types.Int32, Len: len(some), Values: mem.Of(some)})
	}
	coded.Retain().Values = values
	return coded, nil
}
