package files

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// scan starts on a sequential file, and gives its own columns. They come from the cache only if all are
// there, since finding the rows is most of the work.
func (s *Source) scan(file *member, request plan.ScanRequest) (plan.Scanner, error) {
	own, wanted := s.ownRequest(file, request)
	open := func() (plan.Scanner, error) { return file.contents.(format.Sequential).Scan(own, wanted) }
	if file.known == nil || s.kept == nil {
		return open()
	}
	own.Hints = nil // rows are known by their numbers
	absent := slices.ContainsFunc(own.Ordinals, func(ordinal int) bool { return !file.known.chunks[ordinal].Decoded.Load() })
	if !absent && file.known.rows.Load() >= 0 {
		return &keptScanner{source: s, file: file, request: own, open: open}, nil
	}
	started, err := open()
	if err != nil || !s.keeps || file.known.lastRead.Load() == 0 {
		return started, err
	}
	return newFillingScanner(s, file, own.Ordinals, started), nil
}

// keptScanner reads kept columns. It holds only the pieces in use, so that the rest can still be evicted,
// and if they are it goes on from the file.
type keptScanner struct {
	source  *Source
	file    *member
	request plan.ScanRequest
	open    func() (plan.Scanner, error)

	row      int64
	bytes    int64          // of the last part
	held     []*batch.Batch // by parts, which empty them when they end
	fallback plan.Scanner
}

func (s *keptScanner) Next(ctx context.Context) (plan.Part, error) {
	if s.fallback != nil {
		return s.fallback.Next(ctx)
	}
	left := s.file.known.rows.Load() - s.row
	if left == 0 {
		return nil, nil
	}
	pieces := &batch.Batch{Rows: int(min(left, wholeBlockRows))}
	for _, ordinal := range s.request.Ordinals {
		piece := s.source.kept.From(s.file.known.chunks[ordinal], s.row, s.source.statement)
		if piece == nil {
			pieces.Release()
			return s.resume(ctx)
		}
		pieces.Rows, pieces.Columns = min(pieces.Rows, piece.Len), append(pieces.Columns, piece)
	}
	s.row, s.bytes, s.held = s.row+int64(pieces.Rows), pieces.OwnBytes(), append(s.held, pieces)
	return func(_ context.Context, emit func(*batch.Batch) error) error {
		copied, err := batch.CopyBatch(s.request.Memory, pieces.Slice(0, pieces.Rows)) // since the caller may retain it
		pieces.Release()
		if pieces.Columns = nil; err != nil {
			return err
		}
		defer copied.Release()
		return emit(copied)
	}, nil
}

// resume reads past the rows that have been given, and returns what is left of the part where they end.
func (s *keptScanner) resume(ctx context.Context) (_ plan.Part, err error) {
	if s.fallback, err = s.open(); err != nil {
		return nil, err
	}
	first := len(s.held)
	for skip := s.row; skip > 0; {
		part, err := s.fallback.Next(ctx)
		if err != nil {
			return nil, err
		}
		if part == nil {
			break
		}
		err = part(ctx, func(rows *batch.Batch) error {
			if skip < int64(rows.Rows) {
				s.held = append(s.held, rows.Slice(int(max(skip, 0)), rows.Rows).Retain())
			}
			skip -= int64(rows.Rows)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	rest := s.held[first:]
	return func(_ context.Context, emit func(*batch.Batch) error) (err error) {
		for i := 0; i < len(rest) && err == nil; i++ {
			err = emit(rest[i])
			rest[i].Release()
			rest[i] = nil
		}
		return err
	}, s.file.Unchanged()
}

// PartBytes implements format.Weighed.
func (s *keptScanner) PartBytes() int64 { return max(s.bytes, partBytes(s.fallback)) }

func (s *keptScanner) Close() {
	if batch.ReleaseAll(s.held); s.fallback != nil {
		s.fallback.Close()
	}
}

// fillingScanner keeps what a scan of a file gives, as a piece for each part, if all the parts are read to their ends.
type fillingScanner struct {
	plan.Scanner
	file     *member
	memory   hostcache.Memory
	ordinals []int
	columns  []*hostcache.Column // by position in the request; nil for those that it does not fill

	mostBytes  int64 // of one part
	parts      int
	ended      bool
	read, rows atomic.Int64 // the parts that are done, and their rows
	refused    atomic.Bool
}

func newFillingScanner(source *Source, file *member, ordinals []int, started plan.Scanner) *fillingScanner {
	s := &fillingScanner{Scanner: started, file: file, memory: hostcache.Memory{Cache: source.kept, LastRead: file.known.lastRead.Load()}, ordinals: ordinals}
	s.mostBytes = source.kept.Pool().Limit() / pinnedShare / int64(source.threads)
	for _, ordinal := range ordinals {
		s.columns = append(s.columns, source.kept.Begin(file.known.chunks[ordinal], source.statement))
	}
	if !source.kept.MakeRoom(s.estimate(), s.memory.LastRead) {
		s.refuse()
	}
	return s
}

// estimate is the size of the columns to fill, going by the last pieces that any scan made of them.
func (s *fillingScanner) estimate() (bytes int64) {
	for i, ordinal := range s.ordinals {
		if s.columns[i] != nil {
			bytes += s.file.known.bytes[ordinal].Load()
		}
	}
	return bytes
}

func (s *fillingScanner) refuse() {
	s.refused.Store(true)
	for _, column := range s.columns {
		s.memory.Cache.Abandon(column)
	}
}

func (s *fillingScanner) Next(ctx context.Context) (plan.Part, error) {
	part, err := s.Scanner.Next(ctx)
	if part == nil {
		s.ended = err == nil
		return nil, err
	}
	position := s.parts
	s.parts++
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		builders := slices.Repeat([]pieceBuilder{{to: s.memory}}, len(s.columns))
		defer func() {
			for i := range builders {
				builders[i].release()
			}
		}()
		var bytes int64
		err := part(ctx, func(rows *batch.Batch) error {
			s.rows.Add(int64(rows.Rows))
			if bytes += rows.OwnBytes(); bytes > s.mostBytes && !s.refused.Load() {
				s.refuse()
			}
			for i, column := range s.columns {
				if column != nil && !s.refused.Load() && builders[i].append(rows.Columns[i]) != nil {
					s.refuse()
				}
			}
			return emit(rows)
		})
		if err != nil {
			return err
		}
		for i, column := range s.columns {
			if column != nil && !s.refused.Load() && !s.add(i, position, &builders[i]) {
				s.refuse()
			}
		}
		s.read.Add(1)
		return nil
	}, nil
}

// add reports false if the columns will not fit.
func (s *fillingScanner) add(column, position int, builder *pieceBuilder) bool {
	piece, err := builder.piece()
	if piece == nil {
		return err == nil
	}
	rows, _ := s.file.contents.Rows()
	const rounding = 1.125 // of sizes, by the pool
	s.file.known.bytes[s.ordinals[column]].Store(int64(rounding * float64(piece.Size()) / float64(piece.Len) * float64(rows)))
	return s.memory.Cache.Add(s.columns[column], position, piece) && s.estimate() <= s.memory.Cache.Pool().SpareLimit()
}

// PartBytes implements format.Weighed.
func (s *fillingScanner) PartBytes() int64 { return partBytes(s.Scanner) }

func (s *fillingScanner) Close() {
	s.Scanner.Close()
	if !s.ended || s.read.Load() < int64(s.parts) || s.file.Unchanged() != nil {
		s.refuse()
		return
	}
	s.file.known.rows.Store(s.rows.Load())
	for _, column := range s.columns {
		if column != nil {
			s.memory.Cache.Finish(column)
		}
	}
}
