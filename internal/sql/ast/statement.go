package ast

// Statement is one SQL statement.
type Statement interface {
	Node
	statement()
}

// Set is SET name = value, with the value as text, or RESET name.
type Set struct {
	At
	Name  Ident
	Value string
	Reset bool
}

// Explain is EXPLAIN [ANALYZE].
type Explain struct {
	At
	Analyze   bool
	Statement Statement
}

// CopyTo writes a file. A bare table is given as a SELECT from it. An option's value is a Literal, a List
// or a Struct: a bare word is a String, a list in parentheses is a List, and no value at all is true.
type CopyTo struct {
	At
	Query   *Query
	Path    Expr
	Options []NamedExpr
}

// CopyFrom loads a file into a table. Its options are as CopyTo's.
type CopyFrom struct {
	At
	Table   Name
	Columns []Ident
	Path    Expr
	Options []NamedExpr
}

func (*Query) statement()    {}
func (*Set) statement()      {}
func (*Explain) statement()  {}
func (*CopyTo) statement()   {}
func (*CopyFrom) statement() {}
