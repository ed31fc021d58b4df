package statement

import (
	"time"

	"github.com/gsql/gsql/internal/ast"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/settings"
	"github.com/gsql/gsql/internal/value"
)

// Context is all that binding needs beside the statement. It serves one execution.
type Context struct {
	Catalog   Catalog
	Settings  settings.Settings
	Evaluator plan.Evaluator

	// Parse reads the stored text of a view or of a column's default.
	Parse func(sql string) (ast.Statement, error)

	// Parameters are the values of $1, $2 and so on. A NULL or a VARCHAR adapts as a literal does.
	Parameters []value.Value

	Now time.Time

	// SettleOrder gives an order to the input of LIMIT, first, string_agg and list where it has
	// none, so that two runs can be compared.
	SettleOrder bool
}

// Catalog is one statement's snapshot of the tables, views and files. Names match in any case.
type Catalog interface {
	// Lookup finds a table or a view.
	Lookup(name string) (Relation, bool)

	// Names lists the tables and views, sorted.
	Names() []string

	// OpenFiles reads enough of some files to know their columns.
	OpenFiles(Files) (plan.Source, error)
}

// Relation is a table, or if Source is nil a view.
type Relation struct {
	Name       string
	Source     plan.Source
	Definition Definition // may be empty, for a table without defaults or constraints
	View       View
}

// Files names what FROM 'path', a table function such as read_csv, or COPY FROM reads.
type Files struct {
	Paths   []string // each may be a glob
	Format  string   // "csv", "parquet", "json" or "arrow"; "" to go by the extension
	Options []Option

	// Into is set by COPY FROM to the columns that the file fills, so that text is read as their
	// types rather than as guessed ones. The binder casts whatever still differs.
	Into []Column
}
