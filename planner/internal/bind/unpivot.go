package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// unpivot unnests a list of the items' names beside a list of their values, which keeps the order of rows.
func (e *env) unpivot(node *ast.Unpivot) relation {
	from := e.table(node.Source)
	rows := e.over(from.columns, "UNPIVOT")
	var written []ast.Expr
	lists := make([][]*expr.Expr, 1+len(node.Values)) // the names, and then the values of each new column
	for _, listed := range node.On {
		if star, ok := listed.Expr.(*ast.Star); ok {
			listed.Expr = &ast.Columns{At: star.At, Selector: star}
		}
		for _, one := range rows.repeat(listed.Expr) {
			parts := []ast.Expr{one.node}
			if row, ok := one.node.(*ast.Row); ok && len(node.Values) > 1 {
				parts = row.Items
			}
			if len(parts) != len(node.Values) {
				e.at(listed.Expr).Fail(sqlerr.Type, "this item of UNPIVOT has %d values for %d columns", len(parts), len(node.Values))
				return standIn()
			}
			for i, part := range parts {
				lists[1+i] = append(lists[1+i], rows.expression(part))
			}
			lists[0], written = append(lists[0], build.Text(rows.unpivotName(one.named(listed.Alias.Name), parts))), append(written, one.node)
		}
	}
	if e.Failed() {
		return standIn()
	}
	output := relation{columns: rows.columnsBeside(written)}
	var present []*expr.Expr
	for i, name := range slices.Concat([]ast.Ident{node.Name}, node.Values) {
		list := e.Call("list_value", e.at(node).Unify("UNPIVOT", lists[i]...)...)
		if e.Failed() {
			return standIn()
		}
		element := build.Collated(rows.stage.unnest(e.ids, coerce.Settled(list)), scalar.FirstCollation(lists[i]))
		if output.columns = append(output.columns, column{name: name.Name, value: element}); i > 0 && !node.IncludeNulls {
			present = append(present, build.NotNull(element))
		}
	}
	output.node = tree.Where(rows.stage.apply(from.node), present...)
	return e.aliased(e.computed(output), node.Alias, "")
}

// unpivotName is an item's alias, or else the name of the one column that each of its parts reads.
func (e *env) unpivotName(alias string, parts []ast.Expr) string {
	if alias != "" {
		return alias
	}
	return strings.Join(build.Each(parts, func(part ast.Expr) string {
		names := slices.Compact(relation{columns: e.columnsIn(part)}.names())
		if len(names) != 1 {
			e.at(part).FailHint("Name it with AS.", sqlerr.Name, "%s does not read exactly one column, so UNPIVOT has no name for it", ast.Format(part))
			return ""
		}
		return names[0]
	}), "_")
}
