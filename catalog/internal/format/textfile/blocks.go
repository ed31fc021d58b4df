package textfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	blockBytes = 1 << 20

	// MaxRecordBytes is the longest that one record, and so one field, may be.
	MaxRecordBytes = 64 << 20
)

// Block is a run of whole records.
type Block struct {
	Data  []byte
	Index int
	Last  bool
	Path  string
	Line  int // of the first byte, unless findLine is set

	findLine func() int
	span     mem.Span
	offset   int64 // in the text, during a survey

	screened  *screening // the text's
	screening bool
	bad       []badRecord
}

const notUTF8 = "the text is not UTF-8; name its encoding, as in encoding = 'windows-1252'"

// Error names the file and the line of a position in the block.
func (b *Block) Error(kind sqlerr.Kind, at int, format string, args ...any) error {
	if b.findLine != nil {
		b.Line, b.findLine = b.findLine(), nil
	}
	return sqlerr.New(kind, "%s, line %d: %s", b.Path, b.screened.trueLine(b.Line+CountLines(b.Data[:at])), fmt.Sprintf(format, args...))
}

// CheckText refuses a block that is not UTF-8, unless screening has checked each record.
func (b *Block) CheckText() error {
	if b.screened != nil || utf8.Valid(b.Data) {
		return nil
	}
	for at := 0; ; {
		decoded, size := utf8.DecodeRune(b.Data[at:])
		if decoded == utf8.RuneError && size == 1 {
			return b.Error(sqlerr.File, at, notUTF8)
		}
		at += size
	}
}

// blocks reads a text's blocks in order.
type blocks struct {
	text   *Text
	pool   *mem.Pool
	stream *stream // nil before the first block and after the last
	count  int
	line   int
	carry  []byte // the start of a record that the last block did not finish
}

func (r *blocks) close() {
	if r.stream != nil {
		r.stream.close()
		r.stream, r.carry = nil, nil
	}
}

// next returns a block whose span the caller releases, or nil at the end.
func (r *blocks) next(ctx context.Context) (_ *Block, err error) {
	if r.count == 0 {
		if r.stream, err = r.text.open(); err != nil {
			return nil, err
		}
		if _, err := io.CopyN(io.Discard, r.stream, int64(r.text.SkipBytes)); err != nil {
			return nil, err
		}
		r.line = r.text.SkipLines + 1
	}
	r.count++
	if r.stream == nil {
		return nil, nil
	}
	block := &Block{Index: r.count - 1, Path: r.text.File.Path, Line: r.line, screened: r.text.screened}
	if err := r.fill(ctx, block); err != nil {
		block.span.Release()
		return nil, err
	}
	return block, nil
}

// fill reads into a larger and larger span, until that has a whole record or the text ends.
func (r *blocks) fill(ctx context.Context, block *Block) error {
	read := r.carry
	for len(block.Data) == 0 && !block.Last {
		if err := block.restart(r.pool, read); err != nil {
			return err
		}
		count, ended, err := r.stream.fill(ctx, block.span.Bytes()[len(read):])
		if err != nil {
			return err
		}
		read = block.span.Bytes()[:len(read)+count]
		block.Data, block.Last = read[:r.text.Cut(read, ended)], ended
	}
	r.carry, r.line = append(r.carry[:0], read[len(block.Data):]...), r.line+CountLines(block.Data)
	if block.Last {
		r.close()
	}
	return nil
}

// restart gives the block a new buffer, and copies start, the beginning of an unfinished record, to its front. Start
// may lie in the block's old buffer.
func (b *Block) restart(pool *mem.Pool, start []byte) error {
	size := max(blockBytes, min(2*len(start), MaxRecordBytes))
	long := len(start) >= blockBytes
	if long && (size == len(start) || int64(size) > pool.Limit()) {
		return b.unfinished(start)
	}
	span, err := pool.Alloc(size)
	if err != nil && long { // there may be room for the new buffer once the old one is freed
		start = bytes.Clone(start)
		b.span.Release()
		b.span = mem.Span{}
		if span, err = pool.Alloc(size); err != nil {
			return b.unfinished(start)
		}
	}
	if err == nil {
		copy(span.Bytes(), start)
		b.span.Release()
		b.span = span
	}
	return err
}

// unfinished is the error for a block's first record when it is too long to read. Start is as much as was read.
func (b *Block) unfinished(start []byte) error {
	located := Block{Data: start, Path: b.Path, Line: b.Line}
	at := len(start) - len(bytes.TrimLeft(start, " \t\r\n"))
	if len(start) >= MaxRecordBytes {
		return located.Error(sqlerr.Resource, at, "a record is longer than the limit of %d MiB, or a quote is never closed", MaxRecordBytes>>20)
	}
	return located.Error(sqlerr.Resource, at, "out of memory: a record of over %d MiB needs a higher memory_limit, or a quote is never closed", len(start)>>20)
}

// Survey runs inspect on every block, on all threads, and passes the results to merge in order.
func Survey[T any](ctx context.Context, resources parallel.Resources, text *Text, inspect func(*Block) (T, error), merge func(T) error) error {
	reader := &blocks{text: text, pool: resources.Pool}
	defer reader.close()
	queue := parallel.NewQueue(ctx, resources.Threads, merge)
	var places []place
	for offset := int64(text.SkipBytes); queue.Running(); {
		block, err := reader.next(ctx)
		if block == nil {
			if err == nil && text.direct {
				text.places = places
			}
			return queue.Wait(err)
		}
		places = append(places, place{offset: offset, size: len(block.Data)})
		block.offset, offset = offset, offset+int64(len(block.Data))
		queue.Go(func() (result T, err error) {
			defer block.span.Release()
			if err := block.CheckText(); err != nil {
				return result, err
			}
			return inspect(block)
		})
	}
	return queue.Wait(nil)
}

// Scan makes a part of each block.
func (t *Text) Scan(pool *mem.Pool, parse func(ctx context.Context, block *Block, emit func(*batch.Batch) error) error) plan.Scanner {
	if t.places != nil || t.ByLines && t.direct {
		return &placedScanner{text: t, pool: pool, parse: parse, offset: int64(t.SkipBytes)}
	}
	return &scanner{blocks: blocks{text: t, pool: pool}, parse: parse}
}

type scanner struct {
	blocks
	parse  func(context.Context, *Block, func(*batch.Batch) error) error
	unread sync.Map // of *Block
}

func (s *scanner) Next(ctx context.Context) (plan.Part, error) {
	block, err := s.next(ctx)
	if block == nil {
		return nil, err
	}
	s.unread.Store(block, nil)
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		s.unread.Delete(block)
		defer block.span.Release()
		if err := block.CheckText(); err != nil {
			return err
		}
		return s.parse(ctx, block, emit)
	}, nil
}

func (s *scanner) Close() {
	s.close()
	for block := range s.unread.Range {
		block.(*Block).span.Release()
	}
	s.unread.Clear()
}
