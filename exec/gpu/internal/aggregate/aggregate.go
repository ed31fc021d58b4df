// Package aggregate is the GPU's GROUP BY, as the sink of a fused pipeline.
//
// Two choices are made apart. A grouping finds each row's slot: by its keys where they are dense,
// else in a hash table. A pass then updates that slot's words: in shared memory where all slots fit
// there, else in the table itself. Every word starts at zero and is only added to or raised, so no
// result depends on the order of the rows.
package aggregate

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/exactsum"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

// A sum's limbs leave room for a group of 2^usualRowBits rows. A join may give more, which shows
// in the group's count, and the work is then done again with room for more than any run can reach.
const (
	usualRowBits = 31
	mostRowBits  = 47
)

// aggregation is one run of an Aggregate.
type aggregation struct {
	input  *pipeline.Pipeline
	keys   []*expr.Expr
	args   []*expr.Expr // without repeats
	calls  []call
	groups float64 // an estimate

	keyValues, argValues []codegen.Value // as the pipeline describes them
	floatRanges          map[int]exactsum.Exponents
}

type call struct {
	plan.AggregateCall
	arg int // in args, or -1
}

// Run aggregates a pipeline, and names the strategy that it took.
func Run(q *device.Queue, input *pipeline.Pipeline, node *plan.Aggregate) (*batch.Batch, string, error) {
	results, strategy, err := run(q, input, node, false)
	if err != nil {
		return nil, "", err
	}
	return results[0], strategy, nil
}

func run(q *device.Queue, input *pipeline.Pipeline, node *plan.Aggregate, partial bool) ([]*batch.Batch, string, error) {
	scope := q.Scope()
	defer scope.Close()
	a := &aggregation{input: input, keys: node.Keys, groups: node.Rows}
	for _, each := range node.Calls {
		a.calls = append(a.calls, call{AggregateCall: each, arg: a.addArg(each.Args)})
	}
	if err := a.describe(scope); err != nil {
		return nil, "", err
	}
	if err := a.measureFloats(scope); err != nil {
		return nil, "", err
	}
	for rowBits := min(bits.Len64(uint64(a.input.MaxRows())), usualRowBits); ; rowBits = mostRowBits {
		filled, err := a.fill(scope, rowBits)
		if err != nil {
			return nil, "", err
		}
		outputs := append(filled.keyOutputs(), filled.state.outputs...)
		var further []furtherTerm
		if partial {
			if outputs, further, err = withFurtherTerms(outputs, rowBits); err != nil {
				return nil, "", err
			}
		}
		result, tooManyRows, err := filled.finish(scope, outputs)
		if partial && sqlerr.Is(err, sqlerr.Data) {
			err = errPartOverflows()
		}
		if err != nil {
			return nil, "", err
		}
		if !tooManyRows {
			for _, column := range result.Columns {
				q.KeepVector(column)
			}
			return stackTerms(q, result, len(a.keys), further), filled.strategy, q.Err()
		}
	}
}

func (a *aggregation) addArg(args []*expr.Expr) int {
	if len(args) == 0 {
		return -1
	}
	known := slices.IndexFunc(a.args, func(arg *expr.Expr) bool { return expr.Equal(arg, args[0]) })
	if known >= 0 {
		return known
	}
	a.args = append(a.args, args[0])
	return len(a.args) - 1
}

// describe learns the forms of the keys and arguments. Those that are remembered by row number must
// be the source's own columns, so the input is first materialised if they are not.
func (a *aggregation) describe(q *device.Queue) error {
	all := slices.Concat(a.keys, a.args)
	split := func() {
		values := a.input.Describe(q, all)
		a.keys, a.args = all[:len(a.keys)], all[len(a.keys):]
		a.keyValues, a.argValues = values[:len(a.keys)], values[len(a.keys):]
	}
	split()
	var byRow []*expr.Expr
	if packKeys(a.keyValues) == nil {
		byRow = slices.Clone(a.keys)
	}
	for _, each := range a.calls {
		if (each.Func == plan.Min || each.Func == plan.Max) && !hasOrderCode(a.argValues[each.arg]) {
			byRow = append(byRow, a.args[each.arg])
		}
	}
	if !slices.ContainsFunc(byRow, func(e *expr.Expr) bool { return a.input.SourceVector(e) == nil }) {
		return q.Err()
	}
	rows, err := a.input.Materialize(q, all, pipeline.AllRows)
	if err != nil {
		return err
	}
	a.input, all = a.input.Over(rows, all)
	split()
	return q.Err()
}

// table is the slots of an aggregation, each a run of 64-bit words.
type table struct {
	*aggregation
	grouping grouping
	state    *state
	words    mem.Span
	full     mem.Span // a word, set when a hash table has no room
	strategy string
}

// fill runs the input into a table, which grows until every group fits.
func (a *aggregation) fill(q *device.Queue, rowBits int) (*table, error) {
	t := &table{aggregation: a, grouping: a.chooseGrouping(q)}
	t.state = a.newState(t.grouping.kind, rowBits)
	for {
		attempt := q.Scope()
		fitted, err := t.tryFill(attempt)
		if fitted {
			q.Keep(t.words)
		}
		attempt.Close()
		if fitted || err != nil {
			return t, err
		}
		if t.grouping.slots == batch.MaxRows {
			return nil, sqlerr.New(sqlerr.Resource, "too many groups for one GPU table")
		}
		t.grouping.slots = a.grownSlots(t.grouping.slots)
	}
}

func (t *table) tryFill(q *device.Queue) (fitted bool, err error) {
	if t.grouping.kind == markedKeys {
		t.words = q.Zeroed(batch.BitmapBytes(t.grouping.slots))
	} else {
		t.words = q.Zeroed(8 * t.state.stride() * t.grouping.slots)
	}
	if t.grouping.hashed() {
		t.full = q.Zeroed(8)
	}
	passes := t.planPasses(q)
	t.strategy = fmt.Sprintf("%s, %s", t.grouping, describePasses(passes))
	var firstFailure error
	for _, each := range passes {
		// Each pass evaluates other arguments, so the earliest failing row may lie in any of them.
		if firstFailure, err = earlier(firstFailure, each.run(q)); err != nil {
			return false, err
		}
		if !t.grouping.hashed() {
			continue
		}
		if full, err := device.Words(q, t.full); err != nil || full[0] != 0 {
			return false, err
		}
	}
	return firstFailure == nil, firstFailure
}

// earlier keeps the failure of the earlier row. Any other error is returned as fatal.
func earlier(known, next error) (first, fatal error) {
	nextRow, isRow := next.(*codegen.RowError)
	if !isRow {
		return known, next
	}
	if knownRow, failed := known.(*codegen.RowError); failed && knownRow.Row <= nextRow.Row {
		return known, nil
	}
	return next, nil
}
