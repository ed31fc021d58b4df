package decode

import (
	"math"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

const cellBytes = 16

// output is a column while its pages are decoded.
type output struct {
	*column
	form
	values   mem.Span // or the addresses of strings
	lengths  mem.Span // of plain strings
	validity mem.Span
	cells    mem.Span // the dictionaries' entries, each decoded to a cell of cellBytes
	entries  int      // in cells so far
}

// hasPlainStrings reports whether the column is decoded to plain strings, and not to codes. Until finish copies
// them together, each is an address and a length that point into its page.
func (c *column) hasPlainStrings() bool { return c.t.Physical() == types.Bytes && c.dictionary == nil }

func (l *load) newOutput(scope *device.Queue, c *column) *output {
	o, rows := &output{column: c, form: l.claimedForm(c)}, l.rows()
	if c.dictionary != nil {
		o.storage, o.cells = pages.CodeForm(c.dictionary.entries), scope.Put(mem.Of(c.dictionary.codes).Bytes())
	} else {
		entries := 0
		for _, chunk := range c.chunks {
			if chunk.Pages[0].IsDictionary {
				entries += chunk.Pages[0].Count
			}
		}
		o.cells = scope.Alloc(cellBytes * entries)
	}
	if c.hasPlainStrings() {
		o.values, o.lengths = scope.Alloc(8*rows), scope.Alloc(4*rows)
	} else {
		o.values = scope.Alloc(o.storage.Width() * rows)
	}
	if o.nullable {
		o.validity = scope.Alloc(batch.BitmapBytes(rows))
		scope.Fill(o.validity, 0xff)
	}
	return o
}

// target is for the data pages of chunks of that stored form, or for their dictionaries.
func (o *output) target(stored pages.Form, dictionary bool) abi.Target {
	t := abi.Target{
		StoredWidth: stored.Width, IsBoolean: abi.Flag(stored.Boolean), Conversion: int(stored.Conversion),
		TypeWidth: o.t.Physical().Width(), Span: [2]uint64{math.MaxUint64, math.MaxUint64},
		Values: o.cells.Address(), Width: cellBytes,
	}
	if o.t.ID == types.DecimalID || o.t.IsTemporal() || o.t.IsUnsigned() {
		least, greatest := o.t.ValidRange()
		span := greatest.Sub(least)
		t.Least, t.Span = [2]uint64{least.Lo, uint64(least.Hi)}, [2]uint64{span.Lo, uint64(span.Hi)}
	}
	if !dictionary {
		t.Values, t.Width = o.values.Address(), o.storage.Width()
		t.Lengths, t.Validity, t.Measured = o.lengths.Address(), o.validity.Address(), abi.Flag(o.t.Physical().IsInteger())
		if o.hasPlainStrings() {
			t.Width = 8
		}
	}
	return t
}

// finish returns the decoded column, owned by q's scope. It is narrowed to needed, which is never wider than the
// form that it was decoded into.
func (o *output) finish(q *device.Queue, needed form, rows int) *batch.Vector {
	v := &batch.Vector{Type: o.t, Storage: o.storage, Len: rows}
	if needed.nullable {
		v.Validity = q.Keep(o.validity)
	}
	switch {
	case o.dictionary != nil:
		v.Values, v.Dict = q.Keep(o.values), columns.UploadVector(q, o.dictionary.entries)
	case o.hasPlainStrings():
		v.Offsets, v.Values = columns.JoinStrings(q, o.values, o.lengths, rows)
	case needed.storage < o.storage && o.storage <= types.Int64:
		v.Values = o.values
		return columns.Resize(q, v, needed.storage)
	default:
		v.Values = q.Keep(o.values)
	}
	return v
}
