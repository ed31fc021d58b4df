package bind

import (
	"math"
	"slices"
	"strconv"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// query binds a whole query in an environment that has no scope of its own.
func (e *env) query(node *ast.Query) relation {
	if e.Failed() {
		return standIn()
	}
	e = e.with(node.With)
	if body, ok := node.Body.(*ast.Select); ok {
		return e.limited(e.selection(body, node.OrderBy), node)
	}
	rows := e.body(node.Body)
	if len(node.OrderBy) > 0 {
		rows = e.orderedByOutput(e.computed(rows), node)
	}
	return e.limited(rows, node)
}

func (e *env) body(node ast.Body) relation {
	switch node := node.(type) {
	case *ast.Select:
		return e.selection(node, nil)
	case *ast.SetOperation:
		return e.setOperation(node)
	case *ast.Values:
		return e.values(node, nil)
	case *ast.Describe:
		return e.describe(node)
	case *ast.Summarize:
		return e.summarize(node)
	case *ast.Show:
		return e.show(node)
	}
	return e.query(node.(*ast.Query))
}

func (e *env) limited(rows relation, node *ast.Query) relation {
	if node.LimitPercent {
		rows.node = e.share(rows.node, nil, e.percentage(node.Limit, "LIMIT"), e.rowCount(node.Offset, "OFFSET", 0))
		return rows
	}
	count, offset := e.rowCount(node.Limit, "LIMIT", plan.NoLimit), e.rowCount(node.Offset, "OFFSET", 0)
	if count != plan.NoLimit || offset != 0 {
		rows.node = &plan.Limit{Input: rows.node, Count: min(count, math.MaxInt64-offset), Offset: offset}
	}
	return rows
}

func (e *env) rowCount(node ast.Expr, clause string, otherwise int64) int64 {
	if node == nil {
		return otherwise
	}
	count := e.constant(node, clause, types.BigInt)
	if count.Null {
		return otherwise
	}
	if count.Int.Int64() < 0 {
		e.at(node).Fail(sqlerr.Data, "%s cannot be negative", clause)
	}
	return count.Int.Int64()
}

// orderedByOutput sorts a set operation or VALUES, whose keys can see only the result's columns.
func (e *env) orderedByOutput(rows relation, node *ast.Query) relation {
	clause := e.over(rows.columns, "ORDER BY")
	keys := clause.orderKeys(clause.repeatKeys(node.OrderBy), rows, func(key ast.Expr) *expr.Expr {
		if i := indexOfName(rows.names(), ast.ColumnName(key)); i >= 0 {
			return rows.columns[i].read()
		}
		if anyPart(key, func(part ast.Expr) bool { name, ok := part.(*ast.Column); return ok && !clause.sees(name) }) {
			if i := positionInArms(node.Body, ast.ColumnName(key)); i >= 0 && i < len(rows.columns) {
				return rows.columns[i].read()
			}
		}
		return clause.expression(key)
	})
	rows.node = clause.stage.apply(rows.node)
	return e.sorted(rows, keys)
}

// orderKeys binds ORDER BY. It resolves ALL and positions itself, and calls bind for any other key.
func (e *env) orderKeys(orderBy []ast.OrderItem, output relation, bind func(ast.Expr) *expr.Expr) []compose.Key {
	var keys []compose.Key
	for _, key := range orderBy {
		if numbered, ok := key.Expr.(*ast.ColumnNumber); ok { // of the result, and not of FROM
			key.Expr = &ast.Literal{At: numbered.At, Kind: ast.Integer, Text: strconv.Itoa(numbered.Number)}
		}
		if _, all := key.Expr.(*ast.Star); all {
			keys = append(keys, build.Each(output.values(), func(v *expr.Expr) compose.Key { return e.sortKey(key, v) })...)
		} else if i, ok := e.ordinal(key.Expr, len(output.columns), "ORDER BY"); ok {
			keys = append(keys, e.sortKey(key, output.columns[i].read()))
		} else if collated, ok := key.Expr.(*ast.Collate); ok {
			operand := bind
			if i, ok := e.ordinal(collated.Operand, len(output.columns), "ORDER BY"); ok {
				operand = func(ast.Expr) *expr.Expr { return output.columns[i].read() }
			}
			keys = append(keys, e.sortKey(key, e.Collate(operand(collated.Operand), collated.Collation)))
		} else if literal, ok := key.Expr.(*ast.Literal); ok {
			e.at(literal).FailHint("A column's name takes double quotes or none.", sqlerr.Type, "ORDER BY a constant has no effect")
		} else {
			keys = append(keys, e.sortKey(key, bind(key.Expr)))
		}
	}
	return keys
}

// ordinal reads a key that is the position of one of count columns, and gives its index.
func (b *binder) ordinal(key ast.Expr, count int, clause string) (int, bool) {
	literal, ok := key.(*ast.Literal)
	if !ok || literal.Kind != ast.Integer {
		return 0, false
	}
	position, err := strconv.Atoi(literal.Text)
	if err != nil || position < 1 || position > count {
		b.at(key).Fail(sqlerr.Name, "%s %s is out of range: the positions go from 1 to %d", clause, literal.Text, count)
		return 0, false
	}
	return position - 1, true
}

// sorted adds a Sort. Only its keys are computed below it, and the rest of the select list above.
func (b *binder) sorted(rows relation, keys []compose.Key) relation {
	if len(keys) == 0 {
		return rows
	}
	keys = slices.DeleteFunc(slices.Clone(keys), func(key compose.Key) bool { return key.Expr.Op == expr.Constant })
	if len(keys) == 0 {
		if tree.Ordered(rows.node) {
			return rows
		}
		keys = []compose.Key{{Expr: build.Bool(true)}} // all the rows tie, and ties must come out the same on every device
	}
	// A float key is equal_zeros(x), but the result must show x itself, with its -0.0. So x gets a column of its own,
	// which both read, and is not computed twice.
	operands := compose.Extend(b.ids, rows.node)
	for _, key := range keys {
		if key.Expr.Is(function.EqualZeros) {
			operands.Column(key.Expr.Args[0])
		}
	}
	for i := range keys {
		keys[i].Expr = operands.Over(keys[i].Expr)
	}
	below := compose.Extend(b.ids, operands.Node())
	sort := &plan.Sort{Keys: below.SortKeys(keys)}
	sort.Input = below.Node()
	return rows.with(sort, build.Each(rows.values(), func(v *expr.Expr) *expr.Expr { return below.Over(operands.Over(v)) }))
}

// values binds a VALUES list. INSERT binds each cell itself, as a value of its column or DEFAULT.
func (e *env) values(node *ast.Values, assigned func(clause *env, cell ast.Expr, position int) *expr.Expr) relation {
	width := len(node.Rows[0])
	data, stages := make([][]*expr.Expr, len(node.Rows)), make([]*stage, len(node.Rows))
	for i, row := range node.Rows {
		if len(row) != width {
			e.at(row[0]).Fail(sqlerr.Type, "this row of VALUES has %d values, but the first has %d", len(row), width)
		}
		if e.Failed() {
			return standIn()
		}
		clause := e.over(nil, "VALUES")
		clause.hoists = false
		data[i], stages[i] = make([]*expr.Expr, width), clause.stage
		for j, cell := range row {
			if assigned != nil {
				data[i][j] = assigned(clause, cell, j)
			} else {
				data[i][j] = clause.expression(cell)
			}
		}
	}

	rows, constant := relation{}, true
	var columns []plan.Column
	for j := range width {
		t := e.columnType(node, j, build.Each(data, func(row []*expr.Expr) *expr.Expr { return row[j] }))
		columns = append(columns, e.ids.New("col"+strconv.Itoa(j), coerce.Settle(t)))
		rows.columns = append(rows.columns, column{name: columns[j].Name, value: build.Null(t)})
		for i, row := range data {
			if e.Failed() {
				return standIn()
			}
			row[j] = e.at(node.Rows[i][j]).Cast(row[j], columns[j].Type)
			constant = constant && len(expr.Columns(row[j])) == 0
		}
	}
	if constant {
		return rows.movedTo(&plan.Values{Columns: columns, Data: data})
	}
	union := &plan.Union{Columns: columns}
	for i, row := range data {
		union.Arms = append(union.Arms, compose.Project(e.ids, stages[i].apply(compose.OneRow()), row, nil))
	}
	return rows.movedTo(union)
}
