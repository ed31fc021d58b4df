package bind

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

// A table keeps its defaults, checks and generated columns as SQL text, in which a column has its bare name.

// parseRule gives a tree of the caller's own.
func (b *binder) parseRule(site ast.Node, sql string) ast.Expr {
	parsed, err := b.context.Parse("SELECT " + sql)
	if err != nil {
		b.at(site).Adopt(err)
		return &ast.Literal{}
	}
	return parsed[0].(*ast.Query).Body.(*ast.Select).Items[0].Expr
}

// rule binds a default, a check or a generated column over a row, as a value of some type.
func (b *binder) rule(site ast.Node, table *schema.Definition, sql string, row []column, t types.Type) *expr.Expr {
	bound := build.Null(t)
	defer b.within(table.FullName())()
	b.stored("SELECT "+sql, site, func(query *ast.Query) {
		clause := &env{binder: b, scope: row, clause: "a table's definition"}
		bound = clause.expression(query.Body.(*ast.Select).Items[0].Expr)
		bound = b.at(site).Cast(bound, t)
	})
	return bound
}

func (b *binder) defaultOf(site ast.Node, table *schema.Definition, ordinal int) *expr.Expr {
	declared := table.Columns[ordinal]
	if declared.Default == "" {
		return build.Null(declared.Type)
	}
	return b.rule(site, table, declared.Default, nil, declared.Type)
}

// use notes that an expression names a sequence, a macro or a type.
func (b *binder) use(object *schema.Object) {
	if need := (schema.Need{Kind: object.Kind, Name: object.Name}); !slices.Contains(b.used, need) {
		b.used = append(b.used, need)
	}
}

// listNeeds records what a table's rules use, directly or through macros. Without any of that no row could be written, and
// no export imported.
func (b *binder) listNeeds(site ast.Node, table *schema.Definition) {
	if b.Failed() {
		return
	}
	row := b.emptyRow(table)
	b.used = nil
	for ordinal := range table.Columns {
		b.defaultOf(site, table, ordinal)
	}
	b.brokenCheck(site, table, table.Checks, row)
	b.generate(site, table, row, func(int) bool { return true })
	table.Needs = b.used
	for _, need := range table.Needs {
		if need.Name.Database != table.Database && table.Database != schema.TempDatabase {
			b.at(site).Fail(sqlerr.Unsupported, "table %q cannot use %s %q, which is in another database", table.Name, need.Kind, need.Name.Name)
		}
	}
}

// eachColumn visits the names in a rule that mean a column of the table. Part is where in the name that stands.
func eachColumn(table *schema.Definition, rule ast.Node, visit func(name *ast.Column, part, ordinal int)) {
	names := columnNames(table)
	var within func(node ast.Node, hidden []string)
	within = func(node ast.Node, hidden []string) {
		ast.Inspect(node, func(inner ast.Node) bool {
			switch inner := inner.(type) {
			case *ast.Lambda:
				within(inner.Body, slices.Concat(hidden, inner.Parameters))
				return false
			case *ast.Column:
				part := indexOfName(inner.Parts[:len(inner.Parts)-1], table.Name) + 1
				if indexOfName(names, inner.Parts[part]) < 0 {
					part = 0
				}
				if ordinal := indexOfName(names, inner.Parts[part]); ordinal >= 0 && indexOfName(hidden, inner.Parts[0]) < 0 {
					visit(inner, part, ordinal)
				}
			}
			return true
		})
	}
	within(rule, nil)
}

// rewriteRule gives each column in a rule the bare name that it has in a list.
func (b *binder) rewriteRule(site ast.Node, table *schema.Definition, sql string, names []string) string {
	rule := b.parseRule(site, sql)
	eachColumn(table, rule, func(name *ast.Column, part, ordinal int) {
		name.Parts = slices.Concat([]string{names[ordinal]}, name.Parts[part+1:])
	})
	return ast.Format(rule)
}

// reads lists the columns that a rule names.
func (b *binder) reads(site ast.Node, table *schema.Definition, sql string) (ordinals []int) {
	eachColumn(table, b.parseRule(site, sql), func(_ *ast.Column, _, ordinal int) {
		if !slices.Contains(ordinals, ordinal) {
			ordinals = append(ordinals, ordinal)
		}
	})
	return ordinals
}

func (b *binder) readsAny(site ast.Node, table *schema.Definition, sql string, marked []bool) bool {
	return slices.ContainsFunc(b.reads(site, table, sql), func(ordinal int) bool { return marked[ordinal] })
}

// generationOrder lists the generated columns, each after those that it reads.
func (b *binder) generationOrder(site ast.Node, table *schema.Definition) (order []int) {
	var visit func(ordinal int, path []int)
	visit = func(ordinal int, path []int) {
		switch declared := &table.Columns[ordinal]; {
		case declared.Generated == "" || slices.Contains(order, ordinal):
		case slices.Contains(path, ordinal):
			b.at(site).Fail(sqlerr.Name, "generated column %q is defined in terms of itself", declared.Name)
		case !b.Failed():
			for _, read := range b.reads(site, table, declared.Generated) {
				visit(read, append(path, ordinal))
			}
			order = append(order, ordinal)
		}
	}
	for ordinal := range table.Columns {
		visit(ordinal, nil)
	}
	return order
}

// generate computes those generated columns of a row that are stale. They are stored, so reading them costs nothing more.
func (b *binder) generate(site ast.Node, table *schema.Definition, row []column, stale func(ordinal int) bool) {
	for _, ordinal := range b.generationOrder(site, table) {
		if declared := table.Columns[ordinal]; stale(ordinal) {
			row[ordinal].value = b.rule(site, table, declared.Generated, row, declared.Type)
		}
	}
}

// brokenCheck is the complaint about the first check that a row makes FALSE, or NULL. It is nil if there are no checks.
func (b *binder) brokenCheck(site ast.Node, table *schema.Definition, checks []string, row []column) *expr.Expr {
	var args []*expr.Expr
	for _, check := range checks {
		complaint := fmt.Sprintf("a row of table %q breaks CHECK (%s)", table.Name, check)
		args = append(args, build.Not(b.rule(site, table, check, row, types.Boolean)), build.Text(complaint))
	}
	if args == nil {
		return nil
	}
	return firstOf(args, types.Varchar)
}
