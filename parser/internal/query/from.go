package query

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
)

// from consumes what follows FROM. A comma is a cross join that binds looser than any other.
func (p *parser) from() (joined ast.Table) {
	defer p.endNode(p.beginNode())
	p.List(func() {
		table := p.joinedTables()
		if joined != nil && table != nil {
			table = &ast.Join{At: ast.At{Pos: table.Position()}, Kind: ast.Cross, Left: joined, Right: table}
			p.grow()
		}
		joined = table
	})
	return joined
}

// joinedTables gathers tables, joins and conditions, and leaves it to vitess to pair them: in
// a JOIN b JOIN c ON p ON q, the last condition is the first join's.
func (p *parser) joinedTables() ast.Table {
	c := newChain[ast.Table](p)
	c.addOperand(p.reshaped(p.table()))
	for waiting := 0; ; { // joins that have no condition yet. With none, an ON belongs to what follows FROM.
		switch {
		case joinKinds[p.Peek().Key] != "" || p.IsAny("join", "natural", "asof"):
			standIn, combine := p.joinOperator()
			if c.addOperator(standIn, combine); standIn == leftJoin {
				waiting++
			}
			c.addOperand(p.reshaped(p.table()))
		case waiting > 0 && p.IsAny("on", "using"):
			c.addOperator("on x", p.joinCondition())
			waiting--
		case waiting == 0 && p.IsAny("pivot", "unpivot", "tablesample"):
			joined := c.nest(ofJoins)
			c = newChain[ast.Table](p)
			c.addOperand(p.reshaped(joined))
		default:
			return c.nest(ofJoins)
		}
	}
}

var joinKinds = map[string]ast.JoinKind{
	"cross": ast.Cross, "inner": ast.Inner, "left": ast.Left, "right": ast.Right, "full": ast.Full,
	"semi": ast.Semi, "anti": ast.Anti, "positional": ast.Positional,
}

const leftJoin = "left join"

// joinOperator stands LEFT JOIN in for a join that needs a condition, and NATURAL JOIN for one that takes
// none. With MySQL's plain JOIN the condition is optional, and may attach to the wrong one.
func (p *parser) joinOperator() (standIn string, combine func(left, right ast.Table) ast.Table) {
	join := &ast.Join{At: p.At(), Kind: ast.Inner, AsOf: p.Accept("asof")}
	join.Natural = !join.AsOf && p.Accept("natural")
	if kind, named := joinKinds[p.Peek().Key]; named && (kind != ast.Cross && kind != ast.Positional || !join.Natural) {
		join.Kind = kind
		if p.Next(); kind == ast.Left || kind == ast.Right || kind == ast.Full {
			p.Accept("outer")
		}
	}
	p.Expect("join")
	if standIn = leftJoin; join.Natural || join.Kind == ast.Cross || join.Kind == ast.Positional {
		standIn = "natural join"
	}
	return standIn, func(left, right ast.Table) ast.Table {
		join.Left, join.Right = left, right
		return join
	}
}

// joinCondition consumes ON or USING, as a postfix operator on the join that it belongs to.
func (p *parser) joinCondition() func(join, _ ast.Table) ast.Table {
	var using []ast.Ident
	on := p.exprAfter("on")
	if on == nil && p.Accept("using") {
		using = parenthesizedList(p, p.Ident)
	}
	return func(table, _ ast.Table) ast.Table {
		join := table.(*ast.Join)
		join.On, join.Using = on, using
		return join
	}
}

func (p *parser) table() ast.Table {
	if !p.Peek().IsName() || p.Ahead(1).Key != ":" {
		return p.tableThenAlias()
	}
	at, name := p.At(), p.Ident()
	p.Expect(":")
	return &ast.Derived{At: at, Query: &ast.Query{At: at, Body: selectAll(at, p.tableThenAlias())}, Alias: ast.Alias{Name: name}}
}

func (p *parser) tableThenAlias() ast.Table {
	switch at, lateral := p.At(), p.Accept("lateral"); {
	case p.atSubquery():
		return &ast.Derived{At: at, Lateral: lateral, Query: p.queryInParentheses(), Alias: p.alias()}
	case p.atCall() && !p.Is("values"), p.atQualifiedCall():
		var qualifiers []string
		for p.Ahead(1).Key == "." {
			qualifiers = append(qualifiers, p.Next().Text)
			p.Next()
		}
		return &ast.TableFunction{At: at, Lateral: lateral, Qualifiers: qualifiers, Call: p.tableCall(), Ordinality: p.Accept("with", "ordinality"), Alias: p.alias()}
	case lateral:
		p.Unexpected("a subquery or a function")
	case p.Is("values", "("):
		return &ast.Derived{At: at, Query: &ast.Query{At: at, Body: p.bareValues()}, Alias: p.alias()}
	case p.Accept("("):
		joined := p.joinedTables()
		p.Expect(")")
		if alias := p.alias(); alias.Name.Name != "" {
			return &ast.Derived{At: at, Query: &ast.Query{At: at, Body: selectAll(at, joined)}, Alias: alias}
		}
		return joined
	case p.Peek().Kind == lexer.String || p.Peek().Kind == lexer.Parameter:
		return &ast.File{At: at, Path: p.primary(), Alias: p.alias()}
	case p.Peek().IsName():
		return &ast.TableName{Name: p.Name(), Alias: p.alias()}
	default:
		p.Unexpected("a table")
	}
	return nil
}

func (p *parser) atQualifiedCall() bool {
	distance := 0
	for p.Ahead(distance).IsName() && p.Ahead(distance+1).Key == "." {
		distance += 2
	}
	return distance > 0 && p.Ahead(distance).IsLabel() && p.Ahead(distance+1).Key == "("
}

// bareValues consumes the VALUES of FROM VALUES (1), (2), t, where a comma may also start the next table.
func (p *parser) bareValues() *ast.Values {
	values := &ast.Values{At: ast.At{Pos: p.Next().Pos}, Rows: [][]ast.Expr{p.valuesRow()}}
	for p.Is(",", "(") && p.Accept(",") {
		values.Rows = append(values.Rows, p.valuesRow())
	}
	return values
}

func (p *parser) tableCall() *ast.Call {
	e := call(p.At(), strings.ToLower(p.Next().Text))
	if p.Expect("("); !p.Is(")") {
		p.List(func() { p.argument(e, p.Peek().IsLabel() && (p.atNamedArgument() || p.Ahead(1).Key == "=")) })
	}
	p.Expect(")")
	return e
}

func (p *parser) alias() ast.Alias {
	name := p.aliasName()
	if name.Name == "" {
		return ast.Alias{}
	}
	if !p.Is("(") {
		return ast.Alias{Name: name}
	}
	return ast.Alias{Name: name, Columns: parenthesizedList(p, p.Label)}
}
