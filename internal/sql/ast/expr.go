package ast

import "github.com/gsql/gsql/internal/data/types"

// Expr is a scalar expression.
type Expr interface {
	Node
	expr()
}

// LiteralKind says how to read a Literal's text.
type LiteralKind uint8

// The kinds of literal. Numbers hold only digits, a point and an exponent, after a minus sign when
// one stood directly before them.
const (
	Null    LiteralKind = iota
	Boolean             // "true" or "false"
	Integer             // of any length
	Decimal             // with a point and no exponent
	Float               // with an exponent
	String              // the value, unescaped
)

// Literal is a constant. A typed literal, DATE '2020-01-01', is a Cast of a String.
type Literal struct {
	At
	Kind LiteralKind
	Text string
}

// Parameter is ?, $n or $name. Index counts from 1 within the statement; names are counted as they first appear.
type Parameter struct {
	At
	Index int
	Name  string // in lower case, or empty
}

// Column is a dotted name: a column, table.column, or either followed by struct fields.
// Bare current_date and its like are Columns too, since a table's column takes precedence.
type Column struct {
	At
	Parts []string
}

// Star is * or table.*. It stands as a whole select item or within Columns; count(*) is a Call with Star set.
type Star struct {
	At
	Table   []string
	Exclude []*Column
	Replace []SelectItem // Alias names the column that is replaced
	Rename  []SelectItem // each Expr is a *Column
}

// Default is the keyword DEFAULT as a whole value in VALUES or in UPDATE's SET.
type Default struct{ At }

// Op is an operator, spelled as it prints.
type Op string

// The operators. Unary takes Not, Add, Subtract and BitNot; Binary takes the rest, Add and Subtract.
const (
	Or           Op = "OR"
	And          Op = "AND"
	Not          Op = "NOT"
	Equal        Op = "="
	NotEqual     Op = "!="
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	Distinct     Op = "IS DISTINCT FROM"
	NotDistinct  Op = "IS NOT DISTINCT FROM"
	Add          Op = "+"
	Subtract     Op = "-"
	Multiply     Op = "*"
	Divide       Op = "/"
	IntDivide    Op = "//"
	Modulo       Op = "%"
	Power        Op = "**" // also ^
	Concat       Op = "||"
	BitAnd       Op = "&"
	BitOr        Op = "|"
	BitNot       Op = "~"
	ShiftLeft    Op = "<<"
	ShiftRight   Op = ">>"
	JSONPath     Op = "->"
	JSONText     Op = "->>"
)

// Unary is a prefix operator.
type Unary struct {
	At
	Op      Op
	Operand Expr
}

// Binary is an infix operator.
type Binary struct {
	At
	Op          Op
	Left, Right Expr
}

// Is is IS [NOT] NULL, TRUE or FALSE. IS UNKNOWN is IS NULL.
type Is struct {
	At
	Operand Expr
	Not     bool
	Test    IsTest
}

// IsTest is what follows IS.
type IsTest string

// The tests.
const (
	IsNull  IsTest = "NULL"
	IsTrue  IsTest = "TRUE"
	IsFalse IsTest = "FALSE"
)

// Between is [NOT] BETWEEN.
type Between struct {
	At
	Operand, Low, High Expr
	Not                bool
}

// MatchKind is a kind of pattern.
type MatchKind string

// The kinds of pattern. SimilarTo, also written ~, is a regular expression that must match the whole string.
const (
	Like      MatchKind = "LIKE"
	ILike     MatchKind = "ILIKE"
	SimilarTo MatchKind = "SIMILAR TO"
	Glob      MatchKind = "GLOB"
)

// Match tests a string against a pattern. Escape may be nil.
type Match struct {
	At
	Kind                     MatchKind
	Operand, Pattern, Escape Expr
	Not                      bool
}

// InList is [NOT] IN (a, b, ...). The operand and the items may be Rows.
type InList struct {
	At
	Operand Expr
	List    []Expr
	Not     bool
}

// InQuery is [NOT] IN (SELECT ...). The operand may be a Row.
type InQuery struct {
	At
	Operand Expr
	Query   *Query
	Not     bool
}

// Quantified is a comparison with ANY (or SOME), or with ALL, of a subquery's rows.
type Quantified struct {
	At
	Op      Op
	Operand Expr
	All     bool
	Query   *Query
}

// Exists is EXISTS (SELECT ...).
type Exists struct {
	At
	Query *Query
}

// Subquery is a scalar subquery, or ARRAY(SELECT ...).
type Subquery struct {
	At
	Array bool
	Query *Query
}

// Case is CASE in either form. Operand and Else may be nil.
type Case struct {
	At
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// Cast is CAST, TRY_CAST, :: or a typed literal, INTERVAL '1 day' included.
type Cast struct {
	At
	Operand Expr
	Type    types.Type
	Try     bool
}

// Interval is INTERVAL value unit. The value may be a string, as in INTERVAL '3' MONTH. Unit is one of
// millennium, century, decade, year, quarter, month, week, day, hour, minute, second, millisecond
// and microsecond.
type Interval struct {
	At
	Value Expr
	Unit  string
}

// Call is a call of a scalar, aggregate, window or table function. COALESCE, NULLIF and GROUPING are
// Calls, and so are the special forms:
//
//	EXTRACT(f FROM x)             date_part('f', x)
//	SUBSTRING(s FROM a FOR n)     substring(s, a, n)
//	POSITION(a IN s)              position(s, a)
//	TRIM(LEADING c FROM s)        ltrim(s, c); likewise rtrim and trim
//	x AT TIME ZONE z              timezone(z, x)
//	MAP {k: v}                    map([k], [v])
//	x IN list                     contains(list, x)
type Call struct {
	At
	Name        string
	Args        []Expr
	Named       []NamedExpr // name := value or name => value; in a table function, also name = value
	Dotted      bool        // the first argument is the name x in x.f(y), which may be a schema's
	Star        bool        // f(*)
	Distinct    bool
	OrderBy     []OrderItem
	WithinGroup bool // OrderBy was written as WITHIN GROUP (ORDER BY ...)
	Filter      Expr
	IgnoreNulls bool
	Over        *Window
}

// NamedExpr is a named argument, a struct member, an option or an assignment.
type NamedExpr struct {
	Name  Ident
	Value Expr
}

// Row is (a, b, ...), with two items or more.
type Row struct {
	At
	Items []Expr
}

// List is [a, b, ...] or ARRAY[a, b, ...].
type List struct {
	At
	Items []Expr
}

// Struct is {'a': x, ...}.
type Struct struct {
	At
	Fields []NamedExpr
}

// Subscript is x[i].
type Subscript struct {
	At
	Operand, Index Expr
}

// Slice is x[from:to:step]. Either bound and the step may be nil.
type Slice struct {
	At
	Operand, From, To, Step Expr
}

// Lambda is LAMBDA a, b: body, or (a, b) -> body. A comprehension is read as calls that take lambdas.
type Lambda struct {
	At
	Parameters []string
	Body       Expr
}

// Field is x.name, where x is not itself a dotted name.
type Field struct {
	At
	Operand Expr
	Name    string
}

// GroupingKind is a kind of Grouping.
type GroupingKind string

// The kinds of grouping.
const (
	Rollup       GroupingKind = "ROLLUP"
	Cube         GroupingKind = "CUBE"
	GroupingSets GroupingKind = "GROUPING SETS"
)

// Grouping stands only in GROUP BY, or among the items of GROUPING SETS. In those places a Row is a
// set of keys, and may be empty.
type Grouping struct {
	At
	Kind  GroupingKind
	Items []Expr
}

func (*Literal) expr()    {}
func (*Parameter) expr()  {}
func (*Column) expr()     {}
func (*Star) expr()       {}
func (*Default) expr()    {}
func (*Unary) expr()      {}
func (*Binary) expr()     {}
func (*Is) expr()         {}
func (*Between) expr()    {}
func (*Match) expr()      {}
func (*InList) expr()     {}
func (*InQuery) expr()    {}
func (*Quantified) expr() {}
func (*Exists) expr()     {}
func (*Subquery) expr()   {}
func (*Case) expr()       {}
func (*Cast) expr()       {}
func (*Interval) expr()   {}
func (*Call) expr()       {}
func (*Row) expr()        {}
func (*List) expr()       {}
func (*Struct) expr()     {}
func (*Subscript) expr()  {}
func (*Slice) expr()      {}
func (*Lambda) expr()     {}
func (*Field) expr()      {}
func (*Grouping) expr()   {}
