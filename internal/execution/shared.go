package execution

import (
	"sync"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

type sharedResults struct {
	byCTE sync.Map // *plan.CTE to *sharedResult
}

type sharedResult struct {
	once    sync.Once
	rows    any
	release func()
	err     error
}

// Share computes a CTE's rows the first time they are asked for, in the form that the executor of its
// root prefers. The caller borrows them until the run is closed.
func Share[T any](r *Run, cte *plan.CTE, compute func() (T, error), release func(T)) (T, error) {
	entry, _ := r.shared.byCTE.LoadOrStore(cte, &sharedResult{})
	result := entry.(*sharedResult)
	result.once.Do(func() {
		defer sqlerr.Recover(&result.err)
		rows, err := compute()
		if result.err = err; err == nil {
			result.rows, result.release = rows, func() { release(rows) }
		}
	})
	if result.err != nil {
		var none T
		return none, result.err
	}
	return result.rows.(T), nil
}

// Shared is Share for batches on the device of the CTE's root.
func (r *Run) Shared(cte *plan.CTE) ([]*batch.Batch, error) {
	return Share(r, cte, func() ([]*batch.Batch, error) { return r.Collect(cte.Root) }, batch.ReleaseAll)
}

// Close frees the CTEs' rows. Every stream must be closed first.
func (r *Run) Close() {
	for _, entry := range r.shared.byCTE.Range {
		if release := entry.(*sharedResult).release; release != nil {
			release()
		}
	}
	r.shared.byCTE.Clear()
}
