package catalog

import (
	"reflect"
	"slices"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/files"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

type openedFiles struct {
	named  schema.Files // without ParseType, which cannot be compared
	source *files.Source
}

func (s *Snapshot) files() *access.System {
	if s.system == nil {
		s.system = s.catalog.files.For(s.ctx)
	}
	return s.system
}

// FindAhead starts to look for URLs that Read is likely to be given.
func (s *Snapshot) FindAhead(urls []string) { s.files().FindAhead(urls) }

// Read opens files as a source. Naming the same files again gives the same source.
func (s *Snapshot) Read(named schema.Files) (plan.Source, error) {
	key := named
	key.ParseType = nil
	for _, each := range s.opened {
		if reflect.DeepEqual(each.named, key) {
			return each.source, nil
		}
	}
	named.Loaded = s.target.Writes()
	source, err := files.Open(s.ctx, s.resources, s.files(), s.catalog.cache, named)
	if err != nil {
		return nil, err
	}
	s.opened = append(s.opened, openedFiles{named: key, source: source})
	if err := s.checkRejectsTables(source.Leniency()); err != nil {
		return nil, err
	}
	if !s.guessing {
		return source, source.Revise(s.ctx, s.resources)
	}
	return source, nil
}

// Write writes rows with those columns to a file, which appears only once it is whole.
func (s *Snapshot) Write(target schema.Files, fields []types.Field, rows backend.Stream) (int64, error) {
	s.escaped = slices.ContainsFunc(target.Paths, s.files().IsDirect)
	if s.escaped { // rows have already gone to a pipe or a device, so the write cannot be tried again
		if err := s.Confirm(); err != nil {
			return 0, err
		}
	}
	return files.Write(s.ctx, s.resources, s.files(), target, fields, rows)
}
