package query

import (
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/lexer"
	"github.com/gsql/gsql/parser/internal/typename"
)

// suffix is the note of ::, a subscript, a field or the like. It is given the operand.
type suffix func(operand ast.Expr)

// operand consumes a primary expression and its suffixes. With suffixes it is written as a tuple: the
// primary, then a carrier for each.
func (t *translator) operand() {
	defer t.Ascend()
	if !t.Descend(t.Peek().Pos) {
		return
	}
	opening := len(t.text)
	t.text = append(t.text, ' ')
	t.primary()
	if !t.atSuffix() {
		return
	}
	t.text[opening] = '('
	for t.atSuffix() {
		t.write(",")
		t.suffix()
	}
	t.write(")")
}

func (t *translator) atSuffix() bool { return t.IsAny("::", "[", ".") || t.Is("at", "time", "zone") }

func (t *translator) suffix() {
	at := t.At()
	switch {
	case t.Accept("::"):
		cast := &ast.Cast{At: at, Type: typename.Read(t.Cursor)}
		t.note(suffix(into(&cast.Operand)))
		t.leaf(cast)
	case t.Accept("["):
		t.subscript(at)
	case t.Accept("at", "time", "zone"):
		shift := call(at, "timezone", nil, nil)
		t.note(suffix(into(&shift.Args[1])))
		t.carry(shift, func(c *carrier) {
			t.beginArgument(c, into(&shift.Args[0]))
			t.primary()
		})
	case t.Ahead(2).Key == "(":
		// x.f(y) is f(x, y).
		t.Next()
		method := &ast.Call{At: t.At(), Args: []ast.Expr{nil}}
		t.note(suffix(func(operand ast.Expr) { method.Args[0] = operand }))
		t.call(method)
	default:
		t.Next()
		if t.Is("*") {
			t.Unsupported("expanding a struct with .*")
		}
		field := &ast.Field{At: at, Name: t.Label().Name}
		t.note(suffix(into(&field.Operand)))
		t.leaf(field)
	}
}

func (t *translator) subscript(at ast.At) {
	index, slice := &ast.Subscript{At: at}, &ast.Slice{At: at}
	t.note(suffix(func(operand ast.Expr) { index.Operand, slice.Operand = operand, operand }))
	t.carry(index, func(c *carrier) {
		if !t.Is(":") {
			t.argument(c, func(e ast.Expr) { index.Index, slice.From = e, e })
		}
		if t.Accept(":") {
			c.result = slice
			if !t.IsAny("]", ":") {
				t.argument(c, into(&slice.To))
			}
			if t.Is(":") {
				t.Unsupported("a slice with a step")
			}
		}
		t.Expect("]")
	})
}

func (t *translator) lowerSuffixes(tuple sqlparser.ValTuple) ast.Expr {
	operand := t.lowerExpr(tuple[0])
	for _, part := range tuple[1:] {
		defer t.Ascend()
		give := take[suffix](t)
		if !t.Descend(t.pos) {
			return nil
		}
		give(operand)
		operand = t.lowerExpr(part)
	}
	return operand
}

func (t *translator) primary() {
	token, at := t.Peek(), t.At()
	switch {
	case token.Kind == lexer.Number:
		t.leaf(number(at, t.Next().Text))
	case token.Kind == lexer.String:
		t.leaf(&ast.Literal{At: at, Kind: ast.String, Text: t.Next().Text})
	case token.Kind == lexer.Parameter:
		t.leaf(&ast.Parameter{At: at, Index: t.Next().Link})
	case t.atSubquery():
		t.subquery()
	case token.Key == "(":
		t.parenthesized()
	case token.Key == "[":
		t.listLiteral(at)
	case token.Key == "{":
		t.structLiteral(at)
	case token.Kind == lexer.Word && t.keywordPrimary(at):
	case t.atCall():
		t.call(&ast.Call{At: at})
	case !token.IsName():
		t.Unexpected("an expression")
	case token.Kind == lexer.Word && typename.StartsLiteral(t.Cursor):
		t.typedLiteral(at)
	default:
		t.leaf(t.column())
	}
}

// number is the literal that a number token spells.
func number(at ast.At, text string) *ast.Literal {
	kind := ast.Integer
	if strings.ContainsAny(text, "eE") {
		kind = ast.Float
	} else if strings.Contains(text, ".") {
		kind = ast.Decimal
	}
	return &ast.Literal{At: at, Kind: kind, Text: text}
}

// column consumes a dotted name, up to any part that is called.
func (t *translator) column() *ast.Column {
	column := &ast.Column{At: t.At(), Parts: []string{t.Ident().Name}}
	for t.Is(".") && t.Ahead(1).IsLabel() && t.Ahead(2).Key != "(" {
		t.Next()
		column.Parts = append(column.Parts, t.Next().Text)
	}
	return column
}

// keywordPrimary consumes an operand that a keyword introduces, if one is next.
func (t *translator) keywordPrimary(at ast.At) bool {
	called := t.Ahead(1).Key == "("
	switch key := t.Peek().Key; {
	case key == "null":
		t.Next()
		t.leaf(&ast.Literal{At: at, Kind: ast.Null})
	case key == "true" || key == "false":
		t.leaf(&ast.Literal{At: at, Kind: ast.Boolean, Text: t.Next().Key})
	case key == "case":
		t.caseExpr(at)
	case key == "exists" && called:
		t.note(&ast.Exists{At: at})
		t.mustPass("exists")
		t.queryInParentheses()
	case key == "array" && t.Ahead(1).Key == "[":
		t.Next()
		t.listLiteral(at)
	case key == "array" && called:
		t.Next()
		t.note(&ast.Subquery{At: at, Array: true})
		t.queryInParentheses()
	case key == "lambda":
		t.Unsupported("a lambda")
	case key == "map" && t.Ahead(1).Key == "{":
		t.Unsupported("a MAP literal")
	case key == "interval":
		return t.interval(at)
	default:
		return called && t.specialCall(at, key)
	}
	return true
}

func (t *translator) typedLiteral(at ast.At) {
	cast := &ast.Cast{At: at, Type: typename.Read(t.Cursor)}
	cast.Operand = &ast.Literal{At: t.At(), Kind: ast.String, Text: t.String("a value")}
	t.leaf(cast)
}

func (t *translator) subquery() {
	t.note(&ast.Subquery{At: t.At()})
	t.queryInParentheses()
}

// parenthesized consumes (a) or a row, (a, b).
func (t *translator) parenthesized() {
	if !t.groupHasComma(0) {
		t.mustPass("(")
		t.expr()
		t.mustPass(")")
		return
	}
	row := &ast.Row{At: t.At()}
	t.carry(row, func(c *carrier) {
		t.Parenthesized(func() { t.argument(c, onto(&row.Items)) })
		if len(c.sinks) == 1 {
			c.sinks[0] = into(&c.result)
		}
	})
}

// groupHasComma looks into the parentheses that open at that distance.
func (t *translator) groupHasComma(distance int) bool {
	defer t.Seek(t.Index())
	for t.Seek(t.Index() + distance + 1); !t.AtClose() && !t.Is(","); {
		t.Skip()
	}
	return t.Is(",")
}

func (t *translator) listLiteral(at ast.At) {
	list := &ast.List{At: at}
	t.carry(list, func(c *carrier) {
		if t.Expect("["); !t.Is("]") {
			sink := onto(&list.Items)
			t.List(func() { t.argument(c, sink) })
		}
		if t.Is("for") {
			t.Unsupported("a list comprehension")
		}
		t.Expect("]")
	})
}

func (t *translator) structLiteral(at ast.At) {
	record := &ast.Struct{At: at}
	t.carry(record, func(c *carrier) {
		t.Expect("{")
		t.List(func() {
			name := t.Label()
			t.Expect(":")
			t.argument(c, ontoNamed(&record.Fields, name))
		})
		t.Expect("}")
	})
}

func ontoNamed(list *[]ast.NamedExpr, name ast.Ident) func(ast.Expr) {
	return func(e ast.Expr) { *list = append(*list, ast.NamedExpr{Name: name, Value: e}) }
}

func (t *translator) caseExpr(at ast.At) {
	t.note(&ast.Case{At: at})
	if t.mustPass("case"); !t.Is("when") {
		t.expr()
	}
	for t.pass("when") || t.pass("then") || t.pass("else") {
		t.expr()
	}
	t.mustPass("end")
}

func (t *translator) lowerCase(from *sqlparser.CaseExpr) ast.Expr {
	e := takeNode[ast.Case](t)
	if from.Expr != nil {
		e.Operand = t.lowerExpr(from.Expr)
	}
	for _, when := range from.Whens {
		e.Whens = append(e.Whens, ast.When{Condition: t.lowerExpr(when.Cond), Result: t.lowerExpr(when.Val)})
	}
	if from.Else != nil {
		e.Else = t.lowerExpr(from.Else)
	}
	return e
}
