package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// target finds the table that a statement changes, or records an error and returns nil.
func (e *env) target(name ast.Name) *schema.Relation {
	found := e.lookup(name)
	if found != nil && found.IsView() {
		e.at(name).Fail(sqlerr.Type, "%q is a view, and only a table can be changed", found.Name)
	}
	if e.Failed() {
		return nil
	}
	return found
}

// assigned binds a value that is stored in a column, or DEFAULT.
func (e *env) assigned(node ast.Expr, target schema.Column) *expr.Expr {
	if _, ok := node.(*ast.Default); ok {
		return e.defaultOf(node, target)
	}
	bound := e.expression(node)
	return e.at(node).Cast(bound, target.Type)
}

func (b *binder) defaultOf(site ast.Node, target schema.Column) *expr.Expr {
	bound := build.Null(target.Type)
	if target.Default != "" {
		b.stored("SELECT "+target.Default, site, func(query *ast.Query) {
			bound = b.top().assigned(query.Body.(*ast.Select).Items[0].Expr, target)
		})
	}
	return bound
}

// filled lists the columns that are named, or else all of the table's.
func (b *binder) filled(table *schema.Relation, names []ast.Ident) []schema.Column {
	if len(names) == 0 {
		return table.Columns
	}
	return build.Each(b.ordinals(&table.Definition, names), func(i int) schema.Column { return table.Columns[i] })
}

func (e *env) insert(node *ast.Insert) statement.Statement {
	table := e.target(node.Table)
	if table == nil {
		return nil
	}
	if node.Query == nil {
		return e.appended(node, table, nil, relation{node: compose.OneRow()})
	}
	query, targets := node.Query, e.filled(table, node.Columns)
	if list, ok := query.Body.(*ast.Values); ok && !node.ByName && len(query.OrderBy) == 0 && len(list.Rows[0]) == len(targets) {
		return e.appended(query, table, targets, e.limited(e.with(query.With).values(list, targets), query))
	}
	rows := e.query(query)
	if node.ByName {
		targets = e.filled(table, build.Each(rows.names(), func(name string) ast.Ident { return ast.Ident{At: query.At, Name: name} }))
	}
	return e.appended(query, table, targets, rows)
}

// appended inserts rows that hold the target columns, and gives the other columns their defaults.
func (b *binder) appended(site ast.Node, table *schema.Relation, targets []schema.Column, rows relation) statement.Statement {
	if len(rows.columns) != len(targets) {
		b.at(site).Fail(sqlerr.Type, "%d values are given for %d columns of table %q", len(rows.columns), len(targets), table.Name)
		return nil
	}
	whole := build.Each(table.Columns, func(declared schema.Column) column {
		if i := slices.IndexFunc(targets, func(target schema.Column) bool { return target.Name == declared.Name }); i >= 0 {
			return column{name: declared.Name, value: b.at(site).Cast(rows.columns[i].read(), declared.Type)}
		}
		return column{name: declared.Name, value: b.defaultOf(site, declared)}
	})
	return &statement.Insert{Table: table.FullName(), Query: b.finish(relation{rows.node, whole})}
}

func (e *env) copyFrom(node *ast.CopyFrom) statement.Statement {
	table := e.target(node.Table)
	if table == nil {
		return nil
	}
	targets := e.filled(table, node.Columns)
	files := schema.Files{Paths: []string{node.Path}, Options: e.options(node.Options), Into: (&schema.Definition{Columns: targets}).Fields()}
	return e.appended(node, table, targets, e.read(node, files))
}

// rewrite is a table that UPDATE or DELETE reads whole.
type rewrite struct {
	relation
	order []compose.Key // restores the table's order after a join
}

func (b *binder) rewriteOf(node ast.Node, name *ast.TableName, table *schema.Relation, joined bool) rewrite {
	rows := rewrite{relation: b.aliased(b.scan(table.Table), name.Alias, name.Name.Name)}
	ast.Inspect(node, func(part ast.Node) bool {
		_, isQuery := part.(*ast.Query)
		joined = joined || isQuery
		return !joined
	})
	if joined {
		var number *expr.Expr
		rows.node, number = window.Number(b.ids, rows.node, nil, nil)
		rows.order = []compose.Key{{Expr: number}}
	}
	return rows
}

func (e *env) delete(node *ast.Delete) statement.Statement {
	table := e.target(node.Table.Name)
	if table == nil {
		return nil
	}
	rows := e.rewriteOf(node, node.Table, table, node.Using != nil)
	switch {
	case node.Using != nil:
		rows.node = e.joinOn(plan.AntiJoin, rows.relation, e.table(node.Using), node.Where).node
	case node.Where != nil:
		clause := e.over(rows.columns, "WHERE")
		clause.stage.filter(build.Not(build.IsTrue(clause.condition(node.Where))))
		rows.node = clause.stage.apply(rows.node)
	default:
		rows.node = &plan.Limit{Input: rows.node}
	}
	before, _ := table.Table.Rows()
	return &statement.Delete{Table: table.FullName(), Before: before, Query: e.finish(e.sorted(rows.relation, rows.order))}
}

func (e *env) update(node *ast.Update) statement.Statement {
	table := e.target(node.Table.Name)
	if table == nil {
		return nil
	}
	rows := e.rewriteOf(node, node.Table, table, node.From != nil)
	clause, changed := e.over(rows.columns, "UPDATE"), e.ids.New("changed", types.Boolean)
	switch {
	case node.From != nil:
		// A row with several matches takes one of them.
		from, matched := e.table(node.From), e.ids.New("matched", types.Boolean)
		from.node = tree.Extend(from.node, []plan.Column{matched}, []*expr.Expr{build.Bool(true)})
		rows.node = window.First(e.ids, e.joinOn(plan.LeftJoin, rows.relation, from, node.Where).node, compose.KeyExprs(rows.order), nil)
		clause.scope = slices.Concat(rows.columns, from.columns)
		clause.stage.define(changed, build.NotNull(matched.Ref()))
	case node.Where != nil:
		clause.stage.define(changed, build.IsTrue(clause.condition(node.Where)))
	default:
		clause.stage.define(changed, build.Bool(true))
	}

	ordinals := e.ordinals(&table.Definition, build.Each(node.Set, func(set ast.NamedExpr) ast.Ident { return set.Name }))
	if e.Failed() {
		return nil
	}
	columns := append(slices.Clone(rows.columns), column{name: changed.Name, value: changed.Ref()})
	for i, ordinal := range ordinals {
		columns[ordinal].value = build.Case(changed.Ref(), clause.assigned(node.Set[i].Value, table.Columns[ordinal]), columns[ordinal].read())
	}
	return &statement.Update{Table: table.FullName(), Query: e.finish(e.sorted(relation{clause.stage.apply(rows.node), columns}, rows.order))}
}
