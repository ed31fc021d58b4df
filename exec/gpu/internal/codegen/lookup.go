package codegen

import (
	"sort"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Dictionary sizes up to which the host does the work, since that costs less than another kernel.
const (
	maxHostEntries     = 256
	maxHostTextEntries = 4096    // for a string result, which then stays a dictionary
	maxPatternEntries  = 1 << 16 // for a string that a pattern extracts or replaces
	maxSearchedEntries = 1 << 16 // for a comparison with a constant
)

// soleString finds the one column that e reads, if there is just one and it is a string.
func soleString(e *expr.Expr) *expr.Expr {
	var sole *expr.Expr
	several := e.Any(func(node *expr.Expr) bool {
		if node.Op != expr.Column {
			return false
		}
		if sole == nil {
			sole = node
		}
		return node.Column != sole.Column || node.Type.Physical() != types.Bytes
	})
	if several {
		return nil
	}
	return sole
}

// perEntry handles an expression whose only column is dictionary-encoded. Where it pays, the expression is
// computed once for each dictionary entry, and each row only looks its result up by code.
func (c *compiler) perEntry(e *expr.Expr) (v Value, done bool) {
	ref := mappedColumn(e)
	if ref == nil {
		return Value{}, false
	}
	column := c.column(ref.Column)
	if column.Dict == nil {
		return Value{}, false
	}
	if v, done := c.compareCodes(e, column); done {
		return v, true
	}
	build := builderFor(e, column.Dict, column.Vector)
	if build == nil {
		return Value{}, false
	}
	return c.lookUp(e, column, column.Dict, column.Code, build), true
}

// mappedColumn is the column for whose entries e could be computed, if that has a dictionary.
func mappedColumn(e *expr.Expr) *expr.Expr {
	if e.Is(function.IsNull) && e.Args[0].Op == expr.Column || e.Volatile() {
		return nil
	}
	return soleString(e)
}

// builderFor chooses how to compute e for each entry of a dictionary, or gives nil where that does not pay. The vector
// of codes may be nil.
func builderFor(e *expr.Expr, dict, codes *batch.Vector) tableBuilder {
	switch givesText := e.Type.Physical() == types.Bytes; {
	case dict.Len <= maxHostEntries || givesText && dict.Len <= maxHostTextEntries || e.Any(capability.HostOnly):
		return mapOnHost
	case givesText && dict.Len <= maxPatternEntries && e.Any(func(node *expr.Expr) bool { return pattern.IsTakenBy(node.Func) }):
		return mapOnHost
	case givesText || e.Type.IsNested() || codes != nil && codes.Len < dict.Len:
		return nil
	}
	return mapOnDevice
}

// onHost emits an operation that has no CUDA form and that perEntry did not take, by having the CPU compute it.
// There are two cases. It is constant; or the planner expected its column to be dictionary-encoded, but it
// arrived as plain strings (an empty or concatenated column may), and the column then serves as its own
// dictionary.
func (c *compiler) onHost(e *expr.Expr) Value {
	if e.Volatile() {
		return c.unsupported(e)
	}
	if ref := soleString(e); ref != nil {
		if column := c.column(ref.Column); column.Vector != nil {
			return c.lookUp(e, column, column.Vector, column.Row, mapOnHost)
		}
	}
	if len(expr.Columns(e)) > 0 {
		return c.unsupported(e)
	}
	if e.Type.IsNested() { // it may be too long for a Value
		row, failed, err := c.env.Evaluator.Each(e, batch.FromValues(types.Boolean, []value.Value{value.Bool(true)}))
		if err == nil && len(failed) == 0 {
			return c.nestedConstant(row)
		}
	}
	folded, err := c.env.Evaluator.Constant(e)
	if err == nil {
		return c.constant(folded)
	}
	if !sqlerr.Is(err, sqlerr.Data) {
		return c.abandon(e, err)
	}
	v := c.absent(e.Type)
	v.failure = c.failWhen(always, site{replay: func([]*expr.Expr) *expr.Expr { return e }})
	return v
}

// lookUp builds a table of e's result for each of the entries, and emits the read of the one at position row.
// The table's extra last position is the result for a NULL column.
func (c *compiler) lookUp(e *expr.Expr, column Value, entries *batch.Vector, row string, build tableBuilder) Value {
	mapped, err := c.env.table(e, entries, column.Null != never, build)
	if err != nil {
		return c.abandon(e, err)
	}
	if column.Null != never {
		row = c.let("i32", choose(column.Null, c.Param("i32", uint64(entries.Len)), row))
	}
	v := c.readTable(mapped, row)
	v.failure = column.failure
	if mapped.failed != nil {
		failed := c.Load(mapped.failed, row, never, expr.Facts{}).Code
		replay := func(operands []*expr.Expr) *expr.Expr {
			return e.Rewrite(func(node *expr.Expr) *expr.Expr {
				if node.Op == expr.Column {
					return operands[0]
				}
				return node
			})
		}
		v.failure = c.firstFailure(v.failure, c.failWhen(failed, site{[]Value{c.Text(column)}, replay}))
	}
	return v
}

func (c *compiler) readTable(mapped *table, row string) Value {
	var v Value
	switch {
	case mapped.values == nil:
		v = c.scalar(types.Boolean, "(i32)("+c.Param("u64", mapped.truths)+" >> "+row+") & 1")
	case mapped.values.Storage == types.Bytes:
		v = Value{Type: mapped.values.Type, Storage: types.Int32, Code: "((i32)" + row + ")", Null: never, Dict: mapped.values}
	default:
		v = c.Load(mapped.values, row, never, mapped.facts)
	}
	switch {
	case mapped.nulls != nil:
		v.Null = c.let("bool", "("+c.Load(mapped.nulls, row, never, expr.Facts{}).Code+" != 0)")
	case mapped.nullForNull:
		v.Null = c.let("bool", "("+row+" == "+c.Param("i32", uint64(mapped.entries))+")")
	}
	if !v.Type.IsNested() {
		v.Vector, v.Row = nil, ""
	}
	return v
}

// compareCodes compares an ascending dictionary with a constant by a range of codes.
func (c *compiler) compareCodes(e *expr.Expr, column Value) (v Value, done bool) {
	dict := column.Dict
	if !e.Func.IsComparison() || !dict.Ascending || dict.Len > maxSearchedEntries {
		return Value{}, false
	}
	compare, left, right := e.Func, e.Args[0], e.Args[1]
	if left.Op == expr.Constant {
		compare, left, right = compare.Mirrored, right, left
	}
	if left.Op != expr.Column || right.Op != expr.Constant || right.Value.Null {
		return Value{}, false
	}
	entries, err := hostEntries(c.env.Queue, dict)
	if err != nil {
		return c.abandon(e, err), true
	}
	wanted := right.Value.Str
	first := sort.Search(dict.Len, func(code int) bool { return string(entries.Bytes(code)) >= wanted })
	end, match := first, -1
	if first < dict.Len && string(entries.Bytes(first)) == wanted {
		end, match = first+1, first
	}
	operator, bound := " == ", match
	switch compare {
	case function.NotEqual:
		operator = " != "
	case function.Less:
		operator, bound = " < ", first
	case function.LessEqual:
		operator, bound = " < ", end
	case function.Greater:
		operator, bound = " >= ", end
	case function.GreaterEqual:
		operator, bound = " >= ", first
	}
	v = c.scalar(types.Boolean, column.Code+operator+c.Param("i32", uint64(bound)))
	v.Null, v.failure = column.Null, column.failure
	return v, true
}
