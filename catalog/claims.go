package catalog

import (
	"context"
	"slices"
	"sync"

	"github.com/gsql/gsql/catalog/internal/parallel"
)

// claimed is a lower-case name in any schema: among one session's temporary things, or else in any other database.
type claimed struct {
	session *Session
	name    string
}

// claim is the sole right to commit changes to some names.
type claim struct {
	names      map[claimed]bool
	everything bool
	released   chan struct{}
}

func (c *claim) overlaps(other *claim) bool {
	for name := range c.names {
		if other.names[name] {
			return true
		}
	}
	return c.everything || other.everything
}

func (c *claim) covers(other *claim) bool {
	for name := range other.names {
		if !c.names[name] {
			return c.everything
		}
	}
	return c.everything || !other.everything
}

// claims grants claims in the order of asking. Nobody asks while holding one, so there is no deadlock.
type claims struct {
	mutex sync.Mutex
	queue []*claim // granted or waiting
}

// acquire waits for the earlier claims that overlap the one wanted.
func (q *claims) acquire(ctx context.Context, wanted *claim) error {
	wanted.released = make(chan struct{})
	q.mutex.Lock()
	earlier := slices.DeleteFunc(slices.Clone(q.queue), func(other *claim) bool { return !wanted.overlaps(other) })
	q.queue = append(q.queue, wanted)
	q.mutex.Unlock()
	for _, other := range earlier {
		select {
		case <-other.released:
		case <-ctx.Done():
			q.release(wanted)
			return parallel.Canceled(ctx)
		}
	}
	return nil
}

// release does nothing for a claim that is nil or already released.
func (q *claims) release(held *claim) {
	if held == nil {
		return
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if i := slices.Index(q.queue, held); i >= 0 {
		q.queue = slices.Delete(q.queue, i, i+1)
		close(held.released)
	}
}
