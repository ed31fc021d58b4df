package query

import (
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/lexer"
	"github.com/gsql/gsql/internal/sqlerr"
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
	"<<": {ast.ShiftLeft, levelOther}, ">>": {ast.ShiftRight, levelOther},
	"+": {ast.Add, levelAdd}, "-": {ast.Subtract, levelAdd},
	"*": {ast.Multiply, levelMultiply}, "/": {ast.Divide, levelMultiply},
	"//": {ast.IntDivide, levelMultiply}, "%": {ast.Modulo, levelMultiply},
	"**": {ast.Power, levelPower}, "^": {ast.Power, levelPower},
}

// combine is the note of an infix operator that does not lower to an ast.Binary.
type combine func(left, right ast.Expr) ast.Expr

// run is what must be remembered along one expression's operators.
type run struct {
	// open has an entry for each parenthesis that ends the reach of a prefix operator: the tightest
	// level that closes it. MySQL binds ~ tighter than standard SQL, and has no NOT after a comparison.
	open []level

	compared bool  // a comparison stands since the last looser operator
	postfix  level // of the last operator, if it took no right operand
	between  bool  // BETWEEN awaits its AND
	pattern  bool  // LIKE may still take an ESCAPE

	// starts holds, for each level, the word at which an operator of that level would have its left operand begin.
	starts [levelPower + 1]int
}

func (r *run) restart(from level, word int) {
	for rank := from; rank <= levelPower; rank++ {
		r.starts[rank] = word
	}
}

// expr consumes operands and operators up to the first token that continues neither.
func (t *translator) expr() { t.exprAbove(0) }

// exprAbove is expr that also stops at any operator no tighter than floor.
func (t *translator) exprAbove(floor level) {
	var r run
	r.restart(levelOr, len(t.origins))
	t.term(&r, levelAnd)
	for t.operator(&r, floor) {
	}
	if r.between {
		t.Unexpected("AND")
	}
	t.closePrefixes(&r, levelOr)
}

// term consumes an operand with its prefix operators. After is the level of the operator before it.
func (t *translator) term(r *run, after level) {
	for t.Is("not") {
		t.note(&ast.Unary{At: ast.At{Pos: t.Next().Pos}, Op: ast.Not})
		if after > levelAnd {
			t.write("(")
			r.open = append(r.open, levelAnd)
		}
		t.write("not")
		after, r.compared = levelAnd, false
		r.restart(levelIs, len(t.origins))
	}
	t.signedOperand(r)
}

func (t *translator) signedOperand(r *run) {
	for t.IsAny("-", "+", "~") {
		sign := t.Next()
		t.note(&ast.Unary{At: ast.At{Pos: sign.Pos}, Op: ast.Op(sign.Key)})
		if t.write("-"); sign.Key == "~" {
			t.write("(")
			r.open = append(r.open, levelOther)
		}
	}
	t.operand()
}

func (t *translator) closePrefixes(r *run, rank level) {
	for ; len(r.open) > 0 && rank <= r.open[len(r.open)-1]; r.open = r.open[:len(r.open)-1] {
		t.write(")")
	}
}

// operator consumes an infix or postfix operator, with its right operand, if one is next.
func (t *translator) operator(r *run, floor level) bool {
	key, at := t.Peek().Key, t.At()
	binary, found := binaryOperators[key]
	switch {
	case !found:
		return t.predicate(r, floor)
	case binary.level <= floor:
		return false
	case key == "and" && r.between:
		t.betweenEnd(r)
		return true
	case key == "%" && t.Ahead(1).Kind == lexer.End:
		t.Unsupported("a percentage")
	case binary.level == levelCompare && r.compared:
		t.Fail(at.Pos, sqlerr.Syntax, "syntax error: comparisons cannot be chained; join them with AND")
	}
	t.Next()
	if binary.level == levelCompare && t.IsAny("any", "some", "all") {
		t.quantified(r, at, binary.op)
		return true
	}
	t.infix(r, at, binary.level, &ast.Binary{At: at, Op: binary.op})
	t.term(r, binary.level)
	return true
}

// infix writes the stand-in of an operator that has been consumed.
func (t *translator) infix(r *run, at ast.At, rank level, note any) {
	switch {
	case r.between && rank <= levelPredicate:
		t.Fail(at.Pos, sqlerr.Syntax, "syntax error: expected the AND of BETWEEN")
	case r.postfix != 0 && rank > r.postfix:
		// A postfix test ends its operand, whatever follows: a IS NULL = b is (a IS NULL) = b.
		t.enclose(r.starts[r.postfix])
		r.restart(r.postfix, r.starts[r.postfix])
	}
	t.closePrefixes(r, rank)
	r.postfix = 0
	r.pattern = r.pattern && rank > levelPredicate
	r.compared = rank == levelCompare || r.compared && rank > levelCompare
	t.note(note)
	t.write(standIns[rank])
	r.restart(rank+1, len(t.origins))
}

func (t *translator) lowerExpr(e sqlparser.Expr) ast.Expr {
	defer t.Ascend()
	if !t.Descend(t.pos) {
		return nil
	}
	switch e := e.(type) {
	case *sqlparser.ColName:
		return take[ast.Expr](t)
	case *sqlparser.FuncExpr:
		return t.lowerCarrier(e)
	case *sqlparser.BinaryExpr:
		return t.lowerInfix(e.Left, e.Right)
	case *sqlparser.ComparisonExpr:
		return t.lowerInfix(e.Left, e.Right)
	case *sqlparser.AndExpr:
		return t.lowerInfix(e.Left, e.Right)
	case *sqlparser.OrExpr:
		return t.lowerInfix(e.Left, e.Right)
	case *sqlparser.NotExpr:
		return t.lowerPrefix(e.Expr)
	case *sqlparser.UnaryExpr:
		return t.lowerPrefix(e.Expr)
	case sqlparser.ValTuple:
		return t.lowerSuffixes(e)
	case *sqlparser.CaseExpr:
		return t.lowerCase(e)
	case *sqlparser.Subquery:
		subquery := takeNode[ast.Subquery](t)
		subquery.Query = t.lowerQuery(e.Select)
		return subquery
	case *sqlparser.ExistsExpr:
		exists := takeNode[ast.Exists](t)
		exists.Query = t.lowerQuery(e.Subquery.Select)
		return exists
	}
	t.mismatch()
	return nil
}

func (t *translator) lowerInfix(left, right sqlparser.Expr) ast.Expr {
	operand := t.lowerExpr(left)
	if noteIs[combine](t) {
		build := take[combine](t)
		if other := t.lowerExpr(right); t.Err() == nil {
			return build(operand, other)
		}
		return nil
	}
	binary := takeNode[ast.Binary](t)
	binary.Left, binary.Right = operand, t.lowerExpr(right)
	return binary
}

// lowerPrefix folds a minus into a number, without which the least BIGINT could not be written.
func (t *translator) lowerPrefix(operand sqlparser.Expr) ast.Expr {
	unary := takeNode[ast.Unary](t)
	unary.Operand = t.lowerExpr(operand)
	literal, ok := unary.Operand.(*ast.Literal)
	if ok && unary.Op == ast.Subtract && literal.Kind >= ast.Integer && literal.Kind <= ast.Float &&
		!strings.HasPrefix(literal.Text, "-") {
		return &ast.Literal{At: unary.At, Kind: literal.Kind, Text: "-" + literal.Text}
	}
	return unary
}
