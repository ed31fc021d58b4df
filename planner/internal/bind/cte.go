package bind

import (
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// cte is one entry of a WITH clause, in a linked list of all those that are visible from it.
type cte struct {
	outer *cte
	name  string
	rows  relation // over a compose.Template, which each reader copies
	read  bool
}

func (c *cte) find(name string) *cte {
	for c != nil && !strings.EqualFold(c.name, name) {
		c = c.outer
	}
	return c
}

func (b *binder) readCTE(site ast.Node, c *cte) relation {
	c.read = true
	tree.Each(c.rows.node, func(plan.Node) { b.spend(site, 1) })
	return c.rows.movedTo(compose.Copy(b.ids, c.rows.node))
}

func (e *env) withCTE(name string, rows relation) *env {
	extended := *e
	extended.ctes = &cte{outer: e.ctes, name: name, rows: rows}
	return &extended
}

// with is the environment in which a query's CTEs can be seen.
func (e *env) with(node ast.With) *env {
	var names []string
	for _, entry := range node.CTEs {
		name := entry.Name.Name
		if indexOfName(names, name) >= 0 {
			e.at(entry.Name).Fail(sqlerr.Name, "WITH defines %q twice", name)
		}
		names = append(names, name)

		var rows relation
		if node.Recursive && mentions(entry.Query, name) {
			rows = e.recursive(entry)
		} else {
			rows = e.query(entry.Query)
		}
		rows = e.computed(e.renamed(rows, entry))
		rows.node = compose.Template(e.ids, name, rows.node)
		e = e.withCTE(name, rows)
	}
	return e
}

func (e *env) renamed(rows relation, entry *ast.CTE) relation {
	return e.aliased(rows, ast.Alias{Columns: entry.Columns}, "")
}

func mentions(query *ast.Query, name string) bool {
	found := false
	ast.Inspect(query, func(node ast.Node) bool {
		table, ok := node.(*ast.TableName)
		found = found || ok && len(table.Qualifiers) == 0 && strings.EqualFold(table.Name.Name, name)
		return !found
	})
	return found
}

// recursive binds seed UNION [ALL] step. The seed decides the types.
func (e *env) recursive(entry *ast.CTE) relation {
	query := entry.Query
	union, ok := query.Body.(*ast.SetOperation)
	if !ok || union.Op != ast.Union {
		return e.query(query)
	}
	if union.ByName || len(query.OrderBy) > 0 || query.Limit != nil || query.Offset != nil {
		e.at(query).Fail(sqlerr.Unsupported, "BY NAME, ORDER BY and LIMIT are not supported in a recursive query")
	}
	within := e.with(query.With)
	project := func(rows relation, values []*expr.Expr) plan.Node {
		if !union.All {
			values = build.Each(values, func(v *expr.Expr) *expr.Expr {
				return build.Collated(e.Key(build.Collated(v, types.Collation{})), v.Type.Collation())
			})
		}
		return e.project(rows.with(rows.node, values))
	}
	first := e.renamed(within.body(union.Left), entry)
	seed := project(first, first.values())
	e.recursions++
	node := &plan.Recursive{ID: e.recursions, Seed: seed, Distinct: !union.All}
	for _, c := range seed.Output() {
		node.Columns = append(node.Columns, e.ids.New(c.Name, c.Type))
	}

	within = within.withCTE(entry.Name.Name, relationOf(&plan.WorkingScan{ID: node.ID, Columns: node.Columns}))
	step := within.body(union.Right)
	if !within.ctes.read {
		return e.query(query)
	}
	if !e.sameWidth(union, len(node.Columns), len(step.columns)) {
		return standIn()
	}
	values := step.values()
	for i, c := range node.Columns {
		values[i] = e.at(union).Cast(values[i], c.Type)
	}
	node.Step = project(step, values)
	return relationOf(node)
}
