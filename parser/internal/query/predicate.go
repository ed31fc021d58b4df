package query

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

var matchKinds = map[string]ast.MatchKind{
	"like": ast.Like, "ilike": ast.ILike, "glob": ast.Glob, "similar": ast.SimilarTo,
	"~~": ast.Like, "~~*": ast.ILike, "~~~": ast.Glob, "!~~": ast.Like, "!~~*": ast.ILike,
}

var operatorFunctions = map[string]string{
	"~": "regexp_matches", "!~": "regexp_matches", "~*": "regexp_matches", "!~*": "regexp_matches", "^@": "starts_with",
	"&&": "list_has_any", "@>": "list_has_all", "<@": "list_has_all", "<->": "list_distance", "<=>": "list_cosine_distance",
}

// predicate is operator for those that are not a plain ast.Binary.
func (e *expression) predicate(floor level) bool {
	key, at := e.Peek().Key, e.At()
	not := key == "not"
	if not {
		key = e.Ahead(1).Key
	}
	switch key {
	case "is", "isnull", "notnull":
		return !not && floor < levelIs && e.is(at)
	case "null":
		return not && floor < levelIs && e.is(at)
	case "in", "between", "like", "ilike", "glob", "similar":
		if floor >= levelPredicate {
			return false
		}
		e.Accept("not")
		e.wordPredicate(at, not)
	case "escape":
		return !not && e.pattern && e.escape(at)
	case "~~", "~~*", "~~~", "!~~", "!~~*":
		if not {
			return false
		}
		e.match(at, levelOther, key[0] == '!')
	case "~", "!~", "~*", "!~*", "^@", "&&", "@>", "<@", "<->", "<=>":
		return !not && e.functionOperator(at)
	case "overlaps":
		e.Refuse(key)
	default:
		return false
	}
	return true
}

// is consumes IS and its test.
func (e *expression) is(at ast.At) bool {
	test := &ast.Is{At: at, Test: ast.IsNull}
	switch {
	case e.Accept("isnull"):
	case e.Accept("notnull"), e.Accept("not", "null"):
		test.Not = true
	default:
		e.Expect("is")
		test.Not = e.Accept("not")
		switch {
		case e.Accept("distinct"):
			e.distinctFrom(at, test.Not)
			return true
		case e.Accept("true"):
			test.Test = ast.IsTrue
		case e.Accept("false"):
			test.Test = ast.IsFalse
		case !e.Accept("null") && !e.Accept("unknown"):
			e.Unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
		}
	}
	e.infix(at, levelIs, func(left, _ ast.Expr) ast.Expr {
		test.Operand = left
		return test
	})
	e.endPostfix(levelIs, nil)
	return true
}

func (e *expression) distinctFrom(at ast.At, not bool) {
	e.Expect("from")
	if not {
		e.binary(at, levelIs, ast.NotDistinct)
	} else {
		e.binary(at, levelIs, ast.Distinct)
	}
}

func (e *expression) wordPredicate(at ast.At, not bool) {
	switch {
	case e.Accept("in"):
		e.in(at, not)
	case e.Accept("between"):
		e.Refuse("symmetric")
		e.infix(at, levelPredicate, func(left, right ast.Expr) ast.Expr {
			return &ast.Between{At: at, Operand: left, Low: right, Not: not}
		})
		e.between = true
		e.signedOperand()
	default:
		e.match(at, levelPredicate, not)
		e.pattern = true
	}
}

// betweenEnd adds BETWEEN's AND as a second operator of the same level, whose left operand is
// therefore the Between.
func (e *expression) betweenEnd() {
	p := e.parser // Capturing e would move every expression to the heap.
	e.between = false
	e.infix(ast.At{Pos: e.Next().Pos}, levelPredicate, func(left, right ast.Expr) ast.Expr {
		between, ok := left.(*ast.Between)
		if !ok {
			p.postpone(func() {
				p.Fail(left.Position(), sqlerr.Syntax, "syntax error: put the lower bound of BETWEEN in parentheses")
			})
			return left
		}
		between.High = right
		return between
	})
	e.term(levelPredicate)
}

func (e *expression) match(at ast.At, rank level, not bool) {
	kind := matchKinds[e.Next().Key]
	if kind == ast.SimilarTo {
		e.Expect("to")
	}
	e.patternTest(at, rank, func(left, right ast.Expr) ast.Expr {
		return &ast.Match{At: at, Kind: kind, Operand: left, Pattern: right, Not: not}
	})
}

// patternTest consumes the right side of a test: a pattern, or ANY or ALL of a list or a query of patterns.
func (e *expression) patternTest(at ast.At, rank level, test func(left, right ast.Expr) ast.Expr) {
	if !e.IsAny("any", "all", "some") {
		e.infix(at, rank, test)
		e.signedOperand()
		return
	}
	all, ofQuery := e.Next().Key == "all", e.atSubquery()
	e.infix(at, rank, func(left, right ast.Expr) ast.Expr {
		const name = "quantified pattern" // which hides no column of left's
		patterns := &ast.Derived{At: at, Query: rowsOf(at, right, ofQuery), Alias: ast.Alias{Name: ast.Ident{At: at, Name: name}, Columns: []ast.Ident{{At: at, Name: name}}}}
		outcomes := &ast.Select{At: at, From: patterns, Items: []ast.SelectItem{{Expr: test(left, &ast.Column{At: at, Parts: []string{name}})}}}
		return &ast.Quantified{At: at, Op: ast.Equal, Operand: &ast.Literal{At: at, Kind: ast.Boolean, Text: "true"}, All: all, Query: &ast.Query{At: at, Body: outcomes}}
	})
	e.endPostfix(rank, e.primary())
}

// escape adds ESCAPE as betweenEnd adds AND.
func (e *expression) escape(at ast.At) bool {
	p := e.parser
	e.Next()
	e.infix(at, levelPredicate, func(left, right ast.Expr) ast.Expr {
		match, ok := left.(*ast.Match)
		if !ok {
			p.postpone(func() { p.Fail(at.Pos, sqlerr.Syntax, "syntax error: put the pattern before ESCAPE in parentheses") })
			return left
		}
		match.Escape = right
		return match
	})
	e.signedOperand()
	return true
}

func (e *expression) functionOperator(at ast.At) bool {
	symbol := e.Next().Key
	e.patternTest(at, levelOther, func(left, right ast.Expr) ast.Expr {
		test := call(at, operatorFunctions[symbol], left, right)
		if symbol == "<@" {
			slices.Reverse(test.Args)
		} else if strings.HasSuffix(symbol, "*") {
			test.Args = append(test.Args, &ast.Literal{At: at, Kind: ast.String, Text: "i"})
		}
		return negatedIf(symbol[0] == '!', test)
	})
	return true
}

func (e *expression) in(at ast.At, not bool) {
	switch {
	case e.atSubquery():
		e.infix(at, levelPredicate, func(left, right ast.Expr) ast.Expr {
			return &ast.InQuery{At: at, Operand: left, Query: right.(*ast.Subquery).Query, Not: not}
		})
		e.endPostfix(levelPredicate, e.primary())
	case e.Is("("):
		e.infix(at, levelPredicate, func(left, right ast.Expr) ast.Expr {
			return &ast.InList{At: at, Operand: left, List: right.(*ast.List).Items, Not: not}
		})
		e.endPostfix(levelPredicate, &ast.List{Items: parenthesizedList(e.parser, e.expr)})
	default:
		e.infix(at, levelPredicate, func(left, right ast.Expr) ast.Expr { return negatedIf(not, call(at, "contains", right, left)) })
		e.endPostfix(levelPredicate, e.operand())
	}
}

func (e *expression) quantified(at ast.At, op ast.Op) {
	all := e.Next().Key == "all"
	if !e.Is("(") {
		e.Unexpected("a subquery")
	}
	ofQuery := e.atSubquery()
	e.infix(at, levelCompare, func(left, right ast.Expr) ast.Expr {
		return &ast.Quantified{At: at, Op: op, Operand: left, All: all, Query: rowsOf(at, right, ofQuery)}
	})
	e.endPostfix(levelCompare, e.primary())
}

// rowsOf is the operand of ANY or ALL as a query. A list stands for the rows that it unnests to.
func rowsOf(at ast.At, operand ast.Expr, isQuery bool) *ast.Query {
	if isQuery {
		return operand.(*ast.Subquery).Query
	}
	return &ast.Query{At: at, Body: &ast.Select{At: at, Items: []ast.SelectItem{{Expr: call(at, "unnest", operand)}}}}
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
