package catalog

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// edit is what a transaction did to one name. An entry is nil where there was or is none.
type edit struct {
	key         key
	base, after *entry
	newest      *entry // what the commit replaces
}

// update is what a transaction did to one database.
type update struct {
	*database
	edits []edit
}

func (b *branch) difference() (edits []edit) {
	if b.edited == nil {
		return nil
	}
	for name, after := range b.edited.entries {
		if base := b.base.entries[name]; base != after {
			edits = append(edits, edit{key: name, base: base, after: after})
		}
	}
	for name, base := range b.base.entries {
		if b.edited.entries[name] == nil {
			edits = append(edits, edit{key: name, base: base})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.key.compare(b.key) })
	return edits
}

// commit carries what was edited over to the newest contents. Held is the caller's claim, or nil.
func (s *Session) commit(ctx context.Context, resources parallel.Resources, branches []branch, held *claim) error {
	var updates []update
	for _, each := range branches {
		if edits := each.difference(); len(edits) > 0 {
			updates = append(updates, update{each.database, edits})
		}
	}
	if len(updates) == 0 {
		return nil
	}
	if err := checkOneStored(branches); err != nil {
		return err
	}
	c := s.catalog
	if needed := s.claimOf(updates); held == nil || !held.covers(needed) {
		c.claims.release(held)
		if err := c.claims.acquire(ctx, needed); err != nil {
			return err
		}
		defer c.claims.release(needed)
	}
	newest, _, err := s.branch(nil)
	if err != nil {
		return err
	}
	defer release(newest)
	for _, each := range updates {
		onto := branchOf(newest, each.database)
		if onto == nil {
			return conflict("database %q was detached", each.Name)
		}
		if err := each.rebase(ctx, resources, onto); err != nil {
			return err
		}
	}
	if err := parallel.Canceled(ctx); err != nil {
		return err
	}
	for _, each := range updates {
		if each.disk == nil {
			continue
		}
		if err := c.store(each); err != nil {
			return err
		}
	}
	c.publish(updates)
	return nil
}

func (s *Session) claimOf(updates []update) *claim {
	needed := &claim{names: map[claimed]bool{}}
	for _, each := range updates {
		var owner *Session
		if each.database == s.temp {
			owner = s
		}
		for _, edit := range each.edits {
			name := edit.key.name
			if name == "" {
				name = edit.key.schema
			}
			needed.names[claimed{owner, name}] = true
			for _, index := range edit.newIndexes() {
				needed.names[claimed{owner, index}] = true
			}
			// Nobody may come to need something while it is being dropped.
			needed.everything = needed.everything || edit.after == nil && edit.key.mayBeNeeded()
		}
	}
	return needed
}

func conflict(format string, args ...any) error {
	err := sqlerr.New(sqlerr.Conflict, "transaction conflict: "+format, args...)
	err.Hint = "The transaction was rolled back. Run it again."
	return err
}

// rebase makes the edits fit the newest contents, and applies them to that branch.
func (u update) rebase(ctx context.Context, resources parallel.Resources, onto *branch) error {
	onto.edited = onto.base.clone()
	for i := range u.edits {
		each := &u.edits[i]
		each.newest = onto.base.entries[each.key]
		if err := each.check(); err != nil {
			return err
		}
		if mine := each.after.table(); mine != nil {
			from, newest, writes := each.after, (*table.Table)(nil), uint64(0)
			if each.after.sameDefinition(each.newest) {
				from, newest, writes = each.newest, each.newest.table(), each.after.writes-each.base.writes
			}
			rows, err := mine.Commit(ctx, resources, newest)
			if err != nil {
				return err
			}
			defer rows.Release()
			each.after = from.withRows(rows, writes)
		}
		onto.edited.put(each.key, each.after).release()
	}
	if err := u.checkIndexes(onto.edited); err != nil {
		return err
	}
	return u.checkNeeds(onto.edited)
}

// newIndexes lists the indexes that the edit adds, in lower case.
func (e edit) newIndexes() []string {
	had := e.base.indexes()
	return slices.DeleteFunc(e.after.indexes(), func(name string) bool { return slices.Contains(had, name) })
}

// checkIndexes refuses contents in which two tables of a schema have an index of one name.
func (u update) checkIndexes(next *contents) error {
	for _, each := range u.edits {
		for _, index := range each.newIndexes() {
			for name, other := range next.entries {
				if name != each.key && name.schema == each.key.schema && slices.Contains(other.indexes(), index) {
					return conflict("another transaction created an index named %q", index)
				}
			}
		}
	}
	return nil
}

// check allows another commit's change to the same name only if both changed nothing but rows, which the table then compares.
func (e *edit) check() error {
	switch {
	case e.newest == e.base:
	case e.base == nil:
		return conflict("another transaction created %s", e.newest)
	case e.newest == nil:
		return conflict("another transaction dropped or renamed %s", e.base)
	case !e.newest.sameDefinition(e.base) || e.newest.writes != e.base.writes && !e.after.sameDefinition(e.base):
		return conflict("another transaction changed %s", e.base)
	}
	return nil
}

// checkNeeds refuses contents in which an entry lacks something that it needs.
func (u update) checkNeeds(next *contents) error {
	for _, each := range u.edits {
		if each.after == nil {
			if dependents := next.dependents(each.key); len(dependents) > 0 {
				return conflict("another transaction made %s, which depends on %s", next.entries[dependents[0]], each.base)
			}
			continue
		}
		for _, needed := range each.after.needs() {
			if next.entries[needed] == nil {
				return conflict("another transaction dropped a %s that %s depends on", needed.kind, each.after)
			}
		}
	}
	return nil
}

// publish shows the updates to everyone at once. Other names may have changed since they were rebased.
func (c *Catalog) publish(updates []update) {
	var previous []*contents
	c.mutex.Lock()
	for _, each := range updates {
		if each.current == nil {
			continue
		}
		previous = append(previous, each.current)
		each.current = each.current.clone()
		for _, edit := range each.edits {
			each.current.put(edit.key, edit.after).release() // the previous contents still hold it
		}
	}
	c.mutex.Unlock()
	for _, each := range previous {
		each.release()
	}
}
