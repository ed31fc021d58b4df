package plan

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Segments is all of a source's segments, in order. Nothing that it gives may be changed.
type Segments struct {
	List     []Segment
	Exact    bool  // every chunk has Exact statistics
	InMemory bool  // Exact, and reading needs no file: it gives each segment as one batch
	Index    Index // nil unless the source has keys

	// Dictionary lends the one dictionary of a column whose Stats say that it has one.
	Dictionary func(ordinal int) (*batch.Vector, error)

	// ReadAhead is set if the segments lie on a server. A reader says which it will take, in order, and calls step as it takes
	// each, from any goroutine, so that the next are fetched meanwhile.
	ReadAhead func(ctx context.Context, request ScanRequest, positions []int32) (step func())

	columns  []listedColumn
	counting sync.Once
	starts   []int64
}

// MostKeys is the most keys that one scan looks up, and so the most rows that it finds.
const MostKeys = 256

// Index finds a table's rows by their keys.
type Index interface {
	// InKey reports whether a column is part of a key that it can look up.
	InKey(ordinal int) bool

	// Serves reports whether the hints allow only a few values of some key.
	Serves(hints []Hint) bool

	// Find gives small LateSegments for a scan to read in place of the source's. They hold, in order, the rows with
	// the keys that the hints allow, and have only the request's columns.
	Find(ctx context.Context, request ScanRequest) ([]Segment, error)
}

// listedColumn is made on first use, as a query reads few of a source's columns.
type listedColumn struct {
	listing, zoning, narrowing sync.Once
	chunks                     []*Chunk
	zones                      *Zones
	narrowest                  narrowest
	bounded                    atomic.Int64 // how often a hint has been held against it
}

// NewSegments lists the segments of a source with that many columns.
func NewSegments(list []Segment, columns int, inMemory bool) *Segments {
	return &Segments{List: list, Exact: inMemory, InMemory: inMemory, columns: make([]listedColumn, columns)}
}

// Chunks is one column of each segment.
func (s *Segments) Chunks(ordinal int) []*Chunk {
	column := &s.columns[ordinal]
	column.listing.Do(func() {
		column.chunks = make([]*Chunk, len(s.List))
		for i, segment := range s.List {
			column.chunks[i] = segment.Chunk(ordinal)
		}
	})
	return column.chunks
}

// Starts gives the first row of each segment, and then the number of rows.
func (s *Segments) Starts() []int64 {
	s.counting.Do(func() {
		s.starts = make([]int64, len(s.List)+1)
		for i, segment := range s.List {
			s.starts[i+1] = s.starts[i] + int64(segment.Rows())
		}
	})
	return s.starts
}

// ChunksAt is one column of the segments at those positions, which ascend.
func (s *Segments) ChunksAt(ordinal int, positions []int32) []*Chunk {
	all := s.Chunks(ordinal)
	if len(positions) == len(all) {
		return all
	}
	chunks := make([]*Chunk, len(positions))
	for i, position := range positions {
		chunks[i] = all[position]
	}
	return chunks
}

// Unready is the most chunks that one of those columns has yet to decode or compute.
func (s *Segments) Unready(ordinals []int) (most int) {
	for _, ordinal := range ordinals {
		count := 0
		for _, chunk := range s.Chunks(ordinal) {
			if chunk.Vector == nil && !chunk.Decoded.Load() {
				count++
			}
		}
		most = max(most, count)
	}
	return most
}

// FindsByKey reports whether a scan on the CPU with those hints reads only the rows that they name.
func (s *Segments) FindsByKey(hints []Hint) bool { return s.Index != nil && s.Index.Serves(hints) }

// AllPositions counts from 0 up to count.
func AllPositions(count int) []int32 {
	positions := make([]int32, count)
	for i := range positions {
		positions[i] = int32(i)
	}
	return positions
}

// Scan is Source.Open for a source that lists its segments.
func (s *Segments) Scan(request ScanRequest) Scanner { return scanner{s.Queue(request)} }

type scanner struct{ queue *Queue }

func (s scanner) Next(ctx context.Context) (Part, error) {
	segment, done, err := s.queue.Next(ctx)
	if segment == nil {
		return nil, err
	}
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		defer done()
		return segment.Read(ctx, s.queue.request, emit)
	}, nil
}

func (scanner) Close() {}

// Queue hands out the segments that a request's hints do not rule out.
type Queue struct {
	index   Index // if set, it has yet to give the list
	list    []Segment
	left    []int32
	request ScanRequest
	room    Room

	readAhead func(context.Context, ScanRequest, []int32) func()
	step      func() // from readAhead
}

// Queue is for one scan.
func (s *Segments) Queue(request ScanRequest) *Queue {
	if s.FindsByKey(request.Hints) {
		return &Queue{index: s.Index, request: request, room: NewRoom(request.Memory)}
	}
	return &Queue{list: s.List, left: s.Unskipped(request.Hints), request: request, room: NewRoom(request.Memory), readAhead: s.ReadAhead}
}

// Next is as a Scanner's. Done must be called once the segment has been read.
func (q *Queue) Next(ctx context.Context) (_ Segment, done func(), err error) {
	if q.index != nil {
		if q.list, err = q.index.Find(ctx, q.request); err != nil {
			return nil, nil, err
		}
		q.index, q.left = nil, AllPositions(len(q.list))
	}
	if len(q.left) == 0 {
		return nil, nil, nil
	}
	if q.readAhead != nil {
		if q.step == nil {
			q.step = q.readAhead(ctx, q.request, q.left)
		}
		q.step()
	}
	segment := q.list[q.left[0]]
	q.left = q.left[1:]
	weight, err := segment.Weight(ctx, q.request)
	if err == nil {
		done, err = q.room.Enter(ctx, weight)
	}
	if err != nil {
		return nil, nil, err
	}
	return segment, done, nil
}

// Room lets the parts that a scan reads at once hold half of memory_limit between them, or else be only one.
type Room struct {
	bytes int64
	taken *semaphore.Weighted
}

// NewRoom is for one scan.
func NewRoom(pool *mem.Pool) Room {
	bytes := pool.Limit() / 2
	return Room{bytes: bytes, taken: semaphore.NewWeighted(bytes)}
}

// Enter waits until a part of that weight fits. Parts enter in order, so none waits for a later one.
func (r Room) Enter(ctx context.Context, weight int64) (leave func(), err error) {
	if weight = min(weight, r.bytes); weight == 0 {
		return func() {}, nil
	}
	if err := r.taken.Acquire(ctx, weight); err != nil {
		return nil, sqlerr.New(sqlerr.Canceled, "the statement was canceled: %w", err)
	}
	return func() { r.taken.Release(weight) }, nil
}

// Admit is Enter for a part, which leaves when it ends.
func (r Room) Admit(ctx context.Context, weight int64, part Part) (Part, error) {
	leave, err := r.Enter(ctx, weight)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		defer leave()
		return part(ctx, emit)
	}, nil
}
