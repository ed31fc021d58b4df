package files

import (
	"cmp"
	"context"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/ir/plan"
)

// segment is one segment of an indexed file, seen with the source's columns. It implements plan.LateSegment.
type segment struct {
	source   *Source
	file     *member
	position int
}

// listSegments leaves the list nil unless the files are indexed.
func (s *Source) listSegments() {
	var list []plan.Segment
	for _, file := range s.members {
		if file.record == nil {
			return
		}
		for position := range file.record.Segments() {
			list = append(list, &segment{s, file, position})
		}
	}
	s.segments = plan.NewSegments(list, len(s.fields), false)
	if s.isRemote() {
		s.segments.ReadAhead = s.readAhead
	}
}

func (s *segment) Rows() int { return s.file.record.SegmentRows(s.position) }

func (s *segment) Chunk(ordinal int) *plan.Chunk {
	chunks, found := s.file.chunks.Load(ordinal)
	if !found {
		chunks, _ = s.file.chunks.LoadOrStore(ordinal, s.source.chunksOf(s.file, ordinal))
	}
	return chunks.([]*plan.Chunk)[s.position]
}

// chunksOf returns the chunks of one of the source's columns, one for each segment of a file.
func (s *Source) chunksOf(file *member, ordinal int) []*plan.Chunk {
	record, t := file.record, s.fields[ordinal].Type
	if own, stored := file.ordinals[ordinal]; stored {
		return record.chunks(columnKey{ordinal: own, typeName: t.String()}, func(segment int) plan.Stats {
			stats := record.Claims(segment, own)
			stats.HasRange = stats.HasRange && stats.Min.Type.Equal(t)
			return stats
		})
	}
	if s.lacks(file, ordinal) {
		return record.chunks(columnKey{ordinal: unreadable, typeName: t.String()}, func(int) plan.Stats { return plan.Stats{NullsUnknown: true} })
	}
	constant, known := file.constants[ordinal]
	if !known || constant.Null {
		return record.chunks(columnKey{ordinal: missing, typeName: t.String()}, func(segment int) plan.Stats {
			return plan.Stats{Nulls: int64(record.SegmentRows(segment))}
		})
	}
	return record.chunks(columnKey{ordinal: fromPath, typeName: t.String(), constant: text.Format(constant)}, func(int) plan.Stats {
		return plan.Stats{HasRange: true, Min: constant, Max: constant, Distinct: 1}
	})
}

func (s *segment) Weight(ctx context.Context, request plan.ScanRequest) (int64, error) {
	own, _ := s.source.ownRequest(s.file, request)
	weight, err := s.file.record.Weight(ctx, s.file.File, s.position, own)
	return weight, failure(ctx, s.file, err)
}

func (s *segment) Pages(ctx context.Context, ordinals []int) ([]*pages.Chunk, error) {
	var own, positions []int
	for i, ordinal := range ordinals {
		if stored, ok := s.file.ordinals[ordinal]; ok && s.file.record.Schema()[stored].Type.Equal(s.source.fields[ordinal].Type) {
			own, positions = append(own, stored), append(positions, i)
		}
	}
	found, err := s.file.record.Pages(ctx, s.file.File, s.position, own)
	chunks := make([]*pages.Chunk, len(ordinals))
	for i, chunk := range found {
		if chunk != nil {
			chunk.File, chunks[positions[i]] = pageFile{ctx, s.file.File}, chunk
		}
	}
	return chunks, failure(ctx, s.file, err)
}

// pageFile implements pages.File.
type pageFile struct {
	ctx  context.Context
	file *access.File
}

func (f pageFile) Open() (pages.Reader, error) {
	opened, err := f.file.OpenRanges(f.ctx)
	return pageReader{f.file, opened}, err
}

type pageReader struct {
	file   *access.File
	opened access.Reader
}

func (r pageReader) ReadAt(into []byte, offset int64) (int, error) {
	count, err := r.opened.ReadAt(into, offset)
	if count == len(into) {
		return count, nil
	}
	return count, cmp.Or(r.file.Unchanged(), access.Failure("read", r.file.Path, err))
}

func (r pageReader) Close() error {
	r.opened.Close()
	return r.file.Unchanged()
}

// claimed combines the statistics of a column's chunks. They come from the files, and are unchecked.
func (s *Source) claimed(ordinal int) plan.Stats {
	total, ranged, counted := plan.Stats{}, true, true
	for position, chunk := range s.segments.Chunks(ordinal) {
		part := chunk.Stats()
		total.Nulls, total.NullsUnknown = total.Nulls+part.Nulls, total.NullsUnknown || part.NullsUnknown
		total.Bytes, total.FileBytes = total.Bytes+part.Bytes, total.FileBytes+part.FileBytes
		total.CoreBytes += part.CoreBytes
		if part.Nulls == int64(s.segments.List[position].Rows()) {
			continue
		}
		total.Distinct, counted = max(total.Distinct, part.Distinct), counted && part.Distinct > 0
		ranged = ranged && part.HasRange
		total.Widen(part)
	}
	if _, constant := s.members[0].constants[ordinal]; constant {
		total.Distinct = float64(len(s.members))
	} else if !counted {
		total.Distinct = 0
	}
	total.HasRange = total.HasRange && ranged
	return total
}
