package query

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// level is a rank of precedence in standard SQL, from the loosest.
type level uint8

const (
	levelOr level = iota + 1
	levelAnd
	levelIs
	levelCompare
	levelPredicate // BETWEEN, IN, LIKE
	levelOther     // ||, the bit operators, ~
	levelAdd
	levelMultiply
	levelPower
)

// standIns gives each level the MySQL operator of the same rank. MySQL ranks = and LIKE together and
// its bit operators apart, so an operator's own spelling would nest wrongly.
var standIns = [...]string{
	levelOr: "or", levelAnd: "and", levelIs: "=", levelCompare: "|", levelPredicate: "&", levelOther: "<<",
	levelAdd: "+", levelMultiply: "*", levelPower: "^",
}

var binaryOperators = map[string]struct {
	op    ast.Op
	level level
}{
	"or": {ast.Or, levelOr}, "and": {ast.And, levelAnd},
	"=": {ast.Equal, levelCompare}, "==": {ast.Equal, levelCompare},
	"<>": {ast.NotEqual, levelCompare}, "!=": {ast.NotEqual, levelCompare},
	"<": {ast.Less, levelCompare}, "<=": {ast.LessEqual, levelCompare},
	">": {ast.Greater, levelCompare}, ">=": {ast.GreaterEqual, levelCompare},
	"||": {ast.Concat, levelOther}, "&": {ast.BitAnd, levelOther}, "|": {ast.BitOr, levelOther},
	"->": {ast.JSONPath, levelOther}, "->>": {ast.JSONText, levelOther},
	"<<": {ast.ShiftLeft, levelOther}, ">>": {ast.ShiftRight, levelOther},
	"+": {ast.Add, levelAdd}, "-": {ast.Subtract, levelAdd},
	"*": {ast.Multiply, levelMultiply}, "/": {ast.Divide, levelMultiply},
	"//": {ast.IntDivide, levelMultiply}, "%": {ast.Modulo, levelMultiply},
	"**": {ast.Power, levelPower}, "^": {ast.Power, levelPower},
}

// expression is a chain of operands and operators, with what must be remembered along it.
type expression struct {
	chain[ast.Expr]

	// open has an entry for each parenthesis that ends the reach of a prefix operator: the tightest
	// level that closes it. MySQL binds ~ tighter than standard SQL, and has no NOT after a comparison.
	open []level

	compared bool  // a comparison stands since the last looser operator
	postfix  level // of the last operator, if it took no right operand
	between  bool  // BETWEEN awaits its AND
	pattern  bool  // LIKE may still take an ESCAPE

	// starts holds, for each level, the part at which an operator of that level would have its left operand begin.
	starts [levelPower + 1]int
}

// expr consumes operands and operators up to the first token that continues neither.
func (p *parser) expr() ast.Expr { return p.exprAbove(0) }

// exprAbove is expr that also stops at any operator no tighter than floor.
func (p *parser) exprAbove(floor level) ast.Expr {
	e := expression{chain: newChain[ast.Expr](p)}
	e.parts, p.spareParts = p.spareParts, nil
	e.term(levelAnd)
	for e.operator(floor) {
	}
	if e.between {
		p.Unexpected("AND")
	}
	e.closePrefixes(levelOr)
	p.spareParts = e.parts[:0]
	return e.nest(ofExpression)
}

// term consumes an operand with its prefix operators. After is the level of the operator before it.
func (e *expression) term(after level) {
	for e.Is("not") {
		if after > levelAnd {
			e.prefix("(not", ast.Not)
			e.open = append(e.open, levelAnd)
		} else {
			e.prefix("not", ast.Not)
		}
		after, e.compared = levelAnd, false
		e.restart(levelIs, len(e.parts))
	}
	e.signedOperand()
}

func (e *expression) signedOperand() {
	for e.IsAny("-", "+", "~") {
		if e.Is("~") {
			e.prefix("-(", ast.BitNot)
			e.open = append(e.open, levelOther)
		} else {
			e.prefix("-", ast.Op(e.Peek().Key))
		}
	}
	e.addOperand(e.operand())
}

// prefix consumes a prefix operator.
func (e *expression) prefix(standIn string, op ast.Op) {
	at := ast.At{Pos: e.Next().Pos}
	e.addOperator(standIn, func(operand, _ ast.Expr) ast.Expr { return unary(at, op, operand) })
}

// unary folds a minus into a number, without which the least BIGINT could not be written.
func unary(at ast.At, op ast.Op, operand ast.Expr) ast.Expr {
	literal, ok := operand.(*ast.Literal)
	if ok && op == ast.Subtract && literal.Kind >= ast.Integer && literal.Kind <= ast.Float && !strings.HasPrefix(literal.Text, "-") {
		return &ast.Literal{At: at, Kind: literal.Kind, Text: "-" + literal.Text}
	}
	return &ast.Unary{At: at, Op: op, Operand: operand}
}

func (e *expression) closePrefixes(rank level) {
	for ; len(e.open) > 0 && rank <= e.open[len(e.open)-1]; e.open = e.open[:len(e.open)-1] {
		e.closeParenthesis()
	}
}

func (e *expression) restart(from level, part int) {
	for rank := from; rank <= levelPower; rank++ {
		e.starts[rank] = part
	}
}

// operator consumes an infix or postfix operator, with its right operand, if one is next.
func (e *expression) operator(floor level) bool {
	key, at := e.Peek().Key, e.At()
	binary, found := binaryOperators[key]
	switch {
	case !found:
		return e.predicate(floor)
	case binary.level <= floor:
		return false
	case key == "and" && e.between:
		e.betweenEnd()
		return true
	case key == "%" && (e.Ahead(1).Kind == lexer.End || slices.Contains(afterArm, e.Ahead(1).Key)):
		return false // LIMIT 10%
	case binary.level == levelCompare && e.compared:
		e.Fail(at.Pos, sqlerr.Syntax, "syntax error: comparisons cannot be chained; join them with AND")
	}
	if e.Next(); binary.level == levelCompare && e.IsAny("any", "some", "all") {
		e.quantified(at, binary.op)
	} else {
		e.binary(at, binary.level, binary.op)
	}
	return true
}

// binary adds an operator that has been consumed, and consumes its right operand.
func (e *expression) binary(at ast.At, rank level, op ast.Op) {
	e.infix(at, rank, func(left, right ast.Expr) ast.Expr { return &ast.Binary{At: at, Op: op, Left: left, Right: right} })
	e.term(rank)
}

// infix adds an operator that has been consumed. The caller then adds its right operand.
func (e *expression) infix(at ast.At, rank level, combine func(left, right ast.Expr) ast.Expr) {
	switch {
	case e.between && rank <= levelPredicate:
		e.Fail(at.Pos, sqlerr.Syntax, "syntax error: expected the AND of BETWEEN")
	case e.postfix != 0 && rank > e.postfix:
		// A postfix test ends its operand, whatever follows: a IS NULL = b is (a IS NULL) = b.
		e.parts[e.starts[e.postfix]].opens++
		e.closeParenthesis()
		e.restart(e.postfix, e.starts[e.postfix])
	}
	e.closePrefixes(rank)
	e.postfix = 0
	e.pattern = e.pattern && rank > levelPredicate
	e.compared = rank == levelCompare || e.compared && rank > levelCompare
	e.addOperator(standIns[rank], combine)
	e.restart(rank+1, len(e.parts))
}

// endPostfix completes a postfix operator, which vitess sees as an infix one with its test on the right.
func (e *expression) endPostfix(rank level, test ast.Expr) {
	e.addOperand(test)
	e.postfix = rank
}
