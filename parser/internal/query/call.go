package query

import (
	"strings"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/lexer"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/parser/internal/typename"
)

func (t *translator) atCall() bool {
	return t.Ahead(1).Key == "(" && (t.Peek().IsName() || t.IsAny("left", "right", "glob"))
}

// call consumes a function's name, its arguments and the clauses after them.
func (t *translator) call(e *ast.Call) {
	e.Name = strings.ToLower(t.Label().Name)
	t.carry(e, func(c *carrier) {
		t.Expect("(")
		t.callArguments(c, e)
		t.Expect(")")
		t.callClauses(c, e)
	})
}

func (t *translator) callArguments(c *carrier, e *ast.Call) {
	if e.Distinct = t.Accept("distinct"); !e.Distinct {
		t.Accept("all")
	}
	switch {
	case !e.Distinct && len(e.Args) == 0 && t.Accept("*"):
		e.Star = true
	case e.Distinct || !t.IsAny(")", "order"):
		sink := onto(&e.Args)
		t.List(func() {
			if arrow := t.Ahead(1).Key; arrow == ":=" || arrow == "=>" {
				t.namedArgument(c, e)
			} else {
				t.argument(c, sink)
			}
		})
	}
	t.nullTreatment(e)
	if t.Accept("order") {
		t.carriedOrder(c, &e.OrderBy)
	}
	t.nullTreatment(e)
}

func (t *translator) namedArgument(c *carrier, e *ast.Call) {
	name := t.Label()
	t.Next()
	t.argument(c, ontoNamed(&e.Named, name))
}

func (t *translator) nullTreatment(e *ast.Call) {
	if !t.Accept("respect", "nulls") && t.Accept("ignore", "nulls") {
		e.IgnoreNulls = true
	}
}

func (t *translator) callClauses(c *carrier, e *ast.Call) {
	if t.Is("within", "group") {
		if len(e.OrderBy) > 0 {
			t.Fail(t.Peek().Pos, sqlerr.Syntax, "syntax error: a call cannot have both ORDER BY and WITHIN GROUP")
		}
		t.Expect("within", "group", "(", "order")
		e.WithinGroup = true
		t.carriedOrder(c, &e.OrderBy)
		t.Expect(")")
	}
	if t.Accept("filter", "(") {
		t.Accept("where")
		t.argument(c, into(&e.Filter))
		t.Expect(")")
	}
	// With no OVER after them the words belong to an outer call, as in lag(abs(x) IGNORE NULLS).
	if t.Ahead(2).Key == "over" && len(c.sinks) > 0 {
		t.nullTreatment(e)
	}
	if t.Accept("over") {
		if t.Is("(") {
			e.Over = t.window(c)
		} else {
			e.Over = &ast.Window{At: t.At(), Base: t.Ident()}
		}
	}
}

// specialCall consumes a call whose arguments have a grammar of their own, if one is next.
func (t *translator) specialCall(at ast.At, name string) bool {
	switch {
	case name == "cast" || name == "try_cast":
		cast := &ast.Cast{At: at, Try: name == "try_cast"}
		t.specialForm(cast, func(c *carrier) {
			t.argument(c, into(&cast.Operand))
			t.Expect("as")
			cast.Type = typename.Read(t.Cursor)
		})
	case name == "extract":
		t.extract(at)
	case name == "position" && !t.groupHasComma(1):
		e := call(at, "position", nil, nil)
		t.specialForm(e, func(c *carrier) {
			t.beginArgument(c, into(&e.Args[1]))
			t.exprAbove(levelPredicate)
			t.Expect("in")
			t.argument(c, into(&e.Args[0]))
		})
	case name == "substring" && !t.groupHasComma(1):
		t.substring(at)
	case name == "trim":
		t.trim(at)
	case name == "overlay" && !t.groupHasComma(1):
		t.overlay(at)
	case name == "columns":
		t.Unsupported(strings.ToUpper(name) + "(...)")
	default:
		return false
	}
	return true
}

// specialForm consumes a name and its parentheses, and has inside read what is between them.
func (t *translator) specialForm(result ast.Expr, inside func(*carrier)) {
	t.Next()
	t.carry(result, func(c *carrier) {
		t.Expect("(")
		inside(c)
		t.Expect(")")
	})
}

func (t *translator) extract(at ast.At) {
	e := call(at, "date_part")
	t.specialForm(e, func(c *carrier) {
		field := t.Label()
		e.Args = append(e.Args, &ast.Literal{At: field.At, Kind: ast.String, Text: strings.ToLower(field.Name)})
		t.Expect("from")
		t.argument(c, onto(&e.Args))
	})
}

func (t *translator) substring(at ast.At) {
	e := call(at, "substring", nil, number(at, "1"), nil)
	t.specialForm(e, func(c *carrier) {
		t.argument(c, into(&e.Args[0]))
		if !t.IsAny("from", "for") {
			t.Unexpected("FROM or a comma")
		}
		if t.Accept("from") {
			t.argument(c, into(&e.Args[1]))
		}
		if t.Accept("for") {
			t.argument(c, into(&e.Args[2]))
		} else {
			e.Args = e.Args[:2]
		}
	})
}

func (t *translator) overlay(at ast.At) {
	e := call(at, "overlay")
	t.specialForm(e, func(c *carrier) {
		t.argument(c, onto(&e.Args))
		t.Expect("placing")
		t.argument(c, onto(&e.Args))
		t.Expect("from")
		if t.argument(c, onto(&e.Args)); t.Accept("for") {
			t.argument(c, onto(&e.Args))
		}
	})
}

func (t *translator) trim(at ast.At) {
	e := call(at, "trim")
	t.specialForm(e, func(c *carrier) {
		switch {
		case t.Accept("leading"):
			e.Name = "ltrim"
		case t.Accept("trailing"):
			e.Name = "rtrim"
		default:
			t.Accept("both")
		}
		t.Accept("from")
		t.List(func() { t.argument(c, onto(&e.Args)) })
		if t.Accept("from") {
			t.argument(c, func(text ast.Expr) { e.Args = append([]ast.Expr{text}, e.Args...) })
		}
	})
}

var intervalUnits = func() map[string]string {
	units := map[string]string{"millennia": "millennium", "centuries": "century"}
	for unit := range strings.FieldsSeq(`millennium century decade year quarter month week day hour minute second
		millisecond microsecond`) {
		units[unit], units[unit+"s"] = unit, unit
	}
	return units
}()

// interval consumes an interval literal, unless the word INTERVAL is a column's name here.
func (t *translator) interval(at ast.At) bool {
	value := t.Ahead(1)
	negative := value.Key == "-" && t.Ahead(2).Kind == lexer.Number && intervalUnits[t.Ahead(3).Key] != ""
	switch {
	case value.Kind == lexer.String && intervalUnits[t.Ahead(2).Key] == "":
		t.Next()
		text := &ast.Literal{At: t.At(), Kind: ast.String, Text: t.Next().Text}
		t.leaf(&ast.Cast{At: at, Operand: text, Type: types.Interval})
	case value.Kind == lexer.String, value.Kind == lexer.Number, value.Kind == lexer.Parameter, value.Key == "(",
		negative, value.IsName() && intervalUnits[t.Ahead(2).Key] != "":
		t.Next()
		e := &ast.Interval{At: at}
		t.carry(e, func(c *carrier) {
			t.beginArgument(c, into(&e.Value))
			t.signedOperand(&run{})
		})
		if e.Unit = intervalUnits[t.Peek().Key]; e.Unit == "" {
			t.Unexpected("a unit, such as DAY")
		}
		if t.Next(); t.Is("to") {
			t.Unsupported("an interval with a range of units")
		}
	default:
		return false
	}
	return true
}
