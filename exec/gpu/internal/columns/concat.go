package columns

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Batches with different dictionaries stay encoded, with the dictionaries concatenated, if there are at least
// this many rows for each entry. Otherwise they are decoded to plain strings.
const rowsPerJoinedEntry = 4

// Concat joins batches of the same types into one. If only one has rows, its buffers are shared.
// Integers take the widest storage among the inputs. A dictionary that all share is kept; different
// ones are joined end to end or expanded. It waits only for strings and lists, once for each depth.
func Concat(q *device.Queue, batches []*batch.Batch) *batch.Batch {
	if len(batches) == 0 {
		return &batch.Batch{}
	}
	var rows int64
	for _, each := range batches {
		q.Fail(sameTypes(batches[0], each))
		rows += int64(each.Rows)
	}
	out := &batch.Batch{Rows: FitRows(q, rows)}
	c := newConcatenator(q)
	defer c.scratch.Close()
	for column, first := range batches[0].Columns {
		if q.Err() != nil {
			out.Columns = append(out.Columns, Nulls(q, first.Type, out.Rows))
			continue
		}
		parts := make([]*batch.Vector, len(batches))
		for i, each := range batches {
			parts[i] = each.Columns[column]
		}
		out.Columns = append(out.Columns, c.join(parts))
	}
	c.finish()
	return out
}

// ConcatVectors is Concat for one column. There must be a vector.
func ConcatVectors(q *device.Queue, vectors []*batch.Vector) *batch.Vector {
	batches := make([]*batch.Batch, len(vectors))
	for i, v := range vectors {
		batches[i] = &batch.Batch{Rows: v.Len, Columns: vectors[i : i+1]}
	}
	return Concat(q, batches).Columns[0]
}

func sameTypes(first, other *batch.Batch) error {
	if len(other.Columns) != len(first.Columns) {
		return sqlerr.New(sqlerr.Type, "cannot concatenate a batch of %d columns to one of %d", len(other.Columns), len(first.Columns))
	}
	for i, column := range other.Columns {
		if want := first.Columns[i].Type; !column.Type.Equal(want) {
			return sqlerr.New(sqlerr.Type, "cannot concatenate %s to %s in column %d", column.Type, want, i+1)
		}
	}
	return nil
}

// concatenator allocates results at once, but fills them only in finish, so that all columns share
// one launch and one wait.
type concatenator struct {
	q, scratch *device.Queue
	copies     pieces
	unsized    []unsized
}

// unsized is a string or list result that cannot be allocated yet: its size is known only once its parts'
// offsets have been read back from the device.
type unsized struct {
	parts []*batch.Vector
	out   *batch.Vector
}

func newConcatenator(q *device.Queue) *concatenator {
	return &concatenator{q: q, scratch: q.Scope(), copies: pieces{q: q}}
}

func (c *concatenator) join(all []*batch.Vector) *batch.Vector {
	parts := slices.DeleteFunc(slices.Clone(all), func(v *batch.Vector) bool { return v.Len == 0 })
	switch len(parts) {
	case 0:
		return c.q.KeepVector(all[0])
	case 1:
		return c.q.KeepVector(parts[0])
	}
	if !worthKeepingCodes(parts) {
		parts = c.expand(parts)
	}
	return c.joinAlike(parts)
}

func countRows(parts []*batch.Vector) (rows int64) {
	for _, part := range parts {
		rows += int64(part.Len)
	}
	return rows
}

// dictionariesOf lists the parts' different dictionaries, and where each would start if they were joined.
func dictionariesOf(parts []*batch.Vector) (dictionaries []*batch.Vector, starts map[*batch.Vector]int64) {
	starts = map[*batch.Vector]int64{}
	var entries int64
	for _, part := range parts {
		if _, seen := starts[part.Dict]; !seen {
			dictionaries, starts[part.Dict] = append(dictionaries, part.Dict), entries
			entries += int64(part.Dict.Len)
		}
	}
	return dictionaries, starts
}

func uncoded(v *batch.Vector) bool { return v.Dict == nil }

func worthKeepingCodes(parts []*batch.Vector) bool {
	if slices.ContainsFunc(parts, uncoded) {
		return false
	}
	dictionaries, _ := dictionariesOf(parts)
	return len(dictionaries) == 1 || countRows(dictionaries)*rowsPerJoinedEntry <= countRows(parts)
}

// expand replaces the parts that have dictionaries by plain strings, with one wait for them all.
func (c *concatenator) expand(parts []*batch.Vector) []*batch.Vector {
	var coded []varying
	for i, part := range parts {
		if part.Dict != nil {
			parts[i] = withValidityOf(c.scratch, part, types.Bytes)
			coded = append(coded, varying{from: part.Dict, picks: part, to: parts[i]})
		}
	}
	gatherVarying(c.scratch, coded)
	return parts
}

// joinAlike joins parts that have rows, and all have dictionaries or all have none.
func (c *concatenator) joinAlike(parts []*batch.Vector) *batch.Vector {
	first := parts[0]
	rows := countRows(parts)
	if FitRows(c.q, rows) == 0 {
		return Empty(c.q, first.Type)
	}
	out := &batch.Vector{Type: first.Type, Storage: first.Storage, Len: int(rows)}
	if slices.ContainsFunc(parts, (*batch.Vector).Nullable) {
		out.Validity = c.q.Zeroed(batch.BitmapBytes(out.Len))
		at := 0
		for _, part := range parts {
			c.copies.addValidity(out.Validity, at, part)
			at += part.Len
		}
	}
	switch first.Storage {
	case types.Bytes, types.Items:
		c.unsized = append(c.unsized, unsized{parts, out})
	case types.Record:
		for field := range first.Children {
			fields := make([]*batch.Vector, len(parts))
			for i, part := range parts {
				fields[i] = part.Children[field]
			}
			out.Children = append(out.Children, c.join(fields))
		}
	default:
		c.joinValues(out, parts)
	}
	return out
}

func (c *concatenator) joinValues(out *batch.Vector, parts []*batch.Vector) {
	var firstCodes map[*batch.Vector]int64
	if parts[0].Dict != nil {
		var dictionaries []*batch.Vector
		if dictionaries, firstCodes = dictionariesOf(parts); len(dictionaries) == 1 {
			out.Dict = c.q.KeepVector(dictionaries[0])
		} else {
			out.Dict = c.join(dictionaries)
			out.Storage = types.Narrowest(int128.From(0), int128.From(int64(out.Dict.Len)))
		}
	}
	for _, part := range parts {
		out.Storage = max(out.Storage, part.Storage)
	}
	width := out.Storage.Width()
	out.Values = c.q.Alloc(out.Len * width)
	rest := out.Values
	for _, part := range parts {
		c.copies.addValues(rest, width, part.Values, part.Storage.Width(), part.Len, firstCodes[part.Dict])
		rest = From(rest, part.Len*width)
	}
}

func (c *concatenator) finish() {
	for len(c.unsized) > 0 {
		round := c.unsized
		c.unsized = nil
		bounds := c.readBounds(round)
		for _, each := range round {
			c.joinVarying(each.out, each.parts, bounds)
			bounds = bounds[2*len(each.parts):]
		}
	}
	c.copies.run()
}

// readBounds returns each part's first and last offsets.
func (c *concatenator) readBounds(round []unsized) []int64 {
	count := 0
	for _, each := range round {
		count += 2 * len(each.parts)
	}
	bounds := c.scratch.Alloc(8 * count)
	copies, rest := pieces{q: c.q}, bounds
	for _, each := range round {
		for _, part := range each.parts {
			copies.addValues(rest, 8, part.Offsets, 8, 1, 0)
			copies.addValues(From(rest, 8), 8, From(part.Offsets, 8*part.Len), 8, 1, 0)
			rest = From(rest, 16)
		}
	}
	copies.run()
	return readCounts(c.q, bounds, count)
}

func (c *concatenator) joinVarying(out *batch.Vector, parts []*batch.Vector, bounds []int64) {
	out.Offsets = c.q.Alloc(8 * (out.Len + 1))
	var total int64
	rest := out.Offsets
	for i, part := range parts {
		count := part.Len
		if i == len(parts)-1 {
			count++
		}
		c.copies.addValues(rest, 8, part.Offsets, 8, count, total-bounds[2*i])
		rest = From(rest, 8*count)
		total += bounds[2*i+1] - bounds[2*i]
	}
	if out.Storage == types.Items {
		elements := make([]*batch.Vector, len(parts))
		for i, part := range parts {
			elements[i] = part.Children[0].Slice(int(bounds[2*i]), int(bounds[2*i+1]))
		}
		out.Children = []*batch.Vector{c.join(elements)}
		return
	}
	out.Values = c.q.Alloc(int(total))
	rest = out.Values
	for i, part := range parts {
		used := part.Values.Slice(int(bounds[2*i]), int(bounds[2*i+1]))
		c.copies.addValues(rest, 1, used, 1, used.Len(), 0)
		rest = From(rest, used.Len())
	}
}
