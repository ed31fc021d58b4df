package files

import (
	"context"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// scanner reads sequential files one after another.
type scanner struct {
	source  *Source
	request plan.ScanRequest
	left    []*member // the first is being read, if current is set
	current *opened
	started []*opened
	room    plan.Room
}

func newScanner(source *Source, request plan.ScanRequest, members []*member) *scanner {
	return &scanner{source: source, request: request, left: members, room: plan.NewRoom(request.Memory)}
}

// opened is one file's scanner, which may hold a descriptor. It is closed as soon as it has no users.
type opened struct {
	plan.Scanner
	users atomic.Int64 // the parts still being read, plus one until the last part is handed out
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
			prefetchNext(s.left)
			started, err := s.source.scan(file, s.request)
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
			return s.room.Admit(ctx, partBytes(s.current.Scanner), s.complete(file, s.current, part))
		}
		file.scanned.Store(true)
		s.current.leave()
		s.left, s.current = s.left[1:], nil
	}
	return nil, nil
}

func partBytes(from plan.Scanner) int64 {
	if weighed, ok := from.(format.Weighed); ok {
		return weighed.PartBytes()
	}
	return 0
}

func (s *scanner) Close() {
	for _, each := range s.started {
		if each.Scanner != nil {
			each.Close()
		}
	}
	s.started = nil
}

func (s *scanner) complete(file *member, from *opened, part plan.Part) plan.Part {
	from.users.Add(1)
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		defer from.leave()
		return s.source.read(ctx, file, s.request, part, emit)
	}
}
