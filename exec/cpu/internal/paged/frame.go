package paged

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
)

// frames gives the first position of each row's frame and the one past its last, in order. They must
// not be written to.
func (r *reader) frames(frame plan.Frame) (from, to []int64, err error) {
	if r.hasFrame && r.frame == frame {
		return r.from, r.to, nil
	}
	if from, err = r.bound(frame.Unit, frame.Start, 0); err != nil {
		return nil, nil, err
	}
	if to, err = r.bound(frame.Unit, frame.End, 1); err != nil {
		return nil, nil, err
	}
	for i, first := range from {
		to[i] = max(to[i], first)
	}
	r.hasFrame, r.frame, r.from, r.to = true, frame, append(r.from[:0], from...), append(r.to[:0], to...)
	return r.from, r.to, nil
}

// bound finds one end of the frames. Past is 1 for the end that lies past a frame's last row.
func (r *reader) bound(unit plan.FrameUnit, bound plan.Bound, past int64) ([]int64, error) {
	offset, rows := past, r.all.total()
	switch bound.Kind {
	case plan.UnboundedPreceding:
		unit, offset = plan.RowsFrame, -rows
	case plan.UnboundedFollowing:
		unit, offset = plan.RowsFrame, rows
	case plan.Preceding:
		offset -= min(bound.Offset, rows)
	case plan.Following:
		offset += min(bound.Offset, rows)
	}
	switch {
	case unit == plan.RowsFrame:
		return clamped(r.positions(offset), 0, rows), nil
	case unit == plan.GroupsFrame || bound.Kind == plan.CurrentRow:
		return r.groupStarts(offset)
	}
	return r.searchEdges(r.column(r.current, bound.Edge), int(past))
}

// clamped moves numbers, in place, by an offset and into the range from 0 to greatest.
func clamped(numbers []int64, offset, greatest int64) []int64 {
	for i, number := range numbers {
		numbers[i] = min(max(number+offset, 0), greatest)
	}
	return numbers
}

// groups numbers each row's peer group from 1.
func (r *reader) groups() ([]int64, error) { return r.countBefore(r.peers, r.positions(1)) }

// groupStarts finds the peer group that lies that many after each row's own.
func (r *reader) groupStarts(offset int64) ([]int64, error) {
	groups, err := r.groups()
	if err != nil {
		return nil, err
	}
	return r.locate(r.peers, clamped(groups, offset-1, r.peers.total()))
}

// searchEdges finds the first position whose key compares with each edge at least as past says.
func (r *reader) searchEdges(edges *batch.Vector, past int) ([]int64, error) {
	key := r.node.Order[0]
	seek := func(keys *batch.Vector, edge, guess int) int {
		return column.Seek(0, keys.Len, guess, func(row int) bool { return column.CompareAs(key, keys, row, edges, edge) >= past })
	}
	ends, pages, page := r.numbers(), r.indexes(), r.page
	for i := range ends {
		page = seek(r.lastKeys, i, page)
		if ends[i], pages[i] = r.start(page), int32(page); page == r.lastKeys.Len {
			pages[i] = none
		}
	}
	return ends, r.visit(pages, func(_ int, rows *batch.Batch, askers []int32) error {
		keys, row := r.column(rows, key.Column), 0
		for _, i := range askers {
			row = seek(keys, int(i), row)
			ends[i] += int64(row)
		}
		return nil
	})
}
