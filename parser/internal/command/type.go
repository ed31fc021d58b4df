package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/parser/internal/query"
	"github.com/gsql/gsql/parser/internal/typename"
)

func (r reader) createType(created *ast.CreateType) ast.Statement {
	created.IfNotExists, created.Name = r.ifNotExists(created.OrReplace), r.Name()
	r.Expect("as")
	if r.Is("enum", "(") && r.Ahead(2).Kind != lexer.String && r.Ahead(2).Key != ")" {
		r.Next()
		r.Expect("(")
		created.Labels = query.Query(r.Cursor)
		r.Expect(")")
	} else {
		created.Type = typename.Read(r.Cursor)
	}
	return created
}
