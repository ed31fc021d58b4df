package generate

import (
	"fmt"
	"slices"
	"strings"
)

// A call is a form, an arrow, and the kind of its result. Text after a bar follows the whole call.
var (
	framedCalls = []string{
		"count(*)|::INTEGER -> small", "count($any)|::INTEGER -> small", "min($same) -> same", "max($same) -> same", "min($same) -> same", "max($same) -> same",
		"sum($small) -> i128", "sum($i8) -> i128", "sum($i32) -> i128", "sum($i64) -> i128", "sum($d9)|::DECIMAL(38,10) -> d38", "sum($d18)|::DECIMAL(38,10) -> d38",
		"bool_and($bool) -> bool", "bool_or($bool) -> bool", "avg($small)|::FLOAT -> f32",
		"~sum($f64) -> f64", "~sum($f32) -> f64", "~avg($f64) -> f64", "~avg($i64) -> f64", "~avg($d18) -> f64", "~sum($small / 7) -> f64",
		"~sum(CASE WHEN isfinite($f64) THEN $f64 END) -> f64", "~var_pop($small) -> f64", "!sum($i128) -> i128", "!sum($d38) -> d38",
	}
	groupedCalls = []string{
		"count(DISTINCT $any)|::INTEGER -> small", "sum(DISTINCT $small) -> i128", "median($small) -> f64", "quantile_disc($i64, 0.25) -> i64",
		"~corr($small, $small) -> f64", "~stddev_samp($d9) -> f64",
		"string_agg(@text, '; ' ORDER BY $small, @text) -> text", "list(@small ORDER BY $text DESC, @small) -> list",
	}
	// These show the order of their input, so it must have one.
	orderedCalls = []string{
		"~string_agg($text, '; ' ORDER BY $small) -> text", "~string_agg($text) -> text", "~list($small ORDER BY $text DESC) -> list", "~list($small) -> list",
	}
)

// aggregate is one of framedCalls or, now and then, of the rare ones.
func (g *generator) aggregate(s scope, rare []string) term {
	return g.call(s, rare, func() string { return "" })
}

func (g *generator) call(s scope, rare []string, over func() string) term {
	defer g.part("call")()
	calls := framedCalls
	if g.oneIn(5) && len(rare) > 0 {
		calls = rare
	}
	form, result, _ := strings.Cut(pick(g, g.allowed(calls)...), " -> ")
	form, cast, _ := strings.Cut(form, "|")
	kind := g.anyKind(s, true)
	sql := g.fill(form, s, kind, g.weighted(5, 1))
	g.sometimes(8, func() { sql += " FILTER (WHERE " + g.condition(s) + ")" })
	if result != "same" {
		kind = kindNamed(result)
	}
	return term{"(" + sql + over() + ")" + cast, kind}
}

func (g *generator) aggregation(from relation) relation {
	// Keys are named below the grouping, so that a constant key is not read as a position.
	keys := g.values(from.columns, 0, 3, true)
	inner := g.selectFrom(from, append(g.values(from.columns, 2, 6, true), keys...))
	from = g.derived(inner)
	keys = from.columns[len(from.columns)-len(keys):]

	outputs, rare := append(scope{}, keys...), groupedCalls
	if from.ordered {
		rare = slices.Concat(groupedCalls, orderedCalls)
	}
	g.several(1, 6, func() { outputs = append(outputs, g.aggregate(from.columns, rare)) })
	result := g.selectFrom(from, outputs)
	result.ordered = false
	if len(keys) == 0 {
		result.rows = 1
		return result
	}
	if grouping := pick(g, "%s", "%s", "%s", "%s", "%s", "%s", "%s", "%s", "ROLLUP (%s)", "GROUPING SETS ((%s), ())"); grouping == "%s" {
		result.sql += " GROUP BY " + keys.String()
	} else {
		result.sql, result.rows = result.sql+" GROUP BY "+fmt.Sprintf(grouping, keys), result.rows*len(keys)+1
	}
	g.sometimes(6, func() { result.sql += " HAVING " + g.condition(outputs) })
	return result
}

func (g *generator) windows(from relation) relation {
	from = g.derived(g.selectFrom(from.sortable(), g.values(from.sortable().columns, 3, 7, !from.ordered)))
	s := from.columns
	flat := s.flat()
	if len(flat) == 0 {
		return g.projection(from)
	}
	var partition string
	g.sometimes(2, func() { partition = "PARTITION BY " + g.values(flat, 1, 2, true).String() })
	first := pick(g, flat...)
	byFirst := " ORDER BY " + first.sql + g.direction()
	byKeys := byFirst
	g.sometimes(3, func() { byKeys += ", " + pick(g, flat...).sql + g.direction() })
	byRow := byKeys
	if g.options.Portable {
		byRow += ", " + flat.String()
	}
	over := func(order, frame string) string { return " OVER (" + partition + order + frame + ")" }

	// With every column shown, rows that tie on all of them are interchangeable.
	outputs := append(scope{}, flat...)
	if !g.options.Portable {
		outputs = g.values(s, 1, 3, false)
	}
	g.several(1, 4, func() {
		switch g.weighted(2, 2, 2, 6) {
		case 0:
			call := pick(g, term{"rank()", bigint}, term{"dense_rank()", bigint}, term{"percent_rank()", double}, term{"cume_dist()", double})
			outputs = append(outputs, term{call.sql + over(byKeys, ""), call.kind})
		case 1:
			outputs = append(outputs, term{pick(g, "row_number()", "ntile(3)", "ntile(100)") + over(byRow, ""), bigint})
		case 2:
			kind, frame := g.anyKind(s, g.options.Portable), ""
			form := pick(g, "lag($same)", "lead($same, 2)", "lag($same, 33, $same)", "first_value($same)", "last_value($same)",
				"nth_value($same, 3)", "last_value($same IGNORE NULLS)", "lead($same IGNORE NULLS)")
			if strings.Contains(form, "_value") {
				frame = g.frame("ROWS")
			}
			outputs = append(outputs, term{g.fill(form, s, kind, 0) + over(byRow, frame), kind})
		default:
			outputs = append(outputs, g.call(flat, nil, func() string {
				switch choice := g.weighted(1, 2, 4, 1, 1, 3); {
				case choice == 0:
					return over("", "")
				case choice == 2:
					return over(byRow, g.frame("ROWS"))
				case choice == 3:
					return over(byKeys, g.frame("GROUPS"))
				case choice == 4:
					return over(byKeys, " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING")
				case choice == 5 && g.takesOffsets(first.kind):
					return over(byFirst, g.frame("RANGE"))
				}
				return over(byKeys, "")
			}))
		}
	})
	result := g.selectFrom(from, outputs)
	result.ordered = false
	return result
}

// DuckDB reports an overflow where the edge of a RANGE frame leaves the key's type.
func (g *generator) takesOffsets(kind *Kind) bool {
	return kind == small || !g.options.Portable && strings.Contains(" i8 i16 i32 i64 i128 f32 f64 d9 d18 d38 ", " "+kind.Name+" ")
}

func (g *generator) frame(unit string) string {
	offset := func() int { return pick(g, 1, 0, 2, 5, 31, 32, 100) }
	starts := []string{"UNBOUNDED PRECEDING", fmt.Sprint(offset(), " PRECEDING"), "CURRENT ROW", fmt.Sprint(offset(), " FOLLOWING")}
	ends := []string{fmt.Sprint(offset(), " PRECEDING"), "CURRENT ROW", fmt.Sprint(offset(), " FOLLOWING"), "UNBOUNDED FOLLOWING"}
	start := g.weighted(2, 4, 1, 1)
	return fmt.Sprintf(" %s BETWEEN %s AND %s", unit, starts[start], pick(g, ends[max(start-1, 0):]...))
}
