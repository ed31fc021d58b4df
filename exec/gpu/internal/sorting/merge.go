package sorting

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/sys/mem"
)

const mergeWidth = abi.WarpSize // runs at a time, one for each lane

// mergeSort orders the listed rows, or all of them if the list is absent.
func mergeSort(q *device.Queue, list fieldList, rows mem.Span, count int) mem.Span {
	scope := q.Scope()
	defer scope.Close()
	for runLength := 1; runLength == 1 || runLength < count; runLength *= mergeWidth {
		merged := scope.Alloc(4 * count)
		abi.MergeRuns.LaunchOver(q, mergeWidth*count,
			abi.MergeParams{Keys: list.from(0), Rows: rows.Address(), Count: count, RunLength: runLength, Merged: merged.Address()})
		rows = merged
	}
	return q.Keep(rows)
}
