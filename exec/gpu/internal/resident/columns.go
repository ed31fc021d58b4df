package resident

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Loader brings columns of the segments at those positions to the device, one vector each, in the scope.
type Loader func(scope *device.Queue, positions []int32, ordinals []int) []*batch.Vector

// fetch is one call of Columns.
type fetch struct {
	*Cache
	q         *device.Queue
	positions []int32
	starts    []int // the first row of each segment, and then the end
	load      Loader
}

// wantedColumn is one column of a fetch.
type wantedColumn struct {
	ordinal    int
	chunks     []*plan.Chunk
	dictionary *batch.Vector // the host's, where the planner relies on there being one
	result     **batch.Vector

	stretches []stretch
	absent    []int32       // in chunks
	parts     *device.Queue // holds the stretches' extents until they are joined
}

// Columns gives columns of some of a source's segments, of which there is at least one, and loads the chunks that
// are not resident. The vectors belong to the scope, and are not evicted until it closes.
func (c *Cache) Columns(q *device.Queue, source plan.Source, positions []int32, ordinals []int, load Loader) *batch.Batch {
	segments := source.Segments()
	rows, _ := source.Rows()
	if len(positions) < len(segments.List) {
		rows = segments.RowsAt(positions)
	}
	out := &batch.Batch{Rows: int(rows), Columns: make([]*batch.Vector, len(ordinals))}
	wanted := make([]*wantedColumn, len(ordinals))
	for i, ordinal := range ordinals {
		wanted[i] = &wantedColumn{ordinal: ordinal, chunks: segments.ChunksAt(ordinal, positions), result: &out.Columns[i]}
		if segments.Exact && source.Stats(ordinal).Dictionary {
			var err error
			wanted[i].dictionary, err = segments.Dictionary(ordinal)
			q.Fail(err)
		}
	}
	f := &fetch{Cache: c, q: q, positions: positions, load: load}
	for len(wanted) > 0 && q.Err() == nil {
		wanted = f.round(segments, wanted)
	}
	for i, column := range out.Columns {
		if column == nil {
			out.Columns[i] = columns.Nulls(q, source.Schema()[ordinals[i]].Type, out.Rows)
		}
	}
	return out
}

func pick[T any](all []T, positions []int32) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}

// round loads the wanted columns that no other query is loading, and returns the rest. Before it returns it
// waits for one of those loads to end. By then it has released its own claims, so two queries cannot deadlock.
func (f *fetch) round(segments *plan.Segments, wanted []*wantedColumn) (left []*wantedColumn) {
	done := make(chan struct{})
	own, left, busy := f.claim(wanted, done)
	if len(own) > 0 {
		f.complete(segments, own, done)
	}
	if busy != nil {
		f.q.Await(busy)
	}
	return left
}

// claim sorts the wanted columns. One that is wholly resident gets its result at once. One with a chunk that
// another query is loading goes in left, and busy signals the end of such a load. The others go in own, and
// their absent chunks are marked as being loaded by this query. The resident parts of all of them are pinned
// before anything is loaded, so that loading one column cannot evict another.
func (f *fetch) claim(wanted []*wantedColumn, done chan struct{}) (own, left []*wantedColumn, busy chan struct{}) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, column := range wanted {
		column.stretches = f.find(column.chunks, column.dictionary)
		if only := column.stretches[0]; len(column.stretches) == 1 && only.extent != nil {
			f.use(f.q, only.extent)
			*column.result = only.vector()
			continue
		}
		column.absent = absent(column.stretches)
		if at := slices.IndexFunc(column.absent, func(i int32) bool { return f.loading[column.chunks[i]] != nil }); at >= 0 {
			left, busy = append(left, column), f.loading[column.chunks[column.absent[at]]]
			continue
		}
		own, column.parts = append(own, column), f.q.Scope()
		for _, i := range column.absent {
			f.loading[column.chunks[i]] = done
		}
		for _, each := range column.stretches {
			if each.extent != nil {
				f.use(column.parts, each.extent)
			}
		}
	}
	return own, left, busy
}

// complete loads columns that lack the same segments together, since a file is then read in one pass.
func (f *fetch) complete(segments *plan.Segments, own []*wantedColumn, done chan struct{}) {
	defer f.unclaim(own, done)
	f.starts = make([]int, len(f.positions)+1)
	for i, position := range f.positions {
		f.starts[i+1] = f.starts[i] + segments.List[position].Rows()
	}
	for left := slices.Clone(own); len(left) > 0 && f.q.Err() == nil; {
		var alike []*wantedColumn
		var ordinals []int
		lacking := left[0].absent
		left = slices.DeleteFunc(left, func(column *wantedColumn) bool {
			if !slices.Equal(column.absent, lacking) {
				return false
			}
			alike, ordinals = append(alike, column), append(ordinals, column.ordinal)
			column.lendDictionary()
			return true
		})
		loaded, scope := make([]*batch.Vector, len(alike)), f.q.Scope()
		f.q.Defer(scope.Close)
		if len(lacking) > 0 {
			loaded = f.load(scope, pick(f.positions, lacking), ordinals)
		}
		for i := 0; i < len(alike) && f.q.Err() == nil; i++ {
			f.join(alike[i], loaded[i])
		}
		scope.Close()
	}
}

func (f *fetch) unclaim(own []*wantedColumn, done chan struct{}) {
	for _, column := range own {
		column.parts.Close()
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, column := range own {
		for _, i := range column.absent {
			delete(f.loading, column.chunks[i])
		}
	}
	close(done)
}

// lendDictionary spares the upload of a dictionary that is resident.
func (w *wantedColumn) lendDictionary() {
	for _, each := range w.stretches {
		if w.dictionary != nil && each.extent != nil {
			w.parts.Dictionary(w.dictionary, func(*device.Queue, *batch.Vector) *batch.Vector { return each.extent.vector.Dict })
			return
		}
	}
}

// join makes one extent of the resident stretches and the chunks that were loaded.
func (f *fetch) join(column *wantedColumn, loaded *batch.Vector) {
	var parts []*batch.Vector
	taken := 0
	for _, each := range column.stretches {
		var part batch.Vector
		if rows := f.starts[each.end] - f.starts[each.first]; each.extent == nil {
			part, taken = *loaded.Slice(taken, taken+rows), taken+rows
		} else {
			part = *each.vector()
		}
		if column.dictionary != nil && len(parts) > 0 { // each may have its own copy of the one dictionary
			part.Dict = parts[0].Dict
		}
		parts = append(parts, &part)
	}
	*column.result = columns.ConcatVectors(f.q, parts)
	column.parts.Close()
	if f.q.Err() == nil {
		f.add(f.q, &extent{vector: *column.result, chunks: column.chunks, starts: f.starts, dictionary: column.dictionary})
	}
}
