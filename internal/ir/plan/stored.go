package plan

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/sys/mem"
)

// StoredSegment is a segment of a table that has chunks in a database's files. If one of a source's segments is, all are.
type StoredSegment interface {
	LateSegment

	// Packed describes a column as it is stored, for a device to decode. It is nil if only Read can give the column.
	Packed(pool *mem.Pool, ordinal int) (*pages.Packed, error)

	// Dictionary is the one that all the source's segments use for a column, or nil.
	Dictionary(ordinal int) *batch.Vector
}

// Stored is the first segment, or nil unless they are StoredSegments.
func (s *Segments) Stored() StoredSegment {
	if len(s.List) == 0 {
		return nil
	}
	first, _ := s.List[0].(StoredSegment)
	return first
}
