package ast

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/lexer"
)

// ColumnName names a result column that has no alias, in DuckDB's manner.
func ColumnName(e Expr) string {
	if column, ok := e.(*Column); ok {
		return column.Parts[len(column.Parts)-1]
	}
	p := printer{naming: true}
	p.print(e)
	return p.String()
}

// Format writes an expression, a table or a query as SQL that parses back to the same tree.
func Format(node Node) string {
	var p printer
	p.print(node)
	return p.String()
}

// FormatType writes a type as SQL, with field names quoted where they need it.
func FormatType(t types.Type) string {
	var p printer
	p.typeName(t)
	return p.String()
}

type printer struct {
	strings.Builder
	naming bool // prefer DuckDB's spelling to one that reads back the same
}

// print writes strings as they are, and anything else as SQL.
func (p *printer) print(parts ...any) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			p.WriteString(part)
		case Ident:
			p.WriteString(lexer.QuoteName(part.Name))
		case Expr:
			p.expr(part)
		case types.Type:
			p.typeName(part)
		default:
			p.clause(part)
		}
	}
}

func (p *printer) printIf(condition bool, parts ...any) {
	if condition {
		p.print(parts...)
	}
}

// printList writes nothing at all for an empty list.
func printList[T any](p *printer, before string, items []T, after string) {
	for _, item := range items {
		p.print(before, item)
		before = ", "
	}
	p.printIf(len(items) > 0, after)
}

var matchSymbols = map[MatchKind]string{Like: "~~", ILike: "~~*", Glob: "~~~"}

func (p *printer) expr(e Expr) {
	switch e := e.(type) {
	case *Literal:
		p.literal(e)
	case *Parameter:
		p.print("$", cmp.Or(e.Name, strconv.Itoa(e.Index)))
	case *Column:
		p.dotted(e.Parts)
	case *Star:
		p.dotted(e.Table)
		p.printIf(len(e.Table) > 0, ".")
		p.print("*")
		printList(p, " EXCLUDE (", e.Exclude, ")")
		printList(p, " REPLACE (", e.Replace, ")")
		printList(p, " RENAME (", e.Rename, ")")
	case *Columns:
		p.print("COLUMNS(", e.Selector, ")")
	case *Unpack:
		p.print("UNPACK(", e.Operand, ")")
	case *ColumnNumber:
		p.print("#", strconv.Itoa(e.Number))
	case *Collate:
		p.print("(", e.Operand, " COLLATE ", cmp.Or(e.Collation.String(), "c"), ")")
	case *Default:
		p.print("DEFAULT")
	case *Unary:
		p.printIf(e.Op == Not, "(NOT ", e.Operand, ")")
		p.printIf(e.Op != Not, "(", string(e.Op), "(", e.Operand, "))")
	case *Binary:
		p.print("(")
		p.chain(e)
		p.print(")")
	case *Is:
		p.print("(", e.Operand, " IS ", negation(e.Not), string(e.Test), ")")
	case *Between:
		p.predicate(e.Operand, e.Not, "BETWEEN ", e.Low, " AND ", e.High)
	case *Match:
		p.match(e)
	case *InList:
		// Without a trailing comma, a list of one subquery would read as IN (subquery).
		if _, ok := e.List[0].(*Subquery); ok && len(e.List) == 1 {
			p.predicate(e.Operand, e.Not, "IN (", e.List[0], ",)")
		} else {
			p.predicate(e.Operand, e.Not, "IN ", &Row{Items: e.List})
		}
	case *InQuery:
		p.predicate(e.Operand, e.Not, "IN (", e.Query, ")")
	case *Quantified:
		p.printIf(e.All, "(", e.Operand, " ", string(e.Op), " ALL(", e.Query, "))")
		p.printIf(!e.All, "(", e.Operand, " ", string(e.Op), " ANY(", e.Query, "))")
	case *Exists:
		p.print("EXISTS(", e.Query, ")")
	case *Subquery:
		p.printIf(e.Array, "ARRAY")
		p.print("(", e.Query, ")")
	case *Case:
		p.caseExpr(e)
	case *Cast:
		p.printIf(e.Try, "TRY_")
		p.print("CAST(", e.Operand, " AS ", e.Type, ")")
	case *Interval:
		p.print("INTERVAL (", e.Value, ") ", strings.ToUpper(e.Unit))
	case *Call:
		p.call(e)
	case *Row:
		p.print("(")
		printList(p, "", e.Items, "")
		p.print(")")
	case *List:
		p.printIf(p.naming, "list_value", &Row{Items: e.Items})
		if !p.naming {
			p.print("[")
			printList(p, "", e.Items, "")
			p.print("]")
		}
	case *Struct:
		p.structExpr(e)
	case *Subscript:
		p.print(e.Operand, "[", e.Index, "]")
	case *Slice:
		p.print(e.Operand, "[", e.From, ":", e.To)
		p.printIf(e.Step != nil && e.To == nil, "-")
		p.printIf(e.Step != nil, ":", e.Step)
		p.print("]")
	case *Lambda:
		before := "(lambda "
		for _, name := range e.Parameters {
			p.print(before, Ident{Name: name})
			before = ", "
		}
		p.print(": ", e.Body, ")")
	case *Field:
		p.print("(", e.Operand, ").", Ident{Name: e.Name})
	case *Grouping:
		p.print(string(e.Kind), " ", &Row{Items: e.Items})
	}
}

func (p *printer) literal(e *Literal) {
	switch e.Kind {
	case Null:
		p.print("NULL")
	case String:
		p.print(lexer.QuoteString(e.Text))
	default:
		p.print(e.Text)
	}
}

func (p *printer) dotted(parts []string) {
	for i, part := range parts {
		p.printIf(i > 0, ".")
		p.print(lexer.QuoteName(part))
	}
}

// chain leaves out the parentheses within a run of ANDs or of ORs.
func (p *printer) chain(e *Binary) {
	if left, ok := e.Left.(*Binary); ok && left.Op == e.Op && (e.Op == And || e.Op == Or) {
		p.chain(left)
	} else {
		p.expr(e.Left)
	}
	p.print(" ", string(e.Op), " ", e.Right)
}

func negation(not bool) string {
	if not {
		return "NOT "
	}
	return ""
}

func (p *printer) predicate(operand Expr, not bool, test ...any) {
	p.printIf(not && p.naming, "(NOT ")
	p.print("(", operand, " ", negation(not && !p.naming))
	p.print(test...)
	p.print(")")
	p.printIf(not && p.naming, ")")
}

func (p *printer) match(e *Match) {
	switch symbol := matchSymbols[e.Kind]; {
	case e.Escape != nil:
		p.predicate(e.Operand, e.Not, string(e.Kind), " ", e.Pattern, " ESCAPE ", e.Escape)
	case !p.naming || symbol == "":
		p.predicate(e.Operand, e.Not, string(e.Kind), " ", e.Pattern)
	case e.Not:
		p.predicate(e.Operand, false, "!", symbol, " ", e.Pattern)
	default:
		p.predicate(e.Operand, false, symbol, " ", e.Pattern)
	}
}

func (p *printer) caseExpr(e *Case) {
	p.print("CASE ", e.Operand)
	for _, when := range e.Whens {
		p.print(" WHEN (", when.Condition, ") THEN (", when.Result, ")")
	}
	p.printIf(e.Else != nil, " ELSE ", e.Else)
	p.printIf(e.Else == nil && p.naming, " ELSE NULL")
	p.print(" END")
}

func (p *printer) structExpr(e *Struct) {
	if p.naming {
		printList(p, "struct_pack(", e.Fields, ")")
		return
	}
	before := "{"
	for _, field := range e.Fields {
		p.print(before, lexer.QuoteString(field.Name.Name), ": ", field.Value)
		before = ", "
	}
	p.print("}")
}

func (p *printer) call(e *Call) {
	if e.Dotted && !p.naming {
		bare := *e
		bare.Args, bare.Dotted = e.Args[1:], false
		p.print(e.Args[0], ".", &bare)
		return
	}
	countsRows := p.naming && e.Name == "count" && len(e.Args) == 0
	switch {
	case countsRows && e.Over == nil:
		p.print("count_star(")
	case p.naming && e.Name == "coalesce":
		p.print("COALESCE(")
	case p.naming:
		p.print(e.Name, "(")
	case readsAsSyntax(e):
		p.print(`"`, e.Name, `"(`)
	default:
		p.print(Ident{Name: e.Name}, "(")
	}
	p.printIf(e.Star && !countsRows, "*")
	p.printIf(e.Distinct, "DISTINCT ")
	printList(p, "", e.Args, "")
	p.printIf(len(e.Args) > 0 && len(e.Named) > 0, ", ")
	printList(p, "", e.Named, "")
	if e.WithinGroup && !p.naming {
		p.printIf(e.IgnoreNulls, " IGNORE NULLS")
		printList(p, ") WITHIN GROUP (ORDER BY ", e.OrderBy, "")
	} else {
		printList(p, " ORDER BY ", e.OrderBy, "")
		p.printIf(e.IgnoreNulls, " IGNORE NULLS")
	}
	p.print(")")
	p.printIf(e.Filter != nil, " FILTER (WHERE ", e.Filter, ")")
	p.printIf(e.Over != nil, " OVER ", e.Over)
}

// readsAsSyntax reports a call whose name, unless quoted, would start a construct with a grammar of its own.
func readsAsSyntax(e *Call) bool {
	switch e.Name {
	case "rollup", "cube", "try_cast", "extract", "exists", "columns", "unpack", "interval", "values":
		return true
	case "position", "substring", "overlay":
		return len(e.Args) < 2
	}
	return false
}

func (p *printer) typeName(t types.Type) {
	switch t.ID {
	case types.ListID:
		p.print(t.Element(), t.Brackets())
	case types.MapID:
		p.print("MAP(", t.Key(), ", ", t.Value(), ")")
	case types.StructID:
		if !t.IsTuple() {
			printList(p, "STRUCT(", t.Fields, ")")
			return
		}
		before := "TUPLE("
		for _, field := range t.Fields {
			p.print(before, field.Type)
			before = ", "
		}
		p.print(")")
	case types.NamedID:
		p.print(lexer.QuotePath(t.Path()))
	case types.EnumID:
		p.print(t.String())
	default:
		p.print(strings.Replace(t.String(), ",", ", ", 1))
		p.printIf(t.IsCollated(), " COLLATE ", t.Collation().String())
	}
}
