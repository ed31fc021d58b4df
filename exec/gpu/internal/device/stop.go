package device

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gsql/gsql/internal/mem"
)

// Queries take these words in turn. A word is never cleared, since a canceled query's kernel may
// outlive it; it holds the number of the last of its queries that was canceled.
const stopWords = 512

// stopBoard is pinned memory that running kernels read, so that reaching them needs no stream.
type stopBoard struct {
	mutex   sync.Mutex
	words   []atomic.Uint64
	queries uint64
}

// stopSignal is a query's place on the board.
type stopSignal struct {
	once   sync.Once
	word   *atomic.Uint64
	number uint64
	end    func()
}

// StopSignal names a word that comes to equal number if the query is canceled. A kernel that sees
// this may leave its work undone, as nothing will read the results.
func (q *Queue) StopSignal() (address, number uint64) {
	if q.acts() {
		q.stop.once.Do(func() { q.Fail(q.stop.start(q.ctx, q.device)) })
		return uint64(uintptr(unsafe.Pointer(q.stop.word))), q.stop.number
	}
	return 0, 0
}

func (s *stopSignal) start(ctx context.Context, d *Device) error {
	board := &d.stops
	board.mutex.Lock()
	defer board.mutex.Unlock()
	if board.words == nil {
		pinned, err := d.driver.Pin(8 * stopWords)
		if err != nil {
			return err
		}
		clear(pinned)
		board.words = mem.View[atomic.Uint64](mem.Of(pinned))
	}
	board.queries++
	s.word, s.number = &board.words[board.queries%stopWords], board.queries
	raise := sync.OnceFunc(func() { s.word.Store(s.number) })
	unwatch := context.AfterFunc(ctx, raise)
	s.end = func() {
		if !unwatch() {
			raise() // waits for a store that is under way, after which the device may close
		}
	}
	return nil
}

func (s *stopSignal) close() {
	if s.end != nil {
		s.end()
		s.end = nil
	}
}
