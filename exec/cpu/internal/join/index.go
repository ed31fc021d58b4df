package join

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/exec/cpu/internal/simd"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// index finds the rows of the build side that may have a key. Rows with one bucket form a chain. Rows are
// numbered from 1 here, so that zeroed memory is an empty index.
//
// A key that packs into a narrow range has a bucket of its own, and is never compared: the key itself, or
// where most of the range is unused, its rank in a bitmap. Other keys are hashed.
type index struct {
	codec *keys.Codec
	heads column.Array[int32] // by bucket
	next  column.Array[int32] // by row

	exact   bool                 // a chain holds a single key
	present column.Array[uint64] // if exact, a bit for each packed key
	ranks   column.Array[int32]  // the bits set before each word of present, unless keys are buckets

	words []column.Array[uint64] // unless exact
	texts []*batch.Vector
	keys  keys.Packed

	bitmapLimit uint64 // the widest range of keys that gets a bitmap
	unique      bool   // no chain has two rows

	// extents holds each key's values, where it is an integer that fits 64 bits.
	extents map[int]column.Extent
}

// builder fills an index.
type builder struct {
	*index
	ctx       context.Context
	env       *flow.Env
	rows      int
	columns   []*batch.Vector
	scratches []batch.Scratch
	shared    bool // several workers write at once
}

func (x *index) build(ctx context.Context, env *flow.Env, node *plan.Join, rows int, columns []*batch.Vector, chains bool) error {
	b := &builder{x, ctx, env, rows, slices.Clone(columns), make([]batch.Scratch, env.Threads), env.Threads > 1 && rows > env.RangeRows()}
	if err := b.describe(node.Left, node.Keys); err != nil {
		return err
	}
	// A bitmap is worth clearing if either side has enough rows, and while it stays near the cache.
	worthwhile := max(1<<16, 2048*float64(rows), 16*node.Left.About().Rows)
	x.bitmapLimit = uint64(min(worthwhile, max(1<<26, 256*float64(rows)), 1<<32))
	greatest, dense := x.codec.Dense()
	x.exact, x.unique = dense && greatest < x.bitmapLimit, true
	buckets := 2 << bits.Len(uint(rows))
	var err error
	if x.exact {
		buckets = int(greatest) + 1
		if err = b.markPresent(buckets); err != nil || !chains {
			return err
		}
		if buckets > max(4*rows, 1024) {
			buckets, err = b.rank()
		}
	} else {
		x.words = make([]column.Array[uint64], x.codec.Words())
		for w := range x.words {
			err = cmp.Or(err, x.words[w].Make(env.Memory, rows))
			x.keys.Words = append(x.keys.Words, x.words[w].Values)
		}
	}
	if err = cmp.Or(err, x.heads.Zeroed(env.Memory, buckets), x.next.Zeroed(env.Memory, rows+1)); err != nil {
		return err
	}
	return b.link()
}

// describe measures the keys, so that they pack as tightly as the rows at hand allow.
func (b *builder) describe(left plan.Node, joinKeys []plan.JoinKey) error {
	described := make([]keys.Column, len(joinKeys))
	b.extents = map[int]column.Extent{}
	for i, v := range b.columns {
		key := keys.Column{Type: v.Type, Nulls: joinKeys[i].NullsEqual}
		coded, err := b.asProbeCodes(left, joinKeys[i], v)
		if err != nil {
			return err
		}
		switch form := v.Type.Physical(); {
		case coded != nil:
			b.columns[i], b.texts, key.Dict = coded, append(b.texts, coded), coded.Dict
		case form.Width() == 0:
			text, err := column.ComparableMany(b.ctx, b.env.Memory, v)
			if err != nil {
				return err
			}
			b.columns[i], b.texts, b.keys.Texts = text, append(b.texts, text), append(b.keys.Texts, column.TextOf(text))
		case form.IsInteger() && (v.Storage != types.Int128 || keys.Described(v.Type, joinKeys[i].Right.Facts).Bounded):
			extent, err := column.Measure(b.ctx, b.env, v)
			if err != nil {
				return err
			}
			if extent == column.NoExtent {
				extent = column.Extent{}
			}
			key.Bounded, key.Extent, b.extents[i] = true, extent, extent
		}
		described[i] = key
	}
	b.codec = keys.NewCodec(b.ctx, described)
	return nil
}

// eachVector visits the packed keys of all rows, and which of them can match at all.
func (b *builder) eachVector(visit func(scratch *batch.Scratch, first int, packed *keys.Packed, admitted []int32)) error {
	whole := &batch.Batch{Rows: b.rows, Columns: b.columns}
	return b.env.Ranges(b.ctx, b.rows, func(slot, start, end int) error {
		scratch := &b.scratches[slot]
		// Going backwards leaves a short chain in the rows' order.
		for ; end > start; end -= b.env.VectorRows {
			scratch.Reset()
			first := max(start, end-b.env.VectorRows)
			part := whole.Slice(first, end)
			packed, err := b.codec.Pack(scratch, part.Rows, part.Columns)
			if err != nil {
				return err
			}
			admitted := column.All(part.Rows)
			if slices.ContainsFunc(part.Columns, (*batch.Vector).Nullable) {
				admitted = b.codec.Admitted(scratch, part.Rows, part.Columns)
			}
			visit(scratch, first, packed, admitted)
		}
		return nil
	})
}

func (b *builder) markPresent(size int) error {
	if err := b.present.Zeroed(b.env.Memory, (size+63)/64); err != nil {
		return err
	}
	return b.eachVector(func(_ *batch.Scratch, _ int, packed *keys.Packed, admitted []int32) {
		setBits(b.present.Values, packed.Words[0], admitted, b.shared)
	})
}

// setBits sets the bit of each chosen key. Neighbouring keys often share a word, which is written once.
func setBits(bitmap, words []uint64, chosen []int32, shared bool) {
	for i := 0; i < len(chosen); {
		at, mask := words[chosen[i]]>>6, uint64(0)
		for ; i < len(chosen) && words[chosen[i]]>>6 == at; i++ {
			mask |= 1 << (words[chosen[i]] & 63)
		}
		setWord(&bitmap[at], mask, shared)
	}
}

func setWord(word *uint64, mask uint64, shared bool) {
	if !shared {
		*word |= mask
	} else if atomic.LoadUint64(word)&mask != mask {
		atomic.OrUint64(word, mask)
	}
}

func (b *builder) rank() (buckets int, err error) {
	if err := b.ranks.Make(b.env.Memory, len(b.present.Values)); err != nil {
		return 0, err
	}
	for at, word := range b.present.Values {
		b.ranks.Values[at] = int32(buckets)
		buckets += bits.OnesCount64(word)
	}
	return buckets, nil
}

// buckets gives the bucket of each chosen row's key, which must be present if the index is exact.
func (x *index) buckets(scratch *batch.Scratch, packed *keys.Packed, chosen []int32) []uint32 {
	buckets, words := batch.Temporary[uint32](scratch, len(chosen)), packed.Words[0]
	switch present, ranks := x.present.Values, x.ranks.Values; {
	case !x.exact:
		hashes, mask := packed.Hashes(scratch), uint32(len(x.heads.Values)-1)
		for i, row := range chosen {
			buckets[i] = uint32(hashes[row]) & mask
		}
	case ranks != nil:
		for i, row := range chosen {
			key := words[row]
			buckets[i] = uint32(ranks[key>>6]) + uint32(bits.OnesCount64(present[key>>6]&(1<<(key&63)-1)))
		}
	default:
		for i, row := range chosen {
			buckets[i] = uint32(words[row])
		}
	}
	return buckets
}

func (b *builder) link() error {
	var chained atomic.Bool
	heads := b.heads.Values
	err := b.eachVector(func(scratch *batch.Scratch, first int, packed *keys.Packed, admitted []int32) {
		for w, words := range b.keys.Words {
			copy(words[first:], packed.Words[w])
		}
		buckets, next := b.buckets(scratch, packed, admitted), b.next.Values[first+1:]
		var earlier int32
		if b.shared {
			// An atomic swap waits out its cache miss alone, where loads overlap theirs.
			for _, bucket := range buckets {
				atomic.LoadInt32(&heads[bucket])
			}
		}
		for i, row := range slices.Backward(admitted) {
			if head, number := &heads[buckets[i]], int32(first)+row+1; b.shared {
				next[row] = atomic.SwapInt32(head, number)
			} else {
				next[row], *head = *head, number
			}
			earlier |= next[row]
		}
		if earlier != 0 {
			chained.Store(true)
		}
	})
	b.unique = !chained.Load()
	return err
}

// mostMatches bounds the rows that one key can find. Only in a small index is the longest chain worth
// measuring, since a small join is quicker without waking other threads.
func (x *index) mostMatches(rows int) (longest int) {
	if rows > flow.MaxVectorRows {
		return rows
	}
	for _, row := range x.heads.Values {
		length := 0
		for ; row != 0; row = x.next.Values[row] {
			length++
		}
		longest = max(longest, length)
	}
	return longest
}

// lookup finds the probe rows whose key may be present, with their packed keys.
func (x *index) lookup(scratch *batch.Scratch, rows int, columns []*batch.Vector) (packed *keys.Packed, found []int32, err error) {
	if packed, err = x.codec.Pack(scratch, rows, columns); err != nil {
		return nil, nil, err
	}
	if extent, ok := x.single(columns); ok {
		return packed, members(scratch, column.All(rows), columns[0], extent, x.present.Values), nil
	}
	admitted := x.codec.Admitted(scratch, rows, columns)
	found = batch.Temporary[int32](scratch, rows)
	if !x.exact {
		return packed, found[:copy(found, admitted)], nil
	}
	marks, words, present := batch.Temporary[uint8](scratch, len(admitted)), packed.Words[0], x.present.Values
	for i, row := range admitted {
		marks[i] = uint8(present[words[row]>>6] >> (words[row] & 63) & 1)
	}
	return packed, simd.KeepMarked(found, admitted, marks, 1), nil
}

// single reports whether the keys are one integer with no NULLs, which is tested as it is stored.
func (x *index) single(columns []*batch.Vector) (column.Extent, bool) {
	extent, ok := x.extents[0]
	return extent, ok && x.exact && len(columns) == 1 && !columns[0].Nullable() && columns[0].Storage != types.Int128
}

func (x *index) release() {
	x.heads.Release()
	x.next.Release()
	x.present.Release()
	x.ranks.Release()
	for w := range x.words {
		x.words[w].Release()
	}
	for _, text := range x.texts {
		text.Release()
	}
}
