package query

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// lambda consumes LAMBDA, its parameters and its body.
func (p *parser) lambda(at ast.At) ast.Expr {
	p.Expect("lambda")
	parameters := p.lambdaParameters()
	p.Expect(":")
	return &ast.Lambda{At: at, Parameters: parameters, Body: p.expr()}
}

func (p *parser) lambdaParameters() []string {
	var names []string
	for more := true; more; more = p.Accept(",") {
		name := p.Ident()
		if slices.ContainsFunc(names, func(earlier string) bool { return strings.EqualFold(earlier, name.Name) }) {
			p.Fail(name.Pos, sqlerr.Name, "two parameters are named %q", name.Name)
		}
		names = append(names, name.Name)
	}
	return names
}

// takesLambda holds the functions whose second argument is a lambda. Only there is x -> y one, and not a JSON path.
var takesLambda = map[string]bool{
	"list_transform": true, "array_transform": true, "list_apply": true, "array_apply": true, "apply": true,
	"list_filter": true, "array_filter": true, "filter": true, "list_reduce": true, "array_reduce": true, "reduce": true,
}

// arrowLambda consumes x -> body or (x, y) -> body. It gives nil if neither is next.
func (p *parser) arrowLambda() ast.Expr {
	start, at := p.Index(), p.At()
	p.Skip()
	isLambda := p.Is("->")
	if p.Seek(start); !isLambda {
		return nil
	}
	defer p.endNode(p.beginNode())
	e := &ast.Lambda{At: at}
	if p.Accept("(") {
		e.Parameters = p.lambdaParameters()
		p.Expect(")")
	} else {
		e.Parameters = []string{p.Ident().Name}
	}
	p.Expect("->")
	e.Body = p.expr()
	return e
}

// comprehension consumes what follows the result in [result FOR x IN list IF condition].
func (p *parser) comprehension(at ast.At, result ast.Expr) ast.Expr {
	p.Expect("for")
	parameters := p.lambdaParameters()
	over := func(name string, list, body ast.Expr) ast.Expr {
		p.grow()
		return call(at, name, list, &ast.Lambda{At: at, Parameters: parameters, Body: body})
	}
	p.Expect("in")
	list := p.expr()
	switch {
	case !p.Accept("if"):
		return over("list_transform", list, result)
	case len(parameters) == 1:
		return over("list_transform", over("list_filter", list, p.expr()), result)
	}
	// A filter would change the positions. So each element gives a list of its result, or NULL, which flatten drops.
	kept := &ast.Case{At: at, Whens: []ast.When{{Condition: p.expr(), Result: &ast.List{At: at, Items: []ast.Expr{result}}}}}
	return call(at, "flatten", over("list_transform", list, kept))
}

// mapLiteral consumes MAP {key: value, ...}.
func (p *parser) mapLiteral(at ast.At) ast.Expr {
	keys, values := &ast.List{At: at}, &ast.List{At: at}
	if p.Expect("map", "{"); !p.Is("}") {
		p.List(func() {
			keys.Items = append(keys.Items, p.expr())
			p.Expect(":")
			values.Items = append(values.Items, p.expr())
		})
	}
	p.Expect("}")
	return call(at, "map", keys, values)
}
