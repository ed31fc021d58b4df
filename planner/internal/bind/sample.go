package bind

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// sample ranks each row by a hash of the seed and the row's number, so that a seed picks the same rows on any device.
// They keep their order.
func (e *env) sample(node *ast.Sample) relation {
	rows := relation{node: compose.OneRow()}
	if node.Source != nil {
		rows = e.table(node.Source)
	}
	seed, _ := e.context.Session.NextSeed()
	if node.Seed != nil {
		seed = e.constant(node.Seed, "a sample's seed", types.BigInt).Int.Int64()
	}
	var number *expr.Expr
	rows.node, number = window.Number(e.ids, rows.node, nil, nil)
	rank := e.Uniform(seed, number)
	switch byRank := []compose.Key{{Expr: rank}}; {
	case !node.Reservoir:
		rows.node = tree.Where(rows.node, e.Compare(function.Less, rank, build.Double(e.percentage(node.Size, "a sample")/100)))
		return rows
	case node.Percent:
		rows.node = e.share(rows.node, byRank, e.percentage(node.Size, "a sample"), 0)
	default:
		rows = e.sorted(rows, byRank)
		rows.node = &plan.Limit{Input: rows.node, Count: e.rowCount(node.Size, "a sample's size", 0)}
	}
	return e.sorted(rows, []compose.Key{{Expr: number}})
}

func (e *env) percentage(node ast.Expr, of string) float64 {
	given := e.constant(node, "the percentage of "+of, types.Double)
	if given.Null {
		return 100
	}
	if !(given.Float >= 0 && given.Float <= 100) {
		e.at(node).Fail(sqlerr.Data, "the percentage of %s must be from 0 to 100", of)
	}
	return given.Float
}

// share keeps a percentage of the rows, rounded down, that come first in some order after those that it skips.
func (b *binder) share(input plan.Node, order []compose.Key, percent float64, skipped int64) plan.Node {
	var calls window.Set
	number := calls.Add(b.ids, window.Call{Spec: window.Spec{Order: order, Frame: window.Running}, Func: plan.RowNumber}, types.BigInt)
	count := calls.Add(b.ids, window.Call{Spec: window.Spec{Order: order, Frame: window.Whole}, Func: plan.CountRows}, types.BigInt)
	place, most := b.Call("-", number, build.BigInt(skipped)), b.Call("/", b.Call("*", count, build.Double(percent)), build.Double(100))
	return tree.Where(calls.Apply(b.Builder, b.ids, input), b.Compare(function.Greater, place, build.BigInt(0)), b.Compare(function.LessEqual, place, most))
}
