package engine

import (
	"context"
	"sync"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// session is what the statements of one connection share, whichever transaction they run in.
type session struct {
	statement.Session
	catalog *catalog.Session // temporary things and the search path
}

// Connection runs statements. It is safe for concurrent use.
type Connection struct {
	*Engine
	session *session
	pinned  bool // it stands for one transaction, and is of no use once that has ended

	mutex       sync.Mutex
	transaction *catalog.Transaction // the latest, which may have ended
}

// Connect makes a connection.
func (e *Engine) Connect() (*Connection, error) {
	names, err := e.catalog.Connect()
	if err != nil {
		return nil, sqlerr.New(sqlerr.Usage, "%w", errClosed)
	}
	return &Connection{Engine: e, session: &session{catalog: names}}, nil
}

// Disconnect rolls back the connection's transactions, and drops its temporary things.
func (c *Connection) Disconnect() { c.session.catalog.Close() }

// InTransaction reports whether one is open.
func (c *Connection) InTransaction() bool { return c.newCall().transaction.IsOpen() }

// Begin starts a transaction, and returns a connection that runs statements only in it. With join, c's own statements
// run in it too.
func (c *Connection) Begin(ctx context.Context, readOnly, join bool) (_ *Connection, err error) {
	defer sqlerr.Recover(&err)
	call := c.newCall()
	if err := call.within(ctx, catalog.Target{}, func(*task) error { return call.beginTransaction(readOnly) }); err != nil {
		return nil, err
	}
	if join {
		err = call.keepTransaction()
	}
	return &Connection{Engine: c.Engine, session: c.session, pinned: true, transaction: call.transaction}, err
}

// End commits the transaction or rolls it back.
func (c *Connection) End(ctx context.Context, commit bool) error {
	end := &ast.Transaction{Verb: "ROLLBACK"}
	if commit {
		end.Verb = "COMMIT"
	}
	_, err := c.Run(ctx, &Script{statements: []ast.Statement{end}, parameters: [][]string{nil}}, Request{})
	return err
}

// Cancel rolls back the transaction that Begin gave, because its context has ended.
func (c *Connection) Cancel(ended context.Context) {
	c.transaction.Cancel(sqlerr.New(sqlerr.Canceled, "the transaction was rolled back: %w", ended.Err()))
}

// call is one use of a connection, for one or more statements. A transaction that it begins is its own until it
// returns, so goroutines that share a connection can each run BEGIN; ...; COMMIT as one script.
type call struct {
	*Connection
	transaction *catalog.Transaction // shadows the connection's; nil if there is none
	began       bool                 // the connection does not know of the transaction
}

func (c *Connection) newCall() *call {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.pinned && !c.transaction.IsOpen() {
		c.transaction = nil
	}
	return &call{Connection: c, transaction: c.transaction}
}

func errNested() error {
	return sqlerr.New(sqlerr.Usage, "cannot start a transaction within a transaction")
}

func (c *call) beginTransaction(readOnly bool) (err error) {
	if c.transaction != nil {
		return errNested()
	}
	c.transaction, err = c.session.catalog.Begin(readOnly)
	c.began = err == nil
	return err
}

// keepTransaction leaves the transaction that the call began, if that is still open, to the connection.
func (c *call) keepTransaction() error {
	if !c.began {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.Connection.transaction.IsOpen() {
		c.transaction.Rollback()
		return errNested()
	}
	c.Connection.transaction = c.transaction
	return nil
}

func (c *call) endTransaction(t *task, commit bool) error {
	ending := c.transaction
	if c.began = false; !c.pinned {
		c.transaction = nil
	}
	switch {
	case !ending.IsOpen() && (!commit || !c.pinned): // Commit says why such a one has ended
		return sqlerr.New(sqlerr.Usage, "no transaction is open")
	case commit:
		return ending.Commit(t.ctx, t.config.settings.Threads)
	}
	ending.Rollback()
	return nil
}

// abortAfter leaves the task's transaction fit only for ROLLBACK if a statement failed while it ran. One that was refused
// before then, or a query that its reader gave up, does no such harm.
func (t *task) abortAfter(err error) {
	if err == nil || t.transaction == nil || !t.writes && sqlerr.Is(err, sqlerr.Canceled) {
		return
	}
	for _, refusal := range []sqlerr.Kind{sqlerr.Syntax, sqlerr.Name, sqlerr.Type, sqlerr.Unsupported, sqlerr.Usage} {
		if sqlerr.Is(err, refusal) {
			return
		}
	}
	t.transaction.Abort(err)
}
