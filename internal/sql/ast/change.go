package ast

// Insert is INSERT INTO. Query is nil for DEFAULT VALUES.
type Insert struct {
	At
	With
	Table      Name
	Alias      Ident
	Columns    []Ident
	ByName     bool
	Query      *Query
	OnConflict *OnConflict // may be nil
	Returning  []SelectItem
}

// OnConflict is ON CONFLICT, OR IGNORE or OR REPLACE. With neither Set nor Replace it does nothing.
type OnConflict struct {
	At
	Columns []Ident // of the key; none for any key
	Replace bool    // set each column that the INSERT gives
	Set     []NamedExpr
	Where   Expr // may be nil
}

// Update is UPDATE. From and Where may be nil.
type Update struct {
	At
	With
	Table     *TableName
	Set       []NamedExpr
	From      Table
	Where     Expr
	Returning []SelectItem
}

// Delete is DELETE, or TRUNCATE. Using and Where may be nil.
type Delete struct {
	At
	With
	Table     *TableName
	Using     Table
	Where     Expr
	Returning []SelectItem
}

// Merge is MERGE INTO. It has either On or Using.
type Merge struct {
	At
	With
	Table     *TableName
	Source    Table
	On        Expr
	Using     []Ident
	Clauses   []MergeClause
	Returning []SelectItem
}

// MergeClause is one WHEN of a Merge. An UPDATE with no Set, or an INSERT with no Values that is not of
// DefaultValues, takes the source's columns, by position unless ByName is set.
type MergeClause struct {
	At
	Rows      MergeRows
	Condition Expr // may be nil
	Action    MergeAction

	Set                   []NamedExpr
	Columns               []Ident
	Values                []Expr
	ByName, DefaultValues bool
	Message               Expr // of ERROR; may be nil
}

// MergeRows says which rows a MergeClause is for.
type MergeRows string

// The kinds of row.
const (
	Matched    MergeRows = "MATCHED"
	SourceOnly MergeRows = "NOT MATCHED"
	TargetOnly MergeRows = "NOT MATCHED BY SOURCE"
)

// MergeAction is what a MergeClause does.
type MergeAction string

// The actions.
const (
	MergeInsert  MergeAction = "INSERT"
	MergeUpdate  MergeAction = "UPDATE"
	MergeDelete  MergeAction = "DELETE"
	MergeNothing MergeAction = "DO NOTHING"
	MergeError   MergeAction = "ERROR"
)

func (*Insert) statement() {}
func (*Update) statement() {}
func (*Delete) statement() {}
func (*Merge) statement()  {}
