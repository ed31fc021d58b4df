package query

import (
	"strconv"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
)

func (p *parser) atStar() bool {
	distance := 0
	for p.Ahead(distance).IsLabel() && p.Ahead(distance+1).Key == "." {
		distance += 2
	}
	return p.Ahead(distance).Key == "*"
}

func (p *parser) star() *ast.Star {
	star := &ast.Star{At: p.At()}
	for !p.Accept("*") && p.Peek().Kind != lexer.End {
		star.Table = append(star.Table, p.Next().Text)
		p.Next()
	}
	if p.Accept("exclude") || p.Is("except", "(") && !startsAt(p.Cursor, 2) && p.Accept("except") {
		star.Exclude = oneOrParenthesized(p, p.column)
	}
	if p.Accept("replace") {
		star.Replace = namedItems(p, p.expr)
	}
	if p.Accept("rename") {
		star.Rename = namedItems(p, func() ast.Expr { return p.column() })
	}
	return star
}

// namedItems consumes x AS a, or (x AS a, y AS b).
func namedItems(p *parser, value func() ast.Expr) []ast.SelectItem {
	return oneOrParenthesized(p, func() ast.SelectItem {
		item := ast.SelectItem{Expr: value()}
		p.Expect("as")
		item.Alias = p.Label()
		return item
	})
}

// columnsOperand consumes an operand that stands for columns without naming them, if one is next.
func (p *parser) columnsOperand(at ast.At) ast.Expr {
	switch {
	case p.Is("*", "columns", "(") && p.Accept("*"):
		return &ast.Unpack{At: at, Operand: p.primary()}
	case p.atStar():
		return p.star()
	case p.Accept("columns", "("):
		defer p.Expect(")")
		return &ast.Columns{At: at, Selector: p.expr()}
	case p.Accept("unpack", "("):
		defer p.Expect(")")
		return &ast.Unpack{At: at, Operand: p.expr()}
	case p.Accept("#"):
		number, err := strconv.Atoi(p.Peek().Text)
		if err != nil || p.Peek().Kind != lexer.Number {
			p.Unexpected("a column's number")
		}
		p.Next()
		return &ast.ColumnNumber{At: at, Number: number}
	}
	return nil
}

// starAsColumns consumes an expression. One that starts with a star, as * LIKE 'a%' does, selects columns.
func (p *parser) starAsColumns() ast.Expr {
	if at := p.At(); p.atStar() && !p.Is("*", "columns") {
		return &ast.Columns{At: at, Selector: p.expr()}
	}
	return p.expr()
}
