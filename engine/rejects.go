package engine

import (
	"context"

	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// storeRejects follows a statement that has succeeded, and counts the bad rows that it left out of files. It stores them
// as statements of their own, so that a query needs no right to write, and loads that run at once do not conflict.
func (t *task) storeRejects(stats *Stats) error {
	count, logs := t.snapshot.Rejects()
	if stats.Rejected = count; len(logs) == 0 {
		return nil
	}
	stats.RejectsTable = logs[0].Table
	after := &call{Connection: t.call.Connection}
	if t.transaction.IsOpen() {
		after.transaction = t.transaction
	}
	for _, log := range logs {
		err := after.within(context.WithoutCancel(t.ctx), log.Target(), func(storing *task) error { return storing.snapshot.Store(log) })
		if err != nil {
			return sqlerr.New(sqlerr.Resource, "the statement ran, but its %d bad rows could not be stored: %w", count, err)
		}
	}
	return nil
}
