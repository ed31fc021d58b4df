package eval

import (
	"os"
	"slices"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
)

// Even copying one long value can take seconds, most of them in page faults. These helpers do it a
// piece at a time, and leave their work unfinished once the evaluation has stopped.

// longBuffer is the length from which a buffer is made by allocate, and not kept as scratch memory.
const longBuffer = 8 * pieceLength

// allocate is make, whose clearing of a long buffer cannot be interrupted. It may give nil once the
// evaluation has stopped.
func allocate[T any](w *workspace, count int) []T {
	if count < longBuffer {
		return make([]T, count)
	}
	return detached(w, func() []T { return make([]T, count) })
}

// reserve is slices.Grow. It doubles, where append would copy a long slice at each quarter gained.
func reserve[T any](w *workspace, s []T, more int) []T {
	if more <= cap(s)-len(s) {
		return s
	}
	grown := allocate[T](w, max(len(s)+more, 2*len(s)))[:0]
	if w.err != nil {
		return s
	}
	for piece := range slices.Chunk(s, pieceLength) {
		if w.stopsAfter(len(piece)) {
			return s
		}
		grown = append(grown, piece...)
	}
	return grown
}

// reserveText reports whether dst now has room for that many more bytes.
func (w *workspace) reserveText(dst []byte, more int) ([]byte, bool) {
	if int64(len(dst))+int64(more) > maxStringBytes {
		w.stringsTooLarge()
		return dst, false
	}
	return reserve(w, dst, more), w.err == nil
}

// appendText is append.
func (w *workspace) appendText(dst, s []byte) []byte {
	if len(s) > pieceLength || len(s) > cap(dst)-len(dst) {
		return w.appendLongText(dst, s)
	}
	return append(dst, s...)
}

func (w *workspace) appendLongText(dst, s []byte) []byte {
	dst, ok := w.reserveText(dst, len(s))
	for piece := range slices.Chunk(s, pieceLength) {
		if !ok || w.stopsAfter(len(piece)) {
			break
		}
		dst = append(dst, piece...)
	}
	return dst
}

// cutPiece splits off about that many bytes, in whole characters.
func cutPiece(s []byte, size int) (piece, rest []byte) {
	size = min(size, len(s))
	for most := min(size+utf8.UTFMax, len(s)); size < most && !utf8.RuneStart(s[size]); {
		size++
	}
	return s[:size], s[size:]
}

// cutLastPiece is cutPiece from the end.
func cutLastPiece(s []byte, size int) (piece, rest []byte) {
	if size >= len(s) {
		return s, nil
	}
	start := lastChar(s[:len(s)-size+1])
	return s[start:], s[:start]
}

// appendPieces is apply(dst, s), for a function that can take s in the pieces that cut makes.
func (w *workspace) appendPieces(dst, s []byte, cut func([]byte, int) (piece, rest []byte), apply func(dst, s []byte) []byte) []byte {
	const slack = 4 * pieceLength // no function makes more of one piece
	for len(s) > pieceLength {
		var piece []byte
		var ok bool
		if dst, ok = w.reserveText(dst, len(s)+slack); !ok || w.stopped() {
			return dst
		}
		piece, s = cut(s, pieceLength)
		dst = apply(dst, piece)
	}
	return apply(dst, s)
}

// appendSpan appends the numbers from one up to another.
func (w *workspace) appendSpan(chosen []int32, from, to int64) []int32 {
	if needed := len(chosen) + int(to-from); needed > cap(chosen) {
		if !w.roomForItems(needed) {
			return chosen
		}
		chosen = reserve(w, chosen, int(to-from))
	}
	for from < to && !w.stopsAfter(int(to-from)) {
		for end := min(to, from+pieceLength); from < end; from++ {
			chosen = append(chosen, int32(from))
		}
	}
	return chosen
}

// faultingAllocator takes a long buffer's page faults beforehand, when it can still stop. That leaves a
// helper of package batch only the copying.
type faultingAllocator struct {
	*workspace
	from *batch.Scratch
}

func (a faultingAllocator) Alloc(size int) (mem.Span, error) {
	if size/8 < longBuffer {
		if a.stopsAfter(size) {
			return mem.Span{}, a.err
		}
		return a.from.Alloc(size)
	}
	words := allocate[uint64](a.workspace, (size+7)/8)
	for at, page := 0, os.Getpagesize(); at < len(words) && !a.stopsAfter(page); at += page / 8 {
		words[at] = 0
	}
	if a.err != nil {
		return mem.Span{}, a.err
	}
	return mem.Of(words).Slice(0, size), nil
}

// copying runs a helper of package batch that makes that many rows in scratch memory. It fails if lists
// grow too long or the evaluation stops, and the rows are then NULL.
func (w *workspace) copying(to *batch.Scratch, t types.Type, rows int, helper func(batch.Allocator) (*batch.Vector, error)) *batch.Vector {
	var made *batch.Vector
	var err error
	if t.Physical().Width() > 0 && rows <= pieceLength {
		made, err = helper(to)
	} else {
		made, err = helper(faultingAllocator{w, to})
		made.Release() // it borrows its input's dictionaries, as all in scratch memory does
	}
	if err != nil {
		w.abandon(err)
		return w.must(batch.Nulls(to, t, rows))
	}
	return made
}
