package columns

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Where a tile's ranges hold more than this, several blocks share it.
const outputPerBlock = 32 << 10

// Offsets sums count uint32 lengths into count+1 int64 offsets that start at zero. It waits for the total.
func Offsets(q *device.Queue, lengths mem.Span, count int) (offsets mem.Span, total int64) {
	scratch := q.Scope()
	defer scratch.Close()
	sum := scratch.Alloc(8)
	offsets = sumLengths(q, lengths, count, sum)
	return offsets, readCounts(q, sum, 1)[0]
}

// JoinStrings lays count strings end to end, given their int64 addresses and uint32 lengths. It waits for the total.
func JoinStrings(q *device.Queue, addresses, lengths mem.Span, count int) (offsets, bytes mem.Span) {
	offsets, total := Offsets(q, lengths, count)
	return offsets, ranges{count, offsets, addresses}.copyBytes(q, mem.Span{}, int(total))
}

func sumLengths(q *device.Queue, lengths mem.Span, count int, total mem.Span) (offsets mem.Span) {
	return scan(q, count, total, func(grid device.Grid, common abi.OffsetScan) {
		abi.OffsetsOfLengths.Launch(q, grid, abi.LengthsParams{Scan: common, Lengths: lengths.Address()})
	})
}

// scan allocates what either kernel of offsets.cu needs. The kernel writes the last offset to total as well.
func scan(q *device.Queue, count int, total mem.Span, launch func(device.Grid, abi.OffsetScan)) (offsets mem.Span) {
	scratch := q.Scope()
	defer scratch.Close()
	grid := tiled(count+1, abi.OffsetsTileSize, abi.OffsetsThreads)
	progress := scratch.Zeroed(8 * (1 + grid.Blocks))
	offsets = q.Alloc(8 * (count + 1))
	launch(grid, abi.OffsetScan{Count: count, Progress: progress.Address(), Offsets: offsets.Address(), Total: total.Address()})
	return offsets
}

// ranges are parts of a source, laid end to end.
type ranges struct {
	count   int
	offsets mem.Span // count+1 int64 positions in the output
	starts  mem.Span // count int64 positions in the source
}

// pick gives the ranges of v's strings or lists at the row numbers in picks. A negative or NULL row number gives
// an empty range. The offsets belong to q and the starts to scratch.
func pick(q, scratch *device.Queue, v, picks *batch.Vector, total mem.Span) ranges {
	starts := scratch.Alloc(8 * picks.Len)
	offsets := scan(q, picks.Len, total, func(grid device.Grid, common abi.OffsetScan) {
		abi.OffsetsOfPicks.Launch(q, grid, abi.PickedParams{
			Scan: common, Picks: picks.Values.Address(), PickWidth: picks.Storage.Width(), PickValidity: ValidityOf(picks),
			SourceOffsets: v.Offsets.Address(), Starts: starts.Address(),
		})
	})
	return ranges{picks.Len, offsets, starts}
}

// copyBytes joins the ranges of a string vector's bytes.
func (r ranges) copyBytes(q *device.Queue, source mem.Span, total int) mem.Span {
	return r.launch(q, abi.CopyRanges, source, q.Alloc(total))
}

// number writes an int32 for each element of the output: its position in the source or, if starts is absent, the
// index of the range that it belongs to.
func (r ranges) number(q *device.Queue, total int) mem.Span {
	return r.launch(q, abi.NumberRanges, mem.Span{}, q.Alloc(4*total))
}

func (r ranges) launch(q *device.Queue, k abi.Kernel[abi.RangesParams], source, out mem.Span) mem.Span {
	if out.Len() > 0 {
		grid := tiled(r.count, abi.RangesTileSize, abi.RangesThreads)
		blocksPerTile := ceilDiv(out.Len(), grid.Blocks*outputPerBlock)
		grid.Blocks *= blocksPerTile
		k.Launch(q, grid, abi.RangesParams{
			Count: r.count, BlocksPerTile: blocksPerTile, Offsets: r.offsets.Address(), Starts: r.starts.Address(), Source: source.Address(), Out: out.Address(),
		})
	}
	return out
}
