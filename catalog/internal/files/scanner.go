package files

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// scanner reads a source's files one after another.
type scanner struct {
	source  *Source
	request plan.ScanRequest
	left    []*member // the first is being read, if current is set
	current *opened
	started []*opened

	// The parts being read hold half of memory_limit between them, or else there is only one.
	roomBytes int64
	room      *semaphore.Weighted
}

func newScanner(source *Source, request plan.ScanRequest, members []*member) *scanner {
	roomBytes := request.Memory.Limit() / 2
	return &scanner{source: source, request: request, left: members, roomBytes: roomBytes, room: semaphore.NewWeighted(roomBytes)}
}

// opened is one file's scanner, which may hold a descriptor. It is closed as soon as it has no users.
type opened struct {
	plan.Scanner
	users atomic.Int64 // its parts that have not ended, and one more until the last is handed out
}

func (o *opened) leave() {
	if o.users.Add(-1) == 0 {
		o.Close()
		o.Scanner = nil
	}
}

func (s *scanner) Next(ctx context.Context) (plan.Part, error) {
	for len(s.left) > 0 {
		if err := parallel.Canceled(ctx); err != nil {
			return nil, err
		}
		file := s.left[0]
		if s.current == nil {
			started, err := s.start(file)
			if err != nil {
				return nil, failure(ctx, file, err)
			}
			s.current = &opened{Scanner: started}
			s.current.users.Store(1)
			s.started = append(s.started, s.current)
		}
		part, err := s.current.Next(ctx)
		if err != nil {
			return nil, failure(ctx, file, err)
		}
		if part != nil {
			weight, err := s.waitForRoom(ctx)
			if err != nil {
				return nil, err
			}
			return s.complete(file, s.current, part, weight), nil
		}
		s.current.leave()
		s.left, s.current = s.left[1:], nil
	}
	return nil, nil
}

// waitForRoom admits parts in order, so that none waits for a later one.
func (s *scanner) waitForRoom(ctx context.Context) (weight int64, err error) {
	if weighed, ok := s.current.Scanner.(format.Weighed); ok {
		weight = min(weighed.PartBytes(), s.roomBytes)
	}
	if s.room.Acquire(ctx, weight) != nil {
		return 0, parallel.Canceled(ctx)
	}
	return weight, nil
}

func (s *scanner) Close() {
	for _, each := range s.started {
		if each.Scanner != nil {
			each.Close()
		}
	}
	s.started = nil
}

// start translates the request to the file's own columns.
func (s *scanner) start(file *member) (plan.Scanner, error) {
	request := plan.ScanRequest{Memory: s.request.Memory}
	var wanted []types.Type
	for _, ordinal := range s.request.Ordinals {
		if own, ok := file.ordinals[ordinal]; ok {
			request.Ordinals, wanted = append(request.Ordinals, own), append(wanted, s.source.fields[ordinal].Type)
		}
	}
	for _, hint := range s.request.Hints {
		if own, ok := file.ordinals[hint.Ordinal]; ok && file.contents.Schema()[own].Type.Equal(hint.Value.Type) {
			hint.Ordinal = own
			request.Hints = append(request.Hints, hint)
		}
	}
	return file.contents.Scan(request, wanted)
}

// complete gives a file's batches the source's columns.
func (s *scanner) complete(file *member, from *opened, part plan.Part, weight int64) plan.Part {
	from.users.Add(1)
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		defer s.room.Release(weight)
		defer from.leave()
		var emitted error // not the file's fault, so it is returned as it is
		err := part(ctx, func(own *batch.Batch) error {
			if emitted = parallel.Canceled(ctx); emitted == nil {
				emitted = s.emit(file, own, emit)
			}
			return emitted
		})
		if emitted != nil {
			return emitted
		}
		return failure(ctx, file, err)
	}
}

func (s *scanner) emit(file *member, own *batch.Batch, emit func(*batch.Batch) error) (err error) {
	whole := &batch.Batch{Rows: own.Rows, Columns: make([]*batch.Vector, len(s.request.Ordinals))}
	defer whole.Release()
	read := own.Columns
	for i, ordinal := range s.request.Ordinals {
		t := s.source.fields[ordinal].Type
		if _, ok := file.ordinals[ordinal]; ok {
			whole.Columns[i], err = widen(s.request.Memory, read[0], t)
			read = read[1:]
		} else if constant, ok := file.constants[ordinal]; ok && !constant.Null {
			whole.Columns[i], err = repeat(s.request.Memory, constant, own.Rows)
		} else {
			whole.Columns[i], err = batch.Nulls(s.request.Memory, t, own.Rows)
		}
		if err != nil {
			return err
		}
	}
	return emit(whole)
}

func repeat(pool *mem.Pool, constant value.Value, rows int) (*batch.Vector, error) {
	one := batch.FromValues(constant.Type, []value.Value{constant})
	if one.Storage != types.Bytes {
		return batch.Gather(pool, one, make([]int32, rows))
	}
	codes, err := pool.Zeroed(rows)
	return &batch.Vector{Type: one.Type, Storage: types.Int8, Len: rows, Values: codes, Dict: one}, err
}

// widen gives a vector the type that format.Common chose. The caller owns the result.
func widen(pool *mem.Pool, v *batch.Vector, t types.Type) (_ *batch.Vector, err error) {
	result := *v
	result.Type = t
	if t.ID != types.DoubleID || v.Type.ID == types.DoubleID {
		return result.Retain(), nil // a smaller integer is a narrowed larger one
	}
	if result.Values, err = pool.Alloc(8 * v.Len); err != nil {
		return nil, err
	}
	result.Storage, result.Validity = types.Float64, v.Validity.Retain()
	doubles := batch.Values[float64](&result)
	for row := range doubles {
		switch v.Storage {
		case types.Float32:
			doubles[row] = float64(batch.Values[float32](v)[row])
		case types.Int128:
			doubles[row] = batch.Values[int128.Int](v)[row].Float64()
		default:
			doubles[row] = float64(v.Int(row))
		}
	}
	return &result, nil
}
