package aggregate

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// state is one accumulator for every group. Groups are numbered from 1. Rows to be skipped are sent
// to group 0, which is never read, so that no loop has to test for NULL.
type state interface {
	// extend makes room for the groups below size.
	extend(size int) error

	add(scratch *batch.Scratch, in *batch.Batch, groups assignment) error

	// result gives those groups' values, which are arbitrary for a group that had none.
	result(scratch *batch.Scratch, groups []int32) (*batch.Vector, error)

	release()
}

// mergeable is a state that does not depend on the order of its rows.
type mergeable interface {
	// merge adds groups of another state of the same slot to this one's.
	merge(other state, from, into []int32) error
}

// assignment gives each row's group.
type assignment struct {
	groups []int32
	single bool // all are 1
}

// plain is the storage of a state whose zero value stands for no rows.
type plain[T any] struct {
	memory *mem.Pool
	cells  column.Array[T]
}

func (p *plain[T]) extend(size int) error { return p.cells.Extend(p.memory, size) }

func (p *plain[T]) release() { p.cells.Release() }

func (p *plain[T]) pick(scratch *batch.Scratch, groups []int32) []T {
	picked, cells := batch.Temporary[T](scratch, len(groups)), p.cells.Values
	for i, group := range groups {
		picked[i] = cells[group]
	}
	return picked
}

// states is every slot's state, for one set of groups.
type states struct {
	layout *layout
	slots  []state
}

func (l *layout) newStates(memory *mem.Pool) *states {
	s := &states{layout: l, slots: make([]state, len(l.slots))}
	for i, each := range l.slots {
		s.slots[i] = each.make(memory)
		if counter, ok := s.slots[i].(*counts); ok && counter.nulls != absent {
			counter.rows = s.slots[l.countRows].(*counts)
		}
	}
	return s
}

func (s *states) extend(size int) error {
	for _, each := range s.slots {
		if err := each.extend(size); err != nil {
			return err
		}
	}
	return nil
}

func (s *states) add(scratch *batch.Scratch, in *batch.Batch, all assignment) error {
	withoutNulls := map[int][]int32{}
	for i, each := range s.slots {
		groups, input := all, s.layout.slots[i].input
		if input != absent && !s.layout.ordered && isSparse(in.Columns[input]) {
			if err := addSparse(scratch, each, in, input, all); err != nil {
				return err
			}
			continue
		}
		if input != absent && in.Columns[input].Nullable() {
			if withoutNulls[input] == nil {
				kept := batch.Temporary[int32](scratch, in.Rows)
				copy(kept, all.groups)
				column.EachNull(in.Columns[input], func(row int) { kept[row] = 0 })
				withoutNulls[input] = kept
			}
			groups = assignment{groups: withoutNulls[input]}
		}
		if err := each.add(scratch, in, groups); err != nil {
			return err
		}
	}
	return nil
}

func (s *states) merge(other *states, from, into []int32) error {
	for i, each := range s.slots {
		if err := each.(mergeable).merge(other.slots[i], from, into); err != nil {
			return err
		}
	}
	return nil
}

// results makes the output rows of those groups, whose keys are given in the same order.
func (s *states) results(scratch *batch.Scratch, codec *keys.Codec, packed *keys.Packed, groups []int32) (_ *batch.Batch, err error) {
	out := &batch.Batch{Rows: len(groups), Columns: make([]*batch.Vector, len(s.layout.outputs))}
	for i, each := range s.layout.outputs {
		switch {
		case each.slot == absent:
			out.Columns[i] = codec.Unpack(scratch, packed, i)
		case each.remainder:
			out.Columns[i] = s.slots[each.slot].(*floatSums).rounded(scratch, groups, true)
		default:
			if out.Columns[i], err = s.slots[each.slot].result(scratch, groups); err != nil {
				return nil, err
			}
		}
		if each.count != absent {
			column.NullWhereZero(scratch, out.Columns[i], s.slots[each.count].(*counts).values(scratch, groups))
		}
	}
	return out, nil
}

func (s *states) release() {
	for _, each := range s.slots {
		each.release()
	}
}
