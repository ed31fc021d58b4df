package window

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// distinctCounter starts cursors that keep count of how often each rank occurs in their frame.
func (w *window) distinctCounter(c plan.WindowCall, arg *argument) (call, error) {
	ranks, err := w.inOrder(arg)
	return func() (cursor, func()) {
		var occurrences column.Array[int32]
		var frame slider
		var distinct int32
		change := func(start, end int32, sign int) {
			for position := start; position < end; position++ {
				if arg.isValid(position) {
					seen := &occurrences.Values[ranks.Int(int(position))]
					distinct -= min(*seen, 1)
					*seen += int32(sign)
					distinct += min(*seen, 1)
				}
			}
		}
		return func(scratch *batch.Scratch, s *span) (*batch.Vector, error) {
			from, to := s.frame(c.Frame)
			counts := batch.Temporary[int32](scratch, s.count)
			for i, p := range s.partition() {
				if needed := int(w.partitions[p+1]-w.partitions[p]) + 1; needed > len(occurrences.Values) {
					if err := occurrences.Extend(w.env.Memory, needed); err != nil {
						return nil, err
					}
				}
				if err := frame.slide(s.ctx, from[i], to[i], nil, change); err != nil {
					return nil, err
				}
				counts[i] = distinct
			}
			return column.Of(scratch, types.BigInt, types.Int32, counts), nil
		}, occurrences.Release
	}, err
}
