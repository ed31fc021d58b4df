package eval

import (
	"context"
	"sync"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// SharedCache lets the workers that compile the same expressions compute a dictionary's entries together,
// where each alone would compute them all.
type SharedCache struct {
	memory       *mem.Pool
	expectedRows float64

	mutex   sync.Mutex
	latest  map[int]*entryResults // by the number of an entryCache
	charged int
}

// NewSharedCache serves expressions over about that many rows. Call Release.
func NewSharedCache(memory *mem.Pool, expectedRows float64) *SharedCache {
	return &SharedCache{memory: memory, expectedRows: expectedRows, latest: map[int]*entryResults{}}
}

// Release gives back what the results were charged.
func (t *SharedCache) Release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.memory.Refund(t.charged)
	t.charged = 0
}

// afford charges for the results of a large dictionary, unless they would take much of the memory that is left.
func (t *SharedCache) afford(bytes int) bool {
	const share = 4
	if t == nil || int64(bytes) > (t.memory.Limit()-t.memory.Used())/share || t.memory.Charge(bytes) != nil {
		return false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.charged += bytes
	return true
}

// Compile is the function of that name, for one of the workers that share the cache.
func (t *SharedCache) Compile(ctx context.Context, exprs []*expr.Expr, input []plan.Column) (*Program, error) {
	return compileProgram(ctx, exprs, input, t)
}

// CompileFilter is the function of that name, for one of the workers that share the cache.
func (t *SharedCache) CompileFilter(ctx context.Context, predicate *expr.Expr, input []plan.Column) (*Filter, error) {
	return compileFilter(ctx, predicate, input, t)
}

// resultsFor finds or starts the results for a dictionary. A nil cache shares nothing.
func (t *SharedCache) resultsFor(cache int, dict *batch.Vector) *entryResults {
	if t == nil {
		return newEntryResults(dict)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if known := t.latest[cache]; known == nil || known.dict != dict {
		t.latest[cache] = newEntryResults(dict)
	}
	return t.latest[cache]
}
