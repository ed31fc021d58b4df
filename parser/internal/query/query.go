package query

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/lexer"
	"github.com/gsql/gsql/parser/internal/tokens"
)

// Starts reports whether a query is next, in parentheses or not.
func Starts(c *tokens.Cursor) bool { return startsAt(c, 0) }

var afterArm = []string{")", "union", "intersect", "except", "order", "limit", "offset", "fetch"}

// startsAt tells ((SELECT 1) UNION ...) from ((SELECT 1) + 2) by what follows the inner parentheses.
func startsAt(c *tokens.Cursor, distance int) bool {
	switch token := c.Ahead(distance); token.Key {
	case "select", "with", "from", "table", "describe", "summarize", "show", "pivot", "unpivot":
		return true
	case "values":
		return c.Ahead(distance+1).Key == "("
	case "(":
		after := c.Ahead(distance + token.Link + 1)
		return (after.Kind == lexer.End || slices.Contains(afterArm, after.Key)) && startsAt(c, distance+1)
	}
	return false
}

func (t *translator) atSubquery() bool { return t.Is("(") && startsAt(t.Cursor, 1) }

func (t *translator) queryInParentheses() {
	t.mustPass("(")
	t.query()
	t.mustPass(")")
}

func (t *translator) query() {
	q := &ast.Query{At: t.At()}
	t.note(q)
	t.with(&q.With)
	t.arm()
	for t.setOperator() {
		t.arm()
	}
	if t.pass("order") {
		t.mustPass("by")
		t.orderBy(q)
	}
	if t.IsAny("limit", "offset", "fetch") {
		t.write("limit")
		t.carry(nil, func(c *carrier) { t.limit(c, q) })
	}
	t.Refuse("for", "update")
}

func (t *translator) with(clause *ast.With) {
	if t.pass("with") {
		clause.Recursive = t.Accept("recursive")
		t.list(func() { clause.CTEs = append(clause.CTEs, t.cte()) })
	}
}

func (t *translator) cte() *ast.CTE {
	cte := &ast.CTE{Name: t.Ident(), Columns: t.Idents()}
	t.write("x")
	t.Refuse("using", "key")
	t.mustPass("as")
	if !t.Accept("materialized") {
		t.Accept("not", "materialized")
	}
	t.queryInParentheses()
	return cte
}

func (t *translator) orderBy(q *ast.Query) {
	if at := t.At(); t.Accept("all") {
		t.leaf(&ast.Star{At: at})
		q.OrderBy = append(q.OrderBy, t.direction())
		return
	}
	t.list(func() {
		t.expr()
		q.OrderBy = append(q.OrderBy, t.direction())
	})
}

// limit consumes LIMIT or FETCH, and OFFSET, in either order.
func (t *translator) limit(c *carrier, q *ast.Query) {
	offsetFirst := t.offset(c, q)
	switch at := t.At(); {
	case t.Accept("limit", "all"):
	case t.Accept("limit"):
		t.argument(c, into(&q.Limit))
		t.Refuse("percent")
	case t.Accept("fetch", "first"), t.Accept("fetch", "next"):
		if q.Limit = number(at, "1"); !t.IsAny("row", "rows") {
			t.argument(c, into(&q.Limit))
		}
		if !t.Accept("row") {
			t.Expect("rows")
		}
		t.Refuse("with", "ties")
		t.Expect("only")
	}
	if !offsetFirst {
		t.offset(c, q)
	}
}

func (t *translator) offset(c *carrier, q *ast.Query) bool {
	if !t.Accept("offset") {
		return false
	}
	if t.argument(c, into(&q.Offset)); !t.Accept("rows") {
		t.Accept("row")
	}
	return true
}

// setOperator writes any set operator as UNION, the only one that vitess has.
func (t *translator) setOperator() bool {
	if !t.IsAny("union", "intersect", "except") {
		return false
	}
	operation := &ast.SetOperation{At: t.At(), Op: ast.SetOp(strings.ToUpper(t.Next().Key))}
	t.note(operation)
	t.write("union")
	if operation.All = t.Accept("all"); !operation.All {
		t.Accept("distinct")
	}
	operation.ByName = t.Accept("by", "name")
	return true
}

// arm consumes an operand of a set operation.
func (t *translator) arm() {
	switch at := t.At(); {
	case t.Is("("):
		// Vitess would merge the clauses inside the parentheses with those outside, and lose some.
		t.write("select * from")
		t.queryInParentheses()
		t.write("as x")
	case t.pass("values"):
		t.note(&ast.Values{At: at})
		t.list(t.valuesRow)
	case t.IsAny("select", "from", "table"):
		t.selectBody()
	case t.IsAny("describe", "summarize", "show"):
		t.Unsupported(strings.ToUpper(t.Peek().Key) + " within a query")
	case t.IsAny("insert", "update", "delete"):
		t.Unsupported(strings.ToUpper(t.Peek().Key) + " within a query")
	case t.IsAny("pivot", "unpivot"):
		t.Refuse(t.Peek().Key)
	default:
		t.Unexpected("a query")
	}
}

func (t *translator) valuesRow() {
	t.write("row")
	t.mustPass("(")
	t.list(func() {
		if at := t.At(); t.Accept("default") {
			t.leaf(&ast.Default{At: at})
		} else {
			t.expr()
		}
	})
	t.mustPass(")")
}

func (t *translator) lowerQuery(from sqlparser.SQLNode) *ast.Query {
	q := takeNode[ast.Query](t)
	with, order, limit := t.outerClauses(from)
	if len(with) != len(q.CTEs) || len(order) != len(q.OrderBy) {
		t.mismatch()
	}
	defer t.Ascend()
	if !t.Descend(q.Pos) {
		return q
	}
	for i, cte := range with {
		q.CTEs[i].Query = t.lowerQuery(cte.Subquery)
	}
	q.Body = t.lowerSetOperations(from)
	for i, key := range order {
		q.OrderBy[i].Expr = t.lowerExpr(key.Expr)
	}
	if limit != nil {
		t.lowerExpr(limit.Rowcount)
	}
	if inner, ok := q.Body.(*ast.Query); ok && isBare(q) {
		return inner
	}
	return q
}

func isBare(q *ast.Query) bool {
	return len(q.CTEs) == 0 && len(q.OrderBy) == 0 && q.Limit == nil && q.Offset == nil
}

func (t *translator) outerClauses(from sqlparser.SQLNode) (ctes []*sqlparser.CommonTableExpr, order sqlparser.OrderBy, limit *sqlparser.Limit) {
	var with *sqlparser.With
	switch from := from.(type) {
	case *sqlparser.Select:
		with, order, limit = from.With, from.OrderBy, from.Limit
	case *sqlparser.Union:
		with, order, limit = from.With, from.OrderBy, from.Limit
	case *sqlparser.ValuesStatement:
		with, order, limit = from.With, from.Order, from.Limit
	default:
		t.mismatch()
	}
	if with != nil {
		ctes = with.CTEs
	}
	return ctes, order, limit
}

// lowerSetOperations makes INTERSECT bind tighter than the others. The right arm of a vitess Union is
// never a Union, so one that is lowered here comes from the chain and not from parentheses.
func (t *translator) lowerSetOperations(from sqlparser.SQLNode) ast.Body {
	union, ok := from.(*sqlparser.Union)
	if !ok {
		return t.lowerArm(from)
	}
	defer t.Ascend()
	if !t.Descend(t.pos) {
		return nil
	}
	left := t.lowerSetOperations(union.Left)
	operation := takeNode[ast.SetOperation](t)
	operation.Left, operation.Right = left, t.lowerArm(union.Right)
	_, chained := union.Left.(*sqlparser.Union)
	if looser, ok := left.(*ast.SetOperation); ok && chained && operation.Op == ast.Intersect && looser.Op != ast.Intersect {
		operation.Left, looser.Right = looser.Right, operation
		return looser
	}
	return operation
}

func (t *translator) lowerArm(from sqlparser.SQLNode) ast.Body {
	switch {
	case noteIs[*ast.Values](t):
		values := takeNode[ast.Values](t)
		for _, row := range as[*sqlparser.ValuesStatement](t, from).Rows {
			values.Rows = append(values.Rows, t.lowerExprs(row))
		}
		return values
	case noteIs[*ast.Query](t):
		q := t.lowerQuery(t.onlyDerivedTable(from))
		if isBare(q) {
			return q.Body
		}
		return q
	}
	return t.lowerSelect(as[*sqlparser.Select](t, from))
}

func (t *translator) onlyDerivedTable(from sqlparser.SQLNode) sqlparser.SQLNode {
	tables := as[*sqlparser.Select](t, from).From
	if len(tables) != 1 {
		return nil
	}
	return as[*sqlparser.DerivedTable](t, as[*sqlparser.AliasedTableExpr](t, tables[0]).Expr).Select
}

func (t *translator) lowerExprs(from []sqlparser.Expr) []ast.Expr {
	lowered := make([]ast.Expr, len(from))
	for i, e := range from {
		lowered[i] = t.lowerExpr(e)
	}
	return lowered
}
