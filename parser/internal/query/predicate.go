package query

import (
	"strings"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/sqlerr"
)

var matchKinds = map[string]ast.MatchKind{
	"like": ast.Like, "ilike": ast.ILike, "glob": ast.Glob, "similar": ast.SimilarTo,
	"~~": ast.Like, "~~*": ast.ILike, "~~~": ast.Glob, "!~~": ast.Like, "!~~*": ast.ILike,
}

var operatorFunctions = map[string]string{
	"~": "regexp_matches", "!~": "regexp_matches", "^@": "starts_with",
	"&&": "list_has_any", "@>": "list_has_all", "<@": "list_has_all",
}

// predicate is operator for those that are not a plain ast.Binary.
func (t *translator) predicate(r *run, floor level) bool {
	key, at := t.Peek().Key, t.At()
	not := key == "not"
	if not {
		key = t.Ahead(1).Key
	}
	switch key {
	case "is", "isnull", "notnull":
		return !not && floor < levelIs && t.is(r, at)
	case "null":
		return not && floor < levelIs && t.is(r, at)
	case "in", "between", "like", "ilike", "glob", "similar":
		if floor >= levelPredicate {
			return false
		}
		t.Accept("not")
		t.wordPredicate(r, at, not)
	case "escape":
		return !not && r.pattern && t.escape(r, at)
	case "~~", "~~*", "~~~", "!~~", "!~~*":
		if not {
			return false
		}
		t.match(r, at, levelOther, key[0] == '!')
	case "~", "!~", "^@", "&&", "@>", "<@":
		return !not && t.functionOperator(r, at)
	case "->":
		t.Unsupported("the operator -> (a lambda or a JSON path)")
	case "->>", "<->", "<=>", "!":
		t.Unsupported("the operator " + key)
	case "collate", "overlaps":
		t.Unsupported(strings.ToUpper(key))
	default:
		return false
	}
	return true
}

// is consumes IS and its test. A postfix operator is written as an infix one, with the test on its right.
func (t *translator) is(r *run, at ast.At) bool {
	test := &ast.Is{At: at, Test: ast.IsNull}
	switch {
	case t.Accept("isnull"):
	case t.Accept("notnull"), t.Accept("not", "null"):
		test.Not = true
	default:
		t.Expect("is")
		test.Not = t.Accept("not")
		switch {
		case t.Accept("distinct"):
			t.distinctFrom(r, at, test.Not)
			return true
		case t.Accept("true"):
			test.Test = ast.IsTrue
		case t.Accept("false"):
			test.Test = ast.IsFalse
		case !t.Accept("null") && !t.Accept("unknown"):
			t.Unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
		}
	}
	t.infix(r, at, levelIs, combine(func(left, _ ast.Expr) ast.Expr {
		test.Operand = left
		return test
	}))
	t.leaf(test)
	r.postfix = levelIs
	return true
}

func (t *translator) distinctFrom(r *run, at ast.At, not bool) {
	t.Expect("from")
	binary := &ast.Binary{At: at, Op: ast.Distinct}
	if not {
		binary.Op = ast.NotDistinct
	}
	t.infix(r, at, levelIs, binary)
	t.term(r, levelIs)
}

func (t *translator) wordPredicate(r *run, at ast.At, not bool) {
	switch {
	case t.Accept("in"):
		t.in(r, at, not)
	case t.Accept("between"):
		t.Refuse("symmetric")
		t.infix(r, at, levelPredicate, combine(func(left, right ast.Expr) ast.Expr {
			return &ast.Between{At: at, Operand: left, Low: right, Not: not}
		}))
		r.between = true
		t.signedOperand(r)
	default:
		t.match(r, at, levelPredicate, not)
		r.pattern = true
	}
}

// betweenEnd writes BETWEEN's AND as a second operator of the same level, whose left operand is
// therefore the Between.
func (t *translator) betweenEnd(r *run) {
	r.between = false
	t.infix(r, ast.At{Pos: t.Next().Pos}, levelPredicate, combine(func(left, right ast.Expr) ast.Expr {
		between, ok := left.(*ast.Between)
		if !ok {
			t.Fail(left.Position(), sqlerr.Syntax, "syntax error: put the lower bound of BETWEEN in parentheses")
			return nil
		}
		between.High = right
		return between
	}))
	t.term(r, levelPredicate)
}

func (t *translator) match(r *run, at ast.At, rank level, not bool) {
	kind := matchKinds[t.Next().Key]
	if kind == ast.SimilarTo {
		t.Expect("to")
	}
	if t.IsAny("any", "all", "some") {
		t.Unsupported(string(kind) + " with ANY or ALL")
	}
	t.infix(r, at, rank, combine(func(left, right ast.Expr) ast.Expr {
		return &ast.Match{At: at, Kind: kind, Operand: left, Pattern: right, Not: not}
	}))
	t.signedOperand(r)
}

// escape is written as betweenEnd is.
func (t *translator) escape(r *run, at ast.At) bool {
	t.Next()
	t.infix(r, at, levelPredicate, combine(func(left, right ast.Expr) ast.Expr {
		match, ok := left.(*ast.Match)
		if !ok {
			t.Fail(at.Pos, sqlerr.Syntax, "syntax error: put the pattern before ESCAPE in parentheses")
			return nil
		}
		match.Escape = right
		return match
	}))
	t.signedOperand(r)
	return true
}

func (t *translator) functionOperator(r *run, at ast.At) bool {
	symbol := t.Next().Key
	t.infix(r, at, levelOther, combine(func(left, right ast.Expr) ast.Expr {
		if symbol == "<@" {
			left, right = right, left
		}
		return negatedIf(symbol[0] == '!', call(at, operatorFunctions[symbol], left, right))
	}))
	t.signedOperand(r)
	return true
}

func (t *translator) in(r *run, at ast.At, not bool) {
	switch {
	case t.atSubquery():
		t.infix(r, at, levelPredicate, t.withSubquery(func(left ast.Expr, query *ast.Query) ast.Expr {
			return &ast.InQuery{At: at, Operand: left, Query: query, Not: not}
		}))
		t.subquery()
	case t.Is("("):
		in := &ast.InList{At: at, Not: not}
		t.infix(r, at, levelPredicate, combine(func(left, _ ast.Expr) ast.Expr {
			in.Operand = left
			return in
		}))
		t.carry(in, func(c *carrier) {
			sink := onto(&in.List)
			t.Parenthesized(func() { t.argument(c, sink) })
		})
	default:
		t.infix(r, at, levelPredicate, combine(func(left, right ast.Expr) ast.Expr {
			return negatedIf(not, call(at, "contains", right, left))
		}))
		t.operand()
	}
	r.postfix = levelPredicate
}

func (t *translator) quantified(r *run, at ast.At, op ast.Op) {
	all := t.Next().Key == "all"
	switch {
	case t.atSubquery():
		t.infix(r, at, levelCompare, t.withSubquery(func(left ast.Expr, query *ast.Query) ast.Expr {
			return &ast.Quantified{At: at, Op: op, Operand: left, All: all, Query: query}
		}))
		t.subquery()
	case t.Is("("):
		// A list is compared as the rows that it unnests to.
		t.infix(r, at, levelCompare, combine(func(left, right ast.Expr) ast.Expr {
			rows := &ast.Select{At: at, Items: []ast.SelectItem{{Expr: call(at, "unnest", right)}}}
			return &ast.Quantified{At: at, Op: op, Operand: left, All: all, Query: &ast.Query{At: at, Body: rows}}
		}))
		t.parenthesized()
	default:
		t.Unexpected("a subquery")
	}
	r.postfix = levelCompare
}

func (t *translator) withSubquery(build func(left ast.Expr, query *ast.Query) ast.Expr) combine {
	return func(left, right ast.Expr) ast.Expr {
		subquery, ok := right.(*ast.Subquery)
		if !ok {
			t.mismatch()
			return nil
		}
		return build(left, subquery.Query)
	}
}

func call(at ast.At, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{At: at, Name: name, Args: args}
}

func negatedIf(not bool, e ast.Expr) ast.Expr {
	if not {
		return &ast.Unary{At: ast.At{Pos: e.Position()}, Op: ast.Not, Operand: e}
	}
	return e
}
