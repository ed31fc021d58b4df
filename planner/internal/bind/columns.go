package bind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// repeated is one copy of an expression that holds COLUMNS.
type repeated struct {
	node    ast.Expr
	column  string   // the one that this copy is for
	matched []string // what \0, \1 and so on stand for in an alias
}

var groupReference = regexp.MustCompile(`\\[0-9\\]`)

// named fills in an alias such as '\1_total'.
func (r repeated) named(alias string) string {
	return groupReference.ReplaceAllStringFunc(alias, func(reference string) string {
		if group := int(reference[1] - '0'); group < len(r.matched) {
			return r.matched[group]
		}
		return strings.TrimPrefix(reference, `\\`)
	})
}

func selectsColumns(node ast.Expr) (found bool) {
	ast.Walk(node, func(part ast.Expr) bool {
		switch part.(type) {
		case *ast.Columns, *ast.Unpack:
			found = true
		}
		return !found
	})
	return found
}

// rewriteOwn is ast.Rewrite that leaves subqueries alone.
func rewriteOwn(node ast.Expr, replace func(ast.Node) ast.Node) ast.Expr {
	return ast.Rewrite(node, func(part ast.Node) ast.Node {
		if _, subquery := part.(*ast.Query); subquery {
			return part
		}
		return replace(part)
	})
}

// repeat gives a copy of an expression for each column that its COLUMNS selects. Without one, the only copy is for no
// column.
func (e *env) repeat(node ast.Expr) []repeated {
	if !selectsColumns(node) {
		return []repeated{{node: node}}
	}
	node = e.unpacked(node)
	var first *ast.Columns
	ast.Walk(node, func(part ast.Expr) bool {
		columns, ok := part.(*ast.Columns)
		if first = cmp.Or(first, columns); ok && ast.Format(columns) != ast.Format(first) {
			e.at(columns).Fail(sqlerr.Type, "each COLUMNS in one expression must be the same")
		}
		return !ok
	})
	if first == nil {
		return []repeated{{node: node}}
	}
	return build.Each(e.selected(first), func(one repeated) repeated {
		column := one.node
		one.node = rewriteOwn(node, func(part ast.Node) ast.Node {
			if _, ok := part.(*ast.Columns); ok {
				return column
			}
			return nil
		})
		return one
	})
}

// repeatAll lists the copies of each expression in turn.
func (e *env) repeatAll(nodes ...ast.Expr) (copies []ast.Expr) {
	for _, node := range nodes {
		for _, one := range e.repeat(node) {
			copies = append(copies, one.node)
		}
	}
	return copies
}

// repeatTest is a condition, which may be nil, that holds if it does for each selected column.
func (e *env) repeatTest(node ast.Expr) (all ast.Expr) {
	if node == nil || !selectsColumns(node) {
		return node
	}
	for _, term := range e.repeatAll(node) {
		if all != nil {
			term = &ast.Binary{At: ast.At{Pos: node.Position()}, Op: ast.And, Left: all, Right: term}
		}
		all = term
	}
	return all
}

func (e *env) repeatKeys(written []ast.OrderItem) (keys []ast.OrderItem) {
	for _, key := range written {
		for _, one := range e.repeatAll(key.Expr) {
			key.Expr = e.expandMacros(one)
			keys = append(keys, key)
		}
	}
	return keys
}

// unpacked puts the copies that each UNPACK stands for in the list that holds it.
func (e *env) unpacked(node ast.Expr) ast.Expr {
	spread := func(list *[]ast.Expr) {
		var items []ast.Expr
		for _, item := range *list {
			if unpack, ok := item.(*ast.Unpack); ok {
				items = append(items, e.repeatAll(unpack.Operand)...)
			} else {
				items = append(items, item)
			}
		}
		*list = items
	}
	holdsUnpack := func(list []ast.Expr) bool {
		return slices.ContainsFunc(list, func(item ast.Expr) bool { _, ok := item.(*ast.Unpack); return ok })
	}
	return rewriteOwn(node, func(part ast.Node) ast.Node {
		var holder ast.Expr
		var list *[]ast.Expr
		switch part := part.(type) {
		case *ast.Call:
			clone := *part
			holder, list = &clone, &clone.Args
		case *ast.List:
			clone := *part
			holder, list = &clone, &clone.Items
		case *ast.Row:
			clone := *part
			holder, list = &clone, &clone.Items
		case *ast.InList:
			clone := *part
			holder, list = &clone, &clone.List
		}
		if list == nil || !holdsUnpack(*list) {
			return nil
		}
		if spread(list); e.Failed() {
			return part
		}
		return e.unpacked(holder)
	})
}

// selected lists the columns of a COLUMNS, in the order of FROM.
func (e *env) selected(node *ast.Columns) []repeated {
	star := testedStar(node.Selector)
	columns := build.Each(e.expand(cmp.Or(star, &ast.Star{At: node.At})), func(c item) repeated {
		return repeated{node: e.reference(c, node.At), column: c.name, matched: []string{c.name}}
	})
	switch selector := node.Selector; {
	case e.Failed(), selector == ast.Expr(star):
	case star != nil:
		columns = slices.DeleteFunc(columns, func(c repeated) bool {
			test := replaceStars(selector, func(*ast.Star) ast.Expr { return textAt(node.At, c.column) })
			passes := e.constant(test, "the pattern", types.Boolean)
			return passes.Null || passes.Int.Int64() == 0
		})
	default:
		columns = e.chosen(selector, columns)
	}
	if len(columns) == 0 {
		e.at(node).Fail(sqlerr.Name, "%s selects no column", ast.Format(node))
	}
	return columns
}

// testedStar is the star of *, * LIKE p or * !~ p, or else nil.
func testedStar(node ast.Expr) *ast.Star {
	switch node := node.(type) {
	case *ast.Star:
		return node
	case *ast.Match:
		return testedStar(node.Operand)
	case *ast.Unary:
		return testedStar(node.Operand)
	case *ast.Call:
		if node.Name == "regexp_matches" && len(node.Args) > 0 {
			return testedStar(node.Args[0])
		}
	}
	return nil
}

func replaceStars(node ast.Expr, replace func(*ast.Star) ast.Expr) ast.Expr {
	return rewriteOwn(node, func(part ast.Node) ast.Node {
		if star, ok := part.(*ast.Star); ok {
			return replace(star)
		}
		return nil
	})
}

func textAt(at ast.At, text string) ast.Expr {
	return &ast.Literal{At: at, Kind: ast.String, Text: text}
}

// chosen keeps the columns that a regular expression, a list of names or a lambda picks. Within the selector, a star is
// the list of its columns' names.
func (e *env) chosen(selector ast.Expr, columns []repeated) (kept []repeated) {
	at := ast.At{Pos: selector.Position()}
	if _, ok := selector.(*ast.Lambda); ok {
		selector = &ast.Call{At: at, Name: "list_filter", Args: []ast.Expr{&ast.Star{At: at}, selector}}
	}
	given := e.constant(replaceStars(selector, func(star *ast.Star) ast.Expr {
		return &ast.List{At: at, Items: build.Each(e.expand(star), func(c item) ast.Expr { return textAt(at, c.name) })}
	}), "the argument of COLUMNS")
	switch {
	case given.Null || given.Type.Innermost().ID != types.VarcharID:
		e.at(selector).Fail(sqlerr.Type, "COLUMNS takes *, a regular expression, a list of names or a lambda")
	case given.Type.ID == types.VarcharID:
		pattern, err := regexp.Compile(given.Str)
		if err != nil {
			e.at(selector).Fail(sqlerr.Data, "%v", err)
			return nil
		}
		for _, c := range columns {
			if c.matched = pattern.FindStringSubmatch(c.column); c.matched != nil {
				c.matched[0] = c.column
				kept = append(kept, c)
			}
		}
	default:
		wanted := build.Each(given.Children, func(name value.Value) string { return name.Str })
		present := build.Each(columns, func(c repeated) string { return c.column })
		for _, name := range wanted {
			if indexOfName(present, name) < 0 {
				e.at(selector).FailHint(scalar.Near(name, present), sqlerr.Name, "column %q in COLUMNS does not exist", name)
			}
		}
		kept = slices.DeleteFunc(columns, func(c repeated) bool { return indexOfName(wanted, c.column) < 0 })
	}
	return kept
}

// reference names a column of a star as briefly as is unambiguous.
func (e *env) reference(c item, at ast.At) ast.Expr {
	if c.node != nil {
		return c.node
	}
	parts := slices.Concat(c.record, []string{c.source.name})
	elsewhere := func(other column) bool { return other.table != c.source.table && other.is("", c.source.name) }
	if c.record == nil && c.source.table != "" && slices.ContainsFunc(e.scope, elsewhere) {
		parts = []string{c.source.table, c.source.name}
	}
	return &ast.Column{At: at, Parts: parts}
}

// numbered finds the column of FROM that #n stands for.
func (e *env) numbered(node *ast.ColumnNumber) *column {
	count := 0
	for i := range e.scope {
		if !e.scope[i].merged {
			if count++; count == node.Number {
				return &e.scope[i]
			}
		}
	}
	e.at(node).Fail(sqlerr.Name, "#%d is out of range: FROM has %d columns", node.Number, count)
	return &standIn().columns[0]
}
