package query

import (
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/parser/internal/typename"
)

// operand consumes a primary expression and its suffixes, which bind tighter than any operator.
func (p *parser) operand() ast.Expr {
	defer p.Ascend()
	if !p.Descend(p.Peek().Pos) {
		return nil
	}
	operand := p.primary()
	for p.IsAny("::", "[", ".", "!", "collate") || p.Is("at", "time", "zone") {
		operand = p.suffix(operand)
		p.grow()
	}
	return operand
}

func (p *parser) suffix(operand ast.Expr) ast.Expr {
	at := p.At()
	switch {
	case p.Accept("::"):
		return &ast.Cast{At: at, Operand: operand, Type: typename.Read(p.Cursor)}
	case p.Accept("["):
		return p.subscript(at, operand)
	case p.Accept("!"):
		return call(at, "factorial", operand)
	case p.Accept("collate"):
		return &ast.Collate{At: at, Operand: operand, Collation: typename.Collation(p.Cursor)}
	case p.Accept("at", "time", "zone"):
		return call(at, "timezone", p.primary(), operand)
	}
	p.Expect(".")
	if p.Ahead(1).Key == "(" {
		return p.call(operand) // x.f(y) is f(x, y).
	}
	if p.Accept("*") {
		return call(at, "unnest", operand)
	}
	return &ast.Field{At: at, Operand: operand, Name: p.Label().Name}
}

func (p *parser) subscript(at ast.At, operand ast.Expr) ast.Expr {
	defer p.Expect("]")
	slice := &ast.Slice{At: at, Operand: operand}
	if !p.IsAny(":", "::") {
		slice.From = p.expr()
	}
	switch {
	case p.Accept("::"), p.Accept(":", "-", ":"), p.Accept(":", ":"): // a dash stands for no bound
	case !p.Accept(":"):
		return &ast.Subscript{At: at, Operand: operand, Index: slice.From}
	case p.Is("]"):
	default:
		if slice.To = p.expr(); !p.Accept(":") {
			return slice
		}
	}
	if !p.Is("]") {
		slice.Step = p.expr()
	}
	return slice
}

func (p *parser) primary() ast.Expr {
	if p.Is("(") && !p.atSubquery() {
		return p.parenthesized()
	}
	defer p.endNode(p.beginNode())
	token, at := p.Peek(), p.At()
	switch token.Kind {
	case lexer.Number:
		return number(at, p.Next().Text)
	case lexer.String:
		return &ast.Literal{At: at, Kind: ast.String, Text: p.Next().Text}
	case lexer.Parameter:
		parameter := &ast.Parameter{At: at, Index: p.Next().Link}
		if name := token.Text[1:]; name != "" && name[0] > '9' {
			parameter.Name = strings.ToLower(name)
		}
		return parameter
	}
	if columns := p.columnsOperand(at); columns != nil {
		return columns
	}
	if special := p.specialPrimary(at); special != nil {
		return special
	}
	switch {
	case p.atCall():
		return p.call()
	case !token.IsName():
		p.Unexpected("an expression")
		return nil
	case token.Kind == lexer.Word && typename.StartsLiteral(p.Cursor):
		return p.typedLiteral(at, typename.Read(p.Cursor))
	}
	return p.column()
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
func (p *parser) column() *ast.Column {
	column := &ast.Column{At: p.At(), Parts: []string{p.Ident().Name}}
	for p.Is(".") && p.Ahead(1).IsLabel() && p.Ahead(2).Key != "(" {
		p.Next()
		column.Parts = append(column.Parts, p.Next().Text)
	}
	return column
}

// specialPrimary consumes an operand that a bracket or a keyword introduces, if one is next.
func (p *parser) specialPrimary(at ast.At) ast.Expr {
	switch key, after := p.Peek().Key, p.Ahead(1).Key; {
	case key == "(":
		return &ast.Subquery{At: at, Query: p.queryInParentheses()}
	case key == "[" || key == "array" && after == "[":
		return p.listLiteral(at)
	case key == "{":
		return p.structLiteral(at)
	case p.Accept("@"):
		return call(at, "abs", p.exprAbove(levelOther))
	case p.Accept("null"):
		return &ast.Literal{At: at, Kind: ast.Null}
	case key == "true" || key == "false":
		return &ast.Literal{At: at, Kind: ast.Boolean, Text: p.Next().Key}
	case p.Accept("case"):
		return p.caseExpr(at)
	case after == "(" && p.Accept("exists"):
		return &ast.Exists{At: at, Query: p.queryInParentheses()}
	case after == "(" && p.Accept("array"):
		return &ast.Subquery{At: at, Array: true, Query: p.queryInParentheses()}
	case key == "lambda":
		return p.lambda(at)
	case key == "map" && after == "{":
		return p.mapLiteral(at)
	case key == "interval":
		return p.interval(at)
	case after == "(":
		return p.specialCall(at, key)
	}
	return nil
}

// typedLiteral consumes the string after a type's name.
func (p *parser) typedLiteral(at ast.At, t types.Type) ast.Expr {
	return &ast.Cast{At: at, Type: t, Operand: &ast.Literal{At: p.At(), Kind: ast.String, Text: p.String("a value")}}
}

// parenthesized consumes (a) or a row, (a, b).
func (p *parser) parenthesized() ast.Expr {
	at, items := p.At(), parenthesizedList(p, p.expr)
	if len(items) == 1 {
		return items[0]
	}
	p.grow()
	return &ast.Row{At: at, Items: items}
}

func (p *parser) listLiteral(at ast.At) ast.Expr {
	literal := &ast.List{At: at}
	p.Accept("array")
	if p.Expect("["); !p.Is("]") {
		literal.Items = list(p, p.expr)
	}
	defer p.Expect("]")
	if len(literal.Items) == 1 && p.Is("for") {
		return p.comprehension(at, literal.Items[0])
	}
	return literal
}

func (p *parser) structLiteral(at ast.At) ast.Expr {
	p.Expect("{")
	fields := list(p, func() ast.NamedExpr {
		name := p.Label()
		p.Expect(":")
		return ast.NamedExpr{Name: name, Value: p.expr()}
	})
	p.Expect("}")
	return &ast.Struct{At: at, Fields: fields}
}

// caseFollowers lists the keywords of CASE that may follow each one.
var caseFollowers = map[string][]string{"case": {"when"}, "when": {"then"}, "then": {"when", "else", "end"}, "else": {"end"}}

// caseExpr consumes what follows CASE.
func (p *parser) caseExpr(at ast.At) ast.Expr {
	e := &ast.Case{At: at}
	if !p.Is("when") {
		e.Operand = p.expr()
	}
	var condition ast.Expr
	for previous := "case"; ; {
		if !p.IsAny(caseFollowers[previous]...) {
			p.misplaced(p.Index())
		}
		switch previous = p.Peek().Key; {
		case p.Accept("when"):
			condition = p.expr()
		case p.Accept("then"):
			e.Whens = append(e.Whens, ast.When{Condition: condition, Result: p.expr()})
		case p.Accept("else"):
			e.Else = p.expr()
		default:
			p.Expect("end")
			return e
		}
	}
}
