package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

type rig struct {
	*testing.T
	*Folder
	pool   *mem.Pool
	random *rand.Rand
}

var label = Label{Table: "sales", Column: "city"}

func newRig(t *testing.T) *rig {
	pool := mem.NewPool(64 << 20)
	r := &rig{T: t, Folder: NewFolder(vfs.Disk, t.TempDir(), hostcache.New(pool)), pool: pool, random: rand.New(rand.NewPCG(1, 2))}
	t.Cleanup(func() {
		if r.Close(); pool.Used() != 0 {
			t.Errorf("%d bytes leaked", pool.Used())
		}
	})
	return r
}

func (r *rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func inMemory(v *batch.Vector) *plan.Chunk {
	stats := &plan.Stats{Exact: true, Nulls: int64(v.NullCount()), Bytes: v.OwnBytes(), Dictionary: storedDictionary(v) != nil}
	present := slices.DeleteFunc(batchtest.Read(v), func(each value.Value) bool { return each.Null })
	if stats.HasRange = len(present) > 0 && !v.Type.IsNested(); stats.HasRange {
		stats.Min, stats.Max = slices.MinFunc(present, value.Compare), slices.MaxFunc(present, value.Compare)
	}
	return plan.NewChunk(v, stats)
}

// store writes one file, and makes its chunks again from their references.
func (r *rig) store(vectors ...*batch.Vector) (chunks []*plan.Chunk) {
	for _, v := range vectors {
		chunks = append(chunks, inMemory(v))
	}
	written, err := r.Write(r.Context(), parallel.Resources{Pool: r.pool, Threads: 2}, chunks)
	r.must(err)
	for i, each := range written {
		reopened, err := r.Chunk(each.AppendRef(nil), vectors[i].Type)
		r.must(err)
		if got, want := fmt.Sprint(*reopened.Stats()), fmt.Sprint(*each.Stats()); got != want {
			r.Fatalf("the statistics came back as %s, and were %s", got, want)
		}
		chunks[i] = reopened.Chunk
	}
	return chunks
}

// ownSegment is a table's, with one column. A chunk that has no values is computed.
type ownSegment struct {
	plan.Segment
	chunk  *plan.Chunk
	vector *batch.Vector
}

func (s ownSegment) Rows() int             { return s.vector.Len }
func (s ownSegment) Chunk(int) *plan.Chunk { return s.chunk }

func (s ownSegment) Read(_ context.Context, _ plan.ScanRequest, emit func(*batch.Batch) error) error {
	v := *s.vector
	if v.Dict != nil {
		v.Dict = new(*v.Dict)
	}
	return emit(&batch.Batch{Rows: v.Len, Columns: []*batch.Vector{&v}})
}

func (r *rig) reader(chunks []*plan.Chunk, vectors []*batch.Vector) *Reader {
	var own []plan.Segment
	for i, chunk := range chunks {
		own = append(own, ownSegment{chunk: chunk, vector: vectors[i]})
	}
	return r.Reader(label.Table, []types.Field{{Name: label.Column, Type: vectors[0].Type}}, own)
}

// checkScans reads in each way that an executor does: from the file, while caching, and from the cache.
func (r *rig) checkScans(reader *Reader, vectors []*batch.Vector) {
	r.Helper()
	for pass := range 4 {
		request := plan.BlockRequest{ScanRequest: plan.ScanRequest{Ordinals: []int{0}, Memory: r.pool}, Rows: 50 + r.random.IntN(1500)}
		if r.random.IntN(3) > 0 {
			request.Scratch = new(batch.Scratch)
		}
		for i, segment := range reader.Segments() {
			all, seen := batchtest.Read(vectors[i]), 0
			r.must(segment.(plan.LateSegment).Blocks(r.Context(), request, func(block plan.Block) error {
				seen += block.Rows()
				for _, oneIn := range []int{1, 3, 300} {
					rows, want := []int32{}, []value.Value{}
					for row := range block.Rows() {
						if r.random.IntN(oneIn) == 0 {
							rows, want = append(rows, int32(row)), append(want, all[block.FirstRow()+row])
						}
					}
					if oneIn == 1 {
						rows = nil
					}
					got, err := block.Column(0, rows)
					r.must(err)
					if !batchtest.Equal(batchtest.Read(got), want) {
						r.Fatalf("pass %d changed segment %d of %s", pass, i, got.Type)
					}
					if united := reader.Dictionary(0); united != nil && got.Dict != united {
						r.Fatalf("pass %d gave segment %d without the column's dictionary", pass, i)
					}
				}
				return nil
			}))
			if seen != len(all) {
				r.Fatalf("saw %d rows of %d", seen, len(all))
			}
		}
	}
}

func TestEveryTypeIsScanned(t *testing.T) {
	r := newRig(t)
	for _, each := range batchtest.Types {
		var vectors []*batch.Vector
		for _, rows := range []int{1, 1300, 40, 7} {
			vectors = append(vectors, batchtest.Vector(r.random, each, batchtest.Values(r.random, each, rows)))
		}
		chunks := append(r.store(vectors[:2]...), inMemory(vectors[2]), plan.NewChunk(nil, inMemory(vectors[3]).Stats()))
		r.checkScans(r.reader(chunks, vectors), vectors)
		if !chunks[1].Decoded.Load() {
			t.Errorf("a chunk of %s was never cached", each)
		}
		picked, err := storedIn(chunks[1]).Gather(r.pool, label, []int32{1030, 1299})
		r.must(err)
		if !batchtest.Equal(batchtest.Read(picked), []value.Value{vectors[1].Value(1030), vectors[1].Value(1299)}) {
			t.Errorf("gathering %s changed it", each)
		}
		picked.Release()
	}
	r.pool.SetLimit(64)
	small, err := r.pool.Alloc(64)
	if small.Release(); err != nil || r.pool.Spare() != 0 {
		t.Errorf("the cache kept %d bytes under pressure: %v", r.pool.Spare(), err)
	}
}

// cities draws from a range of names, with NULLs.
func (r *rig) cities(first, count, rows int) *batch.Vector {
	values := make([]value.Value, rows)
	for row := range values {
		values[row] = value.Varchar(fmt.Sprintf("city %04d", first+row%count))
		values[row].Null = row >= count && r.random.IntN(9) == 0
	}
	return batch.FromValues(types.Varchar, values)
}

func coded(v *batch.Vector) *batch.Vector {
	entries, codes := distinctEntries(v)
	return &batch.Vector{Type: v.Type, Storage: types.Int32, Len: v.Len, Validity: v.Validity, Values: mem.Of(codes), Dict: entries}
}

func TestAColumnHasOneDictionary(t *testing.T) {
	r := newRig(t)
	vectors := []*batch.Vector{coded(r.cities(100, 100, 1100)), coded(r.cities(150, 100, 300)), r.cities(90, 20, 30)}
	chunks := slices.Concat(r.store(vectors[0]), r.store(vectors[1:]...))
	var dictionary *batch.Vector
	for i, step := range []struct {
		added    *batch.Vector
		computed bool
		entries  int
	}{
		{added: r.cities(100, 1, 1), entries: 160},
		{added: coded(r.cities(95, 10, 20)), computed: true, entries: 160},
		{added: coded(r.cities(0, 3, 9)), entries: 163},
		{added: r.cities(300, 2, 9), computed: true, entries: 165},
		{added: r.cities(249, 1, 5), entries: 165},
	} {
		vectors, chunks = append(vectors, step.added), append(chunks, inMemory(step.added))
		if step.computed {
			chunks[len(chunks)-1].Vector = nil
		}
		reader := r.reader(chunks, vectors)
		got := reader.Dictionary(0)
		if got == nil || got.Len != step.entries || !got.Ascending || !slices.IsSortedFunc(batchtest.Read(got), value.Compare) {
			t.Fatalf("version %d has the dictionary %+v, want %d ascending entries", i, got, step.entries)
		}
		if dictionary != nil && dictionary.Len == got.Len && dictionary != got {
			t.Errorf("version %d adds no string, but has a new dictionary", i)
		}
		dictionary = got
		r.checkScans(reader, vectors)
	}
	vectors = append(vectors, r.cities(0, 5000, 5000))
	reader := r.reader(append(chunks, r.store(vectors[len(vectors)-1])...), vectors)
	if reader.Dictionary(0) != nil {
		t.Error("a column of mostly plain strings has a dictionary")
	}
	r.checkScans(reader, vectors)
}

func TestEveryFlippedBitIsAnError(t *testing.T) {
	r := newRig(t)
	vectors := []*batch.Vector{coded(r.cities(0, 3, 9)), r.cities(0, 2, 2)}
	chunks := r.store(vectors...)
	path := r.pathOf(storedIn(chunks[0]).File())
	sound, err := os.ReadFile(path)
	r.must(err)
	check := func(what string, bytes []byte) {
		r.must(os.WriteFile(path, bytes, 0o600))
		err := storedIn(chunks[0]).Check(r.pool, label)
		if err == nil {
			err = storedIn(chunks[1]).Check(r.pool, label)
		}
		if !sqlerr.Is(err, sqlerr.File) || !strings.Contains(err.Error(), "column city of the table sales is damaged, in "+path) {
			t.Fatalf("%s gave %v", what, err)
		}
	}
	for at := range sound {
		damaged := slices.Clone(sound)
		damaged[at] ^= 1 << (at % 7)
		check(fmt.Sprint("damage at byte ", at), damaged)
	}
	check("a short file", sound[:len(sound)-1])
	ref := storedIn(chunks[0]).AppendRef(nil)
	for length := range ref {
		if _, err := r.Chunk(ref[:length], types.Varchar); !sqlerr.Is(err, sqlerr.File) {
			t.Fatalf("%d bytes of a reference gave %v", length, err)
		}
	}
}

func TestFilesAreListedAndRemoved(t *testing.T) {
	r := newRig(t)
	var want []FileID
	for range mostOpenFiles + 2 {
		chunk := storedIn(r.store(r.cities(0, 1, 1))[0])
		r.must(chunk.Check(r.pool, label))
		want = append(want, chunk.File())
	}
	r.must(os.WriteFile(r.path+"/notes.seg", nil, 0o600))
	r.must(r.Remove(want[0]))
	got, err := r.Files()
	r.must(err)
	if slices.Sort(got); !reflect.DeepEqual(got, slices.Sorted(slices.Values(want[1:]))) || len(r.open) > mostOpenFiles {
		t.Errorf("listed %d files of %d, with %d open", len(got), len(want)-1, len(r.open))
	}
}
