package files

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
)

// screen has each file find the last of its bad rows.
func (s *Source) screen(ctx context.Context, resources parallel.Resources) error {
	if s.Leniency() == nil {
		return nil
	}
	return parallel.Each(ctx, resources.Threads, len(s.members), func(i int) error {
		m := s.members[i]
		return failure(ctx, m, m.contents.(format.Screened).Screen(ctx, s.share(resources)))
	})
}

// rejects is nil if a bad row is an error.
func (m *member) rejects() *format.Rejects {
	if screened, ok := m.contents.(format.Screened); ok {
		return screened.Rejects()
	}
	return nil
}

// Leniency is nil if a bad row is an error.
func (s *Source) Leniency() *format.Leniency {
	if rejects := s.members[0].rejects(); rejects != nil {
		return rejects.Leniency
	}
	return nil
}

func (s *Source) hasRejects() bool {
	return s.Leniency() != nil && slices.ContainsFunc(s.members, func(m *member) bool { return m.rejects().Count > 0 })
}

// EachRejects visits the bad rows of each file that some scan has asked for. The source must have a Leniency.
func (s *Source) EachRejects(visit func(position int, path string, rejects *format.Rejects)) {
	for i, m := range s.members {
		if m.wanted.Load() {
			visit(i, m.Path, m.rejects())
		}
	}
}
