package ast

import (
	"strings"

	"github.com/gsql/gsql/internal/data/types"
)

var nullOrders = [...]string{NullsFirst: " NULLS FIRST", NullsLast: " NULLS LAST"}

var boundNames = [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}

// clause writes any part of a query other than an expression.
func (p *printer) clause(part any) {
	switch part := part.(type) {
	case *Query:
		p.query(part)
	case *CTE:
		p.print(part.Name)
		printList(p, "(", part.Columns, ")")
		p.print(" AS (", part.Query, ")")
	case *Select:
		p.selectBody(part)
	case *SetOperation:
		p.print("(", part.Left, ") ", string(part.Op))
		p.printIf(part.All, " ALL")
		p.printIf(part.ByName, " BY NAME")
		p.print(" (", part.Right, ")")
	case *Values:
		printList(p, "VALUES ", part.Rows, "")
	case *Describe:
		p.printIf(part.Table != nil, "DESCRIBE TABLE ", part.Table)
		p.printIf(part.Table == nil, "DESCRIBE ", part.Query)
	case *Summarize:
		p.print("SUMMARIZE ", part.Query)
	case *Show:
		p.print("SHOW ", string(part.What))
		if part.From.Name != "" {
			p.print(" FROM ", &TableName{Name: part.From})
		}
	case PivotKey:
		p.print(part.Key)
		printList(p, " IN (", part.In, ")")
		p.printIf(part.Query != nil, " IN (", part.Query, ")")
	case []Expr:
		printList(p, "(", part, ")")
	case SelectItem:
		p.print(part.Expr)
		p.printIf(part.Alias.Name != "", " AS ", part.Alias)
	case OrderItem:
		_, all := part.Expr.(*Star)
		p.printIf(all, "ALL")
		p.printIf(!all, part.Expr)
		p.printIf(part.Descending, " DESC")
		p.print(nullOrders[part.Nulls])
	case NamedExpr:
		p.print(part.Name, " := ", part.Value)
	case types.Field:
		p.print(Ident{Name: part.Name}, " ", part.Type)
	case NamedWindow:
		p.print(part.Name, " AS ", part.Window)
	case *Window:
		p.window(part)
	case Bound:
		p.print(part.Offset, boundNames[part.Kind])
	case Alias:
		p.printIf(part.Name.Name != "", " AS ", part.Name)
		printList(p, "(", part.Columns, ")")
	case Table:
		p.table(part)
	}
}

func (p *printer) query(q *Query) {
	if q.Recursive {
		printList(p, "WITH RECURSIVE ", q.CTEs, " ")
	} else {
		printList(p, "WITH ", q.CTEs, " ")
	}
	_, nested := q.Body.(*Query)
	p.printIf(nested, "(", q.Body, ")")
	p.printIf(!nested, q.Body)
	printList(p, " ORDER BY ", q.OrderBy, "")
	p.printIf(q.Limit != nil, " LIMIT ", q.Limit)
	p.printIf(q.LimitPercent, " PERCENT")
	p.printIf(q.Offset != nil, " OFFSET ", q.Offset)
}

func (p *printer) selectBody(s *Select) {
	p.print("SELECT ")
	p.printIf(s.Distinct, "DISTINCT ")
	printList(p, "ON (", s.DistinctOn, ") ")
	printList(p, "", s.Items, "")
	p.printIf(s.From != nil, " FROM ", s.From)
	p.printIf(s.Where != nil, " WHERE ", s.Where)
	printList(p, " GROUP BY ", s.GroupBy, "")
	p.printIf(s.GroupByAll, " GROUP BY ALL")
	p.printIf(s.Having != nil, " HAVING ", s.Having)
	printList(p, " WINDOW ", s.Windows, "")
	p.printIf(s.Qualify != nil, " QUALIFY ", s.Qualify)
}

func (p *printer) window(w *Window) {
	p.print("(")
	start := p.Len()
	gap := func() string {
		if p.Len() > start {
			return " "
		}
		return ""
	}
	switch strings.ToLower(w.Base.Name) {
	case "":
	case "partition", "rows", "range", "groups":
		p.print(`"`, w.Base.Name, `"`)
	default:
		p.print(w.Base)
	}
	printList(p, gap()+"PARTITION BY ", w.PartitionBy, "")
	printList(p, gap()+"ORDER BY ", w.OrderBy, "")
	if frame := w.Frame; frame != nil {
		p.print(gap(), string(frame.Unit), " BETWEEN ", frame.Start, " AND ", frame.End)
		p.printIf(frame.Exclude != ExcludeNone, " EXCLUDE ", string(frame.Exclude))
	}
	p.print(")")
}

func (p *printer) table(t Table) {
	switch t := t.(type) {
	case *TableName:
		p.dotted(t.Qualifiers)
		p.printIf(len(t.Qualifiers) > 0, ".")
		p.print(Ident{Name: t.Name.Name}, t.Alias)
	case *File:
		p.print(t.Path, t.Alias)
	case *TableFunction:
		p.printIf(t.Lateral, "LATERAL ")
		p.dotted(t.Qualifiers)
		p.printIf(len(t.Qualifiers) > 0, ".")
		p.print(t.Call)
		p.printIf(t.Ordinality, " WITH ORDINALITY")
		p.print(t.Alias)
	case *Derived:
		p.printIf(t.Lateral, "LATERAL ")
		p.print("(", t.Query, ")", t.Alias)
	case *Pivot:
		p.pivot(t)
	case *Unpivot:
		p.unpivot(t)
	case *Sample:
		p.sample(t)
	case *Join:
		p.print("(", t.Left)
		p.printIf(t.AsOf, " ASOF")
		p.printIf(t.Natural, " NATURAL")
		p.print(" ", string(t.Kind), " JOIN ", t.Right)
		p.printIf(t.On != nil, " ON ", t.On)
		printList(p, " USING (", t.Using, ")")
		p.print(")")
	}
}
