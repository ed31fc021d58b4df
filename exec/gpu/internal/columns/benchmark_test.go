package columns

import (
	"math/rand/v2"
	"testing"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/device/devicetest"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

const benchmarkRows = 100_000_000

// measure times, on the real card, the warm work that prepare returns.
func measure(b *testing.B, bytes int, prepare func(*device.Queue) func(*device.Queue)) {
	if !devicetest.OnCard() {
		b.Skip("the simulator says nothing of speed; set GSQL_TEST_DEVICE=gpu")
	}
	q := devicetest.Open(b)
	work := prepare(q)
	once := func() {
		scope := q.Scope()
		defer scope.Close()
		if work(scope); q.Sync() != nil {
			b.Fatal(q.Err())
		}
	}
	once()
	b.SetBytes(int64(bytes))
	for b.Loop() {
		once()
	}
}

func putRandom[T any](q *device.Queue, count int, draw func() T) mem.Span {
	values := make([]T, count)
	for i := range values {
		values[i] = draw()
	}
	return devicetest.Put(q, values)
}

func benchmarkStrings(q *device.Queue) *batch.Vector {
	offsets, total := Offsets(q, putRandom(q, benchmarkRows, func() uint32 { return rand.Uint32N(40) }), benchmarkRows)
	return &batch.Vector{Type: types.Varchar, Storage: types.Bytes, Len: benchmarkRows, Offsets: offsets, Values: q.Zeroed(int(total))}
}

func BenchmarkSelectHalf(b *testing.B) {
	for name, source := range map[string]func(*device.Queue) []*batch.Vector{
		"positions": func(*device.Queue) []*batch.Vector { return nil },
		"bigint":    func(q *device.Queue) []*batch.Vector { return []*batch.Vector{Sequence(q, 1<<40, 1, benchmarkRows)} },
		"varchar":   func(q *device.Queue) []*batch.Vector { return []*batch.Vector{benchmarkStrings(q)} },
	} {
		b.Run(name, func(b *testing.B) {
			measure(b, 0, func(q *device.Queue) func(*device.Queue) {
				bitmap, vectors := putRandom(q, benchmarkRows/64+1, rand.Uint64), source(q)
				return func(q *device.Queue) {
					rows, count := SelectBits(q, bitmap, benchmarkRows)
					Gather(q, vectors, rows, count, false)
				}
			})
		})
	}
}

func BenchmarkOffsets(b *testing.B) {
	measure(b, 12*benchmarkRows, func(q *device.Queue) func(*device.Queue) {
		lengths := q.Zeroed(4 * benchmarkRows)
		return func(q *device.Queue) { Offsets(q, lengths, benchmarkRows) }
	})
}

func BenchmarkToRows(b *testing.B) {
	measure(b, 0, func(q *device.Queue) func(*device.Queue) {
		numbers := Sequence(q, 0, 1, benchmarkRows)
		in := &batch.Batch{Rows: benchmarkRows, Columns: []*batch.Vector{numbers, numbers, benchmarkStrings(q)}}
		return func(q *device.Queue) { ToRows(q, in) }
	})
}
