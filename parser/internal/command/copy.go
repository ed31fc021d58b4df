package command

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/parser/internal/query"
)

func (r reader) copy(at ast.At) ast.Statement {
	if r.Next(); r.Accept("from", "database") {
		return r.copyDatabase(at)
	}
	if r.Accept("(") {
		rows := query.Query(r.Cursor)
		r.Expect(")", "to")
		return &ast.CopyTo{At: at, Query: rows, Path: query.Path(r.Cursor), Options: r.copyOptions()}
	}
	table, columns := r.Name(), r.Idents()
	if r.Accept("from") {
		return &ast.CopyFrom{At: at, Table: table, Columns: columns, Path: query.Path(r.Cursor), Options: r.copyOptions()}
	}
	if !r.Accept("to") {
		r.Unexpected("TO or FROM")
	}
	rows := selectFrom(table.At, &ast.TableName{Name: table}, columns)
	return &ast.CopyTo{At: at, Query: rows, Path: query.Path(r.Cursor), Options: r.copyOptions()}
}

func (r reader) copyOptions() (options []ast.NamedExpr) {
	r.Accept("with")
	if !r.Is("(") {
		return r.bareCopyOptions()
	}
	r.Parenthesized(func() {
		name := r.optionName()
		r.Accept("=")
		options = append(options, ast.NamedExpr{Name: name, Value: r.optionValue()})
	})
	return options
}

// bareCopyOptions consumes PostgreSQL's older form: CSV HEADER DELIMITER ';'.
func (r reader) bareCopyOptions() (options []ast.NamedExpr) {
	for r.IsAny("csv", "header", "delimiter", "null", "quote", "escape") {
		option := ast.NamedExpr{Name: r.optionName()}
		switch at := option.Name.At; option.Name.Name {
		case "csv":
			option.Name.Name, option.Value = "format", &ast.Literal{At: at, Kind: ast.String, Text: "csv"}
		case "header":
			option.Value = &ast.Literal{At: at, Kind: ast.Boolean, Text: "true"}
		default:
			r.Accept("as")
			option.Value = &ast.Literal{At: r.At(), Kind: ast.String, Text: r.String("a value")}
		}
		options = append(options, option)
	}
	return options
}

func (r reader) optionName() ast.Ident {
	name := r.Label()
	name.Name = strings.ToLower(name.Name)
	return name
}

func (r reader) optionValue() ast.Expr {
	at := r.At()
	switch {
	case r.IsAny(",", ")"):
		return &ast.Literal{At: at, Kind: ast.Boolean, Text: "true"}
	case r.Is("("):
		list := &ast.List{At: at}
		r.Parenthesized(func() { list.Items = append(list.Items, r.optionValue()) })
		return list
	case r.Is("*"), r.Peek().IsLabel() && !r.IsAny("true", "false"):
		return &ast.Literal{At: at, Kind: ast.String, Text: r.Next().Text}
	}
	return query.Expr(r.Cursor)
}
