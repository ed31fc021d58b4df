package aggregate

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// table is groups and their states. It hashes its keys, or else holds a range of them.
type table struct {
	codec  *keys.Codec
	keys   *keys.Table // nil for a range
	first  uint64
	size   int // of the range
	states *states
	memo   memo

	sought  int  // keys that were looked up
	appends bool // it looks none up, and so may have a group twice; it serves only as a run
}

func (a *Aggregation) newTable() *table {
	return &table{codec: a.codec, keys: keys.NewTable(a.env.Memory, a.codec), states: a.newStates(a.env.Memory)}
}

// newPartitionTable returns a table even with an error.
func (a *Aggregation) newPartitionTable(p int) (*table, error) {
	if a.rangeSize > 0 {
		t := &table{codec: a.codec, first: uint64(p * a.rangeSize), size: a.rangeSize, states: a.newStates(a.env.Memory)}
		return t, t.states.extend(t.size + 1)
	}
	t := a.newTable()
	select {
	case t.keys = <-a.spareKeys:
		t.keys.Reset()
	default:
	}
	return t, t.keys.Reserve(int(a.lastSize.Load()) * 17 / 16)
}

// A partition's keys of up to this size are kept for the next partition, which finds them in the cache.
const maxSpareBytes = 256 << 10

// recycle is release for a partition's table.
func (a *Aggregation) recycle(t *table) {
	if t.keys != nil && t.keys.Bytes() <= maxSpareBytes {
		select {
		case a.spareKeys <- t.keys:
			t.keys = nil
		default:
		}
	}
	t.release()
}

// groups is the number of groups, including any of a range that have no rows.
func (t *table) groups() int {
	if t.keys == nil {
		return t.size
	}
	return t.keys.Len()
}

// find gives each key's group, making those that are new.
func (t *table) find(scratch *batch.Scratch, packed *keys.Packed) ([]int32, error) {
	if t.keys == nil {
		return indexed(scratch, packed, t.first), nil
	}
	groups := batch.Temporary[int32](scratch, packed.Len())
	var err error
	if t.appends {
		err = t.keys.Append(packed, groups)
	} else {
		t.sought, err = t.sought+len(groups), t.keys.Insert(scratch, packed, groups)
	}
	if err != nil {
		return nil, err
	}
	return groups, t.states.extend(t.keys.Len() + 1)
}

func (t *table) findRows(scratch *batch.Scratch, in *batch.Batch) ([]int32, error) {
	packed, err := t.codec.Pack(scratch, in.Rows, in.Columns)
	if err != nil {
		return nil, err
	}
	var starts, runs []int32
	if t.keys != nil {
		starts, runs = packed.Runs(scratch)
	}
	if starts == nil {
		return t.find(scratch, packed)
	}
	if packed, err = packed.Gather(scratch, starts); err != nil {
		return nil, err
	}
	groups, err := t.find(scratch, packed)
	if err != nil {
		return nil, err
	}
	for row, run := range runs {
		runs[row] = groups[run]
	}
	return runs, nil
}

func (t *table) add(scratch *batch.Scratch, in *batch.Batch) (err error) {
	var groups []int32
	if keyColumns := in.Columns[:len(t.states.layout.keys)]; t.memo.serves(keyColumns) {
		groups, err = t.findByCodes(scratch, &batch.Batch{Rows: in.Rows, Columns: keyColumns})
	} else {
		groups, err = t.findRows(scratch, in)
	}
	if err != nil {
		return err
	}
	return t.states.add(scratch, in, assignment{groups: groups})
}

// merge adds those groups of another table, which ascend.
func (t *table) merge(scratch *batch.Scratch, other *table, groups []int32) (err error) {
	for from := range slices.Chunk(groups, flow.MaxVectorRows) {
		scratch.Reset()
		packed := other.keys.Keys()
		if first, end := int(from[0]), int(from[len(from)-1])+1; end-first == len(from) {
			packed = packed.Slice(first, end)
		} else if packed, err = packed.Gather(scratch, from); err != nil {
			return err
		}
		into, err := t.find(scratch, packed)
		if err == nil {
			err = t.states.merge(other.states, from, into)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// renumber puts a sealed table's groups in that order, and makes the order list them as they then are.
func (t *table) renumber(scratch *batch.Scratch, memory *mem.Pool, order []int32) error {
	old := t.states
	defer old.release()
	t.states = old.layout.newStates(memory)
	err := cmp.Or(t.states.extend(len(order)+1), t.keys.Renumber(order))
	for start := 0; start < len(order) && err == nil; start += flow.MaxVectorRows {
		scratch.Reset()
		from := order[start:min(start+flow.MaxVectorRows, len(order))]
		into := column.Sequence(scratch, start+1, start+1+len(from))
		err = t.states.merge(old, from, into)
		copy(from, into)
	}
	return err
}

// results makes the output rows of some consecutive groups, counted from 0.
func (t *table) results(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
	if t.keys == nil {
		groups := t.states.layout.occupied(scratch, []*states{t.states}, start+1, end+1)
		return t.states.results(scratch, t.codec, keysOf(scratch, groups, t.first), groups)
	}
	return t.states.results(scratch, t.codec, t.keys.Keys().Slice(start+1, end+1), column.Sequence(scratch, start+1, end+1))
}

func (t *table) bytes() int {
	size := t.groups() * t.states.layout.groupBytes()
	if t.keys != nil {
		size += t.keys.Bytes()
	}
	for _, each := range t.states.slots {
		switch each := each.(type) {
		case *textExtremes:
			size += each.valueBytes()
		case *marks:
			size += each.cells.Bytes()
		}
	}
	return size
}

func (t *table) release() {
	if t == nil {
		return
	}
	if t.states.release(); t.keys != nil {
		t.keys.Release()
	}
}
