package command

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/parser/internal/query"
	"github.com/gsql/gsql/parser/internal/typename"
)

func (r reader) createMacro(macro *ast.CreateMacro) ast.Statement {
	macro.IfNotExists, macro.Name = r.ifNotExists(macro.OrReplace), r.Name()
	start := r.Index()
	r.List(func() {
		var overload ast.Macro
		if !r.Accept("(", ")") {
			r.Parenthesized(func() { overload.Parameters = append(overload.Parameters, r.macroParameter()) })
		}
		if r.Expect("as"); r.Accept("table") {
			overload.Body = query.Query(r.Cursor)
		} else {
			overload.Body = query.Expr(r.Cursor)
		}
		macro.Overloads = append(macro.Overloads, overload)
	})
	macro.Text = r.Source(start)
	return macro
}

func (r reader) macroParameter() ast.MacroParameter {
	parameter := ast.MacroParameter{Name: r.Ident()}
	if !r.IsAny(",", ")", ":=", "=>") {
		parameter.Type = new(typename.Read(r.Cursor))
	}
	if r.Accept(":=") || r.Accept("=>") {
		parameter.Default = query.Expr(r.Cursor)
	}
	return parameter
}

func (r reader) prepare(at ast.At) ast.Statement {
	r.Next()
	prepare := &ast.Prepare{At: at, Name: r.Ident()}
	if r.Expect("as"); r.IsAny("prepare", "execute", "deallocate", "explain") {
		r.Unexpected("a statement to prepare")
	}
	prepare.Statement = r.statement()
	return prepare
}

func (r reader) execute(at ast.At) ast.Statement {
	if r.Next(); r.Peek().IsName() && r.Ahead(1).Key == "(" {
		return &ast.Execute{At: at, Call: query.TableCall(r.Cursor)}
	}
	return &ast.Execute{At: at, Call: &ast.Call{At: r.At(), Name: strings.ToLower(r.Ident().Name)}}
}

func (r reader) deallocate(at ast.At) ast.Statement {
	if r.Next(); r.Ahead(1).IsName() {
		r.Accept("prepare")
	}
	return &ast.Deallocate{At: at, Name: r.Ident()}
}

func (r reader) setVariable(at ast.At, reset bool) ast.Statement {
	set := &ast.SetVariable{At: at, Name: r.Label()}
	if !reset {
		if !r.Accept("to") {
			r.Expect("=")
		}
		set.Value = query.Expr(r.Cursor)
	}
	return set
}
