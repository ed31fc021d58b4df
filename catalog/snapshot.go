package catalog

import (
	"context"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Snapshot is one statement's view of the catalog, used by one goroutine at a time. It implements statement.Catalog.
//
// It may write any number of times, and sees its own writes. Nobody else does until Commit, so a statement happens wholly
// or not at all. Rows are host batches with exactly the table's column types, or nil for none; the caller closes the stream.
type Snapshot struct {
	names
	catalog     *Catalog
	session     *Session
	transaction *Transaction // nil if the statement is its own
	ctx         context.Context
	resources   parallel.Resources

	target Target // nothing, once the statement has stopped writing
	claim  *claim // outside a transaction, or to detach

	branches []branch
	path     []schema.Name
	replaced []*entry // the statement may still be reading them

	escaped  bool           // rows may have been written to a pipe or a device, which cannot be undone
	system   *access.System // nil until files is called
	opened   []openedFiles
	guessing bool  // sources may have types guessed from their first rows
	refusal  error // why Confirm failed
}

// Commit hands the statement's writes to its transaction or, if it has none, to everyone. The statement may go on reading.
func (s *Snapshot) Commit() error {
	if !s.target.Writes() {
		return nil
	}
	defer s.stopWriting()
	if s.transaction != nil {
		return s.transaction.absorb(s.branches)
	}
	return s.session.commit(s.ctx, s.resources, s.branches, s.claim)
}

func (s *Snapshot) stopWriting() {
	if s.target.Writes() && s.transaction != nil {
		<-s.transaction.writer
	}
	s.catalog.claims.release(s.claim)
	s.target, s.claim = Target{}, nil
}

// Close ends the statement: nothing that the snapshot gave may be used afterwards, except batches
// that were retained. Closing twice does no harm.
func (s *Snapshot) Close() {
	release(s.branches)
	for _, each := range s.replaced {
		each.release()
	}
	for _, each := range s.opened {
		each.source.Release()
	}
	s.branches, s.replaced, s.opened = nil, nil, nil
	s.stopWriting()
}

// Undo takes back the statement's writes, so that it can try again. It reports false if someone may have
// seen part of them.
func (s *Snapshot) Undo() bool {
	for i := range s.branches {
		s.branches[i].edited.release()
		s.branches[i].edited = nil
	}
	return !s.escaped
}

// writable finds a database that the statement may change.
func (s *Snapshot) writable(name string) (*branch, error) {
	found := s.database(name)
	switch {
	case found == nil:
		return nil, errNoDatabase(name)
	case !s.target.Writes():
		return nil, sqlerr.New(sqlerr.Internal, "internal error: the statement has no target")
	case found.ReadOnly:
		return nil, found.errReadOnly()
	case s.transaction != nil && s.transaction.readOnly && found.database != s.session.temp:
		return nil, sqlerr.New(sqlerr.Usage, "cannot change database %q in a read-only transaction", found.Name)
	}
	return found, nil
}

// put sets a name's entry, or removes the name if that is nil.
func (s *Snapshot) put(in *branch, name key, next *entry) {
	if in.edited == nil {
		in.edited = in.base.clone()
	}
	s.replaced = append(s.replaced, in.edited.put(name, next))
}

// existing finds something that the statement may change.
func (s *Snapshot) existing(kind schema.Kind, name schema.Name) (*branch, *entry, error) {
	in, err := s.writable(name.Database)
	if err != nil {
		return nil, nil, err
	}
	found := in.contents().entries[keyOf(kind, name)]
	if found == nil {
		return nil, nil, sqlerr.New(sqlerr.Name, "%s does not exist", describe(kind, name))
	}
	if found.kind() != kind {
		return nil, nil, wrongKind(found, kind)
	}
	return in, found, nil
}

func wrongKind(found *entry, wanted schema.Kind) error {
	return sqlerr.New(sqlerr.Type, "%q is a %s, not a %s", found.name().Name, found.kind(), wanted)
}
