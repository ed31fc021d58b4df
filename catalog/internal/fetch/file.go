package fetch

import (
	"cmp"
	"container/list"
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

func (r Range) size() int64 { return r.End - r.Start }

type file struct {
	*Buffer
	object vfs.Object

	ctx     context.Context // of its requests; it ends with the last lease
	cancel  context.CancelFunc
	loading sync.WaitGroup

	leases []*Lease
	pieces []*piece // in order
	err    error
}

type piece struct {
	Range
	load *load // nil unless its bytes are held, or on their way
	use  *list.Element

	// It was fetched ahead of need, and has not been read since. If it is dropped meanwhile it is not fetched ahead
	// again, so that scans which crowd each other out fetch a byte twice at worst.
	unread bool
}

type load struct {
	span mem.Span
	done chan struct{}
	err  error // once it is done
}

func newFile(buffer *Buffer, object vfs.Object) *file {
	f := &file{Buffer: buffer, object: object}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	f.cover(Range{object.Size - vfs.TailBytes, object.Size})
	return f
}

// search is the position of the first piece that ends after an offset.
func (f *file) search(offset int64) int {
	return sort.Search(len(f.pieces), func(i int) bool { return f.pieces[i].End > offset })
}

// cover returns the pieces that hold a range, and adds those that it lacks. The result is valid until the next call.
func (f *file) cover(r Range) []*piece {
	r = Range{max(r.Start, 0), min(r.End, f.object.Size)}
	first, most := f.search(r.Start), f.pieceBytes()
	i := first
	for at := r.Start; at < r.End; at, i = f.pieces[i].End, i+1 {
		end := r.End
		if i < len(f.pieces) {
			end = min(end, f.pieces[i].Start)
		}
		if end > at {
			f.pieces = slices.Insert(f.pieces, i, &piece{Range: Range{at, min(end, at+most)}})
		}
	}
	return f.pieces[first:i]
}

// start fetches a piece, unless it is held or there is no memory for it.
func (f *file) start(p *piece) {
	if p.load != nil || f.err != nil || f.ctx.Err() != nil || !f.allocate(p) {
		return
	}
	l := p.load
	l.span.Retain()
	f.loading.Go(func() {
		l.err = f.request(f.ctx, l.span.Bytes(), p.Start)
		l.span.Release()
		close(l.done)
	})
}

func (f *file) startAhead(p *piece) {
	if p.load == nil && !p.unread {
		f.start(p)
		p.unread = true
	}
}

// request notes a failure for the whole file, since some readers pass over one, and would wait out the retries again and again.
func (f *file) request(ctx context.Context, into []byte, offset int64) (err error) {
	defer sqlerr.Recover(&err)
	if f.requests.Acquire(ctx, 1) != nil {
		return cmp.Or(f.failure(nil), parallel.Canceled(ctx))
	}
	defer f.requests.Release(1)
	if err = f.object.ReadRange(ctx, into, offset); err != nil && ctx.Err() == nil {
		return f.failure(err)
	} else if err != nil {
		return cmp.Or(f.failure(nil), err)
	}
	return nil
}

// failure returns the file's first error, which may be this one. It ends the other requests.
func (f *file) failure(err error) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.err = cmp.Or(f.err, err); f.err != nil {
		f.cancel()
	}
	return f.err
}
