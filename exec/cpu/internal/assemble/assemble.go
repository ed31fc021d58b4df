// Package assemble turns a plan into a flow. On the way down it works out which columns each node must
// give, and carries the semi-join filters of joins towards the scans.
package assemble

import (
	"context"
	"maps"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/aggregate"
	"github.com/gsql/gsql/exec/cpu/internal/external"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/join"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/exec/cpu/internal/window"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Assembler makes the flows of one run.
type Assembler struct {
	Run *backend.Run
	Env *flow.Env

	working map[int][]*batch.Batch // by the ID of each enclosing Recursive

	orderedJoins map[*plan.Join]*plan.SortKey // those that keep the order of their left side, which has that key
}

// demand is what a node's consumer asks of it.
type demand struct {
	columns     []expr.ColumnID
	joinFilters []*join.SemiJoinFilter // on columns of the node; applying them is optional
	ranksRead   int                    // of a Window: if not 0, rows of a greater rank are not wanted
}

// among lists the columns that are demanded.
func (d demand) among(columns []plan.Column) []plan.Column {
	wanted := d.wants()
	return slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return !wanted(c.ID) })
}

// wants returns a test of whether a column is demanded.
func (d demand) wants() func(expr.ColumnID) bool {
	sorted := slices.Clone(d.columns)
	slices.Sort(sorted)
	return func(id expr.ColumnID) bool {
		_, found := slices.BinarySearch(sorted, id)
		return found
	}
}

func (d demand) and(exprs ...*expr.Expr) []expr.ColumnID {
	columns := slices.Concat(d.columns, expr.Columns(exprs...))
	slices.Sort(columns)
	return slices.Compact(columns)
}

func ids(columns []plan.Column) []expr.ColumnID {
	list := make([]expr.ColumnID, len(columns))
	for i, each := range columns {
		list[i] = each.ID
	}
	return list
}

func sortColumns(sortKeys ...[]plan.SortKey) (list []expr.ColumnID) {
	for _, key := range slices.Concat(sortKeys...) {
		list = append(list, key.Column)
	}
	return list
}

// Whole is the flow of exactly a node's output.
func (a *Assembler) Whole(node plan.Node) (*flow.Flow, error) { return a.exactly(node, node.Output()) }

func (a *Assembler) exactly(node plan.Node, columns []plan.Column) (*flow.Flow, error) {
	made, err := a.flow(node, demand{columns: ids(columns)})
	if err != nil {
		return nil, err
	}
	return made.Select(columns), nil
}

// only is the flow of those of a node's columns that are listed.
func (a *Assembler) only(node plan.Node, listed ...[]expr.ColumnID) (*flow.Flow, error) {
	return a.exactly(node, demand{columns: slices.Concat(listed...)}.among(node.Output()))
}

// flow gives at least the columns demanded, in any order.
func (a *Assembler) flow(node plan.Node, d demand) (made *flow.Flow, err error) {
	if _, transfer := node.(*plan.Transfer); transfer || node.About().Device != plan.CPU {
		return withFilters(operator.Foreign(a.Run, node), node, d.joinFilters), nil
	}
	if scan, ok := node.(*plan.Scan); ok && len(d.joinFilters) > 0 && operator.ReadsLate(scan) {
		return a.lateScan(scan, d, nil), nil
	}
	if made, d.joinFilters, err = a.operator(node, d); err != nil {
		return nil, err
	}
	return withFilters(a.Env.Counted(made, node), node, d.joinFilters), nil
}

// operator makes one node's flow, and returns the semi-join filters that did not go further down.
func (a *Assembler) operator(node plan.Node, d demand) (made *flow.Flow, left []*join.SemiJoinFilter, err error) {
	switch n := node.(type) {
	case *plan.Scan:
		made = a.scan(n, d)
	case *plan.Values:
		made = operator.Values(a.Env, n)
	case *plan.Range:
		made = operator.Range(a.Env, n)
	case *plan.CTEScan:
		made = external.CTEScan(a.Run, a.Env, n, a.Whole)
	case *plan.WorkingScan:
		working := a.working[n.ID]
		made = flow.From(n, n.Columns, func(context.Context) (*flow.Source, error) { return flow.Stored(working), nil })
	case *plan.Filter:
		return a.filter(n, d)
	case *plan.Project:
		return a.project(n, d)
	case *plan.Aggregate:
		return a.aggregate(n, d)
	case *plan.Join:
		return a.join(n, d)
	case *plan.Union:
		made, err = a.union(n, d)
	case *plan.Recursive:
		made, err = a.recursive(n)
	case *plan.Limit:
		if made, err = a.only(n.Input, d.columns); err == nil {
			made = operator.Limit(a.Env, n, made)
		}
	case *plan.Sort:
		below := demand{columns: slices.Concat(d.columns, sortColumns(n.Keys, n.TieBreak))}
		inOrder := a.leaveOrderToJoins(n)
		if made, err = a.flow(n.Input, below); err == nil && inOrder {
			a.Env.Note(n, "kept in order by the joins")
		} else if err == nil {
			made = made.Select(below.among(n.Input.Output()))
			made = external.Sort(a.Env, n, made, d.among(made.Columns))
		}
	case *plan.Window:
		if made, err = a.only(n.Input, ids(d.among(n.Kept)), window.Reads(n)); err == nil {
			made = external.Window(a.Env, n, window.Leading(a.Env, n, made, d.ranksRead), d.among(n.Kept))
		}
	case *plan.Unnest:
		if made, err = a.only(n.Input, d.columns, n.Lists); err == nil {
			made = operator.Unnest(a.Env, n, made, d.among(made.Columns))
		}
	case *plan.ToRows:
		if made, err = a.Whole(n.Input); err == nil {
			made = operator.ToRows(a.Env, made, n)
		}
	default:
		err = sqlerr.New(sqlerr.Internal, "internal error: the CPU cannot run a %T", node)
	}
	return made, d.joinFilters, err
}

func (a *Assembler) project(n *plan.Project, d demand) (*flow.Flow, []*join.SemiJoinFilter, error) {
	var exprs []*expr.Expr
	var columns []plan.Column
	wanted := d.wants()
	for i, e := range n.Exprs {
		if wanted(n.Columns[i].ID) || e.CanFail() {
			exprs, columns = append(exprs, e), append(columns, n.Columns[i])
		}
	}
	below, left := passThrough(d.joinFilters, columns, exprs, !anyFails(exprs))
	input, err := a.flow(n.Input, demand{columns: expr.Columns(exprs...), joinFilters: below})
	if err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(exprs, (*expr.Expr).Draws) {
		input = operator.InOrder(a.Env, n, input)
	}
	return operator.Project(a.Env, input, n, exprs, columns), left, nil
}

func (a *Assembler) aggregate(n *plan.Aggregate, d demand) (*flow.Flow, []*join.SemiJoinFilter, error) {
	aggregation, err := aggregate.New(a.Env, n)
	if err != nil {
		return nil, nil, err
	}
	exprs := aggregation.Inputs()
	below, left := passThrough(d.joinFilters, n.Groups, n.Keys, !anyFails(exprs) && !aggregation.CanOverflow())
	input, err := a.flow(n.Input, demand{columns: expr.Columns(exprs...), joinFilters: below})
	if err != nil {
		return nil, nil, err
	}
	input = operator.Project(a.Env, input, n, exprs, unnamed(exprs))
	if aggregation.KeepsValues() && len(n.Keys) > 0 {
		return external.Aggregate(a.Env, n, input), left, nil
	}
	return aggregation.Flow(input), left, nil
}

// unnamed makes columns, which no expression can read, to hold the expressions' values.
func unnamed(exprs []*expr.Expr) []plan.Column {
	columns := make([]plan.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = plan.Column{ID: expr.ColumnID(-1 - i), Type: e.Type}
	}
	return columns
}

func (a *Assembler) union(n *plan.Union, d demand) (*flow.Flow, error) {
	columns := d.among(n.Columns)
	var whole *flow.Flow
	for _, arm := range n.Arms {
		var from []plan.Column
		output := arm.Output()
		for _, position := range flow.Positions(n.Columns, columns) {
			from = append(from, output[position])
		}
		part, err := a.exactly(arm, from)
		if err != nil {
			return nil, err
		}
		if whole == nil { // so a chain of unions does not copy its pipelines at each link
			whole = part.Rename(from, columns)
		} else {
			whole.Append(part)
		}
	}
	return whole, nil
}

func (a *Assembler) recursive(n *plan.Recursive) (*flow.Flow, error) {
	seed, err := a.Whole(n.Seed)
	if err != nil {
		return nil, err
	}
	return operator.Recursive(a.Env, n, seed, func(working []*batch.Batch) (*flow.Flow, error) {
		round := &Assembler{Run: a.Run, Env: a.Env, working: map[int][]*batch.Batch{}}
		maps.Copy(round.working, a.working)
		round.working[n.ID] = working
		return round.Whole(n.Step)
	}), nil
}
