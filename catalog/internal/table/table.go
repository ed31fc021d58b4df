// Package table keeps tables as immutable versions made of immutable segments, in host memory or in files.
//
// A write builds the next version beside the one that it starts from, sharing whatever it leaves alone. So readers need
// no lock, a failed write changes nothing, and any number of writers may start from one version. Segments are encoded
// on all cores while the rows stream in: integers narrowed, repetitive strings as codes, statistics measured.
//
// A small change copies no column. It gives the segment chunks that say how they differ from the old ones, and whose
// values are computed when they are first read. Scans therefore see only live rows with their present values, and
// need know nothing of changes. A chunk or a segment that has changed much is written afresh.
package table

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

// Table is one version of a table. It is reference-counted and implements plan.Table. Each method that makes another
// version returns it with one reference.
type Table struct {
	definition *schema.Definition
	fields     []types.Field // the columns, and then rowid
	storage    *Storage      // nil for a table in memory

	rows     int64
	nextID   int64
	segments []*segment // none is empty
	columns  []column
	history  history

	// sketchEdition changes when the sketches must be recorded again, since they cover rows that Load will not read.
	sketchEdition int

	inherited  []*summary // of the version that this one was made from
	summarised func() []*summary
	listed     func() listing
	measured   []measurement // as fields
	references atomic.Int64
}

// column is what a version knows of a column beyond its chunks.
type column struct {
	distinct   *sketch     // nil until the column has rows; immutable
	dictionary *dictionary // nil unless every chunk is in memory, and gives its codes
}

// listing is a version as scans see it.
type listing struct {
	segments *plan.Segments
	stored   *store.Reader // nil if all chunks are in memory
}

type measurement struct {
	once  sync.Once
	stats plan.Stats
}

// New makes an empty table. With no storage it stays in memory.
func New(definition *schema.Definition, storage *Storage) *Table {
	t := newVersion(definition, append(definition.Fields(), types.Field{Name: "rowid", Type: types.BigInt}), storage)
	t.history.since = &commit{}
	return t
}

func newVersion(definition *schema.Definition, fields []types.Field, storage *Storage) *Table {
	t := &Table{
		definition: definition, fields: fields, storage: storage,
		columns: make([]column, len(definition.Columns)), measured: make([]measurement, len(fields)),
	}
	t.summarised, t.listed = sync.OnceValue(t.summarise), sync.OnceValue(t.list)
	t.references.Store(1)
	return t
}

// clone is a version with the same contents. It may be changed until it is handed out.
func (t *Table) clone() *Table {
	next := newVersion(t.definition, t.fields, t.storage)
	next.rows, next.nextID, next.history, next.sketchEdition = t.rows, t.nextID, t.history, t.sketchEdition
	next.segments, next.inherited = slices.Clone(t.segments), t.summarised()
	for _, each := range next.segments {
		each.references.Add(1)
	}
	for ordinal, each := range t.columns {
		next.columns[ordinal] = column{distinct: each.distinct, dictionary: each.dictionary.retain()}
	}
	return next
}

// Retain takes a reference.
func (t *Table) Retain() { t.references.Add(1) }

// Release gives a reference up. The last one retires the version.
func (t *Table) Release() {
	if t.references.Add(-1) > 0 {
		return
	}
	for _, each := range t.segments {
		each.release()
	}
	for _, each := range t.columns {
		each.dictionary.release()
	}
}

// Name implements plan.Source.
func (t *Table) Name() string { return t.definition.Name }

// Schema implements plan.Source.
func (t *Table) Schema() []types.Field { return slices.Clip(t.fields[:len(t.columns)]) }

// WithRowID implements plan.Table.
func (t *Table) WithRowID() plan.Source { return withRowID{t} }

type withRowID struct{ *Table }

func (t withRowID) Schema() []types.Field { return t.fields }

// Rows implements plan.Source.
func (t *Table) Rows() (count int64, exact bool) { return t.rows, true }

// Segments implements plan.Source.
func (t *Table) Segments() *plan.Segments { return t.listed().segments }

func (t *Table) list() (l listing) {
	scanned, list := make([]scannedSegment, len(t.segments)), make([]plan.Segment, len(t.segments))
	for i, each := range t.segments {
		scanned[i] = scannedSegment{each, t}
		list[i] = &scanned[i]
	}
	if t.storage != nil && slices.ContainsFunc(t.summarised(), func(each *summary) bool { return each.stored }) {
		l.stored = t.storage.Folder.Reader(t.Name(), t.fields, list)
		list = l.stored.Segments()
	}
	l.segments = plan.NewSegments(list, len(t.fields), l.stored == nil)
	l.segments.Exact, l.segments.Dictionary = true, t.dictionary
	if len(t.definition.Keys) > 0 {
		l.segments.Index = finder{t}
	}
	return l
}

func (t *Table) dictionary(ordinal int) (*batch.Vector, error) {
	if stored := t.listed().stored; stored != nil {
		return stored.Dictionary(ordinal), nil
	}
	entries, _, err := t.columns[ordinal].dictionary.seal(nil)
	return entries, err
}

// Open implements plan.Source.
func (t *Table) Open(_ context.Context, request plan.ScanRequest) (plan.Scanner, error) {
	return t.Segments().Scan(request), nil
}

// locate gives the position of the first segment that has that id or a greater one.
func (t *Table) locate(id int64) int {
	return sort.Search(len(t.segments), func(i int) bool { return t.segments[i].rows.end > id })
}

// overlapping yields each segment that has some of the rows, with those that it has.
func (t *Table) overlapping(rows *rowSet) func(yield func(int, *rowSet) bool) {
	return func(yield func(int, *rowSet) bool) {
		for position := t.locate(rows.first); position < len(t.segments) && t.segments[position].rows.first < rows.end; position++ {
			if common := t.segments[position].rows.intersect(rows); common.count > 0 && !yield(position, common) {
				return
			}
		}
	}
}

// ordinals lists all the columns.
func (t *Table) ordinals() []int {
	all := make([]int, len(t.columns))
	for i := range all {
		all[i] = i
	}
	return all
}
