package columns

import (
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/mem"
)

const (
	selectTile = threads * 8 * 32 // as in select.cu

	// Above this many rows the bits are counted first, so that the result takes no more memory than
	// it needs. Below, the extra launch would cost more than the memory is worth.
	countFirstRows = 1 << 20
)

// SelectBits lists, as ascending int32s, the set bits among a bitmap's first rows. It waits for the count,
// which a scout takes from the estimate.
func SelectBits(q *device.Queue, bitmap mem.Span, rows int, estimate float64) (positions mem.Span, count int) {
	if rows == 0 {
		return q.Alloc(0), 0
	}
	scratch := q.Scope()
	defer scratch.Close()
	if bitmap.Address()%4 != 0 {
		sliced := bitmap.Slice(0, ceilDiv(rows, 8))
		bitmap = scratch.Alloc(sliced.Len())
		q.Copy(bitmap, sliced)
	}
	grid := tiled(rows, selectTile)
	progress := scratch.Zeroed(8 * (2 + grid.Blocks))
	count = rows
	guess := device.Guess(estimate, rows)
	if rows > countFirstRows {
		q.Launch(countBitsKernel, strided(q, ceilDiv(rows, 32)), bitmap.Address(), uint64(rows), progress.Address(), 0)
		count = int(readCounts(q, progress, 1, guess)[0])
	}
	positions = q.Alloc(4 * count)
	if count > 0 {
		q.Launch(selectBitsKernel, grid, bitmap.Address(), uint64(rows), progress.Address(), positions.Address())
	}
	if rows <= countFirstRows {
		count = int(readCounts(q, progress, 1, guess)[0])
	}
	return positions.Slice(0, 4*count), count
}
