package plan

import (
	"context"
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Source is an unchanging snapshot of a table or of files. It is safe for concurrent use, and valid
// until the statement that bound it ends.
type Source interface {
	Name() string
	Schema() []types.Field

	// Rows is the row count, or an estimate of it.
	Rows() (count int64, exact bool)

	// Stats describes one column.
	Stats(ordinal int) Stats

	// Segments lists the source's segments. It is nil for text, Arrow and pipes, where each is found
	// only by reading the one before.
	Segments() *Segments

	Open(ctx context.Context, request ScanRequest) (Scanner, error)
}

// Table is a Source that is a version of a table.
type Table interface {
	Source

	// WithRowID has one more column at the end, the BIGINT rowid. Row ids ascend in the table's order, and a row
	// keeps its own for as long as it exists, once it is committed.
	WithRowID() Source

	// Bounds is Stats without Dictionary, to learn which a stored table must read the column's dictionaries.
	Bounds(ordinal int) Stats
}

// IsExact reports whether a source lists its segments, and they have Exact statistics, as a table's do.
func IsExact(source Source) bool {
	segments := source.Segments()
	return segments != nil && segments.Exact
}

// InMemory reports whether all of a source is held in host memory, with Exact statistics.
func InMemory(source Source) bool {
	segments := source.Segments()
	return segments != nil && segments.InMemory
}

// ScanRequest says what to read.
type ScanRequest struct {
	Ordinals []int
	Hints    []Hint
	Memory   *mem.Pool
	Threads  int // for finding rows by key; 0 means 1
}

// Scanner hands out the segments that the hints do not rule out, to be read side by side.
type Scanner interface {
	// Next returns the next part in the source's order, or nil at the end. Calls must not overlap.
	// Where parts are large beside the memory limit, it waits until earlier ones have been read.
	Next(ctx context.Context) (Part, error)

	// Close frees whatever is left, parts never read included. No Part may still be running.
	Close()
}

// Part reads one segment's rows in order, on the caller's goroutine. Emit only borrows each batch, but may
// retain it; an error from emit stops the reading and is returned.
type Part func(ctx context.Context, emit func(*batch.Batch) error) error

// Stats describes a column of a source or of a chunk.
type Stats struct {
	// Exact says that gsql measured Nulls, Min, Max and Ascending itself. What a file claims may skip
	// a segment or guide an estimate, but is a proof only for a reader that checks it.
	Exact bool

	// Loose says that rows were deleted or updated after they were measured. Min and Max still bound every value, but
	// no row need hold them.
	Loose bool

	NullsUnknown bool // the file does not say, or rows have changed, so Nulls is only a lower bound

	Nulls     int64
	HasRange  bool
	Min, Max  value.Value // of the values that are not NULL, in the order of value.Compare
	Ascending bool        // no NULLs, and no value below the one before it
	Distinct  float64     // an estimate, or 0
	Bytes     int64       // in memory or, for a file, in its pages once they are decompressed

	// FileBytes is what must be read from a file, and CoreBytes is the part of Bytes that the cores must
	// decompress or decode even for a GPU.
	FileBytes, CoreBytes int64

	// Unique, if Exact, proves that no two rows hold the same value that is not NULL.
	Unique bool

	// NoNegativeZero, if Exact, proves that a column of floats does not hold -0.0.
	NoNegativeZero bool

	// Dictionary says that every chunk holds codes of one and the same Ascending dictionary.
	Dictionary bool
}

// Widen makes the range hold that of another, if it has one.
func (s *Stats) Widen(part *Stats) {
	if !part.HasRange {
		return
	}
	if !s.HasRange || value.Compare(part.Min, s.Min) < 0 {
		s.Min = part.Min
	}
	if !s.HasRange || value.Compare(part.Max, s.Max) > 0 {
		s.Max = part.Max
	}
	s.HasRange, s.NoNegativeZero = true, (s.NoNegativeZero || !s.HasRange) && part.NoNegativeZero
}

// IsCheckable reports whether a column of integers has a range that the GPU checks as it decodes.
// It measures in 64 bits, and reports a wider value as the whole of that range.
func (s *Stats) IsCheckable() bool {
	least, greatest := s.Min.Int, s.Max.Int
	return s.HasRange && least.IsInt64() && greatest.IsInt64() && (least.Int64() > math.MinInt64 || greatest.Int64() < math.MaxInt64)
}
