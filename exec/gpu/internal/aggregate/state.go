package aggregate

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/exactsum"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// operation is how a word is updated.
type operation uint8

const (
	count   operation = abi.WordOperationCountWord   // adds 1, fewer than 2^32 times
	add     operation = abi.WordOperationAddWord     // adds modulo 2^64
	raise32 operation = abi.WordOperationRaise32Word // keeps the greatest of values below 2^32
	raise64 operation = abi.WordOperationRaise64Word // keeps the greatest
	flag    operation = abi.WordOperationFlagWord    // sets bits
	bestRow operation = iota                         // keeps the row with the best value, and never lies in shared memory
)

const (
	noWord = -1
	noArg  = -1
)

func (o operation) String() string {
	return [...]string{count: "count", add: "add", raise32: "raise32", raise64: "raise64", flag: "flag"}[o]
}

// planes is the 32-bit cells that the word takes in shared memory.
func (o operation) planes() int {
	return [...]int{count: 1, add: 2, raise32: 1, raise64: 3, flag: 1, bestRow: 0}[o]
}

// accumulator is some words of each slot, and the code that updates them from one argument.
type accumulator struct {
	arg    int
	first  int
	words  []operation
	update func(to *updater, v codegen.Value)
	layout abi.GroupUpdate // what the ready kernel does in place of update

	// indexed says that which word is updated depends on the value, so it cannot wait in a register.
	indexed bool
}

// state is the layout of a slot.
type state struct {
	*aggregation
	size         int
	rowBits      int
	accumulators []*accumulator
	byPurpose    map[purpose]*accumulator
	outputs      []output // one a call
}

// purpose identifies an accumulator, so that calls share them.
type purpose struct {
	name string
	arg  int
}

func (a *aggregation) newState(kind groupingKind, rowBits int) *state {
	s := &state{aggregation: a, rowBits: rowBits, byPurpose: map[purpose]*accumulator{}}
	switch kind {
	case packedKeys, keysByRow:
		s.size = 1
	case denseKeys:
		s.rows() // the first word says whether the slot is taken
	}
	for _, each := range a.calls {
		s.outputs = append(s.outputs, s.outputOf(each))
	}
	return s
}

// stride pads three words to four, so that no slot straddles two memory sectors.
func (s *state) stride() int {
	if s.size == 3 {
		return 4
	}
	return s.size
}

func (s *state) accumulate(name string, arg int, layout abi.GroupUpdate, words []operation, update func(*updater, codegen.Value)) *accumulator {
	known := s.byPurpose[purpose{name, arg}]
	if known == nil {
		known = &accumulator{arg: arg, first: s.size, words: words, update: update, layout: layout}
		s.size += len(words)
		s.accumulators, s.byPurpose[purpose{name, arg}] = append(s.accumulators, known), known
	}
	return known
}

// unbounded reports whether a group might have more rows than the limbs leave room for.
func (s *state) unbounded() bool { return s.input.MaxRows()>>usualRowBits != 0 }

func (s *state) counter() []operation {
	if s.unbounded() {
		return []operation{add}
	}
	return []operation{count}
}

func (s *state) rows() int {
	return s.accumulate("rows", noArg, abi.GroupUpdate{Kind: abi.UpdateCountRows}, s.counter(), func(to *updater, _ codegen.Value) { to.apply(0, "1") }).first
}

// nulls counts the NULLs rather than the values, since they are usually the fewer.
func (s *state) nulls(arg int) int {
	if arg == noArg || s.argValues[arg].Null == "false" {
		return noWord
	}
	return s.accumulate("nulls", arg, abi.GroupUpdate{Kind: abi.UpdateCountNulls}, s.counter(), func(to *updater, v codegen.Value) {
		to.k.Line("if (%s)", v.Null)
		to.apply(0, "1")
	}).first
}

// overValues is accumulate for code that skips NULLs.
func (s *state) overValues(name string, arg int, layout abi.GroupUpdate, words []operation, update func(*updater, codegen.Value)) *accumulator {
	return s.accumulate(name, arg, layout, words, func(to *updater, v codegen.Value) {
		to.k.Line("if (!(%s)) {", v.Null)
		update(to, v)
		to.k.Line("}")
	})
}

func (s *state) outputOf(c call) output {
	out := output{column: c.Result.Type, layout: abi.Output{NullsWord: s.nulls(c.arg), RowsWord: noWord}}
	out.nullable = !c.Func.Counts && (len(s.keys) == 0 || out.layout.NullsWord != noWord)
	if c.Func.Counts || out.nullable || s.unbounded() {
		out.layout.RowsWord = s.rows()
	}
	switch {
	case c.Func.Counts:
		out.layout.Kind, out.storage = abi.OutputCount, types.Narrowest(int128.Int{}, int128.From(s.input.MaxRows()))
	case c.Func == plan.Min || c.Func == plan.Max:
		s.extreme(c, &out)
	case s.args[c.arg].Type.IsFloat():
		s.floatSum(c, &out)
	default:
		s.integerSum(c, &out)
	}
	return out
}

func (s *state) integerSum(c call, out *output) {
	described := s.argValues[c.arg]
	least, greatest := described.Facts.Range(described.Type)
	split := exactsum.OfIntegers(least, greatest, s.rowBits)
	limbs, limbBits, words := split.Count, split.Bits, slices.Repeat([]operation{add}, split.Count)
	layout := abi.GroupUpdate{Kind: abi.UpdateSumIntegers, Limbs: limbs, LimbBits: limbBits}
	sum := s.overValues("sum", c.arg, layout, words, func(to *updater, v codegen.Value) {
		if limbs == 1 {
			to.apply(0, to.k.As(v, types.Int64))
			return
		}
		wide := to.k.As(v, max(v.Storage, types.Int64))
		if (limbs-1)*limbBits >= 64 {
			wide = to.k.As(v, types.Int128)
		}
		for i := range limbs - 1 {
			to.apply(i, fmt.Sprintf("limb_of(%s >> %d, %d)", wide, i*limbBits, limbBits))
		}
		to.apply(limbs-1, fmt.Sprintf("(i64)(%s >> %d)", wide, (limbs-1)*limbBits))
	})

	out.layout.Kind, out.layout.Word = abi.OutputIntegerSum, sum.first
	out.layout.Limbs, out.layout.LimbBits = limbs, limbBits
	_, out.base = c.Result.Type.Limits()
	out.storage, out.mayOverflow = split.Storage(), split.MayOverflow
}

// hasOrderCode reports whether a value's place in its order fits one word.
func hasOrderCode(v codegen.Value) bool {
	_, _, isCode := codeRange(v)
	return isCode || v.Type.IsFloat()
}

// extreme is min or max. The word keeps the greatest distance seen from the worst possible value (the top of the
// range for min, the bottom for max). Both are then an atomic max on a word that starts at zero.
func (s *state) extreme(c call, out *output) {
	described, isMin := s.argValues[c.arg], c.Func == plan.Min
	least, greatest, isCode := codeRange(described)
	kind, update := raise64, func(to *updater, v codegen.Value) {
		to.apply(0, fmt.Sprintf("float_distance(%s, %t)", v.Code, isMin))
	}
	out.layout.Kind, out.storage = abi.OutputFloatExtreme, described.Storage
	layout := abi.GroupUpdate{Kind: abi.UpdateBestFloat, IsMin: abi.Flag(isMin)}
	switch {
	case isCode:
		unsigned := "u64"
		if greatest.Sub(least).BitLen() <= 32 {
			kind, unsigned = raise32, "u32"
		}
		format, end := "(%[1]s)%[2]s - %[3]s", least
		if isMin {
			format, end = "%[3]s - (%[1]s)%[2]s", greatest
		}
		update = func(to *updater, v codegen.Value) {
			to.apply(0, fmt.Sprintf(format, unsigned, v.Code, to.k.Param(unsigned, end.Lo)))
		}
		out.layout.Kind, out.base, out.storage, out.dict = abi.OutputIntegerExtreme, end, storageOf(described), described.Dict
		layout.Kind, layout.Base = abi.UpdateBestCode, end.Lo
	case !described.Type.IsFloat():
		kind, update = bestRow, func(to *updater, v codegen.Value) { keepBestRow(to, v, isMin) }
		out.layout.Kind, out.storage, out.gatherFrom = abi.OutputRow, types.Int32, described.Vector
		layout.Kind = abi.UpdateBestRow
	}
	kept := s.overValues(c.Func.Name, c.arg, layout, []operation{kind}, update)
	kept.indexed = kind == bestRow
	out.layout.Word, out.layout.IsMin = kept.first, abi.Flag(isMin)
}

func keepBestRow(to *updater, v codegen.Value, isMin bool) {
	k := to.k
	k.Line("keep_best_row(%s, %s, [&](i32 other) {", to.address(0), v.Row)
	facts := v.Facts
	facts.NotNull = true
	better, worse := v, k.Load(v.Vector, "other", "false", facts)
	if !isMin {
		better, worse = worse, better
	}
	if v.Type.ID == types.IntervalID {
		k.Line("if (%s) return spelling(%s) < spelling(%s);", k.Equal(better, worse), better.Code, worse.Code)
	}
	k.Line("return %s;", k.Less(better, worse))
	k.Line("});")
}
