package catalog

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// database is one that is attached, or a session's temporary one.
type database struct {
	schema.Database
	disk    *disk     // nil in memory
	current *contents // nil once detached
}

// newDatabase is empty, and in memory.
func newDatabase(name string) *database {
	main := &schema.Object{Kind: schema.SchemaKind, Name: schema.Name{Database: name, Schema: schema.MainSchema}}
	return &database{Database: schema.Database{Name: name}, current: newContents(map[key]*entry{schemaKey(schema.MainSchema): {object: main}})}
}

func inMemory(path string) bool { return path == "" || path == ":memory:" }

// defaultName is the name of a database's folder, up to any dot.
func defaultName(path string) string {
	if inMemory(path) {
		return "memory"
	}
	name, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	if slices.Contains([]string{schema.TempDatabase, schema.MainSchema}, fold(name)) {
		return name + "_db"
	}
	return cmp.Or(name, "db")
}

// open gives a database that is not attached yet.
func (c *Catalog) open(ctx context.Context, files *access.System, wanted schema.Database) (*database, error) {
	switch {
	case inMemory(wanted.Path) && wanted.ReadOnly:
		return nil, sqlerr.New(sqlerr.Usage, "a database in memory cannot be read-only: give a stored one's path")
	case inMemory(wanted.Path):
		return newDatabase(wanted.Name), nil
	}
	opened, damage := c.load(ctx, files, wanted)
	if len(damage) > 0 {
		_ = c.retire(opened) // nothing was written
		return nil, damage[0]
	}
	if !wanted.ReadOnly {
		opened.sweep()
	}
	return opened, nil
}

func (d *database) errReadOnly() error {
	return sqlerr.New(sqlerr.Usage, "cannot change database %q, which is open read-only", d.Name)
}

// storage is where the database's tables keep their chunks, or nil.
func (d *database) storage() *table.Storage {
	if d.disk == nil {
		return nil
	}
	return &d.disk.storage
}

// retire lets go of a database that no new snapshot can find. Doing so twice does no harm.
func (c *Catalog) retire(d *database) (err error) {
	if d.disk != nil {
		d.disk.keepFiles.Store(true) // first, since a commit that is under way may name files that no contents will hold
	}
	c.mutex.Lock()
	last := d.current
	d.current = nil
	c.mutex.Unlock()
	if d.disk != nil && last != nil {
		err = d.disk.close(last)
	}
	last.release()
	return err
}

// Attach adds a database for all sessions, at once, and a rollback does not undo that. The alias may be empty.
func (s *Snapshot) Attach(path, alias string, readOnly bool, onConflict schema.OnConflict) error {
	c := s.catalog
	c.attaching.Lock()
	defer c.attaching.Unlock()
	wanted := schema.Database{Name: cmp.Or(alias, defaultName(path)), Path: path, ReadOnly: readOnly || c.options.ReadOnly && !inMemory(path)}
	var taken *database
	c.mutex.Lock()
	if i := slices.IndexFunc(c.attached, func(other *database) bool { return strings.EqualFold(other.Name, wanted.Name) }); i >= 0 {
		taken = c.attached[i]
	}
	c.mutex.Unlock()
	switch {
	case fold(wanted.Name) == schema.TempDatabase || fold(wanted.Name) == schema.MainSchema:
		return sqlerr.New(sqlerr.Name, "a database cannot be named %q", wanted.Name)
	case taken != nil && onConflict == schema.Keep:
		return nil
	case taken != nil && onConflict == schema.Fail:
		return sqlerr.New(sqlerr.Name, "database %q already exists", wanted.Name)
	case taken != nil && taken.disk != nil: // it may hold the lock that is wanted
		if err := s.Detach(wanted.Name, false); err != nil {
			return err
		}
	}
	opened, err := c.open(s.ctx, c.files, wanted)
	if err != nil {
		return err
	}
	if taken != nil && taken.disk == nil { // only now, since its tables are lost
		if err := s.Detach(wanted.Name, false); err != nil {
			return errors.Join(err, c.retire(opened))
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.attached = append(c.attached, opened)
	return nil
}

// Detach removes a database likewise. Another transaction that has changed it can no longer commit.
func (s *Snapshot) Detach(name string, ifExists bool) error {
	found := s.database(name)
	switch {
	case found == nil && ifExists:
		return nil
	case found == nil:
		return errNoDatabase(name)
	case found.database == s.session.temp || strings.EqualFold(s.path[0].Database, name):
		return sqlerr.New(sqlerr.Usage, "cannot detach database %q, which is in use: USE another first", found.Name)
	case s.transaction != nil && s.transaction.hasChanged(found.database):
		return sqlerr.New(sqlerr.Usage, "cannot detach database %q, which the transaction has changed: COMMIT or ROLLBACK first", found.Name)
	}
	c := s.catalog
	c.mutex.Lock()
	c.attached = slices.DeleteFunc(c.attached, func(other *database) bool { return other == found.database })
	c.mutex.Unlock()
	return c.retire(found.database)
}

// Checkpoint reclaims the space of a database's deleted rows. An empty name is the current database. The statement's
// target must be Everything.
func (s *Snapshot) Checkpoint(name string) error {
	name = cmp.Or(name, s.path[0].Database)
	if found := s.database(name); found != nil && found.ReadOnly {
		return nil
	}
	in, err := s.writable(name)
	if err != nil {
		return err
	}
	for name, each := range in.base.entries {
		if each.table() == nil {
			continue
		}
		compacted, err := each.table().Compact(s.ctx, s.resources)
		if err != nil {
			return err
		}
		s.put(in, name, each.withRows(compacted, 0))
		compacted.Release()
	}
	return nil
}

// Check reads every byte of a stored database, and returns what is wrong with it.
func (s *Snapshot) Check(path string) []error {
	c := s.catalog
	opened, damage := c.load(s.ctx, c.files.Unconfined(), schema.Database{Name: defaultName(path), Path: path, ReadOnly: true})
	for _, name := range opened.current.sorted() {
		if rows := opened.current.entries[name].table(); rows != nil {
			damage = append(damage, rows.Verify(s.ctx, s.resources)...)
		}
	}
	_ = c.retire(opened) // nothing was written
	return damage
}
