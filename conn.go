package gsql

import "context"

// Conn is a connection to an engine. It has its own temporary tables, search path, variables, prepared statements and
// transaction. It is safe for concurrent use, and runs statements as an [Engine] does.
type Conn struct{ runner }

// Connect makes a connection, which costs next to nothing.
func (e *Engine) Connect() (*Conn, error) {
	inner, err := e.inner.Connect()
	if err != nil {
		return nil, publicError(err, "")
	}
	return &Conn{runner{inner}}, nil
}

// Close rolls back any open transaction, and drops the temporary tables. The error is always nil.
func (c *Conn) Close() error {
	c.inner.Disconnect()
	return nil
}

// InTransaction reports whether statements now run in an open transaction.
func (e runner) InTransaction() bool { return e.inner.InTransaction() }

// Tx is a transaction. It sees the databases as they were when it began, with its own changes, and nobody else sees those
// before Commit. It runs statements as an [Engine] does. After one has failed while running, it can only be rolled back.
type Tx struct {
	runner
	ctx     context.Context
	unwatch func() bool
}

// Begin starts a transaction, which is rolled back if the context ends first. It sees the engine's temporary tables.
// The engine's own statements stay outside it.
func (e *Engine) Begin(ctx context.Context) (*Tx, error) { return e.begin(ctx, false, false) }

// Begin starts a transaction, which is rolled back if the context ends first. The connection's own statements run in it too.
func (c *Conn) Begin(ctx context.Context) (*Tx, error) { return c.begin(ctx, false, true) }

func (e runner) begin(ctx context.Context, readOnly, join bool) (*Tx, error) {
	inner, err := e.inner.Begin(ctx, readOnly, join)
	if err != nil {
		return nil, publicError(err, "")
	}
	return &Tx{runner: runner{inner}, ctx: ctx, unwatch: context.AfterFunc(ctx, func() { inner.Cancel(ctx) })}, nil
}

// Commit ends the transaction, whether or not it succeeds. When it has returned nil, a stored database keeps the changes through
// a crash or a loss of power. If another transaction changed the same row, key or definition first, the error is of
// kind [KindConflict].
func (t *Tx) Commit() error {
	err := t.inner.End(t.ctx, true)
	if t.unwatch(); err != nil {
		_ = t.Rollback() // it is still open if the context had ended
	}
	return publicError(err, "")
}

// Rollback ends the transaction and drops its changes. After Commit it only returns an error, so it may be deferred.
func (t *Tx) Rollback() error {
	t.unwatch()
	return publicError(t.inner.End(context.Background(), false), "")
}
