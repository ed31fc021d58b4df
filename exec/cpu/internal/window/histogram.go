package window

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

const (
	mostCountedPartitions = 1 << 14
	mostCells             = 1 << 16 // so that a stripe's counts stay in a core's cache
)

// histogram selects ranks among few partitions without moving the rows. It counts the rows in each cell, which is a
// partition and a leading digit of the value, and then collects only those of the cells that hold a wanted rank.
type histogram struct {
	*densePartitions

	digits    digits
	digitBits int
	cells     int // and one more is for NULLs

	places column.Array[int32] // by stripe and cell: first how many rows, then where the next one goes, or unwanted
}

// wantedCell is a cell's rows, and its partition's count of values.
type wantedCell struct {
	bucket
	total int
}

// ranked is a row that has a wanted rank.
type ranked struct{ row, number, total int32 }

func (d *densePartitions) newHistogram() (*histogram, error) {
	h := &histogram{densePartitions: d}
	extent, err := column.Measure(d.ctx, d.env, d.column(d.node.Order[0].Column))
	valueBits, room := bits.Len64(extent.Width()), min(mostCells, d.mostStates())/d.count
	h.digitBits = min(valueBits, max(bits.Len(uint(room))-1, 1))
	h.digits = digits{min(extent.Least^d.inversion(), extent.Greatest^d.inversion()), uint(valueBits - h.digitBits)}
	h.cells = d.count << h.digitBits
	return h, err
}

// find lists the rows at some fractions of each partition, in the input's order.
func (h *histogram) find(fractions []float64) ([]ranked, error) {
	defer h.places.Release()
	if err := h.places.Zeroed(h.env.Memory, h.stripes*(h.cells+1)); err != nil {
		return nil, err
	}
	err := h.scanCells(func(counts []int32, _ int, cells []int32, _ []int64) {
		for _, cell := range cells {
			counts[cell]++
		}
	})
	if err != nil {
		return nil, err
	}
	wanted, size := h.place(fractions)
	var values column.Array[int64]
	var rows column.Array[int32]
	defer values.Release()
	defer rows.Release()
	if err := cmp.Or(values.Make(h.env.Memory, size), rows.Make(h.env.Memory, size)); err != nil {
		return nil, err
	}
	all, inversion := candidates{values.Values, rows.Values}, h.inversion()
	err = h.scanCells(func(next []int32, first int, cells []int32, ordinals []int64) {
		for i, cell := range cells {
			if place := next[cell]; place != unwanted {
				all.values[place], all.rows[place], next[cell] = ordinals[i]^inversion, int32(first+i), place+1
			}
		}
	})
	if err != nil {
		return nil, err
	}
	found, scratches := make([][]ranked, h.env.Threads), make([]batch.Scratch, h.env.Threads)
	err = h.env.Parallel(h.ctx, len(wanted), func(slot, i int) error {
		cell := wanted[i]
		scratches[slot].Reset()
		all.slice(cell.start, cell.end).find(&scratches[slot], cell.firstRank, cell.ranks, func(row int32, rank int) {
			found[slot] = append(found[slot], ranked{row, int32(rank + 1), int32(cell.total)})
		})
		return nil
	})
	return slices.SortedFunc(slices.Values(slices.Concat(found...)), func(a, b ranked) int { return cmp.Compare(a.row, b.row) }), err
}

func (h *histogram) placesOf(stripe int) []int32 {
	return h.places.Values[stripe*(h.cells+1):][:h.cells+1]
}

// scanCells is scan with each row's cell and value.
func (h *histogram) scanCells(visit func(places []int32, first int, cells []int32, ordinals []int64)) error {
	order, digits, inversion, shift := h.column(h.node.Order[0].Column), h.digits, h.inversion(), h.digitBits&31
	return h.scan(func(scratch *batch.Scratch, stripe, start int, partitions []uint64) {
		part := scratch.Slice(order, start, start+len(partitions))
		ordinals, cells := column.Ordinals(scratch, part)[:len(partitions)], batch.Temporary[int32](scratch, len(partitions))[:len(partitions)]
		for i, partition := range partitions {
			cells[i] = int32(partition)<<shift | int32(digits.of(ordinals[i]^inversion))
		}
		column.EachNull(part, func(row int) { cells[row] = int32(h.cells) })
		visit(h.placesOf(stripe), start, cells, ordinals)
	})
}

// place turns the counts into places among the collected rows, of which there will be that many.
func (h *histogram) place(fractions []float64) (wanted []wantedCell, size int) {
	totals := make([]int32, h.cells+1)
	for stripe := range h.stripes {
		for cell, count := range h.placesOf(stripe) {
			totals[cell] += count
		}
	}
	for counts := range slices.Chunk(totals[:h.cells], 1<<h.digitBits) {
		total := 0
		for _, count := range counts {
			total += int(count)
		}
		buckets, start := wantedBuckets(counts, 0, appendRanks(nil, fractions, total)), size
		for digit, at := range counts {
			if at != unwanted {
				b := buckets[at]
				b.start, b.end = start+b.start, start+b.end
				wanted, counts[digit], size = append(wanted, wantedCell{b, total}), int32(b.start), b.end
			}
		}
	}
	next := totals
	next[h.cells] = unwanted
	for stripe := range h.stripes {
		places := h.placesOf(stripe)
		for cell, count := range places {
			if places[cell] = next[cell]; next[cell] != unwanted {
				next[cell] += count
			}
		}
	}
	return wanted, size
}

// sparse gives the input's rows, with results only for those listed.
func (w *inMemory) sparse(passed *batch.Batch, found []ranked) *flow.Source {
	return w.withRanks(passed, func(scratch *batch.Scratch, start, end int) (numbers, totals *batch.Vector) {
		first, _ := slices.BinarySearchFunc(found, start, func(r ranked, row int) int { return cmp.Compare(int(r.row), row) })
		both := batch.Temporary[int32](scratch, 2*(end-start))
		clear(both)
		for ; first < len(found) && int(found[first].row) < end; first++ {
			at := int(found[first].row) - start
			both[at], both[end-start+at] = found[first].number, found[first].total
		}
		return column.Of(scratch, types.BigInt, types.Int32, both[:end-start]), column.Of(scratch, types.BigInt, types.Int32, both[end-start:])
	})
}
