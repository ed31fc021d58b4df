package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
)

// skippedForFilter is the share of a table that a bound must skip to be worth a Filter too. A weaker bound may pass
// most rows, as when many tie with it, and the Filter would then only copy them.
const skippedForFilter = 0.75

// boundTopN lets a top-N that reads a table directly skip segments. From the zone maps it finds a value that at least
// N rows reach, so that no row beyond that value can be among the first N. If ids ascend from 1:
//
//	before: SELECT id FROM sales ORDER BY id LIMIT 10
//	after:  SELECT id FROM sales WHERE id <= (the greatest id of the first segment) ORDER BY id LIMIT 10
//
// It must not fire with WHERE units = 2, which may drop the very rows that were counted.
func boundTopN(o *optimizer) {
	o.walk(func(node plan.Node) {
		place, key := scanUnderTop(node)
		if place == nil {
			return
		}
		top, scan := node.(*plan.Sort), (*place).(*plan.Scan)
		table := scan.Source
		if !plan.IsExact(table) || len(table.Segments().List) < 2 {
			return
		}
		position := plan.Position(scan.Columns, key.Column)
		hint := plan.Hint{Ordinal: scan.Ordinals[position], Compare: function.LessEqual}
		if key.Descending {
			hint.Compare = function.GreaterEqual
		}
		bound := reachedBy(table.Segments(), hint.Ordinal, key.Descending, top.Limit)
		if stats := table.Stats(hint.Ordinal); bound == nil || key.NullsFirst && (stats.Nulls > 0 || stats.NullsUnknown) {
			return
		}
		if hint.Value = *bound; bound.Type.IsFloat() {
			hint.Value = pastBothZeros(hint.Compare, *bound)
		}
		skipped := plan.SkippedShare(table, []plan.Hint{hint})
		if skipped > 0 {
			scan.Hints = append(scan.Hints, hint)
		}
		if skipped >= skippedForFilter {
			*place = &plan.Filter{Input: scan, Predicate: build.Test(hint.Compare, scan.Columns[position].Ref(), expr.Const(hint.Value))}
		}
	})
}

func isTopOfScan(node plan.Node) bool {
	place, _ := scanUnderTop(node)
	return place != nil
}

// scanUnderTop finds the scan that a top-N reads, and the first key as a column of that scan. Between them there may be
// a Project that computes nothing but equal_zeros of columns.
func scanUnderTop(node plan.Node) (place *plan.Node, key plan.SortKey) {
	top, ok := node.(*plan.Sort)
	if !ok || top.Limit == 0 || len(top.Keys) == 0 {
		return nil, key
	}
	place, key = &top.Input, top.Keys[0]
	if project, ok := top.Input.(*plan.Project); ok {
		for i, e := range project.Exprs {
			if isEqualZeros(e) {
				e = e.Args[0]
			}
			if e.Op != expr.Column {
				return nil, key
			}
			if project.Columns[i].ID == top.Keys[0].Column {
				place, key.Column = &project.Input, e.Column
			}
		}
	}
	if !is[*plan.Scan](*place) {
		return nil, key
	}
	return place, key
}

// reachedBy finds a bound within which at least wanted of a column's values lie, or nil. Take an ascending order. A
// chunk of n values proves that one of them equals its minimum, and that the other n-1 are at most its maximum. So
// this walks all the minima and maxima in order, counts 1 at a minimum and n-1 at a maximum, and stops when it has
// enough. For chunks of 100 values from 1 to 50 and from 40 to 90, the bound is 40 for two values, and 50 for ten.
func reachedBy(table *plan.Segments, ordinal int, descending bool, wanted int64) *value.Value {
	chunks, zones := table.Chunks(ordinal), table.Zones(ordinal)
	byFirst, byLast, sign := zones.ByMin, zones.ByMax, 1
	first := func(position int32) *value.Value { return &chunks[position].Stats().Min }
	last := func(position int32) *value.Value { return &chunks[position].Stats().Max }
	if descending {
		first, last, byFirst, byLast, sign = last, first, slices.Clone(byLast), slices.Clone(byFirst), -1
		slices.Reverse(byFirst)
		slices.Reverse(byLast)
	}
	for len(byLast) > 0 {
		var reached *value.Value
		if len(byFirst) > 0 && sign*value.Compare(*first(byFirst[0]), *last(byLast[0])) <= 0 {
			atFirst, _ := proven(table, ordinal, byFirst[0])
			reached, byFirst, wanted = first(byFirst[0]), byFirst[1:], wanted-atFirst
		} else {
			_, others := proven(table, ordinal, byLast[0])
			reached, byLast, wanted = last(byLast[0]), byLast[1:], wanted-others
		}
		if wanted <= 0 {
			return reached
		}
	}
	return nil
}

// proven counts the values of a chunk that are sure to equal the first end of its range, and those others that are sure
// to be there. Once rows have changed, the value at the end may be gone, and any number of NULLs may have come.
func proven(table *plan.Segments, ordinal int, position int32) (atFirst, others int64) {
	stats := table.Chunks(ordinal)[position].Stats()
	values := int64(table.List[position].Rows()) - stats.Nulls
	switch {
	case stats.NullsUnknown:
		return 0, 0
	case stats.Loose:
		return 0, values
	}
	return 1, values - 1
}
