package store

import (
	"context"

	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/store/codec"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// A block's rows take about this share of memory_limit at most.
const blockShare = 256

// block implements plan.Block, for one run of a segment's rows after another.
type block struct {
	ctx     context.Context
	own     plan.Segment
	request plan.BlockRequest
	columns []openColumn
	turn    hostcache.Turn

	first, rows int
	made        []*batch.Vector // to release when the block ends
}

func (s *segment) Blocks(ctx context.Context, request plan.BlockRequest, visit func(plan.Block) error) error {
	b := &block{ctx: ctx, own: s.Segment, request: request, columns: make([]openColumn, len(request.Ordinals))}
	var bytes int64
	for i, ordinal := range request.Ordinals {
		b.columns[i] = openColumn{column: &s.reader.columns[ordinal], chunk: s.Chunk(ordinal)}
		bytes += s.Chunk(ordinal).Stats().Bytes
	}
	defer b.close()
	step := min(request.Rows, rowsWithin(request.Memory.Limit()/blockShare, bytes, s.Rows()))
	for ; b.first < s.Rows(); b.first += b.rows {
		if err := parallel.Canceled(ctx); err != nil {
			return err
		}
		b.rows = min(step, s.Rows()-b.first)
		err := visit(b)
		if b.release(); request.Scratch != nil {
			request.Scratch.Reset()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rowsWithin is how many rows fit the room, in whole tiles where it can.
func rowsWithin(room, bytes int64, rows int) int {
	fitting := int(room/(bytes/int64(max(rows, 1))+1)) + 1
	if fitting > codec.TileRows {
		fitting -= fitting % codec.TileRows
	}
	return fitting
}

func (b *block) release() {
	for _, each := range b.made {
		each.Release()
	}
	b.made = b.made[:0]
}

func (b *block) close() {
	b.release()
	for i := range b.columns {
		b.columns[i].close()
	}
}

// hold takes a vector over until the block ends.
func (b *block) hold(v *batch.Vector, err error) (*batch.Vector, error) {
	if err == nil {
		b.made = append(b.made, v)
	}
	return v, err
}

func (b *block) Rows() int { return b.rows }

func (b *block) FirstRow() int { return b.first }

func (b *block) Dictionary(column int) (*batch.Vector, error) {
	c := &b.columns[column]
	if united := c.union(); united != nil {
		return united.entries, nil
	}
	if stored := storedIn(c.chunk); stored == nil || stored.dictionary == nil {
		return nil, nil
	}
	err := b.open(c)
	return c.entries, err
}

func (b *block) Codes(column int, rows []int32) (*batch.Vector, error) {
	v, err := b.Column(column, rows)
	if err != nil {
		return nil, err
	}
	codes := *v
	codes.Type, codes.Dict = types.Integer, nil
	return &codes, nil
}

func (b *block) Column(column int, rows []int32) (*batch.Vector, error) {
	c := &b.columns[column]
	if err := b.open(c); err != nil {
		return nil, err
	}
	scratch := b.request.Scratch
	switch {
	case c.whole != nil && scratch != nil:
		return b.pick(scratch.Slice(c.whole, b.first, b.first+b.rows), rows)
	case c.whole != nil && c.isCached && rows == nil: // the caller may retain it, and so keep the cache from giving way
		return b.hold(batch.Copy(b.request.Memory, c.whole.Slice(b.first, b.first+b.rows)))
	case c.whole != nil:
		return b.pick(c.whole.Slice(b.first, b.first+b.rows), rows)
	case len(rows) == 0 || len(rows) > sparseRows:
		v, err := b.decode(c, b.first, b.first+b.rows)
		if err != nil {
			return nil, err
		}
		return b.pick(v, rows)
	}
	v, err := b.decode(c, b.first+int(rows[0]), b.first+int(rows[len(rows)-1])+1)
	if err != nil {
		return nil, err
	}
	return b.pick(v, rebased(make([]int32, len(rows)), rows))
}

// Only for this few rows does decoding from the first to the last save much of a block.
const sparseRows = 8

// allocator is the scratch for values that are sure to be small, and else the pool, which counts them.
func (b *block) allocator(isFixedWidth bool) batch.Allocator {
	if b.request.Scratch != nil && isFixedWidth {
		return b.request.Scratch
	}
	return b.request.Memory
}

func (b *block) decode(c *openColumn, start, end int) (*batch.Vector, error) {
	return b.hold(c.decode(b.allocator(c.entries != nil || c.t.Physical().Width() > 0), start, end))
}

func (b *block) pick(v *batch.Vector, rows []int32) (*batch.Vector, error) {
	return hostcache.Pick(&b.request, v, rows, b.hold)
}
