package device

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Queue is one query's work on a device, done in order, and a scope that owns memory. It is safe
// for concurrent use.
//
// Errors are sticky, as in bufio.Writer: after a failure or a cancellation nothing more is done, and
// Read, Sync and Err return the first error. So operators check only where they read back or return.
//
// A function that takes a Queue returns vectors that belong to that scope, and keeps its temporaries
// in a child scope. Callers never release results; they close their scope.
type Queue struct {
	*query
	root bool // the scope that NewQueue made, which also holds the query's dictionaries

	mutex    sync.Mutex
	spans    []mem.Span
	deferred []func()
}

// query is what a queue's scopes share.
type query struct {
	device  *Device
	ctx     context.Context
	profile *backend.Profile
	err     atomic.Pointer[error]
	serial  bool
	tier    settings.Tier

	stop stopSignal

	uploaded, downloaded dictionaries
	zeros                zeroSlab
}

// unbacked is the address of the spans that a failed queue hands out. Nothing ever reads it.
const unbacked = 256

// UseOneCore makes the query copy one thing at a time. It comes before any work.
func (q *Queue) UseOneCore() { q.serial = true }

// Info describes the device.
func (q *Queue) Info() hal.Info { return q.device.Info() }

// Budget is the device memory that all queries together may use.
func (q *Queue) Budget() int64 { return q.device.memory.limit.Load() }

// Device is the device that the queue works on.
func (q *Queue) Device() *Device { return q.device }

// Scope returns a queue with the same order and error, whose Close releases what was allocated or
// adopted through it.
func (q *Queue) Scope() *Queue { return &Queue{query: q.query} }

// Close releases what the scope owns. It does not wait, and the scope may be used again.
func (q *Queue) Close() {
	q.mutex.Lock()
	spans, deferred := q.spans, q.deferred
	q.spans, q.deferred = nil, nil
	q.mutex.Unlock()
	for _, span := range spans {
		span.Release()
	}
	for _, call := range deferred {
		call()
	}
	if q.root {
		q.uploaded.clear()
		q.downloaded.clear()
		q.zeros.clear()
		q.stop.close()
	}
}

// Defer has Close make a call.
func (q *Queue) Defer(call func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.deferred = append(q.deferred, call)
}

// Own gives the caller's reference to the scope, and returns s.
func (q *Queue) Own(s mem.Span) mem.Span {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.spans = append(q.spans, s)
	return s
}

// Adopt gives the caller's reference to the scope, and returns v.
func (q *Queue) Adopt(v *batch.Vector) *batch.Vector {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	v.EachSpan(func(s mem.Span) {
		if s != (mem.Span{}) {
			q.spans = append(q.spans, s)
		}
	})
	return v
}

// Keep gives the scope a reference of its own, and returns s.
func (q *Queue) Keep(s mem.Span) mem.Span { return q.Own(s.Retain()) }

// KeepVector is Keep for every buffer of v.
func (q *Queue) KeepVector(v *batch.Vector) *batch.Vector { return q.Adopt(v.Retain()) }

// Fail records err, unless it is nil or the queue has already failed.
func (q *Queue) Fail(err error) {
	if err != nil {
		first := err // so that only a failure allocates
		q.device.noteFailure(first)
		q.err.CompareAndSwap(nil, &first)
	}
}

// Err is the first failure, or nil. It does not wait.
func (q *Queue) Err() error {
	if q.err.Load() == nil {
		if q.ctx.Err() == nil {
			return nil
		}
		q.Fail(sqlerr.New(sqlerr.Canceled, "the query was canceled: %w", q.ctx.Err()))
	}
	return *q.err.Load()
}

// Sync waits for the work so far.
func (q *Queue) Sync() error {
	if q.Err() == nil {
		q.Fail(q.device.driver.Sync(hal.Compute))
	}
	return q.Err()
}

// Await waits until a channel is closed, or the query is canceled.
func (q *Queue) Await(done <-chan struct{}) {
	select {
	case <-done:
	case <-q.ctx.Done():
	}
}

// Alloc returns memory of arbitrary content that belongs to the scope. It is aligned to 256, and
// usable up to the next multiple of 16 bytes. A failed queue returns a span of the right length with
// no memory behind it, so that callers may still slice it.
func (q *Queue) Alloc(bytes int) mem.Span {
	if bytes < 0 {
		q.Fail(sqlerr.New(sqlerr.Internal, "allocating %d bytes of GPU memory", bytes))
	}
	if q.Err() == nil {
		span, err := q.device.memory.alloc(bytes)
		if err == nil {
			q.notePeak()
			return q.Own(span)
		}
		q.Fail(err)
	}
	return q.Own(mem.Device(unbacked, max(bytes, 0), func() {}))
}

func (q *Queue) notePeak() {
	used, peak := q.device.Used(), &q.profile.PeakDeviceSize
	for seen := peak.Load(); used > seen && !peak.CompareAndSwap(seen, used); {
		seen = peak.Load()
	}
}

// Zeroed is Alloc with every byte zero, up to the next multiple of 16.
func (q *Queue) Zeroed(bytes int) mem.Span {
	if q.device.memory.pooled && bytes > 0 && bytes <= smallZeroed {
		return q.Own(q.zeros.take(q, bytes))
	}
	return q.filled(bytes)
}

// Scratch is Alloc for a buffer with gaps that are never written. Kernels that load whole words may read those
// bytes, and ignore them. Without the pool, which is how compute-sanitizer is run, the buffer is filled first so
// that such reads are not reported as uninitialised.
func (q *Queue) Scratch(bytes int) mem.Span {
	span := q.Alloc(bytes)
	if !q.device.memory.pooled {
		q.Fill(span, padding)
	}
	return span
}

func (q *Queue) filled(bytes int) mem.Span {
	span := q.Alloc((bytes + 15) &^ 15)
	q.Fill(span, 0)
	return span.Slice(0, max(bytes, 0))
}

// Fill sets every byte of s.
func (q *Queue) Fill(s mem.Span, value byte) {
	if s.Len() > 0 && q.Err() == nil {
		q.Fail(q.device.driver.Fill(s.Address(), value, s.Len()))
	}
}

// Copy copies all of src to the start of dst. They must not overlap.
func (q *Queue) Copy(dst, src mem.Span) {
	if src.Len() > 0 && q.fits(src.Len(), dst) {
		q.Fail(q.device.driver.Copy(dst.Address(), src.Address(), src.Len()))
	}
}

// fits reports whether a copy of that many bytes to or from s may go ahead.
func (q *Queue) fits(bytes int, s mem.Span) bool {
	if q.Err() == nil && bytes > 0 && (bytes > s.Len() || !s.OnDevice()) {
		q.Fail(sqlerr.New(sqlerr.Internal, "a copy of %d bytes does not fit a span of %d at device address %#x", bytes, s.Len(), s.Address()))
	}
	return q.Err() == nil
}
