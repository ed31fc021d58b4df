package join

import (
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
)

// byRuns has a hashed index sought once for each run of equal keys, if the batch is clustered by them.
func (p *probe) byRuns(packed *keys.Packed, found []int32) (*keys.Packed, []int32, error) {
	if p.runs = nil; p.index.exact || p.ranges != nil || !p.givesPairs() || len(found) < packed.Len() {
		return packed, found, nil
	}
	starts, _ := packed.Runs(&p.scratch)
	if starts == nil {
		return packed, found, nil
	}
	p.runs = append(starts, int32(len(found)))
	p.spelledOut = [2][]int32{batch.Temporary[int32](&p.scratch, len(found)), batch.Temporary[int32](&p.scratch, len(found))}
	firsts, err := packed.Gather(&p.scratch, starts)
	return firsts, found[:len(starts)], err
}

// handleRuns is handle for every row of each run.
func (p *probe) handleRuns(runs, matches []int32) error {
	left, right, count := p.spelledOut[0], p.spelledOut[1], 0
	for i, run := range runs {
		start, end := p.runs[run], p.runs[run+1]
		if count+int(end-start) > len(left) {
			if err := p.handle(left[:count], right[:count]); err != nil {
				return err
			}
			count = 0
		}
		for row := start; row < end; row, count = row+1, count+1 {
			left[count], right[count] = row, matches[i]
		}
	}
	return p.handle(left[:count], right[:count])
}
