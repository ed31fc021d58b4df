package ast

// Query is a whole query, and a Statement. It is also a Body, where a parenthesised query has a
// WITH, ORDER BY or LIMIT of its own.
type Query struct {
	At
	With
	Body          Body
	OrderBy       []OrderItem
	Limit, Offset Expr // either may be nil
	LimitPercent  bool
}

// With is a WITH clause, or empty.
type With struct {
	CTEs      []*CTE
	Recursive bool
}

// CTE is one entry of a WITH clause. [NOT] MATERIALIZED is a hint that leaves no trace.
type CTE struct {
	Name    Ident
	Columns []Ident
	Query   *Query
}

// Body is a *Select, *SetOperation, *Values, *Query, *Describe, *Summarize or *Show.
type Body interface {
	Node
	body()
}

// Select is one SELECT. FROM t on its own has one Star item.
type Select struct {
	At
	Distinct   bool
	DistinctOn []Expr // Distinct is set too
	Items      []SelectItem
	From       Table // nil for none. Commas are Cross joins, nested to the left
	Where      Expr
	GroupBy    []Expr // keys, Rows and Groupings
	GroupByAll bool
	Having     Expr
	Windows    []NamedWindow
	Qualify    Expr
}

// SelectItem is one output column, or a Star.
type SelectItem struct {
	Expr  Expr
	Alias Ident
}

// SetOp is a set operator.
type SetOp string

// The set operators.
const (
	Union     SetOp = "UNION"
	Intersect SetOp = "INTERSECT"
	Except    SetOp = "EXCEPT"
)

// SetOperation combines two queries. A chain nests to the left.
type SetOperation struct {
	At
	Op          SetOp
	All         bool
	ByName      bool
	Left, Right Body
}

// Values is a VALUES list. The binder checks that the rows have one length.
type Values struct {
	At
	Rows [][]Expr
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

// Table is an item of FROM: a *TableName, *File, *TableFunction, *Derived, *Join, *Pivot, *Unpivot or *Sample.
type Table interface {
	Node
	table()
}

// Alias renames a table and, optionally, its first columns.
type Alias struct {
	Name    Ident
	Columns []Ident
}

// Name is a table's or view's name, after any schema and catalog.
type Name struct {
	At
	Qualifiers []string
	Name       string
}

// Path lists the qualifiers and then the name.
func (n Name) Path() []string {
	return append(n.Qualifiers[:len(n.Qualifiers):len(n.Qualifiers)], n.Name)
}

// TableName is a table, view or CTE. It may also be a file written as a name: "x.csv" or x.csv.
type TableName struct {
	Name
	Alias Alias
}

// File is FROM 'path', or FROM a parameter.
type File struct {
	At
	Path  Expr
	Alias Alias
}

// TableFunction is a call in FROM.
type TableFunction struct {
	At
	Qualifiers []string
	Call       *Call
	Ordinality bool // WITH ORDINALITY
	Lateral    bool
	Alias      Alias
}

// Derived is a subquery in FROM. An aliased join in parentheses is a Derived of SELECT *.
type Derived struct {
	At
	Query   *Query
	Lateral bool
	Alias   Alias
}

// JoinKind is a kind of join.
type JoinKind string

// The kinds of join.
const (
	Cross JoinKind = "CROSS"
	Inner JoinKind = "INNER"
	Left  JoinKind = "LEFT"
	Right JoinKind = "RIGHT"
	Full  JoinKind = "FULL"
	Semi  JoinKind = "SEMI"
	Anti  JoinKind = "ANTI"

	Positional JoinKind = "POSITIONAL"
)

// Join has exactly one of Natural, On and Using, unless it is a Cross or a Positional join, which has none.
type Join struct {
	At
	Kind        JoinKind
	Left, Right Table
	Natural     bool
	AsOf        bool
	On          Expr
	Using       []Ident
}

func (*Query) body()        {}
func (*Select) body()       {}
func (*SetOperation) body() {}
func (*Values) body()       {}
func (*Describe) body()     {}
func (*Summarize) body()    {}
func (*Show) body()         {}

func (*TableName) table()     {}
func (*File) table()          {}
func (*TableFunction) table() {}
func (*Derived) table()       {}
func (*Join) table()          {}
