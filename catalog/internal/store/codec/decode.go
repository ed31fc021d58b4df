package codec

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Chunk reads what Encode wrote. It borrows the bytes, and is safe for concurrent use.
type Chunk struct {
	header
	data     []byte // from the header on
	t        types.Type
	entries  int
	children []*Chunk
}

// Parse checks a chunk's structure, so that no decoder on either device can be led outside it. Offsets and codes are
// checked as they are decoded. Entries is the size of its dictionary, or 0 if it has none.
func Parse(data []byte, t types.Type, rows, entries int) (*Chunk, error) {
	h, ok := readHeader(data)
	c := &Chunk{header: h, data: data, t: t, entries: entries}
	if !ok || c.rows != rows || c.validity+batch.BitmapBytes(rows) > len(data) && c.validity != 0 || !c.fitsType() || !c.holdsParts() {
		return nil, ErrMalformed
	}
	return c, nil
}

// Contents is the bytes of all the strings, or the elements of all the lists.
func (c *Chunk) Contents() int { return c.contents }

func (c *Chunk) numbers(part int) numbers { return c.data[c.parts[part]:] }

func (c *Chunk) symbolTable() symbolTable { return c.data[c.parts[2]:] }

func (c *Chunk) fitsType() bool {
	physical, width := c.t.Physical(), int(c.width)
	isFloat := (physical == types.Float32 || physical == types.Float64) && width == physical.Width()
	isInteger := width <= 8 && integerForm(width).Width() == width
	if c.entries > 0 {
		return c.encoding == Integers && physical == types.Bytes && isInteger && width <= 4 && c.entries <= 1<<(8*width-1)
	}
	switch c.encoding {
	case Integers:
		return isFloat || isInteger && physical.IsInteger() && width <= physical.Width()
	case Pairs:
		return width == 16 && physical.Width() == 16
	case Decimals:
		return isFloat && c.exponent <= greatestExponent
	case Text, Symbols:
		return physical == types.Bytes
	case Lists:
		return physical == types.Items
	}
	return c.encoding == Structs && physical == types.Record
}

func (c *Chunk) holdsParts() bool {
	switch c.encoding {
	case Integers:
		return c.numbers(0).holds(c.rows)
	case Pairs, Decimals:
		return c.numbers(0).holds(c.rows) && c.numbers(1).holds(c.rows)
	case Structs:
		for i, field := range c.t.Fields {
			if at := c.parts[0] + 8*i; at+8 > len(c.data) || !c.parseChild(int(le.Uint64(c.data[at:])), field.Type, c.rows) {
				return false
			}
		}
		return true
	}
	if offsets := c.numbers(0); !offsets.holds(c.rows+1) || offsets.at(0) != 0 || offsets.at(c.rows) != int64(c.contents) {
		return false
	}
	switch c.encoding {
	case Text:
		return c.contents <= len(c.data)-c.parts[1]
	case Symbols:
		return c.holdsSymbols()
	}
	return c.parseChild(c.parts[1], c.t.Fields[0].Type, c.contents)
}

func (c *Chunk) parseChild(position int, t types.Type, rows int) bool {
	if position < headerBytes || position > len(c.data) {
		return false
	}
	child, err := Parse(c.data[position:], t, rows, 0)
	c.children = append(c.children, child)
	return err == nil
}

func (c *Chunk) holdsSymbols() bool {
	table := c.symbolTable()
	if len(table) < symbolTableBytes || slices.Max(table.lengths()) > longestSymbol || c.contents/longestSymbol > len(table) {
		return false
	}
	count := ceilDiv(c.contents, PieceBytes) + 1
	if !c.numbers(1).holds(count) {
		return false
	}
	starts := make([]int64, count)
	unpack(starts, c.numbers(1), 0)
	for i := 1; i < count; i++ {
		if starts[i]-starts[i-1] > PieceBytes {
			return false
		}
	}
	return ascendWithin(starts, len(table.codes()))
}

func ascendWithin(offsets []int64, limit int) bool {
	var signs, previous int64
	for _, each := range offsets {
		signs, previous = signs|each|(each-previous), each
	}
	return signs >= 0 && previous <= int64(limit)
}

// Decode gives the rows from start up to end. Codes come with no Dict, for the caller to set.
func (c *Chunk) Decode(to batch.Allocator, start, end int) (*batch.Vector, error) {
	v := &batch.Vector{Type: c.t, Storage: c.t.Physical(), Len: end - start}
	if err := c.decodeInto(to, v, start); err != nil {
		v.Release()
		return nil, err
	}
	return v, nil
}

func (c *Chunk) decodeInto(to batch.Allocator, v *batch.Vector, start int) (err error) {
	if c.validity != 0 && v.Len > 0 {
		if v.Validity, err = to.Alloc(batch.BitmapBytes(v.Len)); err != nil {
			return err
		}
		clear(v.Validity.Bytes()[v.Validity.Len()-8:])
		batch.CopyBits(v.Validity.Bytes(), 0, c.data[c.validity:], start, v.Len)
	}
	switch c.encoding {
	case Integers, Pairs, Decimals:
		if v.Values, err = to.Alloc(v.Len * int(c.width)); err != nil {
			return err
		}
		return c.decodeFixed(v, start)
	case Structs:
		return c.decodeChildren(to, v, start, start+v.Len)
	}
	if v.Offsets, err = to.Alloc(8 * (v.Len + 1)); err != nil {
		return err
	}
	offsets := v.Positions()
	if unpack(offsets, c.numbers(0), start); !ascendWithin(offsets, c.contents) {
		return ErrMalformed
	}
	first, end := int(offsets[0]), int(offsets[v.Len])
	if c.encoding == Symbols {
		first -= first % PieceBytes
	}
	for i := 0; i < len(offsets) && first > 0; i++ {
		offsets[i] -= int64(first)
	}
	switch c.encoding {
	case Lists:
		return c.decodeChildren(to, v, first, end)
	case Symbols:
		return c.decodeSymbols(to, v, first, end)
	}
	if v.Values, err = to.Alloc(end - first); err == nil {
		copy(v.Values.Bytes(), c.data[c.parts[1]+first:])
	}
	return err
}

func (c *Chunk) decodeFixed(v *batch.Vector, start int) error {
	if c.encoding == Integers && v.Storage != types.Float32 && v.Storage != types.Float64 {
		v.Storage = integerForm(int(c.width))
	}
	var greatest uint32
	switch {
	case c.encoding == Pairs:
		c.unpackPairs(mem.View[[2]int64](v.Values), start)
	case c.encoding == Decimals && c.width == 4:
		unpackDecimals(mem.View[float32](v.Values), mem.View[int32](v.Values), c, start)
	case c.encoding == Decimals:
		unpackDecimals(mem.View[float64](v.Values), mem.View[int64](v.Values), c, start)
	case c.width == 1:
		greatest = unpack(mem.View[int8](v.Values), c.numbers(0), start)
	case c.width == 2:
		greatest = unpack(mem.View[int16](v.Values), c.numbers(0), start)
	case c.width == 4:
		greatest = unpack(mem.View[int32](v.Values), c.numbers(0), start)
	default:
		unpack(mem.View[int64](v.Values), c.numbers(0), start)
	}
	if c.entries > 0 && greatest >= uint32(c.entries) {
		return ErrMalformed
	}
	return nil
}

func (c *Chunk) unpackPairs(into [][2]int64, row int) {
	var words [TileRows]int64
	for some := range slices.Chunk(into, TileRows) {
		for word := range 2 {
			unpack(words[:len(some)], c.numbers(word), row)
			for i := range some {
				some[i][word] = words[i]
			}
		}
		row += len(some)
	}
}

func (c *Chunk) decodeChildren(to batch.Allocator, v *batch.Vector, start, end int) error {
	for _, child := range c.children {
		decoded, err := child.Decode(to, start, end)
		if err != nil {
			return err
		}
		v.Children = append(v.Children, decoded)
	}
	return nil
}

// decodeSymbols gives v the text from first, where a piece starts, up to end.
func (c *Chunk) decodeSymbols(to batch.Allocator, v *batch.Vector, first, end int) error {
	pieces := ceilDiv(end-first, PieceBytes)
	text, err := to.Alloc(pieces*PieceBytes + expandSlack)
	if err != nil {
		return err
	}
	v.Values = text.Slice(0, end-first)
	table, starts := c.symbolTable(), make([]int64, pieces+1)
	unpack(starts, c.numbers(1), first/PieceBytes)
	for i := range pieces {
		at := i * PieceBytes
		if !table.expand(text.Bytes()[at:], table.codes()[starts[i]:starts[i+1]], min(c.contents-first-at, PieceBytes)) {
			return ErrMalformed
		}
	}
	return nil
}
