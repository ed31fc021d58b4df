package tokens

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// MaxDepth bounds the depth of a syntax tree, and so the recursion of all that walks one.
const MaxDepth = 10_000

// Cursor walks a statement's tokens. It keeps the first error and from then on sees no more tokens,
// so callers need not check after each step.
type Cursor struct {
	source string
	tokens []Token // tokens[end] is the End token
	index  int
	end    int
	depth  int
	err    *sqlerr.Error
}

// Err is the first failure, if any.
func (c *Cursor) Err() error {
	if c.err == nil {
		return nil
	}
	return c.err
}

// Fail records an error, unless there is one already.
func (c *Cursor) Fail(pos sqlerr.Pos, kind sqlerr.Kind, format string, args ...any) {
	if c.err == nil {
		c.err = sqlerr.At(pos, kind, format, args...)
	}
}

// Hint adds advice to the error just recorded.
func (c *Cursor) Hint(hint string) { c.err.Hint = hint }

// Unsupported refuses a construct that starts at the next token.
func (c *Cursor) Unsupported(construct string) {
	c.Fail(c.Peek().Pos, sqlerr.Unsupported, "%s is not supported", construct)
}

// Refuse calls Unsupported if the next tokens are these words.
func (c *Cursor) Refuse(words ...string) {
	if c.Is(words...) {
		c.Unsupported(strings.ToUpper(strings.Join(words, " ")))
	}
}

// Unexpected records a syntax error at the next token. Expected says what would fit, or is empty.
func (c *Cursor) Unexpected(expected string) {
	if expected != "" {
		expected = ": expected " + expected
	}
	token := c.Peek()
	if token.Kind == lexer.End {
		c.Fail(token.Pos, sqlerr.Syntax, "syntax error at end of input%s", expected)
		return
	}
	c.failNear(token.Pos, c.source[token.Pos-1:c.endOffset(c.index)], expected)
}

func (c *Cursor) failNear(pos sqlerr.Pos, text, detail string) {
	c.Fail(pos, sqlerr.Syntax, "syntax error at or near %.60q%s", text, detail)
}

func (c *Cursor) endOffset(index int) int {
	return lexer.Next(c.source, int(c.tokens[index].Pos)-1).End
}

// Descend counts one level of recursion, which Ascend gives back. It fails past MaxDepth.
func (c *Cursor) Descend(pos sqlerr.Pos) bool {
	c.depth++
	return c.CheckDepth(pos, c.depth)
}

// CheckDepth fails past MaxDepth, and reports whether there is still no error.
func (c *Cursor) CheckDepth(pos sqlerr.Pos, depth int) bool {
	if depth > MaxDepth {
		c.Fail(pos, sqlerr.Resource, "the statement is nested or chained more than %d deep", MaxDepth)
	}
	return c.err == nil
}

// Ascend undoes Descend.
func (c *Cursor) Ascend() { c.depth-- }

// Index is the cursor's place, for Seek and Source.
func (c *Cursor) Index() int { return c.index }

// Seek moves to a place.
func (c *Cursor) Seek(index int) { c.index = index }

// Source is the user's text from a place up to the cursor.
func (c *Cursor) Source(from int) string {
	if c.err != nil || from >= c.index {
		return ""
	}
	return c.source[c.tokens[from].Pos-1 : c.endOffset(c.index-1)]
}

// Peek is the next token.
func (c *Cursor) Peek() *Token { return c.Ahead(0) }

// Ahead is the token that many after the next.
func (c *Cursor) Ahead(distance int) *Token {
	if c.err != nil {
		return &c.tokens[c.end]
	}
	return &c.tokens[min(c.index+distance, c.end)]
}

// At is the position of the next token.
func (c *Cursor) At() ast.At { return ast.At{Pos: c.Peek().Pos} }

// AtEnd reports that no token is left.
func (c *Cursor) AtEnd() bool { return c.Peek().Kind == lexer.End }

// AtClose reports a closing bracket, or the end.
func (c *Cursor) AtClose() bool { return c.AtEnd() || c.IsAny(")", "]", "}") }

// Next consumes a token.
func (c *Cursor) Next() *Token {
	token := c.Peek()
	c.index = min(c.index+1, c.end)
	return token
}

// Skip consumes a token, or a whole bracketed group.
func (c *Cursor) Skip() {
	if token := c.Next(); token.Kind == lexer.Symbol {
		c.index += token.Link
	}
}

// Is reports whether the next tokens have these keys.
func (c *Cursor) Is(keys ...string) bool {
	for i, key := range keys {
		if c.Ahead(i).Key != key {
			return false
		}
	}
	return true
}

// IsAny reports whether the next token has one of these keys.
func (c *Cursor) IsAny(keys ...string) bool {
	next := c.Peek().Key
	for _, key := range keys {
		if next == key {
			return true
		}
	}
	return false
}

// Accept consumes the next tokens if they have these keys.
func (c *Cursor) Accept(keys ...string) bool {
	found := c.Is(keys...)
	if found {
		c.index += len(keys)
	}
	return found
}

// Expect consumes tokens that must have these keys.
func (c *Cursor) Expect(keys ...string) {
	for _, key := range keys {
		switch {
		case c.Accept(key):
		case key[0] >= 'a' && key[0] <= 'z':
			c.Unexpected(strings.ToUpper(key))
		default:
			c.Unexpected(`"` + key + `"`)
		}
	}
}

// List reads items between commas. A comma may trail.
func (c *Cursor) List(item func()) {
	item()
	for c.Accept(",") && !c.atListEnd() {
		item()
	}
}

func (c *Cursor) atListEnd() bool {
	return c.AtClose() || c.IsAny("from", "where", "group", "having", "window", "qualify", "order", "limit", "offset",
		"fetch", "union", "intersect", "except", "returning", "on")
}

// Parenthesized reads a List in parentheses.
func (c *Cursor) Parenthesized(item func()) {
	c.Expect("(")
	c.List(item)
	c.Expect(")")
}
