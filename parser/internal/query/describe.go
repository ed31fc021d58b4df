package query

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
)

// describe consumes DESCRIBE, SHOW or SUMMARIZE, and its subject.
func (p *parser) describe() ast.Body {
	defer p.Ascend()
	at := p.At()
	if !p.Descend(at.Pos) {
		return nil
	}
	if p.Next().Key == "summarize" {
		subject, _ := p.queryOrTable()
		return &ast.Summarize{At: at, Query: subject}
	}
	switch last := p.Ahead(1).Kind == lexer.End || p.Ahead(1).Key == ")"; {
	case p.AtClose() || p.Accept("all", "tables") || last && p.Accept("all"):
		return &ast.Show{At: at, What: ast.AllTables}
	case p.Accept("tables", "from"):
		return &ast.Show{At: at, What: ast.Tables, From: p.Name()}
	case last && p.IsAny("tables", "schemas", "databases"):
		return &ast.Show{At: at, What: ast.Listing(strings.ToUpper(p.Next().Key))}
	}
	describe := &ast.Describe{At: at}
	describe.Query, describe.Table = p.queryOrTable()
	return describe
}

// queryOrTable gives a table both as it is and as a query of all its columns.
func (p *parser) queryOrTable() (*ast.Query, ast.Table) {
	if !p.Accept("table") && Starts(p.Cursor) {
		return p.query(), nil
	}
	at, table := p.At(), p.from()
	return &ast.Query{At: at, Body: selectAll(at, table)}, table
}
