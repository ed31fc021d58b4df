package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// env is what an expression can see and do where it stands. Each clause works on its own copy.
type env struct {
	*binder
	outer   *env // where the enclosing query's expression stands
	ctes    *cte
	scope   []column
	aliases []item // the select items whose aliases are visible

	parameters []parameter // of the lambdas around the expression, the innermost last

	clause string // for errors
	stage  *stage // nil where subqueries cannot stand

	// grouping is set above GROUP BY.
	grouping *grouping

	windows                      []ast.NamedWindow
	allowsWindows, allowsUnnests bool

	// hoists says that random() may be computed once for each row, ahead of the expression.
	hoists bool
	// needed, if set, says which rows need this operand of a CASE, a coalesce, an AND or an OR.
	needed *need
}

// inner is the environment in which a query or a table nested here starts.
func (e *env) inner() *env { return &env{binder: e.binder, outer: e, ctes: e.ctes} }

// over is the environment of a clause that reads the rows of a scope.
func (e *env) over(scope []column, clause string) *env {
	return &env{binder: e.binder, outer: e.outer, ctes: e.ctes, scope: scope, clause: clause, stage: &stage{}, hoists: true}
}

func (e *env) in(clause string) *env {
	changed := *e
	changed.clause = clause
	return &changed
}

// column resolves a dotted name, from the innermost query outwards.
func (e *env) column(name *ast.Column) *expr.Expr {
	for level := e; level != nil; level = level.outer {
		found, fields := level.find(name)
		if found == nil {
			continue
		}
		if level != e {
			found = level.grouped(found)
		}
		for _, field := range fields {
			found = e.at(name).Field(found, field)
		}
		return found
	}
	if keyword := strings.ToLower(name.Parts[0]); len(name.Parts) == 1 && slices.Contains(clockKeywords, keyword) {
		return e.at(name).Call(keyword)
	}
	if keyword := strings.ToLower(name.Parts[0]); len(name.Parts) == 1 && (keyword == "current_schema" || keyword == "current_catalog") {
		return e.catalogCall(&ast.Call{At: name.At, Name: keyword})
	}
	return e.unknownColumn(name)
}

var clockKeywords = []string{"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}

// find resolves a name at this level alone. The parts that are left over name struct fields.
func (e *env) find(name *ast.Column) (*expr.Expr, []string) {
	if e.hides(name) {
		return nil, nil
	}
	parts := name.Parts
	if found := e.findParameter(name); found != nil {
		return found, parts[1:]
	}
	found, fields := e.findColumn(name)
	if len(parts) == 1 && found != nil && e.clause == "HAVING" && e.grouping.ungrouped(e.grouping.Over(found)) != nil && e.findAlias(parts[0]) >= 0 {
		found = nil
	}
	if found != nil {
		return found, fields
	}
	if i := e.findAlias(parts[0]); i >= 0 && !e.meansOuterTable(parts) {
		return coerce.Fixed(e.item(e.aliases, i)), parts[1:]
	}
	if i := e.findAlias(parts[len(parts)-1]); i >= 0 && len(parts) == 2 && strings.EqualFold(parts[0], "alias") {
		return coerce.Fixed(e.item(e.aliases, i)), nil
	}
	if row := e.ofTable(parts[0]); len(row.columns) > 0 && len(parts) == 1 {
		return e.at(name).Struct(row.names(), row.values()), nil
	}
	return nil, nil
}

func (e *env) findColumn(name *ast.Column) (*expr.Expr, []string) {
	parts := name.Parts
	for first := min(len(parts)-2, 2); first >= 0; first-- {
		if found := e.match(name, parts[:first+1], parts[first+1]); found != nil {
			return found, parts[first+2:]
		}
	}
	if e.meansOuterTable(parts) {
		return nil, nil
	}
	return e.match(name, nil, parts[0]), parts[1:]
}

// meansOuterTable reports whether a.b names column b of an enclosing query's table a. It does not if this query has
// a struct column a; any other column or alias named a does not hide the table.
func (e *env) meansOuterTable(parts []string) bool {
	if len(parts) < 2 || slices.ContainsFunc(e.scope, func(c column) bool { return c.is("", parts[0]) && c.read().Type.ID == types.StructID }) {
		return false
	}
	for level := e.outer; level != nil; level = level.outer {
		if slices.ContainsFunc(level.scope, func(c column) bool { return c.is(parts[0], parts[1]) }) {
			return true
		}
	}
	return false
}

func (c *column) is(table, name string) bool {
	named := sameName(c.name, name) || c.otherName != "" && sameName(c.otherName, name)
	return named && (table == "" && !c.merged || table != "" && strings.EqualFold(c.table, table))
}

// isFrom reports whether a column's table is where a path's qualifiers, if it has any, say.
func (b *binder) isFrom(c *column, path []string) bool {
	if len(path) < 2 {
		return true
	}
	named := b.context.Catalog.Lookup(path...)
	return named != nil && (c.origin == nil || c.origin == named)
}

// match finds a column of the table with that path, or of any if the path is empty.
func (e *env) match(site ast.Node, path []string, name string) *expr.Expr {
	var found *column
	table := ""
	if len(path) > 0 {
		table = path[len(path)-1]
	}
	scope := e.scope
	if positions := e.wide.candidates(scope, name); positions != nil {
		scope = build.Each(positions, func(i int) column { return e.scope[i] })
	}
	for i := range scope {
		c := &scope[i]
		if !c.is(table, name) || !e.isFrom(c, path) {
			continue
		}
		if found != nil {
			hint := ""
			if found.table != "" && c.table != "" && !strings.EqualFold(found.table, c.table) {
				hint = fmt.Sprintf("Write %s.%s or %s.%s.", found.table, name, c.table, name)
			}
			return e.at(site).FailHint(hint, sqlerr.Name, "column %q is ambiguous", name)
		}
		found = c
	}
	if found == nil && sameName(name, "rowid") {
		return e.rowID(site, table)
	} else if found == nil {
		return nil
	}
	if len(path) > 1 && found.origin != nil {
		e.refer(site, found.origin.FullName())
	}
	return e.placed(found, site)
}

// placed reads a column, at the position where the user named it.
func (e *env) placed(c *column, site ast.Node) *expr.Expr {
	if c.value == nil {
		ref := c.stored.Ref()
		ref.Pos = e.position(site)
		return ref
	}
	return c.value.Rewrite(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return node
		}
		placed := *node
		placed.Pos = e.position(site)
		return &placed
	})
}

func (e *env) findAlias(name string) int {
	for i, candidate := range slices.Backward(e.aliases) {
		if candidate.aliased && sameName(candidate.name, name) {
			return i
		}
	}
	return -1
}

// ofTable holds the columns of one table in scope.
func (e *env) ofTable(table string) (r relation) {
	for i := range e.scope {
		if sameName(e.scope[i].table, table) {
			r.columns = append(r.columns, e.scope[i])
		}
	}
	return r
}

// sees reports whether a name may resolve at this level, without binding it.
func (e *env) sees(name *ast.Column) bool {
	if e.hides(name) {
		return false
	}
	found, _ := e.findColumn(name)
	return found != nil || e.findAlias(name.Parts[0]) >= 0 && !e.meansOuterTable(name.Parts) || len(name.Parts) == 1 && len(e.ofTable(name.Parts[0]).columns) > 0
}

func (e *env) unknownColumn(name *ast.Column) *expr.Expr {
	var columns, tables []string
	last := name.Parts[len(name.Parts)-1]
	for level := e; level != nil; level = level.outer {
		if table := level.ofTable(name.Parts[0]); len(name.Parts) > 1 && len(table.columns) > 0 {
			return e.at(name).FailHint(scalar.Near(name.Parts[1], table.names()), sqlerr.Name, "table %q has no column %q", name.Parts[0], name.Parts[1])
		}
		for _, c := range level.scope {
			columns, tables = append(columns, c.name), append(tables, c.table)
		}
		for _, candidate := range level.aliases {
			if candidate.aliased {
				columns = append(columns, candidate.name)
			}
		}
	}
	if len(name.Parts) > 1 {
		return e.at(name).FailHint(scalar.Near(name.Parts[0], tables), sqlerr.Name, "table %q is not in FROM", name.Parts[0])
	}
	return e.at(name).FailHint(scalar.Near(last, columns), sqlerr.Name, "column %q does not exist", last)
}
