package keys

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Table numbers distinct keys from 1, in order of first appearance. It uses the low 32 bits of a
// hash, which leaves the others to choose a partition. Call Release.
type Table struct {
	memory *mem.Pool
	count  int

	// A slot is the hash above the key's number, or 0. Probing is linear, and under half are taken.
	slots column.Array[uint64]

	words   []column.Array[uint64]
	data    []column.Array[byte]
	offsets []column.Array[int64]
}

// NewTable makes an empty table for a codec's keys.
func NewTable(memory *mem.Pool, codec *Codec) *Table {
	return &Table{
		memory: memory, words: make([]column.Array[uint64], codec.Words()),
		data: make([]column.Array[byte], codec.texts), offsets: make([]column.Array[int64], codec.texts),
	}
}

// Len is the number of keys, which is also the greatest number given.
func (t *Table) Len() int { return t.count }

// Keys borrows the keys, by number, until the next Insert. Row 0 is no key.
func (t *Table) Keys() *Packed {
	stored := &Packed{}
	for _, words := range t.words {
		stored.Words = append(stored.Words, words.Values)
	}
	for i := range t.data {
		stored.Texts = append(stored.Texts, column.Text{Data: t.data[i].Values, Offsets: t.offsets[i].Values})
	}
	return stored
}

// Reserve makes room for that many keys in all.
func (t *Table) Reserve(count int) error {
	if err := t.reserveKeys(count); err != nil || 2*count < len(t.slots.Values) {
		return err
	}
	return t.growSlots(count)
}

func (t *Table) reserveKeys(count int) (err error) {
	if count >= batch.MaxRows {
		return sqlerr.New(sqlerr.Resource, "one hash table cannot hold %d groups", count)
	}
	for w := range t.words {
		err = cmp.Or(err, t.words[w].Reserve(t.memory, count+1), t.words[w].Extend(t.memory, 1))
	}
	for i := range t.offsets {
		err = cmp.Or(err, t.offsets[i].Reserve(t.memory, count+2), t.offsets[i].Extend(t.memory, 2))
	}
	return err
}

func (t *Table) growSlots(count int) error {
	var grown column.Array[uint64]
	if err := grown.Zeroed(t.memory, 2<<bits.Len(uint(count))); err != nil {
		return err
	}
	slots, mask := grown.Values, uint64(len(grown.Values)-1)
	for _, entry := range t.slots.Values {
		if entry != 0 {
			at := entry >> 32 & mask
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = entry
		}
	}
	t.slots.Release()
	t.slots = grown
	return nil
}

// Insert writes each row's number to the front of numbers, adding the keys that are new.
func (t *Table) Insert(scratch *batch.Scratch, in *Packed, numbers []int32) error {
	hashes := in.Hashes(scratch)
	err := t.Reserve(t.count + len(hashes))
	for i, text := range in.Texts {
		err = cmp.Or(err, t.data[i].Reserve(t.memory, len(t.data[i].Values)+int(text.Offsets[len(hashes)]-text.Offsets[0])))
	}
	if err != nil {
		return err
	}
	for start := 0; start < len(hashes); start += prefetchedRows {
		end := min(start+prefetchedRows, len(hashes))
		t.prefetch(hashes[start:end], numbers[start:end], len(in.Unspelled()))
		switch {
		case len(in.Words) == 1 && len(in.Texts) == 0:
			t.insertWords(in.Words[0][start:end], hashes[start:end], numbers[start:end])
		case len(in.Words) == 2 && len(in.Texts) == 0:
			t.insertPairs(in.Words[0][start:end], in.Words[1][start:end], hashes[start:end], numbers[start:end])
		case len(in.Words) == 1 && len(in.Texts) == 1:
			t.insertStrings(in, start, hashes[start:end], numbers[start:end])
		default:
			t.insertAny(in, start, hashes[start:end], numbers[start:end])
		}
	}
	return nil
}

// Append is Insert for a sealed table. It takes every key for a new one, so the table may then hold a key twice.
func (t *Table) Append(in *Packed, numbers []int32) error {
	rows := in.Len()
	err := t.reserveKeys(t.count + rows)
	for i, text := range in.Texts {
		err = cmp.Or(err, t.data[i].Reserve(t.memory, len(t.data[i].Values)+int(text.Offsets[rows]-text.Offsets[0])))
	}
	if err != nil {
		return err
	}
	for w, words := range in.Words {
		t.words[w].Values = append(t.words[w].Values, words...)
	}
	for i, text := range in.Texts {
		shift := int64(len(t.data[i].Values)) - text.Offsets[0]
		t.data[i].Values = append(t.data[i].Values, text.Data[text.Offsets[0]:text.Offsets[rows]]...)
		for _, end := range text.Offsets[1 : rows+1] {
			t.offsets[i].Values = append(t.offsets[i].Values, end+shift)
		}
	}
	for row := range numbers[:rows] {
		numbers[row] = int32(t.count + 1 + row)
	}
	t.count += rows
	return nil
}

const (
	cachedSlots    = 1 << 15 // a table with no more needs no prefetching
	prefetchedRows = 512     // whose slots and keys stay in the cache until they are used
)

// prefetch loads what inserting those hashes will read: the slots, and then the keys that the slots name.
// No branch depends on a load that misses, so the misses overlap. It overwrites likely.
// texts is how many of a key's strings will be compared.
func (t *Table) prefetch(hashes []uint64, likely []int32, texts int) {
	slots, sum := t.slots.Values, uint64(0)
	if len(slots) <= cachedSlots {
		return
	}
	mask := uint64(len(slots) - 1)
	for _, hash := range hashes {
		sum += slots[hash&mask]
	}
	if len(t.words) > 1 || texts > 0 { // one word alone costs less to miss than to look for twice
		for row, hash := range hashes {
			at := hash & mask
			for slots[at] != 0 && uint32(slots[at]>>32) != uint32(hash) {
				at = (at + 1) & mask
			}
			likely[row] = int32(slots[at])
		}
		sum += t.prefetchKeys(likely, texts)
	}
	runtime.KeepAlive(sum)
}

func (t *Table) prefetchKeys(numbers []int32, texts int) (sum uint64) {
	for w := range t.words {
		words := t.words[w].Values
		for _, number := range numbers {
			sum += words[number]
		}
	}
	for i := range texts {
		sum += uint64(batch.WarmStrings(t.data[i].Values, t.offsets[i].Values, numbers))
	}
	return sum
}

// Reset forgets the keys, and keeps the memory.
func (t *Table) Reset() {
	t.count = 0
	clear(t.slots.Values)
	for w := range t.words {
		t.words[w].Values = t.words[w].Values[:0]
	}
	for i := range t.data {
		t.data[i].Values, t.offsets[i].Values = t.data[i].Values[:0], t.offsets[i].Values[:0]
	}
}

// Seal frees what only Insert needs.
func (t *Table) Seal() { t.slots.Release() }

// Renumber gives the number i+1 to the key that has the number order[i]. The table is sealed.
func (t *Table) Renumber(order []int32) error {
	for w := range t.words {
		var moved column.Array[uint64]
		if err := moved.Make(t.memory, len(order)+1); err != nil {
			return err
		}
		from, into := t.words[w].Values, moved.Values[1:]
		for i, number := range order {
			into[i] = from[number]
		}
		t.words[w].Release()
		t.words[w] = moved
	}
	for i := range t.data {
		if err := t.renumberStrings(i, order); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) renumberStrings(i int, order []int32) error {
	var data column.Array[byte]
	var offsets column.Array[int64]
	defer data.Release()
	defer offsets.Release()
	if err := cmp.Or(data.Make(t.memory, len(t.data[i].Values)), offsets.Make(t.memory, len(order)+2)); err != nil {
		return err
	}
	var scratch batch.Scratch
	old := (&column.Text{Data: t.data[i].Values, Offsets: t.offsets[i].Values}).Vector(&batch.Scratch{}, types.Blob)
	ends := append(offsets.Values[:0], 0, 0)
	for numbers := range slices.Chunk(order, prefetchedRows) {
		scratch.Reset()
		part, err := batch.Gather(&scratch, old, numbers)
		if err != nil {
			return err
		}
		start := ends[len(ends)-1]
		copy(data.Values[start:], part.Values.Bytes())
		for _, end := range part.Positions()[1:] {
			ends = append(ends, start+end)
		}
	}
	t.data[i], data = data, t.data[i]
	t.offsets[i], offsets = offsets, t.offsets[i]
	return nil
}

// Bytes is the memory held.
func (t *Table) Bytes() int {
	size := t.slots.Bytes()
	for w := range t.words {
		size += t.words[w].Bytes()
	}
	for i := range t.data {
		size += t.data[i].Bytes() + t.offsets[i].Bytes()
	}
	return size
}

// Release frees the table.
func (t *Table) Release() {
	t.slots.Release()
	for w := range t.words {
		t.words[w].Release()
	}
	for i := range t.data {
		t.data[i].Release()
		t.offsets[i].Release()
	}
}
