package facts

import (
	"math"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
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
	known := a.describe(node, info)
	a.nodes[info] = known
	if a.depth == annotated && info.Facts == nil {
		info.Facts = known.published()
	}
	info.Rows = max(1, min(info.Rows, mostRows))
	if info.MaxRows > 0 {
		info.Rows = min(info.Rows, float64(info.MaxRows))
	}
}

// describe counts a node's rows, and returns the facts of its columns.
func (a *Analysis) describe(node plan.Node, info *plan.Info) (known Known) {
	switch n := node.(type) {
	case *plan.Scan:
		return a.scan(n)
	case *plan.Values:
		return a.values(n)
	case *plan.Range:
		return a.series(n)
	case *plan.CTEScan:
		return a.cteScan(n)
	case *plan.Filter:
		return a.filter(n)
	case *plan.Project:
		return a.project(n)
	case *plan.Sort:
		if known = a.inherit(info, n.Input); n.Limit > 0 {
			truncate(info, n.Limit)
		}
	case *plan.Limit:
		if known = a.inherit(info, n.Input); n.Count != plan.NoLimit {
			truncate(info, n.Count)
		}
	case *plan.Union:
		return a.union(n)
	case *plan.Aggregate:
		return a.aggregate(n)
	case *plan.Window:
		return a.window(n)
	case *plan.Join:
		return a.join(n)
	case *plan.Unnest:
		info.Rows, known = n.Input.About().Rows*elementsPerList, a.Scope(n.Input)
		for i := range known {
			known[i].Unique, known[i].Dictionary = false, false
		}
	case *plan.Transfer:
		info.Rows, info.MaxRows, known = n.Input.About().Rows, n.Input.About().MaxRows, a.Scope(n.Input)
		for i := range known {
			known[i].Dictionary = false
		}
	case *plan.ToRows:
		info.Rows, info.MaxRows = n.Input.About().Rows, n.Input.About().MaxRows
	case *plan.Recursive:
		info.Rows = n.Seed.About().Rows + roundsOfRecursion*n.Step.About().Rows
	case *plan.WorkingScan:
		info.Rows = rowsPerRound
	}
	return known
}

func (a *Analysis) inherit(info *plan.Info, input plan.Node) Known {
	from := input.About()
	info.Rows, info.MaxRows, info.Facts = from.Rows, from.MaxRows, from.Facts
	return a.nodes[from]
}

func truncate(info *plan.Info, count int64) {
	info.MaxRows = tighterBound(info.MaxRows, max(1, count))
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

func (a *Analysis) scan(n *plan.Scan) Known {
	count, exact := n.Source.Rows()
	n.Rows = float64(max(1, count))
	if exact && (n.TrustsClaims || plan.IsExact(n.Source)) {
		n.MaxRows = max(1, count)
	}
	known := a.known(len(n.Columns))
	describe := n.Source.Stats
	if table, ok := n.Source.(plan.Table); ok && (a.depth == Proofs || table.Segments().FindsByKey(n.Hints)) {
		describe = table.Bounds
	}
	for i := range n.Columns {
		stats := describe(n.Ordinals[i])
		facts := expr.Facts{Distinct: stats.Distinct, Dictionary: stats.Dictionary, ManyEntries: stats.Dictionary && stats.Distinct > fewEntries}
		integer := n.Columns[i].Type.Physical().IsInteger()
		if stats.Exact || n.TrustsClaims {
			facts.NotNull, facts.Unique, facts.NoNegativeZero = stats.Nulls == 0 && !stats.NullsUnknown, stats.Unique, stats.NoNegativeZero
			if stats.HasRange && integer && (stats.Exact || stats.IsCheckable()) {
				facts.Bounded, facts.Min, facts.Max = true, stats.Min.Int, stats.Max.Int
			}
		}
		if a.depth == Proofs {
			a.define(&known, n.Rows, n.Columns[i].ID, facts)
			continue
		}
		low, lowOK := position(&stats.Min)
		high, highOK := position(&stats.Max)
		ranged := stats.HasRange && lowOK && highOK && low <= high
		if facts.Unique {
			facts.Distinct = n.Rows
		} else if facts.Distinct == 0 && ranged && integer {
			facts.Distinct = high - low + 1
		}
		from := a.define(&known, n.Rows, n.Columns[i].ID, facts)
		from.ranged, from.low, from.high = ranged, low, high
		if stats.Exact || stats.HasRange {
			from.nullShare = max(0, min(1, float64(stats.Nulls)/n.Rows))
		}
	}
	return known
}

func (a *Analysis) values(n *plan.Values) Known {
	n.Rows, n.MaxRows = float64(len(n.Data)), int64(max(1, len(n.Data)))
	known := a.known(len(n.Columns))
	for c, column := range n.Columns {
		var all expr.Facts
		for r, row := range n.Data {
			var facts expr.Facts
			if row[c].Op == expr.Constant {
				facts = ofConstant(&row[c].Value)
			}
			if r == 0 {
				all = facts
			} else {
				all = either(all, facts)
			}
		}
		all.Distinct = n.Rows
		a.define(&known, n.Rows, column.ID, all)
	}
	return known
}

func (a *Analysis) series(n *plan.Range) Known {
	n.MaxRows = max(1, n.Count)
	n.Rows = float64(n.MaxRows)
	first := int128.From(n.Start)
	last := first.Add(int128.Mul64(n.Step, n.MaxRows-1))
	facts := expr.Facts{NotNull: true, Unique: n.Step != 0, Distinct: n.Rows}
	setRange(&facts, types.BigInt, hull(first, last))
	known := a.known(1)
	a.define(&known, n.Rows, n.Column.ID, facts)
	return known
}

func (a *Analysis) cteScan(n *plan.CTEScan) Known {
	from, columns := n.CTE.Root.About(), n.CTE.Root.Output()
	n.Rows, n.MaxRows = from.Rows, from.MaxRows
	input, known := a.nodes[from], a.known(len(n.Columns))
	for i, column := range n.Columns {
		source := columns[n.Ordinals[i]].ID
		facts := input.Of(source)
		facts.Dictionary = false
		a.pass(&known, column.ID, source, facts)
	}
	return known
}

func (a *Analysis) project(n *plan.Project) Known {
	from := n.Input.About()
	n.Rows, n.MaxRows = from.Rows, from.MaxRows
	input, known := a.nodes[from], a.known(len(n.Columns))
	for i, e := range n.Exprs {
		if e.Op != expr.Column {
			a.define(&known, n.Rows, n.Columns[i].ID, a.expr(&n.Exprs[i], input).Facts)
			continue
		}
		if a.pass(&known, n.Columns[i].ID, e.Column, input.Of(e.Column)); a.depth == annotated {
			a.expr(&n.Exprs[i], input)
		}
	}
	return known
}

func (a *Analysis) union(n *plan.Union) Known {
	all := make([]expr.Facts, len(n.Columns))
	for i, arm := range n.Arms {
		from := arm.About()
		n.Rows += from.Rows
		if i == 0 {
			n.MaxRows = from.MaxRows
		} else {
			n.MaxRows = addBounds(n.MaxRows, from.MaxRows)
		}
		input := a.nodes[from]
		for c, column := range arm.Output() {
			facts := input.Of(column.ID)
			if i == 0 {
				all[c] = facts
				all[c].Dictionary, all[c].Unique = false, false
			} else {
				all[c] = either(all[c], facts)
			}
		}
	}
	known := a.known(len(n.Columns))
	for c, column := range n.Columns {
		a.define(&known, n.Rows, column.ID, all[c])
	}
	return known
}

// fewEntries is the largest dictionary that is not expr.Facts.ManyEntries.
const fewEntries = 1 << 20
