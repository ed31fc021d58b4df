package columns

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	selectTile = abi.SelectThreads * abi.SelectWordsPerThread * abi.SelectWordBits

	// Above this many rows the bits are counted first, so that the result takes no more memory than
	// it needs. Below, the extra launch would cost more than the memory is worth.
	countFirstRows = 1 << 20
)

// SelectBits lists, as ascending int32s, the set bits among a bitmap's first rows. It waits for the count.
func SelectBits(q *device.Queue, bitmap mem.Span, rows int) (positions mem.Span, count int) {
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
	grid := tiled(rows, selectTile, abi.SelectThreads)
	progress := scratch.Zeroed(8 * (2 + grid.Blocks))
	params := abi.SelectParams{Bitmap: bitmap.Address(), Rows: rows, Progress: progress.Address()}
	count = rows
	if rows > countFirstRows {
		abi.CountBits.LaunchOver(q, ceilDiv(rows, abi.SelectWordBits), params)
		count = int(readCounts(q, progress, 1)[0])
	}
	positions = q.Alloc(4 * count)
	if count > 0 {
		params.Positions = positions.Address()
		abi.SelectBits.Launch(q, grid, params)
	}
	if rows <= countFirstRows {
		count = int(readCounts(q, progress, 1)[0])
	}
	return positions.Slice(0, 4*count), count
}
