package generate

import (
	"fmt"
	"strings"
)

func (g *generator) reshape(from relation) relation {
	// Other kinds of column could not group the rows of a PIVOT, or order those of a sample.
	from = g.selectFrom(from, g.values(from.columns, 2, 4, true))
	switch g.weighted(2, 2, 2, 1) {
	case 0:
		return g.pivot(from)
	case 1:
		return g.unpivot(g.derived(from))
	case 2:
		if !g.options.Portable { // DuckDB picks other rows
			method := pick(g, "7 ROWS", "reservoir(300)", "reservoir(40%)", "bernoulli(30%)")
			from.sql = fmt.Sprintf("SELECT * FROM (%s) USING SAMPLE %s REPEATABLE (%d)", from.sql, method, g.below(100))
		}
	default:
		kept := pick(g, from.columns...)
		from.columns = scope{{kept.sql + "_is_null", boolean}}
		from.sql = fmt.Sprintf(`SELECT COLUMNS('^%s$') IS NULL AS "\0_is_null" FROM (%s)`, kept.sql, from.sql)
	}
	return from
}

func (g *generator) pivot(from relation) relation {
	group, call := from.columns[0], g.aggregate(from.columns, nil)
	if g.options.Portable && strings.Contains(call.sql, " FILTER ") { // which DuckDB ignores here
		call = term{"count(*)::INTEGER", small}
	}
	yes, no := g.name("p"), g.name("p")
	return relation{
		sql: fmt.Sprintf("SELECT * FROM (PIVOT (%s) ON ((%s)::BOOLEAN) IN (true AS %s, false AS %s) USING %s GROUP BY %s)",
			from.sql, g.condition(from.columns), yes, no, call.sql, group.sql),
		columns: scope{group, {yes, call.kind}, {no, call.kind}},
		rows:    from.rows,
	}
}

func (g *generator) unpivot(from relation) relation {
	first := g.value(from.columns, true)
	second := term{g.expression(from.columns, first.kind, g.below(2)), first.kind}
	wide := g.selectFrom(from, scope{pick(g, from.columns...), first, second})
	name, value := term{g.name("u"), kindNamed("text")}, term{g.name("u"), first.kind}
	wide.sql = fmt.Sprintf("SELECT * FROM (%s) UNPIVOT %s(%s FOR %s IN (%s))", wide.sql, pick(g, "", "INCLUDE NULLS "), value.sql, name.sql, wide.columns[1:])
	wide.columns, wide.rows = scope{wide.columns[0], name, value}, 2*wide.rows
	return wide
}
