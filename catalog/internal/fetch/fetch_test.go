package fetch

import (
	"bytes"
	"context"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Statements come and go, and read at random, while the buffer is too small for the file or the pool is all but taken.
func TestReadsGiveTheFilesBytesAndFreeTheirMemory(t *testing.T) {
	content := make([]byte, 3<<20+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	size := int64(len(content))
	object := vfs.Object{Info: vfs.Info{Identity: vfs.ObjectIdentity(size, "v")}, ReadRange: func(ctx context.Context, into []byte, offset int64) error {
		copy(into, content[offset:offset+int64(len(into))])
		return ctx.Err()
	}}
	for _, taken := range []int{0, 8<<20 - 100<<10} {
		pool := mem.NewPool(8 << 20)
		if err := pool.Charge(taken); err != nil {
			t.Fatal(err)
		}
		buffer := NewBuffer(pool)
		var statements sync.WaitGroup
		for seed := range uint64(4) {
			statements.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				for range 20 {
					lease := buffer.Lease(t.Context(), object)
					for _, reader := range []Reader{lease.InOrder(), lease.ByRanges(t.Context()), lease.ByRanges(t.Context())} {
						start := random.Int64N(size)
						got := make([]byte, min(1<<random.IntN(20), size-start))
						lease.Prefetch([]Range{{random.Int64N(size), random.Int64N(2 * size)}, {start - 100, start + 100}})
						if count, err := reader.ReadAt(got, start); err != nil || !bytes.Equal(got[:count], content[start:][:len(got)]) {
							t.Errorf("%d bytes at %d: got %d, which differ or end in %v", len(got), start, count, err)
						}
					}
					lease.Close()
				}
			})
		}
		if statements.Wait(); pool.Used() != int64(taken) || len(buffer.files) > 0 {
			t.Errorf("%d bytes and %d files are still held", pool.Used()-int64(taken), len(buffer.files))
		}
		pool.Close()
	}
}
