package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/parser/internal/query"
)

func (r reader) refusePersistentSecret() {
	if r.Is("persistent", "secret") {
		r.Unsupported("a PERSISTENT secret")
		r.Hint("gsql stores no credentials. Keep them in ~/.aws/credentials.")
	}
}

func (r reader) createSecret(secret *ast.CreateSecret) ast.Statement {
	if secret.IfNotExists = r.ifNotExists(secret.OrReplace); !r.Is("(") {
		secret.Name = r.Ident()
	}
	r.Parenthesized(func() {
		option := ast.NamedExpr{Name: r.optionName()}
		// A word alone is text, but one may also start an expression, as getenv and MAP do.
		if next := r.Ahead(1).Key; r.Peek().Kind == lexer.Word && next != "," && next != ")" {
			option.Value = query.Expr(r.Cursor)
		} else {
			option.Value = r.optionValue()
		}
		secret.Options = append(secret.Options, option)
	})
	return secret
}
