// Package statement holds statements after binding: every name is resolved, and whatever reads or
// computes rows has become a plan. It also says what binding needs from the engine.
//
// DESCRIBE, SHOW and SUMMARIZE bind to a Query, and COPY FROM to an Insert.
package statement

import (
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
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

// Create makes a table or a view. A table is filled from Query, if that is not nil.
type Create struct {
	Definition schema.Definition
	OnConflict schema.OnConflict
	Pos        sqlerr.Pos // of the name
	Query      *plan.Query
}

// Plan implements Statement.
func (s *Create) Plan() *plan.Query { return s.Query }

// Nothing is a statement that is valid and has no effect: CREATE INDEX, which is only a hint.
type Nothing struct{ planless }

// Drop removes something that exists.
type Drop struct {
	planless
	Kind    schema.Kind
	Name    schema.Name
	Pos     sqlerr.Pos
	Cascade bool
}

// Insert appends the rows of Query, which yields all the table's columns with their types.
type Insert struct {
	Table schema.Name
	Query *plan.Query
}

// Plan implements Statement.
func (s *Insert) Plan() *plan.Query { return s.Query }

// Update replaces a table's contents with the rows of Query, which are in the table's order. After
// the table's columns Query yields one more, a BOOLEAN that is TRUE for the rows that count as
// changed and FALSE for the rest.
type Update struct {
	Table schema.Name
	Query *plan.Query
}

// Plan implements Statement.
func (s *Update) Plan() *plan.Query { return s.Query }

// Delete replaces a table's contents with the rows of Query: those that stay, in the table's order.
// The number deleted is Before less the number that Query yields.
type Delete struct {
	Table  schema.Name
	Before int64
	Query  *plan.Query
}

// Plan implements Statement.
func (s *Delete) Plan() *plan.Query { return s.Query }

// CopyTo writes the rows of Query to a file, under the column names Query.Names.
type CopyTo struct {
	File  schema.Files
	Query *plan.Query
}

// Plan implements Statement.
func (s *CopyTo) Plan() *plan.Query { return s.Query }

// Set changes a setting, or with Reset restores its default.
type Set struct {
	planless
	Name  string // in lower case
	Pos   sqlerr.Pos
	Value string
	Reset bool
}

// Explain describes the plan of Statement, which has one, and with Analyze runs it first.
type Explain struct {
	Statement Statement
	Analyze   bool
}

// Plan implements Statement.
func (s *Explain) Plan() *plan.Query { return s.Statement.Plan() }
