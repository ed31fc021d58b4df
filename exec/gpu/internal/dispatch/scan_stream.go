package dispatch

import (
	"github.com/gsql/gsql/exec/gpu/internal/decode"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// stream emits the segments a piece at a time, and keeps none. The first piece has about the rows wanted, and
// later ones grow to what there is room for.
func (s *scanning) stream(q *device.Queue, wanted int, emit emitter) error {
	if s.decoder == nil {
		return s.streamTable(q, emit)
	}
	ahead := twoAhead
	if int64(wanted) < s.segments.RowsAt(s.unskipped) {
		ahead = 0
	}
	for left := s.unskipped; len(left) > 0; {
		err := s.overlapped(q, ahead, func() loader {
			positions := left[:s.pieceOf(left, wanted)]
			if len(positions) == 0 {
				return nil
			}
			left, wanted = left[len(positions):], 4*min(wanted, batch.MaxRows)
			return func(scope *device.Queue) (*batch.Batch, error) {
				rows := &batch.Batch{Rows: int(s.segments.RowsAt(positions)), Columns: s.load(scope, positions, s.node.Ordinals)}
				return rows, s.checkClaims(scope, positions)
			}
		}, emitting(emit))
		if err == nil && len(left) > 0 {
			err, left = s.streamLargeSegment(q, s.segments.List[left[0]], emit), left[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pieceOf is how many leading segments make a piece. It is 0 if the first is too large for one.
func (s *scanning) pieceOf(positions []int32, wanted int) (count int) {
	var rows, weight int64
	for ; count < len(positions) && rows < int64(max(wanted, 1)); count++ {
		segment := s.segments.List[positions[count]]
		more := int64(segment.Rows())
		rows, weight = rows+more, weight+more*workBytesPerRow
		for i, ordinal := range s.node.Ordinals {
			weight += decode.Weight(s.node.Columns[i].Type, segment.Chunk(ordinal).Stats(), more)
		}
		if weight > s.pieceBytes() || rows > batch.MaxRows/2 {
			break
		}
	}
	return count
}

// streamLargeSegment has the CPU decode a segment, since it needs only a page of it at a time.
func (s *scanning) streamLargeSegment(q *device.Queue, segment plan.Segment, emit emitter) error {
	s.decoder.HostColumns.Store(int64(len(s.node.Ordinals)))
	return s.decoder.ReadOnHost(segment, s.node.Ordinals, func(rows *batch.Batch) error {
		for i, v := range rows.Columns {
			if facts := s.node.Facts[s.node.Columns[i].ID]; !s.segments.Exact && !decode.Satisfies(decode.Measure(v), v.Len, &facts) {
				return s.wrongClaims(i)
			}
		}
		s.run.Profile.ScannedRows.Add(int64(rows.Rows))
		return s.uploadHeld(q, s.node, []*batch.Batch{rows}, emit)
	})
}
