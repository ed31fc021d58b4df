package tree

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// Refs reads each column.
func Refs(columns []plan.Column) []*expr.Expr {
	exprs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column.Ref()
	}
	return exprs
}

// Substitute puts in place of each of columns its expression.
func Substitute(e *expr.Expr, columns []plan.Column, exprs []*expr.Expr) *expr.Expr {
	return e.Rewrite(func(node *expr.Expr) *expr.Expr {
		if node.Op == expr.Column {
			if at := plan.Position(columns, node.Column); at >= 0 {
				return exprs[at]
			}
		}
		return node
	})
}

// Select is a Project that only passes columns through.
func Select(input plan.Node, columns []plan.Column) *plan.Project {
	return &plan.Project{Input: input, Columns: slices.Clone(columns), Exprs: Refs(columns)}
}

// Extend is input with those of columns that it lacks, computed by exprs.
func Extend(input plan.Node, columns []plan.Column, exprs []*expr.Expr) plan.Node {
	project := Select(input, input.Output())
	for i, column := range columns {
		if plan.Position(project.Columns, column.ID) < 0 {
			project.Columns, project.Exprs = append(project.Columns, column), append(project.Exprs, exprs[i])
		}
	}
	return project
}

// Where filters input by terms, if there are any.
func Where(input plan.Node, terms ...*expr.Expr) plan.Node {
	if len(terms) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Predicate: expr.All(terms...)}
}

// BigInt is a BIGINT constant.
func BigInt(v int64) *expr.Expr { return expr.Const(value.Int(types.BigInt, v)) }

// Coalesce is a, or b where that is NULL.
func Coalesce(a, b *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.Coalesce, Type: a.Type, Args: []*expr.Expr{a, b}}
}
