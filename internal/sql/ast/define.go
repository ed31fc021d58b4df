package ast

import "github.com/gsql/gsql/internal/data/types"

// ObjectKind is a kind of thing that the catalog holds, spelled as SQL spells it.
type ObjectKind string

// The kinds of object.
const (
	TableObject    ObjectKind = "TABLE"
	ViewObject     ObjectKind = "VIEW"
	IndexObject    ObjectKind = "INDEX"
	SequenceObject ObjectKind = "SEQUENCE"
	SchemaObject   ObjectKind = "SCHEMA"
	MacroObject    ObjectKind = "MACRO"
	TypeObject     ObjectKind = "TYPE"
)

// CreateTable has either Elements or As. With As, ColumnNames may rename the query's first columns.
type CreateTable struct {
	At
	Name                              Name
	OrReplace, Temporary, IfNotExists bool
	Elements
	As          *Query
	ColumnNames []Ident
	NoData      bool // WITH NO DATA
}

// Elements is columns and constraints. Keys and Checks hold those written on a column too.
type Elements struct {
	Columns []ColumnDefinition
	Keys    []Key
	Checks  []Expr
}

// ColumnDefinition declares one column. At most one of Default and Generated is set.
type ColumnDefinition struct {
	Name      Ident
	Type      types.Type
	Untyped   bool // a generated column takes its expression's type
	NotNull   bool
	Default   Expr
	Generated Expr
}

// Key is a PRIMARY KEY or UNIQUE constraint.
type Key struct {
	At
	Primary bool
	Columns []Ident
}

// CreateView is CREATE VIEW. Text is the query as it was written.
type CreateView struct {
	At
	Name                              Name
	OrReplace, Temporary, IfNotExists bool
	ColumnNames                       []Ident
	Query                             *Query
	Text                              string
}

// CreateIndex is CREATE [UNIQUE] INDEX.
type CreateIndex struct {
	At
	Name                Ident
	Table               Name
	Unique, IfNotExists bool
	Keys                []Expr
}

// CreateSchema is CREATE SCHEMA. A qualifier of Name is the database.
type CreateSchema struct {
	At
	Name                   Name
	OrReplace, IfNotExists bool
}

// CreateType is CREATE TYPE. It names Type, or else an ENUM of what Labels selects.
type CreateType struct {
	At
	OrReplace, Temporary, IfNotExists bool
	Name                              Name
	Type                              types.Type
	Labels                            *Query
}

// CreateSequence is CREATE SEQUENCE. An option that was not given is nil.
type CreateSequence struct {
	At
	Name                              Name
	OrReplace, Temporary, IfNotExists bool
	Start, Increment, Min, Max        *int64
	Cycle                             bool
}

// Drop removes one object.
type Drop struct {
	At
	Kind              ObjectKind
	Name              Name
	IfExists, Cascade bool
}

// Alter is ALTER TABLE or ALTER VIEW. Its Action says which of the later fields are set.
type Alter struct {
	At
	Kind     ObjectKind
	Name     Name
	IfExists bool
	Action   AlterAction

	Column   Ident
	Field    []string // within Column, if a field of a STRUCT is what is added, dropped or renamed
	NewName  Ident
	Added    Elements
	Type     types.Type
	Untyped  bool // SET TYPE has only USING, whose type it takes
	Value    Expr
	Optional bool // ADD COLUMN IF NOT EXISTS, or DROP COLUMN IF EXISTS
	Cascade  bool
}

// AlterAction is what an Alter does.
type AlterAction uint8

// The actions, with the fields that each uses.
const (
	Rename       AlterAction = iota // NewName
	RenameColumn                    // Column, NewName
	AddElement                      // Added, with one column or one constraint; Optional
	DropColumn                      // Column, Optional, Cascade
	SetType                         // Column, Type or Untyped, and the Value of any USING
	SetDefault                      // Column, and Value, which is nil for DROP DEFAULT
	SetNotNull                      // Column
	DropNotNull                     // Column
)

// Comment is COMMENT ON. Column is set for a column of a table or a view. An empty Text removes the comment.
type Comment struct {
	At
	Kind   ObjectKind
	Name   Name
	Column Ident
	Text   string
}

// Analyze is ANALYZE or VACUUM. Table may be empty.
type Analyze struct {
	At
	Table   Name
	Columns []Ident
}

func (*CreateTable) statement()    {}
func (*CreateView) statement()     {}
func (*CreateIndex) statement()    {}
func (*CreateSchema) statement()   {}
func (*CreateSequence) statement() {}
func (*CreateType) statement()     {}
func (*Drop) statement()           {}
func (*Alter) statement()          {}
func (*Comment) statement()        {}
func (*Analyze) statement()        {}
