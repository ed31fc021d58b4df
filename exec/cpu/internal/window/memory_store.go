package window

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
)

// memoryStore is the store of rows in memory. All workers share it.
type memoryStore struct {
	*inMemory
	kept *batch.Batch // in the input's order
}

func (m *memoryStore) keptColumns(s *span) (*batch.Batch, error) {
	if m.unmoved {
		return m.kept.Slice(int(s.start), int(s.start)+s.count), nil
	}
	return batch.GatherBatch(s.scratch, m.kept, m.rows[s.start:][:s.count])
}

func (m *memoryStore) valuesAt(s *span, id expr.ColumnID, positions []int64) (*batch.Vector, error) {
	return pick(s.scratch, m.column(id), m.rows, positions)
}

func (m *memoryStore) ownValues(s *span, id expr.ColumnID) (*batch.Vector, error) {
	// An offset is nearly always a constant. Then any rows will do, and neighbours save a cache miss each.
	if facts := m.node.Input.About().Facts[id]; m.unmoved || facts.NotNull && facts.Bounded && facts.Min == facts.Max {
		return m.column(id).Slice(int(s.start), int(s.start)+s.count), nil
	}
	return batch.Gather(s.scratch, m.column(id), m.rows[s.start:][:s.count])
}

// pick reads a column at some positions, given the row at each. None gives NULL.
func pick[T int32 | int64](scratch *batch.Scratch, v *batch.Vector, rows []int32, positions []T) (*batch.Vector, error) {
	picked := batch.Temporary[int32](scratch, len(positions))
	for i, position := range positions {
		if picked[i] = none; position != none {
			picked[i] = rows[position]
		}
	}
	return batch.Gather(scratch, v, picked)
}

func (m *memoryStore) partitionBounds(s *span) (first, end []int64) {
	first, end = s.numbers(), s.numbers()
	for i, p := 0, containing(m.partitions, s.start, 0); i < s.count; p++ {
		from, to := int64(m.partitions[p]), int64(m.partitions[p+1])
		for stop := min(int(to-s.start), s.count); i < stop; i++ {
			first[i], end[i] = from, to
		}
	}
	return first, end
}

// peerGroups marks where groups start and then adds the marks up, which needs no branch for each group.
func (m *memoryStore) peerGroups(s *span, start int64, count int) []int64 {
	groups, first := batch.Temporary[int64](s.scratch, count), containing(m.peers, start, 0)
	clear(groups)
	for _, position := range m.peers[first+1:] {
		if int64(position)-start >= int64(count) {
			break
		}
		groups[int64(position)-start] = 1
	}
	group := int64(first)
	for i, begins := range groups {
		group += begins
		groups[i] = group
	}
	return groups
}

func (m *memoryStore) groupStarts(s *span, groups []int64, offset int64) []int64 {
	starts, peers := s.numbers(), m.peers
	for i, group := range groups {
		starts[i] = int64(peers[min(max(group+offset, 0), int64(len(peers)-1))])
	}
	return starts
}

func (m *memoryStore) countValues(s *span, id expr.ColumnID, positions []int64) []int64 {
	arg := m.arguments[id]
	if arg.valid == nil {
		return positions
	}
	counts := s.numbers()[:len(positions)]
	for i, position := range positions {
		counts[i] = arg.before(position)
	}
	return counts
}

func (m *memoryStore) findValues(s *span, id expr.ColumnID, counts []int64) []int64 {
	arg := m.arguments[id]
	if arg.valid == nil {
		return counts
	}
	positions := s.numbers()
	for i, count := range counts {
		if positions[i] = none; count != none {
			positions[i] = arg.nth(int32(count))
		}
	}
	return positions
}

// searchEdges starts each search from the answer before, which is nearly always close.
func (m *memoryStore) searchEdges(s *span, edge expr.ColumnID, past int) []int64 {
	key := m.node.Order[0]
	ends, keys, edges, guess := s.numbers(), m.column(key.Column), m.column(edge), int(s.start)
	for i, row := range m.rows[s.start:][:s.count] {
		guess = column.Seek(int(s.first[i]), int(s.end[i]), guess, func(position int) bool {
			return column.CompareAs(key, keys, int(m.rows[position]), edges, int(row)) >= past
		})
		ends[i] = int64(guess)
	}
	return ends
}
