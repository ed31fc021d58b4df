// Package statement holds statements after binding: every name is resolved, and whatever reads or
// computes rows has become a plan. It also says what binding needs from the engine.
//
// DESCRIBE, SHOW and SUMMARIZE bind to a Query, and COPY FROM to an Insert.
package statement

import (
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// Statement is one of the pointer types below.
type Statement interface {
	// Plan is the query that the statement runs, or nil. The planner rewrites it in place.
	Plan() *plan.Query
}

type planless struct{}

func (planless) Plan() *plan.Query { return nil }

// Query returns its rows to the user.
type Query struct{ Query *plan.Query }

// Plan implements Statement.
func (s *Query) Plan() *plan.Query { return s.Query }

// Column is a column of a table.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool   // also set for the columns of the primary key
	Default string // an expression as SQL text, or ""
}

// Definition is a table's columns and constraints. Keys list positions in Columns.
type Definition struct {
	Columns    []Column
	PrimaryKey []int
	Unique     [][]int
}

// CreateTable makes a table, and fills it from Query if that is not nil.
type CreateTable struct {
	Name                   string
	Pos                    sqlerr.Pos
	OrReplace, IfNotExists bool
	Definition
	Query *plan.Query
}

// Plan implements Statement.
func (s *CreateTable) Plan() *plan.Query { return s.Query }

// View is a stored query, which is bound anew at each use.
type View struct {
	SQL     string
	Columns []string // new names for the query's first columns
}

// CreateView stores a view that is known to bind.
type CreateView struct {
	planless
	Name                   string
	Pos                    sqlerr.Pos
	OrReplace, IfNotExists bool
	View
}

// Drop removes a table or a view.
type Drop struct {
	planless
	Name     string
	Pos      sqlerr.Pos
	View     bool
	IfExists bool
}

// Insert appends the rows of Query, which yields all the table's columns with their types.
type Insert struct {
	Table string
	Query *plan.Query
}

// Plan implements Statement.
func (s *Insert) Plan() *plan.Query { return s.Query }

// Update replaces a table's contents with the rows of Query, which are in the table's order. After
// the table's columns Query yields one more, a BOOLEAN that is TRUE for the rows that count as
// changed and FALSE for the rest.
type Update struct {
	Table string
	Query *plan.Query
}

// Plan implements Statement.
func (s *Update) Plan() *plan.Query { return s.Query }

// Delete replaces a table's contents with the rows of Query: those that stay, in the table's order.
// The number deleted is Before less the number that Query yields.
type Delete struct {
	Table  string
	Before int64
	Query  *plan.Query
}

// Plan implements Statement.
func (s *Delete) Plan() *plan.Query { return s.Query }

// Option is an argument of COPY or a named argument of a table function. Its name is in lower case,
// and one written without a value is TRUE.
type Option struct {
	Name  string
	Value value.Value
	Pos   sqlerr.Pos
}

// CopyTo writes the rows of Query to a file, under the column names Query.Names.
type CopyTo struct {
	Path    string
	Options []Option // "format" among them, if it was given
	Query   *plan.Query
}

// Plan implements Statement.
func (s *CopyTo) Plan() *plan.Query { return s.Query }

// Set changes a setting, or with Reset restores its default.
type Set struct {
	planless
	Name  string // in lower case
	Pos   sqlerr.Pos
	Value value.Value // a bare word is a VARCHAR
	Reset bool
}

// Explain describes the plan of Statement, which has one, and with Analyze runs it first.
type Explain struct {
	Statement Statement
	Analyze   bool
}

// Plan implements Statement.
func (s *Explain) Plan() *plan.Query { return s.Statement.Plan() }
