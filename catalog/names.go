package catalog

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// names resolves a snapshot's names. Its methods are those of statement.Catalog, which documents them.
type names struct {
	*Snapshot
	beside []schema.Name // searched before the temporary things and the session's path
}

var tempSchema = schema.Name{Database: schema.TempDatabase, Schema: schema.MainSchema}

func errNoDatabase(name string) error {
	return sqlerr.New(sqlerr.Name, "database %q does not exist", name)
}

func (s *Snapshot) database(name string) *branch {
	for i := range s.branches {
		if strings.EqualFold(s.branches[i].Name, name) {
			return &s.branches[i]
		}
	}
	return nil
}

// entry is nil if there is none of that full name.
func (s *Snapshot) entry(kind schema.Kind, name schema.Name) *entry {
	if in := s.database(name.Database); in != nil {
		return in.contents().entries[keyOf(kind, name)]
	}
	return nil
}

// meanings lists the schemas that some qualifiers could mean, given those that need not be named. Not all need exist.
// A single qualifier is a schema before it is a database.
func meanings(qualifiers []string, searched []schema.Name) (schemas []schema.Name) {
	switch len(qualifiers) {
	case 0:
		return searched
	case 1:
		for _, each := range searched {
			schemas = append(schemas, schema.Name{Database: each.Database, Schema: qualifiers[0]})
		}
		for _, each := range searched {
			if strings.EqualFold(each.Database, qualifiers[0]) {
				schemas = append(schemas, each)
			}
		}
		return append(schemas, schema.Name{Database: qualifiers[0], Schema: schema.MainSchema})
	case 2:
		return []schema.Name{{Database: qualifiers[0], Schema: qualifiers[1]}}
	}
	return nil
}

// candidates lists the full names that a path could mean, best first.
func (n names) candidates(path []string) []schema.Name {
	last, main := len(path)-1, schema.Name{Database: n.path[0].Database, Schema: schema.MainSchema}
	found := meanings(path[:last], slices.Concat(n.beside, []schema.Name{tempSchema}, n.path, []schema.Name{main}))
	for i := range found {
		found[i].Name = path[last]
	}
	return found
}

func (n names) find(kind schema.Kind, path []string) *entry {
	for _, name := range n.candidates(path) {
		if found := n.entry(kind, name); found != nil {
			return found
		}
	}
	return &entry{}
}

func (n names) Lookup(path ...string) *schema.Relation {
	return n.find(schema.TableKind, path).relation
}

func (n names) LookupObject(kind schema.Kind, path ...string) *schema.Object {
	return n.find(kind, path).object
}

func (n names) LookupIndex(path ...string) *schema.Relation {
	for _, name := range n.candidates(path) {
		if in := n.database(name.Database); in != nil {
			if found := in.contents().indexed(name); found != nil {
				return found.relation
			}
		}
	}
	return nil
}

// indexed finds the table that has an index.
func (c *contents) indexed(index schema.Name) *entry {
	for name, each := range c.entries {
		if name.schema == fold(index.Schema) && slices.Contains(each.indexes(), fold(index.Name)) {
			return each
		}
	}
	return nil
}

// indexes lists the names of a table's indexes, in lower case. The entry may be nil.
func (e *entry) indexes() (names []string) {
	if e != nil && e.relation != nil {
		for _, name := range e.relation.IndexNames() {
			names = append(names, fold(name))
		}
	}
	return names
}

func (n names) Within(name schema.Name) statement.Catalog {
	main := schema.Name{Database: name.Database, Schema: schema.MainSchema}
	return names{Snapshot: n.Snapshot, beside: []schema.Name{{Database: name.Database, Schema: name.Schema}, main}}
}

// findSchema gives the first schema that some qualifiers could mean, spelled as it was created.
func (s *Snapshot) findSchema(qualifiers []string, searched []schema.Name) (schema.Name, error) {
	for _, each := range meanings(qualifiers, searched) {
		if found := s.entry(schema.SchemaKind, each); found != nil {
			return found.name(), nil
		}
	}
	if len(qualifiers) == 0 {
		qualifiers = []string{searched[0].Database, searched[0].Schema}
	}
	return schema.Name{}, sqlerr.New(sqlerr.Name, "schema %q does not exist", strings.Join(qualifiers, "."))
}

// Place implements statement.Catalog.
func (s *Snapshot) Place(temporary bool, path ...string) (schema.Name, error) {
	last, searched := len(path)-1, s.path
	if temporary {
		searched = []schema.Name{tempSchema}
	}
	name, err := s.findSchema(path[:last], searched)
	if temporary && name.Database != schema.TempDatabase {
		err = sqlerr.New(sqlerr.Name, "%q is temporary, so it cannot be in %q", path[last], strings.Join(path[:last], "."))
	}
	name.Name = path[last]
	return name, err
}

// PlaceSchema implements statement.Catalog.
func (s *Snapshot) PlaceSchema(path ...string) (schema.Name, error) {
	last, database := len(path)-1, s.path[0].Database
	if last > 0 {
		database = strings.Join(path[:last], ".")
	}
	in := s.database(database)
	if in == nil {
		return schema.Name{}, errNoDatabase(database)
	}
	return schema.Name{Database: in.Name, Schema: path[last]}, nil
}

// listed gives all entries of a kind, by database, schema and name.
func (s *Snapshot) listed(kind schema.Kind) (entries []*entry) {
	for _, in := range s.branches {
		for _, name := range in.contents().sorted() {
			if name.kind == kind {
				entries = append(entries, in.contents().entries[name])
			}
		}
	}
	return entries
}

// Relations implements statement.Catalog.
func (s *Snapshot) Relations() (relations []*schema.Relation) {
	for _, each := range s.listed(schema.TableKind) {
		relations = append(relations, each.relation)
	}
	return relations
}

// Objects implements statement.Catalog.
func (s *Snapshot) Objects(kind schema.Kind) (objects []*schema.Object) {
	for _, each := range s.listed(kind) {
		objects = append(objects, each.object)
	}
	return objects
}

// Databases implements statement.Catalog.
func (s *Snapshot) Databases() (databases []schema.Database) {
	for _, in := range s.branches {
		databases = append(databases, in.Database)
	}
	return databases
}

// SearchPath implements statement.Catalog.
func (s *Snapshot) SearchPath() []schema.Name { return s.path }

// Use makes a database or a schema the session's current one.
func (s *Snapshot) Use(path ...string) error { return s.SetSearchPath([][]string{path}) }

// SetSearchPath gives the session the paths of the schemas that need not be named. With none, that is the main schema of
// the current database.
func (s *Snapshot) SetSearchPath(paths [][]string) error {
	var schemas []schema.Name
	main := []schema.Name{{Database: s.path[0].Database, Schema: schema.MainSchema}}
	for _, path := range paths {
		found, err := s.findSchema(path, main)
		if err != nil {
			return err
		}
		schemas = append(schemas, found)
	}
	if len(schemas) == 0 {
		schemas = main
	}
	s.catalog.mutex.Lock()
	defer s.catalog.mutex.Unlock()
	s.path, s.session.path = schemas, schemas
	return nil
}
