package execution

import (
	"sync"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
)

type sharedResults struct {
	byCTE sync.Map // *plan.CTE to *sharedResult
}

type sharedResult struct {
	once    sync.Once
	batches []*batch.Batch
	err     error
}

// Shared runs a CTE the first time it is asked for. The caller borrows the batches, which lie on the
// device of the CTE's root, until the run is closed.
func (r *Run) Shared(cte *plan.CTE) ([]*batch.Batch, error) {
	entry, _ := r.shared.byCTE.LoadOrStore(cte, &sharedResult{})
	result := entry.(*sharedResult)
	result.once.Do(func() { result.batches, result.err = r.Collect(cte.Root) })
	return result.batches, result.err
}

// Close frees the CTEs' rows. Every stream must be closed first.
func (r *Run) Close() {
	for _, entry := range r.shared.byCTE.Range {
		batch.ReleaseAll(entry.(*sharedResult).batches)
	}
	r.shared.byCTE.Clear()
}
