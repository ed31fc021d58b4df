// Package aggregate runs plan.Aggregate.
//
// Each worker aggregates by itself. Where the packed keys are dense, they index its states directly.
// Otherwise it fills a hash table that fits the cache, and sets it aside when full; if that did not
// reduce the rows, it sets the next ones aside as they are. Whatever is set aside is split into
// partitions, which are merged independently, each as one morsel of the output. They are split by hash,
// or by range where the keys are dense enough for a partition's states to be indexed directly.
package aggregate

import (
	"context"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Aggregation is one run of a node.
type Aggregation struct {
	env *flow.Env
	*layout

	// The first batch settles these, because only it shows the keys' dictionaries.
	choose    sync.Once
	codec     *keys.Codec
	denseSize int  // of directly indexed states, or 0 for hashing
	rangeSize int  // the packed keys in a partition, a power of two, or 0 to split by hash
	marked    bool // the ranges hold only marks

	locals      []*local
	finished    bool // the input has ended
	partitions  []partition
	mergedBytes atomic.Int64
	lastSize    atomic.Int64 // of the partition merged last, as a guess at the next one's
	spareKeys   chan *keys.Table
	overflow    overflow
}

// New prepares a node.
func New(env *flow.Env, node *plan.Aggregate) (*Aggregation, error) {
	l, err := newLayout(node)
	return &Aggregation{env: env, layout: l}, err
}

// Inputs are the expressions that the input flow must give, in order.
func (a *Aggregation) Inputs() []*expr.Expr { return a.inputs }

// CanOverflow reports whether some group's result might be an error.
func (a *Aggregation) CanOverflow() bool { return a.overflows }

// KeepsValues reports whether the groups hold their rows' values, and need those rows in order.
func (a *Aggregation) KeepsValues() bool { return a.ordered }

// Flow is the node's rows.
func (a *Aggregation) Flow(input *flow.Flow) *flow.Flow {
	return flow.From(a.node, a.node.Output(), func(ctx context.Context) (*flow.Source, error) {
		if a.ctx = ctx; a.ordered {
			return a.runOrdered(input)
		}
		err := a.env.Run(ctx, input, a.node, func() (flow.Sink, error) {
			return a.sink(input.Columns), nil
		})
		if err == nil {
			err = a.finishOverflow()
		}
		if err != nil {
			return nil, err
		}
		defer a.env.Time(a.node)()
		if a.settle(nil); a.denseSize > 0 {
			return a.denseSource()
		}
		return a.hashedSource()
	}).OnClose(a.release)
}

// settle chooses the strategy, given the first batch, or nil if there was none.
func (a *Aggregation) settle(first *batch.Batch) {
	a.choose.Do(func() {
		a.useDictionaries(first)
		a.codec = keys.NewCodec(a.ctx, a.keys)
		greatest, dense := a.codec.Dense()
		if dense = dense && !a.ordered; dense && greatest < a.denseLimit() {
			a.count(absent)
			a.denseSize = int(greatest) + 2
			a.env.Note(a.node, "indexed by key")
			return
		}
		if dense && greatest < a.rangeLimit() {
			if a.marked = len(a.slots) == 0; a.marked {
				a.slot(slot{input: absent, make: func(memory *mem.Pool) state { return &marks{plain[uint64]{memory: memory}} }})
			} else {
				a.count(absent)
			}
			a.rangeSize = 1 << bits.Len64(greatest/partitionCount)
		}
		a.partitions, a.spareKeys = make([]partition, partitionCount), make(chan *keys.Table, a.env.Threads)
		a.env.Note(a.node, "hashed")
	})
}

func (a *Aggregation) release() {
	a.overflow.release()
	for _, each := range a.locals {
		each.release()
	}
	for i := range a.partitions {
		a.partitions[i].table.release()
	}
	for len(a.spareKeys) > 0 {
		(<-a.spareKeys).Release()
	}
	for _, dict := range a.dictionaries {
		dict.Release()
	}
}
