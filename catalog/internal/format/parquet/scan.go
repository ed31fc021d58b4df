package parquet

import (
	"context"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/ir/plan"
)

const (
	// A block ends at the first page boundary in any column, so that it can view each page without a copy. If that
	// would give fewer than minBlockRows, pages are joined, up to maxJoinedBytes.
	minBlockRows   = 2048
	maxJoinedBytes = 1 << 20

	// Where selected rows will be copied out of a block, its largest column is kept to about 1/blockShare of
	// memory_limit.
	blockShare = 256
)

func (f *file) Blocks(ctx context.Context, from *access.File, segment int, request plan.BlockRequest, visit func(plan.Block) error) error {
	opened, err := from.OpenRanges(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	reader := groupReader{opened.SectionReader, request.Memory, &f.groups[segment]}
	ranges := reader.wantedRows(ctx, f.columns, request.Hints)
	if len(ranges) == 0 {
		return nil
	}
	f.prefetch(ctx, from, reader, request.Ordinals, ranges)
	b, most := &block{ctx: ctx, pool: request.Memory, scratch: request.Scratch}, int64(request.Rows)
	for _, ordinal := range request.Ordinals {
		root := f.columns[ordinal]
		each := reader.column(ctx, root, ranges[len(ranges)-1].start > 0)
		defer each.close()
		b.columns = append(b.columns, each)
		if bytes, _ := reader.group.chunkBytes(root); request.Scratch != nil {
			most = min(most, request.Memory.Limit()/blockShare/(bytes/reader.group.rows+1)+1)
		}
	}
	defer b.release()
	for _, wanted := range ranges {
		for b.firstRow = wanted.start; b.firstRow < wanted.end; b.firstRow += int64(b.rows) {
			if err := b.move(int(min(most, wanted.end-b.firstRow))); err != nil {
				return err
			}
			if err := visit(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// column opens the reader of one column. If pages are to be skipped, it loads their locations from the offset index.
func (g groupReader) column(ctx context.Context, root *node, skips bool) column {
	if root.t.IsNested() {
		return &nestedColumn{groupReader: g, root: root}
	}
	chunk := &g.group.chunks[root.index]
	flat := &flatColumn{pageReader: g.pages(root), values: chunk.values}
	if skips {
		flat.locations = g.offsetIndex(ctx, chunk)
	}
	return flat
}

// move brings the columns to the block's first row, and gives it as many rows as they all can.
func (b *block) move(most int) error {
	b.release()
	b.rows = most
	for _, each := range b.columns {
		ready, err := each.seek(b.ctx, b.firstRow, most)
		if err != nil {
			return err
		}
		b.rows = min(b.rows, ready)
	}
	return parallel.Canceled(b.ctx)
}
