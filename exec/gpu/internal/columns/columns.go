// Package columns moves device vectors of every type and encoding: upload, gather, concatenate,
// widen, unnest and columnar-to-row. Its kernels take widths at run time, so they compile once for
// all queries.
//
// Results belong to the scope of the queue that is passed, and may share buffers with the inputs.
// Failures are left in the queue; a result then has the right columns, but no meaningful content.
package columns

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// threads is the block size of the kernels here that do not fix their own.
const threads = 256

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// tiled gives each block one tile of the items.
func tiled(items, tileSize, blockThreads int) device.Grid {
	return device.Grid{Blocks: ceilDiv(items, tileSize), Threads: blockThreads}
}

// ValidityOf is a vector's validity, as kernels take it.
func ValidityOf(v *batch.Vector) abi.ValidityBits {
	bits := abi.ValidityBits{Offset: v.ValidityOffset}
	if v.Nullable() {
		bits.Bitmap = v.Validity.Address()
	}
	return bits
}

// readCounts waits for the device and reads count int64s. They are zero if the queue has failed.
func readCounts(q *device.Queue, from mem.Span, count int) []int64 {
	words, err := device.Words(q, from.Slice(0, 8*count))
	q.Fail(err)
	return mem.View[int64](mem.Of(words))
}

// FitRows returns a row count, or fails the queue and returns 0 if a batch cannot hold that many.
func FitRows(q *device.Queue, rows int64) int {
	if rows > batch.MaxRows {
		q.Fail(sqlerr.New(sqlerr.Resource, "%d rows or list elements are more than the %d that a batch holds", rows, batch.MaxRows))
		return 0
	}
	return int(rows)
}

// Positions views a list of rows as an INTEGER vector.
func Positions(rows mem.Span, count int) *batch.Vector {
	return &batch.Vector{Type: types.Integer, Storage: types.Int32, Len: count, Values: rows.Slice(0, min(4*count, rows.Len()))}
}

// Booleans views flags, a byte each, as a BOOLEAN vector.
func Booleans(flags mem.Span, count int) *batch.Vector {
	return &batch.Vector{Type: types.Boolean, Storage: types.Int8, Len: count, Values: flags}
}

// From is a span without its first bytes. An absent span stays absent.
func From(s mem.Span, bytes int) mem.Span {
	if s.Len() == 0 {
		return s
	}
	return s.Slice(bytes, s.Len())
}
