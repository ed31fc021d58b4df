package engine

import (
	"context"
	"errors"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// task is one statement in progress. It must be ended exactly once.
type task struct {
	*Engine
	ctx      context.Context
	config   config // shadows the engine's, which may change meanwhile
	snapshot *catalog.Snapshot
	cleanups []func()

	call        *call
	session     *session
	transaction *catalog.Transaction // nil if the statement is its own
	writes      bool

	draws    statement.Draws
	returned []*batch.Batch // the rows of RETURNING, until they become the result
}

// begin waits until a statement may write to target. The transaction may be nil.
func (c *call) begin(ctx context.Context, in *catalog.Transaction, target catalog.Target, options []Option) (*task, error) {
	e := c.Engine
	ctx, cancel := context.WithCancelCause(ctx)
	e.mutex.Lock()
	if e.lifetime.Err() != nil {
		e.mutex.Unlock()
		cancel(nil)
		return nil, sqlerr.New(sqlerr.Usage, "%w", errClosed)
	}
	e.running.Add(1)
	t := &task{Engine: e, ctx: ctx, config: e.config, call: c, session: c.session, transaction: in, writes: target.Writes(), cleanups: make([]func(), 0, 4)}
	e.tasks[t] = cancel
	e.mutex.Unlock()

	t.onFinish(func() {
		e.mutex.Lock()
		delete(e.tasks, t)
		e.mutex.Unlock()
		cancel(nil)
		e.running.Done()
	})
	if err := t.openSnapshot(target, options); err != nil {
		err = t.explainFailure(err)
		t.abortAfter(err)
		t.finish()
		return nil, err
	}
	return t, nil
}

func (t *task) openSnapshot(target catalog.Target, options []Option) (err error) {
	defer sqlerr.Recover(&err)
	if err := t.ctx.Err(); err != nil {
		return err
	}
	if err := t.config.apply(options, true); err != nil {
		return err
	}
	open := t.session.catalog.Snapshot
	if t.transaction != nil {
		open = t.transaction.Snapshot
	}
	if t.snapshot, err = open(t.ctx, t.config.settings.Threads, target); err == nil {
		t.onFinish(t.snapshot.Close)
	}
	return err
}

func (t *task) onFinish(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// finish runs the cleanups, last first. Deferring them means that a panic in one skips no other.
func (t *task) finish() {
	for _, cleanup := range t.cleanups {
		defer cleanup()
	}
	t.cleanups = nil
}

// explainFailure gives every way in which cancellation can surface one kind and one message.
func (t *task) explainFailure(err error) error {
	stopped := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errClosed) ||
		sqlerr.Is(err, sqlerr.Canceled)
	if err == nil || t.ctx.Err() == nil || !stopped {
		return err
	}
	return cancellation(t.ctx)
}

func cancellation(ctx context.Context) error {
	failure := &sqlerr.Error{Kind: sqlerr.Canceled, Message: "the statement was canceled", Cause: ctx.Err()}
	if cause := context.Cause(ctx); cause != context.Canceled {
		failure.Message += ": " + cause.Error()
	}
	return failure
}

// within runs work as a statement that may write to target.
func (c *call) within(ctx context.Context, target catalog.Target, work func(*task) error) (err error) {
	defer sqlerr.Recover(&err)
	t, err := c.begin(ctx, c.transaction, target, nil)
	if err != nil {
		return err
	}
	defer t.finish()
	if err = work(t); err == nil {
		err = t.snapshot.Commit()
	}
	err = t.explainFailure(err)
	t.abortAfter(err)
	return err
}
