package sorting

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	sampleSize = 1024

	// Up to this many rows, sorting them all is as quick as selecting first.
	selectAbove = 8 * sampleSize
)

// top lists rows in order, at least the first `wanted` of them. The list is absent if they are in order.
func top(q *device.Queue, keys []Key, count, wanted int) mem.Span {
	list := newFieldList(q, keys)
	if len(list.fields) == 0 {
		return mem.Span{}
	}
	var rows mem.Span
	for count > max(min(selectAbove, q.Info().MergedRows), sampleSize) {
		kept, keptCount := keepLeading(q, list, rows, count, wanted)
		if keptCount == count {
			break
		}
		rows, count = kept, keptCount
	}
	survivors := &Order{count: count}
	survivors.sort(q, list, rows)
	return survivors.Rows
}

// keepLeading drops rows that sort after a pivot, but keeps at least `wanted`, in their order.
// It keeps all if it cannot expect to drop most.
func keepLeading(q *device.Queue, list fieldList, rows mem.Span, count, wanted int) (mem.Span, int) {
	// The pivot is taken about twice as far into the sorted sample as the wanted share of rows, so that it seldom
	// keeps too few.
	pivot := 2 + int(2*int64(wanted)*sampleSize/int64(count))
	if pivot > sampleSize/2 {
		return rows, count
	}
	sample := &Order{count: sampleSize}
	drawn := q.Alloc(4 * sampleSize)
	abi.SampleRows.LaunchOver(q, sampleSize, abi.SampleParams{Rows: rows.Address(), Count: count, Size: sampleSize, Sample: drawn.Address()})
	sample.sort(q, list, drawn)
	marks := q.Alloc(batch.BitmapBytes(count))
	for ; pivot <= sampleSize/2 && q.Err() == nil; pivot *= 4 {
		abi.MarkUpToPivot.LaunchOver(q, (count+7)/8,
			abi.PivotParams{Keys: list.from(0), Rows: rows.Address(), Count: count, Pivot: sample.Rows.Address() + uint64(4*pivot), Kept: marks.Address()})
		kept, keptCount := columns.SelectBits(q, marks, count)
		if keptCount < wanted {
			continue
		}
		if rows.Len() > 0 {
			kept = columns.Gather(q, []*batch.Vector{columns.Positions(rows, count)}, kept, keptCount, false)[0].Values
		}
		return kept, keptCount
	}
	return rows, count
}

// Identity lists the rows 0, 1, 2 and so on.
func Identity(q *device.Queue, count int) mem.Span {
	return columns.Resize(q, columns.Sequence(q, 0, 1, count), types.Int32).Values
}
