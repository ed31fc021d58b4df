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

// Describe is DESCRIBE. A bare table or file is given as SELECT * FROM it, with Table set as well.
type Describe struct {
	At
	Query *Query
	Table Table
}

// Summarize is SUMMARIZE. A bare table or file is given as SELECT * FROM it.
type Summarize struct {
	At
	Query *Query
}

// Show lists the catalog's contents. From, which may be empty, names the schema or database of SHOW TABLES FROM.
type Show struct {
	At
	What Listing
	From Name
}

// Listing is what a Show lists.
type Listing string

// The listings.
const (
	Tables    Listing = "TABLES"
	AllTables Listing = "ALL TABLES"
	Schemas   Listing = "SCHEMAS"
	Databases Listing = "DATABASES"
)

// CopyTo writes a file. A bare table is given as a SELECT from it. An option's value is a Literal, a List
// or a Struct: a bare word is a String, a list in parentheses is a List, and no value at all is true.
type CopyTo struct {
	At
	Query   *Query
	Path    string
	Options []NamedExpr
}

// CopyFrom loads a file into a table. Its options are as CopyTo's.
type CopyFrom struct {
	At
	Table   Name
	Columns []Ident
	Path    string
	Options []NamedExpr
}

func (*Query) statement()     {}
func (*Set) statement()       {}
func (*Explain) statement()   {}
func (*Describe) statement()  {}
func (*Summarize) statement() {}
func (*Show) statement()      {}
func (*CopyTo) statement()    {}
func (*CopyFrom) statement()  {}
