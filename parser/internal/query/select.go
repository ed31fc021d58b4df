package query

import (
	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/lexer"
)

// selectNote says what vitess's Select cannot: it always has a FROM, and has no DISTINCT ON.
type selectNote struct {
	*ast.Select
	hasFrom       bool
	hasDistinctOn bool // the first select item is its carrier
}

func (t *translator) selectBody() {
	s := &selectNote{Select: &ast.Select{At: t.At()}}
	t.note(s)
	t.write("select")
	switch {
	case t.Accept("table"):
		s.hasFrom = true
		t.leaf(&ast.Star{At: s.At})
		t.write("from")
		t.leaf(&ast.TableName{Name: t.Name()})
		return
	case t.Is("from"):
		t.fromFirst(s)
	default:
		t.selectList(s)
		t.Refuse("into")
		if s.hasFrom = t.pass("from"); s.hasFrom {
			t.from()
		}
	}
	if t.pass("where") {
		t.expr()
	}
	if t.Accept("group") {
		t.Expect("by")
		t.groupBy(s.Select)
	}
	if t.pass("having") {
		t.expr()
	}
	if t.IsAny("window", "qualify") {
		t.write("window x as (partition by")
		t.carry(nil, func(c *carrier) { t.windowClauses(c, s.Select) })
		t.write(")")
	}
	t.Refuse("using", "sample")
}

// fromFirst rewrites FROM t SELECT a in the usual order.
func (t *translator) fromFirst(s *selectNote) {
	s.hasFrom = true
	from := t.Index()
	for !t.AtClose() && !t.IsAny("select", "union", "intersect", "except") {
		t.Skip()
	}
	listStart, listEnd := t.Index(), -1
	if t.Is("select") {
		t.selectList(s)
		listEnd = t.Index()
	} else {
		t.leaf(&ast.Star{At: s.At})
	}
	t.Seek(from)
	t.mustPass("from")
	t.from()
	if listEnd >= 0 {
		if t.Index() != listStart {
			t.Unexpected("SELECT")
		}
		t.Seek(listEnd)
	}
}

func (t *translator) selectList(s *selectNote) {
	t.Expect("select")
	if s.Distinct = t.Accept("distinct"); !s.Distinct {
		t.Accept("all")
	}
	if s.hasDistinctOn = s.Distinct && t.Accept("on"); s.hasDistinctOn {
		t.carry(nil, func(c *carrier) { t.Parenthesized(func() { t.argument(c, onto(&s.DistinctOn)) }) })
		t.write(",")
	}
	t.list(t.selectItem)
}

func (t *translator) selectItem() {
	var alias ast.Ident
	switch {
	case t.atStar():
		t.star()
		return
	case t.Peek().IsName() && t.Ahead(1).Key == ":":
		alias = t.Ident()
		t.Next()
		t.expr()
	default:
		t.expr()
		if t.Accept("as") {
			alias = t.Label()
		} else if t.Peek().IsName() {
			alias = t.Ident()
		}
	}
	if alias.Name != "" {
		t.write("as")
		t.leaf(alias)
	}
}

func (t *translator) atStar() bool {
	distance := 0
	for t.Ahead(distance).IsLabel() && t.Ahead(distance+1).Key == "." {
		distance += 2
	}
	return t.Ahead(distance).Key == "*"
}

func (t *translator) star() {
	star := &ast.Star{At: t.At()}
	for !t.Accept("*") && t.Peek().Kind != lexer.End {
		star.Table = append(star.Table, t.Next().Text)
		t.Next()
	}
	t.carry(star, func(c *carrier) {
		if t.Accept("exclude") || t.Is("except", "(") && !startsAt(t.Cursor, 2) && t.Accept("except") {
			t.oneOrParenthesized(func() { star.Exclude = append(star.Exclude, t.column()) })
		}
		if t.Accept("replace") {
			t.oneOrParenthesized(func() {
				index := len(star.Replace)
				t.argument(c, func(e ast.Expr) { star.Replace[index].Expr = e })
				t.Expect("as")
				star.Replace = append(star.Replace, ast.SelectItem{Alias: t.Label()})
			})
		}
	})
	if t.IsAny("rename", "like", "ilike", "glob", "similar") {
		t.Unsupported("* with " + t.Peek().Text)
	}
}

func (t *translator) oneOrParenthesized(item func()) {
	if t.Is("(") {
		t.Parenthesized(item)
	} else {
		item()
	}
}

func (t *translator) groupBy(s *ast.Select) {
	if s.GroupByAll = t.Accept("all"); !s.GroupByAll {
		t.write("group by")
		t.list(t.groupKey)
	}
}

func (t *translator) groupKey() {
	grouping := &ast.Grouping{At: t.At()}
	switch {
	case t.Accept("(", ")"):
		t.leaf(&ast.Row{At: grouping.At})
		return
	case t.Accept("grouping", "sets"):
		grouping.Kind = ast.GroupingSets
	case t.Is("rollup", "(") && t.Accept("rollup"):
		grouping.Kind = ast.Rollup
	case t.Is("cube", "(") && t.Accept("cube"):
		grouping.Kind = ast.Cube
	default:
		t.expr()
		return
	}
	t.carry(grouping, func(c *carrier) {
		t.Parenthesized(func() {
			t.beginArgument(c, onto(&grouping.Items))
			if grouping.Kind == ast.GroupingSets {
				t.groupKey()
			} else {
				t.expr()
			}
		})
	})
}

// windowClauses consumes WINDOW and QUALIFY, in either order.
func (t *translator) windowClauses(c *carrier, s *ast.Select) {
	qualified := t.Accept("qualify")
	if qualified {
		t.argument(c, into(&s.Qualify))
	}
	if t.Accept("window") {
		t.List(func() {
			name := t.Ident()
			t.Expect("as")
			s.Windows = append(s.Windows, ast.NamedWindow{Name: name, Window: t.window(c)})
		})
	}
	if !qualified && t.Accept("qualify") {
		t.argument(c, into(&s.Qualify))
	}
}

func (t *translator) lowerSelect(from *sqlparser.Select) *ast.Select {
	s := takeNode[selectNote](t)
	if t.Err() != nil {
		return nil
	}
	items := from.GetColumns()
	if s.hasDistinctOn {
		t.lowerItem(items[0])
		items = items[1:]
	}
	s.Items = make([]ast.SelectItem, len(items))
	for i, item := range items {
		s.Items[i] = t.lowerItem(item)
	}
	if s.hasFrom {
		s.From = t.lowerFrom(from.From)
	}
	if from.Where != nil {
		s.Where = t.lowerExpr(from.Where.Expr)
	}
	if from.GroupBy != nil {
		s.GroupBy = t.lowerExprs(from.GroupBy.Exprs)
	}
	if from.Having != nil {
		s.Having = t.lowerExpr(from.Having.Expr)
	}
	for _, clause := range from.Windows {
		t.lowerExprs(clause.Windows[0].WindowSpec.PartitionClause)
	}
	return s.Select
}

func (t *translator) lowerItem(from sqlparser.SelectExpr) ast.SelectItem {
	aliased := as[*sqlparser.AliasedExpr](t, from)
	item := ast.SelectItem{Expr: t.lowerExpr(aliased.Expr)}
	if aliased.As.NotEmpty() {
		item.Alias = take[ast.Ident](t)
	}
	return item
}

// lowerOnlyItem lowers the SELECT that was written round a lone expression.
func (t *translator) lowerOnlyItem(from sqlparser.SQLNode) ast.Expr {
	wrapper := as[*sqlparser.Select](t, from)
	if t.Err() != nil {
		return nil
	}
	return t.lowerItem(wrapper.GetColumns()[0]).Expr
}
