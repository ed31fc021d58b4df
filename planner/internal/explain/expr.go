package explain

import (
	"fmt"
	"strings"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// names holds a different name for each column, except that a plain copy may share its source's.
type names map[expr.ColumnID]string

func nameColumns(q *plan.Query) names {
	const longest = 32
	s, taken := names{}, map[string]int{}
	for _, root := range tree.Roots(q) {
		tree.Rewrite(*root, func(node plan.Node) plan.Node {
			var sources []*expr.Expr
			switch n := node.(type) {
			case *plan.Project:
				sources = n.Exprs
			case *plan.Aggregate:
				sources = n.Keys
			}
			at := -1
			tree.Listed(node, func(column *plan.Column) {
				at++
				if s[column.ID] != "" {
					return
				}
				name := column.Name
				if name == "" || len(name) > longest || strings.ContainsAny(name, " ()\n") {
					name = "$"
				}
				if at < len(sources) && sources[at].Op == expr.Column {
					if source := s[sources[at].Column]; name == "$" || source == name || strings.HasPrefix(source, name+"#") {
						s[column.ID] = source
						return
					}
				}
				switch taken[name]++; {
				case name == "$":
					name = fmt.Sprint("#", taken[name])
				case taken[name] > 1:
					name = fmt.Sprint(name, "#", taken[name])
				}
				s[column.ID] = name
			})
			return node
		})
	}
	return s
}

func (s names) id(id expr.ColumnID) string { return s[id] }

func (s names) column(column plan.Column) string { return s[column.ID] }

func isInfix(e *expr.Expr) bool {
	return e.Op == expr.Call && e.Func.Symbol != "" && !e.Func.Has(function.NamedInPlans)
}

func (s names) expr(e *expr.Expr) string {
	const longestList = 12
	switch e.Op {
	case expr.Column:
		return s.id(e.Column)
	case expr.Constant:
		return literal(e.Value)
	case expr.Cast:
		return s.operand(e.Args[0]) + "::" + e.Type.String()
	case expr.TryCast:
		return "TRY_CAST(" + s.expr(e.Args[0]) + " AS " + e.Type.String() + ")"
	case expr.And:
		return s.connect(e.Args, " AND ")
	case expr.Or:
		return s.connect(e.Args, " OR ")
	case expr.Coalesce:
		return "coalesce(" + list(e.Args, s.expr) + ")"
	case expr.In:
		if len(e.Args) > longestList {
			return fmt.Sprintf("%s IN (%s and %d more)", s.operand(e.Args[0]), list(e.Args[1:longestList], s.expr), len(e.Args)-longestList)
		}
		return s.operand(e.Args[0]) + " IN (" + list(e.Args[1:], s.expr) + ")"
	case expr.Case:
		spelled := "CASE"
		for i := 0; i+1 < len(e.Args); i += 2 {
			spelled += " WHEN " + s.expr(e.Args[i]) + " THEN " + s.expr(e.Args[i+1])
		}
		return spelled + " ELSE " + s.expr(e.Args[len(e.Args)-1]) + " END"
	}
	switch {
	case e.Body != nil:
		return s.lambda(e)
	case isInfix(e):
		return s.operand(e.Args[0]) + " " + e.Func.Symbol + " " + s.operand(e.Args[1])
	case e.Is(function.IsNull):
		return s.operand(e.Args[0]) + " IS NULL"
	case e.Is(function.Not) && e.Args[0].Is(function.IsNull):
		return s.operand(e.Args[0].Args[0]) + " IS NOT NULL"
	case e.Is(function.Not):
		return "NOT " + s.operand(e.Args[0])
	}
	return e.Func.Name + "(" + list(e.Args, s.expr) + ")"
}

// lambda spells a body with the call's operands in their places.
func (s names) lambda(e *expr.Expr) string {
	inner := names{expr.Element: "element", expr.Position: "position", expr.Accumulator: "accumulator"}
	for i, arg := range e.Args {
		inner[expr.FirstOperand+expr.ColumnID(i)] = s.operand(arg)
	}
	spelled := e.Func.Name + "(" + inner[expr.FirstOperand] + ", lambda: " + inner.expr(e.Body)
	if e.Is(function.ListReduce) {
		spelled += ", " + inner[expr.FirstOperand+1]
	}
	return spelled + ")"
}

func (s names) connect(terms []*expr.Expr, word string) string {
	spelled := make([]string, len(terms))
	for i, term := range terms {
		if spelled[i] = s.expr(term); term.Op == expr.And || term.Op == expr.Or {
			spelled[i] = "(" + spelled[i] + ")"
		}
	}
	return strings.Join(spelled, word)
}

func (s names) operand(e *expr.Expr) string {
	if e.Op == expr.And || e.Op == expr.Or || e.Op == expr.In || isInfix(e) || e.Is(function.Not) || e.Is(function.IsNull) {
		return "(" + s.expr(e) + ")"
	}
	return s.expr(e)
}

var quoting = strings.NewReplacer("'", "''", "\n", `\n`, "\r", `\r`)

func literal(v value.Value) string {
	switch {
	case v.Null:
		return "NULL"
	case v.Type.IsNumeric() || v.Type.ID == types.BooleanID:
		return text.Format(v)
	}
	return "'" + quoting.Replace(text.Format(v)) + "'"
}
