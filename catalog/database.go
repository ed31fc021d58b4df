package catalog

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// The name and the path of a database that is not stored.
const (
	memoryName = "memory"
	memoryPath = ":memory:"
)

// database is one that is attached, or a session's temporary one.
type database struct {
	schema.Database
	current *contents // nil once detached
}

func newDatabase(name string) *database {
	main := &schema.Object{Kind: schema.SchemaKind, Name: schema.Name{Database: name, Schema: schema.MainSchema}}
	return &database{Database: schema.Database{Name: name}, current: newContents(map[key]*entry{schemaKey(schema.MainSchema): {object: main}})}
}

func (d *database) errReadOnly() error {
	return sqlerr.New(sqlerr.Usage, "cannot change database %q, which is open read-only", d.Name)
}

// retire lets go of a database that no new snapshot can find.
func (c *Catalog) retire(d *database) {
	c.mutex.Lock()
	last := d.current
	d.current = nil
	c.mutex.Unlock()
	last.release()
}

// Attach adds a database for all sessions, at once, and a rollback does not undo that. The alias may be empty.
func (s *Snapshot) Attach(path, alias string, readOnly bool, onConflict schema.OnConflict) error {
	if path != "" && path != memoryPath {
		return sqlerr.New(sqlerr.Unsupported, "only %s can be attached", memoryPath)
	}
	if alias == "" {
		alias = memoryName
	}
	c := s.catalog
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if s.database(alias) != nil {
		if onConflict == schema.Keep {
			return nil
		}
		return sqlerr.New(sqlerr.Name, "database %q already exists", alias)
	}
	c.attached = append(c.attached, newDatabase(alias))
	return nil
}

// Detach removes a database likewise. A transaction that has changed it can no longer commit.
func (s *Snapshot) Detach(name string, ifExists bool) error {
	found := s.database(name)
	switch {
	case found == nil && ifExists:
		return nil
	case found == nil:
		return errNoDatabase(name)
	case found.database == s.session.temp || strings.EqualFold(s.path[0].Database, name):
		return sqlerr.New(sqlerr.Usage, "cannot detach database %q, which is in use: USE another first", found.Name)
	}
	c := s.catalog
	c.mutex.Lock()
	c.attached = slices.DeleteFunc(c.attached, func(other *database) bool { return other == found.database })
	c.mutex.Unlock()
	c.retire(found.database)
	return nil
}

// Checkpoint reclaims the space of a database's deleted rows. An empty name is the current database. The statement's
// target must be Everything.
func (s *Snapshot) Checkpoint(name string) error {
	if name != "" && s.database(name) == nil {
		return errNoDatabase(name)
	}
	return nil
}
