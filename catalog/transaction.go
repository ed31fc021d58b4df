package catalog

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Transaction sees the databases as they were when it began, with its own changes. It is safe for concurrent use:
// the statements that write take turns.
type Transaction struct {
	Began time.Time

	session  *Session
	readOnly bool
	writer   chan struct{} // full while a statement writes or the transaction commits

	mutex    sync.Mutex
	branches []branch // nil once it has ended
	failure  error    // of the statement that aborted it
	canceled error    // what its users are told, if Cancel ended it
}

// Begin starts a transaction.
func (s *Session) Begin(readOnly bool) (*Transaction, error) {
	branches, _, err := s.branch(nil)
	if err != nil {
		return nil, err
	}
	t := &Transaction{Began: time.Now(), session: s, readOnly: readOnly, writer: make(chan struct{}, 1), branches: branches}
	s.catalog.mutex.Lock()
	open := s.transactions != nil
	if open {
		s.transactions[t] = true
	}
	s.catalog.mutex.Unlock()
	if !open {
		release(branches)
		return nil, errClosed()
	}
	return t, nil
}

// IsOpen reports whether there is a transaction that has not ended.
func (t *Transaction) IsOpen() bool {
	if t == nil {
		return false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.branches != nil
}

// Abort leaves the transaction fit only to be rolled back, because a statement in it failed.
func (t *Transaction) Abort(failure error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.failure == nil {
		t.failure = failure
	}
}

// usable needs the mutex.
func (t *Transaction) usable() error {
	switch {
	case t.branches == nil:
		return t.errEnded()
	case t.failure != nil:
		refusal := sqlerr.New(sqlerr.Usage, "the transaction is aborted, because a statement in it failed: %v", t.failure)
		refusal.Hint = "End it with ROLLBACK."
		return refusal
	}
	return nil
}

// errEnded is for a transaction that has ended, after which canceled does not change.
func (t *Transaction) errEnded() error {
	if t.canceled != nil {
		return t.canceled
	}
	return sqlerr.New(sqlerr.Usage, "the transaction has ended")
}

func (t *Transaction) awaitTurn(ctx context.Context) error {
	select {
	case t.writer <- struct{}{}:
		return nil
	case <-ctx.Done():
		return parallel.Canceled(ctx)
	}
}

// Snapshot starts a statement in the transaction, which may use up to threads threads.
func (t *Transaction) Snapshot(ctx context.Context, threads int, target Target) (*Snapshot, error) {
	if target.Writes() {
		if err := t.awaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	snapshot := t.session.newSnapshot(ctx, threads, target)
	snapshot.transaction = t
	if err := t.branch(snapshot); err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

func (t *Transaction) branch(snapshot *Snapshot) (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err := t.usable(); err != nil {
		return err
	}
	snapshot.branches, snapshot.path, err = t.session.branch(t.branches)
	for _, each := range snapshot.branches {
		if branchOf(t.branches, each.database) == nil { // attached since the transaction began
			t.branches = append(t.branches, branch{database: each.database, base: each.base.retain()})
		}
	}
	return err
}

// absorb takes over a statement's writes.
func (t *Transaction) absorb(written []branch) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err := t.usable(); err != nil {
		return err
	}
	if err := checkOneStored(slices.Concat(t.branches, written)); err != nil {
		return err
	}
	for _, each := range written {
		if each.edited != nil {
			own := branchOf(t.branches, each.database)
			own.edited.release() // the statement started from it, and still holds it
			own.edited = each.edited.retain()
		}
	}
	return nil
}

// checkOneStored refuses changes to two stored databases, which no commit could make in one step.
func checkOneStored(branches []branch) error {
	var first *database
	for _, each := range branches {
		if each.disk == nil || each.edited == nil {
			continue
		}
		if first != nil && first != each.database {
			return sqlerr.New(sqlerr.Usage, "a transaction can change only one stored database, and this one has changed %q already", first.Name)
		}
		first = each.database
	}
	return nil
}

func (t *Transaction) hasChanged(d *database) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	own := branchOf(t.branches, d)
	return own != nil && own.edited != nil
}

// end gives the transaction's branches to the first caller.
func (t *Transaction) end() (branches []branch, failure error) {
	t.session.catalog.mutex.Lock()
	delete(t.session.transactions, t)
	t.session.catalog.mutex.Unlock()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	branches, t.branches = t.branches, nil
	return branches, t.failure
}

// Rollback ends the transaction and drops its changes. It reports false if that had ended already.
func (t *Transaction) Rollback() bool {
	branches, _ := t.end()
	release(branches)
	return branches != nil
}

// Cancel is Rollback, after which the transaction's statements and Commit fail with that error.
func (t *Transaction) Cancel(reason error) {
	t.mutex.Lock()
	if t.branches != nil {
		t.canceled = reason
	}
	t.mutex.Unlock()
	t.Rollback()
}

// Commit ends the transaction, whether or not it succeeds.
func (t *Transaction) Commit(ctx context.Context, threads int) error {
	if err := t.awaitTurn(ctx); err != nil {
		t.Rollback()
		return err
	}
	defer func() { <-t.writer }()
	branches, failure := t.end()
	defer release(branches)
	switch {
	case branches == nil:
		return t.errEnded()
	case failure != nil:
		return sqlerr.New(sqlerr.Usage, "the transaction was rolled back, because a statement in it failed: %w", failure)
	}
	return t.session.commit(ctx, t.session.catalog.resources(threads), branches, nil)
}
