package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

func (e *env) setOperation(node *ast.SetOperation) relation {
	// A chain of one kind of UNION is one operator.
	chain := []*ast.SetOperation{node}
	for node.Op == ast.Union {
		left, ok := chain[len(chain)-1].Left.(*ast.SetOperation)
		if !ok || left.Op != ast.Union || left.All != node.All || left.ByName != node.ByName {
			break
		}
		chain = append(chain, left)
	}
	arms := []relation{e.body(chain[len(chain)-1].Left)}
	for _, link := range slices.Backward(chain) {
		arm := e.body(link.Right)
		if !node.ByName && !e.sameWidth(link, len(arms[0].columns), len(arm.columns)) {
			return standIn()
		}
		arms = append(arms, arm)
	}
	if node.ByName {
		arms = e.alignByName(node, arms)
	}
	e.at(node)
	switch {
	case e.Failed():
		return standIn()
	case node.Op != ast.Union:
		return e.intersectOrExcept(node, e.unifyArms(node, arms))
	case node.All:
		return e.concatenate(e.unifyArms(node, arms))
	}
	return e.distinct(e.concatenate(e.unifyArms(node, arms)))
}

// positionInArms finds the column to which some arm gives that name or that expression, or gives -1. It does not look past a *.
func positionInArms(body ast.Body, name string) int {
	switch node := body.(type) {
	case *ast.Query:
		return positionInArms(node.Body, name)
	case *ast.SetOperation:
		if node.ByName {
			return -1
		}
		if i := positionInArms(node.Left, name); i >= 0 {
			return i
		}
		return positionInArms(node.Right, name)
	case *ast.Select:
		for i, item := range node.Items {
			if _, star := item.Expr.(*ast.Star); star {
				break
			}
			if sameName(item.Alias.Name, name) || sameName(ast.ColumnName(item.Expr), name) {
				return i
			}
		}
	}
	return -1
}

func (b *binder) sameWidth(node *ast.SetOperation, left, right int) bool {
	if left != right {
		b.at(node).Fail(sqlerr.Type, "%s has %d columns on its left and %d on its right", node.Op, left, right)
	}
	return left == right
}

// alignByName gives each arm the columns of them all, with NULL for those that it lacks.
func (b *binder) alignByName(site ast.Node, arms []relation) []relation {
	var absent []column
	positions := map[string]int{}
	for _, arm := range arms {
		own := map[string]bool{}
		for _, name := range arm.names() {
			folded := foldName(name)
			if own[folded] {
				b.at(site).Fail(sqlerr.Name, "BY NAME cannot match two columns named %q", name)
			}
			if _, known := positions[folded]; !known {
				positions[folded], absent = len(absent), append(absent, column{name: name, value: build.Null(types.Null)})
			}
			own[folded] = true
		}
	}
	return build.Each(arms, func(arm relation) relation {
		aligned := relation{arm.node, slices.Clone(absent)}
		for _, c := range arm.columns {
			aligned.columns[positions[foldName(c.name)]] = c
		}
		return aligned
	})
}

func (b *binder) unifyArms(site ast.Node, arms []relation) []relation {
	for i := range arms[0].columns {
		values := build.Each(arms, func(arm relation) *expr.Expr { return arm.columns[i].read() })
		t, collation := b.columnType(site, i, values), scalar.FirstCollation(values)
		for _, arm := range arms {
			arm.columns[i].value = build.Collated(b.Cast(arm.columns[i].read(), t), collation)
		}
	}
	return arms
}

// columnType is the type of a column whose values come from several arms or rows.
func (b *binder) columnType(site ast.Node, ordinal int, values []*expr.Expr) types.Type {
	common, misfit := coerce.Forced(values...)
	if misfit != nil {
		b.at(site).Fail(sqlerr.Type, "column %d cannot hold both %s and %s; cast one of them", ordinal+1, common, misfit.Type)
	}
	return common
}

// concatenate is the UNION ALL of arms that have the same types.
func (b *binder) concatenate(arms []relation) relation {
	union := &plan.Union{Arms: build.Each(arms, b.project)}
	for _, c := range union.Arms[0].Output() {
		union.Columns = append(union.Columns, b.ids.New(c.Name, c.Type))
	}
	return arms[0].movedTo(union)
}

// groupByAll starts a group whose keys are the relation's columns, and gives their values above it.
func (b *binder) groupByAll(rows relation) (*aggregate.Group, []*expr.Expr) {
	group := aggregate.New(b.Builder, b.ids)
	return group, build.Each(rows.columns, func(c column) *expr.Expr {
		key := group.Value(group.Key(c.read(), c.name))
		if c.read().Type.ID == types.NullID {
			return c.read()
		}
		return key
	})
}

func (b *binder) distinct(rows relation) relation {
	group, values := b.groupByAll(rows)
	return rows.with(group.Build(rows.node), values)
}

// intersectOrExcept groups the rows of both sides, and keeps groups by the sides that they came from.
// For ALL, the repeats of a row on each side are numbered, which makes them distinct rows.
func (b *binder) intersectOrExcept(node *ast.SetOperation, arms []relation) relation {
	width := len(arms[0].columns)
	for i, arm := range arms {
		if node.All {
			arm = b.computed(arm)
			var number *expr.Expr
			arm.node, number = window.Number(b.ids, arm.node, build.Each(arm.values(), b.Key), nil)
			arm.columns = append(arm.columns, column{name: "repeat", value: number})
		}
		arm.columns = append(arm.columns, column{name: "is_right", value: build.Bool(i == 1)})
		arms[i] = arm
	}
	both := b.concatenate(arms)
	last := len(both.columns) - 1
	isRight := []*expr.Expr{both.columns[last].read()}
	group, values := b.groupByAll(relation{columns: both.columns[:last]})
	keep := group.Call(aggregate.Call{Name: "max", Args: isRight})
	if node.Op == ast.Except {
		keep = build.Not(keep)
	} else {
		keep = build.And(keep, build.Not(group.Call(aggregate.Call{Name: "min", Args: isRight})))
	}
	return relation{columns: both.columns[:width]}.with(&plan.Filter{Input: group.Build(both.node), Predicate: keep}, values)
}
