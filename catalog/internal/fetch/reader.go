package fetch

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
)

const (
	// HeadBytes is more than a sample of a text file takes. Nothing is read ahead until a reader is past it.
	HeadBytes = 512 << 10

	// A reader in order is ahead by this many times what it has read, so that one which stops early wastes little.
	aheadFactor    = 8
	mostAheadBytes = 64 << 20

	// A read that nobody announced is widened to multiples of this, for what a reader is likely to want next.
	strayBytes = 16 << 10

	// Ranges are fetched as one if what lies between is no more than gapBytes, or than 1/gapShare of their sizes.
	gapBytes, gapShare = 32 << 10, 4

	piecesAhead = 2 // within an announced range
)

// Reader is safe for concurrent use.
type Reader struct {
	lease   *Lease
	ctx     context.Context // nil for that of the statement
	inOrder bool
}

// InOrder is for reading all of the file from its start, though several threads may do so a little out of order.
func (l *Lease) InOrder() Reader { return Reader{lease: l, inOrder: true} }

// ByRanges is for reading parts of the file, which are best announced by Prefetch. It may outlast the statement.
func (l *Lease) ByRanges(ctx context.Context) Reader { return Reader{lease: l, ctx: ctx} }

// Prefetch starts to fetch some ranges, or the start of each if they are more than a Window.
func (l *Lease) Prefetch(ranges []Range) {
	l.buffer.mutex.Lock()
	defer l.buffer.mutex.Unlock()
	f := l.current()
	if f == nil {
		return
	}
	ranges = coalesce(ranges)
	var total int64
	for _, each := range ranges {
		total += each.size()
	}
	share := min(float64(Window(f.pool))/float64(total), 1)
	for _, each := range ranges {
		for _, p := range f.cover(each) {
			if float64(p.Start-each.Start) < share*float64(each.size()) {
				f.startAhead(p)
			}
		}
	}
}

func coalesce(ranges []Range) (joined []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	for i, each := range ranges {
		if last := len(joined) - 1; last >= 0 && each.Start-joined[last].End <= max(gapBytes, (ranges[i-1].size()+each.size())/gapShare) {
			joined[last].End = max(joined[last].End, each.End)
		} else if each.Start >= 0 && each.End > each.Start {
			joined = append(joined, each)
		}
	}
	return joined
}

// ReadAt implements io.ReaderAt.
func (r Reader) ReadAt(into []byte, offset int64) (count int, err error) {
	for count < len(into) && err == nil {
		var more int
		more, err = r.readPiece(into[count:], offset+int64(count))
		count += more
	}
	return count, err
}

// readPiece reads up to the end of one piece.
func (r Reader) readPiece(into []byte, offset int64) (int, error) {
	if offset < 0 || offset >= r.lease.identity.Size {
		return 0, io.EOF
	}
	f, p, l, err := r.claim(Range{offset, offset + int64(len(into))})
	if err != nil {
		return 0, err
	}
	into = into[:min(int64(len(into)), p.End-offset)]
	if l == nil { // there is no memory to spare
		if err := f.request(r.context(f), into, offset); err != nil {
			return 0, err
		}
		return len(into), nil
	}
	defer l.span.Release()
	for ctx := r.context(f); ctx.Err() == nil; ctx = r.context(f) {
		select {
		case <-l.done:
			if l.err != nil {
				return 0, l.err
			}
			return copy(into, l.span.Bytes()[offset-p.Start:]), nil
		case <-ctx.Done():
		}
	}
	return 0, parallel.Canceled(r.context(f))
}

// context is the one whose end the reader must heed. For a closed lease that is any statement's that is still running.
func (r Reader) context(f *file) context.Context {
	if r.ctx != nil {
		return r.ctx
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if r.lease.file != nil || len(f.leases) == 0 {
		return r.lease.ctx
	}
	return f.leases[max(slices.IndexFunc(f.leases, func(each *Lease) bool { return each.ctx.Err() == nil }), 0)].ctx
}

// claim starts on the piece where a range begins, and on those that are likely to be read next. It returns that piece's load, if
// it has one, with a reference to the span.
func (r Reader) claim(wanted Range) (f *file, first *piece, l *load, err error) {
	r.lease.buffer.mutex.Lock()
	defer r.lease.buffer.mutex.Unlock()
	if f = r.lease.current(); f == nil {
		return nil, nil, nil, fs.ErrClosed
	}
	if f.err != nil {
		return nil, nil, nil, f.err
	}
	ahead := r.plan(f, wanted)
	position := f.search(wanted.Start)
	first = f.pieces[position]
	if f.start(first); first.load != nil {
		first.load.span.Retain()
		f.byUse.MoveToFront(first.use)
	}
	l, first.unread = first.load, false
	for i := position + 1; i < len(f.pieces) && f.pieces[i].Start < ahead && f.pieces[i].Start == f.pieces[i-1].End; i++ {
		f.startAhead(f.pieces[i])
	}
	return f, first, l, nil
}

// plan covers a range that is being read, and returns how far to fetch ahead.
func (r Reader) plan(f *file, wanted Range) (ahead int64) {
	window, step := Window(f.pool), f.pieceBytes()
	wanted.End = min(wanted.End, wanted.Start+max(window, 1))
	switch {
	case !r.inOrder:
		if at := f.search(wanted.Start); at == len(f.pieces) || f.pieces[at].Start > wanted.Start {
			f.cover(widen(wanted, strayBytes))
			return wanted.End
		}
		return wanted.End + piecesAhead*step
	case wanted.End <= HeadBytes:
		f.cover(Range{0, HeadBytes})
		return wanted.End
	}
	ahead = wanted.End + min(aheadFactor*wanted.End, window, mostAheadBytes)
	f.cover(widen(Range{wanted.Start, ahead}, step))
	return ahead
}

func widen(r Range, step int64) Range {
	return Range{r.Start / step * step, (r.End + step - 1) / step * step}
}
