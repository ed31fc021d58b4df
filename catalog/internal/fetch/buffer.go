// Package fetch reads remote files in few, large requests, many at once and ahead of need, so that a reader written for a
// disk, which asks for a page's header and then for its body, does not wait a round trip for each.
//
// A file is covered, as it comes to be wanted, by pieces that do not overlap. Each is one request. Their bytes are held in one
// buffer for the engine, until it is full or no statement has the file open.
package fetch

import (
	"container/list"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const (
	requestsAtOnce = 64

	bufferShare = 8 // of memory_limit

	// One connection moves a piece in about a round trip's time.
	mostPieceBytes  = 2 << 20
	leastPieceBytes = 32 << 10

	mostWindowBytes = 256 << 20
)

// Buffer is safe for concurrent use.
type Buffer struct {
	pool     *mem.Pool
	requests *semaphore.Weighted

	mutex sync.Mutex // also guards every file, piece and lease
	files map[vfs.Identity]*file
	byUse list.List // of the *piece that have a load, the latest first
	held  int64
}

// NewBuffer charges what it holds to a pool.
func NewBuffer(pool *mem.Pool) *Buffer {
	return &Buffer{pool: pool, requests: semaphore.NewWeighted(requestsAtOnce), files: map[vfs.Identity]*file{}}
}

// Window is how many bytes one scan may fetch ahead of its reading.
func Window(pool *mem.Pool) int64 { return min(pool.Limit()/bufferShare/4, mostWindowBytes) }

func (b *Buffer) pieceBytes() int64 {
	return min(max(Window(b.pool)/8, leastPieceBytes), mostPieceBytes)
}

// Lease is one statement's use of a file. Statements that read the same version share its pieces.
type Lease struct {
	buffer   *Buffer
	identity vfs.Identity
	ctx      context.Context
	file     *file // nil once it is closed
}

// Lease makes no request. The context is the statement's.
func (b *Buffer) Lease(ctx context.Context, object vfs.Object) *Lease {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	f := b.files[object.Identity]
	if f == nil || f.err != nil {
		f = newFile(b, object)
		b.files[object.Identity] = f
	}
	l := &Lease{buffer: b, identity: object.Identity, ctx: ctx, file: f}
	f.leases = append(f.leases, l)
	return l
}

// current is the lease's file. A cached description of a text file keeps the closed lease of the statement that made it,
// and reads through that of whichever statement has now found the same version.
func (l *Lease) current() *file {
	if l.file != nil {
		return l.file
	}
	return l.buffer.files[l.identity]
}

// Err is the first failure to fetch from the file, after which every read fails.
func (l *Lease) Err() error {
	l.buffer.mutex.Lock()
	defer l.buffer.mutex.Unlock()
	if f := l.current(); f != nil {
		return f.err
	}
	return nil
}

// Close ends the file's requests and frees its pieces, unless another statement has it.
func (l *Lease) Close() {
	b := l.buffer
	b.mutex.Lock()
	f := l.file
	if l.file = nil; f != nil {
		f.leases = slices.DeleteFunc(f.leases, func(each *Lease) bool { return each == l })
	}
	if f == nil || len(f.leases) > 0 {
		b.mutex.Unlock()
		return
	}
	if b.files[l.identity] == f {
		delete(b.files, l.identity)
	}
	f.cancel()
	for _, each := range f.pieces {
		b.drop(each)
	}
	b.mutex.Unlock()
	f.loading.Wait()
}

// drop lets go of a piece's bytes. Whoever is loading or copying them has a reference of their own.
func (b *Buffer) drop(p *piece) {
	if p.load != nil {
		b.byUse.Remove(p.use)
		p.load.span.Release()
		p.load, p.use, b.held = nil, nil, b.held-p.size()
	}
}

// allocate makes room for a piece by dropping those that have gone unread the longest.
func (b *Buffer) allocate(p *piece) (allocated bool) {
	for b.held+p.size() > b.pool.Limit()/bufferShare && b.byUse.Len() > 0 {
		b.drop(b.byUse.Back().Value.(*piece))
	}
	span, err := b.pool.Alloc(int(p.size()))
	if err != nil {
		return false
	}
	p.load, p.use, b.held = &load{span: span, done: make(chan struct{})}, b.byUse.PushFront(p), b.held+p.size()
	return true
}
