// Package order sorts rows, and keeps the first few of a flow.
//
// Keys are normalised into one string of bits, each packed to its measured width. A row is a single
// 64-bit item: a digit of those bits above its row number. Items are radix sorted, which the row number
// makes stable, and then only the runs still tied load their next digit.
package order

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Key is one column to sort by.
type Key struct {
	Vector     *batch.Vector
	Descending bool
	NullsFirst bool

	// Rare says that the keys before this one leave few ties.
	Rare bool

	// Mark is recorded for each row that first differs from the row before it in this key.
	Mark uint8
}

// KeysOf finds sort keys in a batch of those columns.
func KeysOf(rows *batch.Batch, columns []plan.Column, sortKeys []plan.SortKey, rare bool, mark uint8) []Key {
	found := make([]Key, len(sortKeys))
	for i, key := range sortKeys {
		found[i] = Key{rows.Columns[plan.Position(columns, key.Column)], key.Descending, key.NullsFirst, rare, mark}
	}
	return found
}

// Sorted is the result of a sort. Call Release.
type Sorted struct {
	Rows  column.Array[int32] // the input's row at each position
	Marks column.Array[uint8] // by position, if any key has a Mark; 0 for the first row and for ties

	Unmoved bool // the input was in order
}

// Release frees the arrays.
func (s *Sorted) Release() {
	s.Rows.Release()
	s.Marks.Release()
}

// Sort orders that many rows by the keys. It is stable.
func Sort(ctx context.Context, env *flow.Env, rows int, by []Key) (*Sorted, error) {
	s := &sorter{
		ctx: ctx, env: env, rowBits: uint(bits.Len(uint(rows))), workers: make([]worker, env.Threads),
		largeRun: max(env.TaskRows(), min(rows/(2*env.Threads), 32*env.TaskRows())),
	}
	defer s.release()
	for i := range s.workers {
		s.workers[i].sorter = s
	}
	if err := s.sort(rows, by); err != nil {
		s.result.Release()
		return nil, err
	}
	return new(s.result), nil
}

type sorter struct {
	ctx      context.Context
	env      *flow.Env
	levels   []level
	sealed   bool // the next field starts a level
	encoded  []*batch.Vector
	tieMark  uint8 // for rows that the levels leave tied
	rowBits  uint
	largeRun int // a run longer than this is shared among the workers

	items, spare column.Array[uint64]
	workers      []worker
	result       Sorted
}

// worker is one goroutine's memory.
type worker struct {
	*sorter
	scratch batch.Scratch
	counts  []int32
	packed  []uint64
	lists   [][]run // to reuse
}

// run is a range of positions.
type run struct{ start, end int }

func (r run) size() int { return r.end - r.start }

func (s *sorter) rowMask() uint64 { return 1<<s.rowBits - 1 }

func (s *sorter) release() {
	s.items.Release()
	s.spare.Release()
	for _, v := range s.encoded {
		v.Release()
	}
}

func (s *sorter) sort(rows int, by []Key) error {
	if slices.ContainsFunc(by, func(key Key) bool { return key.Mark != 0 }) {
		if err := s.result.Marks.Zeroed(s.env.Memory, rows); err != nil {
			return err
		}
	}
	if sorted, err := s.inOrderAlready(rows, by); err != nil {
		return err
	} else if sorted {
		return s.keepOrder(rows)
	}
	by, err := s.withoutPresorted(by)
	if err != nil {
		return err
	}
	for i, key := range by {
		s.sealed = key.Rare && i > 0 && !by[i-1].Rare
		if err := s.addKey(key); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.items.Make(s.env.Memory, rows), s.spare.Make(s.env.Memory, rows)); err != nil {
		return err
	}
	items := s.items.Values
	err = s.env.Ranges(s.ctx, rows, func(_, start, end int) error {
		for row := start; row < end; row++ {
			items[row] = uint64(row)
		}
		return nil
	})
	if err == nil && rows > 1 {
		err = s.sortLarge(run{0, rows}, place{})
	}
	s.spare.Release()
	if err = cmp.Or(err, s.result.Rows.Make(s.env.Memory, rows)); err != nil {
		return err
	}
	return s.env.Ranges(s.ctx, rows, func(_, start, end int) error {
		to, mask := s.result.Rows.Values[start:end], s.rowMask()
		for i, item := range items[start:end] {
			to[i] = int32(item & mask)
		}
		return nil
	})
}

func (s *sorter) keepOrder(rows int) error {
	s.result.Unmoved = true
	if err := s.result.Rows.Make(s.env.Memory, rows); err != nil {
		return err
	}
	return s.env.Ranges(s.ctx, rows, func(_, start, end int) error {
		for i, to := 0, s.result.Rows.Values[start:end]; i < len(to); i++ {
			to[i] = int32(start + i)
		}
		return nil
	})
}
