package parquet

import (
	"context"
	"sort"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/fetch"
	"github.com/gsql/gsql/internal/ir/plan"
)

func (f *file) Prefetch(ctx context.Context, from *access.File, segment int, request plan.ScanRequest) {
	opened, err := from.OpenRanges(ctx)
	if err != nil {
		return
	}
	defer opened.Close()
	reader := groupReader{opened.SectionReader, request.Memory, &f.groups[segment]}
	f.prefetch(ctx, from, reader, request.Ordinals, reader.wantedRows(ctx, f.columns, request.Hints))
}

// prefetch asks a remote file for the pages of some columns that hold some rows.
func (f *file) prefetch(ctx context.Context, from *access.File, g groupReader, ordinals []int, wanted []rowRange) {
	if !from.Prefetches() || len(wanted) == 0 {
		return
	}
	var ranges []fetch.Range
	for _, ordinal := range ordinals {
		root := f.columns[ordinal]
		if !root.t.IsNested() && wanted[0] != (rowRange{0, g.group.rows}) {
			chunk := &g.group.chunks[root.index]
			if locations := g.offsetIndex(ctx, chunk); locations != nil {
				ranges = append(ranges, g.pageRanges(chunk, locations, wanted)...)
				continue
			}
		}
		ranges = g.chunkRanges(ranges, root)
	}
	from.Prefetch(ranges)
}

// chunkRange has room for the last page's header to be read as readHeader does, past its end.
func (g groupReader) chunkRange(chunk *columnChunk) fetch.Range {
	start := min(max(chunk.start, 0), g.file.Size())
	return fetch.Range{Start: start, End: start + min(max(chunk.storedBytes, 0), g.file.Size()-start) + firstHeaderBytes}
}

func (g groupReader) chunkRanges(ranges []fetch.Range, column *node) []fetch.Range {
	if len(column.children) == 0 {
		return append(ranges, g.chunkRange(&g.group.chunks[column.index]))
	}
	for _, child := range column.children {
		ranges = g.chunkRanges(ranges, child)
	}
	return ranges
}

// pageRanges has the dictionary too, which lies before the first data page.
func (g groupReader) pageRanges(chunk *columnChunk, locations []pageLocation, wanted []rowRange) []fetch.Range {
	whole := g.chunkRange(chunk)
	ranges := []fetch.Range{{Start: whole.Start, End: min(locations[0].offset+firstHeaderBytes, whole.End)}}
	after := func(row int64) int {
		return sort.Search(len(locations), func(i int) bool { return locations[i].firstRow > row })
	}
	for _, rows := range wanted {
		pages := fetch.Range{Start: locations[after(rows.start)-1].offset, End: whole.End}
		if next := after(rows.end - 1); next < len(locations) {
			pages.End = min(locations[next].offset+firstHeaderBytes, whole.End)
		}
		ranges = append(ranges, pages)
	}
	return ranges
}
