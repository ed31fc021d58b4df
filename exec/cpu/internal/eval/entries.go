package eval

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	entriesPerPiece = 16 << 10

	// A large dictionary is far beyond a core's cache. Its results are kept only if they are small, since reading long
	// ones would miss the cache as often as reading the entries does. So it is with lists beyond one piece.
	largeDictionary       = 1 << 18
	largeResultEntryBytes = 24
)

func isLarge(dict *batch.Vector) bool { return dict.Len > largeDictionary }

// entryResults is an expression's value for each entry of a dictionary.
type entryResults struct {
	dict     *batch.Vector
	rowsSeen atomic.Int64

	pieces             []entryPiece // the last is for NULL
	computing, copying sharedLoop
	paying, planning   sync.Once
	abandoned          atomic.Bool

	// These may be read once fill has returned.
	results *batch.Vector // for each entry, and then for NULL; or nil if they could not be computed. Strings are codes
	entries *batch.Vector // the same less the last, which often leaves no NULLs to gather
	holding []uint64      // the same as bits, if they are BOOLEANs
	failed  []bool        // or nil if none did
}

type entryPiece struct {
	results *batch.Vector
	failed  []int32

	// Where it goes in the whole, and where the strings of its own dictionary go.
	firstRow, firstCode int
	firstByte           int64
}

// sharedLoop is tasks that are done by whichever workers come.
type sharedLoop struct {
	claimed atomic.Int64
	left    sync.WaitGroup
}

// join does the tasks that nobody else has begun, and waits for the rest.
func (l *sharedLoop) join(pieces []entryPiece, work func(*entryPiece)) {
	for at := int(l.claimed.Add(1)) - 1; at < len(pieces); at = int(l.claimed.Add(1)) - 1 {
		func() {
			defer l.left.Done()
			work(&pieces[at])
		}()
	}
	l.left.Wait()
}

func newEntryResults(dict *batch.Vector) *entryResults {
	r := &entryResults{dict: dict, pieces: make([]entryPiece, (dict.Len+entriesPerPiece-1)/entriesPerPiece+1)}
	for i := range r.pieces {
		r.pieces[i].firstRow = min(i*entriesPerPiece, dict.Len)
	}
	r.computing.left.Add(len(r.pieces))
	r.copying.left.Add(len(r.pieces))
	return r
}

// fill shares the work with the other workers. If the results are too large, the rows are computed directly for as long
// as the dictionary lasts.
func (r *entryResults) fill(w *workspace, e *expr.Expr, cache *SharedCache) {
	r.paying.Do(func() { r.abandoned.Store(isLarge(r.dict) && !cache.afford(2*largeResultEntryBytes*r.dict.Len)) })
	each := &entryWorker{workspace: workspace{ctx: w.ctx, meter: w.meter.Fresh(flow.MaxVectorRows)}}
	r.computing.join(r.pieces, func(piece *entryPiece) {
		if !r.abandoned.Load() && !r.compute(each, e, piece) {
			r.abandoned.Store(true)
		}
	})
	r.planning.Do(func() { r.plan(e.Type) })
	r.copying.join(r.pieces, r.copyPiece)
}

func (r *entryResults) compute(w *entryWorker, e *expr.Expr, piece *entryPiece) (ok bool) {
	var input *batch.Vector
	if start := piece.firstRow; start < r.dict.Len {
		input = r.dict.Slice(start, min(start+entriesPerPiece, r.dict.Len))
	} else {
		input = batch.FromValues(r.dict.Type, []value.Value{value.Null(r.dict.Type)})
	}
	const growth, anyway = 4, 1 << 20
	results, failed, err := w.evalEach(&w.uncompacted, e, input, growth*input.OwnBytes()+anyway)
	if err == nil {
		results, err = w.compact(results)
	}
	if w.uncompacted.Reset(); err != nil {
		return false
	}
	piece.results, piece.failed = results, failed
	return !isLarge(r.dict) && (!e.Type.IsNested() || r.dict.Len <= entriesPerPiece) || results.Size() <= largeResultEntryBytes*entriesPerPiece
}

// plan makes the whole results, but for what copyPiece fills in.
func (r *entryResults) plan(t types.Type) {
	if r.abandoned.Load() || slices.ContainsFunc(r.pieces, func(piece entryPiece) bool { return piece.results == nil }) {
		return
	}
	vectors := make([]*batch.Vector, len(r.pieces))
	for i, piece := range r.pieces {
		if r.failed == nil && len(piece.failed) > 0 {
			r.failed = make([]bool, r.dict.Len+1)
		}
		for _, entry := range piece.failed {
			r.failed[piece.firstRow+int(entry)] = true
		}
		vectors[i] = piece.results
	}
	if !t.IsNested() {
		r.results = r.blank(t)
	} else if joined, err := batch.Concat(&batch.Scratch{}, t, vectors...); err == nil {
		r.results = joined
	} else {
		return
	}
	if r.entries = r.results.Slice(0, r.dict.Len); r.entries.NullCount() == 0 {
		r.entries.Validity, r.entries.ValidityOffset = mem.Span{}, 0
	}
	if t.ID == types.BooleanID {
		r.holding = make([]uint64, r.dict.Len/64+1)
	}
}

// blank has room for all the pieces, and already has their NULLs.
func (r *entryResults) blank(t types.Type) *batch.Vector {
	whole := &batch.Vector{Type: t, Len: r.dict.Len + 1, Validity: mem.Of(make([]uint64, r.dict.Len/64+1))}
	codes, bytes := 0, int64(0)
	for i := range r.pieces {
		piece, v := &r.pieces[i], r.pieces[i].results
		whole.Storage = max(whole.Storage, v.Storage)
		batch.CopyValidity(whole.Validity.Bytes(), piece.firstRow, v, 0, v.Len)
		if piece.firstCode, piece.firstByte = codes, bytes; v.Dict != nil {
			codes, bytes = codes+v.Dict.Len, bytes+int64(v.Dict.Values.Len())
		}
	}
	if t.Physical() == types.Bytes {
		whole.Storage = codeForm(codes)
		whole.Dict = &batch.Vector{Type: t, Storage: types.Bytes, Len: codes, Values: mem.Of(make([]byte, bytes)), Offsets: mem.Of(make([]int64, codes+1))}
	}
	whole.Values = mem.Of(batch.Temporary[byte](&batch.Scratch{}, whole.Len*whole.Storage.Width()))
	return whole
}

func (r *entryResults) copyPiece(piece *entryPiece) {
	v, whole := piece.results, r.results
	if piece.results = nil; whole == nil || whole.Type.IsNested() {
		return
	}
	width := whole.Storage.Width()
	into := whole.Values.Slice(piece.firstRow*width, (piece.firstRow+v.Len)*width)
	if batch.Convert(into, whole.Storage, v); v.Dict != nil {
		shiftCodes(into, whole.Storage, piece.firstCode)
		copy(whole.Dict.Values.Bytes()[piece.firstByte:], v.Dict.Values.Bytes())
		each(whole.Dict.Positions()[piece.firstCode+1:], v.Dict.Positions()[1:], func(end int64) int64 { return piece.firstByte + end })
	}
	if r.holding == nil || piece.firstRow == r.dict.Len {
		return
	}
	words := r.holding[piece.firstRow/64:]
	for first := 0; first < v.Len; first += 64 {
		var word uint64
		for i, verdict := range batch.Values[byte](v)[first:min(first+64, v.Len)] {
			word |= uint64(verdict&1) << (i & 63)
		}
		words[first/64] = word
	}
}
