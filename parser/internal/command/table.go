package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/parser/internal/query"
	"github.com/gsql/gsql/parser/internal/typename"
)

func (r reader) tableContents(table *ast.CreateTable) {
	if r.Is("(") && r.Ahead(r.Peek().Link+1).Key != "as" {
		r.Parenthesized(func() { r.tableElement(&table.Elements) })
		r.Accept("on", "commit", "preserve", "rows")
		r.Refuse("on", "commit")
		return
	}
	table.ColumnNames = r.Idents()
	r.Expect("as")
	table.As = query.Query(r.Cursor)
	table.NoData = !r.Accept("with", "data") && r.Accept("with", "no", "data")
}

func (r reader) atConstraint() bool {
	return r.IsAny("constraint", "primary", "unique", "check", "foreign")
}

func (r reader) tableElement(elements *ast.Elements) {
	if !r.atConstraint() {
		r.column(elements)
		return
	}
	if r.constraintName(); !r.constraint(elements, nil) {
		r.Unexpected("PRIMARY KEY, UNIQUE or CHECK")
	}
}

// constraintName drops the name, which no statement can refer to.
func (r reader) constraintName() {
	if r.Accept("constraint") {
		r.Ident()
	}
}

// constraint consumes a key or a CHECK, if one is next. A key that is not written on a column lists its own.
func (r reader) constraint(elements *ast.Elements, column []ast.Ident) bool {
	if r.IsAny("foreign", "references") {
		r.Unsupported("a FOREIGN KEY")
		r.Hint("Leave it out, and find rows that have no parent with an ANTI JOIN.")
	}
	if r.Accept("check") {
		r.Expect("(")
		elements.Checks = append(elements.Checks, query.Expr(r.Cursor))
		r.Expect(")")
		return true
	}
	key := ast.Key{At: r.At(), Primary: r.Accept("primary", "key"), Columns: column}
	if !key.Primary && !r.Accept("unique") {
		return false
	}
	if column == nil {
		if key.Columns = r.Idents(); key.Columns == nil {
			r.Unexpected("the key's columns")
		}
	}
	r.Refuse("deferrable")
	elements.Keys = append(elements.Keys, key)
	return true
}

func (r reader) column(elements *ast.Elements) {
	column := ast.ColumnDefinition{Name: r.Ident(), Untyped: r.atGenerated()}
	if !column.Untyped {
		column.Type = typename.Read(r.Cursor)
	}
	for !r.AtClose() && !r.Is(",") {
		r.constraintName()
		switch computed := column.Default != nil || column.Generated != nil; {
		case r.constraint(elements, []ast.Ident{column.Name}):
		case r.Is("collate"):
			column.Type = typename.Collate(r.Cursor, column.Type)
		case r.Accept("not", "null"):
			column.NotNull = true
		case !computed && r.Accept("default"):
			column.Default = query.DefaultValue(r.Cursor)
		case !computed && r.atGenerated():
			column.Generated = r.generated()
		case r.Accept("using", "compression"): // Each chunk gets the encoding that suits it.
			r.Label()
		case !r.Accept("null"):
			r.Unexpected("")
		}
	}
	elements.Columns = append(elements.Columns, column)
}

func (r reader) atGenerated() bool {
	return r.Is("as") || r.Is("generated", "always") || r.Is("generated", "by")
}

func (r reader) generated() ast.Expr {
	if r.Accept("generated", "always"); r.Is("as", "identity") || r.Is("generated") {
		r.Unsupported("an identity column")
		r.Hint("Create a sequence, and give the column DEFAULT nextval('name').")
	}
	r.Expect("as", "(")
	value := query.Expr(r.Cursor)
	r.Expect(")")
	if !r.Accept("virtual") {
		r.Accept("stored")
	}
	return value
}
