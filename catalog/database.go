package catalog

import (
	"cmp"
	"context"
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
