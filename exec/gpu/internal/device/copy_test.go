package device

import (
	"bytes"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

func noise(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data) // never fails
	return data
}

func TestCopiesOfConcurrentQueries(t *testing.T) {
	d := openPooled(t, &hal.Hooks{})
	sizes := []int{0, 1, 17, smallUpload + 1, StageBytes, StageBytes + 1, 7*StageBytes - 3}
	for range 40 { // several times round the ring of small uploads
		sizes = append(sizes, smallUpload-rand.IntN(64))
	}
	var queries sync.WaitGroup
	for query := range 3 {
		q := newQueue(t, d)
		queries.Go(func() {
			var spans []mem.Span
			for i, size := range sizes {
				scratch, host := q.Scope(), noise(100*query+i, size)
				spans = append(spans, q.Alloc(size))
				q.Copy(spans[i], scratch.Put(host))
				scratch.Close()
				clear(host)
			}
			for i, size := range sizes {
				got := make([]byte, size)
				if err := q.Read(got, spans[i]); err != nil || !bytes.Equal(got, noise(100*query+i, size)) {
					t.Errorf("query %d, %d bytes: wrong bytes, or %v", query, size, err)
				}
			}
		})
	}
	queries.Wait()
}

// watcher waits a few seconds at most for a byte to be set, and notes what it saw.
var watcher = Kernel{Name: "watch", Source: `
struct P { const volatile char* flag; char* saw; };
extern "C" __global__ void watch(P p) {
  for (int tries = 0; tries < 20000000 && !*p.flag; tries++) {}
  *p.saw = *p.flag;
}`}

func TestLargeCopiesOverlapKernels(t *testing.T) {
	q := newQueue(t, openPooled(t, &hal.Hooks{}))
	q.UseOneCore()
	const size = StageBytes + 1
	target, saw := q.Alloc(size), q.Zeroed(1)
	watch := func() { q.Launch(watcher, oneThread, target.Address(), saw.Address()) }
	// Loading a kernel and pinning memory may wait for the whole device, so both happen first.
	q.Write(target, bytes.Repeat([]byte{1}, size))
	watch()
	q.Fill(target, 0)

	// The kernel starts before any byte is sent, and ends only when one arrives.
	q.Produce(target, func(offset int, pinned []byte) {
		if offset == 0 {
			watch()
		}
		pinned[0] = 7
	})
	got := []byte{0}
	if err := q.Read(got, saw); err != nil || got[0] != 7 {
		t.Errorf("the kernel saw %d, or %v: the upload waited for it", got[0], err)
	}
}

// locks counts the buffers that are locked, or refuses to lock any.
type locks struct {
	hal.Driver
	refuse bool
	held   atomic.Int64
}

func (l *locks) Lock(pages []byte) error {
	if l.refuse {
		return hal.ErrOutOfMemory
	}
	l.held.Add(1)
	return l.Driver.Lock(pages)
}

func (l *locks) Unlock(pages []byte) {
	l.Driver.Unlock(pages)
	l.held.Add(-1)
}

func TestReusedBuffersAreFilledDirectly(t *testing.T) {
	const rows = 10*StageBytes - 5
	for _, refuse := range []bool{false, true} {
		hooks, pool := &hal.Hooks{}, mem.NewPool(1<<30)
		counted := &locks{Driver: hooks.Wrap(openLagging(t, hooks)), refuse: refuse}
		d := newDevice(counted, true, &hal.Hooks{})
		q := d.NewQueue(t.Context(), nil)
		var held []*batch.Batch
		var copies int64
		for round := range 8 {
			batch.ReleaseAll(held)
			want := noise(round, rows)
			column := &batch.Vector{Type: types.TinyInt, Storage: types.Int8, Len: rows, Values: q.Put(want)}
			held, copies = nil, -hooks.Calls(hal.Copying)
			for range 2 {
				got, err := q.Download(&batch.Batch{Rows: rows, Columns: []*batch.Vector{column}}, pool)
				if err != nil || !bytes.Equal(got.Columns[0].Values.Bytes(), want) {
					t.Fatalf("round %d: wrong bytes, or %v", round, err)
				}
				held = append(held, got)
			}
			copies += hooks.Calls(hal.Copying)
			q.Close()
		}
		if direct := copies == 2 && counted.held.Load() == 2; direct == refuse {
			t.Errorf("refusing %v: %d copies into %d locked buffers", refuse, copies, counted.held.Load())
		}

		// One buffer goes before the device, and the other outlives it.
		held[0].Release()
		pool.Close()
		d.Close()
		if counted.held.Load() != 0 || !bytes.Equal(held[1].Columns[0].Values.Bytes(), noise(7, rows)) {
			t.Errorf("%d buffers stayed locked, or the result changed", counted.held.Load())
		}
		if held[1].Release(); counted.held.Load() != 0 || pool.Used() != 0 {
			t.Errorf("%d locks and %d bytes are left", counted.held.Load(), pool.Used())
		}
	}
}

func BenchmarkCopies(b *testing.B) {
	if os.Getenv("GSQL_TEST_DEVICE") != "gpu" {
		b.Skip("the simulator says nothing of speed; set GSQL_TEST_DEVICE=gpu")
	}
	q, host := newQueue(b, openPooled(b, &hal.Hooks{})), noise(0, 1<<30)
	span := q.Put(host)
	run := func(name string, size int, work func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("upload", len(host), func() error { q.Write(span, host); return q.Sync() })
	run("download", len(host), func() error { return q.Read(host, span) })
	run("launch and read", 0, func() error { q.Launch(adder(1), oneThread, span.Address()); return q.Read(host[:8], span) })
}
