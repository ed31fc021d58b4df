package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// item is one column of a select list, with stars expanded. It has either a node or a value.
type item struct {
	name    string
	aliased bool
	node    ast.Expr
	value   *expr.Expr

	source *column  // for a value, the column of a star that it is
	record []string // the name of the struct, if that column is its field
}

// item binds a select item wherever it is named. It can use the aliases before its own.
func (e *env) item(items []item, index int) *expr.Expr {
	if items[index].node == nil {
		return items[index].value
	}
	if e.grouping != nil && e.grouping.constantItems[index] != nil {
		return e.grouping.constantItems[index]
	}
	return e.stage.items.get(items[index].node, func() *expr.Expr {
		earlier := *e
		earlier.aliases, earlier.needed, earlier.parameters = items[:index], nil, nil
		return earlier.expression(items[index].node)
	})
}

// selection binds a SELECT with the ORDER BY that follows it, which can see its input.
func (e *env) selection(node *ast.Select, orderBy []ast.OrderItem) relation {
	from := relation{node: compose.OneRow()}
	if node.From != nil {
		from = e.table(node.From)
	}
	rows := e.over(from.columns, "WHERE")
	items := rows.items(node.Items)
	where, having, qualify := rows.repeatTest(node.Where), rows.repeatTest(node.Having), rows.repeatTest(node.Qualify)
	if orderBy = rows.repeatKeys(orderBy); e.Failed() {
		return standIn()
	}
	rows.aliases, rows.windows = items, node.Windows
	if where != nil {
		rows.filter(where)
	}

	above := rows.in("SELECT")
	if rows.isGrouped(node, orderBy) {
		keys := rows.in("GROUP BY")
		keys.allowsUnnests = !node.GroupByAll
		above.grouping, above.stage = keys.groupBy(node), &stage{}
	}
	if having != nil {
		above.in("HAVING").filter(having)
	}
	above.allowsWindows, above.allowsUnnests = true, true
	output, firstColumns := above.selectList(items)
	above.allowsUnnests = false

	named := func(clause string) func(ast.Expr) *expr.Expr {
		return func(key ast.Expr) *expr.Expr {
			if i := above.outputNamed(key); i >= 0 {
				return output.columns[firstColumns[i]].read()
			}
			return above.grouped(above.in(clause).expression(key))
		}
	}
	if e.Failed() {
		return standIn()
	}
	keys := above.orderKeys(orderBy, output, named("ORDER BY"))
	distinctOn := build.Each(rows.repeatAll(node.DistinctOn...), func(key ast.Expr) *expr.Expr {
		if i, ok := e.ordinal(key, len(output.columns), "DISTINCT ON"); ok {
			return output.columns[i].read()
		}
		return named("DISTINCT ON")(key)
	})
	if qualify != nil {
		above.qualify(qualify)
	}
	if e.Failed() {
		return standIn()
	}

	output.node = rows.stage.apply(from.node)
	if above.grouping != nil {
		output.node = above.stage.apply(above.grouping.Build(output.node))
	}
	if node.Distinct {
		output, keys = e.selectDistinct(output, distinctOn, keys)
	}
	return e.sorted(output, keys)
}

// selectList also gives the position of each item's first column, since unnest makes several of a struct.
func (e *env) selectList(items []item) (output relation, firstColumns []int) {
	output.columns, firstColumns = make([]column, 0, len(items)), make([]int, 0, len(items))
	for i, selected := range items {
		firstColumns = append(firstColumns, len(output.columns))
		if call, ok := selected.node.(*ast.Call); ok && isUnnest(call) && e.grouping.keyWrittenAs(call) == nil {
			if _, fields := e.unnested(call); fields != nil {
				output.columns = append(output.columns, fields...)
				continue
			}
		}
		value := e.grouped(e.item(items, i))
		if !coerce.IsBytes(value) { // bytes stay a literal, since INSERT ... SELECT may yet store them as text
			value = coerce.Fixed(value)
		}
		output.columns = append(output.columns, column{name: selected.name, value: value})
	}
	return output, firstColumns
}

func fieldsOf(record *expr.Expr) []column {
	record = coerce.Settled(record)
	columns := make([]column, len(record.Type.Fields))
	for i, field := range record.Type.Fields {
		columns[i] = column{name: cmp.Or(field.Name, "element"+strconv.Itoa(i+1)), value: build.Field(record, i)}
	}
	return columns
}

// outputNamed finds the select item that a bare name stands for in ORDER BY, or returns -1.
func (e *env) outputNamed(key ast.Expr) int {
	name, ok := key.(*ast.Column)
	if !ok || len(name.Parts) != 1 {
		return -1
	}
	if i := e.findAlias(name.Parts[0]); i >= 0 {
		return i
	}
	matches := func(candidate item) bool { return strings.EqualFold(candidate.name, name.Parts[0]) }
	if i := slices.IndexFunc(e.aliases, matches); i >= 0 && !slices.ContainsFunc(e.aliases[i+1:], matches) {
		return i
	}
	return -1
}

func (e *env) qualify(node ast.Expr) {
	e.stage.filter(e.grouped(e.in("QUALIFY").condition(node)))
	if !slices.ContainsFunc(e.stage.steps, func(s *step) bool { return s.windows != nil }) {
		e.at(node).Fail(sqlerr.Type, "QUALIFY needs a window function, in it or in the select list")
	}
}

// selectDistinct makes a GROUP BY of SELECT DISTINCT where it can. With DISTINCT ON, or a sort key that is not
// selected, it keeps the first row of each group instead.
func (b *binder) selectDistinct(output relation, on []*expr.Expr, keys []compose.Key) (relation, []compose.Key) {
	if on == nil {
		on = output.values()
		unique := b.distinct(output)
		grouped := build.Replacer{From: on, To: unique.values()}
		above := build.Each(keys, func(key compose.Key) compose.Key {
			key.Expr = grouped.Replace(key.Expr)
			return key
		})
		if !tree.Outputs(output.node).Meets(tree.Reads(compose.KeyExprs(above)...)) {
			return unique, above
		}
	}
	output.node = window.First(b.ids, output.node, build.Each(on, b.Key), keys)
	return output, keys
}

func (e *env) items(written []ast.SelectItem) []item {
	items := make([]item, 0, len(written))
	for _, selected := range written {
		if star, ok := selected.Expr.(*ast.Star); ok {
			items = append(items, e.expand(star)...)
			continue
		}
		for _, one := range e.repeat(selected.Expr) {
			named := item{name: selected.Alias.Name, aliased: selected.Alias.Name != "", node: e.expandMacros(one.node)}
			switch {
			case one.column != "":
				named.name = cmp.Or(one.named(named.name), one.column)
			case !named.aliased:
				named.name = e.declaredName(withoutCredentials(ast.ColumnName(one.node), one.node), one.node)
			}
			items = append(items, named)
		}
	}
	if len(items) == 0 && len(written) > 0 {
		e.at(written[0].Expr).Fail(sqlerr.Type, "the select list has no columns")
	}
	return items
}

// declaredName is a plain column's name in the case in which its table has it.
func (e *env) declaredName(name string, node ast.Expr) string {
	if numbered, ok := node.(*ast.ColumnNumber); ok {
		return e.numbered(numbered).name
	}
	if _, plain := node.(*ast.Column); plain {
		if i := slices.IndexFunc(e.scope, func(c column) bool { return sameName(c.name, name) }); i >= 0 {
			return e.scope[i].name
		}
	}
	return name
}
