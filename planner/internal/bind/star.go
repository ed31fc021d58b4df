package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

func (e *env) expand(star *ast.Star) []item {
	columns := e.starColumns(star)
	unknown := func(site ast.Node, name, clause string) {
		e.at(site).FailHint(scalar.Near(name, relation{columns: columns}.names()), sqlerr.Name, "column %q in %s does not exist", name, clause)
	}
	var sides []column // those that EXCLUDE names as a.k, where k is a USING column
	for _, excluded := range star.Exclude {
		if side := e.usingSide(excluded.Parts); side >= 0 && len(star.Table) == 0 {
			sides = append(sides, e.scope[side])
			continue
		}
		before := len(columns)
		if columns = slices.DeleteFunc(columns, func(c column) bool { return c.isNamed(excluded.Parts) }); len(columns) == before {
			unknown(excluded, ast.ColumnName(excluded), "EXCLUDE")
		}
	}
	if len(sides) > 0 {
		columns = e.withoutSides(columns, sides)
	}
	items := make([]item, len(columns))
	for i := range columns {
		if items[i] = (item{name: columns[i].name, value: e.placed(&columns[i], star), source: &columns[i]}); columns[i].table == "" {
			items[i].record = star.Table
		}
	}
	for _, renamed := range star.Rename {
		old, isName := renamed.Expr.(*ast.Column) // a macro's argument may be anything
		i := slices.IndexFunc(columns, func(c column) bool { return isName && c.isNamed(old.Parts) })
		if i < 0 {
			unknown(renamed.Expr, ast.ColumnName(renamed.Expr), "RENAME")
			return nil
		}
		items[i].name, items[i].aliased = renamed.Alias.Name, true
	}
	for n, replacement := range star.Replace {
		name := replacement.Alias.Name
		if slices.ContainsFunc(star.Replace[:n], func(earlier ast.SelectItem) bool { return sameName(earlier.Alias.Name, name) }) {
			e.at(replacement.Alias).Fail(sqlerr.Name, "REPLACE names column %q twice", name)
		}
		if i := indexOfName(relation{columns: columns}.names(), name); i >= 0 {
			items[i] = item{name: name, aliased: true, node: replacement.Expr}
		} else {
			unknown(replacement.Alias, name, "REPLACE")
		}
	}
	return items
}

// isNamed reports whether a dotted name in EXCLUDE or RENAME means the column.
func (c *column) isNamed(parts []string) bool {
	last := len(parts) - 1
	return sameName(c.name, parts[last]) && (last == 0 || sameName(c.table, parts[last-1]))
}

// usingSide finds the side of a USING column that a qualified name means, or gives -1.
func (e *env) usingSide(parts []string) int {
	return slices.IndexFunc(e.scope, func(c column) bool {
		return c.merged && len(parts) > 1 && c.is(parts[len(parts)-2], parts[len(parts)-1])
	})
}

// withoutSides shows each USING column in the place of the first of its sides that is not excluded, if any.
func (e *env) withoutSides(shown, excluded []column) (kept []column) {
	among := func(columns []column, c column) bool {
		return slices.ContainsFunc(columns, func(other column) bool { return other.table == c.table && other.name == c.name })
	}
	var waiting []column
	for _, c := range e.scope {
		named := func(other column) bool { return sameName(other.name, c.name) }
		switch at := slices.IndexFunc(waiting, named); {
		case c.merged && at >= 0 && c.table != "" && !among(excluded, c):
			kept = append(kept, waiting[at])
			waiting = slices.Delete(waiting, at, at+1)
		case c.merged || !among(shown, c):
		case c.table == "" && slices.ContainsFunc(excluded, named):
			waiting = append(waiting, c)
		default:
			kept = append(kept, c)
		}
	}
	return kept
}

// starColumns are those of FROM, of one table, or of a struct.
func (e *env) starColumns(star *ast.Star) []column {
	if len(e.scope) == 0 {
		e.at(star).Fail(sqlerr.Type, "SELECT * needs a FROM")
	}
	if len(star.Table) == 0 {
		return slices.DeleteFunc(slices.Clone(e.scope), func(c column) bool { return c.merged })
	}
	elsewhere := func(c column) bool { return !e.isFrom(&c, star.Table) }
	if columns := slices.DeleteFunc(e.ofTable(star.Table[len(star.Table)-1]).columns, elsewhere); len(columns) > 0 {
		return columns
	}
	name := &ast.Column{At: star.At, Parts: star.Table}
	if e.sees(name) {
		if record := e.column(name); record.Type.ID == types.StructID {
			return fieldsOf(record)
		}
	}
	tables := build.Each(e.scope, func(c column) string { return c.table })
	e.at(star).FailHint(scalar.Near(star.Table[len(star.Table)-1], tables), sqlerr.Name, "table %q is not in FROM", star.Table[len(star.Table)-1])
	return nil
}
