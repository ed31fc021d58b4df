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

// headings are the values of a pivot's key, or the combinations of those of several keys.
type headings struct {
	names []string
	index *expr.Expr // the position of a group's heading, or NULL if it has none
}

func (b *binder) combineHeadings(left, right headings) (both headings) {
	if left.index == nil {
		return right
	}
	for _, x := range left.names {
		for _, y := range right.names {
			both.names = append(both.names, x+"_"+y)
		}
	}
	both.index = b.Call("+", b.Call("*", left.index, build.Integer(len(right.names))), right.index)
	return both
}

// headings adds a key to the first aggregate's, and gives its values.
func (e *env) headings(key ast.PivotKey, source plan.Node, group *aggregate.Group) headings {
	bound := e.expression(key.Key)
	names, values := e.pivotValues(key, bound, source)
	if e.Failed() {
		return headings{}
	}
	// A row of keys is compared field by field, as the GPU can.
	parts, field := []*expr.Expr{bound}, func(v *expr.Expr, _ int) *expr.Expr { return v }
	if scalar.IsRow(bound) && !slices.ContainsFunc(values, func(v *expr.Expr) bool { return !scalar.IsRow(v) || len(v.Args) != len(bound.Args) }) {
		parts, field = bound.Args, func(v *expr.Expr, i int) *expr.Expr { return v.Args[i] }
	}
	tests, compared := make([]*expr.Expr, len(values)), make([][]*expr.Expr, len(values))
	for i, part := range parts {
		operands := build.Each(values, func(v *expr.Expr) *expr.Expr { return field(v, i) })
		operands = e.at(key.Key).Comparable(true, slices.Insert(operands, 0, part)...)
		grouped := group.Value(group.Key(operands[0], ast.ColumnName(key.Key)))
		for j, v := range operands[1:] {
			compare := function.Equal // the CPU looks a value up among many such tests
			if v.Op != expr.Constant || v.Value.Null {
				compare = function.Same
			}
			tests[j], compared[j] = build.And(tests[j], build.Test(compare, grouped, v)), append(compared[j], v)
		}
	}
	e.refuseRepeats(key.In, names, compared)
	var branches []*expr.Expr
	for i, test := range tests {
		branches = append(branches, test, build.Integer(i))
	}
	if len(tests) == 0 {
		return headings{index: build.Null(types.Integer)}
	}
	return headings{names, build.Case(append(branches, build.Null(types.Integer))...)}
}

// refuseRepeats goes by the keys that are compared, since 2020 and '2020' are one value, and a row has only one heading.
func (e *env) refuseRepeats(listed []ast.SelectItem, names []string, keys [][]*expr.Expr) {
	seen := map[string]bool{}
	for i, item := range listed {
		spelled := e.at(item.Expr).Constant(e.Cast(e.Call("row", keys[i]...), types.Varchar), "a value of PIVOT").Str
		if seen[spelled] {
			e.Fail(sqlerr.Name, "the PIVOT lists %q twice", names[i])
		}
		seen[spelled] = true
	}
}

// pivotValues gives a key's values and their names. Those that are not listed come from a query that runs now.
func (e *env) pivotValues(key ast.PivotKey, bound *expr.Expr, source plan.Node) (names []string, values []*expr.Expr) {
	for _, listed := range key.In {
		name, v := e.listedValue(listed.Expr)
		names, values = append(names, cmp.Or(listed.Alias.Name, name)), append(values, v)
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
