// Package format is the contract between each file format and the code that joins files into a source.
package format

import (
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
)

// MaxDepth is how deeply lists and structs may nest in a file.
const MaxDepth = 64

// Reader inspects one file. It is safe for concurrent use.
type Reader func(ctx context.Context, resources parallel.Resources, file *access.File) (File, error)

// Writer writes all the rows of a stream.
type Writer func(ctx context.Context, resources parallel.Resources, to io.Writer, rows backend.Stream) error

// File is one inspected file, and is either Sequential or Indexed. It is safe for concurrent use.
type File interface {
	// Schema has the type Null wherever the file has no value to tell the type by.
	Schema() []types.Field

	Rows() (count int64, exact bool)
}

// Sequential is a File whose segments are found by reading it from its start.
type Sequential interface {
	File
	Stats(ordinal int) plan.Stats

	// Scan reads the file. Wanted has a type for each of the request's ordinals, at least as wide as the file's own.
	// Text formats parse straight into those types; the others ignore them, and give their own.
	Scan(request plan.ScanRequest, wanted []types.Type) (plan.Scanner, error)
}

// Indexed is a File that can list its segments and read any one of them, as Parquet can. It may be cached and serve
// many statements, so each passes in its own access.File. The methods are those of plan.LateSegment, but take a
// segment's position, and ordinals in the file's own schema.
type Indexed interface {
	File

	// Size is about the memory that it holds.
	Size() int64

	Segments() int
	SegmentRows(segment int) int

	// Claims returns a chunk's statistics as the file states them. They are unchecked.
	Claims(segment, ordinal int) plan.Stats

	Blocks(ctx context.Context, from *access.File, segment int, request plan.BlockRequest, visit func(plan.Block) error) error
	Weight(ctx context.Context, from *access.File, segment int, request plan.ScanRequest) (int64, error)

	// Prefetch asks a remote file for what Blocks or Pages will read. It may wait for the file's indexes.
	Prefetch(ctx context.Context, from *access.File, segment int, request plan.ScanRequest)

	// Pages leaves each chunk's File unset.
	Pages(ctx context.Context, from *access.File, segment int, ordinals []int) ([]*pages.Chunk, error)
}

// Weighed is a scanner whose parts may be too large to read on every thread at once.
type Weighed interface {
	// PartBytes is about the memory that reading the part which Next last returned will hold.
	PartBytes() int64
}

// Shared is a File whose types and formats, such as whether the day comes first in dates, are best decided together
// with the other files of the same source.
type Shared interface {
	// Share is called on the first of the files, with all of them, before their schemas are read.
	Share(files []File)
}

// Unique renames fields until no two have the same name, whatever the case, and none is unnamed.
func Unique(fields []types.Field) []types.Field {
	taken := map[string]int{}
	for i := range fields {
		base := fields[i].Name
		if base == "" {
			base = "column" + strconv.Itoa(i)
		}
		name, folded := base, strings.ToLower(base)
		for taken[strings.ToLower(name)] > 0 {
			name = base + "_" + strconv.Itoa(taken[folded])
			taken[folded]++
		}
		taken[strings.ToLower(name)]++
		fields[i].Name = name
	}
	return fields
}
