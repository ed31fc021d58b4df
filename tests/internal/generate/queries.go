package generate

import (
	"fmt"
	"slices"
	"strings"
)

// relation is a query, or what a query reads from.
type relation struct {
	sql     string
	columns scope
	rows    int // at most
	ordered bool
}

// query makes a whole SELECT, which nests others to that depth.
func (g *generator) query(depth int, outermost bool) relation {
	defer g.part("query")()
	var result relation
	switch g.weighted(6, 6, 1, 4, 2, 1, 2, 1) {
	case 0:
		result = g.projection(g.source(depth))
	case 1:
		result = g.aggregation(g.source(depth))
	case 2:
		result = g.distinct(g.source(depth))
	case 3:
		result = g.windows(g.source(depth))
	case 4:
		result = g.setOperation(depth)
	case 5:
		result = g.unnest(g.source(depth))
	case 6:
		result = g.reshape(g.source(depth))
	default:
		result = g.sharedCTE(depth)
	}
	// DuckDB promises no order but that of an ORDER BY.
	result.ordered = result.ordered && !g.options.Portable
	g.sometimes(2, func() { result = g.orderAndLimit(result, outermost) })
	return result
}

// selectFrom names the outputs.
func (g *generator) selectFrom(from relation, outputs scope) relation {
	result := relation{rows: from.rows, ordered: from.ordered}
	items := make([]string, len(outputs))
	for i, output := range outputs {
		result.columns = append(result.columns, term{g.name("c"), output.kind})
		items[i] = output.sql + " AS " + result.columns[i].sql
	}
	result.sql = "SELECT " + strings.Join(items, ", ") + " FROM " + from.sql
	return result
}

func (g *generator) values(s scope, least, most int, flat bool) (values scope) {
	g.several(least, most, func() { values = append(values, g.value(s, flat)) })
	return values
}

func (g *generator) projection(from relation) relation {
	return g.selectFrom(from, g.values(from.columns, 1, 6, false))
}

func (g *generator) distinct(from relation) relation {
	result := g.selectFrom(from, g.values(from.columns, 1, 3, true))
	result.sql, result.ordered = strings.Replace(result.sql, "SELECT", "SELECT DISTINCT", 1), false
	return result
}

func (g *generator) unnest(from relation) relation {
	form, kind, most := "unnest($list)", small, 4
	if g.oneIn(3) {
		form, kind, most = "unnest(string_split(left($text, 7), 'a'))", text, 8
	}
	elements := term{g.fill(form, from.columns, kind, g.below(2)), kind}
	result := g.selectFrom(from, append(g.values(from.columns, 0, 2, false), elements))
	result.rows *= most
	return result
}

func (g *generator) setOperation(depth int) relation {
	operator := pick(g, "UNION ALL", "UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "EXCEPT ALL", "INTERSECT ALL")
	from := g.source(depth)
	result := g.selectFrom(from, g.values(from.columns, 1, 4, operator != "UNION ALL"))
	g.several(1, 2, func() {
		from, outputs := g.source(0), slices.Clone(result.columns)
		for i, output := range outputs {
			outputs[i].sql = g.expression(from.columns, output.kind, g.weighted(4, 1))
		}
		result.sql += " " + operator + " " + g.selectFrom(from, outputs).sql
		result.rows, result.ordered = result.rows+from.rows, result.ordered && from.ordered && operator == "UNION ALL"
	})
	return result
}

func (g *generator) sharedCTE(depth int) relation {
	name, shared := g.name("w"), g.projection(g.source(depth))
	body := shared.sql
	shared.sql, shared.ordered = name, false
	first, second := g.alias(shared), g.alias(shared)
	shared.sql = fmt.Sprintf("WITH %s AS (%s) SELECT * FROM %s WHERE %s UNION ALL SELECT * FROM %s WHERE %s",
		name, body, first.sql, g.condition(first.columns), second.sql, g.condition(second.columns))
	shared.rows *= 2
	return shared
}

func (g *generator) direction() string {
	return pick(g, "", " DESC") + pick(g, "", "", " NULLS FIRST", " NULLS LAST")
}

// sortable drops the lists and structs that would have to break ties, which the GPU cannot compare.
func (r relation) sortable() relation {
	if !r.ordered {
		r.columns = r.columns.flat()
	}
	return r
}

func (g *generator) orderAndLimit(input relation, outermost bool) relation {
	keys, result := input.columns.flat(), input
	if len(keys) == 0 {
		return input
	}
	if !input.ordered && len(keys) < len(input.columns) {
		result.sql, result.columns = fmt.Sprintf("SELECT %s FROM (%s) AS %s", keys, input.sql, g.name("r")), keys
	}
	limit := pick(g, -1, -1, -1, -1, -1, 0, 1, 10, 33, 100, 1100)
	if !g.oneIn(5) || !input.ordered {
		var order []string
		g.several(1, 3, func() { order = append(order, pick(g, keys...).sql+g.direction()) })
		if g.options.Portable {
			order = append(order, keys.String())
		}
		result.sql += " ORDER BY " + strings.Join(order, ", ")
		result.ordered = outermost || limit >= 0 || input.ordered
	}
	if limit >= 0 {
		result.sql += fmt.Sprint(" LIMIT ", limit, pick(g, "", "", " OFFSET 1", " OFFSET 13", " OFFSET 250"))
		result.rows = min(result.rows, limit)
	}
	return result
}
