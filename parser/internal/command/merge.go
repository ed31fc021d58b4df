package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/query"
)

func (r reader) merge(at ast.At, with ast.With) ast.Statement {
	r.Expect("merge", "into")
	merge := &ast.Merge{At: at, With: with, Table: r.target()}
	r.Expect("using")
	merge.Source = query.Table(r.Cursor)
	if merge.On = r.exprAfter("on"); merge.On == nil {
		if !r.Is("using", "(") {
			r.Unexpected("ON or USING")
		}
		r.Next()
		merge.Using = r.Idents()
	}
	settled := map[ast.MergeRows]bool{}
	for more := true; more; more = r.Is("when") {
		clause := r.mergeClause()
		if settled[clause.Rows] {
			r.Fail(clause.Pos, sqlerr.Syntax, "syntax error: this clause is never reached, since an earlier WHEN %s has no condition", clause.Rows)
		}
		settled[clause.Rows] = clause.Condition == nil
		merge.Clauses = append(merge.Clauses, clause)
	}
	merge.Returning = r.returning()
	return merge
}

func (r reader) mergeClause() ast.MergeClause {
	clause := ast.MergeClause{At: r.At(), Rows: ast.Matched}
	switch r.Expect("when"); {
	case r.Accept("not", "matched", "by", "source"):
		clause.Rows = ast.TargetOnly
	case r.Accept("not", "matched"):
		clause.Rows = ast.SourceOnly
		r.Accept("by", "target")
	default:
		r.Expect("matched")
	}
	clause.Condition = r.exprAfter("and")
	r.Expect("then")
	r.mergeAction(&clause)
	return clause
}

func (r reader) mergeAction(clause *ast.MergeClause) {
	switch {
	case r.Accept("update"):
		if clause.Action = ast.MergeUpdate; r.Is("set") && !r.Accept("set", "*") {
			clause.Set = r.assignments()
		} else {
			clause.ByName = r.byName()
		}
	case r.Accept("insert"):
		clause.Action, clause.Columns = ast.MergeInsert, r.Idents()
		if clause.Columns != nil || r.Is("values") {
			r.Expect("values")
			clause.Values = r.valuesOrDefaults()
		} else if clause.DefaultValues = r.Accept("default", "values"); !clause.DefaultValues {
			clause.ByName = r.byName()
			r.Accept("*")
		}
	case r.Accept("delete"):
		clause.Action = ast.MergeDelete
	case r.Accept("do", "nothing"):
		clause.Action = ast.MergeNothing
	case r.Accept("error"):
		if clause.Action = ast.MergeError; !r.AtEnd() && !r.IsAny("when", "returning") {
			clause.Message = query.Expr(r.Cursor)
		}
	default:
		r.Unexpected("UPDATE, INSERT, DELETE, DO NOTHING or ERROR")
	}
}
