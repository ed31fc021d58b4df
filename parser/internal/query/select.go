package query

import "github.com/gsql/gsql/internal/sql/ast"

// selectBody consumes the clauses of one SELECT, in their order.
func (p *parser) selectBody() *ast.Select {
	s := &ast.Select{At: p.At()}
	if p.Is("from") {
		p.fromFirst(s)
	} else {
		p.selectList(s)
		if p.Refuse("into"); p.Accept("from") {
			s.From = p.from()
		}
	}
	s.Where = p.exprAfter("where")
	s.GroupBy, s.GroupByAll = p.groupBy()
	s.Having = p.exprAfter("having")
	s.Qualify = p.exprAfter("qualify")
	s.Windows = p.namedWindows()
	if s.Qualify == nil { // It may stand on either side of WINDOW.
		s.Qualify = p.exprAfter("qualify")
	}
	if at := p.At(); p.Accept("using", "sample") { // It is written last, but comes before WHERE.
		s.From = p.sample(at, s.From)
	}
	return s
}

func selectAll(at ast.At, from ast.Table) *ast.Select {
	return &ast.Select{At: at, Items: []ast.SelectItem{{Expr: &ast.Star{At: at}}}, From: from}
}

// fromFirst consumes FROM t, and any SELECT after it. It finds the SELECT first, so that it can say what is
// wrong with FROM t WHERE b SELECT a.
func (p *parser) fromFirst(s *ast.Select) {
	tables := p.Index() + 1
	for !p.AtClose() && !p.IsAny("select", "union", "intersect", "except") {
		p.Skip()
	}
	if !p.Is("select") {
		p.Seek(tables)
		*s = *selectAll(s.At, p.from())
		return
	}
	listStart := p.Index()
	p.selectList(s)
	defer p.Seek(p.Index())
	p.Seek(tables)
	if s.From = p.from(); p.Index() != listStart {
		p.Unexpected("SELECT")
	}
}

func (p *parser) selectList(s *ast.Select) {
	p.Expect("select")
	if s.Distinct = p.Accept("distinct"); !s.Distinct {
		p.Accept("all")
	} else if p.Accept("on") {
		s.DistinctOn = parenthesizedList(p, p.expr)
	}
	s.Items = list(p, p.selectItem)
}

func (p *parser) selectItem() (item ast.SelectItem) {
	if p.Peek().IsName() && p.Ahead(1).Key == ":" {
		item.Alias, item.Expr = p.Ident(), p.exprAfter(":")
		return item
	}
	bare := p.atStar()
	item.Expr = p.starAsColumns()
	if columns, ok := item.Expr.(*ast.Columns); ok && bare {
		if star, whole := columns.Selector.(*ast.Star); whole {
			return ast.SelectItem{Expr: star}
		}
	}
	item.Alias = p.aliasName()
	return item
}

// aliasName consumes a name, with or without AS, if one is next.
func (p *parser) aliasName() ast.Ident {
	switch {
	case p.Accept("as"):
		return p.Label()
	case p.Peek().IsName():
		return p.Ident()
	}
	return ast.Ident{}
}

func oneOrParenthesized[T any](p *parser, item func() T) []T {
	if p.Is("(") {
		return parenthesizedList(p, item)
	}
	return []T{item()}
}

func (p *parser) groupBy() (keys []ast.Expr, all bool) {
	if !p.Accept("group") {
		return nil, false
	}
	if p.Expect("by"); p.Accept("all") {
		return nil, true
	}
	return list(p, p.groupKey), false
}

func (p *parser) groupKey() ast.Expr {
	switch at := p.At(); {
	case p.Accept("(", ")"):
		return &ast.Row{At: at}
	case p.Accept("grouping", "sets"):
		return &ast.Grouping{At: at, Kind: ast.GroupingSets, Items: parenthesizedList(p, p.groupKey)}
	case p.Is("rollup", "(") && p.Accept("rollup"):
		return &ast.Grouping{At: at, Kind: ast.Rollup, Items: parenthesizedList(p, p.expr)}
	case p.Is("cube", "(") && p.Accept("cube"):
		return &ast.Grouping{At: at, Kind: ast.Cube, Items: parenthesizedList(p, p.expr)}
	}
	return p.expr()
}
