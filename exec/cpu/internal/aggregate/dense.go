package aggregate

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/batch"
)

// denseLimit keeps each worker's states small beside its share of the rows and of memory.
func (a *Aggregation) denseLimit() uint64 {
	const always, mostBytes = 256, 96 << 20
	threads := float64(a.env.Threads)
	room := min(mostBytes, float64(a.env.Memory.Limit())/(8*threads)) / float64(a.groupBytes()+8)
	return uint64(max(always, min(a.node.Input.About().Rows/threads, room)))
}

var ones = slices.Repeat([]int32{1}, flow.MaxVectorRows)

func (l *local) addDense(in *batch.Batch) error {
	if len(l.keys) == 0 {
		return l.dense.add(&l.scratch, in, assignment{groups: ones[:in.Rows], single: true})
	}
	packed, err := l.codec.Pack(&l.scratch, in.Rows, in.Columns)
	if err != nil {
		return err
	}
	groups := batch.Temporary[int32](&l.scratch, in.Rows)
	for row, word := range packed.Words[0] {
		groups[row] = int32(word) + 1
	}
	return l.dense.add(&l.scratch, in, assignment{groups: groups})
}

// denseSource merges the workers' states range by range.
func (a *Aggregation) denseSource() (*flow.Source, error) {
	var parts []*states
	for _, each := range a.locals {
		if each.dense != nil {
			parts = append(parts, each.dense)
		}
	}
	if len(parts) == 0 {
		if err := a.locals[0].start(); err != nil {
			return nil, err
		}
		parts = append(parts, a.locals[0].dense)
	}
	return a.env.Generated(a.denseSize-1, func(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
		groups := a.occupied(scratch, parts, start+1, end+1)
		words := batch.Temporary[uint64](scratch, len(groups))
		for i, group := range groups {
			words[i] = uint64(group - 1)
		}
		packed := &keys.Packed{Words: [][]uint64{words}}
		if len(parts) == 1 {
			return parts[0].results(scratch, a.codec, packed, groups)
		}
		merged, into := a.newStates(a.env.Memory), column.Sequence(scratch, 1, len(groups)+1)
		defer merged.release()
		err := merged.extend(len(groups) + 1)
		for i := 0; err == nil && i < len(parts); i++ {
			err = merged.merge(parts[i], groups, into)
		}
		if err != nil {
			return nil, err
		}
		return merged.results(scratch, a.codec, packed, into)
	}), nil
}

// occupied lists the groups from start up to end that have rows. With no keys, the one group always counts.
func (a *Aggregation) occupied(scratch *batch.Scratch, parts []*states, start, end int) []int32 {
	if len(a.keys) == 0 {
		return []int32{1}
	}
	seen := batch.Temporary[int64](scratch, end-start)
	clear(seen)
	for _, part := range parts {
		for i, rows := range part.slots[a.countRows].(*counts).cells.Values[start:end] {
			seen[i] |= rows
		}
	}
	groups, count := batch.Temporary[int32](scratch, end-start), 0
	for i, rows := range seen {
		groups[count] = int32(start + i)
		count += column.Bool(rows != 0)
	}
	return groups[:count]
}
