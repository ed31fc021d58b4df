// Package join builds a join's table on the device and probes it from inside a pipeline.
//
// A table has one form for every key type: a slot holds the first build row, and a chain links the
// rest. Dense integer keys are their own slot, so no key is compared; other keys are hashed. A
// bitmap in front of the slots answers most misses from the cache, and is tested in the probe's scan.
// Where a key has many rows and the condition bounds them, they are sorted and searched instead.
package join

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Table is a join's build side, ready for any number of probes. It belongs to the scope that built it.
type Table struct {
	node      *plan.Join
	evaluator plan.Evaluator
	rows      *batch.Batch    // the right input's columns; nil where only the bitmap is needed
	keys      []*batch.Vector // of each row
	count     int             // of the rows in the table

	dense   *denseKeys // nil where keys are hashed, or there are none
	slots   int
	present mem.Span // dense: a bit a slot. Hashed: a Bloom filter
	heads   mem.Span
	chain   mem.Span // absent where keys are unique

	bounds []plan.JoinBound // if there are any, the table is ranges, and has no slots
	ranges abi.RangeIndex

	// complete says that each dense slot is taken; inPlace, that each row's number is its slot.
	complete, inPlace bool

	matched mem.Span // a byte a row, for the kinds that give build rows afterwards
}

// Build reads the right input into a table.
func Build(q *device.Queue, node *plan.Join, right *pipeline.Pipeline) (*Table, error) {
	t := &Table{node: node, evaluator: right.Env(q).Evaluator}
	keys := make([]*expr.Expr, len(node.Keys))
	for i, key := range node.Keys {
		keys[i] = key.Right
	}
	if t.onlyTestsPresence() {
		t.count = int(right.Expected())
		if t.dense = t.chooseDense(q, right.Describe(q, keys)); t.dense != nil {
			return t, t.markPresent(q, right, keys)
		}
	}

	if built, err := t.buildOverSource(q, right, keys); built || err != nil {
		return t, err
	}

	stored, keys, err := t.store(q, right, keys)
	if err != nil {
		return nil, err
	}
	if t.GivesBuildRows() {
		t.matched = q.Zeroed(t.count)
	}
	if t.bounds = t.boundsToSearch(); len(t.bounds) > 0 {
		return t, t.buildRanges(q)
	}
	if len(keys) == 0 {
		return t, q.Err()
	}
	if t.dense = t.chooseDense(q, stored.Describe(q, keys)); t.dense != nil {
		return t, t.buildDense(q, stored, keys)
	}
	return t, t.buildHashed(q, stored, keys)
}

// buildOverSource serves a right input that only drops rows of its source, as a filtered table does.
// Its columns stay where they are, and the table holds the survivors' source rows.
func (t *Table) buildOverSource(q *device.Queue, right *pipeline.Pipeline, keys []*expr.Expr) (built bool, err error) {
	expected := right.Expected()
	// Repeated keys would take three runs of the pipeline.
	likelyUnique := len(keys) == 1 && (keys[0].Facts.Unique || keys[0].Facts.Distinct >= 0.9*t.node.Right.About().Rows)
	if !likelyUnique || t.GivesBuildRows() || right.MaxRows() > int64(right.Rows()) {
		return false, nil
	}
	source := &batch.Batch{Rows: right.Rows()}
	for _, column := range t.node.Right.Output() {
		vector := right.SourceVector(column.Ref())
		if vector == nil {
			return false, nil
		}
		source.Columns = append(source.Columns, vector)
	}
	t.count = int(expected)
	if t.dense = t.chooseDense(q, right.Describe(q, keys)); t.dense == nil {
		return false, nil
	}
	for _, vector := range source.Columns {
		q.KeepVector(vector)
	}
	t.rows = source
	if err = t.buildDense(q, right, keys); err == nil && t.chain.Len() > 0 {
		// If the query is canceled, a probe in right may give up and leave links unwritten. Nothing may follow those.
		err = q.Sync()
	}
	return true, err
}

// store materialises the right input and its keys, and returns the pipeline that reads the keys back.
func (t *Table) store(q *device.Queue, right *pipeline.Pipeline, keys []*expr.Expr) (*pipeline.Pipeline, []*expr.Expr, error) {
	output := t.node.Right.Output()
	exprs := pipeline.Refs(output)
	positions := make([]int, len(keys))
	for i, key := range keys {
		if positions[i] = slices.IndexFunc(exprs, func(e *expr.Expr) bool { return expr.Equal(e, key) }); positions[i] < 0 {
			positions[i], exprs = len(exprs), append(exprs, key)
		}
	}
	all, err := right.Materialize(q, exprs, pipeline.AllRows)
	if err != nil {
		return nil, nil, err
	}
	t.count = all.Rows
	t.rows = &batch.Batch{Rows: all.Rows, Columns: all.Columns[:len(output)]}
	keyRows := all.Select(positions)
	t.keys = keyRows.Columns
	stored, refs := right.Over(keyRows, keys)
	return stored, refs, nil
}

// onlyTestsPresence reports whether a probe needs to know nothing but that its key exists.
func (t *Table) onlyTestsPresence() bool {
	kind := t.node.Kind
	return t.node.Residual == nil && (kind == plan.SemiJoin || kind == plan.AntiJoin || kind == plan.MarkJoin)
}

// GivesBuildRows reports whether BuildRows has rows to give once all probes are done.
func (t *Table) GivesBuildRows() bool {
	kind := t.node.Kind
	return kind == plan.RightJoin || kind == plan.FullJoin || kind == plan.RightSemiJoin || kind == plan.RightAntiJoin
}

// Strategy names the table's form.
func (t *Table) Strategy() string {
	switch {
	case len(t.bounds) > 0:
		return "sorted and searched"
	case len(t.node.Keys) == 0:
		return "every pair"
	case t.dense == nil:
		return "hash table"
	case t.onlyTestsPresence():
		return "bitmap"
	}
	return "direct array"
}

// BuildRows is the build rows that the join gives after its probes: the matched ones for a right
// semi join, and otherwise the rest. Only the right input's columns can be read.
func (t *Table) BuildRows() *pipeline.Pipeline {
	rows := pipeline.New(t.evaluator, t.rows, t.node.Right.Output(), t.node.Right.About().Facts)
	rows, wanted := rows.WithVector(columns.Booleans(t.matched, t.rows.Rows))
	if t.node.Kind != plan.RightSemiJoin {
		wanted = expr.Apply(function.Not, wanted.Type, wanted)
	}
	return rows.Filter(wanted, 0.5)
}

// anyNull is the condition under which these keys match nothing.
func (t *Table) anyNull(keys []codegen.Value) string {
	condition := "false"
	for i, key := range keys {
		// Dense keys are chosen only where no build key is NULL that could be matched.
		if key.Null != "false" && (!t.node.Keys[i].NullsEqual || t.dense != nil) {
			condition += " || " + key.Null
		}
	}
	return "(" + condition + ")"
}
