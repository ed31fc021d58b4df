package table

import (
	"context"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sys/mem"
)

// draft is a version while it is being made.
type draft struct {
	*Table
	reader
	ctx     context.Context
	threads int
}

func newDraft(ctx context.Context, resources parallel.Resources, t *Table) *draft {
	return &draft{Table: t, reader: reader{t, resources.Pool}, ctx: ctx, threads: resources.Threads}
}

// result hands the version over, or drops it if making it failed.
func (d *draft) result(err error) (*Table, error) {
	if err != nil {
		d.Release()
		return nil, err
	}
	return d.Table, nil
}

// own gives the segment at a position, in a form that no other version has.
func (d *draft) own(position int) *segment {
	if shared := d.segments[position]; shared.isShared() {
		d.segments[position] = shared.clone()
		shared.release()
	}
	return d.segments[position]
}

// littleWork is as many values as one thread handles while another wakes.
const littleWork = 1 << 12

// each is parallel.Each for work on that many values in all. It wakes no other thread for a few.
func (d *draft) each(count, values int, work func(int) error) error {
	if values > littleWork {
		return parallel.Each(d.ctx, d.threads, count, work)
	}
	for i := range count {
		if err := work(i); err != nil {
			return err
		}
	}
	return nil
}

// bufferBytes is how much a write gathers before it passes that on. It holds a few such buffers at once.
func bufferBytes(pool *mem.Pool) int64 { return min(pool.Limit()/16, 256<<20) }

// segmentBytes bounds a stored segment, so that wide rows can be read and written within a small memory limit.
func (d *draft) segmentBytes() int64 {
	if d.storage == nil {
		return 1 << 62
	}
	return min(bufferBytes(d.pool), 64<<20)
}
