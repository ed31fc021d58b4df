package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/query"
)

// changeFollows looks past a WITH clause for a statement that changes rows.
func (r reader) changeFollows() bool {
	defer r.Seek(r.Index())
	for !r.AtEnd() {
		group := r.Is("(")
		if r.Skip(); group && !r.IsAny("as", ",") {
			break
		}
	}
	return r.IsAny("insert", "update", "delete", "merge")
}

func (r reader) insert(at ast.At, with ast.With) ast.Statement {
	r.Next()
	insert := &ast.Insert{At: at, With: with}
	if at := r.At(); r.Accept("or") {
		if insert.OnConflict = (&ast.OnConflict{At: at, Replace: r.Accept("replace")}); !insert.OnConflict.Replace && !r.Accept("ignore") {
			r.Unexpected("REPLACE or IGNORE")
		}
	}
	r.Expect("into")
	if insert.Table = r.Name(); r.Accept("as") {
		insert.Alias = r.Ident()
	}
	insert.ByName = r.byName()
	if r.Ahead(1).IsName() && r.Ahead(2).Key != "(" {
		insert.Columns = r.Idents()
	}
	insert.ByName = insert.ByName || r.byName()
	if !r.Accept("default", "values") {
		insert.Query = query.Query(r.Cursor)
	}
	if r.Is("on", "conflict") {
		if insert.OnConflict != nil {
			r.Fail(r.Peek().Pos, sqlerr.Syntax, "syntax error: OR REPLACE and OR IGNORE cannot be used with ON CONFLICT")
		}
		insert.OnConflict = r.onConflict()
	}
	insert.Returning = r.returning()
	return insert
}

func (r reader) byName() bool { return !r.Accept("by", "position") && r.Accept("by", "name") }

func (r reader) onConflict() *ast.OnConflict {
	conflict := &ast.OnConflict{At: r.At()}
	r.Expect("on", "conflict")
	r.Refuse("on", "constraint")
	if conflict.Columns = r.Idents(); r.Is("where") {
		r.Unsupported("a condition on the key of ON CONFLICT")
	}
	if r.Expect("do"); !r.Accept("nothing") {
		r.Expect("update")
		conflict.Set, conflict.Where = r.assignments(), r.exprAfter("where")
	}
	return conflict
}

func (r reader) exprAfter(keyword string) ast.Expr {
	if !r.Accept(keyword) {
		return nil
	}
	return query.Expr(r.Cursor)
}

func (r reader) returning() (items []ast.SelectItem) {
	if r.Accept("returning") {
		r.List(func() { items = append(items, query.SelectItem(r.Cursor)) })
	}
	return items
}

func (r reader) target() *ast.TableName {
	table := &ast.TableName{Name: r.Name()}
	if r.Accept("as") || r.Peek().IsName() && !r.Is("set") {
		table.Alias.Name = r.Ident()
	}
	return table
}

func (r reader) update(at ast.At, with ast.With) ast.Statement {
	r.Next()
	return &ast.Update{
		At: at, With: with, Table: r.target(), Set: r.assignments(),
		From: r.tablesAfter("from"), Where: r.exprAfter("where"), Returning: r.returning(),
	}
}

// assignments consumes SET a = 1, (b, c) = (2, DEFAULT), as one assignment for each column.
func (r reader) assignments() (set []ast.NamedExpr) {
	r.Expect("set")
	r.List(func() {
		if !r.Is("(") {
			name := r.Ident()
			r.Expect("=")
			set = append(set, ast.NamedExpr{Name: name, Value: r.valueOrDefault()})
			return
		}
		names := r.Idents()
		r.Expect("=")
		if r.Accept("row"); !r.Is("(") || query.Starts(r.Cursor) || r.Ahead(1).Key == "select" {
			r.Unsupported("assigning anything but a list of values to several columns")
		}
		pos, values := r.Peek().Pos, r.valuesOrDefaults()
		if len(values) != len(names) {
			r.Fail(pos, sqlerr.Syntax, "syntax error: %d values are given for %d columns", len(values), len(names))
			return
		}
		for i, name := range names {
			set = append(set, ast.NamedExpr{Name: name, Value: values[i]})
		}
	})
	return set
}

func (r reader) valueOrDefault() ast.Expr {
	if at := r.At(); r.Accept("default") {
		return &ast.Default{At: at}
	}
	return query.Expr(r.Cursor)
}

func (r reader) valuesOrDefaults() (values []ast.Expr) {
	r.Parenthesized(func() { values = append(values, r.valueOrDefault()) })
	return values
}

func (r reader) delete(at ast.At, with ast.With) ast.Statement {
	r.Expect("delete", "from")
	return &ast.Delete{At: at, With: with, Table: r.target(), Using: r.tablesAfter("using"), Where: r.exprAfter("where"), Returning: r.returning()}
}

func (r reader) tablesAfter(keyword string) ast.Table {
	if !r.Accept(keyword) {
		return nil
	}
	return query.From(r.Cursor)
}
