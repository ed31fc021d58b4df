package facts

import (
	"maps"
	"math"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

const (
	roundsOfRecursion = 10
	rowsPerRound      = 100
	elementsPerList   = 4
	mostRows          = 1e30 // keeps estimates finite
)

// Node analyses one node whose inputs have been analysed.
func (a *Analysis) Node(node plan.Node) {
	a.forgetExprs()
	info := node.About()
	info.Rows, info.MaxRows, info.Facts = 0, 0, nil
	switch n := node.(type) {
	case *plan.Scan:
		a.scan(n)
	case *plan.Values:
		a.values(n)
	case *plan.Range:
		a.series(n)
	case *plan.CTEScan:
		a.cteScan(n)
	case *plan.Filter:
		a.filter(n)
	case *plan.Project:
		a.project(n)
	case *plan.Sort:
		inherit(info, n.Input)
		if n.Limit > 0 {
			truncate(info, n.Limit)
		}
	case *plan.Limit:
		inherit(info, n.Input)
		if n.Count != plan.NoLimit {
			truncate(info, n.Count)
		}
	case *plan.Union:
		a.union(n)
	case *plan.Aggregate:
		a.aggregate(n)
	case *plan.Window:
		a.window(n)
	case *plan.Join:
		a.join(n)
	case *plan.Unnest:
		info.Rows = n.Input.About().Rows * elementsPerList
		info.Facts = weaken(n.Input.About().Facts, func(f *expr.Facts) { f.Unique, f.Dictionary = false, false })
	case *plan.Transfer:
		inherit(info, n.Input)
		info.Facts = weaken(info.Facts, func(f *expr.Facts) { f.Dictionary = false })
	case *plan.ToRows:
		inherit(info, n.Input)
		info.Facts = nil
	case *plan.Recursive:
		info.Rows = n.Seed.About().Rows + roundsOfRecursion*n.Step.About().Rows
	case *plan.WorkingScan:
		info.Rows = rowsPerRound
	}
	info.Rows = max(1, min(info.Rows, mostRows))
	if info.MaxRows > 0 {
		info.Rows = min(info.Rows, float64(info.MaxRows))
	}
}

func inherit(info *plan.Info, input plan.Node) {
	from := input.About()
	info.Rows, info.MaxRows, info.Facts = from.Rows, from.MaxRows, from.Facts
}

func truncate(info *plan.Info, count int64) {
	info.MaxRows = tighterBound(info.MaxRows, max(1, count))
}

func weaken(known Known, change func(*expr.Facts)) Known {
	weakened := maps.Clone(known)
	for id, facts := range weakened {
		change(&facts)
		weakened[id] = facts
	}
	return weakened
}

// Bounds on rows use 0 for none.

func tighterBound(a, b int64) int64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func addBounds(a, b int64) int64 {
	if a == 0 || b == 0 || a > math.MaxInt64-b {
		return 0
	}
	return a + b
}

func multiplyBounds(a, b int64) int64 {
	if product := int128.Mul64(a, b); product.IsInt64() {
		return product.Int64()
	}
	return 0
}

func (a *Analysis) scan(n *plan.Scan) {
	count, exact := n.Source.Rows()
	n.Rows, n.Facts = float64(max(1, count)), a.known(len(n.Columns))
	if _, measured := n.Source.(plan.Table); measured && exact {
		n.MaxRows = max(1, count)
	}
	for i, column := range n.Columns {
		stats := n.Source.Stats(n.Ordinals[i])
		facts := expr.Facts{Distinct: stats.Distinct, Dictionary: stats.Dictionary}
		integer := column.Type.Physical().IsInteger()
		if stats.Exact {
			facts.NotNull, facts.Unique = stats.Nulls == 0, stats.Unique
			if stats.HasRange && integer {
				facts.Bounded, facts.Min, facts.Max = true, stats.Min.Int, stats.Max.Int
			}
		}
		low, lowOK := position(stats.Min)
		high, highOK := position(stats.Max)
		ranged := stats.HasRange && lowOK && highOK && low <= high
		if facts.Unique {
			facts.Distinct = n.Rows
		} else if facts.Distinct == 0 && ranged && integer {
			facts.Distinct = high - low + 1
		}
		from := a.define(&n.Info, column, facts)
		from.ranged, from.low, from.high = ranged, low, high
		if stats.Exact || stats.HasRange {
			from.nullShare = max(0, min(1, float64(stats.Nulls)/n.Rows))
		}
	}
}

func (a *Analysis) values(n *plan.Values) {
	n.Rows, n.MaxRows, n.Facts = float64(len(n.Data)), int64(max(1, len(n.Data))), a.known(len(n.Columns))
	for c, column := range n.Columns {
		var all expr.Facts
		for r, row := range n.Data {
			var facts expr.Facts
			if row[c].Op == expr.Constant {
				facts = ofConstant(row[c].Value)
			}
			if r == 0 {
				all = facts
			} else {
				all = either(all, facts)
			}
		}
		all.Distinct = n.Rows
		a.define(&n.Info, column, all)
	}
}

func (a *Analysis) series(n *plan.Range) {
	n.MaxRows = max(1, n.Count)
	n.Rows, n.Facts = float64(n.MaxRows), Known{}
	first := int128.From(n.Start)
	last := first.Add(int128.Mul64(n.Step, n.MaxRows-1))
	facts := expr.Facts{NotNull: true, Unique: n.Step != 0, Distinct: n.Rows}
	setRange(&facts, types.BigInt, hull(first, last))
	a.define(&n.Info, n.Column, facts)
}

func (a *Analysis) cteScan(n *plan.CTEScan) {
	from, columns := n.CTE.Root.About(), n.CTE.Root.Output()
	n.Rows, n.MaxRows, n.Facts = from.Rows, from.MaxRows, a.known(len(n.Columns))
	for i, column := range n.Columns {
		source := columns[n.Ordinals[i]].ID
		facts := from.Facts[source]
		facts.Dictionary = false
		a.pass(&n.Info, column.ID, source, facts)
	}
}

func (a *Analysis) project(n *plan.Project) {
	from := n.Input.About()
	n.Rows, n.MaxRows, n.Facts = from.Rows, from.MaxRows, a.known(len(n.Columns))
	for i, column := range n.Columns {
		if e := a.expr(&n.Exprs[i], from.Facts); e.Op == expr.Column {
			a.pass(&n.Info, column.ID, e.Column, e.Facts)
		} else {
			a.define(&n.Info, column, e.Facts)
		}
	}
}

func (a *Analysis) union(n *plan.Union) {
	all := make([]expr.Facts, len(n.Columns))
	for i, arm := range n.Arms {
		from := arm.About()
		n.Rows += from.Rows
		if i == 0 {
			n.MaxRows = from.MaxRows
		} else {
			n.MaxRows = addBounds(n.MaxRows, from.MaxRows)
		}
		for c, column := range arm.Output() {
			facts := from.Facts[column.ID]
			if i == 0 {
				all[c] = facts
				all[c].Dictionary, all[c].Unique = false, false
			} else {
				all[c] = either(all[c], facts)
			}
		}
	}
	n.Facts = a.known(len(n.Columns))
	for c, column := range n.Columns {
		a.define(&n.Info, column, all[c])
	}
}
