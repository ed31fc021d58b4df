package query

import (
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/lexer"
)

var joinKinds = map[string]ast.JoinKind{
	"cross": ast.Cross, "inner": ast.Inner, "left": ast.Left, "right": ast.Right, "full": ast.Full,
	"semi": ast.Semi, "anti": ast.Anti,
}

func (t *translator) from() { t.list(t.joinedTables) }

// joinedTables passes on tables, joins and conditions, and leaves it to vitess to pair them.
func (t *translator) joinedTables() {
	t.table()
	for {
		t.Refuse("using", "sample")
		switch {
		case t.joinOperator():
			t.table()
		case t.pass("on"):
			t.expr()
		case t.pass("using"):
			if !t.Is("(") {
				t.Expect("(")
			}
			t.note(t.Idents())
			t.write("(x)")
		case t.Is("positional"):
			t.Unsupported("POSITIONAL JOIN")
		case t.IsAny("pivot", "unpivot", "tablesample"):
			t.Refuse(t.Peek().Key)
		default:
			return
		}
	}
}

// joinOperator writes a join that needs a condition as LEFT JOIN, and one that takes none as NATURAL
// JOIN. With MySQL's plain JOIN the condition is optional, and may attach to the wrong one.
func (t *translator) joinOperator() bool {
	if joinKinds[t.Peek().Key] == "" && !t.IsAny("join", "natural", "asof") {
		return false
	}
	join := &ast.Join{At: t.At(), Kind: ast.Inner, AsOf: t.Accept("asof")}
	join.Natural = !join.AsOf && t.Accept("natural")
	if kind, named := joinKinds[t.Peek().Key]; named && (kind != ast.Cross || !join.Natural) {
		join.Kind = kind
		if t.Next(); kind == ast.Left || kind == ast.Right || kind == ast.Full {
			t.Accept("outer")
		}
	}
	t.Expect("join")
	t.note(join)
	if join.Natural || join.Kind == ast.Cross {
		t.write("natural join")
	} else {
		t.write("left join")
	}
	return true
}

// joinGroup is the note of joins in parentheses.
type joinGroup struct {
	ast.At
	alias ast.Alias
}

func (t *translator) table() {
	at, lateral := t.At(), t.Accept("lateral")
	switch {
	case t.atSubquery():
		derived := &ast.Derived{At: at, Lateral: lateral}
		t.note(derived)
		t.queryInParentheses()
		t.write("as x")
		derived.Alias = t.alias()
	case t.atCall() && !t.Is("values"):
		function := &ast.TableFunction{At: at, Lateral: lateral}
		t.note(function)
		t.write("(select")
		function.Call = t.tableCall()
		t.write(") as x")
		function.Ordinality = t.Accept("with", "ordinality")
		function.Alias = t.alias()
	case lateral:
		t.Unexpected("a subquery or a function")
	case t.Is("values", "("):
		t.bareValues(at)
	case t.pass("("):
		group := &joinGroup{At: at}
		t.note(group)
		t.joinedTables()
		t.mustPass(")")
		group.alias = t.alias()
	case t.Peek().Kind == lexer.String:
		t.leaf(&ast.File{At: at, Path: t.Next().Text, Alias: t.alias()})
	case t.Peek().IsName():
		t.leaf(&ast.TableName{Name: t.Name(), Alias: t.alias()})
	default:
		t.Unexpected("a table")
	}
}

// bareValues consumes FROM VALUES (1), (2), which has no parentheses of its own.
func (t *translator) bareValues(at ast.At) {
	derived := &ast.Derived{At: at}
	t.note(derived)
	t.note(&ast.Query{At: at})
	t.note(&ast.Values{At: at})
	t.Next()
	t.write("(values")
	for t.valuesRow(); t.Is(",", "(") && t.pass(","); {
		t.valuesRow()
	}
	t.write(") as x")
	derived.Alias = t.alias()
}

func (t *translator) tableCall() *ast.Call {
	e := &ast.Call{At: t.At(), Name: strings.ToLower(t.Peek().Text)}
	t.specialForm(e, func(c *carrier) {
		if t.Is(")") {
			return
		}
		t.List(func() {
			if arrow := t.Ahead(1).Key; t.Peek().IsLabel() && (arrow == "=" || arrow == ":=" || arrow == "=>") {
				t.namedArgument(c, e)
			} else {
				t.argument(c, onto(&e.Args))
			}
		})
	})
	return e
}

func (t *translator) alias() (alias ast.Alias) {
	switch {
	case t.Accept("as"):
		alias.Name = t.Label()
	case t.Peek().IsName():
		alias.Name = t.Ident()
	default:
		return alias
	}
	alias.Columns = t.Idents()
	return alias
}

func (t *translator) lowerFrom(tables []sqlparser.TableExpr) (joined ast.Table) {
	for _, from := range tables {
		defer t.Ascend()
		if !t.Descend(t.pos) {
			return nil
		}
		table := t.lowerTable(from)
		if joined != nil && table != nil {
			table = &ast.Join{At: ast.At{Pos: table.Position()}, Kind: ast.Cross, Left: joined, Right: table}
		}
		joined = table
	}
	return joined
}

func (t *translator) lowerTable(from sqlparser.TableExpr) ast.Table {
	switch from := from.(type) {
	case *sqlparser.JoinTableExpr:
		return t.lowerJoin(from)
	case *sqlparser.ParenTableExpr:
		group := takeNode[joinGroup](t)
		joined := t.lowerFrom(from.Exprs)
		if group.alias.Name.Name == "" {
			return joined
		}
		all := &ast.Select{At: group.At, Items: []ast.SelectItem{{Expr: &ast.Star{At: group.At}}}, From: joined}
		return &ast.Derived{At: group.At, Query: &ast.Query{At: group.At, Body: all}, Alias: group.alias}
	case *sqlparser.AliasedTableExpr:
		table := take[ast.Table](t)
		switch table := table.(type) {
		case *ast.Derived:
			table.Query = t.lowerQuery(as[*sqlparser.DerivedTable](t, from.Expr).Select)
		case *ast.TableFunction:
			t.lowerOnlyItem(as[*sqlparser.DerivedTable](t, from.Expr).Select)
		}
		return table
	}
	t.mismatch()
	return nil
}

func (t *translator) lowerJoin(from *sqlparser.JoinTableExpr) ast.Table {
	defer t.Ascend()
	if !t.Descend(t.pos) {
		return nil
	}
	left := t.lowerTable(from.LeftExpr)
	join := takeNode[ast.Join](t)
	join.Left, join.Right = left, t.lowerTable(from.RightExpr)
	switch condition := from.Condition; {
	case condition == nil:
	case condition.On != nil:
		join.On = t.lowerExpr(condition.On)
	default:
		join.Using = take[[]ast.Ident](t)
	}
	return join
}
