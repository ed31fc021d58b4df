// Package keys packs the key columns of groups and joins into words and strings, hashes them, and
// numbers the distinct ones.
package keys

import (
	"bytes"
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Column describes one key.
type Column struct {
	Type types.Type

	// Bounded says that Extent holds the ordinal of every value that need be told apart.
	Bounded bool
	Extent  column.Extent

	// Nulls says that NULL is a key of its own. Otherwise a NULL row's key is arbitrary.
	Nulls bool

	// Dict, if set, is an Ascending dictionary that holds every value, and outlives the codec.
	Dict *batch.Vector
}

// Described is the key of a type with those facts, with NULLs grouping together.
func Described(t types.Type, facts expr.Facts) Column {
	key := Column{Type: t, Nulls: !facts.NotNull}
	if t.Physical().IsInteger() {
		least, greatest := facts.Range(t)
		key.Bounded, key.Extent = least.IsInt64() && greatest.IsInt64(), column.Extent{Least: least.Int64(), Greatest: greatest.Int64()}
	}
	return key
}

// Codec packs keys. It is immutable.
type Codec struct {
	ctx    context.Context // packing a long list ends with it
	fields []field
	used   []int // bits of each word
	texts  int
	digest slot // of the texts

	greatest uint64 // of the first word
}

type fieldKind uint8

const (
	ordinalField fieldKind = iota // some bits of a word
	wideField                     // two whole words
	textField                     // a string beside the words
)

// slot is where some bits lie.
type slot struct {
	word  int
	shift uint
	mask  uint64
}

type field struct {
	Column
	kind        fieldKind
	value, null slot
	upper       slot // wideField
	text        int  // textField
}

// NewCodec lays keys out.
func NewCodec(ctx context.Context, columns []Column) *Codec {
	c := &Codec{ctx: ctx, used: []int{0}}
	for _, key := range columns {
		f := field{Column: key}
		switch form := key.Type.Physical(); {
		case key.Dict != nil:
			f.Extent = column.Extent{Greatest: int64(key.Dict.Len) - 1}
		case key.Bounded:
		case form.Width() == 0:
			f.kind, f.text = textField, c.texts
			c.texts++
		case form.Width() == 16:
			f.kind, f.value, f.upper = wideField, c.place(math.MaxUint64), c.place(math.MaxUint64)
		default:
			f.Extent = column.Extent{Least: math.MinInt64, Greatest: math.MaxInt64}
		}
		if f.kind == ordinalField {
			f.value = c.place(f.Extent.Width())
		}
		if key.Nulls {
			f.null = c.place(1)
		}
		c.fields = append(c.fields, f)
	}
	if c.texts > 0 {
		c.digest = c.place(greatestDigest)
	}
	return c
}

// place finds room for numbers up to greatest.
func (c *Codec) place(greatest uint64) slot {
	width := bits.Len64(greatest)
	word := slices.IndexFunc(c.used, func(used int) bool { return used+width <= 64 })
	if word < 0 {
		word, c.used = len(c.used), append(c.used, 0)
	}
	placed := slot{word: word, shift: uint(c.used[word]) & 63, mask: 1<<width - 1}
	if c.used[word] += width; word == 0 {
		c.greatest |= greatest << placed.shift
	}
	return placed
}

// Dense reports whether a key is a single word, and if so the greatest that it can be.
func (c *Codec) Dense() (greatest uint64, ok bool) {
	return c.greatest, len(c.used) == 1 && c.texts == 0
}

// Words is the number of words in a key, which is at least one.
func (c *Codec) Words() int { return len(c.used) }

// Pack packs that many rows of the key columns. The result may borrow from them.
func (c *Codec) Pack(scratch *batch.Scratch, rows int, columns []*batch.Vector) (*Packed, error) {
	packed := &Packed{Words: make([][]uint64, len(c.used))}
	for w := range packed.Words {
		packed.Words[w] = batch.Temporary[uint64](scratch, rows)
		clear(packed.Words[w])
	}
	for i := range c.fields {
		if err := c.fields[i].pack(c.ctx, scratch, packed, columns[i]); err != nil {
			return nil, err
		}
	}
	if c.texts > 0 {
		packed.digestTexts(c.digest)
	}
	return packed, nil
}

func (f *field) pack(ctx context.Context, scratch *batch.Scratch, packed *Packed, v *batch.Vector) (err error) {
	words := packed.Words[f.value.word]
	switch f.kind {
	case textField:
		if v, err = column.Comparable(ctx, scratch, v); err != nil {
			return err
		}
		packed.Texts = append(packed.Texts, column.TextOf(v))
	case wideField:
		upper := packed.Words[f.upper.word]
		for row, x := range column.Wide(scratch, v) {
			words[row], upper[row] = x.Lo, uint64(x.Hi)
		}
	default:
		if f.Dict != nil {
			if v, err = CodesIn(scratch, v, f.Dict); err != nil {
				return err
			}
		}
		switch v.Storage {
		case types.Int8:
			packOrdinals(words, batch.Values[int8](v), f)
		case types.Int16:
			packOrdinals(words, batch.Values[int16](v), f)
		case types.Int32:
			packOrdinals(words, batch.Values[int32](v), f)
		default:
			packOrdinals(words, column.Ordinals(scratch, v), f)
		}
	}
	if f.Nulls {
		column.EachNull(v, func(row int) {
			words[row] &^= f.value.mask << f.value.shift
			packed.Words[f.upper.word][row] &^= f.upper.mask
			packed.Words[f.null.word][row] |= 1 << f.null.shift
		})
	}
	return nil
}

func packOrdinals[T column.Integer](words []uint64, values []T, f *field) {
	least, mask, shift := f.Extent.Least, f.value.mask, f.value.shift&63
	words = words[:len(values)]
	for ; len(values) >= 4 && len(words) >= 4; values, words = values[4:], words[4:] {
		words[0] |= uint64(int64(values[0])-least) & mask << shift
		words[1] |= uint64(int64(values[1])-least) & mask << shift
		words[2] |= uint64(int64(values[2])-least) & mask << shift
		words[3] |= uint64(int64(values[3])-least) & mask << shift
	}
	for row, x := range values {
		words[row] |= uint64(int64(x)-least) & mask << shift
	}
}

// Search finds a string's code in an Ascending dictionary.
func Search(dict *batch.Vector, text []byte) (code int, found bool) {
	entries := column.TextOf(dict)
	return sort.Find(dict.Len, func(code int) int { return bytes.Compare(text, entries.At(code)) })
}

// CodesIn gives the codes of strings in an Ascending dictionary that is known to hold them.
func CodesIn(scratch *batch.Scratch, v, dict *batch.Vector) (*batch.Vector, error) {
	if v.Dict == dict {
		return v, nil
	}
	codes := batch.Temporary[int32](scratch, v.Len)
	for row := range codes {
		if v.IsNull(row) {
			continue
		}
		code, found := Search(dict, v.Bytes(row))
		if !found {
			return nil, sqlerr.New(sqlerr.Internal, "internal error: a key is missing from its column's only dictionary")
		}
		codes[row] = int32(code)
	}
	coded := column.Of(scratch, v.Type, types.Int32, codes)
	coded.Validity, coded.ValidityOffset = v.Validity, v.ValidityOffset
	return coded, nil
}

// Admitted selects the rows that the codec can tell apart: those within the extents, and without a
// NULL that is no key. The result must not be written to.
func (c *Codec) Admitted(scratch *batch.Scratch, rows int, columns []*batch.Vector) []int32 {
	rejected := batch.Temporary[uint8](scratch, rows)
	clear(rejected)
	for i, f := range c.fields {
		v := columns[i]
		if f.Bounded {
			outside := batch.Temporary[uint8](scratch, rows)
			least, width := f.Extent.Least, f.Extent.Width()
			for row, x := range column.Ordinals(scratch, v) {
				outside[row] = uint8(column.Bool(uint64(x-least) > width))
			}
			if v.Storage == types.Int128 {
				for row, x := range batch.Values[int128.Int](v) {
					outside[row] |= uint8(column.Bool(!x.IsInt64()))
				}
			}
			column.EachNull(v, func(row int) { outside[row] = 0 })
			for row, out := range outside {
				rejected[row] |= out
			}
		}
		if !f.Nulls {
			column.EachNull(v, func(row int) { rejected[row] = 1 })
		}
	}
	if bytes.IndexByte(rejected, 1) < 0 {
		return column.All(rows)
	}
	admitted, count := batch.Temporary[int32](scratch, rows), 0
	for row, out := range rejected {
		admitted[count] = int32(row)
		count += int(out ^ 1)
	}
	return admitted[:count]
}

// Recoverable reports whether Unpack can give keys of that type back.
func Recoverable(t types.Type) bool { return !t.IsNested() && t.ID != types.IntervalID }

// Unpack gives one key column back. It may borrow from packed.
func (c *Codec) Unpack(scratch *batch.Scratch, packed *Packed, key int) *batch.Vector {
	f := &c.fields[key]
	words := packed.Words[f.value.word]
	var v *batch.Vector
	switch f.kind {
	case textField:
		v = packed.Texts[f.text].Vector(scratch, f.Type)
	case wideField:
		values := batch.Temporary[int128.Int](scratch, len(words))
		for row, upper := range packed.Words[f.upper.word] {
			values[row] = int128.Int{Lo: words[row], Hi: int64(upper)}
		}
		v = column.Of(scratch, f.Type, types.Int128, values)
	default:
		ordinals := batch.Temporary[int64](scratch, len(words))
		for row, word := range words {
			ordinals[row] = int64(word>>(f.value.shift&63)&f.value.mask) + f.Extent.Least
		}
		if f.Type.IsFloat() {
			v = column.FromOrdinals(scratch, f.Type, ordinals)
		} else {
			v = column.Narrowed(scratch, f.Type, ordinals, f.Extent)
			v.Dict = f.Dict
		}
	}
	if !f.Nulls {
		return v
	}
	present := batch.Temporary[uint8](scratch, len(words))
	for row, word := range packed.Words[f.null.word] {
		present[row] = uint8(^word >> f.null.shift & 1)
	}
	return column.NullWhereZero(scratch, v, present)
}
