package generate

import (
	"fmt"
	"slices"
)

// keyColumns is how many of a table's first columns have few rows for each value.
const keyColumns = 4

// source makes a FROM clause, and perhaps a WHERE.
func (g *generator) source(depth int) relation {
	defer g.part("source")()
	from := g.input(depth)
	g.sometimes(4, func() { from = g.join(from, depth) })
	g.sometimes(14, func() { from = g.join(from, 0) })
	g.sometimes(14, func() {
		from.columns, from.ordered = scope{g.subquery(from), g.value(from.columns, true), pick(g, from.columns...)}, false
		from = g.derived(g.selectFrom(from, from.columns))
	})
	g.sometimes(2, func() {
		condition := g.condition(from.columns)
		g.sometimes(6, func() {
			operator := pick(g, " AND ", " OR ")
			if operator == " OR " { // which can put the condition into the subquery's join, to spare it the rows that it settles
				end := g.joining()
				condition = g.condition(from.columns.flat())
				end()
			}
			condition, from.ordered = condition+operator+g.subqueryTest(from), false
		})
		from.sql += " WHERE " + condition
	})
	return from
}

func (g *generator) input(depth int) relation {
	defer g.part("input")()
	if g.below(4) > 0 && depth > 0 {
		return g.derived(g.query(depth-1, false))
	}
	return g.table(g.Tables[g.weighted(5, 3, 1)])
}

func (g *generator) table(t Table) relation {
	result := relation{sql: t.Name, rows: t.Rows(), ordered: true}
	g.sometimes(12, func() { result.sql = "rows_of('" + t.Name + "')" })
	for _, column := range t.Columns {
		result.columns = append(result.columns, term{column.Name, column.Kind})
	}
	return g.alias(result)
}

func (g *generator) derived(r relation) relation {
	r.sql = "(" + r.sql + ")"
	return g.alias(r)
}

func (g *generator) alias(r relation) relation {
	name := g.name("r")
	r.sql, r.columns = r.sql+" AS "+name, slices.Clone(r.columns)
	for i := range r.columns {
		r.columns[i].sql = name + "." + r.columns[i].sql
	}
	return r
}

// partner makes another relation and a condition that pairs its rows with left's. Where any condition
// would not do, as there could be too many pairs, one of the keys is a table's key column.
func (g *generator) partner(left relation, depth int) (right relation, condition string, pairs int) {
	defer g.part("partner")()
	right = g.input(depth)
	defer g.joining()()
	failingBefore := g.failingForms
	if pairs = max(left.rows, 1) * max(right.rows, 1); pairs > 4*g.options.MaxRows {
		right, pairs = g.table(g.Tables[g.weighted(1, 2)]), left.rows*keyRepeats
		condition = g.equality(left, pick(g, right.columns[:keyColumns]...), "=")
	} else if g.oneIn(5) {
		kind := g.anyKind(left.columns, true)
		condition = g.expression(left.columns, kind, 0) + pick(g, " < ", " >= ", " <> ") + g.expression(right.columns, kind, 0)
	} else {
		condition = g.equality(left, g.value(right.columns, true), pick(g, "=", "=", "=", "IS NOT DISTINCT FROM"))
	}
	g.sometimes(5, func() { condition += " AND " + g.equality(left, g.value(right.columns, true), "=") })
	keyFails := g.failingForms > failingBefore
	g.sometimes(4, func() {
		condition += " AND " + g.condition(slices.Concat(left.columns, right.columns))
		g.failingKey = g.failingKey || keyFails
	})
	return right, condition, pairs
}

// joining marks the expressions made until its result is called as part of a join's condition.
func (g *generator) joining() (end func()) {
	before := g.inJoin
	g.inJoin = true
	return func() { g.inJoin = before }
}

func (g *generator) equality(left relation, key term, operator string) string {
	return fmt.Sprintf("(%s %s %s)", g.expression(left.columns, key.kind, g.weighted(5, 1)), operator, key.sql)
}

func (g *generator) join(left relation, depth int) relation {
	kind := pick(g, "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "CROSS")
	if smallest := g.Tables[len(g.Tables)-1]; kind == "CROSS" && left.rows*smallest.Rows() <= 4*g.options.MaxRows {
		right := g.table(smallest)
		return relation{sql: left.sql + " CROSS JOIN " + right.sql, columns: slices.Concat(left.columns, right.columns), rows: left.rows * right.rows}
	} else if kind == "CROSS" {
		kind = "INNER"
	}
	right, condition, pairs := g.partner(left, depth)
	result := relation{sql: fmt.Sprintf("%s %s JOIN %s ON %s", left.sql, kind, right.sql, condition), columns: left.columns, rows: left.rows}
	if kind != "SEMI" && kind != "ANTI" {
		result.columns, result.rows = slices.Concat(left.columns, right.columns), pairs+right.rows
	}
	return result
}

// subquery is a value that is computed from another relation.
func (g *generator) subquery(outer relation) term {
	if g.oneIn(3) {
		return term{g.subqueryTest(outer), boolean}
	}
	inner, condition := g.correlated(outer)
	call := g.aggregate(inner.columns, nil)
	if g.oneIn(4) {
		condition = g.condition(inner.columns)
	}
	return term{fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", call.sql, inner.sql, condition), call.kind}
}

func (g *generator) subqueryTest(outer relation) string {
	inner, condition := g.correlated(outer)
	if !g.oneIn(2) {
		return fmt.Sprintf("(%s (SELECT 1 FROM %s WHERE %s))", pick(g, "EXISTS", "NOT EXISTS"), inner.sql, condition)
	}
	operator := pick(g, "IN", "NOT IN", "IN", "NOT IN", "< ANY", ">= ALL")
	if g.oneIn(2) && (operator == "IN" || operator == "NOT IN") {
		condition = g.condition(inner.columns)
	}
	defer g.joining()()
	item := g.value(inner.columns, true)
	return fmt.Sprintf("(%s %s (SELECT %s FROM %s WHERE %s))", g.expression(outer.columns, item.kind, 0), operator, item.sql, inner.sql, condition)
}

// correlated is a partner in a subquery. The outer columns that it reads become keys, which the GPU must compare.
func (g *generator) correlated(outer relation) (inner relation, condition string) {
	outer.columns = outer.columns.flat()
	inner, condition, _ = g.partner(outer, 0)
	return inner, condition
}
