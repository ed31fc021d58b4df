package query

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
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

func (p *parser) atSubquery() bool { return p.Is("(") && startsAt(p.Cursor, 1) }

func (p *parser) queryInParentheses() *ast.Query {
	p.Expect("(")
	q := p.query()
	p.Expect(")")
	return q
}

func (p *parser) query() *ast.Query {
	defer p.endNode(p.beginNode())
	q := &ast.Query{At: p.At(), With: p.with(), Body: p.setOperations(), OrderBy: p.queryOrder()}
	p.limitAndOffset(q)
	p.Refuse("for", "update")
	if inner, ok := q.Body.(*ast.Query); ok && isBare(q) {
		return inner
	}
	return q
}

// isBare reports a query that adds nothing to its body.
func isBare(q *ast.Query) bool {
	return len(q.CTEs) == 0 && len(q.OrderBy) == 0 && q.Limit == nil && q.Offset == nil
}

func (p *parser) with() ast.With {
	if !p.Accept("with") {
		return ast.With{}
	}
	return ast.With{Recursive: p.Accept("recursive"), CTEs: list(p, p.cte)}
}

func (p *parser) cte() *ast.CTE {
	cte := &ast.CTE{Name: p.Ident(), Columns: p.Idents()}
	p.Refuse("using", "key")
	p.Expect("as")
	if !p.Accept("materialized") {
		p.Accept("not", "materialized")
	}
	cte.Query = p.queryInParentheses()
	return cte
}

// queryOrder is orderBy for a whole query, which may also be ordered by ALL.
func (p *parser) queryOrder() []ast.OrderItem {
	if !p.Is("order", "by", "all") {
		return p.orderBy()
	}
	p.Expect("order", "by")
	return []ast.OrderItem{p.direction(&ast.Star{At: ast.At{Pos: p.Next().Pos}})}
}

// orderBy consumes ORDER BY and its keys, if it is next.
func (p *parser) orderBy() []ast.OrderItem {
	if !p.Accept("order") {
		return nil
	}
	p.Expect("by")
	return list(p, func() ast.OrderItem { return p.direction(p.starAsColumns()) })
}

// direction consumes what may follow a sort key.
func (p *parser) direction(key ast.Expr) ast.OrderItem {
	item := ast.OrderItem{Expr: key}
	if !p.Accept("asc") {
		item.Descending = p.Accept("desc")
	}
	if p.Accept("nulls") {
		item.Nulls = ast.NullsFirst
		if !p.Accept("first") {
			p.Expect("last")
			item.Nulls = ast.NullsLast
		}
	}
	return item
}

// limitAndOffset consumes LIMIT or FETCH, and OFFSET, in either order.
func (p *parser) limitAndOffset(q *ast.Query) {
	q.Offset = p.offset()
	switch at := p.At(); {
	case p.Accept("limit", "all"):
	case p.Accept("limit"):
		q.Limit = p.expr()
		q.LimitPercent = p.Accept("%") || p.Accept("percent")
	case p.Accept("fetch", "first"), p.Accept("fetch", "next"):
		if q.Limit = number(at, "1"); !p.IsAny("row", "rows") {
			q.Limit = p.expr()
		}
		if !p.Accept("row") {
			p.Expect("rows")
		}
		p.Refuse("with", "ties")
		p.Expect("only")
	}
	if q.Offset == nil {
		q.Offset = p.offset()
	}
}

func (p *parser) offset() ast.Expr {
	offset := p.exprAfter("offset")
	if offset != nil && !p.Accept("rows") {
		p.Accept("row")
	}
	return offset
}

// setStandIns are arithmetic, since vitess has no INTERSECT, which binds tighter than the others.
var setStandIns = map[string]string{"union": "+", "except": "+", "intersect": "*"}

func (p *parser) setOperations() ast.Body {
	c := newChain[ast.Body](p)
	for c.addOperand(p.arm()); setStandIns[p.Peek().Key] != ""; c.addOperand(p.arm()) {
		word := p.Next()
		operation := &ast.SetOperation{At: ast.At{Pos: word.Pos}, Op: ast.SetOp(strings.ToUpper(word.Key))}
		if operation.All = p.Accept("all"); !operation.All {
			p.Accept("distinct")
		}
		operation.ByName = p.Accept("by", "name")
		c.addOperator(setStandIns[word.Key], func(left, right ast.Body) ast.Body {
			operation.Left, operation.Right = left, right
			return operation
		})
		p.CheckDepth(c.pos, len(c.parts)/2)
	}
	return c.nest(ofExpression)
}

// arm consumes an operand of a set operation.
func (p *parser) arm() ast.Body {
	switch at, key := p.At(), p.Peek().Key; key {
	case "(":
		q := p.queryInParentheses()
		if isBare(q) {
			return q.Body
		}
		return q
	case "select", "from":
		return p.selectBody()
	case "values":
		p.Next()
		return &ast.Values{At: at, Rows: list(p, p.valuesRow)}
	case "table":
		p.Next()
		return selectAll(at, &ast.TableName{Name: p.Name()})
	case "describe", "desc", "summarize", "show":
		return p.describe()
	case "pivot":
		return p.pivotStatement()
	case "unpivot":
		return p.unpivotStatement()
	case "insert", "update", "delete":
		p.Unsupported(strings.ToUpper(key) + " within a query")
	default:
		p.Unexpected("a query")
	}
	return nil
}

func (p *parser) valuesRow() []ast.Expr {
	return parenthesizedList(p, func() ast.Expr {
		if at := p.At(); p.Accept("default") {
			return &ast.Default{At: at}
		}
		return p.expr()
	})
}
