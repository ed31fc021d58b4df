package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

var joinKinds = map[ast.JoinKind]plan.JoinKind{
	ast.Cross: plan.InnerJoin, ast.Inner: plan.InnerJoin, ast.Left: plan.LeftJoin, ast.Right: plan.RightJoin,
	ast.Full: plan.FullJoin, ast.Semi: plan.SemiJoin, ast.Anti: plan.AntiJoin,
}

func (e *env) join(node *ast.Join) relation {
	for joins, link := 1, node; link != nil; joins++ {
		if link, _ = link.Left.(*ast.Join); joins > tree.MostJoins {
			e.at(node).Adopt(tree.TooManyJoins())
			return standIn()
		}
	}
	kind, left := joinKinds[node.Kind], e.table(node.Left)
	if call, ok := node.Right.(*ast.TableFunction); ok && expands(call.Call.Name) && !call.Ordinality && !node.AsOf && node.Kind == ast.Cross {
		rows := e.expandingTable(call, left)
		return relation{rows.node, slices.Concat(left.columns, rows.columns)}
	}
	// The right side can read the left whether or not it says LATERAL.
	right := e.over(left.columns, "FROM")
	right.stage, right.hoists = nil, false
	return e.joinTo(node, kind, left, right.inner().table(node.Right))
}

func (e *env) joinTo(node *ast.Join, kind plan.JoinKind, left, right relation) relation {
	e.checkTableNames(node.Right, left, right)
	if (tree.PadsLeft(kind) || node.Kind == ast.Positional) && tree.Free(right.node).Meets(tree.Outputs(left.node)) {
		e.at(node).Fail(sqlerr.Type, "the right side of a %s JOIN cannot read its left side", node.Kind)
	}
	if e.Failed() {
		return standIn()
	}
	switch {
	case node.AsOf:
		return e.joinAsOf(node, left, right)
	case node.Kind == ast.Positional:
		return e.joinByPosition(left, right)
	}
	var joined relation
	if node.Natural || len(node.Using) > 0 {
		joined = e.joinUsing(node, kind, left, right)
	} else {
		joined = e.joinOn(kind, left, right, node.On)
	}
	if kind == plan.SemiJoin || kind == plan.AntiJoin {
		joined.columns = left.columns
	}
	return joined
}

// checkTableNames refuses the same table name on both sides, but only if both also have a column of the same name.
func (b *binder) checkTableNames(site ast.Node, left, right relation) {
	table, onLeft := "", false
	for i := range right.columns {
		c := &right.columns[i]
		if c.table != table {
			table = c.table
			onLeft = slices.ContainsFunc(left.columns, func(other column) bool { return sameName(other.table, table) })
		}
		if onLeft && c.table != "" && c.otherName == "" && slices.ContainsFunc(left.columns, func(other column) bool { return other.is(c.table, c.name) && other.mayShareTable(c) }) {
			if _, named := site.(*ast.TableName); named {
				b.at(site).FailHint("Give one of them an alias.", sqlerr.Name, "table %q appears twice in FROM", c.table)
			}
			return
		}
	}
}

func (c *column) mayShareTable(other *column) bool {
	return c.origin == other.origin || c.origin == nil || other.origin == nil
}

// joinOn joins on a condition, which may be nil and may hold subqueries.
func (e *env) joinOn(kind plan.JoinKind, left, right relation, condition ast.Expr) relation {
	columns := append(left.columns, right.columns...) // nothing else appends to left.columns, so it need not be copied
	if condition == nil {
		return relation{compose.Join(kind, left.node, right.node, nil), columns}
	}
	clause := e.over(columns, "a join's condition")
	clause.hoists, clause.stage.sided = false, kind != plan.InnerJoin
	on := clause.condition(condition)
	if len(clause.stage.steps) == 0 {
		return relation{compose.Join(kind, left.node, right.node, on), columns}
	}
	if kind == plan.InnerJoin {
		clause.stage.filter(on)
		return relation{clause.stage.apply(compose.Join(kind, left.node, right.node, nil)), columns}
	}
	steps := clause.stage.steps
	readsBoth := func(s *step) bool {
		return s.reads.Meets(tree.Outputs(left.node)) && s.reads.Meets(tree.Outputs(right.node))
	}
	switch {
	case !tree.PadsLeft(kind) || !slices.ContainsFunc(steps, readsBoth):
		return relation{joinWithSubqueries(kind, left.node, right.node, on, steps), columns}
	case kind == plan.RightJoin:
		return relation{joinWithSubqueries(plan.LeftJoin, right.node, left.node, on, steps), columns}
	}
	// Only the side that is padded can depend on the other. So this is a left join, and then the right rows with no match.
	both := slices.Concat(left.node.Output(), right.node.Output())
	left.node, right.node = compose.Template(e.ids, "left", left.node), compose.Template(e.ids, "right", right.node)
	padded := slices.Concat(build.Each(left.node.Output(), func(c plan.Column) *expr.Expr { return build.Null(c.Type) }), build.Refs(right.node.Output()))
	return relation{&plan.Union{Columns: both, Arms: []plan.Node{
		compose.Copy(e.ids, tree.Select(joinWithSubqueries(plan.LeftJoin, left.node, right.node, on, steps), both)),
		compose.Copy(e.ids, compose.Project(e.ids, joinWithSubqueries(plan.AntiJoin, right.node, left.node, on, steps), padded, nil)),
	}}, columns}
}

// joinWithSubqueries first joins each subquery to the side that it reads. One that reads both makes the right side
// depend on the left.
func joinWithSubqueries(kind plan.JoinKind, left, right plan.Node, on *expr.Expr, subqueries []*step) plan.Node {
	for _, next := range subqueries {
		if next.reads.Meets(tree.Outputs(right)) {
			right = next.apply(right)
		} else {
			left = next.apply(left)
		}
	}
	return compose.Join(kind, left, right, on)
}

// joinByPosition pairs the nth row of one side with the nth of the other.
func (b *binder) joinByPosition(left, right relation) relation {
	leftNode, x := window.Number(b.ids, left.node, nil, nil)
	rightNode, y := window.Number(b.ids, right.node, nil, nil)
	paired := relation{compose.Join(plan.FullJoin, leftNode, rightNode, build.Test(function.Equal, x, y)), slices.Concat(left.columns, right.columns)}
	return b.sorted(paired, []compose.Key{{Expr: build.Coalesce(x, y)}})
}

// joinUsing shows each shared column once, in its place on the left.
func (e *env) joinUsing(node *ast.Join, kind plan.JoinKind, left, right relation) relation {
	names := node.Using
	if node.Natural {
		for _, c := range left.columns {
			if !c.merged && slices.ContainsFunc(right.columns, func(other column) bool { return other.is("", c.name) }) {
				names = append(names, ast.Ident{At: node.At, Name: c.name})
			}
		}
		if len(names) == 0 {
			e.at(node).FailHint("Use CROSS JOIN for every pair of rows.", sqlerr.Name, "the sides of the NATURAL JOIN share no column")
		}
	}
	leftColumns, rightColumns := slices.Clone(left.columns), slices.Clone(right.columns)
	var terms []*expr.Expr
	for _, name := range names {
		i, j := e.usingColumn(name, leftColumns, "left"), e.usingColumn(name, rightColumns, "right")
		if e.Failed() {
			return standIn()
		}
		x, y := leftColumns[i].read(), rightColumns[j].read()
		terms = append(terms, e.at(name).Compare(function.Equal, x, y))
		shared := column{name: leftColumns[i].name, value: x}
		switch kind {
		case plan.RightJoin:
			shared.value = y
		case plan.FullJoin:
			shared.value = e.Call("coalesce", x, y)
		}
		leftColumns[i].merged, rightColumns[j].merged = true, true
		leftColumns = slices.Insert(leftColumns, i, shared)
	}
	return relation{compose.Join(kind, left.node, right.node, build.And(terms...)), slices.Concat(leftColumns, rightColumns)}
}

func (b *binder) usingColumn(name ast.Ident, columns []column, side string) int {
	matches := func(c column) bool { return c.is("", name.Name) }
	i := slices.IndexFunc(columns, matches)
	switch {
	case i < 0:
		b.at(name).FailHint(scalar.Near(name.Name, relation{columns: columns}.names()), sqlerr.Name, "the %s side of the join has no column %q", side, name.Name)
	case slices.ContainsFunc(columns[i+1:], matches):
		b.at(name).Fail(sqlerr.Name, "the %s side of the join has several columns named %q", side, name.Name)
	}
	return i
}
