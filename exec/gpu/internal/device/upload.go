package device

import (
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
)

// UploadVector copies a host vector, as it is encoded, to memory of the scope. It copies only the bytes
// that a slice uses, and reuses a dictionary that this query has already uploaded. The vector may be
// released at once.
func (q *Queue) UploadVector(v *batch.Vector) *batch.Vector {
	out := &batch.Vector{Type: v.Type, Storage: v.Storage, Len: v.Len, Ascending: v.Ascending}
	if v.Nullable() && v.Len > 0 {
		out.Validity, out.ValidityOffset = q.Alloc(batch.BitmapBytes(v.ValidityOffset+v.Len)), v.ValidityOffset
		used := v.Validity.Bytes()[:validityBytes(v)]
		q.Produce(out.Validity, func(offset int, pinned []byte) { clear(pinned[copy(pinned, used[offset:]):]) })
	}
	switch v.Storage {
	case types.Bytes, types.Items:
		positions := []int64{0}
		if v.Len > 0 {
			positions = v.Positions()
		}
		first, last := int(positions[0]), int(positions[v.Len])
		out.Offsets = q.putOffsets(positions)
		if v.Storage == types.Bytes {
			out.Values = q.Put(v.Values.Bytes()[first:last])
		} else {
			out.Children = []*batch.Vector{q.UploadVector(v.Children[0].Slice(first, last))}
		}
	case types.Record:
		for _, field := range v.Children {
			out.Children = append(out.Children, q.UploadVector(field))
		}
	default:
		out.Values = q.Put(v.Values.Bytes()[:v.Len*v.Storage.Width()])
	}
	if v.Dict != nil {
		out.Dict = q.UploadDictionary(v.Dict)
	}
	return out
}

// UploadDictionary is UploadVector, done once a query.
func (q *Queue) UploadDictionary(dictionary *batch.Vector) *batch.Vector {
	if q.Scouting() {
		return dictionary // whose entries decide what code is written, and so must be readable
	}
	return q.Adopt(q.uploaded.get(dictionary, func() *batch.Vector {
		scope := q.Scope()
		defer scope.Close()
		return scope.UploadVector(dictionary).Retain()
	}))
}

// putOffsets uploads positions, moved to start at zero.
func (q *Queue) putOffsets(positions []int64) mem.Span {
	span := q.Alloc(8 * len(positions))
	q.Produce(span, func(offset int, pinned []byte) {
		rebase(mem.View[int64](mem.Of(pinned)), positions[offset/8:], positions[0])
	})
	return span
}

func rebase(to, from []int64, first int64) {
	if first == 0 {
		copy(to, from)
		return
	}
	for i, position := range from[:len(to)] {
		to[i] = position - first
	}
}

func validityBytes(v *batch.Vector) int { return (v.ValidityOffset + v.Len + 7) / 8 }
