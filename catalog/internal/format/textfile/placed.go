package textfile

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// placedBytes is small enough for a block to stay in one core's cache from when it is read until its last column is
// parsed.
const placedBytes = 512 << 10

// place is where a block lies in a file that needs no decoding.
type place struct {
	offset int64
	size   int
}

// placedScanner finds where blocks lie without reading them, so that each part reads its own, in parallel. It takes
// their places from an earlier survey, or else ends each block at a line end.
type placedScanner struct {
	text  *Text
	pool  *mem.Pool
	parse func(context.Context, *Block, func(*batch.Batch) error) error

	file   access.Reader // open from the first block on
	count  int
	offset int64
	ended  bool
}

func (s *placedScanner) Next(context.Context) (_ plan.Part, err error) {
	if s.ended {
		return nil, nil
	}
	if s.count == 0 {
		if s.file, err = s.text.File.Open(); err != nil {
			return nil, err
		}
	}
	at := place{offset: s.offset}
	if s.count++; s.text.places != nil {
		at = s.text.places[s.count-1]
	} else if at.size, err = s.findLineEnd(); err != nil {
		return nil, err
	}
	s.offset += int64(at.size)
	s.ended = s.offset == s.file.Size() && s.count >= len(s.text.places)
	block := &Block{Index: s.count - 1, Last: s.ended, Path: s.text.File.Path, screened: s.text.screened}
	return func(ctx context.Context, emit func(*batch.Batch) error) (err error) {
		if block.span, err = s.read(at); err != nil {
			return err
		}
		defer block.span.Release()
		block.Data, block.findLine = block.span.Bytes(), func() int { return s.lineAt(ctx, at.offset) }
		if err := block.CheckText(); err != nil {
			return err
		}
		return s.parse(ctx, block, emit)
	}, nil
}

func (s *placedScanner) read(at place) (mem.Span, error) {
	span, err := s.pool.Alloc(at.size)
	if err != nil {
		return span, err
	}
	count, err := s.file.ReadAt(span.Bytes(), at.offset)
	if count == at.size {
		err = nil // it may be io.EOF
	}
	if err = cmp.Or(s.text.File.Unchanged(), err); err != nil {
		span.Release()
		return mem.Span{}, err
	}
	return span, nil
}

// findLineEnd returns the size of the next block. It reads only a little, around where the block should end, to find a
// line end.
func (s *placedScanner) findLineEnd() (int, error) {
	const firstLook = 4 << 10
	const before = placedBytes - firstLook
	for look, left := firstLook, s.file.Size()-s.offset; ; look *= 2 {
		if left <= int64(placedBytes+max(look, placedBytes/2)) {
			return int(left), nil
		}
		if look > MaxRecordBytes {
			return 0, sqlerr.New(sqlerr.Resource, "%s has a record that is longer than the limit of %d MiB", s.text.File.Path, MaxRecordBytes>>20)
		}
		window, err := s.read(place{s.offset + before, look})
		if err != nil {
			return 0, err
		}
		var records []byte
		if lineEnd := bytes.IndexAny(window.Bytes(), "\r\n"); lineEnd >= 0 {
			records = bytes.TrimLeft(window.Bytes()[lineEnd:], "\r\n")
		}
		whole := s.text.Cut(records, false)
		if window.Release(); whole > 0 {
			return before + look - len(records) + whole, nil
		}
	}
}

// lineAt counts lines only when an error needs one. It stops short if the file or the statement fails.
func (s *placedScanner) lineAt(ctx context.Context, offset int64) int {
	before, buffer := io.NewSectionReader(s.file, 0, offset), make([]byte, 256<<10)
	feeds, returns := 0, 0
	for err := ctx.Err(); err == nil && ctx.Err() == nil; {
		var count int
		count, err = before.Read(buffer)
		feeds, returns = feeds+bytes.Count(buffer[:count], []byte{'\n'}), returns+bytes.Count(buffer[:count], []byte{'\r'})
	}
	return 1 + cmp.Or(feeds, returns)
}

func (s *placedScanner) Close() { s.file.Close() }
