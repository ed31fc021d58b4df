package external

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/exactsum"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// running computes a call whose frames start at the partition's first row. It takes in the next values
// of the argument, and gives its result after each of those counts of them, which never descend.
type running func(scratch *batch.Scratch, values *batch.Vector, counts []int64) (*batch.Vector, error)

// newRunning returns nil for a function that needs all the values at once.
func newRunning(call plan.WindowCall) running {
	switch call.Func {
	case plan.CountRows, plan.Count:
		return runningCount(call.Func == plan.CountRows)
	case plan.Sum, plan.SumError:
		if call.Result.Type.IsFloat() {
			return runningFloatSum(call.Func == plan.SumError)
		}
		return runningSum(call.Result.Type)
	case plan.Min, plan.Max, plan.FirstValue, plan.LastValue:
		return runningChoice(call)
	}
	return nil
}

// interleave calls take for every value, and give after each count of them.
func interleave(values int, counts []int64, take func(row int), give func(i int)) {
	row := 0
	for i, count := range counts {
		for ; row < int(count); row++ {
			take(row)
		}
		give(i)
	}
	for ; row < values; row++ {
		take(row)
	}
}

func runningCount(countsNulls bool) running {
	var total int64
	return func(scratch *batch.Scratch, values *batch.Vector, counts []int64) (*batch.Vector, error) {
		results := batch.Temporary[int64](scratch, len(counts))
		interleave(values.Len, counts,
			func(row int) { total += int64(column.Bool(countsNulls || !values.IsNull(row))) },
			func(i int) { results[i] = total })
		return column.Of(scratch, types.BigInt, types.Int64, results), nil
	}
}

func runningSum(t types.Type) running {
	var total exactsum.Int192
	var seen uint8
	least, greatest := t.Limits()
	return func(scratch *batch.Scratch, values *batch.Vector, counts []int64) (*batch.Vector, error) {
		sums, present, fit := batch.Temporary[int128.Int](scratch, len(counts)), batch.Temporary[uint8](scratch, len(counts)), true
		interleave(values.Len, counts, func(row int) {
			if !values.IsNull(row) {
				total, seen = total.Plus(exactsum.Widen(column.WideAt(values, row))), 1
			}
		}, func(i int) {
			sum, fits := total.Within(least, greatest)
			sums[i], present[i], fit = sum, seen, fit && fits
		})
		if !fit {
			return nil, execution.SumOverflow(t)
		}
		return column.NullWhereZero(scratch, column.Shrunk(scratch, t, sums), present), nil
	}
}

func runningFloatSum(remainder bool) running {
	var total exactsum.Sliding
	var seen uint8
	var rounded float64
	var stale bool
	return func(scratch *batch.Scratch, values *batch.Vector, counts []int64) (*batch.Vector, error) {
		sums, present := batch.Temporary[float64](scratch, len(counts)), batch.Temporary[uint8](scratch, len(counts))
		floats := batch.Values[float64](values)
		interleave(values.Len, counts, func(row int) {
			if !values.IsNull(row) {
				total.Change(floats[row:row+1], 1)
				seen, stale = 1, true
			}
		}, func(i int) {
			if stale {
				rounded, stale = total.Round(remainder), false
			}
			sums[i], present[i] = rounded, seen
		})
		return column.NullWhereZero(scratch, column.Of(scratch, types.Double, types.Float64, sums), present), nil
	}
}

// runningChoice serves the functions whose result is one of the values.
func runningChoice(call plan.WindowCall) running {
	skipsNulls := call.IgnoreNulls || call.Func == plan.Min || call.Func == plan.Max
	first, last, wantedSign := call.Func == plan.FirstValue, call.Func == plan.LastValue, 2*column.Bool(call.Func == plan.Max)-1
	chosen := batch.FromValues(call.Result.Type, nil) // one row, once there is one
	return func(scratch *batch.Scratch, values *batch.Vector, counts []int64) (*batch.Vector, error) {
		candidates, err := batch.Concat(scratch, values.Type, chosen, values)
		if err != nil {
			return nil, err
		}
		winners, best := batch.Temporary[int32](scratch, len(counts)), chosen.Len-1
		interleave(values.Len, counts, func(row int) {
			if row += chosen.Len; skipsNulls && candidates.IsNull(row) {
				return
			}
			if best < 0 || last || !first && column.Compare(candidates, row, candidates, best)*wantedSign > 0 {
				best = row
			}
		}, func(i int) { winners[i] = int32(best) })
		if best >= 0 {
			if chosen, err = onHeap(candidates.Slice(best, best+1)); err != nil {
				return nil, err
			}
		}
		return batch.Gather(scratch, candidates, winners)
	}
}

// onHeap is a copy that depends on no other memory.
func onHeap(v *batch.Vector) (*batch.Vector, error) {
	heap := &batch.Scratch{}
	copied, err := batch.Copy(heap, v)
	if err != nil {
		return nil, err
	}
	return batch.Plain(heap, copied)
}
