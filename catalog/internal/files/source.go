// Package files presents any number of files as one source. It picks their format, matches their columns by name, and
// adds the columns that come from their paths.
//
// A file's "own" columns, ordinals and types are those of its own schema, as opposed to the source's.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Source implements plan.Source. It is reference-counted.
type Source struct {
	name     string
	fields   []types.Field
	members  []*member
	byName   bool           // union_by_name: a column that a file lacks is NULL there
	segments *plan.Segments // nil unless the files are indexed
	stats    sync.Map       // of plan.Stats, by ordinal; planning asks many times, and must get the same answer

	cache       *Cache        // nil if it is off
	options     string        // as describe gives them
	findColumns func() error  // works out the source's columns from those of its members
	surveyed    []format.File // by member, once Confirm has seen every row of those that are guessed

	key       recordKey        // of known
	known     *record          // nil unless an earlier statement inspected the same sequential files
	kept      *hostcache.Cache // nil if every column is to be decoded
	keeps     bool             // it may add to kept
	statement hostcache.Turn
	threads   int

	references atomic.Int64
}

// member is one of a source's files.
type member struct {
	*access.File
	contents format.File
	record   *record     // nil unless it is indexed
	chunks   sync.Map    // the record's chunks of each column, by the source's ordinal
	known    *knownFile  // nil unless the source's is set
	scanned  atomic.Bool // a sequential scan has reached its end
	wanted   atomic.Bool // some sequential scan includes it

	// Both are keyed by the source's ordinal. Ordinals gives the column's ordinal in the file, if the file stores it.
	// Constants gives its value from the file's path, if it has one.
	ordinals  map[int]int
	constants map[int]value.Value
}

// Open finds and inspects files. The caller releases the source.
func Open(ctx context.Context, resources parallel.Resources, system *access.System, cache *Cache, named schema.Files) (_ *Source, err error) {
	s := &Source{}
	s.references.Store(1)
	defer func() {
		if err != nil {
			s.cache = nil // so that nothing is remembered
			s.Release()
		}
	}()
	defer sqlerr.Recover(&err)
	if err := s.find(ctx, system, named); err != nil {
		return nil, err
	}
	options := format.NewOptions(named)
	chosen, err := choose(named, options, s.members[0].Path)
	if err != nil {
		return nil, err
	}
	read := chosen.reader(options)
	isJSON := chosen.names[0] == "json"
	s.byName = options.Bool(isJSON, "union_by_name")
	extra := readPathOptions(options, isJSON)
	if err := options.Err(chosen.names[0]); err != nil {
		return nil, err
	}
	if named.Cached {
		s.useCache(cache, describe(chosen, named), named, resources.Threads)
	}
	if !s.recall() {
		_, err = s.eachFile(ctx, s.forInspecting(resources), func(m *member, share parallel.Resources) (format.File, error) {
			err := s.inspect(ctx, share, m, read)
			return m.contents, err
		})
		if err == nil {
			err = s.screen(ctx, resources)
		}
		if err != nil {
			return nil, err
		}
	}
	s.findColumns = func() error {
		if err := s.unite(chosen.parsed); err != nil {
			return err
		}
		return s.addPathColumns(extra)
	}
	if err = s.findColumns(); err != nil && s.isGuess() {
		err = s.Revise(ctx, resources)
	}
	if err != nil {
		return nil, err
	}
	if len(s.fields) > schema.MaxColumns {
		return nil, sqlerr.New(sqlerr.Resource, "%s has %d columns, and the limit is %d", s.name, len(s.fields), schema.MaxColumns)
	}
	if len(s.fields) == 0 && s.hasRejects() {
		return nil, sqlerr.New(sqlerr.File, "cannot read %s: no good row shows its columns; name them with the option columns", s.name)
	}
	if len(s.fields) == 0 {
		return nil, sqlerr.New(sqlerr.File, "cannot read %s: it has no columns", s.name)
	}
	s.listSegments()
	return s, nil
}

func (s *Source) find(ctx context.Context, system *access.System, named schema.Files) error {
	paths := slices.Clone(named.Paths)
	if len(paths) == 0 {
		return sqlerr.New(sqlerr.Usage, "the list of files is empty")
	}
	found, finders := make([][]*access.File, len(paths)), 1
	if slices.ContainsFunc(paths, vfs.IsURL) {
		finders = remoteInspectors
	}
	err := parallel.Each(ctx, finders, len(paths), func(i int) (err error) {
		found[i], err = system.Find(ctx, paths[i])
		paths[i] = credential.Bare(paths[i])
		return err
	})
	for _, file := range slices.Concat(found...) {
		file.TempDirectory = named.TempDirectory
		s.members = append(s.members, &member{File: file, ordinals: map[int]int{}, constants: map[int]value.Value{}})
	}
	if s.name = strings.Join(paths, ", "); len(paths) > 3 {
		s.name = fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
	}
	return err
}

// eachFile inspects the members in parallel. If their format is a format.Shared, it then lets them decide their types
// together.
func (s *Source) eachFile(ctx context.Context, resources parallel.Resources, inspect func(*member, parallel.Resources) (format.File, error)) ([]format.File, error) {
	share := s.share(resources)
	all := make([]format.File, len(s.members))
	err := parallel.Each(ctx, resources.Threads, len(all), func(i int) (err error) {
		all[i], err = inspect(s.members[i], share)
		return failure(ctx, s.members[i], err)
	})
	if shared, ok := all[0].(format.Shared); ok && err == nil {
		shared.Share(all)
	}
	return all, err
}

// share is what each file may use while all are read at once.
func (s *Source) share(resources parallel.Resources) parallel.Resources {
	return parallel.Resources{Pool: resources.Pool, Threads: (resources.Threads + len(s.members) - 1) / len(s.members)}
}

// inspect learns what a file holds.
func (s *Source) inspect(ctx context.Context, resources parallel.Resources, m *member, read format.Reader) (err error) {
	var known *record
	if s.cache != nil {
		if known = s.cache.find(m.File, s.options); known != nil && known.Indexed != nil {
			m.record, m.contents = known, known.Indexed
			return nil
		}
		defer known.release()
	}
	if err := m.Download(ctx, resources.Pool); err != nil {
		return err
	}
	if m.contents, err = read(ctx, resources, m.File); err != nil {
		return err
	}
	if indexed, ok := m.contents.(format.Indexed); ok {
		if m.record = newRecord(indexed); s.cache != nil {
			s.cache.add(m.File, s.options, m.record)
		}
	} else if known != nil && m.isGuess() {
		m.contents = m.contents.(format.Guessed).With(known.findings)
	}
	return nil
}

// failure makes an error in reading a file name that file. A cancellation takes precedence, since a library may have
// reported it as damage.
func failure(ctx context.Context, file *member, err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*sqlerr.Error](err); ok && known.Kind != sqlerr.Canceled && !mentions(known.Message, file.Path) {
		named := *known
		named.Message, named.Cause = "cannot read "+file.Path+": "+known.Message, err
		err = &named
	}
	return cmp.Or(parallel.Canceled(ctx), access.Failure("read", file.Path, err))
}

// mentions reports whether a message has the path as a whole word. A plain search would not do, since a path may be as
// short as "-".
func mentions(message, path string) bool {
	return slices.ContainsFunc([]string{" ", ":", ","}, func(end string) bool { return strings.Contains(" "+message+" ", " "+path+end) })
}

// Retain takes a reference.
func (s *Source) Retain() { s.references.Add(1) }

// Release gives a reference up. The last one frees what the source has kept of pipes, and of files that are not cached.
func (s *Source) Release() {
	if s.references.Add(-1) > 0 {
		return
	}
	s.remember()
	s.known.release()
	for _, each := range s.members {
		each.record.release()
		each.Close()
	}
}

// Name implements plan.Source.
func (s *Source) Name() string { return s.name }

// Schema implements plan.Source.
func (s *Source) Schema() []types.Field { return s.fields }

// Rows implements plan.Source.
func (s *Source) Rows() (total int64, allExact bool) {
	allExact = true
	for _, each := range s.members {
		count, exact := each.contents.Rows()
		total, allExact = total+count, allExact && exact
	}
	return total, allExact
}

// Stats implements plan.Source. They are never exact.
func (s *Source) Stats(ordinal int) plan.Stats {
	if s.segments != nil {
		stats, known := s.stats.Load(ordinal)
		if !known {
			stats, _ = s.stats.LoadOrStore(ordinal, s.claimed(ordinal))
		}
		return stats.(plan.Stats)
	}
	var parts []plan.Stats
	for _, each := range s.members {
		var stats plan.Stats
		if own, ok := each.ordinals[ordinal]; ok {
			stats = each.contents.(format.Sequential).Stats(own)
			stats.HasRange = stats.HasRange && stats.Min.Type.Equal(s.fields[ordinal].Type)
		} else if constant, ok := each.constants[ordinal]; ok && !constant.Null {
			stats = plan.Stats{HasRange: true, Min: constant, Max: constant, Distinct: float64(len(s.members))}
		}
		parts = append(parts, stats)
	}
	return format.Combine(parts)
}

// Segments implements plan.Source.
func (s *Source) Segments() *plan.Segments { return s.segments }

// Open implements plan.Source.
func (s *Source) Open(_ context.Context, request plan.ScanRequest) (plan.Scanner, error) {
	if s.segments != nil {
		return s.segments.Scan(request), nil
	}
	left := slices.DeleteFunc(slices.Clone(s.members), func(each *member) bool {
		return slices.ContainsFunc(request.Hints, func(hint plan.Hint) bool { return !s.lacks(each, hint.Ordinal) && each.excludedBy(hint) })
	})
	for _, each := range left {
		each.wanted.Store(true)
	}
	return newScanner(s, request, left), nil
}

func (m *member) excludedBy(hint plan.Hint) bool {
	if _, own := m.ordinals[hint.Ordinal]; own {
		return false
	}
	constant, ok := m.constants[hint.Ordinal]
	return !ok || constant.Null || hint.Excludes(constant, constant)
}
