package device

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gsql/gsql/internal/sys/mem"
)

// Each query gets a serial number, and uses word number%stopWords. Canceling it stores its number in that word.
// The word is never cleared, because the canceled query's kernel may still be running; a later query that shares
// the word has another number, and so is not affected.
const stopWords = 512

// stopFlags tells running kernels that their query was canceled. It is pinned host memory, which the host can
// write while a kernel runs; a copy on the stream would wait behind that kernel.
type stopFlags struct {
	mutex   sync.Mutex
	words   []atomic.Uint64
	queries uint64
}

// stopSignal is one query's word among the stopFlags.
type stopSignal struct {
	once   sync.Once
	word   *atomic.Uint64
	number uint64
	end    func()
}

// StopSignal names a word that comes to equal number if the query is canceled. A kernel that sees
// this may leave its work undone, as nothing will read the results.
func (q *Queue) StopSignal() (address, number uint64) {
	if q.Err() == nil {
		q.stop.once.Do(func() { q.Fail(q.stop.start(q.ctx, q.device)) })
		return uint64(uintptr(unsafe.Pointer(q.stop.word))), q.stop.number
	}
	return 0, 0
}

func (s *stopSignal) start(ctx context.Context, d *Device) error {
	flags := &d.stops
	flags.mutex.Lock()
	defer flags.mutex.Unlock()
	if flags.words == nil {
		pinned, err := d.driver.Pin(8 * stopWords)
		if err != nil {
			return err
		}
		clear(pinned)
		flags.words = mem.View[atomic.Uint64](mem.Of(pinned))
	}
	flags.queries++
	s.word, s.number = &flags.words[flags.queries%stopWords], flags.queries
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
