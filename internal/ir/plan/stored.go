package plan

import (
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/sys/mem"
)

// StoredSegment is a segment of a table that has chunks in a database's files. If one of a source's segments is, all are.
type StoredSegment interface {
	LateSegment

	// Packed describes a column as it is stored, for a device to decode. It is nil if only Read can give the column.
	Packed(pool *mem.Pool, ordinal int) (*pages.Packed, error)
}

// IsStored reports whether they are StoredSegments.
func (s *Segments) IsStored() bool { return s.Exact && !s.InMemory }
