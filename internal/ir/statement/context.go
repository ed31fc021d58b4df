package statement

import (
	"time"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/settings"
)

// Context is all that binding needs beside the statement. It serves one execution.
type Context struct {
	Catalog   Catalog
	Settings  settings.Settings
	Evaluator plan.Evaluator

	// Parse reads the stored text of a view or of a column's default.
	Parse func(sql string) ([]ast.Statement, error)

	// Compute runs a query on which the statement's plan depends, and gives its few rows.
	Compute func(*plan.Query) ([][]value.Value, error)

	// ParseType reads a type's name, for the options of read_csv.
	ParseType func(name string) (types.Type, error)

	// Parameters are the values of $1, $2 and so on. A NULL or a VARCHAR adapts as a literal does.
	Parameters []value.Value

	// LocalTimestamps says that a TIMESTAMP among the parameters is a clock's reading, and not an instant in UTC as Go's is.
	LocalTimestamps bool

	// FindFrame, if set, is asked for a table's name that means nothing else. It gives nil if it has none either.
	FindFrame func(name string) (plan.Source, error)

	Now   time.Time
	Draws *Draws

	// Execute, if set, is the EXECUTE that stands for the statement. Parameters are then those of its arguments.
	Execute *ast.Execute

	// Functions has those that the host program registered, by their lower-case names.
	Functions map[string]*function.Function

	Session *Session
	Getenv  func(name string) string // nil unless SQL may read the environment

	// SettleOrder gives an order to the input of LIMIT, first, string_agg and list where it has
	// none, so that two runs can be compared.
	SettleOrder bool
}

// Catalog is one statement's snapshot of the databases and files. Names match in any case.
//
// A path is a name after the schema, the database or both. What it leaves out is sought among the connection's
// temporary things, and then along its search path. The lookups return nil for what is not there.
type Catalog interface {
	// Lookup finds a table or a view.
	Lookup(path ...string) *schema.Relation

	// LookupObject finds a sequence, a macro or a type.
	LookupObject(kind schema.Kind, path ...string) *schema.Object

	// LookupIndex finds the table that has an index.
	LookupIndex(path ...string) *schema.Relation

	// Place says where CREATE would put something. It fails if there is no such schema.
	Place(temporary bool, path ...string) (schema.Name, error)

	// PlaceSchema is Place for a schema, which need not exist.
	PlaceSchema(path ...string) (schema.Name, error)

	// Relations lists the tables and views of all databases, by database, schema and name.
	Relations() []*schema.Relation

	// Objects lists likewise all things of another kind.
	Objects(kind schema.Kind) []*schema.Object

	// Databases lists those that are attached, and last the temporary one.
	Databases() []schema.Database

	// SearchPath lists the schemas that need not be named. The first is the current one.
	SearchPath() []schema.Name

	// Within gives a catalog that looks first beside something, for the names in its stored text.
	Within(schema.Name) Catalog

	// Read reads enough of some files to know their columns.
	Read(schema.Files) (plan.Source, error)
}
