package textfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// screening notes where a text's bad records lie. Every later reading has them cut out, and so parses as strictly as
// it would any other file.
type screening struct {
	rejects format.Rejects
	gaps    []gap
	held    int64 // bytes of the Go heap
}

// gap is where a bad record lies in the whole text.
type gap struct {
	offset      int64
	size        int32
	lines, line int // how many line ends it has, and the line that it starts on
}

// badRecord is one within a block.
type badRecord struct {
	format.Reject
	start, end int
}

// Reject notes a bad record if the block is being screened, and otherwise returns it as an error.
func (b *Block) Reject(fault format.Fault, start, end int, column, reason string, args ...any) error {
	if !b.screening {
		return b.Error(sqlerr.File, start, reason, args...)
	}
	b.bad = append(b.bad, badRecord{format.Reject{Fault: fault, Column: column, Reason: fmt.Sprintf(reason, args...)}, start, end})
	return nil
}

// RejectUnlessUTF8 reports whether a record of a block that is being screened had to be rejected.
func (b *Block) RejectUnlessUTF8(start, end int) bool {
	return !utf8.Valid(b.Data[start:end]) && b.Reject(format.BadEncoding, start, end, "", notUTF8) == nil
}

// Screen is a Survey of the whole text, in which inspect rejects each bad record once, and checks that the others are
// UTF-8. Cut takes the place of the text's own.
func Screen[T any](ctx context.Context, resources parallel.Resources, text *Text, leniency *format.Leniency, cut func([]byte, bool) int, inspect func(*Block) (T, error), merge func(T)) error {
	type result struct {
		found   T
		rejects []format.Reject
		gaps    []gap
	}
	if text.screened != nil {
		_ = leniency.Hold(resources.Pool, -text.screened.held) // if the other files hold too much, one of them fails
	}
	whole, all := *text, &screening{rejects: format.Rejects{Leniency: leniency}}
	whole.Cut, whole.screened = cut, &screening{}
	err := Survey(ctx, resources, &whole, func(block *Block) (r result, err error) {
		block.screening = true
		r.found, err = inspect(block)
		r.rejects, r.gaps = block.locateBad()
		return r, err
	}, func(r result) error {
		merge(r.found)
		return leniency.Hold(resources.Pool, all.add(r.rejects, r.gaps))
	})
	if text.screened, text.places = all, whole.places; len(all.gaps) > 0 {
		text.direct, text.places = false, nil
	}
	return err
}

func (b *Block) locateBad() (rejects []format.Reject, gaps []gap) {
	slices.SortFunc(b.bad, func(x, y badRecord) int { return x.start - y.start })
	lineEnd := []byte{'\n'}
	if !bytes.Contains(b.Data, lineEnd) {
		lineEnd = []byte{'\r'}
	}
	line, at := b.Line, 0
	for _, bad := range b.bad {
		record := b.Data[bad.start:bad.end]
		line, at = line+bytes.Count(b.Data[at:bad.start], lineEnd), bad.start
		bad.Line, bad.Text = line, strings.ToValidUTF8(string(bytes.TrimRight(record, "\r\n")), "\uFFFD")
		bad.Reason = strings.ToValidUTF8(bad.Reason, "\uFFFD")
		rejects = append(rejects, bad.Reject)
		gaps = append(gaps, gap{offset: b.offset + int64(bad.start), size: int32(len(record)), lines: bytes.Count(record, lineEnd), line: line})
	}
	return rejects, gaps
}

// add returns how much more memory is held. It counts slices twice, since they grow.
func (s *screening) add(rejects []format.Reject, gaps []gap) (size int64) {
	rejects = rejects[:min(len(rejects), s.rejects.Limit-len(s.rejects.Stored))]
	s.gaps, s.rejects.Stored = append(s.gaps, gaps...), append(s.rejects.Stored, rejects...)
	size = 2 * int64(len(gaps)) * int64(unsafe.Sizeof(gap{}))
	for _, each := range rejects {
		size += 2*int64(unsafe.Sizeof(each)) + int64(len(each.Reason)+len(each.Text))
	}
	s.rejects.Count, s.held = int64(len(s.gaps)), s.held+size
	return size
}

// Rejects is nil unless the text has been screened.
func (t *Text) Rejects() *format.Rejects {
	if t.screened == nil {
		return nil
	}
	return &t.screened.rejects
}

// trueLine turns a line of the text without its gaps into one of the file. S may be nil.
func (s *screening) trueLine(line int) int {
	for i := 0; s != nil && i < len(s.gaps) && s.gaps[i].line <= line; i++ {
		line += s.gaps[i].lines
	}
	return line
}

// gapReader reads a text without its gaps.
type gapReader struct {
	from   io.Reader
	gaps   []gap // those ahead
	offset int64
}

func (r *gapReader) Read(into []byte) (int, error) {
	for ; len(r.gaps) > 0 && r.gaps[0].offset == r.offset; r.gaps = r.gaps[1:] {
		skipped, err := io.CopyN(io.Discard, r.from, int64(r.gaps[0].size))
		if r.offset += skipped; err != nil {
			return 0, err
		}
	}
	if len(r.gaps) > 0 {
		into = into[:min(int64(len(into)), r.gaps[0].offset-r.offset)]
	}
	count, err := r.from.Read(into)
	r.offset += int64(count)
	return count, err
}
