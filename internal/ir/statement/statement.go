// Package statement holds statements after binding: every name is resolved, and whatever reads or
// computes rows has become a plan. It also says what binding needs from the engine.
//
// DESCRIBE, SHOW and SUMMARIZE bind to a Query, and COPY FROM to a Change. Indexes and comments are set by an Alter.
package statement

import (
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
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

// Nothing is a statement that is valid and has no effect, such as DROP IF EXISTS of what does not.
type Nothing struct{ planless }

// Drop removes something that exists.
type Drop struct {
	planless
	Kind    schema.Kind
	Name    schema.Name
	Pos     sqlerr.Pos
	Cascade bool
}

// Define makes a schema, a sequence, a macro or a type.
type Define struct {
	planless
	Object     schema.Object
	OnConflict schema.OnConflict
	Pos        sqlerr.Pos // of the name
}

// Rename gives a table or a view another name in its schema.
type Rename struct {
	planless
	Name schema.Name
	To   string
	Pos  sqlerr.Pos
}

// Alter gives a table or a view another definition. From has, for each column, its ordinal in the old one, or -1 if Query
// yields it. Query, which may be nil, has a row for each of the table's, in order.
type Alter struct {
	Definition schema.Definition
	From       []int
	Query      *plan.Query
	Refuses    bool // as in Change
}

// Plan implements Statement.
func (s *Alter) Plan() *plan.Query { return s.Query }

// Change inserts, updates and deletes rows of one table. Query's first columns are those of a change.Stream.
type Change struct {
	Table   schema.Name
	Action  change.Action
	Updated []int
	Query   *plan.Query

	// Refuses says that a VARCHAR column comes next. Where it is not NULL, it is why the row fails the statement.
	Refuses bool

	// Returned is how many columns of RETURNING come last.
	Returned int

	Empties  bool // it deletes every row, so Query need not run
	OnceEach bool // a second change to one row is an error
}

// Plan implements Statement.
func (s *Change) Plan() *plan.Query { return s.Query }

// CopyDatabase copies one database's definitions, its rows or both into another.
type CopyDatabase struct {
	planless
	From, To     string
	Schema, Data bool
}

// Export writes a database to a folder, as scripts and a file for each table.
type Export struct {
	planless
	Database, Folder string
	Extension        string          // of those files
	Columnar         bool            // they are Parquet or Arrow
	Options          []ast.NamedExpr // of COPY TO
	LoadOptions      string          // the SQL of those of COPY FROM
}

// Import runs the scripts of an Export.
type Import struct {
	planless
	Folder string
}

// CopyTo writes the rows of Query to a file, under the column names Query.Names. With the option partition_by the rows
// are sorted by those columns. The query has also applied dateformat and timestampformat.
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
