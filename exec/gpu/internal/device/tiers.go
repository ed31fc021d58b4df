package device

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/sql/settings"
)

// A pipeline's work is the rows that it reads, or the pairs that its joins try.
const (
	// From here on the ready kernels lose about a millisecond, so the fused one is compiled at first sight.
	longWork = 8 << 20

	// From here on they lose about as long as compiling takes, so the query waits for it.
	overlongWork = 8 << 30

	// A step takes at most this many rows, so that a fused kernel can take over after a few milliseconds.
	mostStepRows = 32 << 20

	// Steps start at multiples of this, so that they share no word of a bitmap.
	stepAlignment = 64

	maxSightings = 1 << 16
)

// sightings remembers the fused kernels that have been asked for. It starts afresh when full.
type sightings struct {
	mutex sync.Mutex
	seen  map[uint64]bool
	turns atomic.Int64 // for Hooks.MixTiers
}

var sourceSeed = maphash.MakeSeed()

func (s *sightings) again(source string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.seen == nil || len(s.seen) == maxSightings {
		s.seen = map[uint64]bool{}
	}
	hash := maphash.String(sourceSeed, source)
	seen := s.seen[hash]
	s.seen[hash] = true
	return seen
}

// UseTier chooses the query's kernels. It comes before any work.
func (q *Queue) UseTier(tier settings.Tier) { q.tier = tier }

// Tier is what UseTier chose.
func (q *Queue) Tier() settings.Tier { return q.tier }

// Apart is a queue for work that only measures this one's. It is in no profile, and nothing is compiled for it unless
// the fused tier has been asked for.
func (q *Queue) Apart() *Queue {
	apart := q.device.NewQueue(q.ctx, nil)
	if apart.Fail(q.Err()); q.tier != settings.FusedTier {
		apart.tier = settings.ReadyTier
	}
	return apart
}

// TakesFused reports whether to launch a pipeline's fused kernel, and not the ready ones. If it has not been compiled,
// and has come back or has long work, that is started in the background.
func (q *Queue) TakesFused(source string, work float64) bool {
	d := q.device
	switch {
	case q.tier == settings.ReadyTier:
		return false
	case d.hooks.MixTiers.Load():
		return d.sightings.turns.Add(1)%3 == 0
	case q.tier == settings.FusedTier || work >= overlongWork || d.info.Unusable != "":
		return true
	}
	m := d.modules.acquire(source, ifCached)
	defer m.release()
	if m.isReady() && m.err == nil {
		return true
	}
	if again := d.sightings.again(source); again || work >= longWork {
		m = d.modules.acquire(source, whenIdle)
		defer m.release()
	}
	if work >= longWork { // loading it from the disk takes less time than it saves
		select {
		case <-m.ready:
		case <-m.uncached:
		case <-q.ctx.Done():
		}
	}
	return m.isReady() && m.err == nil
}

// NoteRun counts a run of a pipeline, for EXPLAIN ANALYZE.
func (q *Queue) NoteRun(fused bool) {
	if fused {
		q.profile.FusedRuns.Add(1)
	} else {
		q.profile.ReadyRuns.Add(1)
	}
}

// StepRows is how many rows the ready kernels take at a time, from that row on, if each needs that many bytes for the
// results that pass between them.
func (q *Queue) StepRows(first, rowBytes int) int {
	if first == 0 && q.device.hooks.MixTiers.Load() {
		return stepAlignment
	}
	budget := q.Budget()
	room := min(budget/8, max(budget-q.device.Used(), budget/32)/4)
	return max(int(min(room/int64(rowBytes), mostStepRows))/stepAlignment, 4) * stepAlignment
}
