package aggregate

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/exactsum"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// layout says what an Aggregate keeps for each group, and how its output comes from that.
type layout struct {
	ctx    context.Context // set when the run starts
	node   *plan.Aggregate
	inputs []*expr.Expr // the keys, then the other columns that the states read
	slots  []slot
	keys   []keys.Column

	dictionaries []*batch.Vector // owned, of keys and slots

	inputIndex expr.Index
	slotFinder expr.Finder[slot]

	outputs   []output
	countRows int  // the slot that counts a group's rows, or absent
	overflows bool // some sum might
	keepsText bool // some state holds a value of any length for each group
	ordered   bool // some state depends on the input's order
}

const absent = -1

// slot is one state, which calls may share.
type slot struct {
	function *plan.Function
	input    int // rows in which this column is NULL are skipped; or absent
	nulls    int // for Count, the input whose NULLs are counted
	make     func(memory *mem.Pool) state
	bytes    int // about, for each group
}

var seed = maphash.MakeSeed()

func (s slot) hash() uint64 { return maphash.Comparable(seed, s.function) + uint64(s.input+s.nulls) }

func (s slot) equal(other slot) bool {
	return s.function == other.function && s.input == other.input && s.nulls == other.nulls
}

// output is one column of the result.
type output struct {
	slot      int // absent for a key that the codec gives back
	count     int // the slot that is zero where the output is NULL, or absent
	remainder bool
}

func newLayout(node *plan.Aggregate) (*layout, error) {
	l := &layout{node: node, inputs: slices.Clone(node.Keys), countRows: absent}
	for i, key := range node.Keys {
		l.keys = append(l.keys, keys.Described(key.Type, l.facts(key)))
		if keys.Recoverable(key.Type) {
			l.outputs = append(l.outputs, output{slot: absent, count: absent})
		} else {
			l.outputs = append(l.outputs, output{slot: l.extreme(plan.Min, i), count: l.presence(i)})
		}
	}
	for _, call := range node.Calls {
		out := output{count: absent}
		switch call.Func {
		case plan.CountRows:
			out.slot = l.count(absent)
		case plan.Count:
			out.slot = l.count(l.input(call.Args[0]))
		case plan.Sum, plan.SumError:
			input := l.input(call.Args[0])
			out = output{l.sum(input, call.Result.Type), l.presence(input), call.Func == plan.SumError}
		case plan.Min, plan.Max:
			input := l.input(call.Args[0])
			out.slot, out.count = l.extreme(call.Func, input), l.presence(input)
		case plan.StringAgg, plan.List:
			out.slot, l.ordered = l.collection(call), true
		default:
			return nil, sqlerr.New(sqlerr.Unsupported, "the aggregate function %s is not supported", call.Func)
		}
		l.outputs = append(l.outputs, out)
	}
	return l, nil
}

func (l *layout) facts(e *expr.Expr) expr.Facts {
	if e.Op == expr.Column && e.Facts == (expr.Facts{}) {
		return l.node.Input.About().Facts[e.Column]
	}
	return e.Facts
}

func (l *layout) input(e *expr.Expr) int {
	position := l.inputIndex.Find(l.inputs, e)
	if position < 0 || e.Volatile() {
		position, l.inputs = len(l.inputs), append(l.inputs, e)
	}
	return position
}

func (l *layout) slot(wanted slot) int {
	position := l.slotFinder.Find(l.slots, wanted, slot.hash, slot.equal)
	if position < 0 {
		position, l.slots = len(l.slots), append(l.slots, wanted)
	}
	return position
}

// count is the slot that tells how many rows, or values of an input, a group has.
func (l *layout) count(input int) int {
	counting := func(function *plan.Function, nulls int) slot {
		return slot{function, absent, nulls, func(memory *mem.Pool) state { return &counts{plain: plain[int64]{memory: memory}, nulls: nulls} }, 8}
	}
	l.countRows = l.slot(counting(plan.CountRows, absent))
	if input == absent || l.facts(l.inputs[input]).NotNull {
		return l.countRows
	}
	return l.slot(counting(plan.Count, input))
}

// presence is the count that tells whether a group had a value, unless each is sure to.
func (l *layout) presence(input int) int {
	if len(l.node.Keys) > 0 && l.facts(l.inputs[input]).NotNull {
		return absent
	}
	return l.count(input)
}

func (l *layout) sum(input int, result types.Type) int {
	arg := l.inputs[input]
	s := slot{function: plan.Sum, input: input, bytes: 24}
	switch facts := l.facts(arg); {
	case arg.Type.IsFloat():
		s.make = func(memory *mem.Pool) state { return &floatSums{plain: plain[floatSum]{memory: memory}, input: input} }
	case exactsum.FitsInt64(facts, arg.Type, l.node.Input.About().MaxRows):
		s.bytes, s.make = 8, func(memory *mem.Pool) state { return &narrowSums{plain[int64]{memory: memory}, input, result} }
	case keys.Described(arg.Type, facts).Bounded:
		s.bytes, s.make = 16, func(memory *mem.Pool) state { return &wideSums{plain[int128.Int]{memory: memory}, input, result} }
	default:
		l.overflows = true
		s.make = func(memory *mem.Pool) state {
			return &checkedSums{plain[exactsum.Int192]{memory: memory}, input, result}
		}
	}
	return l.slot(s)
}

func (l *layout) extreme(function *plan.Function, input int) int {
	arg := l.inputs[input]
	s, of := slot{function: function, input: input, bytes: 24}, extremeOf{input, arg.Type, function == plan.Max}
	switch {
	case arg.Type.IsFloat() || keys.Described(arg.Type, l.facts(arg)).Bounded:
		s.bytes, s.make = 8, func(memory *mem.Pool) state { return &ordinalExtremes{plain[uint64]{memory: memory}, of} }
	case arg.Type.Physical().Width() > 0:
		s.make = func(memory *mem.Pool) state { return &wideExtremes{plain[wideExtreme]{memory: memory}, of} }
	default:
		s.make = func(memory *mem.Pool) state {
			return &textExtremes{plain: plain[textExtreme]{memory: memory}, extremeOf: of, ctx: l.ctx}
		}
	}
	return l.slot(s)
}

// useDictionaries has keys and extremes work on codes, where the first batch shows a column's one dictionary.
func (l *layout) useDictionaries(first *batch.Batch) {
	dictionaryOf := func(input int) *batch.Vector {
		if e := l.inputs[input]; first != nil && e.Op == expr.Column && l.facts(e).Dictionary {
			if dict := first.Columns[input].Dict; dict != nil && dict.Ascending && dict.Len > 0 {
				l.dictionaries = append(l.dictionaries, dict.Retain())
				return dict
			}
		}
		return nil
	}
	for i := range l.keys {
		l.keys[i].Dict = dictionaryOf(i)
	}
	for i := range l.slots {
		s := &l.slots[i]
		if s.function != plan.Min && s.function != plan.Max || l.inputs[s.input].Type.Physical().Width() > 0 {
			continue
		}
		dict, of := dictionaryOf(s.input), extremeOf{s.input, l.inputs[s.input].Type, s.function == plan.Max}
		if dict == nil {
			l.keepsText = true
			continue
		}
		s.bytes, s.make = 8, func(memory *mem.Pool) state {
			return &codeExtremes{ordinalExtremes{plain[uint64]{memory: memory}, of}, dict}
		}
	}
}

func (l *layout) collection(call plan.AggregateCall) int {
	arg, filter := call.Args[0], absent
	if call.Filter != nil {
		// A row that the filter drops must not raise the argument's error.
		arg = &expr.Expr{Op: expr.Case, Type: arg.Type, Args: []*expr.Expr{call.Filter, arg, expr.Const(value.Null(arg.Type))}}
		filter = l.input(call.Filter)
	}
	inputs, columns := []int{l.input(arg)}, []types.Type{arg.Type}
	for _, key := range call.OrderBy {
		by := l.node.Input.Output()[plan.Position(l.node.Input.Output(), key.Column)]
		inputs, columns = append(inputs, l.input(by.Ref())), append(columns, by.Type)
	}
	s := slot{function: call.Func, input: absent, make: func(memory *mem.Pool) state {
		return &collections{call: call, inputs: inputs, filter: filter, rows: flow.NewBuffer(memory, append(columns, types.Integer))}
	}}
	if call.Func == plan.StringAgg {
		s.input = inputs[0]
	}
	l.slots = append(l.slots, s)
	return len(l.slots) - 1
}

func (l *layout) groupBytes() (size int) {
	for _, each := range l.slots {
		size += each.bytes
	}
	return size
}
