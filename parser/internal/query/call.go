package query

import (
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/typename"
)

func (p *parser) atCall() bool {
	return p.Ahead(1).Key == "(" && (p.Peek().IsName() || p.IsAny("left", "right", "glob"))
}

// call consumes a function's name, its arguments and the clauses after them. In x.f(y), x is the receiver.
func (p *parser) call(receiver ...ast.Expr) *ast.Call {
	e := call(p.At(), strings.ToLower(p.Label().Name), receiver...)
	if len(receiver) > 0 {
		_, e.Dotted = receiver[0].(*ast.Column)
	}
	p.Expect("(")
	p.callArguments(e)
	p.Expect(")")
	p.withinGroup(e)
	if p.Accept("filter", "(") {
		p.Accept("where")
		e.Filter = p.expr()
		p.Expect(")")
	}
	// With no OVER after them the words belong to an outer call, as in lag(abs(x) IGNORE NULLS).
	hasInput := len(e.Args)+len(e.Named)+len(e.OrderBy) > len(receiver) || e.Filter != nil
	if p.Ahead(2).Key == "over" && hasInput {
		p.nullTreatment(e)
	}
	p.Refuse("export_state")
	e.Over = p.over()
	return e
}

func (p *parser) callArguments(e *ast.Call) {
	if e.Distinct = p.Accept("distinct"); !e.Distinct {
		p.Accept("all")
	}
	switch {
	case !e.Distinct && (p.Is("*", ")") || p.Is("*", "order")) && p.Accept("*"):
		e.Star = true
	case e.Distinct || !p.IsAny(")", "order"):
		p.List(func() { p.argument(e, p.atNamedArgument()) })
	}
	p.nullTreatment(e)
	e.OrderBy = p.orderBy()
	p.nullTreatment(e)
}

func (p *parser) atNamedArgument() bool { return p.Ahead(1).Key == ":=" || p.Ahead(1).Key == "=>" }

func (p *parser) argument(e *ast.Call, named bool) {
	if takesLambda[e.Name] && len(e.Args) == 1 {
		if lambda := p.arrowLambda(); lambda != nil {
			e.Args = append(e.Args, lambda)
			return
		}
	}
	if !named {
		e.Args = append(e.Args, p.expr())
		return
	}
	name := p.Label()
	p.Next()
	e.Named = append(e.Named, ast.NamedExpr{Name: name, Value: p.expr()})
}

func (p *parser) nullTreatment(e *ast.Call) {
	if !p.Accept("respect", "nulls") && p.Accept("ignore", "nulls") {
		e.IgnoreNulls = true
	}
}

func (p *parser) withinGroup(e *ast.Call) {
	if !p.Is("within", "group") {
		return
	}
	if len(e.OrderBy) > 0 {
		p.Fail(p.Peek().Pos, sqlerr.Syntax, "syntax error: a call cannot have both ORDER BY and WITHIN GROUP")
	}
	if p.Expect("within", "group", "("); !p.Is("order") {
		p.Unexpected("ORDER")
	}
	e.WithinGroup, e.OrderBy = true, p.orderBy()
	p.Expect(")")
}

func (p *parser) over() *ast.Window {
	switch {
	case !p.Accept("over"):
		return nil
	case p.Is("("):
		return p.window()
	}
	return &ast.Window{At: p.At(), Base: p.Ident()}
}

// specialCall consumes a call whose arguments have a grammar of their own, if one is next.
func (p *parser) specialCall(at ast.At, name string) ast.Expr {
	var arguments func(*parser, ast.At) ast.Expr
	switch {
	case name == "cast" || name == "try_cast":
		arguments = func(p *parser, at ast.At) ast.Expr { return p.cast(at, name == "try_cast") }
	case name == "extract":
		arguments = (*parser).extract
	case name == "trim":
		arguments = (*parser).trim
	case name == "position" && !p.callHasComma():
		arguments = (*parser).position
	case name == "substring" && !p.callHasComma():
		arguments = (*parser).substring
	case name == "overlay" && !p.callHasComma():
		arguments = (*parser).overlay
	default:
		return nil
	}
	p.Expect(name, "(")
	defer p.Expect(")")
	return arguments(p, at)
}

// callHasComma tells substring(s, 2) from substring(s FROM 2).
func (p *parser) callHasComma() bool {
	defer p.Seek(p.Index())
	for p.Seek(p.Index() + 2); !p.AtClose() && !p.Is(","); {
		p.Skip()
	}
	return p.Is(",")
}

func (p *parser) cast(at ast.At, try bool) ast.Expr {
	operand := p.expr()
	p.Expect("as")
	return &ast.Cast{At: at, Try: try, Operand: operand, Type: typename.Read(p.Cursor)}
}

func (p *parser) extract(at ast.At) ast.Expr {
	field := p.Label()
	p.Expect("from")
	return call(at, "date_part", &ast.Literal{At: field.At, Kind: ast.String, Text: strings.ToLower(field.Name)}, p.expr())
}

func (p *parser) position(at ast.At) ast.Expr {
	sought := p.exprAbove(levelPredicate)
	p.Expect("in")
	return call(at, "position", p.expr(), sought)
}

func (p *parser) substring(at ast.At) ast.Expr {
	e := call(at, "substring", p.expr(), number(at, "1"))
	if !p.IsAny("from", "for") {
		p.Unexpected("FROM or a comma")
	}
	if p.Accept("from") {
		e.Args[1] = p.expr()
	}
	if p.Accept("for") {
		e.Args = append(e.Args, p.expr())
	}
	return e
}

func (p *parser) overlay(at ast.At) ast.Expr {
	e := call(at, "overlay", p.expr())
	p.Expect("placing")
	e.Args = append(e.Args, p.expr())
	p.Expect("from")
	if e.Args = append(e.Args, p.expr()); p.Accept("for") {
		e.Args = append(e.Args, p.expr())
	}
	return e
}

func (p *parser) trim(at ast.At) ast.Expr {
	e := call(at, "trim")
	switch {
	case p.Accept("leading"):
		e.Name = "ltrim"
	case p.Accept("trailing"):
		e.Name = "rtrim"
	default:
		p.Accept("both")
	}
	p.Accept("from")
	if e.Args = list(p, p.expr); p.Accept("from") {
		e.Args = append([]ast.Expr{p.expr()}, e.Args...)
	}
	return e
}

var intervalUnits = func() map[string]string {
	units := map[string]string{"millennia": "millennium", "centuries": "century"}
	for unit := range strings.FieldsSeq(`millennium century decade year quarter month week day hour minute second
		millisecond microsecond`) {
		units[unit], units[unit+"s"] = unit, unit
	}
	return units
}()

// interval consumes an interval literal. It gives nil if the word INTERVAL is a column's name here.
func (p *parser) interval(at ast.At) ast.Expr {
	e, value := &ast.Interval{At: at}, p.Ahead(1)
	switch {
	case value.Kind == lexer.String && intervalUnits[p.Ahead(2).Key] == "":
		p.Next()
		return p.typedLiteral(at, types.Interval)
	case value.Key == "-" && p.Ahead(2).Kind == lexer.Number && intervalUnits[p.Ahead(3).Key] != "":
		p.Expect("interval", "-")
		e.Value = unary(ast.At{Pos: value.Pos}, ast.Subtract, p.operand())
	case value.Kind == lexer.String, value.Kind == lexer.Number, value.Kind == lexer.Parameter, value.Key == "(",
		value.IsName() && intervalUnits[p.Ahead(2).Key] != "":
		p.Next()
		e.Value = p.operand()
	default:
		return nil
	}
	if e.Unit = intervalUnits[p.Peek().Key]; e.Unit == "" {
		p.Unexpected("a unit, such as DAY")
	}
	if p.Next(); p.Is("to") {
		p.Unsupported("an interval with a range of units")
	}
	return e
}
