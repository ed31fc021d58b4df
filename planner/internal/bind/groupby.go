package bind

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

const mostGroupingSets = 4096

// grouping is a GROUP BY, as the clauses above it see it.
type grouping struct {
	*aggregate.Group
	rows   *env     // for the arguments of aggregates
	inputs tree.Set // the columns of FROM, which the clauses above may read only through keys and aggregates

	// byText holds, by their SQL text, the keys that might bind to a different expression when they are written again.
	byText map[string]*expr.Expr

	// constantItems holds the select items that are constant keys, which a grouping set can make NULL.
	constantItems map[int]*expr.Expr
}

// keyWrittenAs finds a key of byText, or returns nil. The grouping may be nil.
func (g *grouping) keyWrittenAs(node ast.Expr) *expr.Expr {
	if g == nil || len(g.byText) == 0 {
		return nil
	}
	return g.byText[ast.Format(node)]
}

// grouped finishes an expression above GROUP BY, by making it read the keys. Elsewhere it does nothing.
func (e *env) grouped(v *expr.Expr) *expr.Expr {
	if e.grouping == nil {
		return v
	}
	v = e.grouping.Over(v)
	if loose := e.grouping.ungrouped(v); loose != nil {
		name := e.grouping.nameOf(loose.Column)
		return e.At(loose.Pos).FailHint(fmt.Sprintf("Add it to GROUP BY, or use any_value(%s) if any of its values will do.", name),
			sqlerr.Type, "column %q must be in GROUP BY or in an aggregate", name)
	}
	return v
}

// nameOf is the name of the last column of FROM that reads one of the inputs.
func (g *grouping) nameOf(id expr.ColumnID) string {
	for _, c := range slices.Backward(g.rows.scope) {
		if tree.Reads(c.read()).Has(id) {
			return c.name
		}
	}
	return ""
}

// ungrouped finds a column of FROM in an expression, or returns nil.
func (g *grouping) ungrouped(v *expr.Expr) (loose *expr.Expr) {
	v.Any(func(node *expr.Expr) bool {
		if g.inputs.Has(node.Column) {
			loose = node
		}
		return loose != nil
	})
	return loose
}

func (e *env) isGrouped(node *ast.Select, orderBy []ast.OrderItem) bool {
	if len(node.GroupBy) > 0 || node.GroupByAll || node.Having != nil {
		return true
	}
	clauses := slices.Concat(build.Each(e.aliases, func(selected item) ast.Expr { return selected.node }), node.DistinctOn, []ast.Expr{node.Qualify})
	for _, named := range node.Windows {
		clauses = append(clauses, named.Window.PartitionBy...)
		orderBy = slices.Concat(orderBy, named.Window.OrderBy)
	}
	for _, key := range orderBy {
		clauses = append(clauses, key.Expr)
	}
	return slices.ContainsFunc(clauses, func(clause ast.Expr) bool { return clause != nil && anyPart(clause, e.isOwnAggregate) })
}

func (e *env) isOwnAggregate(node ast.Expr) bool {
	call, ok := node.(*ast.Call)
	return ok && call.Over == nil && aggregate.Exists(call.Name) && e.owner(call) == e
}

func (e *env) groupBy(node *ast.Select) *grouping {
	g := &grouping{
		Group: aggregate.New(e.Builder, e.ids), rows: e,
		byText: map[string]*expr.Expr{}, constantItems: map[int]*expr.Expr{},
	}
	for i := range e.scope {
		if c := &e.scope[i]; c.value == nil {
			g.inputs.Add(c.stored.ID)
		} else {
			g.inputs.AddReads(c.value)
		}
	}
	if node.GroupByAll {
		var kinds []itemKind
		for i := range e.aliases {
			if kinds = append(kinds, e.kindOfItem(kinds)); kinds[i] == perRow {
				g.itemKey(i)
			}
		}
		return g
	}
	sets := [][]int{nil}
	for _, element := range node.GroupBy {
		sets = g.product(element, sets, g.sets(element))
	}
	g.SetSets(sets)
	return g
}

// itemKind says what a select item depends on. GROUP BY ALL takes those that are perRow.
type itemKind uint8

const (
	fixed itemKind = iota
	perRow
	perGroup
)

// kindOfItem classifies the select item that follows those whose kinds are given.
func (e *env) kindOfItem(before []itemKind) itemKind {
	node := e.aliases[len(before)].node
	if node == nil {
		return perRow
	}
	earlier, kind := *e, fixed
	earlier.aliases = e.aliases[:len(before)]
	ast.Walk(node, func(part ast.Expr) bool {
		switch part := part.(type) {
		case *ast.Column:
			if found, _ := e.findColumn(part); found != nil {
				kind = max(kind, perRow)
			} else if i := earlier.findAlias(part.Parts[0]); i >= 0 {
				kind = max(kind, before[i])
			}
		case *ast.Call:
			if part.Over != nil || e.isOwnAggregate(part) {
				kind = perGroup
			}
		}
		if _, numbered := part.(*ast.ColumnNumber); numbered || isSubquery(part) {
			kind = max(kind, perRow)
		}
		return true
	})
	return kind
}

func (g *grouping) itemKey(index int) int {
	selected := g.rows.aliases[index]
	bound := g.rows.item(g.rows.aliases, index)
	position := g.addKey(selected.node, selected.name, bound)
	if bound.Op == expr.Constant && !bound.Value.Null {
		g.constantItems[index] = g.Value(position)
	}
	return position
}

func (g *grouping) key(node ast.Expr) int {
	e := g.rows
	if i, ok := e.ordinal(node, len(e.aliases), "GROUP BY"); ok {
		return g.itemKey(i)
	}
	if name, ok := node.(*ast.Column); ok && len(name.Parts) == 1 {
		inScope := slices.ContainsFunc(e.scope, func(c column) bool { return c.is("", name.Parts[0]) })
		if i := e.findAlias(name.Parts[0]); i >= 0 && !inScope {
			return g.itemKey(i)
		}
	}
	name, node := ast.ColumnName(node), e.expandMacros(node)
	return g.addKey(node, name, e.expression(node))
}

func (g *grouping) addKey(node ast.Expr, name string, bound *expr.Expr) int {
	position := g.Key(bound, name)
	// Some keys cannot be recognised later by their bound form. Subqueries, unnest and random() make new columns each
	// time, and a NOT or a cast around a key may rewrite its inside. Those are matched by their text.
	comesApart := bound.Is(function.Not) || bound.Is(function.ListValue) || bound.Is(function.StructPack)
	unstable := func(part ast.Expr) bool { return isSubquery(part) || unnests(part) || g.rows.stage.once[part] != nil }
	if node != nil && (comesApart || anyPart(node, unstable)) {
		g.byText[ast.Format(node)] = g.Value(position)
	}
	return position
}

// keys reads one key, or a row of them.
func (g *grouping) keys(node ast.Expr) []int {
	if row, ok := node.(*ast.Row); ok {
		return slices.Concat(build.Each(row.Items, g.keys)...)
	}
	return []int{g.key(node)}
}

// sets lists the grouping sets for which one element of GROUP BY stands.
func (g *grouping) sets(node ast.Expr) [][]int {
	several, ok := node.(*ast.Grouping)
	if !ok {
		return [][]int{g.keys(node)}
	}
	sets := [][]int{nil}
	switch several.Kind {
	case ast.GroupingSets:
		return slices.Concat(build.Each(several.Items, g.sets)...)
	case ast.Rollup:
		for _, element := range several.Items {
			sets = append(sets, slices.Concat(sets[len(sets)-1], g.keys(element)))
		}
	case ast.Cube:
		for _, element := range several.Items {
			sets = g.product(node, sets, [][]int{nil, g.keys(element)})
		}
	}
	return sets
}

// product unites each set of one list with each of another.
func (g *grouping) product(site ast.Node, left, right [][]int) [][]int {
	if len(left)*len(right) > mostGroupingSets {
		g.rows.at(site).Fail(sqlerr.Resource, "a query can have at most %d grouping sets", mostGroupingSets)
		return left
	}
	var sets [][]int
	for _, x := range left {
		for _, y := range right {
			set := slices.Concat(x, y)
			slices.Sort(set)
			sets = append(sets, slices.Compact(set))
		}
	}
	return sets
}
