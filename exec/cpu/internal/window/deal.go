package window

import (
	"cmp"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
)

// mostDealt is the most partitions that rows are dealt into in one pass. More would thrash the TLB.
const mostDealt = 512

// partitionValues sets rows and partitions, in no order within a partition, and gives each position a number that
// ascends in the window's order.
func (w *inMemory) partitionValues(values *column.Array[int64]) error {
	key, extent, err := w.smallPartitionKey()
	if err == nil && extent == column.NoExtent {
		err = w.sort(nil, 0)
	}
	if err = cmp.Or(err, values.Make(w.env.Memory, w.input.Rows)); err != nil {
		return err
	}
	if extent != column.NoExtent {
		return w.deal(key, extent, values.Values)
	}
	order, inversion := w.bareOrderKey(), w.inversion()
	return w.eachVector(func(scratch *batch.Scratch, start, end int) error {
		part, err := batch.Gather(scratch, order, w.rows[start:end])
		if err == nil {
			for i, ordinal := range column.Ordinals(scratch, part) {
				values.Values[start+i] = ordinal ^ inversion
			}
		}
		return err
	})
}

// smallPartitionKey finds a key that has few possible values, or nil for a single partition. Otherwise it gives NoExtent.
func (w *inMemory) smallPartitionKey() (*batch.Vector, column.Extent, error) {
	if len(w.node.Partition) == 0 {
		return nil, column.Extent{}, nil
	}
	key := w.column(w.node.Partition[0])
	if len(w.node.Partition) > 1 || !hasOrdinals(key) || key.NullCount() > 0 {
		return nil, column.NoExtent, nil
	}
	extent, err := column.Measure(w.ctx, w.env, key)
	if extent.Width() >= uint64(min(mostDealt, w.env.RangeRows()/16)) {
		extent = column.NoExtent
	}
	return key, extent, err
}

// deal is a counting sort by a small key, which moves the values along with their rows.
func (w *inMemory) deal(key *batch.Vector, extent column.Extent, values []int64) (err error) {
	size, count := w.env.RangeRows(), int(extent.Width())+1
	var places column.Array[int32] // by range of rows and by partition: first how many rows, then where the next one goes
	defer places.Release()
	if err := places.Zeroed(w.env.Memory, (len(values)/size+1)*count); err != nil {
		return err
	}
	if w.rows, err = allocate[int32](w, len(values)); err != nil {
		return err
	}
	keysOf := func(scratch *batch.Scratch, start, end int) []int64 {
		return column.Ordinals(scratch, scratch.Slice(key, start, end))
	}
	order, inversion := w.bareOrderKey(), w.inversion()
	if key == nil {
		w.partitions = []int32{0, int32(len(values))}
		return w.eachVector(func(scratch *batch.Scratch, start, end int) error {
			for i, ordinal := range column.Ordinals(scratch, scratch.Slice(order, start, end)) {
				values[start+i], w.rows[start+i] = ordinal^inversion, int32(start+i)
			}
			return nil
		})
	}
	err = w.eachVector(func(scratch *batch.Scratch, start, end int) error {
		counts := places.Values[start/size*count:]
		for _, k := range keysOf(scratch, start, end) {
			counts[k-extent.Least]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	w.partitions = make([]int32, count+1)
	for p := range count {
		total := w.partitions[p]
		for i := p; i < len(places.Values); i += count {
			places.Values[i], total = total, total+places.Values[i]
		}
		w.partitions[p+1] = total
	}
	return w.eachVector(func(scratch *batch.Scratch, start, end int) error {
		next, rows, ordinals := places.Values[start/size*count:], w.rows, column.Ordinals(scratch, scratch.Slice(order, start, end))
		for i, k := range keysOf(scratch, start, end) {
			place := &next[k-extent.Least]
			values[*place], rows[*place] = ordinals[i]^inversion, int32(start+i)
			*place++
		}
		return nil
	})
}

// eachVector visits the input a vector at a time. One worker visits all those of a range.
func (w *inMemory) eachVector(visit func(scratch *batch.Scratch, start, end int) error) error {
	scratches := make([]batch.Scratch, w.env.Threads)
	return w.env.Ranges(w.ctx, w.input.Rows, func(slot, start, end int) (err error) {
		for ; start < end && err == nil; start += w.env.VectorRows {
			scratches[slot].Reset()
			err = visit(&scratches[slot], start, min(start+w.env.VectorRows, end))
		}
		return err
	})
}

// bareOrderKey is the values or codes of the one order key, without its NULLs' bitmap.
func (w *inMemory) bareOrderKey() *batch.Vector {
	key := w.column(w.node.Order[0].Column)
	return &batch.Vector{Type: key.Type, Storage: key.Storage, Len: key.Len, Values: key.Values}
}

// inversion has all its bits set if the order descends.
func (w *inMemory) inversion() int64 { return -int64(column.Bool(w.node.Order[0].Descending)) }
