package dispatch

import (
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
)

const (
	sliceAlignment = 1024 // rows, so that kernels still load many values at once

	// A filter reads only its own columns of the rows that it drops, while a copy reads and writes every column and
	// costs a launch. So wanted segments are copied together only if that leaves out many rows, and nearly all.
	leastRowsLeftOut    = 1 << 20
	rowsLeftOutPerValue = 4
)

// withoutSkipped takes all of a source's rows, and drops the skipped segments at both ends. Those in the middle go too,
// where that repays a copy of the rest. The result is one batch either way, so that one launch covers it.
func (s *scanning) withoutSkipped(q *device.Queue, rows *batch.Batch) *batch.Batch {
	runs := s.unskippedRuns()
	start, end := runs[0].start, runs[len(runs)-1].end
	wanted := s.segments.RowsAt(s.unskipped)
	if leftOut := int64(end-start) - wanted; leftOut < max(leastRowsLeftOut, rowsLeftOutPerValue*wanted*int64(len(rows.Columns))) {
		return rows.Slice(start-start%sliceAlignment, end)
	}
	parts := make([]*batch.Batch, len(runs))
	for i, run := range runs {
		parts[i] = rows.Slice(run.start, run.end)
	}
	return columns.Concat(q, parts)
}

type rowRange struct{ start, end int }

// unskippedRuns lists the rows of each run of neighbouring segments that are not skipped.
func (s *scanning) unskippedRuns() (runs []rowRange) {
	starts := s.segments.Starts()
	for _, position := range s.unskipped {
		if start := int(starts[position]); len(runs) == 0 || runs[len(runs)-1].end < start {
			runs = append(runs, rowRange{start: start})
		}
		runs[len(runs)-1].end = int(starts[position+1])
	}
	return runs
}
