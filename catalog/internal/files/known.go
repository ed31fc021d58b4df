package files

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

// knownFile is a sequential file that an earlier statement inspected. How its text is read depends on the files
// that are read with it, so one record holds all of a source's, and serves only the same versions of the same files.
type knownFile struct {
	path     string
	identity access.Identity
	contents format.File // never a guess

	// By the file's own ordinal.
	chunks []*plan.Chunk
	bytes  []atomic.Int64 // an estimate of the column once it is kept, or 0

	rows     atomic.Int64  // or -1 until a scan has counted them
	lastRead atomic.Uint64 // the last statement that scanned it all, or 0
}

// What a knownFile holds on the Go heap, roughly.
const (
	knownFileBytes  = 2 << 10
	knownFieldBytes = 1 << 10
)

// describe spells out the format and the options, as the part of a cache key that tells apart different ways to read
// one file.
func describe(chosen fileFormat, named schema.Files) string {
	description := chosen.names[0] + " " + named.TimeZone.Name()
	for _, name := range slices.Sorted(maps.Keys(named.Options)) {
		description += fmt.Sprintf(" %q=%s%q", name, named.Options[name].Type, text.Format(named.Options[name]))
	}
	for _, field := range named.Into {
		description += fmt.Sprintf(" %q %s", field.Name, field.Type)
	}
	return description
}

func (s *Source) useCache(cache *Cache, options string, named schema.Files, threads int) {
	s.cache, s.options, s.statement, s.threads = cache, options, cache.kept.NextTurn(), threads
	s.key = recordKey{path: strings.Join(named.Paths, "\x00"), options: options, ofSource: true}
	if !named.Afresh {
		s.kept, s.keeps = cache.kept, !named.Loaded
	}
}

// recall fills in the members from the cache, if an earlier source had exactly the same versions of the same files.
func (s *Source) recall() bool {
	if s.cache == nil {
		return false
	}
	s.known = s.cache.findIf(s.key, func(r *record) bool {
		return slices.EqualFunc(r.files, s.members, func(known *knownFile, m *member) bool {
			identity, cacheable := m.Identity()
			return cacheable && known.path == m.Path && known.identity == identity
		})
	})
	if s.known == nil {
		return false
	}
	for i, each := range s.members {
		each.known, each.contents = s.known.files[i], s.known.files[i].contents
	}
	return true
}

// remember caches what this statement has learned of its sequential files.
func (s *Source) remember() {
	if s.cache == nil || s.segments != nil || s.isGuess() && s.surveyed == nil || s.hasRejects() { // nothing bounds a list of bad rows
		return
	}
	if s.known == nil {
		r := &record{key: s.key, bytes: int64(unsafe.Sizeof(record{})) + int64(len(s.key.path)+len(s.key.options))}
		for i, each := range s.members {
			identity, cacheable := each.Identity()
			if !cacheable || each.Unchanged() != nil {
				return
			}
			each.known = &knownFile{path: each.Path, identity: identity, contents: each.contents}
			if s.surveyed != nil {
				each.known.contents = s.surveyed[i]
			}
			r.files, r.bytes = append(r.files, each.known), r.bytes+each.known.listColumns()
		}
		defer s.cache.insert(r)
	}
	for _, each := range s.members {
		if s.keeps && each.scanned.Load() {
			each.known.lastRead.Store(s.statement)
		}
	}
}

// listColumns returns about the memory that the file's description holds.
func (f *knownFile) listColumns() int64 {
	fields := f.contents.Schema()
	f.rows.Store(-1)
	f.bytes = make([]atomic.Int64, len(fields))
	for range fields {
		f.chunks = append(f.chunks, plan.NewChunk(nil, nil))
	}
	return knownFileBytes + fieldBytes(fields)
}

func fieldBytes(fields []types.Field) (bytes int64) {
	for _, field := range fields {
		bytes += knownFieldBytes + int64(len(field.Name)) + fieldBytes(field.Type.Fields)
	}
	return bytes
}
