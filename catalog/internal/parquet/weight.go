package parquet

import (
	"context"
	"io"
)

// A column chunk up to this size counts whole, without a look at its pages.
const smallChunkBytes = 1 << 20

// weigh estimates the memory that reading a row group holds: a page of each column, and another while
// the largest is decoded.
func (s *scanner) weigh(ctx context.Context, group *rowGroup) (bytes int64, err error) {
	for _, ordinal := range s.request.Ordinals {
		bytes += group.chunkBytes(s.file.columns[ordinal])
	}
	if bytes <= s.request.Memory.Limit()/256 {
		return 2 * bytes, nil
	}
	opened, err := s.file.source.Open()
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	var total, largest int64
	for _, ordinal := range s.request.Ordinals {
		held := group.heldBytes(ctx, opened.SectionReader, s.file.columns[ordinal])
		total, largest = total+held, max(largest, held)
	}
	return total + largest, nil
}

// chunkBytes is what the footer claims for all the leaves of a column, kept within reason.
func (g *rowGroup) chunkBytes(column *node) (bytes int64) {
	if len(column.children) == 0 {
		return min(max(g.chunks[column.index].bytes, 0), maxGroupRows)
	}
	for _, child := range column.children {
		bytes += g.chunkBytes(child)
	}
	return bytes
}

// heldBytes takes a flat column's dictionary and first page for all of them. A header that cannot be
// read ends the count, and is reported when the row group is.
func (g *rowGroup) heldBytes(ctx context.Context, file *io.SectionReader, column *node) (bytes int64) {
	if whole := g.chunkBytes(column); column.t.IsNested() || whole <= smallChunkBytes {
		return whole
	}
	pages := pageReader{file: file, position: g.chunks[column.index].start}
	for range 2 {
		header, err := pages.readHeader(ctx)
		if bytes += int64(max(header.outer[fieldSize], 0)); err != nil || header.outer[fieldType] != dictionaryPage {
			break
		}
		pages.position += int64(header.outer[fieldStoredSize])
	}
	return bytes
}
