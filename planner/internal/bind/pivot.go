package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

const mostPivotColumns = 4096

// heading is one value of a pivot's key, or a combination of values of several.
type heading struct {
	name  string
	tests []*expr.Expr // all TRUE for the groups that belong under it
}

// pivot aggregates twice. The first time groups by the rows' columns and the keys, so its cost does not grow with the
// number of headings. The second only moves each result to its column.
func (e *env) pivot(node *ast.Pivot) relation {
	from := e.table(node.Source)
	rows := e.over(from.columns, "PIVOT")
	using := rows.items(usingOrCount(node))
	if e.Failed() {
		return standIn()
	}
	above := rows.in("USING")
	above.grouping, above.stage = rows.groupBy(&ast.Select{}), &stage{}
	inner := above.grouping.Group
	output := relation{columns: rows.pivotRows(node, using)}
	for i, c := range output.columns {
		output.columns[i].value = inner.Value(inner.Key(c.read(), c.name))
	}
	headings := []heading{{}}
	for _, key := range node.On {
		own := rows.headings(key, from.node, inner)
		if len(headings)*len(own)*len(using) > mostPivotColumns {
			e.at(key.Key).FailHint("List the values that you want with IN.", sqlerr.Resource, "the PIVOT would make more than %d columns", mostPivotColumns)
		}
		if e.Failed() {
			return standIn()
		}
		headings = combineHeadings(headings, own)
	}
	results := build.Each(using, func(result item) column { return above.pivotResult(result) })
	if e.Failed() {
		return standIn()
	}
	output.node = above.stage.apply(inner.Build(rows.stage.apply(from.node)))
	if len(node.On) == 0 {
		output.columns = append(output.columns, results...)
	} else {
		outer, groups := e.groupByAll(output)
		cells := e.pivotCells(outer, headings, results, inner, len(using) > 1 || using[0].aliased)
		output = output.with(outer.Build(output.node), groups)
		output.columns = append(output.columns, cells...)
	}
	if len(output.columns) == 0 {
		e.at(node).Fail(sqlerr.Type, "the PIVOT has no columns: it has nothing to group by, and its key has no values")
		return standIn()
	}
	return e.aliased(e.computed(output), node.Alias, "")
}

func usingOrCount(node *ast.Pivot) []ast.SelectItem {
	if len(node.Using) > 0 || len(node.On) == 0 {
		return node.Using
	}
	return []ast.SelectItem{{Expr: &ast.Call{At: node.At, Name: "count", Star: true}}}
}

// pivotRows gives the columns that tell a pivot's rows apart: by default, all that it does not otherwise use.
func (e *env) pivotRows(node *ast.Pivot, using []item) []column {
	if len(node.GroupBy) > 0 || len(node.On) == 0 && len(using) > 0 {
		return build.Each(node.GroupBy, func(name ast.Ident) column {
			written := &ast.Column{At: name.At, Parts: []string{name.Name}}
			return column{name: e.declaredName(name.Name, written), value: e.column(written)}
		})
	}
	keys := build.Each(node.On, func(key ast.PivotKey) ast.Expr { return key.Key })
	return e.columnsBeside(append(keys, build.Each(using, func(result item) ast.Expr { return result.node })...))
}

// columnsIn lists the columns of FROM that an expression names.
func (e *env) columnsIn(node ast.Expr) (named []column) {
	ast.Walk(node, func(part ast.Expr) bool {
		if name, ok := part.(*ast.Column); ok {
			for _, c := range e.scope {
				if c.is("", name.Parts[0]) || len(name.Parts) > 1 && c.is(name.Parts[0], name.Parts[1]) {
					named = append(named, c)
				}
			}
		}
		return true
	})
	return named
}

// columnsBeside lists the columns of * that none of the expressions names.
func (e *env) columnsBeside(nodes []ast.Expr) []column {
	used := map[[2]string]bool{}
	for _, c := range slices.Concat(build.Each(nodes, e.columnsIn)...) {
		used[[2]string{c.table, c.name}] = true
	}
	return slices.DeleteFunc(e.starColumns(&ast.Star{}), func(c column) bool { return used[[2]string{c.table, c.name}] })
}

func (e *env) pivotResult(result item) column {
	if result.node == nil || !anyPart(result.node, e.isOwnAggregate) {
		e.Fail(sqlerr.Type, "%s in USING must have an aggregate", result.name)
		return column{}
	}
	return column{name: result.name, value: coerce.Settled(e.grouped(e.expression(result.node)))}
}

// headings adds a key to the first aggregate's, and gives its values.
func (e *env) headings(key ast.PivotKey, source plan.Node, group *aggregate.Group) []heading {
	bound := e.expression(key.Key)
	names, values := e.pivotValues(key, bound, source)
	if e.Failed() {
		return nil
	}
	// A row of keys is compared field by field, as the GPU can.
	parts, field := []*expr.Expr{bound}, func(v *expr.Expr, _ int) *expr.Expr { return v }
	if scalar.IsRow(bound) && !slices.ContainsFunc(values, func(v *expr.Expr) bool { return !scalar.IsRow(v) || len(v.Args) != len(bound.Args) }) {
		parts, field = bound.Args, func(v *expr.Expr, i int) *expr.Expr { return v.Args[i] }
	}
	headings := build.Each(names, func(name string) heading { return heading{name: name} })
	for i, part := range parts {
		operands := build.Each(values, func(v *expr.Expr) *expr.Expr { return field(v, i) })
		operands = e.at(key.Key).Comparable(true, slices.Insert(operands, 0, part)...)
		grouped := group.Value(group.Key(operands[0], ast.ColumnName(key.Key)))
		for j, v := range operands[1:] {
			headings[j].tests = append(headings[j].tests, build.Test(function.Same, grouped, v))
		}
	}
	return headings
}

// pivotValues gives a key's values and their names. Those that are not listed come from a query that runs now.
func (e *env) pivotValues(key ast.PivotKey, bound *expr.Expr, source plan.Node) (names []string, values []*expr.Expr) {
	for _, listed := range key.In {
		name, v := e.listedValue(listed.Expr)
		if name = cmp.Or(listed.Alias.Name, name); slices.Contains(names, name) {
			e.at(listed.Expr).Fail(sqlerr.Name, "the PIVOT lists %q twice", name)
		}
		names, values = append(names, name), append(values, v)
	}
	if key.In != nil || e.Failed() {
		return names, values
	}
	rows := relation{source, []column{{value: bound}}}
	if key.Query != nil {
		if rows = e.inner().query(key.Query); len(rows.columns) != 1 {
			e.at(key.Query).Fail(sqlerr.Type, "the query for a PIVOT's values must have one column, not %d", len(rows.columns))
		}
	} else {
		rows.node = e.stage.apply(rows.node)
	}
	if e.Failed() {
		return nil, nil
	}
	for _, row := range e.compute(key.Key, "the values of a PIVOT without a list", e.distinctValues(rows, key.Query != nil), mostPivotColumns+1) {
		names, values = append(names, row[1].Str), append(values, expr.Const(row[0]))
	}
	return names, values
}

// distinctValues gives each value of a column but NULL, and its text. They are ordered by that, or as they first come.
func (b *binder) distinctValues(rows relation, inOrder bool) relation {
	var number *expr.Expr
	rows = b.computed(rows)
	if rows.node = tree.Where(rows.node, build.NotNull(coerce.Settled(rows.columns[0].read()))); inOrder {
		rows.node, number = window.Number(b.ids, rows.node, nil, nil)
	}
	group, values := b.groupByAll(rows)
	spelled := b.Cast(values[0], types.Varchar)
	order := spelled
	if inOrder {
		order = group.Call(aggregate.Call{Name: "min", Args: []*expr.Expr{number}})
	}
	return b.sorted(relation{group.Build(rows.node), []column{{value: values[0]}, {value: spelled}}}, []compose.Key{{Expr: order}})
}

// listedValue binds an item of a pivot's IN, where a bare word is text.
func (e *env) listedValue(node ast.Expr) (name string, bound *expr.Expr) {
	switch written := node.(type) {
	case *ast.Row:
		names, fields := make([]string, len(written.Items)), make([]*expr.Expr, len(written.Items))
		for i, field := range written.Items {
			names[i], fields[i] = e.listedValue(field)
		}
		return strings.Join(names, "_"), e.Call("row", fields...)
	case *ast.Column:
		node = textAt(written.At, written.Parts[len(written.Parts)-1])
	}
	const what = "a value of PIVOT"
	bound = (&env{binder: e.binder, clause: what}).expression(node)
	if spelled := e.at(node).Constant(e.Cast(bound, types.Varchar), what); !spelled.Null {
		return spelled.Str, bound
	}
	return "NULL", bound
}

func combineHeadings(left, right []heading) (combined []heading) {
	for _, x := range left {
		for _, y := range right {
			if x.tests != nil {
				y = heading{x.name + "_" + y.name, slices.Concat(x.tests, y.tests)}
			}
			combined = append(combined, y)
		}
	}
	return combined
}

// pivotCells picks each result under each heading. At most one of the inner groups belongs there, and with none the
// cell is what the aggregates give for no rows.
func (b *binder) pivotCells(outer *aggregate.Group, headings []heading, results []column, inner *aggregate.Group, suffixed bool) (cells []column) {
	only := func(v *expr.Expr) *expr.Expr { return outer.Call(aggregate.Call{Name: "max", Args: []*expr.Expr{v}}) }
	for _, h := range headings {
		belongs := build.And(h.tests...)
		for _, result := range results {
			cell := column{name: cmp.Or(h.name, `""`), value: only(build.When(belongs, result.value))}
			if empty := inner.OverNoRows(result.value); empty.Op != expr.Constant || !empty.Value.Null {
				cell.value = build.Case(only(belongs), cell.value, empty)
			}
			if suffixed {
				cell.name += "_" + result.name
			}
			cells = append(cells, cell)
		}
	}
	return cells
}
