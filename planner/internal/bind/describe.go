package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

func nullability(c schema.Column) string {
	if c.NotNull {
		return "NO"
	}
	return "YES"
}

func (e *env) describe(node *ast.Describe) relation {
	described := schema.Definition{Columns: declaredColumns(e.query(node.Query))}
	if name, ok := node.Table.(*ast.TableName); ok {
		if found := e.context.Catalog.Lookup(name.Path()...); found != nil && !found.IsView() {
			described = found.Definition
		}
	}
	var rows [][]any
	for i, c := range described.Columns {
		key := ""
		for _, declared := range described.Keys {
			switch {
			case !slices.Contains(declared.Ordinals, i) || declared.Index != "":
			case declared.Primary:
				key = "PRI"
			case key == "":
				key = "UNI"
			}
		}
		rows = append(rows, []any{c.Name, c.Type.String(), nullability(c), key, c.Default, ""})
	}
	return e.listed("column_name column_type null key default extra", func(add addRow) {
		for _, row := range rows {
			add(row...)
		}
	})
}

// summarize gives a row of statistics for each column. Its counts and quartiles are exact.
func (e *env) summarize(node *ast.Summarize) relation {
	rows := e.query(node.Query)
	if e.at(node).Failed() {
		return standIn()
	}
	input := compose.Template(e.ids, "summarized", e.project(rows))
	return e.concatenate(build.Each(input.Output(), func(c plan.Column) relation {
		own := input
		if shared, ok := input.(*plan.CTEScan); ok {
			own = compose.Narrowed(shared, tree.Reads(c.Ref()))
		}
		summary := e.summarizeColumn(own, c)
		return summary.movedTo(compose.Copy(e.ids, e.project(summary)))
	}))
}

func (b *binder) summarizeColumn(input plan.Node, c plan.Column) relation {
	group := aggregate.New(b.Builder, b.ids)
	of := func(name string, args ...*expr.Expr) *expr.Expr {
		return group.Call(aggregate.Call{Name: name, Args: args})
	}
	text := func(applies bool, name string, more ...*expr.Expr) *expr.Expr {
		if !applies {
			return build.Null(types.Varchar)
		}
		return b.Cast(of(name, slices.Concat([]*expr.Expr{c.Ref()}, more)...), types.Varchar)
	}
	measured := c.Type.IsNumeric() || c.Type.IsTemporal()
	rows := of("count")
	nulls := b.Call("*", b.Call("-", rows, of("count", c.Ref())), build.Double(100))
	columns := []column{
		{name: "column_name", value: build.Text(c.Name)},
		{name: "column_type", value: build.Text(c.Type.String())},
		{name: "min", value: text(true, "min")},
		{name: "max", value: text(true, "max")},
		{name: "approx_unique", value: of("approx_count_distinct", c.Ref())},
		{name: "avg", value: text(measured, "avg")},
		{name: "std", value: text(c.Type.IsNumeric(), "stddev")},
		{name: "q25", value: text(measured, "quantile_disc", build.Double(0.25))},
		{name: "q50", value: text(measured, "quantile_disc", build.Double(0.5))},
		{name: "q75", value: text(measured, "quantile_disc", build.Double(0.75))},
		{name: "count", value: rows},
		{name: "null_percentage", value: b.Cast(b.Call("/", nulls, b.Call("nullif", rows, build.BigInt(0))), types.Decimal(9, 2))},
	}
	return relation{group.Build(input), columns}
}
