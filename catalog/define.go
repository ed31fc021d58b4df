package catalog

import (
	"slices"

	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// vacancy finds the database in which something may be created. That is nil if what has the name is to be kept.
func (s *Snapshot) vacancy(kind schema.Kind, name schema.Name, onConflict schema.OnConflict) (*branch, error) {
	switch existing := s.entry(kind, name); {
	case existing == nil:
	case onConflict == schema.Keep:
		return nil, nil
	case onConflict == schema.Fail:
		return nil, sqlerr.New(sqlerr.Name, "%s already exists", existing)
	case existing.kind() != kind:
		return nil, wrongKind(existing, kind)
	}
	if kind != schema.SchemaKind {
		if _, err := s.findSchema([]string{name.Database, name.Schema}, nil); err != nil {
			return nil, err
		}
	}
	return s.writable(name.Database)
}

func (c *Catalog) newEntry() *entry {
	id := c.lastID.Add(1)
	return &entry{id: id, defined: id}
}

// Create makes a table or a view, where Place said. It returns how many rows it took.
func (s *Snapshot) Create(definition schema.Definition, onConflict schema.OnConflict, rows backend.Stream) (int64, error) {
	in, err := s.vacancy(definition.Kind(), definition.FullName(), onConflict)
	if in == nil {
		return 0, err
	}
	if err := complete(&definition); err != nil {
		return 0, err
	}
	created := s.catalog.newEntry()
	created.relation = &schema.Relation{Definition: definition}
	if !definition.IsView() {
		empty := table.New(&definition, in.storage())
		defer empty.Release()
		created.relation.Table = empty
	}
	s.put(in, keyOf(schema.TableKind, definition.FullName()), created)
	if rows == nil {
		return 0, nil
	}
	return s.Append(definition.FullName(), rows)
}

// complete checks a definition, and makes the columns of its primary key NOT NULL.
func complete(definition *schema.Definition) error {
	if len(definition.Columns) > schema.MaxColumns {
		return sqlerr.New(sqlerr.Resource, "%q has %d columns, and the limit is %d", definition.Name, len(definition.Columns), schema.MaxColumns)
	}
	taken := map[string]bool{}
	for _, column := range definition.Columns {
		if taken[fold(column.Name)] && !definition.IsView() {
			return sqlerr.New(sqlerr.Name, "column %q appears twice in %q", column.Name, definition.Name)
		}
		taken[fold(column.Name)] = true
	}
	definition.Columns = slices.Clone(definition.Columns)
	for _, key := range definition.Keys {
		for _, ordinal := range key.Ordinals {
			definition.Columns[ordinal].NotNull = definition.Columns[ordinal].NotNull || key.Primary
		}
	}
	return nil
}

// Define makes a schema, a sequence, a macro or a type, where Place or PlaceSchema said.
func (s *Snapshot) Define(object schema.Object, onConflict schema.OnConflict) error {
	in, err := s.vacancy(object.Kind, object.Name, onConflict)
	if in == nil {
		return err
	}
	if object.Kind == schema.SchemaKind && in.database == s.session.temp {
		return sqlerr.New(sqlerr.Usage, "the temporary database has only the schema %q", schema.MainSchema)
	}
	name := keyOf(object.Kind, object.Name)
	if replaced := in.contents().entries[name]; replaced != nil {
		if name == schemaKey(schema.MainSchema) {
			return sqlerr.New(sqlerr.Usage, "cannot replace %s, which every database has", replaced)
		}
		if dependents := in.contents().dependents(name); len(dependents) > 0 {
			return sqlerr.New(sqlerr.Constraint, "cannot replace %s, because %s depends on it", replaced, in.contents().entries[dependents[0]])
		}
	}
	created := s.catalog.newEntry()
	if object.Kind == schema.SequenceKind {
		object.Counter = newCounter(in.database, created.id, &object)
	}
	created.object = &object
	s.put(in, name, created)
	return nil
}

// Drop removes anything but an index, which is part of its table's definition. With cascade it also removes what a schema
// holds, and the tables that need a sequence, a macro or a type; the statement's target must then be Everything.
func (s *Snapshot) Drop(kind schema.Kind, name schema.Name, cascade bool) error {
	in, found, err := s.existing(kind, name)
	if err != nil {
		return err
	}
	dropped := keyOf(kind, name)
	if dropped == schemaKey(schema.MainSchema) {
		return sqlerr.New(sqlerr.Usage, "cannot drop %s, which every database has", found)
	}
	for _, other := range in.contents().dependents(dropped) {
		dependent := in.contents().entries[other]
		if dependent == nil { // it went with an earlier one
			continue
		}
		if !cascade {
			refusal := sqlerr.New(sqlerr.Constraint, "cannot drop %s, because %s depends on it", found, dependent)
			refusal.Hint = "DROP ... CASCADE drops both."
			return refusal
		}
		if err := s.Drop(dependent.kind(), dependent.name(), true); err != nil {
			return err
		}
	}
	s.put(in, dropped, nil)
	return nil
}

// needs lists what must be in an entry's database for as long as it is.
func (e *entry) needs() (needed []key) {
	name := e.name()
	if name.Name != "" {
		needed = append(needed, schemaKey(name.Schema))
	}
	if e.relation != nil {
		for _, need := range e.relation.Needs {
			if need.Name.Database == name.Database {
				needed = append(needed, keyOf(need.Kind, need.Name))
			}
		}
	}
	return needed
}

func (k key) mayBeNeeded() bool { return k.kind != schema.TableKind }

// dependents lists, in order, the entries that need one.
func (c *contents) dependents(needed key) []key {
	if !needed.mayBeNeeded() {
		return nil
	}
	return slices.DeleteFunc(c.sorted(), func(name key) bool {
		return !slices.Contains(c.entries[name].needs(), needed)
	})
}
