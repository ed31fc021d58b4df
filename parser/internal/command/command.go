// Package command reads each kind of statement from its tokens, and hands the queries, tables and
// expressions within it to package query.
package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/parser/internal/query"
	"github.com/gsql/gsql/parser/internal/tokens"
)

// Parse reads the cursor's whole statement.
func Parse(c *tokens.Cursor) (ast.Statement, error) {
	statement := reader{c}.statement()
	if !c.AtEnd() {
		c.Unexpected("")
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	return statement, nil
}

type reader struct{ *tokens.Cursor }

func (r reader) statement() ast.Statement {
	at := r.At()
	var with ast.With
	if r.Is("with") && r.changeFollows() {
		with = query.With(r.Cursor)
	}
	switch verb := r.Peek().Key; verb {
	case "select", "with", "from", "values", "table", "(", "describe", "desc", "show", "summarize", "pivot", "unpivot":
		return query.Query(r.Cursor)
	case "create":
		return r.create(at)
	case "drop":
		return r.drop(at)
	case "alter":
		return r.alter(at)
	case "comment":
		return r.comment(at)
	case "analyze", "analyse", "vacuum":
		return r.analyze(at)
	case "insert":
		return r.insert(at, with)
	case "update":
		return r.update(at, with)
	case "delete":
		return r.delete(at, with)
	case "merge":
		return r.merge(at, with)
	case "truncate":
		r.Next()
		r.Accept("table")
		return &ast.Delete{At: at, Table: &ast.TableName{Name: r.Name()}}
	case "copy":
		return r.copy(at)
	case "set", "reset":
		return r.set(at)
	case "explain":
		return r.explain(at)
	case "begin", "start", "commit", "end", "rollback", "abort":
		return r.transaction(at)
	case "attach":
		return r.attach(at)
	case "detach":
		return r.detach(at)
	case "use":
		r.Next()
		return &ast.Use{At: at, Name: r.Name()}
	case "checkpoint", "force":
		return r.checkpoint(at)
	case "export":
		return r.export(at)
	case "import":
		r.Expect("import", "database")
		return &ast.Import{At: at, Path: r.String("a folder's path")}
	case "pragma":
		return r.pragma(at)
	case "call":
		r.Next()
		if !r.Peek().IsName() || r.Ahead(1).Key != "(" {
			r.Unexpected("a table function")
		}
		return selectFrom(at, query.Table(r.Cursor), nil)
	case "prepare":
		return r.prepare(at)
	case "execute":
		return r.execute(at)
	case "deallocate":
		return r.deallocate(at)
	case "grant", "install", "load", "revoke", "savepoint":
		r.Refuse(verb)
	default:
		r.Unexpected("a statement")
	}
	return nil
}

func (r reader) set(at ast.At) ast.Statement {
	set := &ast.Set{At: at, Reset: r.Next().Key == "reset"}
	if r.IsAny("global", "session") && r.Ahead(1).IsName() {
		r.Next()
	}
	if r.Ahead(1).IsLabel() && r.Ahead(1).Key != "to" && r.Accept("variable") {
		return r.setVariable(at, set.Reset)
	}
	isZone := r.Is("time", "zone")
	if set.Name = r.Ident(); isZone {
		set.Name.Name += r.Next().Text
	}
	if set.Reset = set.Reset || isZone && r.Accept("local"); set.Reset {
		return set
	}
	if !isZone && !r.Accept("to") {
		r.Expect("=")
	}
	switch kind := r.Peek().Kind; {
	case r.Accept("default"):
		set.Reset = true
	case r.Is("-") && r.Ahead(1).Kind == lexer.Number:
		set.Value = r.Next().Text + r.Next().Text
	case kind == lexer.String || kind == lexer.Number || r.Peek().IsLabel():
		set.Value = r.Next().Text
	default:
		r.Unexpected("a value")
	}
	return set
}

func (r reader) explain(at ast.At) ast.Statement {
	r.Next()
	explain := &ast.Explain{At: at, Analyze: r.Accept("analyze") || r.Accept("analyse") || r.Accept("(", "analyze", ")")}
	switch {
	case r.Is("explain"):
		r.Unexpected("a statement to explain")
	case r.Is("(") && !query.Starts(r.Cursor):
		r.Unsupported("EXPLAIN with options")
	}
	explain.Statement = r.statement()
	return explain
}

// selectFrom selects the named columns of a table, or all if none is named.
func selectFrom(at ast.At, table ast.Table, columns []ast.Ident) *ast.Query {
	body := &ast.Select{At: at, From: table}
	for _, column := range columns {
		body.Items = append(body.Items, ast.SelectItem{Expr: &ast.Column{At: column.At, Parts: []string{column.Name}}})
	}
	if len(columns) == 0 {
		body.Items = []ast.SelectItem{{Expr: &ast.Star{At: at}}}
	}
	return &ast.Query{At: at, Body: body}
}
