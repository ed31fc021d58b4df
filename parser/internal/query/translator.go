package query

import (
	"errors"
	"slices"
	"sort"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/sqlerr"
	_ "github.com/gsql/gsql/parser/internal/glogflags" // keeps vitess's flags out of the host
	"github.com/gsql/gsql/parser/internal/tokens"
)

// A query mostly runs to the statement's end, where there may be many short parts of the other kinds.
const fewWords, mostWords = 32, 4096

// Query consumes a query. Like Expr and From, it leaves any error in the cursor.
func Query(c *tokens.Cursor) *ast.Query {
	t := newTranslator(c, min(c.Left()*5/4+4, mostWords))
	t.query()
	defer t.checkAllLowered()
	return t.lowerQuery(t.parse())
}

// With consumes a WITH clause on its own.
func With(c *tokens.Cursor) ast.With {
	t, q := newTranslator(c, fewWords), &ast.Query{At: c.At()}
	t.note(q)
	t.with(&q.With)
	t.note(&selectNote{Select: &ast.Select{}})
	t.write("select")
	t.leaf(&ast.Star{})
	defer t.checkAllLowered()
	return t.lowerQuery(t.parse()).With
}

// Expr consumes an expression.
func Expr(c *tokens.Cursor) ast.Expr { return exprAbove(c, 0) }

// DefaultValue consumes a column's default, which ends before a NOT NULL.
func DefaultValue(c *tokens.Cursor) ast.Expr { return exprAbove(c, levelIs) }

func exprAbove(c *tokens.Cursor, floor level) ast.Expr {
	t := newTranslator(c, fewWords)
	t.write("select")
	t.exprAbove(floor)
	defer t.checkAllLowered()
	return t.lowerOnlyItem(t.parse())
}

// From consumes what may follow FROM.
func From(c *tokens.Cursor) ast.Table {
	t := newTranslator(c, fewWords)
	t.write("select * from")
	t.from()
	defer t.checkAllLowered()
	return t.lowerFrom(as[*sqlparser.Select](t, t.parse()).From)
}

// translator carries one piece of SQL through vitess.
type translator struct {
	*tokens.Cursor
	text    []byte
	origins []origin
	notes   []any      // those not yet lowered
	pos     sqlerr.Pos // of the last note taken that had one
}

// origin maps a word of the rewritten text to the token that was read last before it.
type origin struct{ offset, token int32 }

// newTranslator makes room for about that many words.
func newTranslator(c *tokens.Cursor, words int) *translator {
	return &translator{Cursor: c, text: make([]byte, 0, 4*words), origins: make([]origin, 0, words), notes: make([]any, 0, words*2/3)}
}

func (t *translator) write(word string) {
	t.origins = append(t.origins, origin{int32(len(t.text)), int32(max(t.Index()-1, 0))})
	t.text = append(append(t.text, word...), ' ')
}

// enclose puts parentheses round all that has been written from a word on.
func (t *translator) enclose(word int) {
	if t.Err() != nil {
		return
	}
	t.text = slices.Insert(t.text, int(t.origins[word].offset), '(')
	for i := word; i < len(t.origins); i++ {
		t.origins[i].offset++
	}
	t.write(")")
}

// pass consumes a keyword or symbol that MySQL reads alike, if it is next.
func (t *translator) pass(key string) bool {
	found := t.Accept(key)
	if found {
		t.write(key)
	}
	return found
}

func (t *translator) mustPass(key string) {
	t.Expect(key)
	t.write(key)
}

// list is Cursor.List, with the commas passed on.
func (t *translator) list(item func()) {
	first := true
	t.List(func() {
		if !first {
			t.write(",")
		}
		first = false
		item()
	})
}

func (t *translator) note(note any) { t.notes = append(t.notes, note) }

// leaf writes the identifier that stands for a note.
func (t *translator) leaf(note any) {
	t.note(note)
	t.write("x")
}

// grammar holds only the MySQL version for versioned comments, which the rewritten text never has.
var grammar sqlparser.Parser

// parse gives nil after any error.
func (t *translator) parse() sqlparser.Statement {
	if t.Err() != nil {
		return nil
	}
	reserveStack(false)
	parsed, err := grammar.ParseStrictDDL(string(t.text))
	if err == nil {
		return parsed
	}
	// The position counts from 1, and lies just past the word that did not fit.
	var located sqlparser.PositionedErr
	if errors.As(err, &located) && located.Pos <= len(t.text) {
		after := sort.Search(len(t.origins), func(i int) bool { return int(t.origins[i].offset) >= located.Pos-1 })
		t.Seek(int(t.origins[max(after-1, 0)].token))
	}
	t.Unexpected("")
	return nil
}

// take removes the next note, which must be a T.
func take[T any](t *translator) (note T) {
	if len(t.notes) > 0 {
		if note, ok := t.notes[0].(T); ok {
			if node, ok := t.notes[0].(ast.Node); ok {
				t.pos = node.Position()
			}
			t.notes = t.notes[1:]
			return note
		}
	}
	t.mismatch()
	return note
}

// takeNode is take for a pointer, which is usable even after an error.
func takeNode[T any](t *translator) *T {
	if node := take[*T](t); node != nil {
		return node
	}
	return new(T)
}

func noteIs[T any](t *translator) bool {
	if len(t.notes) == 0 {
		return false
	}
	_, ok := t.notes[0].(T)
	return ok
}

// as asserts the type of one of vitess's nodes. The result is usable even after an error.
func as[P *T, T any](t *translator, node sqlparser.SQLNode) P {
	if typed, ok := node.(P); ok {
		return typed
	}
	t.mismatch()
	return new(T)
}

func (t *translator) mismatch() {
	t.Fail(t.pos, sqlerr.Internal, "internal error: the parser could not match its tree with the text")
}

func (t *translator) checkAllLowered() {
	if len(t.notes) > 0 {
		t.mismatch()
	}
}

// carrier is the note of a call that stands for some other construct.
type carrier struct {
	result ast.Expr
	sinks  []func(ast.Expr) // one for each argument
}

// carry writes a carrier whose arguments body writes. It lowers to result.
func (t *translator) carry(result ast.Expr, body func(*carrier)) {
	c := &carrier{result: result}
	t.note(c)
	t.write("x (")
	body(c)
	t.write(")")
}

// beginArgument starts an argument of a carrier. The caller writes its expression.
func (t *translator) beginArgument(c *carrier, sink func(ast.Expr)) {
	if len(c.sinks) > 0 {
		t.write(",")
	}
	c.sinks = append(c.sinks, sink)
}

// argument consumes an expression, which lowering will hand to sink.
func (t *translator) argument(c *carrier, sink func(ast.Expr)) {
	t.beginArgument(c, sink)
	t.expr()
}

func into(field *ast.Expr) func(ast.Expr) { return func(e ast.Expr) { *field = e } }

func onto(list *[]ast.Expr) func(ast.Expr) { return func(e ast.Expr) { *list = append(*list, e) } }

func (t *translator) lowerCarrier(call *sqlparser.FuncExpr) ast.Expr {
	c := takeNode[carrier](t)
	if len(c.sinks) != len(call.Exprs) {
		t.mismatch()
		return nil
	}
	for i, argument := range call.Exprs {
		c.sinks[i](t.lowerExpr(argument))
	}
	return c.result
}
