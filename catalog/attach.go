package catalog

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Attach adds a database for all sessions, at once, and a rollback does not undo that. The alias may be empty.
func (s *Snapshot) Attach(path, alias string, readOnly bool, onConflict schema.OnConflict) error {
	if onConflict == schema.Replace {
		if err := s.excludeWriters(); err != nil {
			return err
		}
	}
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
	if err := s.excludeWriters(); err != nil {
		return err
	}
	c := s.catalog
	c.mutex.Lock()
	c.attached = slices.DeleteFunc(c.attached, func(other *database) bool { return other == found.database })
	c.mutex.Unlock()
	return c.retire(found.database)
}

// excludeWriters waits for the commits that are under way, and holds up others until the statement ends. Its target must be
// Everything. A transaction's statements have no claim otherwise, and a commit must not lose its database halfway.
func (s *Snapshot) excludeWriters() error {
	if s.claim != nil {
		return nil
	}
	wanted := &claim{everything: true}
	err := s.catalog.claims.acquire(s.ctx, wanted)
	if err == nil {
		s.claim = wanted
	}
	return err
}
