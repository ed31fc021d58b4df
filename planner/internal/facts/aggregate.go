package facts

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

func (a *Analysis) aggregate(n *plan.Aggregate) Known {
	from, input := n.Input.About(), a.Known(n.Input)
	keys := take(&a.args, len(n.Keys))
	combinations := int64(1)
	for i := range n.Keys {
		keys[i] = a.expr(&n.Keys[i], input)
		combinations = multiplyBounds(combinations, valuesAtMost(keys[i]))
	}
	n.Rows, n.MaxRows = a.Groups(keys, from.Rows), tighterBound(combinations, from.MaxRows)
	known := a.known(len(n.Groups) + len(n.Calls))
	for i, key := range keys {
		facts := key.Facts
		facts.Unique = facts.Unique || len(keys) == 1
		if len(keys) == 1 {
			facts.Distinct = n.Rows
		}
		group := a.define(&known, n.Rows, n.Groups[i].ID, facts)
		if source := a.originOf(key); source != nil {
			group.ranged, group.low, group.high = source.ranged, source.low, source.high
		}
	}
	for i := range n.Calls {
		call := &n.Calls[i]
		var first *expr.Expr
		for j := range call.Args {
			if arg := a.expr(&call.Args[j], input); j == 0 {
				first = arg
			}
		}
		if call.Filter != nil {
			a.expr(&call.Filter, input)
		}
		result := a.define(&known, n.Rows, call.Result.ID, ofAggregate(call.Func, first, call.Result.Type, from.MaxRows, len(keys) > 0 && call.Filter == nil))
		a.guessTotal(result, call.Func, first, from.Rows/n.Rows)
	}
	return known
}

// guessTotal guesses that a group's count or sum lies between zero and twice the mean over all groups. A HAVING that
// asks for more than that is then expected to keep few groups.
func (a *Analysis) guessTotal(total *origin, f *plan.Function, arg *expr.Expr, rowsPerGroup float64) {
	const outliers = 0.01
	twiceEach := 2.0
	if f == plan.Sum {
		added := a.originOf(arg)
		if arg.Op != expr.Column || added == nil || !added.ranged || added.low < 0 {
			return
		}
		twiceEach = added.low + added.high
	} else if !f.Counts {
		return
	}
	total.ranged, total.high, total.outliers = true, twiceEach*rowsPerGroup, outliers
}

// valuesAtMost bounds the different values of an analysed expression, NULL included, or is 0.
func valuesAtMost(e *expr.Expr) int64 {
	if !e.Type.Physical().IsInteger() {
		return 0
	}
	r := rangeOf(e)
	span, fits := r.high.SubChecked(r.low)
	if !fits || !span.IsInt64() || span.Int64() > math.MaxInt64-2 {
		return 0
	}
	if e.Facts.NotNull {
		return span.Int64() + 1
	}
	return span.Int64() + 2
}

// Groups estimates the different combinations of analysed keys among that many rows.
func (a *Analysis) Groups(keys []*expr.Expr, rows float64) float64 {
	const unknownRowsPerGroup = 10
	// Columns of one table have no more combinations than it has rows. Tables are told apart by their row counts.
	type table struct{ rows, combinations float64 }
	var tables []table
	for _, key := range keys {
		distinct, size := key.Facts.Distinct, rows
		if distinct == 0 {
			distinct = max(1, rows/unknownRowsPerGroup)
		}
		if from := a.originOf(key); from != nil {
			size = from.rows
		}
		at := slices.IndexFunc(tables, func(t table) bool { return t.rows == size })
		if at < 0 {
			at, tables = len(tables), append(tables, table{size, 1})
		}
		tables[at].combinations = min(size, tables[at].combinations*distinct)
	}
	groups := 1.0
	for _, t := range tables {
		groups = min(rows, groups*t.combinations)
	}
	return max(1, groups)
}

// ofAggregate describes an aggregate over at most maxRows rows, and over at least one if nonEmpty.
func ofAggregate(f *plan.Function, arg *expr.Expr, result types.Type, maxRows int64, nonEmpty bool) (facts expr.Facts) {
	if maxRows == 0 {
		maxRows = math.MaxInt64
	}
	switch f {
	case plan.CountRows, plan.Count, plan.CountDistinct:
		facts.NotNull = true
		setRange(&facts, result, between(0, maxRows))
	case plan.Min, plan.Max:
		facts = arg.Facts
		facts.NotNull, facts.Unique = facts.NotNull && nonEmpty, false
	case plan.Sum:
		facts.NotNull, facts.NoNegativeZero = arg.Facts.NotNull && nonEmpty, true
		if arg.Type.Physical().IsInteger() {
			// Letting the count of rows start at 0 makes the range hold every partial sum too.
			if sums, fits := corners(rangeOf(arg), between(0, maxRows), int128.Int.MulChecked); fits {
				setRange(&facts, result, sums)
			}
		}
	}
	return facts
}

func (a *Analysis) window(n *plan.Window) Known {
	from, columns := n.Input.About(), n.Input.Output()
	n.Rows, n.MaxRows = from.Rows, from.MaxRows
	input, known := a.nodes[from], a.known(len(n.Kept)+len(n.Calls))
	for _, column := range n.Kept {
		a.pass(&known, column.ID, column.ID, input.Of(column.ID))
	}
	for _, call := range n.Calls {
		var facts expr.Facts
		var first *expr.Expr
		if len(call.Args) > 0 {
			first = a.Of(columns[plan.Position(columns, call.Args[0])].Ref(), input)
		}
		switch call.Func {
		case plan.RowNumber, plan.Rank, plan.DenseRank:
			facts.NotNull = true
			least := int64(1)
			if call.Quantiles != nil {
				least = 0
			}
			if from.MaxRows > 0 {
				setRange(&facts, call.Result.Type, between(least, from.MaxRows))
			}
		case plan.Lead:
			facts = either(first.Facts, input.Of(call.Args[2]))
			facts.NotNull = false
		case plan.FirstValue, plan.LastValue, plan.NthValue, plan.QuantileDisc:
			facts = ofAggregate(plan.Min, first, call.Result.Type, from.MaxRows, false)
		default:
			start, end := call.Frame.Start.Kind, call.Frame.End.Kind
			holdsOwnRow := (start == plan.UnboundedPreceding || start == plan.CurrentRow) &&
				(end == plan.UnboundedFollowing || end == plan.CurrentRow)
			facts = ofAggregate(call.Func, first, call.Result.Type, from.MaxRows, holdsOwnRow)
		}
		a.define(&known, n.Rows, call.Result.ID, facts)
	}
	return known
}
