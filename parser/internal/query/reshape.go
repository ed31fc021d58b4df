package query

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/typename"
)

// reshaped consumes any PIVOT, UNPIVOT and TABLESAMPLE after a table.
func (p *parser) reshaped(table ast.Table) ast.Table {
	for ; ; p.grow() {
		switch at := p.At(); {
		case p.Accept("pivot"):
			table = p.pivotClause(&ast.Pivot{At: at, Source: table})
		case p.Accept("unpivot"):
			table = p.unpivotClause(&ast.Unpivot{At: at, Source: table})
		case p.Accept("tablesample"):
			table = p.sample(at, table)
		default:
			return table
		}
	}
}

// pivotClause consumes (sum(x) FOR a IN (...) b IN (...) GROUP BY c). As in the statement, each part may be left out.
func (p *parser) pivotClause(pivot *ast.Pivot) ast.Table {
	p.Expect("(")
	if !p.IsAny("for", "group", ")") {
		pivot.Using = list(p, p.selectItem)
	}
	for more := p.Accept("for"); more; more = !p.AtClose() && !p.Is("group") {
		pivot.On = append(pivot.On, list(p, p.pivotKey)...)
	}
	if p.Accept("group", "by") {
		pivot.GroupBy = oneOrMore(p, p.Ident)
	}
	p.Expect(")")
	pivot.Alias = p.alias()
	return pivot
}

// pivotStatement consumes PIVOT t ON a, b USING sum(x) GROUP BY c.
func (p *parser) pivotStatement() *ast.Select {
	pivot := &ast.Pivot{At: ast.At{Pos: p.Next().Pos}, Source: p.reshapedSource()}
	if p.Accept("on") {
		pivot.On = list(p, p.pivotKey)
	}
	if p.Accept("using") {
		pivot.Using = list(p, p.selectItem)
	}
	if p.Accept("group", "by") {
		pivot.GroupBy = oneOrMore(p, p.Ident)
	}
	return selectAll(pivot.At, pivot)
}

func (p *parser) reshapedSource() ast.Table {
	defer p.endNode(p.beginNode())
	return p.joinedTables()
}

// oneOrMore consumes a list, in parentheses or not.
func oneOrMore[T any](p *parser, item func() T) []T {
	if p.Is("(") {
		return parenthesizedList(p, item)
	}
	return list(p, item)
}

func (p *parser) pivotKey() ast.PivotKey {
	key := ast.PivotKey{Key: p.exprAbove(levelPredicate)}
	switch {
	case !p.Accept("in"):
	case p.atSubquery():
		key.Query = p.queryInParentheses()
	case p.Is("("):
		key.In = parenthesizedList(p, p.selectItem)
	default: // the values of an ENUM
		at := p.At()
		values := call(at, "unnest", call(at, "enum_range", &ast.Cast{At: at, Operand: &ast.Literal{At: at}, Type: typename.Read(p.Cursor)}))
		key.Query = &ast.Query{At: at, Body: &ast.Select{At: at, Items: []ast.SelectItem{{Expr: values}}}}
	}
	return key
}

// unpivotClause consumes INCLUDE NULLS (value FOR name IN (a, b)).
func (p *parser) unpivotClause(unpivot *ast.Unpivot) ast.Table {
	if !p.Accept("exclude", "nulls") {
		unpivot.IncludeNulls = p.Accept("include", "nulls")
	}
	p.Expect("(")
	unpivot.Values = oneOrParenthesized(p, p.Label)
	p.Expect("for")
	unpivot.Name = p.Label()
	p.Expect("in")
	unpivot.On = parenthesizedList(p, p.selectItem)
	p.Expect(")")
	unpivot.Alias = p.alias()
	return unpivot
}

// unpivotStatement consumes UNPIVOT t ON a, b INTO NAME name VALUE value.
func (p *parser) unpivotStatement() *ast.Select {
	at := ast.At{Pos: p.Next().Pos}
	unpivot := &ast.Unpivot{At: at, Source: p.reshapedSource(), Name: ast.Ident{At: at, Name: "name"}, Values: []ast.Ident{{At: at, Name: "value"}}}
	p.Expect("on")
	if unpivot.On = list(p, p.selectItem); p.Accept("into") {
		p.Expect("name")
		if unpivot.Name = p.Label(); !p.Accept("values") {
			p.Expect("value")
		}
		unpivot.Values = oneOrMore(p, p.Label)
	}
	return selectAll(at, unpivot)
}

// sample consumes 10% (bernoulli, 42) or bernoulli(10%) REPEATABLE (42), of which only the size is needed.
func (p *parser) sample(at ast.At, source ast.Table) ast.Table {
	sample := &ast.Sample{At: at, Source: source}
	var method ast.Ident
	if p.Peek().IsName() {
		method = p.Ident()
	}
	enclosed := p.Accept("(")
	sample.Size = p.primary()
	if sample.Percent = p.Accept("%") || p.Accept("percent"); !sample.Percent {
		p.Accept("rows")
	}
	if !enclosed && p.Accept("(") {
		enclosed, method = true, p.Ident()
		sample.Seed = p.exprAfter(",")
	}
	if enclosed {
		p.Expect(")")
	}
	if p.Accept("repeatable") {
		sample.Seed = p.primary()
	}
	switch name := strings.ToLower(method.Name); {
	case !slices.Contains([]string{"", "reservoir", "bernoulli", "system"}, name):
		p.Fail(method.Pos, sqlerr.Name, "there is no sampling method %q: use reservoir, bernoulli or system", method.Name)
	case name == "bernoulli" && !sample.Percent:
		p.Fail(method.Pos, sqlerr.Syntax, "a bernoulli sample takes a percentage, and not a number of rows")
	default:
		sample.Reservoir = name == "reservoir" || !sample.Percent
	}
	return sample
}
