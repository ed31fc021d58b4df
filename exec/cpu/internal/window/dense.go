package window

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
)

// densePartitions numbers partitions by their packed keys, where those have few possible values. Rows then find their
// partition without a sort. Each stripe of the input is read by one worker, which keeps some state for every partition.
type densePartitions struct {
	*inMemory
	codec   *keys.Codec
	keys    []*batch.Vector
	count   int
	stripes int
}

// rowsPerState is the rows that a stripe must have for each of its states, to repay setting up and merging those.
const rowsPerState = 4

// dense gives nil if there could be more than that many partitions.
func (w *inMemory) dense(most int) (*densePartitions, error) {
	d := &densePartitions{inMemory: w, stripes: min(2*w.env.Threads, w.input.Rows/w.env.RangeRows()+1)}
	var described []keys.Column
	for _, id := range w.node.Partition {
		key := w.column(id)
		if !hasOrdinals(key) || key.Type.IsFloat() {
			return nil, nil
		}
		extent, err := column.Measure(w.ctx, w.env, key)
		if err != nil {
			return nil, err
		}
		d.keys, described = append(d.keys, key), append(described, keys.Column{Type: key.Type, Bounded: true, Extent: extent, Nulls: key.Nullable()})
	}
	d.codec = keys.NewCodec(w.ctx, described)
	greatest, ok := d.codec.Dense()
	if !ok || greatest >= uint64(min(most, d.mostStates())) {
		return nil, nil
	}
	d.count = int(greatest) + 1
	return d, nil
}

func (d *densePartitions) mostStates() int { return d.input.Rows/(rowsPerState*d.stripes) + 1 }

// numbers gives the partition of each row in a range.
func (d *densePartitions) numbers(scratch *batch.Scratch, start, end int) ([]uint64, error) {
	parts := make([]*batch.Vector, len(d.keys))
	for i, key := range d.keys {
		parts[i] = scratch.Slice(key, start, end)
	}
	packed, err := d.codec.Pack(scratch, end-start, parts)
	if err != nil {
		return nil, err
	}
	return packed.Words[0], nil
}

// scan visits each stripe's rows in order, a vector at a time, with their partitions.
func (d *densePartitions) scan(visit func(scratch *batch.Scratch, stripe, start int, partitions []uint64)) error {
	scratches := make([]batch.Scratch, d.env.Threads)
	return d.env.Parallel(d.ctx, d.stripes, func(slot, stripe int) error {
		scratch, last := &scratches[slot], (stripe+1)*d.input.Rows/d.stripes
		for start := stripe * d.input.Rows / d.stripes; start < last; start += d.env.VectorRows {
			scratch.Reset()
			partitions, err := d.numbers(scratch, start, min(start+d.env.VectorRows, last))
			if err != nil {
				return err
			}
			if visit(scratch, stripe, start, partitions); d.ctx.Err() != nil {
				return flow.Poll(d.ctx)
			}
		}
		return nil
	})
}
