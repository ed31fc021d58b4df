// Package schema is the vocabulary that the planner and the catalog share: what a database
// holds, what a table or a view is made of, and how a statement names files.
package schema

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/plan"
)

// MaxColumns is the most columns that a table, a view or a file may have.
const MaxColumns = 16384

// Definition describes a table or a view. Names keep the case that they were created with.
type Definition struct {
	Database, Schema string // where it is
	Name             string

	Columns []Column
	Keys    []Key
	Checks  []string // the SQL of each CHECK constraint's condition
	Indexes []Index  // those that are not unique
	Needs   []Need   // what its defaults, checks and generated columns use; never changed in place
	Query   string   // a view's SQL; empty for a table
	Comment string
}

// Column is one column of a table or a view.
type Column struct {
	Name      string
	Type      types.Type
	NotNull   bool   // the catalog sets it for the columns of a primary key
	Default   string // SQL text, or empty
	Generated string // the SQL text that computes the column from the others, or empty
	Comment   string
}

// Need is a sequence, a macro or a type that cannot be dropped or replaced while a table uses it.
type Need struct {
	Kind Kind
	Name Name
}

// Key is a UNIQUE or PRIMARY KEY constraint, or a unique index. Rows with a NULL in a key never conflict.
type Key struct {
	Ordinals []int
	Primary  bool
	Index    string // the name that CREATE UNIQUE INDEX gave it, if any

	ZerosEqual bool // -0.0 repeats 0.0, as signed_zero said when the table was made
}

// Index is an index that is not unique. It is only remembered: scans skip by statistics.
type Index struct {
	Name     string
	Ordinals []int
}

// FullName says where the table or view is.
func (d *Definition) FullName() Name {
	return Name{Database: d.Database, Schema: d.Schema, Name: d.Name}
}

// Kind is TableKind or ViewKind.
func (d *Definition) Kind() Kind {
	if d.IsView() {
		return ViewKind
	}
	return TableKind
}

// Clone makes a copy whose lists may be changed.
func (d *Definition) Clone() Definition {
	copied := *d
	copied.Columns, copied.Checks = slices.Clone(d.Columns), slices.Clone(d.Checks)
	copied.Keys, copied.Indexes = slices.Clone(d.Keys), slices.Clone(d.Indexes)
	for i, key := range d.Keys {
		copied.Keys[i].Ordinals = slices.Clone(key.Ordinals)
	}
	for i, index := range d.Indexes {
		copied.Indexes[i].Ordinals = slices.Clone(index.Ordinals)
	}
	return copied
}

// MovedTo is the definition as it reads when its database has another name.
func (d *Definition) MovedTo(database string) Definition {
	moved := d.Clone()
	moved.Database, moved.Needs = database, slices.Clone(d.Needs)
	for i, need := range d.Needs {
		if need.Name.Database == d.Database {
			moved.Needs[i].Name.Database = database
		}
	}
	return moved
}

// IndexNames lists the indexes, unique or not.
func (d *Definition) IndexNames() (names []string) {
	for _, key := range d.Keys {
		if key.Index != "" {
			names = append(names, key.Index)
		}
	}
	for _, index := range d.Indexes {
		names = append(names, index.Name)
	}
	return names
}

// IsView reports whether the definition is of a view.
func (d *Definition) IsView() bool { return d.Query != "" }

// Fields lists the columns' names and types.
func (d *Definition) Fields() []types.Field {
	fields := make([]types.Field, len(d.Columns))
	for i, column := range d.Columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}

// Relation is a table or a view as one statement sees it. It is immutable.
type Relation struct {
	Definition
	Table plan.Source // nil for a view
}

// OnConflict says what creating a relation does when its name is taken.
type OnConflict uint8

// The choices.
const (
	Fail    OnConflict = iota
	Keep               // IF NOT EXISTS
	Replace            // OR REPLACE
)

// Files names files to read, or one to write.
type Files struct {
	// Format is parquet, csv, tsv, json or arrow. If it is empty, the option named format decides,
	// or else the first path's extension.
	Format string

	Paths []string // paths or globs

	// Options are by lower-case name. One written with no value, as HEADER, is TRUE. A list is a
	// LIST value, and {'a': 'INTEGER'} a STRUCT value.
	Options map[string]value.Value

	// Into is the columns that COPY FROM fills. Text is read as those types. The source of another
	// format keeps its own types, so the caller casts by position where they differ.
	Into []types.Field

	// TimeZone is that of text with none that is read as an instant, and the one in which instants are written.
	TimeZone *zone.Zone

	// TempDirectory takes what comes through a pipe, if that is too much to keep in memory.
	TempDirectory string

	// Cached lets what is learned of unchanged files outlast the statement.
	Cached bool

	// Afresh has the columns decoded even if the cache holds them. Loaded says that they go into a table,
	// so that the cache need not keep them too.
	Afresh, Loaded bool

	// ParseType reads the type names in the options columns and types.
	ParseType func(name string) (types.Type, error)
}
