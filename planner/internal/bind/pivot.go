package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
)

const mostPivotColumns = 4096

// pivot first groups by the rows' columns and the keys, at a cost that does not grow with the number of headings. Then it
// moves each result to its column.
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
	all := headings{names: []string{""}}
	for _, key := range node.On {
		own := rows.headings(key, from.node, inner)
		if len(all.names)*len(own.names)*len(using) > mostPivotColumns {
			e.at(key.Key).FailHint("List the values that you want with IN.", sqlerr.Resource, "the PIVOT would make more than %d columns", mostPivotColumns)
		}
		if e.Failed() {
			return standIn()
		}
		all = e.combineHeadings(all, own)
	}
	results := build.Each(using, func(result item) column { return above.pivotResult(result) })
	if e.Failed() {
		return standIn()
	}
	output.node = above.stage.apply(inner.Build(rows.stage.apply(from.node)))
	if len(node.On) == 0 {
		output.columns = append(output.columns, results...)
	} else {
		output = e.pivotCells(output, all, results, inner, len(using) > 1 || using[0].aliased)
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

// pivotCells adds a column for each heading and result. With no group under it, a cell is what the aggregates give for
// no rows.
func (b *binder) pivotCells(rows relation, under headings, results []column, inner *aggregate.Group, suffixed bool) relation {
	values := append(relation{columns: results}.values(), build.Bool(true))
	rows, values = b.spread(rows, under.index, len(under.names), values)
	for i, name := range under.names {
		own := values[i*(len(results)+1):]
		for j, result := range results {
			cell := column{name: cmp.Or(name, `""`), value: own[j]}
			if empty := inner.OverNoRows(result.value); empty.Op != expr.Constant || !empty.Value.Null {
				cell.value = build.Case(own[len(results)], cell.value, empty)
			}
			if suffixed {
				cell.name += "_" + result.name
			}
			rows.columns = append(rows.columns, cell)
		}
	}
	return rows
}

// spread groups rows by their columns. It gives the values of a group's one row with index 0, then of that with index 1,
// and so on. Each row is tested for each index, so with many it first spreads runs of them, which leaves far fewer rows.
func (b *binder) spread(rows relation, index *expr.Expr, count int, values []*expr.Expr) (relation, []*expr.Expr) {
	const run = 64
	if width := len(rows.columns); count > run {
		rows.columns = append(slices.Clip(rows.columns), column{name: "run", value: b.Call("//", index, build.Integer(run))})
		rows, values = b.spread(rows, b.Call("%", index, build.Integer(run)), run, values)
		return b.spread(relation{rows.node, rows.columns[:width]}, rows.columns[width].read(), (count+run-1)/run, values)
	}
	below := compose.Extend(b.ids, rows.node)
	index = expr.Ref(below.Column(index), index.Type)
	group, keys := b.groupByAll(rows)
	var spread []*expr.Expr
	for i := range count {
		belongs := build.Test(function.Equal, index, build.Integer(i))
		for _, v := range values {
			spread = append(spread, group.Call(aggregate.Call{Name: "max", Args: []*expr.Expr{build.When(belongs, v)}}))
		}
	}
	return rows.with(group.Build(below.Node()), keys), spread
}
