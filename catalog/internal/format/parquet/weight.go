package parquet

import (
	"context"
	"io"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/internal/ir/plan"
)

// A chunk up to this size is weighed as a whole, without reading its page headers.
const smallChunkBytes = 1 << 20

// Weight estimates the memory that reading a row group holds: a page of each column, and another while
// the largest is decoded.
func (f *file) Weight(ctx context.Context, from *access.File, segment int, request plan.ScanRequest) (bytes int64, err error) {
	group := &f.groups[segment]
	for _, ordinal := range request.Ordinals {
		plain, _ := group.chunkBytes(f.columns[ordinal])
		bytes += plain
	}
	if bytes <= request.Memory.Limit()/256 || from.Prefetches() { // each header would be a round trip
		return 2 * bytes, nil
	}
	opened, err := from.OpenRanges(ctx)
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	var total, largest int64
	for _, ordinal := range request.Ordinals {
		held := group.heldBytes(ctx, opened.SectionReader, f.columns[ordinal])
		total, largest = total+held, max(largest, held)
	}
	return total + largest, nil
}

// chunkBytes is the sizes that the footer claims for all the leaves of a column, clamped in case they are absurd.
func (g *rowGroup) chunkBytes(column *node) (plain, stored int64) {
	if len(column.children) == 0 {
		chunk := &g.chunks[column.index]
		return min(max(chunk.bytes, 0), maxGroupRows), min(max(chunk.storedBytes, 0), maxGroupRows)
	}
	for _, child := range column.children {
		childPlain, childStored := g.chunkBytes(child)
		plain, stored = plain+childPlain, stored+childStored
	}
	return plain, stored
}

// heldBytes estimates the memory that reading a column holds. For a large flat one that is its dictionary and its first
// data page, which stands for the others. A header that cannot be read ends the count; the error is left for the scan
// to report.
func (g *rowGroup) heldBytes(ctx context.Context, file *io.SectionReader, column *node) (bytes int64) {
	if whole, _ := g.chunkBytes(column); column.t.IsNested() || whole <= smallChunkBytes {
		return whole
	}
	position := g.chunks[column.index].start
	for range 2 {
		header, err := readHeader(ctx, file, position)
		if bytes += int64(header.size); err != nil || header.kind != dictionaryPage {
			break
		}
		position = header.end()
	}
	return bytes
}
