package query

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/parser/internal/tokens"
)

// Query consumes a query. Like the functions below, it leaves any error in the cursor.
func Query(c *tokens.Cursor) *ast.Query { return read(c, (*parser).query) }

// With consumes a WITH clause on its own.
func With(c *tokens.Cursor) ast.With { return read(c, (*parser).with) }

// From consumes what may follow FROM.
func From(c *tokens.Cursor) ast.Table { return read(c, (*parser).from) }

// Table consumes one table, with no joins outside parentheses.
func Table(c *tokens.Cursor) ast.Table { return read(c, (*parser).table) }

// SelectItem consumes an expression with any alias, or a star.
func SelectItem(c *tokens.Cursor) ast.SelectItem { return read(c, (*parser).selectItem) }

// Expr consumes an expression.
func Expr(c *tokens.Cursor) ast.Expr { return read(c, (*parser).expr) }

// Path consumes a file's path: a string, a parameter, or an expression in parentheses.
func Path(c *tokens.Cursor) ast.Expr {
	if kind := c.Peek().Kind; kind != lexer.String && kind != lexer.Parameter && !c.Is("(") {
		c.Unexpected("a path in single quotes")
	}
	return read(c, (*parser).primary)
}

// TableCall consumes a name and its arguments.
func TableCall(c *tokens.Cursor) *ast.Call { return read(c, (*parser).tableCall) }

// DefaultValue consumes a column's default, which ends before a NOT NULL.
func DefaultValue(c *tokens.Cursor) ast.Expr {
	return read(c, func(p *parser) ast.Expr { return p.exprAbove(levelIs) })
}

// parser reads one piece of SQL. After an error its methods may return nil, or a tree with holes.
type parser struct {
	*tokens.Cursor
	shapes     shapes
	spareParts []part[ast.Expr] // the last expression's room, for the next
	postponed  func()

	// height is that of the tallest tree read so far within the current node. The depth of recursion cannot
	// enforce tokens.MaxDepth, since an operand sinks a level with each operator that follows it.
	height int
}

func read[T any](c *tokens.Cursor, part func(*parser) T) T {
	p := &parser{Cursor: c}
	result := part(p)
	if p.postponed != nil {
		p.postponed()
	}
	return result
}

// postpone keeps an error about the order of words until all else has been read. Such an error often only
// echoes a mistake that is about to get a clearer message, as in CASE WHEN a b END.
func (p *parser) postpone(fail func()) {
	if p.postponed == nil {
		p.postponed = fail
	}
}

// misplaced postpones a syntax error at a token.
func (p *parser) misplaced(token int) {
	p.postpone(func() {
		p.Seek(token)
		p.Unexpected("")
	})
}

// beginNode starts a node that may nest without limit. It returns the height of the node's earlier
// siblings, for endNode.
func (p *parser) beginNode() (siblings int) {
	siblings, p.height = p.height, 0
	return siblings
}

func (p *parser) endNode(siblings int) {
	p.grow()
	p.height = max(p.height, siblings)
}

// grow counts a new node above all that has been read within the current one.
func (p *parser) grow() {
	p.height++
	p.CheckDepth(p.Peek().Pos, p.height)
}

// list consumes items between commas.
func list[T any](p *parser, item func() T) (items []T) {
	p.List(func() { items = append(items, item()) })
	return items
}

// parenthesizedList consumes a list in parentheses.
func parenthesizedList[T any](p *parser, item func() T) (items []T) {
	p.Parenthesized(func() { items = append(items, item()) })
	return items
}

// exprAfter consumes a keyword and an expression, if the keyword is next.
func (p *parser) exprAfter(keyword string) ast.Expr {
	if !p.Accept(keyword) {
		return nil
	}
	return p.expr()
}
