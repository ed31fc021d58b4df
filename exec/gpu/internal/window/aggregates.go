package window

import (
	"math/bits"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/exactsum"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// blockRows is the size of the blocks of RangeMaxima in window_aggregate.cu.
const blockRows = abi.WarpSize

func resultOf(v *batch.Vector) abi.Result {
	return abi.Result{Values: v.Values.Address(), Width: v.Storage.Width(), Validity: v.Validity.Address()}
}

func (w *window) sum(q *device.Queue, call plan.WindowCall) *batch.Vector {
	column, rows := w.sortedColumn(call.Args[0]), w.in.Rows
	kernel, storage := abi.SumFloatFrames, types.Float64
	var split exactsum.Limbs
	var terms []term
	var limit int128.Int
	if column.Vector.Type.IsFloat() {
		split, terms = floatTerms(q, column, rows)
	} else {
		split, terms = integerTerms(column, rows)
		kernel, storage = abi.SumIntegerFrames, split.Storage()
		_, limit = call.Result.Type.Limits()
	}
	running := q.Alloc(scanBytes(rows) * len(terms))
	for i, each := range terms {
		segmentedScan(q, each, w.partitions.bitmap, rows, running.Slice(scanBytes(rows)*i, scanBytes(rows)*(i+1)))
	}
	result := w.newResult(q, call.Result.Type, storage, column.Nullable() || !holdsOwnRow(call.Frame))
	overflowed := q.Zeroed(8)
	kernel.LaunchOver(q, rows, abi.SumParams{
		Frames: w.frames(q, call.Frame), Values: w.valuesOf(call.Args[0]).params(), Running: running.Address(),
		Limbs: split.Count, Base: split.Base, HasSpecials: abi.Flag(len(terms) > split.Count), Term: abi.Flag(call.Func == plan.SumError),
		LimitLow: limit.Lo, LimitHigh: int(limit.Hi), Overflowed: overflowed.Address(), Result: resultOf(result),
	})
	if split.MayOverflow {
		if found, _ := device.Words(q, overflowed); found[0] != 0 { // the queue keeps the error
			q.Fail(backend.SumOverflow(call.Result.Type))
		}
	}
	return result
}

func integerTerms(column sorting.Key, rows int) (exactsum.Limbs, []term) {
	least, greatest, _ := column.Range()
	split := exactsum.OfIntegers(least, greatest, bits.Len(uint(rows)))
	// Limbs 0 and 1 come from a value's low 64 bits, and limbs 2 and 3 from its high 64. So a value beyond 64 bits
	// needs at least three, and any other at most two.
	if !least.IsInt64() || !greatest.IsInt64() {
		split.Count = max(split.Count, 3)
	} else {
		split.Count = min(split.Count, 2)
	}
	terms := make([]term, split.Count)
	for i := range terms {
		terms[i] = term{field: column.Word(i >= 2), kind: abi.TermIntegerLimb, limb: i % 2}
	}
	terms[len(terms)-1].kind = abi.TermLastIntegerLimb
	return split, terms
}

func floatTerms(q *device.Queue, column sorting.Key, rows int) (exactsum.Limbs, []term) {
	field, measured := column.Word(false), q.Zeroed(24)
	abi.MeasureExponents.LaunchOver(q, rows, abi.MeasureParams{Field: field, Count: rows, Found: measured.Address()})
	found, _ := device.Words(q, measured) // the queue keeps the error
	split := exactsum.OfFloats(exactsum.Exponents{Depth: found[0], Height: found[1]}, bits.Len(uint(rows)))
	terms := make([]term, split.Count)
	for i := range terms {
		terms[i] = term{field: field, kind: abi.TermFloatLimb, limb: i, base: split.Base}
	}
	if found[2] != 0 {
		terms = append(terms, term{field: field, kind: abi.TermFloatSpecials})
	}
	return split, terms
}

// extreme is min or max over each frame. Values are mapped to unsigned codes, in descending order for min, so
// that both become the greatest code in the frame.
func (w *window) extreme(q *device.Queue, call plan.WindowCall) *batch.Vector {
	column, rows := w.sortedColumn(call.Args[0]), w.in.Rows
	column.Descending = call.Func == plan.Min
	nullable := column.Nullable() || !holdsOwnRow(call.Frame)
	run := func(field abi.Field, ranked mem.Span, result *batch.Vector) {
		abi.FindExtremes.LaunchOver(q, rows, abi.ExtremeParams{
			Frames: w.frames(q, call.Frame), Field: field, Maxima: w.maxima(q, field, call.Frame), Ranked: ranked.Address(), Result: resultOf(result),
		})
	}
	if field, fits := column.Code(); fits {
		result := w.newResult(q, call.Result.Type, column.Vector.Storage, nullable)
		result.Dict = column.Vector.Dict
		run(field, mem.Span{}, result)
		return result
	}
	// A value with no 64-bit code is replaced by its rank among all the values, and fetched by that rank afterwards.
	keys := []sorting.Key{column}
	if column.Vector.Type.ID == types.IntervalID {
		keys = append(keys, sorting.Key{Vector: batch.Spelling(column.Vector), Descending: column.Descending})
	}
	ranked := sorting.Sort(q, keys, rows).Rows
	if ranked.Len() == 0 {
		ranked = sorting.Identity(q, rows)
	}
	ranks := columns.Positions(invert(q, ranked, rows), rows)
	ranks.Validity, ranks.ValidityOffset = column.Vector.Validity, column.Vector.ValidityOffset
	field, _ := sorting.Key{Vector: ranks}.Code()
	found := w.newResult(q, types.Integer, types.Int32, false)
	run(field, ranked, found)
	return columns.Gather(q, []*batch.Vector{column.Vector}, found.Values, rows, nullable)[0]
}

// maxima builds the tables from which a kernel finds any frame's greatest code.
func (w *window) maxima(q *device.Queue, field abi.Field, frame plan.Frame) abi.RangeMaxima {
	rows := w.in.Rows
	if frame.Start.Kind == plan.UnboundedPreceding {
		running := q.Alloc(scanBytes(rows))
		segmentedScan(q, term{field: field, kind: abi.TermCode}, w.partitions.bitmap, rows, running)
		return abi.RangeMaxima{FromStart: running.Address()}
	}
	blocks := (rows + blockRows - 1) / blockRows
	longest := int64(rows)
	if frame.Unit == plan.RowsFrame && frame.End.Kind != plan.UnboundedFollowing {
		longest = min(longest, min(frame.Start.Offset, longest)+min(frame.End.Offset, longest)+1)
	}
	levels := max(bits.Len64(uint64(longest/blockRows)), 1)
	ofBlocks := q.Alloc(8 * blocks * levels)
	built := abi.RangeMaxima{
		FromStart: q.Alloc(8 * blocks * blockRows).Address(), ToEnd: q.Alloc(8 * blocks * blockRows).Address(), OfBlocks: ofBlocks.Address(), Blocks: blocks,
	}
	abi.ScanBlocks.LaunchOver(q, rows, abi.BlockParams{Field: field, Count: rows, Maxima: built})
	for level := range levels - 1 {
		abi.DoubleBlocks.LaunchOver(q, blocks, abi.LevelParams{Below: ofBlocks.Address() + uint64(8*blocks*level), Blocks: blocks, Span: 1 << level})
	}
	return built
}
