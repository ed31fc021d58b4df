package schema

import "github.com/gsql/gsql/internal/data/types"

// The names that are always there.
const (
	MainSchema   = "main" // of every database
	TempDatabase = "temp" // each connection's own
)

// Name is where something is. A schema's own Name has only a database and a schema.
type Name struct{ Database, Schema, Name string }

// Path is the name in the form that lookups take.
func (n Name) Path() []string { return []string{n.Database, n.Schema, n.Name} }

// Kind is a sort of thing that a database holds, as messages call it. Tables and views share their names, and each
// other kind has its own.
type Kind string

// The kinds.
const (
	TableKind    Kind = "table"
	ViewKind     Kind = "view"
	SchemaKind   Kind = "schema"
	SequenceKind Kind = "sequence"
	MacroKind    Kind = "macro"
	TypeKind     Kind = "type"
)

// Object is whatever a database holds beside tables and views. It is immutable.
type Object struct {
	Kind Kind
	Name Name

	SQL      string     // the CREATE statement of a macro
	Type     types.Type // what a type's name stands for
	Sequence Sequence
	Counter  Counter // a sequence's position; the catalog sets it
}

// Sequence is the options of CREATE SEQUENCE, with the defaults filled in.
type Sequence struct {
	Start, Increment, Min, Max int64
	Cycle                      bool
}

// Counter hands out a sequence's values. It stands outside transactions, so a rollback gives none back. It is safe for
// concurrent use.
type Counter interface {
	// Next fills the slice with the next values.
	Next(values []int64) error

	// Last is the latest value that was handed out, if one was.
	Last() (value int64, found bool)

	// Upcoming is the value that comes next, unless the sequence is used up.
	Upcoming() (value int64, found bool)
}

// Database describes one that is attached.
type Database struct {
	Name     string
	Path     string // empty if it is in memory
	ReadOnly bool
}
