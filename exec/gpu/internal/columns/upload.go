package columns

import (
	"slices"
	"sort"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Upload joins one or more host batches, which may be released at once, into one on the device. Widths
// and bitmaps are made alike on their way into pinned memory, so no kernel runs unless the batches
// differ in their dictionaries. Only the bytes that a slice uses are copied.
func Upload(q *device.Queue, batches []*batch.Batch) *batch.Batch {
	u, out := &uploader{}, &batch.Batch{}
	for _, each := range batches {
		out.Rows += each.Rows
	}
	FitRows(q, int64(out.Rows))
	for column := range batches[0].Columns {
		parts := make([]*batch.Vector, len(batches))
		for i, each := range batches {
			parts[i] = each.Columns[column]
		}
		out.Columns = append(out.Columns, u.column(q, parts))
	}
	u.Send(q)
	return out
}

// UploadVector is Upload for one vector.
func UploadVector(q *device.Queue, v *batch.Vector) *batch.Vector {
	return Upload(q, []*batch.Batch{{Rows: v.Len, Columns: []*batch.Vector{v}}}).Columns[0]
}

// uploader allocates each vector at once, and queues the copy of its contents until Send.
type uploader struct{ device.Uploads }

func (u *uploader) column(q *device.Queue, all []*batch.Vector) *batch.Vector {
	parts := slices.DeleteFunc(slices.Clone(all), func(v *batch.Vector) bool { return v.Len == 0 })
	if len(parts) == 0 {
		parts = all[:1]
	}
	if !slices.ContainsFunc(parts, func(v *batch.Vector) bool { return v.Dict != parts[0].Dict }) {
		return u.run(q, parts)
	}
	scratch := q.Scope()
	defer scratch.Close()
	var runs []*batch.Vector
	for len(parts) > 0 {
		end := slices.IndexFunc(parts, func(v *batch.Vector) bool { return v.Dict != parts[0].Dict })
		if end < 0 {
			end = len(parts)
		}
		runs, parts = append(runs, u.run(scratch, parts[:end])), parts[end:]
	}
	u.Send(q)
	return ConcatVectors(q, runs)
}

// layout says where parts lie in a joined buffer: part i from unit layout[i] up to layout[i+1].
type layout []int

func layOut(parts []*batch.Vector, size func(*batch.Vector) int) layout {
	l := make(layout, len(parts)+1)
	for i, part := range parts {
		l[i+1] = l[i] + size(part)
	}
	return l
}

func (l layout) total() int { return l[len(l)-1] }

// each calls visit for every part that overlaps the window [first, first+count) of the joined buffer. The
// overlap is units [start, end) of the part, and begins at position at of the window.
func (l layout) each(first, count int, visit func(part, start, end, at int)) {
	for part := sort.SearchInts(l, first+1) - 1; part < len(l)-1 && l[part] < first+count; part++ {
		low, high := max(l[part], first), min(l[part+1], first+count)
		visit(part, low-l[part], high-l[part], low-first)
	}
}

// run joins parts that have the same dictionary or none.
func (u *uploader) run(q *device.Queue, parts []*batch.Vector) *batch.Vector {
	first, rows := parts[0], layOut(parts, func(v *batch.Vector) int { return v.Len })
	FitRows(q, int64(rows.total()))
	out := &batch.Vector{Type: first.Type, Storage: first.Storage, Len: rows.total(), Ascending: first.Ascending && len(parts) == 1}
	if out.Len > 0 && slices.ContainsFunc(parts, (*batch.Vector).Nullable) {
		out.Validity = u.validity(q, parts, rows)
	}
	if first.Dict != nil {
		out.Dict = q.Dictionary(first.Dict, UploadVector)
	}
	children := func(child func(*batch.Vector) *batch.Vector) {
		below := make([]*batch.Vector, len(parts))
		for i, part := range parts {
			below[i] = child(part)
		}
		out.Children = append(out.Children, u.column(q, below))
	}
	switch first.Storage {
	case types.Bytes:
		bytes := layOut(parts, extent)
		out.Offsets, out.Values = u.offsets(q, parts, rows, bytes), u.bytes(q, parts, bytes)
	case types.Items:
		out.Offsets = u.offsets(q, parts, rows, layOut(parts, extent))
		children(func(v *batch.Vector) *batch.Vector { return v.Children[0].Slice(contentRange(v)) })
	case types.Record:
		for field := range first.Children {
			children(func(v *batch.Vector) *batch.Vector { return v.Children[field] })
		}
	default:
		for _, part := range parts {
			out.Storage = max(out.Storage, part.Storage)
		}
		out.Values = u.values(q, parts, rows, out.Storage)
	}
	return out
}

// contentRange is the bytes or elements that a vector's strings or lists hold.
func contentRange(v *batch.Vector) (start, end int) {
	if v.Len == 0 { // it may have no offsets
		return 0, 0
	}
	return int(v.Positions()[0]), int(v.Positions()[v.Len])
}

func extent(v *batch.Vector) int {
	start, end := contentRange(v)
	return end - start
}

func (u *uploader) validity(q *device.Queue, parts []*batch.Vector, rows layout) mem.Span {
	span := q.Alloc(batch.BitmapBytes(rows.total()))
	u.Add(q, span, func(offset int, pinned []byte) {
		clear(pinned)
		rows.each(8*offset, 8*len(pinned), func(part, start, end, at int) {
			batch.CopyValidity(pinned, at, parts[part], start, end-start)
		})
	})
	return span
}

func (u *uploader) values(q *device.Queue, parts []*batch.Vector, rows layout, storage types.Physical) mem.Span {
	width := storage.Width()
	span := q.Alloc(rows.total() * width)
	u.Add(q, span, func(offset int, pinned []byte) {
		rows.each(offset/width, len(pinned)/width, func(part, start, end, at int) {
			batch.Convert(mem.Of(pinned[at*width:]), storage, parts[part].Slice(start, end))
		})
	})
	return span
}

func (u *uploader) offsets(q *device.Queue, parts []*batch.Vector, rows, contents layout) mem.Span {
	span := q.Alloc(8 * (rows.total() + 1))
	u.Add(q, span, func(offset int, pinned []byte) {
		window := mem.View[int64](mem.Of(pinned))
		window[len(window)-1] = int64(contents.total()) // the final offset; overwritten below in all but the last window
		rows.each(offset/8, len(window), func(part, start, end, at int) {
			positions := parts[part].Positions()
			shift, to := int64(contents[part])-positions[0], window[at:][:end-start]
			for i, position := range positions[start:end] {
				to[i] = position + shift
			}
		})
	})
	return span
}

func (u *uploader) bytes(q *device.Queue, parts []*batch.Vector, bytes layout) mem.Span {
	span := q.Alloc(bytes.total())
	u.Add(q, span, func(offset int, pinned []byte) {
		bytes.each(offset, len(pinned), func(part, start, end, at int) {
			v := parts[part]
			copy(pinned[at:], v.Values.Bytes()[v.Positions()[0]:][start:end])
		})
	})
	return span
}
